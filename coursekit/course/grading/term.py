"""Every student's standing, worked out from the gradebook. All pages and sheets show this."""

import re
import statistics
from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from datetime import datetime

from coursekit.course.exercises.seeds import canonical, fingerprint
from coursekit.course.exercises.written import Line, Written
from coursekit.course.grading.course import Course
from coursekit.course.grading.gradebook import Gradebook
from coursekit.course.grading.identify import Directory, Identification
from coursekit.course.grading.lateness import lateness
from coursekit.course.grading.marks import Mark, automatic_mark, written_mark
from coursekit.course.grading.records import Decision, File, Person, Result
from coursekit.course.grading.roster import in_english, joined_names, participant
from coursekit.course.grading.sheets import shown
from coursekit.course.settings import LARGEST_SEED

ABOUT_A_STUDENT = ("counts", "excuse", "zero", "score", "late", "noted", "left")
UNANSWERED = ["blank", "", ""]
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


class Term:
    """The gradebook as it stood when this was made, and with `refresh` as it stands now."""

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

    def refresh(self) -> None:
        """Take in new decisions, and forget only the grades that they can change."""
        new = self.book.decisions(after=self.revision)
        self.history += new
        self.latest |= {decision.key: decision for decision in new}
        if any(one.kind in ("owner", "exercise", "left") for one in new):
            self._identify()
            return
        for decision in new:
            self._file_under_student(decision)
            self._summaries.pop(decision.exercise, None)

    def _identify(self) -> None:
        files = sorted(self.files.values(), key=lambda file: (file.run, file.id))
        self.directory = Directory(self.rosters, files)
        owners = [one for one in self.latest.values() if one.kind == "owner"]
        self.claims = Identification(self.directory, files, owners).claims
        self._handed: dict[str, dict[str, list[File]]] = defaultdict(lambda: defaultdict(list))
        moved = {
            self.files[int(one.subject)].digest
            for one in self.latest.values()
            if one.kind == "exercise" and one.value
        }
        for file in files:
            exercise = file.reading.exercise if file.digest in moved else file.assignment
            for owner in self.claims[file.id].owners:
                self._handed[exercise][owner.id].append(file)
        self._about: dict[tuple[str, str], dict[str, Decision]] = defaultdict(dict)
        for decision in sorted(self.latest.values(), key=lambda decision: decision.id):
            self._file_under_student(decision)
        present = {person.id for person in self.directory.listed}
        present.update(*self._handed.values(), (student for student, _ in self._about))
        people = sorted(self.directory.people.items(), key=lambda item: item[0].casefold())
        self.left = [one for student, one in people if self._has_left(student)]
        self.people = [one for key, one in people if key in present and not self._has_left(key)]
        self.exercises = [name for name in self.course.masters if name in self._handed]
        received = {file.assignment for file in files if not self.claims[file.id].owners}
        self.set_aside = sorted(received & self.course.masters.keys() - self._handed.keys())
        self.without_master = sorted(self._handed.keys() - self.course.masters.keys())
        self._summaries: dict[str, Summary] = {}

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

    def rubric(self, exercise: str, question: Written) -> list[Line]:
        """The lines at their present worth: as decided, unless the master was changed since."""
        decided = [
            self.value("worth", exercise, line.name, question.name) for line in question.rubric
        ]
        return [
            replace(line, points=said["points"]) if said.get("was") == line.points else line
            for line, said in zip(question.rubric, decided, strict=True)
        ]

    def summary(self, exercise: str) -> Summary:
        if exercise not in self._summaries:
            grades = Tally(self, exercise, self._handed.get(exercise, {})).all()
            self._summaries[exercise] = Summary(grades, self.course.checks[exercise])
        return self._summaries[exercise]

    def grades(self, exercise: str) -> list[Grade]:
        return self.summary(exercise).grades

    def decided_about(self, person: Person, exercise: str) -> dict[str, Decision]:
        return self._about.get((person.id, exercise), {})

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


def _make_up_for(unasked: set[str], grade: Grade, version: int) -> None:
    """Release 0.1 handed out fewer questions. Each that it lacks earns the average of the rest."""
    automatic = [mark for mark in grade.marks if mark.answer is None]
    missing = [mark for mark in automatic if mark.question in unasked]
    rest = [mark for mark in automatic if mark.question not in unasked]
    asked_points = sum(mark.points for mark in rest)
    is_fair = version == 1 and 4 * sum(mark.points for mark in missing) <= asked_points
    for mark in missing:
        if is_fair and mark.status == "blank" and mark.typed is None:
            share = sum(one.earned or 0 for one in rest) / asked_points
            mark.earned = mark.automatic = share * mark.points
            mark.message = (
                "This copy of the exercise lacks it, so it earns the average of the rest."
            )
        grade.alerts.append(
            f"Their copy lacks “{mark.title}”, and gets {shown(mark.earned)} for it."
        )


