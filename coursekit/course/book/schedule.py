"""The term as course.toml gives it, for the site: its classes, and when each exercise is due."""

import re
from dataclasses import dataclass
from datetime import date, datetime, time
from pathlib import Path
from typing import Any

from coursekit.course import settings
from coursekit.course.book.markup import inline_html
from coursekit.course.chapters import chapter_number
from coursekit.errors import InputError, require_choice

PARTS = ("date", "chapters", "note")


@dataclass(frozen=True)
class Event:
    """A class, or the deadline of the exercise `due`. `chapters` maps names to titles, in HTML."""

    when: datetime
    chapters: dict[str, str]
    note: str = ""
    due: str = ""

    @property
    def day(self) -> str:
        return f"{self.when:%a} {self.when.day} {self.when:%b %Y}"

    @property
    def hour(self) -> str:
        return "" if self.when.time() == time.max else f"{self.when:%H:%M %Z}".strip()

    @property
    def work(self) -> str:
        """What is due, such as "exercise 7" or "midterm"."""
        return f"exercise {number}" if (number := chapter_number(self.due)) else self.due


def read(root: Path) -> list[Event]:
    """The events in order of time. Chapters that a release leaves out keep their place."""
    titles = {path.stem: _title(path) for path in sorted(root.glob("chapters/[0-9]*.md"))}
    exercises = sorted(path.stem for path in root.glob("solutions/**/[!.]*.md"))
    with settings.reading(root) as given:
        classes = given.get("schedule", [])
        if not isinstance(classes, list) or not all(isinstance(each, dict) for each in classes):
            raise InputError("Start each class with the line [[schedule]], in double brackets.")
        events = [_class(each, titles) for each in classes]
        for name, due in settings.deadlines(given, exercises).items():
            events.append(Event(due, {}, due=name))
    return sorted(events, key=lambda event: event.when.replace(tzinfo=None))


def _class(entry: dict[str, Any], titles: dict[str, str]) -> Event:
    entry = {name.casefold(): value for name, value in entry.items()}
    for name in entry:
        if name in settings.DEFAULTS and name not in PARTS:
            raise InputError(f"Move the line {name} above [[schedule]] and every other table.")
        require_choice("setting under [[schedule]]", name, PARTS)
    if "date" not in entry:
        raise InputError(f"Each [[schedule]] needs a date, such as date = {date.today()}.")
    wanted = entry.get("chapters", [])
    names = [
        name
        for each in (wanted if isinstance(wanted, list) else [wanted])
        for name in settings.matching(each, list(titles), "chapter")
    ]
    chapters = {name: titles[name] for name in names}
    return Event(settings.as_written(entry["date"]), chapters, str(entry.get("note", "")))


def _title(chapter: Path) -> str:
    heading = re.search(r"(?m)^# (.+)", chapter.read_text(encoding="utf-8-sig", errors="replace"))
    number = chapter_number(chapter.stem)
    return f"{number}. {inline_html(heading[1] if heading else chapter.stem)}"
