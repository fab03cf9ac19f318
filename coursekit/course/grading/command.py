"""`coursekit grade`."""

import sys
from collections.abc import Sequence
from contextlib import closing
from functools import partial
from pathlib import Path

from coursekit.course import settings
from coursekit.course.exercises.process import SECONDS
from coursekit.course.grading import migrate
from coursekit.course.grading.collect import Source
from coursekit.course.grading.course import Course, find_root
from coursekit.course.grading.gradebook import NAME, Gradebook
from coursekit.course.grading.intake import Intake
from coursekit.course.grading.publish import publish
from coursekit.course.grading.records import Decision, Roster
from coursekit.course.grading.roster import read_roster
from coursekit.course.grading.runner import run_all
from coursekit.course.grading.sandbox import confinement
from coursekit.course.grading.term import Term
from coursekit.course.grading.terminal import report
from coursekit.errors import InputError, require_count


def grade(
    sources: Sequence[Path] = (),
    rosters: Sequence[Path] = (),
    out: Path | None = None,
    sandbox: bool = True,
    seed: int | None = None,
    seconds: int | None = None,
    handed_in: str | None = None,
) -> int:
    """Add folders or zips of submissions to the gradebook in `out`, and mark what is new."""
    seconds = SECONDS if seconds is None else seconds
    require_count("--time-limit", seconds, most=3600)
    time = settings.moment(handed_in).isoformat() if handed_in else ""
    course = Course(find_root())
    folder = out or gradebook_folder(course)
    old = [source for source in sources if migrate.is_old(source)]
    if any(folder.resolve() == source.resolve() for source in sources if source not in old):
        raise InputError(
            f"--out is the folder of submissions. Give another, such as {folder}-grades."
        )
    downloads = [Source(source, skipped=folder) for source in sources if source not in old]
    lists = [read_roster(path) for path in rosters]
    with closing(open_gradebook(folder, course, old, must_exist=not (sources or rosters))) as book:
        intake = Intake(book, course, time)
        given = [digest for source in downloads for digest in intake.add(source)]
        intake.read_new_questions()
        for roster in lists:
            _add_roster(roster, intake, set(given))
        if seed is not None:
            _require_edition(seed, intake, given)
        if sources:
            print(f"New files: {len(intake.added)}.")
        private = [course.root, course.root / "solutions", *sources, folder, *rosters]
        run_all(book, course, seconds, partial(confinement, private) if sandbox else None)
        with book.publishing():  # `coursekit mark` may be open, and writes the same files.
            term = Term(book, course)
            warnings = publish(term)
    report(term, "coursekit mark" + (f" --out {_quoted(out)}" if out else ""))
    for warning in warnings:
        print(f"Warning: {warning}", file=sys.stderr)
    return 0


def gradebook_folder(course: Course) -> Path:
    """One gradebook for a clone, from whichever of its folders the command is run."""
    return course.root / "grades" if course.root in Path.cwd().parents else Path("grades")


def open_gradebook(
    folder: Path, course: Course, old: Sequence[Path] = (), must_exist: bool = False
) -> Gradebook:
    """The gradebook in a folder, having taken in any results of release 0.1 that lie there."""
    migrate.make_room(folder)
    within = [path.parent for path in folder.glob("*/grades.csv") if migrate.is_old(path.parent)]
    if must_exist and not within and not (folder / NAME).exists():
        raise InputError(
            f"There is no gradebook in {folder}. Start one with `coursekit grade submissions.zip`."
        )
    book = Gradebook(folder)
    try:
        migrate.take_in([*within, *filter(migrate.is_old, old)], book, course)
    except BaseException:
        book.close()
        raise
    return book


def _add_roster(roster: Roster, intake: Intake, given: set[str]) -> None:
    if roster.worksheet:
        # A group's worksheet shares no number with its download, so it goes with the latest one.
        sent = [file for file in intake.files if file.sender.kind == "moodle"]
        along = [file for file in sent if file.digest in given] or sent
        roster.exercise = along[-1].assignment if along else ""
    earlier = [one for one in intake.book.rosters() if one.exercise == roster.exercise]
    if not earlier or (earlier[-1].people, earlier[-1].worksheet) != (
        roster.people,
        roster.worksheet,
    ):
        roster.run = intake.run
        intake.book.add_roster(roster)


def _require_edition(seed: int, intake: Intake, given: list[str]) -> None:
    held = {decision.key: decision.value for decision in intake.book.decisions()}
    with intake.book.transaction():
        for digest in dict.fromkeys(given):
            exercise = intake.readings[digest].exercise
            decision = Decision("only", exercise, digest, value={"seed": seed}, origin="--seed")
            if exercise and held.get(decision.key) != decision.value:
                intake.book.decide(decision)


def _quoted(path: Path) -> str:
    return f'"{path}"' if " " in str(path) else str(path)
