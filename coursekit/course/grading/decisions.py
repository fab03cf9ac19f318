"""What the instructor can decide, and how each decision reads afterwards."""

from typing import Any

from coursekit.course.grading.grades import Grade
from coursekit.course.grading.marks import Mark
from coursekit.course.grading.records import Decision, File
from coursekit.course.grading.sheets import shown
from coursekit.course.grading.term import Term
from coursekit.errors import InputError

MOST_COMMENT = 10_000


def about_student(kind: str, grade: Grade, value: dict[str, Any] | None) -> Decision:
    """A decision about a student. It records their newest file, by which a later roster can find
    them under another ID, and by which a file that comes afterwards is noticed."""
    exercise = "" if kind == "left" else grade.exercise
    value = None if value is None else value | {"newest": grade.newest}
    return Decision(kind, exercise, grade.person.id, value=value)


def about_file(kind: str, file: File, value: dict[str, Any] | None) -> Decision:
    """A decision about a file's `owner`, `edition` or `exercise`."""
    return Decision(kind, file.reading.exercise or file.assignment, str(file.id), value=value)


def marking(
    term: Term,
    file: File,
    question: str,
    mark: float | None = None,
    comment: str = "",
    ticked: list[str] | None = None,
) -> Decision:
    """A mark, a comment or the lines of a rubric, for one answer."""
    exercise, lines = file.reading.exercise, None
    if len(comment) > MOST_COMMENT:
        raise InputError(f"A comment is limited to {MOST_COMMENT:,} characters.")
    if ticked is not None:
        rubric = {line.name: line for line in term.rubric(exercise, question)}
        if not set(ticked) <= set(rubric):
            raise InputError("The rubric has been changed in its master. Reload this page.")
        lines = {name: [rubric[name].points, rubric[name].text] for name in ticked}
    value = mark_value(mark, lines, comment.strip())
    return Decision("mark", exercise, str(file.id), question, value)


def mark_value(
    mark: float | None = None, lines: dict | None = None, comment: str = ""
) -> dict[str, Any] | None:
    """What a decision about a mark holds. If it says nothing, it withdraws the one before."""
    is_empty = mark is None and lines is None and not comment
    return None if is_empty else {"mark": mark, "lines": lines, "comment": comment}


def given(decision: Decision) -> float | None:
    """The mark that a decision gave when it was made."""
    value = decision.value or {}
    if value.get("mark") is None and value.get("lines") is not None:
        return sum(points for points, _ in value["lines"].values())
    return value.get("mark")


def earlier_mark(mark: Mark) -> str:
    return shown(given(mark.earlier)) if mark.earlier else ""


def in_words(decision: Decision, term: Term) -> str:
    """A line of a student's history."""
    value, kind = decision.value, decision.kind
    if value is None:
        return f"Withdrew the {NAMES[kind]}{decision.question and f' for {decision.question}'}."
    match kind:
        case "mark" if given(decision) is None:
            text = f"Commented on {decision.question}."
        case "mark":
            text = f"Gave {shown(given(decision))} for {decision.question}."
        case "owner":
            owners = ", ".join(value["students"]) or "nobody"
            text = f"Said that {term.files[int(decision.subject)].path} belongs to {owners}."
        case "counts":
            text = f"Chose {term.files[value['file']].path}."
        case "score":
            text = f"Set the score to {shown(value['score'])}."
        case "late":
            text = f"Set the days late to {value['days']}."
        case "noted":
            text = f"Noted: {' '.join(value['alerts'])}"
        case _:
            text = f"Recorded the {NAMES[kind]}."
    remarks = [value.get("comment") and f"“{value['comment']}”", value.get("remark")]
    return " ".join([text, *filter(None, remarks)])


NAMES = {
    "mark": "mark",
    "owner": "choice of owner",
    "counts": "choice of file",
    "edition": "acceptance of its edition",
    "exercise": "move to its own exercise",
    "excuse": "excuse",
    "zero": "0 for nothing handed in",
    "score": "score",
    "late": "days late",
    "noted": "note",
    "left": "departure from the course",
}
