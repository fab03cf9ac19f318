"""Every student's standing, worked out from the gradebook. All pages and sheets show this."""

from collections import defaultdict

from coursekit.course.grading.course import Course
from coursekit.course.grading.facts import Facts
from coursekit.course.grading.gradebook import Gradebook
from coursekit.course.grading.grades import SETTLED, Grade, Standing, Summary
from coursekit.course.grading.records import Person
from coursekit.course.grading.tally import Tally


class Term(Facts):
    """The facts, and the grades that follow from them."""

    def __init__(self, book: Gradebook, course: Course) -> None:
        super().__init__(book, course)
        self._summaries: dict[str, Summary] = {}

    def refresh(self) -> None:
        """Take in new decisions, and forget only the grades that they can change."""
        for exercise in self.take_in_decisions():
            self._summaries.pop(exercise, None)

    def summary(self, exercise: str) -> Summary:
        if exercise not in self._summaries:
            grades = Tally(self, exercise).all()
            self._summaries[exercise] = Summary(grades, self.course.checks[exercise])
        return self._summaries[exercise]

    def grades(self, exercise: str) -> list[Grade]:
        return self.summary(exercise).grades

    def standings(self) -> list[Standing]:
        """The term of each student. An excused exercise is left out, and the rest weigh more."""
        rows = defaultdict(list)
        for exercise in self.exercises:
            for grade in self.grades(exercise):
                rows[grade.person.id].append(grade)
        students = filter(self.directory.is_student, self.people)
        return [self._standing(person, rows[person.id]) for person in students]

    def _standing(self, person: Person, grades: list[Grade]) -> Standing:
        earned = weights = unsettled = 0.0
        for grade in grades:
            weight = self.course.rules.weight(grade.exercise)
            if grade.score is not None and grade.max_score:
                earned += weight * grade.score / grade.max_score
                weights += weight
            is_partial = grade.score is not None and self.summary(grade.exercise).is_partial
            unsettled += bool(weight) and (grade.status not in SETTLED or is_partial)
        return Standing(person, grades, 100 * earned / weights if weights else None, int(unsettled))
