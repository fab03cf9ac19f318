"""How late a file is, by what its LMS says or by the deadline in course.toml."""

import math
import re
from datetime import datetime, timedelta
from typing import NamedTuple

from coursekit.course.grading.records import File
from coursekit.course.settings import Rules

DAY = timedelta(days=1)
UNITS = {"year": 365 * 86400, "jahr": 365 * 86400, "day": 86400, "tag": 86400}
UNITS |= {"hour": 3600, "stunde": 3600, "min": 60, "se": 1}
AMOUNT = rf"(\d+) ({'|'.join(UNITS)})\w*\.? "
MONTHS = "jan feb m[aä]r apr ma[iy] jun jul aug sep o[ck]t nov de[cz]".split()  # noqa: SIM905
# Wednesday, 10 June 2026, 2:14 PM, or Mittwoch, 10. Juni 2026, 14:14
MOODLE_TIME = re.compile(r"(\d+)\.? (\w+) (\d{4}), (\d+):(\d+) ?([ap]m)?")


class Lateness(NamedTuple):
    """Days late, with a part of a day as a whole one, and what is uncertain about that."""

    days: int = 0
    doubt: str = ""


def days_late(delay: timedelta, rules: Rules) -> int:
    return math.ceil(delay / DAY) if delay > timedelta(minutes=rules.grace_minutes) else 0


def lateness(file: File, row: dict[str, str], first_run: int, rules: Rules) -> Lateness:
    """`row` is the student's in Moodle's worksheet. `first_run` began the exercise."""
    deadline, status = rules.deadlines.get(file.assignment), row.get("status", "").casefold()
    received = datetime.fromisoformat(file.received)
    if deadline and file.handed_in:
        return Lateness(days_late(datetime.fromisoformat(file.handed_in) - deadline, rules))
    if said := re.search(rf"(?:{AMOUNT})+(?:late|zu spät)", status):
        seconds = sum(int(count) * UNITS[unit] for count, unit in re.findall(AMOUNT, said[0]))
        return Lateness(days_late(timedelta(seconds=seconds), rules))
    if file.sender.is_late:
        is_sure = deadline and not rules.grace_minutes and received - deadline <= DAY
        return Lateness(1, "" if is_sure else "Canvas does not say how late it is. One day counts.")
    if re.search("extension|verlänger|erweiter", status) or not deadline:
        return Lateness()
    if time := _moodle_time(row.get("last modified submission", "")):
        return Lateness(days_late(time - deadline, rules))
    is_vouched_for = file.sender.kind in ("canvas", "anonymous", "earlier")
    if not is_vouched_for and file.run > first_run and received > deadline:
        return Lateness(0, "It came after the deadline and the others, but bears no time.")
    return Lateness()


def _moodle_time(text: str) -> datetime | None:
    if found := MOODLE_TIME.search(text.casefold()):
        day, name, year, hour, minute, half = found.groups()
        hours = int(hour) % 12 + 12 * (half == "pm") if half else int(hour)
        for month, start in enumerate(MONTHS, 1):
            if re.match(start, name):
                return datetime(int(year), month, int(day), hours, int(minute)).astimezone()
    return None
