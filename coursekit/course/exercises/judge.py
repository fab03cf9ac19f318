"""Reaching a verdict. The same code serves the notebook, `check`, `grade` and `vet`."""

import copy
import functools
import math
import pickle
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

import cloudpickle

from coursekit.course.exercises import keys, replay, student
from coursekit.course.exercises.answers import UNRECOGNISED, Wrong, expect
from coursekit.course.exercises.calls import Ask, StandIn, value_of
from coursekit.course.exercises.checks import Checks, Question, options, seal
from coursekit.course.exercises.plain import Blank, checksum
from coursekit.course.exercises.seeds import canonical, personal_rng
from coursekit.course.exercises.turns import turn
from coursekit.course.fingerprints import fingerprint
from coursekit.errors import InputError

NOT_ANSWERED = "not answered yet"
RECORDED = "recorded. It is marked when you hand in."
OTHER_DATA = (
    "recorded, but not checked: your NumPy, coursekit or files give other data than this exercise "
    "was made with. It is still marked when you hand in."
)


class Lost(BaseException):
    """The student's process is gone. No check may take this for a wrong answer."""


@dataclass(frozen=True)
class Verdict:
    """`status` is right, wrong, blank or stopped, or recorded where there is no key to mark by.

    `mistake` names a catalogued mistake.
    """

    status: str
    message: str = ""
    mistake: str = ""

    def line(self, question: Question) -> str:
        """The verdict as a student reads it."""
        if self.status == "right":
            return f"✓ {question.name}: right"
        sign = {"blank": "·", "recorded": "?"}.get(self.status, "✗")
        return f"{sign} {question.name}: {self.message}"


