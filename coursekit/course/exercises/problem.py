"""An auto-graded question as its master gives it, and what of that the notebook gets."""

import ast
import re
import warnings
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from coursekit.course.exercises import replay, student
from coursekit.course.exercises.checks import FORMAT, Question, options, seal
from coursekit.course.exercises.keys import RIGHT
from coursekit.course.exercises.markers import without_hidden
from coursekit.course.fingerprints import fingerprint
from coursekit.errors import InputError

# What would do a question's work for the student. The top of each exercise states this rule.
READY_MADE = ["coursekit", "sklearn", "statsmodels", "scipy.stats._resampling"]


@dataclass
class Problem:
    """An auto-graded question, with all that the master says about it."""

    name: str
    title: str
    settings: dict[str, Any]
    solution: str
    stub: str
    earlier: list[str]  # the code before it, solutions included
    check: str = ""
    explanation: str = ""
    alternatives: list[str] = field(default_factory=list)
    mistakes: list[tuple[str, str, str]] = field(default_factory=list)  # name, hint, code
    calls: list[str] = field(default_factory=list)  # small examples for a student who is stuck
    harmless: set[str] = field(default_factory=set)  # mutations that leave the answer right

    @property
    def kind(self) -> str:
        return self.settings["kind"]

    @property
    def points(self) -> float:
        return self.settings["points"]

    @property
    def is_function(self) -> bool:
        return f"def {self.name}(" in self.stub

    @property
    def is_own_data(self) -> bool:
        return not self.is_function and self.kind != "choose"

    def question(self, hidden: bool, version: int = FORMAT) -> Question:
        """The question as `grade` asks it or, without what is hidden, as the notebook does."""
        question = Question(self.name, self.title, self.kind, self.points, self.is_function)
        hints = {name: hint for name, hint, _ in self.mistakes}
        if self.kind == "choose":
            picks = [self.solution, *(code for *_, code in self.mistakes)]
            question = replace(question, choices=options([self.choice(code) for code in picks]))
            hints = {self.seal(code): hint for _, hint, code in self.mistakes}
            right = self.seal(self.solution)
            return replace(question, right=right, hints=hints) if hidden else question
        if self.is_own_data:
            programs = self.programs if hidden else {}
            return replace(question, hints=hints, parts=self.settings["parts"], programs=programs)
        check = self.check if hidden else without_hidden(self.check)
        forbid = [] if self.settings.get("tools") == "any" else READY_MADE
        if version == 1:  # Those notebooks stated no more than this rule.
            forbid = ["coursekit"] if self.kind == "write" else []
        return replace(
            question,
            check=check,
            hints={name: hint for name, hint in hints.items() if f'"{name}"' in check},
            forbid=forbid,
            allow=list(self.settings.get("allow", [])),
            examples=self.examples,
            secret=fingerprint(self.solution, self.explanation) if hidden else "",
        )

    @cached_property
    def programs(self) -> dict[str, list[str]]:
        """All that must run for the solution, and for each mistake, to give its answer."""
        codes = {RIGHT: self.solution} | {name: code for name, _, code in self.mistakes}
        return {
            name: replay.leading_to(self.name, [*self.earlier, code])
            for name, code in codes.items()
        }

    @cached_property
    def examples(self) -> dict[str, str]:
        """What the solution gives for each example call, as a student will read it."""
        examples = {}
        for call in self.calls:
            cells = ["import numpy as np", *self.earlier, self.solution, f"_ = {call}"]
            with warnings.catch_warnings(action="ignore"):
                try:
                    result = replay.run(replay.leading_to("_", cells), data=None)["_"]
                except Exception as error:
                    fault = student.describe(error)
                    raise InputError(f"The example `{call}` raised {fault}") from None
            examples[call] = student.in_short(result)
        return examples

    def choice(self, code: str) -> object:
        """The choice that `name = ...` makes."""
        match ast.parse(code).body:
            case [ast.Assign(value=value)]:
                return ast.literal_eval(value)
        raise InputError(f'A choice is one line, such as {self.name} = "b2".')

    def seal(self, code: str) -> str:
        return seal(self.title, self.choice(code))

    def add_variant(self, comment: str, code: str) -> None:
        """Take in one block of code from the explanation, by what its comment calls it."""
        label, _, words = " ".join(re.sub(r"(?m)^#", "", comment).split()).partition(": ")
        if label.startswith("Mistake ") and words:
            self.mistakes.append((label.removeprefix("Mistake "), words, code))
        elif label.startswith("Alternative"):
            self.alternatives.append(code)
        elif label == "Examples":
            self.calls += [ast.unparse(call) for call in ast.parse(code).body]
        elif label == "Harmless" and words:
            self.harmless |= {line.strip() for line in code.splitlines()}
        else:
            raise InputError(
                "Start with `# Mistake name: hint`, `# Alternative`, `# Examples` or "
                f"`# Harmless: reason`, not {label!r}."
            )

    def fault(self) -> str:
        """A sentence on what the question lacks, or an empty text."""
        is_choice, parts = self.kind == "choose", self.settings.get("parts")
        has_parts = isinstance(parts, dict) and all(
            re.fullmatch(r"[\d.e-]+%?", str(tolerance)) for tolerance in parts.values()
        )
        unused = [name for name, *_ in self.mistakes if f'"{name}"' not in self.check]
        seals = [self.seal(code) for *_, code in self.mistakes] if is_choice else []
        faults = {
            "must be a function": self.kind == "write" and not self.is_function,
            "has no check": self.is_function and "def check(" not in self.check,
            "is marked against its solution, so delete its check": self.check
            and not self.is_function,
            "needs `parts`, such as {mean: 0.1%, row: 0}": self.is_own_data and not has_parts,
            "has no explanation between solution markers": not self.explanation,
            "has no `# Alternative`": not (is_choice or self.alternatives),
            "has no `# Mistake name: hint`": not self.mistakes,
            "has no `# Examples`": self.is_function and not self.calls,
            "lists its answer as a mistake": is_choice and self.seal(self.solution) in seals,
            f"has a check that never returns {unused}": self.is_function and unused,
        }
        return next((f"`{self.name}` {fault}." for fault, is_so in faults.items() if is_so), "")
