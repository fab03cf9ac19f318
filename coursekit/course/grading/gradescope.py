"""What runs inside a Gradescope autograder: one submission is marked, and its results written."""

import json
import os
import shutil
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from coursekit.course.exercises.process import SECONDS, Process, environment, spawned
from coursekit.course.exercises.seeds import canonical
from coursekit.course.files import write_whole
from coursekit.course.grading.collect import Source
from coursekit.course.grading.course import Course
from coursekit.course.grading.lateness import days_late
from coursekit.course.grading.lms import gradescope_results
from coursekit.course.grading.marks import Mark
from coursekit.course.grading.records import Person, Reading
from coursekit.course.grading.roster import name_key
from coursekit.course.grading.sheets import shown
from coursekit.errors import InputError

NOBODY = 65534  # the user and the group that own nothing
OLD_COPY = (
    "It is a copy of release 0.1, which this course has not handed out. Put it in the place of "
    "your exercise, and run `coursekit start`, which carries your answers into this term's version."
)


def run(home: Path) -> None:
    """Grade what lies in `home`, which is /autograder, and write its results.json."""
    course = Course(home / "source" / "course")
    assignment = json.loads((course.root / "assignment.json").read_bytes())
    metadata = json.loads((home / "submission_metadata.json").read_bytes())
    try:
        content, reading = _the_notebook(home, course, assignment["exercise"])
        # Nobody reads a warning here, and anyone can fetch a copy with the laxer rules.
        if reading.version == 1 and not assignment["old_copies"]:
            raise InputError(OLD_COPY)
        _require_own_id(
            reading.typed, metadata["users"], [Person(**one) for one in assignment["people"]]
        )
    except InputError as error:
        results = gradescope_results(0, f"Not graded. {error} Then submit it again.", [])
    else:
        results = _graded(content, reading, course, metadata)
    write_whole(home / "results" / "results.json", json.dumps(results).encode())


def _the_notebook(home: Path, course: Course, exercise: str) -> tuple[bytes, Reading]:
    files = list(Source(home / "submission", skipped=home / "results"))
    read = [(file, course.read(file.content, str(file.path))) for file in files]
    right = {one.work: (file.content, one) for file, one in read if one.exercise == exercise}
    if len(right) > 1:
        raise InputError("There are several different notebooks of this exercise. Keep one.")
    if not right:
        found = (
            f"{file.path}: {file.problem or one.problem or f'It is {one.exercise}.'}"
            for file, one in read[:5]
        )
        raise InputError(" ".join([*found, f"Find your {exercise}.md."]))
    [(content, reading)] = right.values()
    if reading.seed != course.settings.seed:
        raise InputError(
            f"Its SEED is {reading.seed}. Use this term's exercise, of {course.settings.seed}."
        )
    return content, reading


def _require_own_id(typed: str, users: list[dict[str, Any]], people: list[Person]) -> None:
    """The ID must be that of a student who submitted, as far as anything can tell."""
    if not typed:
        raise InputError("Type your ID in the line STUDENT_ID, and run the notebook again.")
    own, is_known = set(), True
    for user in users:
        email, sid = user.get("email") or "", user.get("sid")
        ids = {canonical(one) for one in (email, email.partition("@")[0], sid) if one}
        rows = [one for one in people if ids & set(one.ids)]
        rows = rows or [one for one in people if name_key(one.name) == name_key(user["name"])]
        own |= ids.union(*([*one.ids, one.canvas_id] for one in rows))
        is_known &= bool(rows or sid)
    is_anothers = any(canonical(typed) in one.ids for one in people)
    if users and canonical(typed) not in own and (is_known or is_anothers):
        raise InputError(f"The ID typed, {typed}, is not yours. Type your own, and run it again.")


def _graded(
    content: bytes, reading: Reading, course: Course, metadata: dict[str, Any]
) -> dict[str, object]:
    with warnings.catch_warnings(action="ignore"):
        result = course.mark(content, reading, _as_nobody, SECONDS)
    marks = []
    for problem in course.masters[reading.exercise].problems:
        (status, message, _), points = result.verdicts[problem.name], problem.points
        marks.append(
            Mark(problem.name, problem.title, points, points * (status == "right"), status, message)
        )
    # A student with an extension has a due date of their own.
    given = [one.get("assignment") or {} for one in metadata["users"]] + [metadata["assignment"]]
    dues = [datetime.fromisoformat(one["due_date"]) for one in given if one.get("due_date")]
    due = max(dues, default=course.rules.deadlines.get(reading.exercise))
    days = (
        days_late(datetime.fromisoformat(metadata["created_at"]) - due, course.rules) if due else 0
    )
    penalty = course.rules.late_share(days) * sum(mark.points for mark in marks)
    lines = [f"Received {reading.exercise}, with the ID {reading.typed}.", *result.failures]
    lines += [f"Days late: {days}, which costs {shown(penalty)}."] * bool(penalty)
    score = max(sum(mark.earned or 0 for mark in marks) - penalty, 0)
    # Verdicts shown at once would let a student try each option of a choice in turn.
    return gradescope_results(score, "\n".join(lines), marks, visibility="after_published")


@contextmanager
def _as_nobody() -> Iterator[Process]:
    """A worker without root's rights, to whom run_autograder has closed /autograder."""
    rights = [f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups", "--no-new-privs"]
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        shutil.chown(folder, NOBODY, NOBODY)
        with spawned(["setpriv", *rights], Path(folder), environment(Path(folder))) as process:
            yield process


if __name__ == "__main__":
    os.chdir("/")
    run(Path(sys.argv[1]))