class Judge:
    """The checks of one exercise, with one student's data.

    A notebook's data come from its pool, and each later `step` takes the next set. The grader's
    are made from a secret.
    """

    def __init__(self, checks: Checks, student_id: object, seed: int, step: int = 0) -> None:
        self.checks, self.student_id, self.seed = checks, canonical(student_id), seed
        self.step, self.practice = step, None
        label = self.student_id + checks.secret
        if checks.pool:
            place = int(fingerprint(self.student_id), 16) + step
            self.practice = checks.pool[place % len(checks.pool)]
            label, seed = self.practice.label, checks.edition
        self.namespace: dict[str, Any] = {"STUDENT_ID": label, "SEED": seed}
        self.namespace.update(__name__="checks", VERSION=checks.format)
        self.functions = {}
        self.arguments: list[Any] = []  # of the latest call of a student's function
        self._values: dict[tuple[str, str], list[Any]] = {}
        with turn(checks.folder):
            replay.run_in(self.namespace, [checks.shared])
            for question in checks.questions:
                replay.run_in(self.namespace, [question.check])
                self.functions[question.name] = self.namespace.pop("check", None)

    def data(self) -> Any:
        """A fresh copy of the student's data."""
        return copy.deepcopy(self.namespace["data"])

    def key(self, question: Question, with_mistakes: bool = True) -> keys.Key:
        """The key to an own-data question on these data. It is empty if there is none."""
        if self.practice:
            return self.practice.keys.get(question.name, {}) if self._has_the_pools_data else {}
        names = [name for name in question.programs if with_mistakes or name == keys.RIGHT]
        return {name: self._value(question, name) for name in names}

    def contrasting(self, questions: list[Question]) -> "Judge":
        """A judge with the pool's data set whose answers to these questions differ most."""
        pool = self.checks.pool

        def parts_alike(step: int) -> int:
            assert self.practice
            ours, theirs = self.practice.keys, pool[(start + step) % len(pool)].keys
            return sum(
                sum(keys.right_parts(ours[q.name][keys.RIGHT], theirs[q.name][keys.RIGHT], q.parts))
                for q in questions
            )

        assert self.practice
        start = pool.index(self.practice)
        return self.after(min(range(1, len(pool)), key=parts_alike))

    def after(self, steps: int) -> "Judge":
        """A judge with a later data set of the pool."""
        return Judge(self.checks, self.student_id, self.seed, self.step + steps)

    def verdict(self, question: Question, ask: Ask) -> Verdict:
        """Mark one question. `ask` carries a request to wherever the student's code runs."""

        def ask_out_of_turn(request: dict[str, Any]) -> dict[str, Any]:
            held.close()
            try:
                return ask(request)
            finally:
                held.enter_context(turn(self.checks.folder))

        with ExitStack() as held:
            held.enter_context(turn(self.checks.folder))
            try:
                return self._verdict(question, ask_out_of_turn)
            except Blank:
                return Verdict("blank", NOT_ANSWERED)
            except Wrong as wrong:
                return Verdict("wrong", str(wrong))

    def _verdict(self, question: Question, ask: Ask) -> Verdict:
        if question.is_function and question.check:
            return self._on_function(question, ask)
        answer = value_of(ask({"name": question.name, "is_function": question.is_function}))
        if question.kind == "choose":
            return _on_choice(question, answer)
        if question.check:  # Notebooks of version 1 carry a check for every value.
            return _named(question, self._checked(question, answer))
        key = self.key(question, with_mistakes=False)
        if not key:
            has_one = self.practice and question.name in self.practice.keys
            return Verdict("recorded", OTHER_DATA if has_one else RECORDED)
        found = keys.apart(answer, question.parts)
        if all(keys.right_parts(found, key[keys.RIGHT], question.parts)):
            return Verdict("right")
        return _named(question, keys.mistake_in(answer, self.key(question), question.parts))

    def _on_function(self, question: Question, ask: Ask) -> Verdict:
        answer = StandIn(question, ask)
        try:
            mistake = self._checked(question, answer)
        except Wrong as wrong:
            raise Wrong(answer.with_help(wrong)) from None
        finally:
            self.arguments = answer.arguments
        if mistake is None and self.checks.format > 1:  # Version 1 made neither demand.
            answer.require_working_examples()
            answer.require_use_of_rng()
        # Another slip can give a known mistake's result, so its hint does not stand alone.
        return _named(question, mistake, answer.failed_example() if mistake else "")

    def _checked(self, question: Question, answer: object) -> str | None:
        step = [str(self.step)] if self.step else []
        rng = personal_rng(self.student_id, self.seed, question.name, question.secret, *step)
        try:
            return self.functions[question.name](answer, self.data(), rng)
        except (Blank, Wrong):
            raise
        except (OSError, ImportError) as error:  # No answer can cause these.
            fault = student.describe(error)
            raise InputError(f"The check of `{question.name}` raised {fault}") from None
        except Exception as error:
            form = "The answer is not in the form that the question asks for"
            raise Wrong(f"{form} ({type(error).__name__}).") from None

    def _value(self, question: Question, name: str) -> list[Any]:
        if (question.name, name) not in self._values:
            try:
                found = replay.run(question.programs[name], self.namespace["data"])[question.name]
                self._values[question.name, name] = keys.recorded(found, question.parts)
            except Exception as error:  # The master's fault must not pass for the student's.
                what = f"The mistake {name}" if name else "The solution"
                fault = student.describe(error)
                raise InputError(f"{what} of `{question.name}` raised {fault}") from None
        return self._values[question.name, name]

    @functools.cached_property
    def _has_the_pools_data(self) -> bool:
        assert self.practice
        return math.isclose(checksum(self.namespace["data"]), self.practice.checksum, rel_tol=1e-8)


def within(namespace: dict[str, Any]) -> Ask:
    """Ask code in this very process. It gets copies, as it would in another."""
    return lambda request: student.reply(namespace, pickle.loads(cloudpickle.dumps(request)))


def _named(question: Question, mistake: str | None, example: str = "") -> Verdict:
    if mistake is None:
        return Verdict("right")
    return Verdict("wrong", question.hints.get(mistake, UNRECOGNISED) + example, mistake)


def _on_choice(question: Question, answer: object) -> Verdict:
    """The verdict on a choice. Raises `Wrong` if the answer is not among those on offer."""
    picked = sorted(options(answer), key=str.isdigit)
    if not picked:
        raise Blank
    form = "That is not a whole answer. Give the options in the form the question shows."
    if question.choices:
        is_whole = set(map(str.isdigit, picked)) == set(map(str.isdigit, question.choices))
        expect(is_whole and set(picked) <= set(question.choices), form)
    if not question.right:
        return Verdict("recorded", f"{''.join(picked)} is {RECORDED}")
    if (whole := seal(question.title, answer)) == question.right:
        return Verdict("right")
    seals = [whole] if whole in question.hints else [seal(question.title, one) for one in picked]
    known = [found for found in seals if found in question.hints]
    expect(known or question.choices, form)
    hints = " ".join(question.hints[found] for found in known) or "Another option applies as well."
    return Verdict("wrong", hints, known[0] if known else whole)
