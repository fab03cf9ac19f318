"""What the gradebook says: the files, whose they are, and the decisions that hold."""

from collections import defaultdict
from dataclasses import replace

from coursekit.course.exercises.seeds import canonical
from coursekit.course.exercises.written import Line
from coursekit.course.grading.course import Course
from coursekit.course.grading.gradebook import Gradebook
from coursekit.course.grading.identify import Directory, Identification
from coursekit.course.grading.records import Decision, File, Person

ABOUT_A_STUDENT = ("counts", "excuse", "zero", "score", "late", "noted", "left")


class Facts:
    """The gradebook as it stood when this was made, or last took in its decisions."""

    def __init__(self, book: Gradebook, course: Course) -> None:
        self.book, self.course = book, course
        with book.transaction("DEFERRED"):
            self.extent, self.results, self.rosters = book.extent(), book.results(), book.rosters()
            self.files = {file.id: file for file in book.files()}
            self.history: list[Decision] = book.decisions()
        self.latest = {decision.key: decision for decision in self.history}
        self._identify()

    @property
    def revision(self) -> int:
        return self.history[-1].id if self.history else 0

    def take_in_decisions(self) -> set[str]:
        """Read the decisions made since, and return the exercises that they can change."""
        new = self.book.decisions(after=self.revision)
        self.history += new
        self.latest |= {decision.key: decision for decision in new}
        if any(one.kind in ("owner", "exercise", "left") for one in new):
            self._identify()
            return set(self.course.masters)
        for decision in new:
            self._file_under_student(decision)
        return {decision.exercise for decision in new}

    def _identify(self) -> None:
        files = sorted(self.files.values(), key=lambda file: (file.run, file.id))
        self.directory = Directory(self.rosters, files)
        owners = [one for one in self.latest.values() if one.kind == "owner"]
        self.claims = Identification(self.directory, files, owners).claims
        self.handed: dict[str, dict[str, list[File]]] = defaultdict(lambda: defaultdict(list))
        moved = {
            self.files[int(one.subject)].digest
            for one in self.latest.values()
            if one.kind == "exercise" and one.value
        }
        for file in files:
            exercise = file.reading.exercise if file.digest in moved else file.assignment
            for owner in self.claims[file.id].owners:
                self.handed[exercise][owner.id].append(file)
        self._about: dict[tuple[str, str], dict[str, Decision]] = defaultdict(dict)
        for decision in sorted(self.latest.values(), key=lambda decision: decision.id):
            self._file_under_student(decision)
        present = {person.id for person in self.directory.listed}
        present.update(*self.handed.values(), (student for student, _ in self._about))
        people = sorted(self.directory.people.items(), key=lambda item: item[0].casefold())
        self.left = [one for student, one in people if self._has_left(student)]
        self.people = [one for key, one in people if key in present and not self._has_left(key)]
        self.exercises = [name for name in self.course.masters if name in self.handed]
        received = {file.assignment for file in files if not self.claims[file.id].owners}
        self.set_aside = sorted(received & self.course.masters.keys() - self.handed.keys())
        self.without_master = sorted(self.handed.keys() - self.course.masters.keys())

    def _has_left(self, student: str) -> bool:
        decision = self._about.get((student, ""), {}).get("left")
        return bool(decision and decision.value)

    def _file_under_student(self, decision: Decision) -> None:
        if decision.kind in ABOUT_A_STUDENT:
            for person in self.concerning(decision):
                self._about[person.id, decision.exercise][decision.kind] = decision

    def concerning(self, decision: Decision) -> list[Person]:
        """Whom a decision about a student is about, whatever they are called by now."""
        directory = self.directory
        if person := directory.by_id.get(canonical(decision.subject)):
            return [person]
        claim = self.claims.get((decision.value or {}).get("newest", 0))
        if claim and claim.owners:
            return claim.owners
        return [directory.people.get(decision.subject) or directory.student(decision.subject)]

    def value(self, kind: str, exercise: str, subject: object, question: str = "") -> dict:
        decision = self.latest.get((kind, exercise, str(subject), question))
        return (decision and decision.value) or {}

    def rubric(self, exercise: str, question: str) -> list[Line]:
        """The lines at their present worth: as decided, unless the master was changed since."""
        lines = self.course.masters[exercise].written_question(question).rubric
        decided = [self.value("worth", exercise, line.name, question) for line in lines]
        return [
            replace(line, points=said["points"]) if said.get("was") == line.points else line
            for line, said in zip(lines, decided, strict=True)
        ]

    def decided_about(self, person: Person, exercise: str) -> dict[str, Decision]:
        return self._about.get((person.id, exercise), {})