class Tally:
    """Works out the grades of one exercise."""

    def __init__(self, term: Term, exercise: str, handed: dict[str, list[File]]) -> None:
        self.term, self.exercise, self.handed = term, exercise, handed
        self.master, self.rules = term.course.masters[exercise], term.course.rules
        self.rubrics = [(one, term.rubric(exercise, one)) for one in self.master.written]
        runs = (file.run for files in handed.values() for file in files if file.run > 0)
        self.first_run = min(runs, default=0)
        worksheet = term.directory.worksheets.get(exercise)
        rows = list(map(in_english, worksheet.worksheet)) if worksheet else []
        self.rows = {row["group"]: row for row in rows if row.get("group")}
        self.rows |= {participant(row): row for row in rows}
        self.marked: dict[tuple[int, str], Decision] = {
            (int(subject), question): decision
            for (kind, name, subject, question), decision in term.latest.items()
            if kind == "mark" and name == exercise
        }

    def all(self) -> list[Grade]:
        term = self.term
        grades = [
            Grade(one, self.exercise, files, term.decided_about(one, self.exercise))
            for one in term.people
            if (files := self.handed.get(one.id, [])) or term.directory.is_student(one)
        ]
        for grade in grades:
            self._choose_file(grade)
            if grade.file and self._may_count(grade, grade.file):
                self._mark(grade, grade.file)
        # A written question counts once any answer to it is marked, or if there is nothing else.
        begun = {mark.question for one in grades for mark in one.marks if mark.status == "marked"}
        counted = {
            question.name: sum(line.points for line in rubric)
            for question, rubric in self.rubrics
            if question.name in begun or not self.master.problems
        }
        counted |= self._asked([grade for grade in grades if grade.marks])
        for grade in grades:
            grade.max_score = float(sum(counted.values()))
            for mark in grade.marks:
                mark.counts = mark.question in counted
                if mark.earned is None and mark.status == "blank" and mark.counts:
                    mark.earned = 0.0
            self._add_up(grade)
        return grades

    def _asked(self, graded: list[Grade]) -> dict[str, float]:
        """The points of the automatic questions, but for those added after most got the exercise.

        One notebook's word is not enough for that, since a student can edit it.
        """
        lists = [(one, one.file.reading.asked) for one in graded if one.file]
        points, unasked = {}, defaultdict(set)
        for problem in self.master.problems:
            lacking = [one for one, asked in lists if asked and problem.name not in asked]
            if 2 * len(lacking) <= len(graded):
                points[problem.name] = problem.settings["points"]
                for grade in lacking:
                    unasked[grade.person.id].add(problem.name)
        for grade in graded:
            if grade.file and (names := unasked.get(grade.person.id)):
                _make_up_for(names, grade, grade.file.reading.version)
        return points

    def _choose_file(self, grade: Grade) -> None:
        """The latest hand-in counts, unless the instructor has chosen."""
        right = [file for file in grade.files if file.reading.exercise == self.exercise]
        if not right:
            self._explain_absence(grade)
            return
        # Results of release 0.1 only stand in until the file itself is given.
        real = [file for file in right if file.sender.kind != "earlier"] or right[-1:]
        # An old download may be given after a new one, but Canvas numbers its uploads in order.
        is_canvas = all(file.sender.attachment for file in real)
        last = max(real, key=lambda file: (is_canvas * file.sender.attachment, file.run, file.id))
        together = [file for file in real if file.run == last.run and file.source == last.source]
        distinct = {(file.reading.work, *file.reading.answers.values()) for file in together}
        chosen = [file for file in right if file.id == grade.said("counts").get("file")]
        if chosen or len(distinct) == 1:
            grade.file = (chosen or [last])[0]
        else:
            grade.status, grade.note = "several files", "Only one can count. Choose it."
        for file in grade.files:
            if file.run > last.run and file.reading.problem and not chosen:
                grade.alerts.append(f"A later file, {file.path}, is unread. {file.reading.problem}")

    def _explain_absence(self, grade: Grade) -> None:
        others = [file for file in grade.files if file.reading.exercise]
        deadline = self.rules.deadlines.get(self.exercise)
        if others:
            grade.status = "wrong exercise"
            grade.note = f"The file handed in is of {others[-1].reading.exercise}."
        elif grade.files:
            sender, grade.note = grade.files[-1].sender, grade.files[-1].reading.problem
            grade.status = sender.number if sender.kind == "earlier" else "unreadable"
        elif deadline and datetime.now().astimezone() < deadline:
            grade.status, grade.note = "not due", ""

    def _may_count(self, grade: Grade, file: File) -> bool:
        claim, reading = self.term.claims[file.id], file.reading
        grade.result = self.term.results.get(reading.work)
        verdicts = grade.result.verdicts if grade.result else {}
        if claim.objection:
            grade.status, grade.note = claim.objection, claim.note
        elif objection := self._edition_objection(grade, file):
            grade.status, grade.note = "wrong edition", objection
        elif self.master.problems and not verdicts:
            grade.status, grade.note = "not run", "Run `coursekit grade`."
            if file.sender.kind == "earlier":
                grade.note = (
                    f"Release 0.1 had: {file.sender.number}. Give `coursekit grade` its file."
                )
        else:
            current = self.term.course.settings.seed
            other = f"Marked as edition {reading.seed}. course.toml has {current}."
            grade.status, grade.note = "graded", "" if reading.seed == current else other
        return grade.status == "graded"

    def _edition_objection(self, grade: Grade, file: File) -> str:
        seed, edition = file.reading.seed, file.reading.edition
        accepted = (self.term.value("edition", self.exercise, one.id) for one in grade.files)
        if any(said.get("seed") == seed for said in accepted):
            return ""
        only = self.term.value("only", self.exercise, file.digest).get("seed")
        if not 0 <= seed <= LARGEST_SEED:
            return "Its SEED is not that of any edition."
        if only not in (seed, None):
            return f"It is of edition {seed}, and --seed asks for {only}."
        if only is None and edition not in (seed, None):
            return f"Its SEED was changed from {edition} to {seed}."
        return ""

    def _mark(self, grade: Grade, file: File) -> None:
        def lookup(version: File, question: str) -> Decision | None:
            return self.marked.get((version.id, question))

        verdicts, versions = grade.result.verdicts if grade.result else {}, grade.files
        grade.marks = [
            *(
                automatic_mark(one, verdicts.get(one.name, UNANSWERED), file, versions, lookup)
                for one in self.master.problems
            ),
            *(written_mark(*question, file, versions, lookup) for question in self.rubrics),
        ]
        stops = dict.fromkeys(grade.result.stops if grade.result else [])
        grade.alerts += [f"Stopped at a limit. {reason}" for reason in stops]
        for mark in grade.marks:
            if mark.doubt:
                grade.alerts.append(mark.doubt)
            if mark.earlier and mark.answer is None:
                grade.alerts.append(f"“{mark.title}” was answered anew after you changed its mark.")
        row = self.rows.get(file.sender.label) or self.rows.get(file.sender.number, {})
        late = lateness(
            file, row if file.sender.kind == "moodle" else {}, self.first_run, self.rules
        )
        grade.days_late = grade.said("late").get("days", late.days)
        if late.doubt and self.rules.percent_per_day and not grade.said("late"):
            grade.alerts.append(late.doubt)
        if self._may_be_a_groups(grade, file):
            grade.alerts.append(f"Canvas names it after “{file.sender.label}”. Is that a group?")

    def _may_be_a_groups(self, grade: Grade, file: File) -> bool:
        claim, label = self.term.claims[file.id], file.sender.label
        if file.sender.kind != "canvas" or claim.decision or self.term.directory.group(file):
            return False
        name = grade.person.name
        return bool(name) and label != name and label.replace("_", "") not in joined_names(name)

    def _add_up(self, grade: Grade) -> None:
        if grade.marks:
            earned = sum(mark.earned or 0.0 for mark in grade.marks if mark.counts)
            grade.penalty = min(earned, self.rules.late_share(grade.days_late) * grade.max_score)
            grade.score = earned - grade.penalty
            if any(mark.counts and mark.earned is None for mark in grade.marks):
                grade.status = "awaiting marks"
        if grade.days_late:
            cost = f", which costs {shown(grade.penalty)}" if grade.penalty else ""
            days = f"{grade.days_late} day{'s' * (grade.days_late > 1)} late{cost}."
            grade.note = f"{grade.note} {days}".strip()
        if grade.said("excuse"):
            grade.status, grade.note, grade.score, grade.alerts = "excused", "", None, []
        elif said := grade.said("score"):
            grade.status, grade.score, grade.penalty = "graded", said["score"], 0.0
            grade.note = "The score was set by the instructor."
            if said.get("of", grade.max_score) != grade.max_score:
                grade.alerts.append(f"You set the score when it was out of {shown(said['of'])}.")
        elif grade.said("zero") and not grade.marks:
            grade.status, grade.score = "graded", 0.0
        for kind in "counts", "score", "zero", "excuse":
            said = grade.said(kind)
            if said and grade.files and grade.files[-1].id > said.get("newest", 0):
                grade.alerts.append(f"{grade.files[-1].path} came after your decision.")
        noted = grade.said("noted")
        if noted and noted["newest"] == (grade.files[-1].id if grade.files else 0):
            grade.alerts = [alert for alert in grade.alerts if alert not in noted["alerts"]]
