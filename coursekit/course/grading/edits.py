"""The sheets that can be typed into, grades.csv and written/EXERCISE.csv, and what was typed.

Each row bears a key, under which the gradebook remembers the row as it was written. An edit is a
difference from that, so saving a sheet that has been open for days undoes nothing made meanwhile.
"""

import hashlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from coursekit.course.files import write_whole
from coursekit.course.fingerprints import fingerprint
from coursekit.course.grading.decisions import about_student, earlier_mark, mark_value, marking
from coursekit.course.grading.grades import Grade
from coursekit.course.grading.records import Decision
from coursekit.course.grading.sheets import (
    as_csv,
    as_number,
    cell_for,
    one_line,
    read_rows,
    says_excused,
    shown,
    simplified,
    typed_mark,
)
from coursekit.course.grading.term import Term
from coursekit.errors import InputError

Row = tuple[dict[str, Any], dict[str, str]]  # what is remembered of a row, and its cells
WHERE = "Undo that, and make the decision in `coursekit mark`."


class Sheet:
    """A sheet on disk. Columns that the instructor has added are kept."""

    def __init__(self, path: Path, term: Term) -> None:
        self.path, self.term, self.book = path, term, term.book
        self._found = self._digest()
        self._added: dict[str, dict[str, str]] = {}

    def _digest(self) -> str:
        return hashlib.sha256(self.path.read_bytes()).hexdigest() if self.path.exists() else ""

    def edits(self) -> list[Decision]:
        """The decisions typed into it. If one cannot be understood, nothing is taken or changed."""
        if not self._found:
            return []
        if (added := self.book.recall(self._found)) is not None:
            self._added = added
            return []
        decisions, rows, keys = [], read_rows(self.path), set()
        extra = [
            one for one in (rows or [{}])[0] if not self.book.recall(f"column {simplified(one)}")
        ]
        for given in rows:
            row = {simplified(heading): cell for heading, cell in given.items()}
            key = row.get("key", "").casefold()
            try:
                if key in keys or not (was := self.book.recall(key)):
                    raise InputError("Each row needs its own `key`, as it was written.")
                keys.add(key)
                self._added[was["row"]] = {heading: given[heading] for heading in extra}
                for decision in self.decisions(was, row):
                    decision.origin = f"{self.path.name} {fingerprint(key, *row.values())[:8]}"
                    decisions.append(decision)
            except InputError as error:
                raise InputError(
                    f"{self.path}, in the row of {row.get('student') or 'no student'}: {error} The "
                    "sheet was left as it is, and nothing has been lost."
                ) from None
        # A spreadsheet that is saved twice repeats its edits.
        taken = {one.key: one.origin for one in self.term.history if ".csv " in one.origin}
        return [one for one in decisions if taken.get(one.key) != one.origin]

    def write(self) -> None:
        columns, rows = self.columns(), list(self.rows())
        keys = [f"v2-{fingerprint(about)[:16]}" for about, _ in rows]
        added = list(dict.fromkeys(name for cells in self._added.values() for name in cells))
        filled = (
            cells | {"key": key} | self._added.get(about["row"], {})
            for key, (about, cells) in zip(keys, rows, strict=True)
        )
        headings = [*columns, *added]
        content = as_csv([headings, *(map(cells.get, headings) for cells in filled)])
        digest = hashlib.sha256(content).hexdigest()
        if digest != self._found:
            self.book.remember(
                {key: about for key, (about, _) in zip(keys, rows, strict=True)}
                | {f"column {simplified(column)}": True for column in columns}
                | {digest: self._added if added else {}}
            )
            if self._digest() == self._found:  # or it was saved just now, and is read next time
                write_whole(self.path, content)

    def columns(self) -> list[str]:
        raise NotImplementedError

    def rows(self) -> Iterator[Row]:
        raise NotImplementedError

    def decisions(self, was: dict[str, Any], row: dict[str, str]) -> Iterator[Decision]:
        raise NotImplementedError

    def _amended(self, file: int, question: str, revision: int, **changes: Any) -> Decision:
        """A decision that repeats the present mark, with these parts changed."""
        decision = marking(self.term, self.term.files[file], question)
        held = self.term.latest.get(decision.key) or (revision and self.term.history[revision - 1])
        value = ((held and held.value) or {}) | changes
        value.pop("remark", None)
        decision.value = mark_value(**value)
        return decision


def _label(grade: Grade, what: str) -> str:
    """A name for a row that outlasts a new roster and a new version of the file."""
    return f"{grade.files[0].id if grade.files else grade.person.id} {what}"


def _differs(typed: str, was: str) -> bool:
    try:
        return as_number(typed) != float(was)
    except ValueError:
        return typed.split() != was.split()


class WrittenSheet(Sheet):
    """The written answers of one exercise."""

    def columns(self) -> list[str]:
        return ["key", "student", "question", "mark", "out of", "comment", "earlier mark", "answer"]

    def rows(self) -> Iterator[Row]:
        pairs = [
            (place, grade, grade.file, mark)
            for grade in self.term.grades(self.path.stem)
            for place, mark in enumerate(grade.marks)
            if grade.file and mark.answer is not None
        ]
        for _, grade, file, mark in sorted(pairs, key=lambda pair: pair[0]):
            open_to_edit = {
                "mark": shown(mark.earned) if mark.status == "marked" else "",
                "comment": mark.comment,
                "question": mark.question,
            }
            about: dict[str, Any] = {"file": file.id, "revision": mark.revision}
            about |= {"points": mark.points, "row": _label(grade, mark.question)}
            about |= {"student": grade.person.id}
            cells = {"student": grade.person.id, "out of": shown(mark.points)}
            cells |= {"earlier mark": earlier_mark(mark), "answer": one_line(mark.answer or "")}
            yield about | open_to_edit, cells | open_to_edit

    def decisions(self, was: dict[str, Any], row: dict[str, str]) -> Iterator[Decision]:
        if "mark" not in row:
            raise InputError("The column `mark` is missing.")
        changes: dict[str, Any] = {}
        if _differs(row["mark"], was["mark"]):
            changes |= {"mark": typed_mark(row["mark"], was["points"]), "lines": None}
        if _differs(row.get("comment", was["comment"]), was["comment"]):
            changes["comment"] = row["comment"]
        if changes:
            yield self._amended(was["file"], was["question"], was["revision"], **changes)


