"""One student's marks on one notebook: the automatic ones, under the instructor's decisions."""

from collections.abc import Callable
from dataclasses import dataclass

from coursekit.course.exercises.master import Problem
from coursekit.course.exercises.written import Line, Written
from coursekit.course.grading.records import Decision, File
from coursekit.course.grading.sheets import one_line

Lookup = Callable[[File, str], Decision | None]  # the latest mark decided for a file's question


@dataclass(slots=True)
class Mark:
    """One question's mark. `earned` is None while it awaits the instructor."""

    question: str
    title: str
    points: float
    earned: float | None
    status: str
    message: str = ""  # from the check
    mistake: str = ""
    comment: str = ""  # from the instructor
    automatic: float | None = None
    answer: str | None = None  # the text of a written answer
    ticked: list[str] | None = None  # the lines of the rubric, if it was marked by them
    typed: float | None = None  # the number, if one was given
    revision: int = 0  # of the decision that holds
    earlier: Decision | None = None  # one about an answer that has since been changed
    doubt: str = ""
    counts: bool = True


def answer_in(file: File, question: str) -> str:
    """A written answer or, if its place is empty, whatever was written elsewhere."""
    return file.reading.answers.get(question) or file.reading.elsewhere


def automatic_mark(
    problem: Problem, verdict: list[str], file: File, versions: list[File], lookup: Lookup
) -> Mark:
    def is_same(other: File) -> bool:
        if other.sender.kind == "earlier":  # release 0.1 kept no code, only the file's name
            return other.path == file.path
        return other.reading.code.get(problem.name) == file.reading.code.get(problem.name)

    (status, message, mistake), points = verdict, float(problem.points)
    earned = points if status == "right" else 0.0
    message = "" if status == "blank" else message
    mark = Mark(problem.name, problem.title, points, earned, status, message, mistake, "", earned)
    return _decided(mark, file, versions, lookup, is_same, [])


def written_mark(
    question: Written, rubric: list[Line], file: File, versions: list[File], lookup: Lookup
) -> Mark:
    def is_same(other: File) -> bool:
        return one_line(answer_in(other, question.name)) == one_line(answer)

    answer, points = answer_in(file, question.name), sum(line.points for line in rubric)
    status = "not marked yet" if answer else "blank"
    mark = Mark(question.name, question.title, points, None, status, answer=answer)
    if _decided(mark, file, versions, lookup, is_same, rubric).earned is not None:
        mark.status = "marked"
    return mark


def _decided(
    mark: Mark,
    file: File,
    versions: list[File],
    lookup: Lookup,
    is_same: Callable[[File], bool],
    rubric: list[Line],
) -> Mark:
    """Apply the latest decision about this very answer, in whichever version of the file."""
    holding: Decision | None = None
    for other in versions:
        if decision := lookup(other, mark.question):
            if other is file or is_same(other):
                holding = decision if not holding or decision.id > holding.id else holding
            elif decision.value:
                mark.earlier = decision
    if not holding:
        return mark
    value, mark.revision, mark.earlier = holding.value or {}, holding.id, None
    mark.comment, mark.typed = value.get("comment", ""), value.get("mark")
    if (lines := value.get("lines")) is not None:
        mark.ticked, mark.earned = [], 0.0
        by_text, by_name = ({getattr(one, key): one for one in rubric} for key in ("text", "name"))
        for name, (points, text) in lines.items():
            # An unnamed line goes by its place, which changes when one is put in before it.
            line = by_text.get(text) or by_name.get(name)
            mark.earned += line.points if line else points
            if line:
                mark.ticked.append(line.name)
            else:
                mark.doubt = f"“{mark.title}” has marks for a line that has left the rubric."
    if mark.typed is not None:
        mark.earned = mark.typed
    if round(mark.earned or 0, 2) > round(mark.points, 2):
        mark.doubt = f"The mark for “{mark.title}” is more than the question is now worth."
    return mark
