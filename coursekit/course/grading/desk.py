"""The gradebook while `coursekit mark` has it open: saving, and keeping up with other writers."""

import re
from collections.abc import Mapping
from contextlib import closing
from typing import Any

from coursekit.course.fingerprints import fingerprint
from coursekit.course.grading.course import Course, last_edited
from coursekit.course.grading.decisions import earlier_mark, marking
from coursekit.course.grading.forms import decisions_from
from coursekit.course.grading.gradebook import Gradebook
from coursekit.course.grading.publish import publish
from coursekit.course.grading.records import Decision
from coursekit.course.grading.sheets import shown, typed_mark
from coursekit.course.grading.term import Term
from coursekit.errors import InputError

MOST_WORTH = 1000


class Conflict(InputError):
    """The same thing was decided elsewhere since the page was loaded."""


class Desk:
    """An open gradebook. `notices` holds the warnings from when its files were last written."""

    def __init__(self, book: Gradebook, course: Course) -> None:
        self.book, self._term = book, Term(book, course)
        self.notices: list[str] = []

    def term(self) -> Term:
        """The term as it is now, whatever `grade`, a sheet or an edit of a master has changed."""
        course = self._term.course.up_to_date()
        if course is not self._term.course or self.book.extent() != self._term.extent:
            self._term = Term(self.book, course)
        self._term.refresh()
        return self._term

    def decide(self, form: Mapping[str, str]) -> None:
        with self.book.transaction():
            term = self.term()
            for decision in decisions_from(form, term):
                held = term.latest.get(decision.key)
                if held and held.value == decision.value:
                    continue
                if held and held.id > int(form["seen"]):
                    raise Conflict(
                        "That was changed elsewhere while this page was open, so yours was not "
                        "saved. Here is how it stands now."
                    )
                decision.origin = "browser"
                self.book.decide(decision)

    def save_mark(self, question: str, sent: dict[str, Any]) -> int:
        """Save a written answer's mark, and return its revision. Sending it twice does no harm."""
        with self.book.transaction():
            term = self.term()
            file = term.files[sent["file"]]
            most = sum(line.points for line in term.rubric(file.reading.exercise, question))
            typed = typed_mark(sent["typed"], most)
            decision = marking(term, file, question, typed, sent["comment"], sent["ticked"])
            decision.origin = f"tab {sent['tab']} {int(sent['count'])}"
            held = term.latest.get(decision.key)
            ours = held and re.fullmatch(rf"tab {re.escape(sent['tab'])} (\d+)", held.origin)
            if held and (held.value == decision.value or (ours and int(ours[1]) >= sent["count"])):
                return held.id
            if held and not ours and held.id > sent["seen"]:
                raise Conflict("This answer was marked elsewhere while you were marking it.")
            self.book.decide(decision)
        return decision.id

    def set_worth(self, exercise: str, question: str, line: str, typed: str) -> None:
        written = self.term().course.masters[exercise].written_question(question)
        was = next(one.points for one in written.rubric if one.name == line)
        points = typed_mark(typed, MOST_WORTH)
        value = None if points in (None, was) else {"points": points, "was": was}
        self.book.decide(Decision("worth", exercise, line, question, value, "browser"))

    def answers(self, exercise: str, question: str) -> dict[str, Any]:
        """A written question's rubric and answers, in an order that gives no name away."""
        term = self.term()
        written = term.course.masters[exercise].written_question(question)
        answers: dict[int, dict[str, Any]] = {}
        for grade in term.grades(exercise):
            mark = next((one for one in grade.marks if one.question == question), None)
            if not mark or not (file := grade.file) or grade.status == "excused":
                continue
            held = (mark.revision and term.history[mark.revision - 1].value) or {}
            in_place = file.reading.answers.get(question)
            answer = {
                "file": file.id,
                "student": grade.person.id,
                "names": [],
                "text": mark.answer,
                "isMisplaced": bool(mark.answer and not in_place),
                "elsewhere": file.reading.elsewhere if in_place else "",
                "earlier": mark.earlier
                and {"mark": earlier_mark(mark), "comment": (mark.earlier.value or {})["comment"]},
                "remark": " ".join(filter(None, [held.get("remark"), mark.doubt])),
                "ticked": mark.ticked,
                "typed": shown(mark.typed),
                "comment": mark.comment,
                "revision": mark.revision,
            }
            name = (
                f"{grade.person.name} ({grade.person.id})" if grade.person.name else grade.person.id
            )
            answers.setdefault(file.id, answer)["names"].append(name)
        rubric = zip(term.rubric(exercise, question), written.rubric, strict=True)
        return {
            "rubric": [vars(line) | {"was": original.points} for line, original in rubric],
            "answers": sorted(
                answers.values(),
                key=lambda one: (not one["text"], fingerprint(one["file"], question)),
            ),
        }

    def state(self) -> object:
        """A value that changes whenever the files beside the gradebook may be out of date."""
        folder, term = self.book.folder, self._term
        sheets = [*folder.glob("grades.csv"), *folder.glob("written/*.csv")]
        saved = [sheet.stat().st_mtime_ns for sheet in sheets]
        added = self.book.extent(), term.revision + len(self.book.decisions(term.revision))
        return added, last_edited(term.course.root), saved

    def publish(self) -> None:
        """Write the files. This has a connection of its own, so that it can run in a thread."""
        try:
            course = self._term.course.up_to_date()
            with closing(Gradebook(self.book.folder)) as book, book.publishing():
                self.notices = publish(Term(book, course))
        except (InputError, OSError) as error:
            self.notices = [f"The files in {self.book.folder} are out of date. {error}"]
            raise InputError(self.notices[0]) from None
