"""`coursekit check`."""

import os
import warnings
from dataclasses import replace
from functools import partial
from pathlib import Path

from coursekit.course.exercises import released
from coursekit.course.exercises.judge import Judge
from coursekit.course.exercises.marking import mark
from coursekit.course.exercises.process import spawned
from coursekit.course.exercises.report import TYPED_IN, report
from coursekit.course.exercises.submission import MOST_BYTES, parse
from coursekit.course.exercises.updates import require_files
from coursekit.errors import InputError


def check(notebook: Path) -> int:
    """Run an exercise afresh, and print marks and hints. A wrong answer is not an error."""
    if not notebook.is_file():
        raise InputError(f"There is no file {notebook}. {_suggestion(notebook.name)}")
    try:
        with notebook.open("rb") as file:
            submission = parse(file.read(MOST_BYTES + 1))
        checks = submission.checks()
    except InputError as error:
        raise InputError(f"{notebook} cannot be checked. {error}") from None
    questions = [released.keyed(one, checks) for one in checks.questions]
    checks = replace(checks, questions=questions, folder=str(notebook.resolve().parent))
    require_files(checks)
    student = submission.student_id
    seed = checks.edition if submission.seed is None else submission.seed
    print(f"{checks.exercise}, edition {seed}, ID {student or 'not given'}\n", flush=True)
    # The code is the student's own, so it runs as it does in their JupyterLab.
    start = partial(spawned, folder=notebook.parent, env=os.environ | {"MPLBACKEND": "agg"})
    with warnings.catch_warnings(action="ignore"):
        judge = Judge(checks, student, seed)
        verdicts, failures = mark(submission.cells, questions, judge, start)
        # Marking runs the code on other data, so try that now.
        if right := [q for q in questions if q.parts and verdicts[q.name].status == "right"]:
            other = judge.contrasting(right)
            again, _ = mark(submission.cells, right, other, start)
            verdicts |= {name: TYPED_IN for name in again if again[name].status != "right"}
    print(report(checks, verdicts, student, seed, submission), *failures, sep="\n")
    return 0


def _suggestion(name: str) -> str:
    """A terminal may open in the exercises' folder, or in either of those above it."""
    for folder in "coursework/exercises", "exercises", ".":
        if (found := Path(folder, name)).is_file():
            return f"From this folder, it is {found.as_posix()}."
    return "Give one such as exercises/07-bootstrap.md."
