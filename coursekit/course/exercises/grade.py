"""Marking one submission against its master."""

from functools import lru_cache

from coursekit.course.cells import tags
from coursekit.course.edition import reseeded
from coursekit.course.exercises.handout import given_files
from coursekit.course.exercises.judge import Judge, Verdict
from coursekit.course.exercises.marking import Start, mark
from coursekit.course.exercises.master import Master
from coursekit.course.exercises.submission import Submission

ON_OTHER_DATA = "Your code was run on another data set like yours, where nothing typed in can fit."

_checks = lru_cache(maxsize=64)(Master.checks)  # A whole class is marked by the same.


def grade_notebook(
    master: Master, submission: Submission, seed: int, start: Start, seconds: float
) -> tuple[dict[str, Verdict], list[str]]:
    """The verdict on each question, and a line about each cell that failed."""
    if not master.problems:
        return {}, []
    checks = _checks(master, seed, hidden=True, version=submission.version)
    judge = Judge(checks, submission.student_id, seed)
    cells, files = _restored(submission, master, seed), given_files(master)
    verdicts, failures = mark(cells, checks.questions, judge, start, seconds, files)
    for question in checks.questions:
        verdict = verdicts[question.name]
        if checks.secret and question.parts and verdict.status == "wrong" and not verdict.mistake:
            verdicts[question.name] = Verdict("wrong", f"{verdict.message} {ON_OTHER_DATA}")
    return verdicts, failures


def _restored(submission: Submission, master: Master, seed: int) -> list[str]:
    """The cells to run: the master's opening, its given cells if any is lost, and then theirs."""
    is_whole = set(master.given) <= set(submission.cells)
    # Our figures take time, and nothing depends on them.
    figures = {cell.source for cell in master.cells if "figure" in tags(cell)}
    own = [cell for cell in submission.cells if cell not in figures]
    return [reseeded(master.preamble, seed), *([] if is_whole else master.given), *own]
