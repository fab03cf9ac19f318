"""A Gradescope autograder for one exercise: making its zip, and what runs inside it."""

import json
import os
import shutil
import sys
import tomllib
import warnings
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import coursekit
from coursekit.course import settings
from coursekit.course.exercises.process import SECONDS, Process, environment, spawned
from coursekit.course.exercises.seeds import canonical
from coursekit.course.files import as_zip, is_private, write_whole
from coursekit.course.grading.collect import Source
from coursekit.course.grading.command import gradebook_folder
from coursekit.course.grading.course import Course, find_root
from coursekit.course.grading.gradebook import NAME, Gradebook
from coursekit.course.grading.lateness import days_late
from coursekit.course.grading.lms import gradescope_results
from coursekit.course.grading.marks import Mark
from coursekit.course.grading.pages import render
from coursekit.course.grading.records import Person, Reading
from coursekit.course.grading.roster import merged, name_key, read_roster
from coursekit.course.grading.sheets import shown
from coursekit.errors import InputError

NOBODY = 65534  # the user and the group that own nothing
OLD_COPY = (
    "It is a copy of release 0.1, which this course has not handed out. Put it in the place of "
    "your exercise, and run `coursekit start`, which carries your answers into this term's version."
)


def make(
    exercise: str, rosters: Sequence[Path] = (), out: Path | None = None, old_copies: bool = False
) -> int:
    """Write the zip that Gradescope's Configure Autograder page takes."""
    course = Course(find_root())
    name = settings.matching(exercise, list(course.masters), "exercise")[0]
    if not (problems := course.masters[name].problems):
        raise InputError(f"{name} has only written questions. Mark it with `coursekit mark`.")
    lists, folder = [read_roster(path) for path in rosters], gradebook_folder(course)
    if not lists and (folder / NAME).exists():
        with closing(Gradebook(folder)) as book:
            lists = book.rosters()
    people = [asdict(person) for person in merged(lists)]
    files = {
        script: f"{render(f'gradescope/{script}')}\n".encode()
        for script in ("setup.sh", "run_autograder")
    }
    assignment = {"exercise": name, "people": people, "old_copies": old_copies}
    files["course/assignment.json"] = json.dumps(assignment).encode()
    # A master may draw on files beside it, and a student may hand in any exercise by mistake.
    needed = [*course.root.glob("solutions/**/*"), *course.root.glob(settings.FILE)]
    needed += course.root.glob("chapters/**/*")  # course.toml names chapters, and masters tables
    files |= _packed("course", course.root, needed) | _library()
    path = out or folder / f"autograder-{name}.zip"
    write_whole(path, as_zip(files))
    points = shown(sum(problem.points for problem in problems))
    print(f"Upload {path} to Gradescope, with {points} autograder points. It holds solutions.")
    if not old_copies:
        print("If your class has the notebooks of release 0.1, make it again with --old-copies.")
    if not people:
        print("Without --roster, an ID is verified only if Gradescope knows the student's own.")
    return 0


def _packed(folder: str, root: Path, paths: list[Path]) -> dict[str, bytes]:
    names = {path: path.relative_to(root) for path in sorted(paths) if path.is_file()}
    return {
        f"{folder}/{name.as_posix()}": path.read_bytes()
        for path, name in names.items()
        if not is_private(name)
    }


def _library() -> dict[str, bytes]:
    """coursekit's source, with the tested version of each package."""
    root = Path(coursekit.__file__).parents[1]
    if not (root / "pyproject.toml").is_file():
        raise InputError(
            "An autograder holds coursekit's source. Make it with `uv run` in a clone."
        )
    project = tomllib.loads((root / "pyproject.toml").read_text(encoding="utf-8"))
    patterns = "coursekit/**/*", "data/**/*", "pyproject.toml", "README.md", "LICENSE"
    paths = [path for pattern in patterns for path in root.glob(pattern)]
    pins = "\n".join(project["tool"]["uv"]["constraint-dependencies"])
    return _packed("library", root, paths) | {"constraints.txt": pins.encode()}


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