class GradesSheet(Sheet):
    """A row for each student and exercise."""

    def _column(self, exercise: str, question: str) -> str:
        return question if len(self.term.exercises) == 1 else f"{exercise}:{question}"

    def columns(self) -> list[str]:
        masters = [self.term.course.masters[exercise] for exercise in self.term.exercises]
        questions = [self._column(one.name, question) for one in masters for question in one.names]
        totals = ["student", "exercise", "status", "score", "max_score"]
        return [*totals, *questions, "name", "file", "note", "key"]

    def rows(self) -> Iterator[Row]:
        for exercise in self.term.exercises:
            names = self.term.course.masters[exercise].names
            columns = {question: self._column(exercise, question) for question in names}
            for grade in self.term.grades(exercise):
                cells = {"student": grade.person.id, "exercise": exercise, "status": grade.status}
                cells |= {"score": shown(grade.score), "note": grade.note}
                marks = {one.question: (shown(one.earned), one.revision) for one in grade.marks}
                about: dict[str, Any] = cells | {
                    "row": _label(grade, exercise),
                    "file": grade.file and grade.file.id,
                }
                about |= {"marks": marks, "decided": [one.id for one in grade.decided.values()]}
                files = [grade.file] if grade.file else grade.files
                paths = dict.fromkeys(one.path for one in files)
                cells |= {columns[question]: earned for question, (earned, _) in marks.items()}
                cells |= {"name": grade.person.name, "max_score": shown(grade.max_score)}
                yield about, cells | {"file": "; ".join(paths)}

    def decisions(self, was: dict[str, Any], row: dict[str, str]) -> Iterator[Decision]:
        exercise, masters = was["exercise"], self.term.course.masters
        names = masters[exercise].names if exercise in masters else []
        typed = {name: cell_for(row, exercise, name) for name in names}
        marks = {
            name: cell
            for name, cell in typed.items()
            if cell is not None and _differs(cell, was["marks"].get(name, [""])[0])
        }
        totals = {
            one for one in ("status", "score", "note") if _differs(row.get(one, was[one]), was[one])
        }
        if not marks and not totals:
            return
        grade, change = self._grade(was), 0.0
        points = {mark.question: mark.points for mark in grade.marks}
        for question, cell in marks.items():
            if question not in was["marks"] or question not in points:
                raise InputError(f"Work that is not graded has no mark for {question}. {WHERE}")
            (before, revision), mark = was["marks"][question], typed_mark(cell, points[question])
            change += (mark or 0) - float(before or 0)
            yield self._amended(was["file"], question, revision, mark=mark, lines=None)
        yield from self._about_the_whole(grade, was, was | row, totals, change if marks else None)

    def _about_the_whole(
        self,
        grade: Grade,
        was: dict[str, Any],
        row: dict[str, str],
        edited: set[str],
        change: float | None,
    ) -> Iterator[Decision]:
        comment = {"comment": row["note"] if "note" in edited else ""}
        status, score = row["status"].casefold(), row["score"]
        if edited and says_excused(row) and was["status"] != "excused":
            yield about_student("excuse", grade, comment)
        elif "score" in edited and score and ("status" not in edited or status == "graded"):
            value = typed_mark(score, grade.max_score)
            if grade.said("excuse"):
                yield about_student("excuse", grade, None)
            if value == 0 and not grade.files:
                yield about_student("zero", grade, comment)
            # A score that only adds up the edited marks should go on adding them up.
            elif change is None or _differs(score, shown(float(was["score"] or 0) + change)):
                yield about_student(
                    "score", grade, comment | {"score": value, "of": grade.max_score}
                )
        elif edited == {"score"} and (
            set_by := [one for one in ("score", "zero") if grade.said(one)]
        ):
            yield about_student(set_by[0], grade, None)
        elif edited:
            raise InputError(
                f"That change of the {' and the '.join(sorted(edited))} cannot be kept. {WHERE}"
            )

    def _grade(self, was: dict[str, Any]) -> Grade:
        probe = Decision("score", was["exercise"], was["student"], value={"newest": was["file"]})
        person, is_current = self.term.concerning(probe)[0], was["exercise"] in self.term.exercises
        for grade in self.term.grades(was["exercise"]) if is_current else []:
            if grade.person is person:
                return grade
        raise InputError(f"That row is no longer in the gradebook. {WHERE}")


def take_edits(term: Term) -> list[Sheet]:
    """Record what was typed into the sheets, and return them, ready to be written again."""
    folder, masters = term.book.folder, term.course.masters
    sheets: list[Sheet] = [GradesSheet(folder / "grades.csv", term)]
    for name in filter(lambda name: masters[name].written, term.exercises):
        sheets.append(WrittenSheet(folder / "written" / f"{name}.csv", term))
    for sheet in sheets:
        if decisions := sheet.edits():
            with term.book.transaction():
                for decision in decisions:
                    term.book.decide(decision)
            print(f"Changes taken from {sheet.path}: {len(decisions)}.")
            term.refresh()
    return sheets
