"""The test of the graders: does each check accept what it should, and name what it rejects?"""

import contextlib
import io
import time
import warnings
from collections import Counter
from collections.abc import Iterator
from typing import Any

from coursekit.course.exercises.checks import Question
from coursekit.course.exercises.judge import Judge, within
from coursekit.course.exercises.master import Master, Problem
from coursekit.course.exercises.student import describe

IDS = 50
THOROUGH = 2  # so many IDs also meet the notebook's checks, and nonsense
NONSENSE = ["0", "-1e9", "'nonsense'", "float('nan')", "[]", "{}"]


def verify(master: Master, seed: int, ids: int = IDS) -> tuple[list[str], dict[str, float]]:
    """What went wrong over so many students, and the CPU seconds that each question took."""
    faults: Counter[str] = Counter()
    seconds = dict.fromkeys((problem.name for problem in master.problems), 0.0)
    with warnings.catch_warnings(), contextlib.redirect_stdout(io.StringIO()):
        warnings.simplefilter("ignore")
        for index in range(ids):
            for hidden in (True, False) if index < THOROUGH else (True,):
                faults.update(_faults(master, seed, index, hidden, seconds))
    return [f"{fault} ({count} times)" for fault, count in faults.items()], seconds


def _faults(
    master: Master, seed: int, index: int, hidden: bool, seconds: dict[str, float]
) -> Iterator[str]:
    """Work through the exercise as one student, trying every variant of each answer."""
    checks = master.checks(seed, hidden)
    questions = {question.name: question for question in checks.questions}
    judge = Judge(checks, f"s{1000 + index}", seed)
    namespace: dict[str, Any] = {"__name__": "__main__"}
    exec(master.preamble, namespace)
    namespace["data"] = judge.data()
    for step in master.steps:
        if isinstance(step, str):
            exec(step, namespace)
            continue
        question, start = questions[step.name], time.process_time()
        for label, code, wanted in _trials(step, question, thorough=index < THOROUGH):
            # The solution comes last, and stays for the later questions.
            attempt = namespace if code is step.solution else dict(namespace)
            try:
                exec(code, attempt)
            except Exception as error:
                yield f"{step.name}: {label} raised {describe(error)}"
                continue
            verdict = judge.verdict(question, within(attempt))
            if not {verdict.status, verdict.mistake} & wanted:
                where = "" if hidden else " in the notebook"
                got = verdict.mistake or f"{verdict.status}. {verdict.message}"
                yield f"{step.name}: {label} was judged{where}: {got}"
        seconds[step.name] += time.process_time() - start


def _trials(
    problem: Problem, question: Question, thorough: bool
) -> Iterator[tuple[str, str, set[str]]]:
    """A label, an answer, and the statuses or mistakes that would be a fair verdict on it."""
    yield "the blank", problem.stub, {"blank"}
    for junk in NONSENSE if thorough else []:
        prefix = "lambda *args, **kwargs: " * question.is_function
        yield f"the nonsense {junk}", f"{problem.name} = {prefix}{junk}", {"wrong", "blank"}
    for name, _, code in problem.mistakes:
        key = problem.seal(code) if question.kind == "choose" else name
        if key in question.hints:
            yield f"the mistake {name}", code, {key}
    for count, code in enumerate(problem.alternatives, 1):
        yield f"alternative {count}", code, {"right"}
    yield "the solution", problem.solution, {"right"}
