"""course.toml: the edition of the course, where it is published, and the rules of grading."""

import math
import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date, datetime, time
from pathlib import Path
from typing import Any
from urllib.parse import quote

from coursekit.errors import InputError, require_choice, require_count

FILE = "course.toml"
DEFAULTS: dict[str, Any] = {
    "title": "Model Validation and Resampling",
    "instructor": "",
    "seed": 2027,
    "chapters": "all",
    "address": "",
}
TABLES = ("schedule", "deadlines", "weights", "late")
LATE = {"percent_per_day": 100, "most_percent": 100, "grace_minutes": math.inf}  # with their limits
LARGEST_SEED = 2**32 - 1  # the most that scikit-learn's random_state takes


@dataclass(frozen=True)
class Settings:
    """An edition of the course. `chapters` holds file stems, in the course's order."""

    title: str
    instructor: str
    seed: int
    chapters: tuple[str, ...]
    address: str = ""  # of the published site, with a slash at its end


@dataclass(frozen=True)
class Rules:
    """When each exercise is due, what it weighs in the term, and what lateness costs."""

    deadlines: dict[str, datetime] = field(default_factory=dict)
    weights: dict[str, float] = field(default_factory=dict)
    percent_per_day: float = 0
    most_percent: float = 100
    grace_minutes: float = 0

    def weight(self, exercise: str) -> float:
        return self.weights.get(exercise, 1)

    def late_share(self, days: int) -> float:
        """The share of an exercise's points that so many days cost."""
        return min(days * self.percent_per_day, self.most_percent) / 100


def load(root: Path) -> Settings:
    """The settings of the course in `root`. What the file leaves out takes its default."""
    with reading(root) as written:
        given = DEFAULTS | written
        for name in ("title", "instructor", "address"):
            if not isinstance(given[name], str):
                raise InputError(f'{name} must be text in quotes, such as {name} = "...".')
            given[name] = given[name].strip()
        if not given["title"]:
            raise InputError("The title is empty. Give one, or remove the line.")
        seed = _whole(given["seed"])
        require_seed(seed)
        stems = sorted(chapter.stem for chapter in (root / "chapters").glob("[0-9]*.md"))
        chapters = _choose(given["chapters"], stems)
        address = given["address"] and _address(given["address"])
    return Settings(given["title"], given["instructor"], seed, chapters, address)


def load_rules(root: Path, exercises: list[str]) -> Rules:
    """The tables [deadlines], [weights] and [late], for a course with these exercises."""
    with reading(root) as given:
        weights, late = _table(given, "weights"), _table(given, "late")
        for name in late:
            require_choice("setting under [late]", name, LATE)
        return Rules(
            {name: due.astimezone() for name, due in deadlines(given, exercises).items()},
            {name: _amount(name, one) for name, one in _by_exercise(weights, exercises).items()},
            **{name: _amount(name, value, LATE[name]) for name, value in late.items()},
        )


@contextmanager
def reading(root: Path) -> Iterator[dict[str, Any]]:
    """What the file holds. An error within the block names the file."""
    path = root / FILE
    try:
        yield _read(path) if path.exists() else {}
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def deadlines(given: dict[str, Any], exercises: list[str]) -> dict[str, datetime]:
    written = _by_exercise(_table(given, "deadlines"), exercises)
    return {name: as_written(due) for name, due in written.items()}


def moment(value: object) -> datetime:
    """A time, in this computer's zone unless it names one."""
    return as_written(value).astimezone()


def as_written(value: object) -> datetime:
    """A time, with a zone only if it names one. A date alone means the day's end."""
    try:
        if isinstance(value, str):
            text = value.strip()
            value = datetime.fromisoformat(text) if ":" in text else date.fromisoformat(text)
    except ValueError:
        pass
    if isinstance(value, datetime):
        return value
    if isinstance(value, date):
        return datetime.combine(value, time.max)
    raise InputError(f"{value} is not a date. Write one as 2027-02-01 or 2027-02-01T17:00:00.")


def _address(text: str) -> str:
    """The site's folder, spelled so that it stays one word in a command."""
    parts = re.fullmatch(r"(?ai)(https?://[\w.-]+(?::\d+)?)(/[^?#]*?)??(?:/index\.html|/*)", text)
    if not parts:
        example = '"https://example.edu/validation/"'
        raise InputError(f"address must be that of the site, such as {example}; got {text!r}.")
    return f"{parts[1].lower()}{quote(parts[2] or '', safe='/%')}/"


def _table(given: dict[str, Any], name: str) -> dict[str, Any]:
    if not isinstance(table := given.get(name, {}), dict):
        raise InputError(f"{name} is a table: write [{name}] on a line, and its settings below.")
    if misplaced := DEFAULTS.keys() & table.keys():
        raise InputError(f"Move the line {min(misplaced)} above [{name}] and every other table.")
    return {key.casefold(): value for key, value in table.items()}


def _by_exercise(table: dict[str, Any], exercises: list[str]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in table.items():
        for name in matching(key, exercises, "exercise"):
            if found.setdefault(name, value) != value:
                raise InputError(f"{name} is given twice in one table. Keep one.")
    return found


def _amount(name: str, value: Any, most: float = math.inf) -> float:
    value = _whole(value.removesuffix("%") if isinstance(value, str) else value)
    if type(value) not in (int, float) or not 0 <= value <= most or math.isinf(value):
        limits = "0 or more" if math.isinf(most) else f"from 0 to {most}"
        raise InputError(f"{name} must be a number, {limits}; got {value!r}.")
    return value


def require_seed(seed: object) -> None:
    """Refuse a seed that NumPy or scikit-learn would refuse in the middle of a chapter."""
    require_count("seed", seed, least=0, most=LARGEST_SEED)


def _read(path: Path) -> dict[str, Any]:
    try:
        text = path.read_text(encoding="utf-8-sig")
        table = tomllib.loads(text)
    except UnicodeDecodeError:
        raise InputError("The file is not in UTF-8. Save it again with that encoding.") from None
    except tomllib.TOMLDecodeError as error:
        raise InputError(
            f'{error}. Write one setting a line, as in seed = 2027, title = "My course" (with '
            "straight quotes) or chapters = [1, 7] (with no leading zeros)."
        ) from None
    settings = {name.casefold(): value for name, value in table.items()}
    if len(settings) < len(table):
        raise InputError("A setting is given twice, in different letter case. Keep one.")
    for name in settings:
        require_choice("setting", name, [*DEFAULTS, *TABLES])
    return settings


def _whole(value: Any) -> Any:
    """A number that was typed in quotes is still that number."""
    return int(value) if isinstance(value, str) and value.strip().isdecimal() else value


def _choose(wanted: Any, stems: list[str]) -> tuple[str, ...]:
    """The chapters meant by 7, "07", "07-bootstrap" or "chapters/07-bootstrap.md"."""
    if isinstance(wanted, str) and wanted.strip().casefold() == "all":
        return tuple(stems)
    if not isinstance(wanted, list) or not wanted:
        raise InputError('chapters must be "all" or a list, such as [0, 3, "07-bootstrap"].')
    return tuple(sorted({stem for entry in wanted for stem in matching(entry, stems, "chapter")}))


def matching(entry: object, stems: list[str], what: str) -> list[str]:
    """The files meant by a number, a name or a path. `what` names their kind in an error."""
    name = _whole(Path(str(entry).strip().casefold()).name.removesuffix(".md"))
    found = [stem for stem in stems if name in (stem.casefold(), _whole(stem.split("-")[0]))]
    if not found:
        require_choice(what, entry, stems)
    return found
