"""The check's side of calling a student's function, and of helping when no known mistake fits."""

import pickle
from collections.abc import Callable
from typing import Any

import cloudpickle
import numpy as np

from coursekit.course.exercises.answers import Wrong, expect
from coursekit.course.exercises.checks import Question
from coursekit.course.exercises.plain import Blank, decode

Ask = Callable[[dict[str, Any]], dict[str, Any]]
SEEDS = 8  # a result with few possible values may repeat by chance, but not so many times
OTHER_SOURCE = (
    "With the same `rng` it gives different results, so nobody could repeat them. Draw from the "
    "`rng` that is passed in, and not from `np.random` or the notebook's own generator."
)
NO_CHANCE = "It gives the same result whatever `rng` is passed in. Draw from that generator."


class Raised(Wrong):
    """The student's function raised an exception."""


class Refused(Wrong):
    """The student's function broke a rule, so what it returns is beside the point."""


def value_of(reply: dict[str, Any]) -> Any:
    """The value in a reply from the student's side."""
    if "blank" in reply:
        raise Blank
    for name, error in ("wrong", Wrong), ("raised", Raised), ("refused", Refused):
        if name in reply:
            raise error(str(reply[name])[:600])
    try:
        return decode(reply["value"])
    except Exception:
        raise Wrong("The answer is not in the form that the question asks for.") from None


class StandIn:
    """What a check calls in place of the student's function."""

    def __init__(self, question: Question, ask: Ask) -> None:
        self.question, self.ask = question, ask
        self.arguments: list[Any] = []
        self.random_call: tuple[bytes, str] | None = None  # the first with an `rng`, and its reply

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        call = {"args": args, "kwargs": kwargs}
        # A copy of a generator would give every call the same numbers.
        call = _with_generators(call, lambda rng: rng.spawn(1)[0])
        reply = self._reply(call, self.question.forbid)
        if not self.random_call and any(map(_is_generator, [*args, *kwargs.values()])):
            self.random_call = cloudpickle.dumps(call), repr(reply)
        return value_of(reply)

    def require_working_examples(self) -> None:
        """Mark the function wrong if it cannot even run on one of the question's examples."""
        for call in self.question.examples:
            if raised := self.ask({"name": self.question.name, "example": call}).get("raised"):
                raise Wrong(f"{str(raised)[:600]}\nThe call was:\n    {call}")

    def require_use_of_rng(self) -> None:
        """Mark the function wrong unless the generator that it is given decides its result."""
        if not self.random_call:
            return
        pickled, first = self.random_call
        call = pickle.loads(pickled)

        def is_same(fresh: Callable[[Any], Any]) -> bool:
            # This call has been watched for forbidden libraries once, and watching is slow.
            return repr(self._reply(_with_generators(call, fresh), forbid=[])) == first

        expect(is_same(lambda rng: rng), OTHER_SOURCE)
        expect(not all(is_same(lambda rng: rng.spawn(1)[0]) for _ in range(SEEDS)), NO_CHANCE)

    def with_help(self, wrong: Wrong) -> str:
        """The message of a wrong answer, and a small call that the student can try."""
        name, examples = self.question.name, self.question.examples
        if isinstance(wrong, Refused):
            return str(wrong)
        again = f"In the notebook, after its check, `{name}(*exercise.arguments)` repeats the call."
        if isinstance(wrong, Raised):
            for call, right in examples.items():
                if "raised" in self.ask({"name": name, "example": call}):
                    return f"{wrong}\nThis call fails too. It should give {right}.\n    {call}"
            return f"{wrong}\n{again}"
        if not examples:
            return str(wrong)
        passes = f"\nIt works on the small cases tried, and fails on the check's. {again}"
        return f"{wrong}{self.failed_example() or passes}"

    def failed_example(self) -> str:
        """Lines that show the first example which the function gets wrong, if there is one."""
        for call, right in self.question.examples.items():
            reply = self.ask({"name": self.question.name, "example": call})
            if (theirs := str(reply.get("shown", "an error"))[:300]) != right:
                label = "One right result" if "default_rng" in call else "It should give"
                return f"\nTry this:\n    {call}\n{label}: {right}\nYours gives: {theirs}"
        return ""

    def _reply(self, call: dict[str, Any], forbid: list[str]) -> dict[str, Any]:
        self.arguments = call["args"]
        rules = {"forbid": forbid, "allow": self.question.allow}
        return self.ask({"name": self.question.name, **call, **rules})


def _with_generators(call: dict[str, Any], fresh: Callable[[Any], Any]) -> dict[str, Any]:
    """The call, with `fresh(rng)` in place of each generator among its arguments."""

    def sent(argument: Any) -> Any:
        return fresh(argument) if _is_generator(argument) else argument

    return {
        "args": [sent(argument) for argument in call["args"]],
        "kwargs": {name: sent(argument) for name, argument in call["kwargs"].items()},
    }


def _is_generator(argument: Any) -> bool:
    return isinstance(argument, np.random.Generator)
