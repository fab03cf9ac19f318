"""The test of the checks: does each accept what it should, and name what it rejects?"""

import copy
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from coursekit.course.exercises import replay
from coursekit.course.exercises.checks import Checks, options
from coursekit.course.exercises.judge import Judge, Verdict, within
from coursekit.course.exercises.keys import ANY, ANY_WRONG, RIGHT
from coursekit.course.exercises.master import Master
from coursekit.course.exercises.pool import rehearsing, shipped
from coursekit.course.exercises.problem import Problem
from coursekit.course.exercises.student import describe

IDS = 50
THOROUGH = 2  # so many IDs also meet the notebook's checks, and nonsense
NONSENSE = ["0", "-1e9", "'nonsense'", "float('nan')", "[]", "{}"]


class Student:
    """Someone who has answered every question as the master does, and can try other answers."""

    def __init__(self, master: Master, checks: Checks, student_id: str) -> None:
        self.judge = Judge(checks, student_id, checks.edition)
        self.questions = {question.name: question for question in checks.questions}
        self.before: dict[str, dict[str, Any]] = {}  # the notebook's names at each question
        namespace = replay.run([master.preamble], self.judge.data())
        for step, code in zip(master.steps, master.solved, strict=True):
            if isinstance(step, Problem):
                self.before[step.name] = dict(namespace)
            replay.run_in(namespace, [code])

    def attempt(
        self, problem: Problem, code: str, names: dict[str, Any] | None = None
    ) -> dict[str, Any]:
        """The notebook's names after this code has been run in the answer's cell."""
        namespace = self.before[problem.name] | (names or {})
        namespace["rng"] = copy.deepcopy(namespace.get("rng"))
        return replay.run_in(namespace, [code])

    def verdict(self, problem: Problem, code: str) -> Verdict:
        """The verdict on this code as the answer."""
        ask = within(self.attempt(problem, code))
        return self.judge.verdict(self.questions[problem.name], ask)


def verify(master: Master, seed: int, ids: int = IDS) -> tuple[list[str], dict[str, float]]:
    """What went wrong over so many students, and the CPU seconds that each question took."""
    faults: Counter[str] = Counter()
    seconds = dict.fromkeys((problem.name for problem in master.problems), 0.0)
    graders = master.checks(seed, hidden=True)
    sittings = [("", graders, index) for index in range(ids)]
    if master.problems and not master.is_exam:
        own = shipped(master, seed)
        keyed = [one for one in own.questions if one.check or one.name in own.pool[0].keys]
        own = replace(own, questions=keyed)
        sittings += [(" in the notebook", own, index) for index in range(THOROUGH)]
    with rehearsing(master):
        for where, checks, index in sittings:
            student = Student(master, checks, f"s{1000 + index}")
            for problem in (one for one in master.problems if one.name in student.questions):
                start = time.process_time()
                faults.update(_faults(student, problem, index < THOROUGH, where))
                seconds[problem.name] += time.process_time() - start
    return [f"{fault} ({count} times)" for fault, count in faults.items()], seconds


def _faults(student: Student, problem: Problem, thorough: bool, where: str) -> Iterator[str]:
    for label, code, wanted in _trials(student, problem, thorough):
        try:
            verdict = student.verdict(problem, code)
        except Exception as error:
            yield f"{problem.name}: {label} raised {describe(error)}"
            continue
        if not {verdict.status, verdict.mistake} & wanted:
            got = verdict.mistake or f"{verdict.status}. {verdict.message}".partition("\n")[0]
            yield f"{problem.name}: {label} was judged{where}: {got}"


def _trials(
    student: Student, problem: Problem, thorough: bool
) -> Iterator[tuple[str, str, set[str]]]:
    """A label, an answer, and the statuses or mistakes that would be a fair verdict on it."""
    question = student.questions[problem.name]
    if thorough:
        yield "the blank", problem.stub, {"blank"}
    for junk in NONSENSE if thorough else []:
        prefix = "lambda *args, **kwargs: " * question.is_function
        yield f"the nonsense {junk}", f"{problem.name} = {prefix}{junk}", {"wrong", "blank"}
    for name, _, code in problem.mistakes:
        if problem.kind == "choose":
            yield f"the mistake {name}", _whole_choice(problem, code), {problem.seal(code)}
        elif problem.is_own_data:
            yield f"the mistake {name}", _whole_value(student, problem, name), {name}
        elif name in question.hints:
            yield f"the mistake {name}", code, {name}
    for count, code in enumerate(problem.alternatives, 1):
        yield f"alternative {count}", code, {"right"}
    yield "the solution", problem.solution, {"right"}


def _whole_value(student: Student, problem: Problem, mistake: str) -> str:
    """An own-data mistake, with values for the parts that it leaves open."""
    key = student.judge.key(student.questions[problem.name])
    parts = []
    for part, right in zip(key[mistake], key[RIGHT], strict=True):
        wrong = np.full(np.shape(right), -98765.4).tolist()
        any_value = right if ANY_WRONG in key[mistake] else wrong
        parts.append(any_value if part == ANY else wrong if part == ANY_WRONG else part)
    return f"{problem.name} = {parts if len(parts) > 1 else parts[0]!r}"


def _whole_choice(problem: Problem, code: str) -> str:
    """A wrong letter with the right number, or the other way about."""
    wrong, right = options(problem.choice(code)), options(problem.choice(problem.solution))
    others = [one for one in right if one.isdigit() not in map(str.isdigit, wrong)]
    return f"{problem.name} = {[*wrong, *others]}"
