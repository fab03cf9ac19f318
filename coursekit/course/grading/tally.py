"""Which file counts for each student on one exercise, and what it earns."""

from collections import defaultdict
from datetime import datetime

from coursekit.course.grading.facts import Facts
from coursekit.course.grading.grades import Grade
from coursekit.course.grading.lateness import Lateness, lateness
from coursekit.course.grading.marks import automatic_mark, written_mark
from coursekit.course.grading.records import Decision, File
from coursekit.course.grading.roster import in_english, joined_names, participant
from coursekit.course.grading.sheets import shown
from coursekit.course.settings import LARGEST_SEED

UNANSWERED = ["blank", "", ""]
OTHER_DATA = (
    "The master's data have changed since their copy was made. A number that they typed in may be "
    "right for the data that they had."
)


class Tally:
    """Works out the grades of one exercise."""

    def __init__(self, facts: Facts, exercise: str) -> None:
        self.facts, self.exercise, self.handed = facts, exercise, facts.handed.get(exercise, {})
        self.master, self.rules = facts.course.masters[exercise], facts.course.rules
        self.rubrics = [(one, facts.rubric(exercise, one.name)) for one in self.master.written]
        runs = (file.run for files in self.handed.values() for file in files if file.run > 0)
        self.first_run = min(runs, default=0)
        worksheet = facts.directory.worksheets.get(exercise)
        rows = list(map(in_english, worksheet.worksheet)) if worksheet else []
        self.worksheet_run = worksheet.run if worksheet else 0
        self.rows = {row["group"]: row for row in rows if row.get("group")}
        self.rows |= {participant(row): row for row in rows}
        self.marked: dict[tuple[int, str], Decision] = {
            (int(subject), question): decision
            for (kind, name, subject, question), decision in facts.latest.items()
            if kind == "mark" and name == exercise
        }

    def all(self) -> list[Grade]:
        facts = self.facts
        grades = [
            Grade(one, self.exercise, files, facts.decided_about(one, self.exercise))
            for one in facts.people
            if (files := self.handed.get(one.id, [])) or facts.directory.is_student(one)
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
        _point_out_old_copies([grade for grade in grades if grade.marks])
        for grade in grades:
            grade.max_score = float(sum(counted.values()))
            for mark in grade.marks:
                mark.counts = mark.question in counted
                if mark.earned is None and mark.status == "blank" and mark.counts:
                    mark.earned = 0.0
            self._add_up(grade)
        return grades

    def _asked(self, graded: list[Grade]) -> dict[str, float]:
        """The points of each automatic question, unless most of the class's copies lack it.

        It takes most of them, since one student could edit a question out of their own copy.
        """
        lists = [(one, one.file.reading.asked) for one in graded if one.file]
        points, unasked = {}, defaultdict(set)
        for problem in self.master.problems:
            lacking = [one for one, asked in lists if asked and problem.name not in asked]
            if 2 * len(lacking) <= len(graded):
                points[problem.name] = problem.points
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
        claim, reading = self.facts.claims[file.id], file.reading
        grade.result = self.facts.results.get(reading.work)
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
            current = self.facts.course.settings.seed
            other = f"Marked as edition {reading.seed}. course.toml has {current}."
            grade.status, grade.note = "graded", "" if reading.seed == current else other
        return grade.status == "graded"

    def _edition_objection(self, grade: Grade, file: File) -> str:
        seed, edition = file.reading.seed, file.reading.edition
        accepted = (self.facts.value("edition", self.exercise, one.id) for one in grade.files)
        if any(said.get("seed") == seed for said in accepted):
            return ""
        only = self.facts.value("only", self.exercise, file.digest).get("seed")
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
        own_data = [one.name for one in self.master.problems if one.is_own_data]
        is_missed = any(verdicts.get(name, UNANSWERED)[0] == "wrong" for name in own_data)
        if is_missed and self.facts.course.has_other_data(file.reading):
            grade.alerts.append(OTHER_DATA)
        late = self._lateness(grade, file)
        grade.days_late = grade.said("late").get("days", late.days)
        if late.doubt and self.rules.percent_per_day and not grade.said("late"):
            grade.alerts.append(late.doubt)
        if self._may_be_a_groups(grade, file):
            grade.alerts.append(f"Canvas names it after “{file.sender.label}”. Is that a group?")

    def _lateness(self, grade: Grade, file: File) -> Lateness:
        row = self.rows.get(file.sender.label) or self.rows.get(file.sender.number, {})
        row = row if file.sender.kind == "moodle" else {}
        late = lateness(file, row, self.first_run, self.rules)
        # A worksheet tells only of the last file that Moodle had when it was downloaded.
        is_newer = file.run > max(self.worksheet_run, self.first_run)
        is_replaced = late.days and file.run < grade.files[-1].run
        if row and not file.handed_in and (is_newer or is_replaced):
            return late._replace(doubt="Moodle's worksheet may tell how late another file was.")
        return late

    def _may_be_a_groups(self, grade: Grade, file: File) -> bool:
        claim, label = self.facts.claims[file.id], file.sender.label
        if file.sender.kind != "canvas" or claim.decision or self.facts.directory.group(file):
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
        for kind in "counts", "score", "zero", "excuse", "late":
            said = grade.said(kind)
            if said and grade.newest > said.get("newest", 0):
                grade.alerts.append(f"{grade.files[-1].path} came after your decision.")
        noted = grade.said("noted")
        if noted and noted["newest"] == grade.newest:
            grade.alerts = [alert for alert in grade.alerts if alert not in noted["alerts"]]


def _point_out_old_copies(graded: list[Grade]) -> None:
    """Release 0.1's rules are laxer, and anyone can paste its checks into a newer notebook."""
    files = [(one, one.file) for one in graded if one.file and one.file.sender.kind != "earlier"]
    old = [grade for grade, file in files if file.reading.version == 1]
    if 2 * len(old) <= len(files):
        for grade in old:
            grade.alerts.append(
                "Their copy says that it is of release 0.1, so it was marked by that release's "
                "rules, which accept typed numbers and more libraries. Did you hand that copy out?"
            )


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
