"""A student's grade on one exercise, the class's on that exercise, and a student's term."""

import re
import statistics
from collections import Counter
from dataclasses import dataclass, field

from coursekit.course.fingerprints import fingerprint
from coursekit.course.grading.marks import Mark
from coursekit.course.grading.records import Decision, File, Person, Result
from coursekit.course.grading.sheets import shown

SETTLED = ("graded", "excused")


@dataclass(slots=True)
class Grade:
    """One student's result on one exercise."""

    person: Person
    exercise: str
    files: list[File]  # all that they handed in for it
    decided: dict[str, Decision]  # what holds about them, by kind
    status: str = "no file"
    note: str = "Nothing was handed in."
    file: File | None = None  # the one that counts, or would
    result: Result | None = None
    marks: list[Mark] = field(default_factory=list)
    score: float | None = None
    max_score: float = 0.0
    days_late: int = 0
    penalty: float = 0.0
    alerts: list[str] = field(default_factory=list)  # what the instructor should look at

    def said(self, kind: str) -> dict:
        """The value of the decision of this kind, or nothing."""
        return (self.decided[kind].value or {}) if kind in self.decided else {}

    @property
    def newest(self) -> int:
        """The number of the last file that they handed in, or 0."""
        return self.files[-1].id if self.files else 0

    @property
    def stem(self) -> str:
        """A file name for this student that is safe on every system, and nobody else's."""
        student = self.person.id
        is_reserved = re.fullmatch(r"(?i)con|prn|aux|nul|(com|lpt)\d", student)
        if self.person.ids and re.fullmatch(r"\w[\w@.-]{0,40}", student) and not is_reserved:
            return student
        return "-".join([*re.findall(r"\w+", student[:40]), fingerprint(student)[:6]])


@dataclass
class Summary:
    """The figures for one exercise, as the terminal and every page give them."""

    grades: list[Grade]
    checks: str  # the fingerprint of the master's checks

    def __post_init__(self) -> None:
        self.counts = Counter(grade.status for grade in self.grades)
        self.scores = [grade.score for grade in self.grades if grade.score is not None]
        self.max_score = self.grades[0].max_score if self.grades else 0.0
        marked = [grade for grade in self.grades if grade.file and grade.marks]
        self.editions = Counter(grade.file.reading.seed for grade in marked if grade.file)
        unmarked = {
            (grade.file and grade.file.id, mark.question): mark
            for grade in marked
            for mark in grade.marks
            if mark.status == "not marked yet"
        }
        self.to_mark = Counter(question for _, question in unmarked)
        self.is_partial = not all(mark.counts for mark in unmarked.values())
        self.unsettled = [
            grade
            for grade in self.grades
            if grade.alerts or grade.status not in (*SETTLED, "awaiting marks", "not due")
        ]
        results = (grade.result for grade in marked if grade.result and grade.result.checks)
        self.is_stale = any(result.checks != self.checks for result in results)
        self.needs_attention = bool(self.unsettled or self.to_mark or self.is_stale)

    def __str__(self) -> str:
        counts = ", ".join(f"{count} {status}" for status, count in self.counts.most_common())
        if not self.scores:
            return f"{counts}."
        mean, median = statistics.fmean(self.scores), statistics.median(self.scores)
        return (
            f"{counts}. Mean {shown(mean)} and median {shown(median)}, of {shown(self.max_score)}."
        )


@dataclass
class Standing:
    """One student's term. `so_far` is their weighted percentage on what has a score."""

    person: Person
    grades: list[Grade]
    so_far: float | None
    unsettled: int

    @property
    def total(self) -> float | None:
        return None if self.unsettled else self.so_far
