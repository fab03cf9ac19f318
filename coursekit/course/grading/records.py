"""What the gradebook holds. A record is written once and never changed."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

FROM_AN_LMS = ("canvas", "anonymous", "moodle")


class Sender(NamedTuple):
    """Who handed a file in, as far as its path says. A loose file's name is only a clue."""

    kind: str  # canvas, anonymous (in Canvas), moodle, folder, file, or earlier (release 0.1)
    label: str
    number: str = ""  # of a Canvas user, or a Moodle participant or group; or an old status
    is_late: bool = False
    attachment: int = 0  # Canvas numbers every upload, in order

    @property
    def who(self) -> tuple[str, str, str]:
        """The part that stays the same from one upload to the next."""
        return self.kind, self.label, self.number


@dataclass(slots=True)
class Reading:
    """What a file says. It is either a notebook of a known exercise, or has a `problem`."""

    exercise: str = ""
    problem: str = ""
    typed: str = ""  # the STUDENT_ID
    seed: int = 0  # the edition whose data the student worked on
    edition: int | None = None  # as generated, whatever its SEED line now says
    work: str = ""  # a fingerprint of all that decides the automatic marks
    answers: dict[str, str] = field(default_factory=dict)  # to the written questions
    code: dict[str, str] = field(default_factory=dict)  # the cells that give each answer
    asked: list[str] | None = None  # the automatic questions that it came with, if it says
    version: int = 2  # the format of the exercise
    wording: dict[str, str] = field(default_factory=dict)  # its questions' fingerprints, and data's
    elsewhere: str = ""  # prose that is neither the exercise's nor under a written question


@dataclass(slots=True)
class File:
    """A file as it was received. Those that one sender delivered together share a `hand_in`."""

    id: int
    hand_in: int
    run: int
    digest: str
    path: str
    source: str
    sender: Sender
    assignment: str  # the exercise that it was handed in for
    received: str
    handed_in: str  # the time, if the instructor gave one
    reading: Reading


@dataclass(slots=True)
class Result:
    """The automatic marks of one notebook."""

    checks: str  # a fingerprint of the checks that gave them
    seconds: float
    verdicts: dict[str, list[str]]  # the status, the message and the mistake's name
    failures: list[str]
    stops: list[str]  # why it had to be stopped, each time that it was


@dataclass
class Person:
    """A student. `ids` holds every ID that is theirs, in canonical form."""

    id: str
    name: str = ""
    ids: list[str] = field(default_factory=list)
    canvas: list[str] = field(default_factory=list)  # name, ID, SIS ID, login and section
    group: str = ""
    participant: str = ""  # their number in one Moodle assignment

    @property
    def canvas_id(self) -> str:
        return self.canvas[1] if self.canvas else ""


@dataclass
class Roster:
    """A class list. One that is not `binding` names students without shutting others out."""

    people: list[Person]
    binding: bool = True
    worksheet: list[dict[str, str]] = field(default_factory=list)  # Moodle's, as it was given
    exercise: str = ""  # the worksheet's, if the files that came with it showed that
    run: int = 0


@dataclass(slots=True)
class Decision:
    """Something that the instructor said. The latest under each `key` holds; None withdraws."""

    kind: str
    exercise: str
    subject: str  # a file's number, a student's ID or a line of a rubric, according to the kind
    question: str = ""
    value: dict[str, Any] | None = None
    origin: str = ""  # where it was made: a browser tab, a sheet, the command line
    id: int = 0
    made: str = ""

    @property
    def key(self) -> tuple[str, str, str, str]:
        return self.kind, self.exercise, self.subject, self.question
