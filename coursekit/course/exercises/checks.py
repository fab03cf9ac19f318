"""An exercise's questions and checks, and the packed form in which a notebook carries them."""

import base64
import json
import re
import textwrap
from dataclasses import asdict, dataclass, field

from coursekit.course.exercises.keys import Key
from coursekit.course.exercises.quiz import Quiz
from coursekit.course.fingerprints import fingerprint
from coursekit.errors import InputError

FORMAT = 2
PACKED = re.compile(r'^exercise = Exercise\([^"]*"""([\w+/=\s]+)"""', re.MULTILINE)


@dataclass(frozen=True)
class Question:
    """An auto-graded question. `name` is the variable or function that holds the answer."""

    name: str
    title: str
    kind: str
    points: float
    is_function: bool
    check: str = ""  # source code that tests a function
    hints: dict[str, str] = field(default_factory=dict)  # by a mistake's name, or an option's seal
    forbid: list[str] = field(default_factory=list)
    allow: list[str] = field(default_factory=list)
    examples: dict[str, str] = field(default_factory=dict)  # small calls, and their right results
    parts: dict[str, float | str] = field(default_factory=dict)  # of an own-data answer
    choices: list[str] = field(default_factory=list)  # every letter and number on offer
    # These three are never shipped.
    right: str = ""  # the seal of the right choice
    programs: dict[str, list[str]] = field(default_factory=dict)  # the code that makes a key
    secret: str = ""  # seeds the unseen inputs


@dataclass(frozen=True)
class Practice:
    """One of the data sets on which a notebook can check own-data answers."""

    label: str  # stands in for the student's ID when the data are made
    checksum: float
    keys: dict[str, Key]


@dataclass(frozen=True)
class Checks:
    """All that is needed to mark one exercise."""

    exercise: str
    edition: int
    shared: str  # source code that makes `data`
    questions: list[Question]
    written: dict[str, float]  # the points of each written answer, by title
    names: dict[str, str] = field(default_factory=dict)  # of the written answers, by title
    wording: dict[str, str] = field(default_factory=dict)  # a fingerprint of each question
    given: list[str] = field(default_factory=list)  # a fingerprint of each cell that is ours
    quiz: list[Quiz] = field(default_factory=list)
    pool: list[Practice] = field(default_factory=list)
    files: dict[str, str] = field(default_factory=dict)  # a hash of each that comes with it
    is_exam: bool = False
    secret: str = ""  # seeds the unseen data; never shipped
    folder: str = ""  # where the code finds its files, if not in the current one; never shipped
    format: int = FORMAT

    @property
    def titles(self) -> list[str]:
        """The headings of all the questions."""
        return [*(str(question.title) for question in self.questions), *self.written]

    @property
    def is_of_version_1(self) -> bool:
        """Whether the checks claim format 1, and hold nothing that only later formats have."""
        later = [self.names, self.wording, self.given, self.quiz, self.pool, self.is_exam]
        later += [one.parts or one.examples or one.choices for one in self.questions]
        return self.format == 1 and not any(later)

    def pack(self) -> str:
        """The checks in base64, which keeps hints from a glance. Nothing in them is secret."""
        text = json.dumps({"format": FORMAT} | asdict(self), separators=(",", ":"))
        return textwrap.fill(base64.b64encode(text.encode()).decode(), 4000)

    @classmethod
    def unpack(cls, packed: str) -> "Checks":
        try:
            fields = json.loads(base64.b64decode(packed))
            if fields["format"] <= FORMAT:
                for name, kind in ("questions", Question), ("quiz", Quiz), ("pool", Practice):
                    fields[name] = [kind(**one) for one in fields.get(name, [])]
                fields["written"] = {str(k): float(v) for k, v in fields["written"].items()}
                return cls(**fields)
        except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
            raise InputError(
                "The folded cell that loads the checks is damaged. Copy it from a fresh exercise."
            ) from None
        raise InputError("This exercise needs a later release of coursekit. Update it.")


def options(choice: object) -> list[str]:
    """The letters and numbers in a choice, so that "b2", "B, 2" and ("b", 2) are the same."""
    return sorted(set(re.findall(r"[a-z]|\d+", re.sub(r"\band\b", "", str(choice).casefold()))))


def seal(question: str, choice: object) -> str:
    """A hash of a choice, under which a question keeps its key and its hints."""
    return fingerprint(question, *options(choice))[:16]
