"""Verdicts and the instructor's marks, added up."""

import re
from collections import Counter
from dataclasses import dataclass

from coursekit.course.exercises.master import Master
from coursekit.course.exercises.seeds import fingerprint
from coursekit.course.grading.identify import Entry
from coursekit.course.grading.written import Answers


@dataclass(frozen=True)
class Mark:
    """One student's mark on one question. `earned` is None while it awaits the instructor."""

    question: str
    title: str
    points: float
    earned: float | None
    status: str
    message: str
    mistake: str = ""
    counts: bool = True


@dataclass(frozen=True)
class Grade:
    """One student's result on one exercise."""

    entry: Entry
    marks: list[Mark]
    max_score: float

    @property
    def status(self) -> str:
        is_waiting = any(mark.counts and mark.earned is None for mark in self.marks)
        return "awaiting marks" if is_waiting else self.entry.status

    @property
    def score(self) -> float | None:
        return sum(mark.earned or 0.0 for mark in self.marks) if self.marks else None

    @property
    def stem(self) -> str:
        """A file name for this student that is safe on every system, and nobody else's."""
        person = self.entry.person
        is_reserved = re.fullmatch(r"(?i)con|prn|aux|nul|(com|lpt)\d", person.id)
        if person.ids and re.fullmatch(r"\w[\w@.-]{0,40}", person.id) and not is_reserved:
            return person.id
        return "-".join(
            [*re.findall(r"\w+", person.id[:40]), fingerprint(person.id, person.lms_id)[:6]]
        )


def tally(master: Master, entries: list[Entry], answers: Answers) -> list[Grade]:
    """The grades of one exercise. A written question counts once any answer to it is marked."""
    begun = {question for (_, question), answer in answers.items() if answer.mark is not None}
    most = sum(problem.settings["points"] for problem in master.problems)
    most += sum(question.points for question in master.written if question.name in begun)
    return [Grade(entry, _marks(master, entry, answers, begun), float(most)) for entry in entries]


def editions(grades: list[Grade]) -> Counter[int]:
    """How many of the graded notebooks are of each edition."""
    return Counter(grade.entry.edition for grade in grades if grade.marks)


def _marks(master: Master, entry: Entry, answers: Answers, begun: set[str]) -> list[Mark]:
    if entry.status != "graded":
        return []
    marks = []
    for problem in master.problems:
        verdict, points = entry.verdicts[problem.name], float(problem.settings["points"])
        earned = points if verdict.status == "right" else 0.0
        message = "" if verdict.status == "blank" else verdict.message
        marks.append(
            Mark(
                problem.name,
                problem.title,
                points,
                earned,
                verdict.status,
                message,
                verdict.mistake,
            )
        )
    for question in master.written:
        answer, counts = answers[entry.person.id, question.name], question.name in begun
        mark, status = answer.mark, "not marked yet" if answer.mark is None else "marked"
        if mark is None and not answer.text:
            mark, status = 0.0 if counts else None, "blank"
        marks.append(
            Mark(
                question.name,
                question.title,
                question.points,
                mark,
                status,
                answer.comment,
                counts=counts,
            )
        )
    return marks
