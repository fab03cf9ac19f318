"""Taking in a results folder of release 0.1 (format 1), which is only ever read.

That release kept no notebooks. Its marks stand for them until the downloads are graded again, and
then each written mark passes to the notebook that holds the same answer.
"""

import html
import json
import re
import shutil
from collections import defaultdict
from pathlib import Path

from coursekit.course.exercises.seeds import canonical
from coursekit.course.exercises.written import unnumbered
from coursekit.course.fingerprints import fingerprint
from coursekit.course.grading.course import Course
from coursekit.course.grading.gradebook import NAME, Gradebook, now
from coursekit.course.grading.records import Decision, File, Person, Reading, Result, Roster, Sender
from coursekit.course.grading.sheets import (
    as_number,
    cell_for,
    one_line,
    read_rows,
    says_excused,
    shown,
    simplified,
    typed_mark,
)
from coursekit.errors import InputError

COPY = "release-0.1"
VIEWS = "grades.csv", "canvas.csv", "summary.html", "written", "feedback", "gradescope"
OURS = ("key", "student", "question", "mark", "out of", "comment", "answer")
ANSWER = re.compile(r'<h3>(.*?)\n<span.*?</h3>\n<p class="answer">(.*?)</p>', re.DOTALL)
Row = dict[str, str]


def is_old(folder: Path) -> bool:
    """Whether release 0.1 wrote its results here."""
    sheet = folder / "grades.csv"
    if not sheet.is_file() or (folder / NAME).exists():
        return False
    heading = sheet.read_bytes().partition(b"\n")[0]
    return (folder / ".results").is_dir() or (b"max_score" in heading and b"key" not in heading)


def make_room(folder: Path) -> None:
    """If the gradebook is to go where old results are, move them aside as they are."""
    if is_old(folder):
        if not (folder / COPY).exists():
            draft = folder / f".{COPY}"
            shutil.copytree(
                folder,
                draft,
                ignore=lambda parent, names: _not_ours(folder, parent, names),
                dirs_exist_ok=True,
            )
            draft.rename(folder / COPY)
        for sheet in [*folder.glob("written/*.csv"), folder / "grades.csv"]:
            sheet.unlink()


def _not_ours(folder: Path, parent: str, names: list[str]) -> set[str]:
    return set(names) - {*VIEWS, ".results"} if Path(parent) == folder else set()


def take_in(folders: list[Path], book: Gradebook, course: Course) -> None:
    """Add those that are new or have changed, oldest first."""
    for folder in sorted(folders, key=lambda folder: (folder / "grades.csv").stat().st_mtime):
        sheets = [folder / "grades.csv", *sorted(folder.glob("written/*.csv"))]
        signature = fingerprint(*(sheet.read_bytes() for sheet in sheets))
        if not book.recall(signature):
            with book.transaction():
                OldResults(folder, book, course).add()
                book.remember({signature: True})
            print(f"Took in the results in {folder}, which are left as they are.")


def _rows(path: Path) -> list[Row]:
    rows = read_rows(path) if path.exists() else []
    return [{simplified(heading): cell for heading, cell in row.items()} for row in rows]


