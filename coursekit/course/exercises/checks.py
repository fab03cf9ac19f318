"""An exercise's questions and checks, and the packed form in which a notebook carries them."""

import base64
import json
import re
import textwrap
from dataclasses import asdict, dataclass, field

from coursekit.course.exercises.seeds import fingerprint
from coursekit.errors import InputError

FORMAT = 1
PACKED = re.compile(r'^exercise = Exercise\([^"]*"""([\w+/=\s]+)"""', re.MULTILINE)


@dataclass(frozen=True)
class Question:
    """An auto-graded question. `name` is the variable or function that holds the answer."""

    name: str
    title: str
    kind: str
    points: float
    is_function: bool
    check: str  # source code; empty for a choice
    hints: dict[str, str]  # by the mistake's name, or for a choice by its seal
    right: str = ""  # the seal of the right choice
    forbid: list[str] = field(default_factory=list)
    allow: list[str] = field(default_factory=list)
    secret: str = ""  # seeds the unseen inputs; never shipped


@dataclass(frozen=True)
class Checks:
    """All that is needed to mark one exercise."""

    exercise: str
    edition: int
    shared: str  # source code that makes `data`
    questions: list[Question]
    written: dict[str, float]  # the points of each written answer, by title

    @property
    def titles(self) -> list[str]:
        """The headings of all the questions."""
        return [*(str(question.title) for question in self.questions), *self.written]

    def pack(self) -> str:
        """Encoded so that nobody reads the checks by accident. This is not encryption."""
        text = json.dumps({"format": FORMAT} | asdict(self), separators=(",", ":"))
        return textwrap.fill(base64.b64encode(text.encode()).decode(), 4000)

    @classmethod
    def unpack(cls, packed: str) -> "Checks":
        try:
            fields = json.loads(base64.b64decode(packed))
            if fields.pop("format") <= FORMAT:
                questions = [Question(**question) for question in fields.pop("questions")]
                return cls(**fields, questions=questions)
        except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
            raise InputError(
                "The folded cell that loads the checks is damaged. Copy it from a fresh exercise."
            ) from None
        raise InputError("This exercise needs a later release of coursekit. Update it.")


def options(choice: object) -> list[str]:
    """The letters and numbers in a choice, so that "b2", "B, 2" and ("b", 2) are the same."""
    return sorted(set(re.findall(r"[a-z]|\d+", re.sub(r"\band\b", "", str(choice).casefold()))))


def seal(question: str, choice: object) -> str:
    """A digest of a choice, salted so that the same option differs from question to question."""
    return fingerprint(question, *options(choice))[:16]
