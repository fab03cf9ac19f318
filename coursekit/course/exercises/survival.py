"""Testing the checks by mutation: is every change to a solution that alters its result rejected?"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from coursekit.course.exercises.judge import Verdict, within
from coursekit.course.exercises.master import Master
from coursekit.course.exercises.mutants import mutants
from coursekit.course.exercises.plain import decode
from coursekit.course.exercises.pool import rehearsing
from coursekit.course.exercises.problem import Problem
from coursekit.course.exercises.student import in_short
from coursekit.course.exercises.verify import Student

STUDENTS = 3  # a mutant survives if it earns the marks of all of these
NUMBER = re.compile(r"-?\d+(?:\.\d+)?(?:e[-+]?\d+)?")
# The solution's first result, given again whatever the input, and results that are 30% too large.
MEMORISED = """
def {name}(*args, _solve={name}, **kwargs):
    if "{name}" not in _memory:
        _memory["{name}"] = _solve(*args, **kwargs)
    return _memory["{name}"]"""
CRUDE = """
def {name}(*args, _solve={name}, **kwargs):
    return 1.3 * __import__("numpy").asarray(_solve(*args, **kwargs))"""


@dataclass
class Survival:
    """The labels of one question's mutants, by what became of them."""

    rejected: list[str] = field(default_factory=list)
    equivalent: list[str] = field(default_factory=list)  # the same result on every input tried
    harmless: list[str] = field(default_factory=list)  # another right answer, the master says
    survived: list[str] = field(default_factory=list)


def survival(master: Master, seed: int) -> dict[str, Survival]:
    """What becomes of the mutants of each question but the choices."""
    with rehearsing(master):
        checks = master.checks(seed, hidden=True)
        students = [Student(master, checks, f"m{count}") for count in range(STUDENTS + 1)]
        return {
            problem.name: _survival(problem, students[0], students[1:])
            for problem in master.problems
            if problem.kind != "choose"
        }


def _survival(problem: Problem, classmate: Student, students: list[Student]) -> Survival:
    result = Survival()
    right = [_outcome(student, problem, problem.solution, {})[1] for student in students]
    for label, code, names in _candidates(problem, classmate):
        is_same = True
        for student, expected in zip(students, right, strict=True):
            verdict, replies = _outcome(student, problem, code, names)
            if verdict.status != "right":
                result.rejected.append(label)
                break
            is_same = is_same and _same(replies, expected)
        else:
            unless_same = result.harmless if label in problem.harmless else result.survived
            (result.equivalent if is_same else unless_same).append(label)
    return result


def _candidates(problem: Problem, classmate: Student) -> Iterator[tuple[str, str, dict[str, Any]]]:
    """A label, the code, and any names that the code needs."""
    for label, code in mutants(problem.solution, problem.name):
        yield label, code, {}
    if problem.is_function:
        memorised = problem.solution + MEMORISED.format(name=problem.name)
        names: dict[str, Any] = {"_memory": {}}
        _outcome(classmate, problem, memorised, names)
        yield "a constant", memorised, names
        yield "30% too large", problem.solution + CRUDE.format(name=problem.name), {}
    else:
        copied = classmate.attempt(problem, problem.solution)[problem.name]
        yield "a classmate's answer", "", {problem.name: copied}


def _outcome(
    student: Student, problem: Problem, code: str, names: dict[str, Any]
) -> tuple[Verdict, str]:
    """The verdict on some code, and all that it returned to the check and for the examples."""
    replies: list[dict[str, Any]] = []

    def ask(request: dict[str, Any]) -> dict[str, Any]:
        replies.append(within(namespace)(request))
        return replies[-1]

    try:
        namespace = student.attempt(problem, code, names)
    except Exception:
        return Verdict("wrong"), ""
    verdict = student.judge.verdict(student.questions[problem.name], ask)
    if verdict.status != "right":
        return verdict, ""
    return verdict, in_short(
        [reply.get("shown") or decode(reply.get("value")) for reply in replies]
    )


def _same(one: str, other: str) -> bool:
    first, second = ([float(found) for found in NUMBER.findall(text)] for text in (one, other))
    is_alike = NUMBER.sub("", one) == NUMBER.sub("", other) and len(first) == len(second)
    return is_alike and np.allclose(first, second, rtol=2e-5, atol=1e-10)