class OldResults:
    """One folder of them."""

    def __init__(self, folder: Path, book: Gradebook, course: Course) -> None:
        self.folder, self.book, self.course = folder, book, course
        self.files = {file.digest: file for file in book.files()}
        self.made = {one.key: one.value for one in book.decisions() if one.origin == COPY}
        self.rows = [row for row in _rows(folder / "grades.csv") if row.get("student")]

    def add(self) -> None:
        self._add_people()
        sheets = {path.stem: path for path in self.folder.glob("written/*.csv")}
        for exercise in sorted({row["exercise"] for row in self.rows} | sheets.keys()):
            if exercise not in self.course.masters:
                raise InputError(
                    f"{self.folder} holds marks for {exercise}, which has no master in solutions/. "
                    "Put the master back, or move that folder elsewhere."
                )
            written = self._written(exercise)
            for row in filter(lambda row: row["exercise"] == exercise, self.rows):
                has_marks = row["status"] in ("graded", "awaiting marks")
                answers = written.pop(canonical(row["student"]), []) if has_marks else []
                self._add_grade(exercise, row, answers)
            # These were left behind when a later download replaced the one that they came in.
            for answers in written.values():
                row = {"student": answers[0]["student"], "status": "written marks only"}
                self._add_marks(self._file(exercise, row, answers, {}, run=-1), answers)

    def _add_people(self) -> None:
        canvas = [list(row.values())[:5] for row in _rows(self.folder / "canvas.csv") if row["id"]]
        by_clue = {canonical(clue): row for row in canvas for clue in [row[0], *row[2:4]] if clue}
        people = {}
        for row in self.rows:
            key, name = canonical(row["student"]), row.get("name", "")
            known = by_clue.get(key, [])
            if row["status"] != "not on roster":
                ids = sorted({key, *map(canonical, filter(None, known[2:4]))})
                people[key] = Person(row["student"], name, ids, known)
        self.book.add_roster(Roster(list(people.values()), binding=False))

    def _written(self, exercise: str) -> dict[str, list[Row]]:
        """The sheet's rows by student, with each answer verbatim from the page beside it."""
        page = self.folder / "written" / f"{exercise}.html"
        found = ANSWER.findall(page.read_text(encoding="utf-8")) if page.exists() else []
        texts = [(canonical(html.unescape(who)), html.unescape(text)) for who, text in found]
        verbatim = {(student, one_line(text)): text for student, text in texts}
        by_student = defaultdict(list)
        for row in _rows(page.with_suffix(".csv")):
            student, answer = canonical(row["student"]), row.get("answer", "")
            by_student[student].append(row | {"answer": verbatim.get((student, answer), answer)})
        return by_student

    def _add_grade(self, exercise: str, row: Row, answers: list[Row]) -> None:
        master, tests = self.course.masters[exercise], self._tests(exercise, row["student"])
        cells = {name: cell_for(row, exercise, name) or "" for name in master.names}
        verdicts, added_up = {}, None
        edited: dict[str, float] = {}
        for problem in master.problems:
            points = problem.points
            if test := tests["tests"].get(unnumbered(problem.title)):
                points = test["max_score"]
            if (earned := self._number(cells[problem.name], points, row)) is not None:
                test = test or {"score": earned * (earned == points), "output": ""}
                status = (
                    "blank" if test["output"] == "blank" else "right" if test["score"] else "wrong"
                )
                verdicts[problem.name] = [status, test["output"] * (status == "wrong"), ""]
                edited |= {problem.name: earned} if earned != test["score"] else {}
        file = (
            self._file(exercise, row, answers, verdicts, tests["failures"])
            if row.get("file")
            else None
        )
        if file:
            self._add_marks(file, answers)
            for question, earned in edited.items():
                self._decide(
                    "mark", exercise, file.id, question, mark=earned, lines=None, comment=""
                )
        if verdicts:
            added_up = sum(as_number(cell or "0") for cell in cells.values())
        self._add_edited_score(exercise, row, file, {shown(added_up), shown(tests["score"])})

    def _add_edited_score(
        self, exercise: str, row: Row, file: File | None, unedited: set[str]
    ) -> None:
        student, newest = row["student"], file.id if file else 0
        if says_excused(row):
            self._decide("excuse", exercise, student, newest=newest)
            return
        most = as_number(row["max score"])
        score = self._number(row["score"], most, row)
        if score == 0 and not file:
            self._decide("zero", exercise, student, newest=newest)
        elif score is not None and shown(score) not in unedited:
            self._decide("score", exercise, student, score=score, of=most, newest=newest)

    def _tests(self, exercise: str, student: str) -> dict:
        """The verdicts as they were written, before any edit of grades.csv."""
        folder = self.folder / "gradescope" / exercise
        paths = (
            path for path in folder.glob("*.json") if canonical(path.stem) == canonical(student)
        )
        results = json.loads(path.read_bytes()) if (path := next(paths, None)) else {}
        return {
            "score": results.get("score"),
            "failures": results.get("output", "").splitlines(),
            "tests": {unnumbered(test["name"]): test for test in results.get("tests", [])},
        }

    def _file(
        self,
        exercise: str,
        row: Row,
        answers: list[Row],
        verdicts: dict[str, list[str]],
        failures: list[str] | None = None,
        run: int = 0,
    ) -> File:
        texts = {answer["question"]: answer["answer"] for answer in answers}
        path, student, note = row.get("file", ""), row["student"], row.get("note", "")
        digest = fingerprint(COPY, exercise, canonical(student), path, texts, verdicts)
        if digest not in self.files:
            edition = re.match(r"Marked as edition (\d+)", note)
            seed = int(edition[1]) if edition else self.course.settings.seed
            reading = Reading(
                exercise, "", student, seed, None, digest, texts, asked=list(verdicts), version=1
            )
            if not texts and not verdicts:
                reading = Reading(problem=f"{note} Give `coursekit grade` the file again.".strip())
            score = f", {row['score']} of {row['max score']}" if row.get("score") else ""
            sender = Sender("earlier", student, row["status"] + score * bool(reading.exercise))
            source = self.folder.resolve().name
            file = File(
                0, 0, run, digest, path or source, source, sender, exercise, now(), "", reading
            )
            self.book.add_reading(digest, reading)
            self.book.add_result(digest, Result("", 0, verdicts, failures or [], []))
            self.book.add_hand_in([file])
            self.files[digest] = file
        return self.files[digest]

    def _add_marks(self, file: File, answers: list[Row]) -> None:
        for row in answers:
            mark = self._number(row["mark"], as_number(row["out of"]), row)
            remarks = [
                f"{name}: {cell}." for name, cell in row.items() if cell and name not in OURS
            ]
            comment = row.get("comment", "")
            if mark is None and row.get("earlier mark") and comment:  # it was about the old answer
                remarks, comment = [*remarks, f"earlier comment: {comment}"], ""
            if mark is not None or comment or remarks:
                value = {
                    "mark": mark,
                    "lines": None,
                    "comment": comment,
                    "remark": " ".join(remarks),
                }
                self._decide("mark", file.assignment, file.id, row["question"], **value)

    def _decide(
        self, kind: str, exercise: str, subject: object, question: str = "", **value: object
    ) -> None:
        decision = Decision(kind, exercise, str(subject), question, value, COPY)
        if self.made.get(decision.key) != value:
            self.book.decide(decision)

    def _number(self, typed: str, most: float, row: Row) -> float | None:
        try:
            return typed_mark(typed, most)
        except InputError as error:
            raise InputError(
                f"{self.folder}, in a row of {row['student']}: {error} Correct it and run this "
                "again; nothing has been lost."
            ) from None
