"""What the pages show: a student's feedback, and the instructor's summary of an exercise."""

import statistics
import textwrap
from collections import Counter
from datetime import datetime
from functools import lru_cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

from coursekit.course.backticks import with_code
from coursekit.course.grading.grades import Grade, Summary
from coursekit.course.grading.marks import Mark
from coursekit.course.grading.sheets import shown
from coursekit.course.grading.term import Term

MOST_BARS = 21


@lru_cache(maxsize=4096)
def wrapped(text: str, indent: str = "  ") -> str:
    lines = (textwrap.fill(line, 88) for line in text.splitlines())
    return textwrap.indent("\n".join(lines), indent, lambda line: True)


def when(time: str | datetime) -> str:
    moment = datetime.fromisoformat(time) if isinstance(time, str) else time
    return f"{moment.day} {moment:%b %Y, %H:%M}"


TEMPLATES = Environment(
    loader=PackageLoader("coursekit.course.grading"),
    autoescape=select_autoescape(["html"]),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
TEMPLATES.filters.update(with_code=with_code, g=shown, when=when, wrapped=wrapped)


def render(template: str, **values: Any) -> str:
    return TEMPLATES.get_template(template).render(values)


class Feedback:
    """What the students of one exercise get back. A comment that quotes a solution is withheld."""

    def __init__(self, term: Term, exercise: str) -> None:
        self.master = term.course.masters[exercise]
        self.rubrics = {one.name: term.rubric(exercise, one.name) for one in self.master.written}
        said = {comment for grade in term.grades(exercise) for comment in comments(grade)}
        self.withheld = {text for text in said if term.course.secrets.quoted_in(text)}

    def of(self, grade: Grade, form: str = "html", is_named: bool = True) -> str:
        """One student's feedback, as `html` or as `txt`."""
        return render(
            f"feedback.{form}",
            **vars(self),
            grade=grade,
            is_named=is_named,
            remark=remark(grade),
        )


def remark(grade: Grade) -> str:
    """The instructor's comment on the whole exercise."""
    said = (grade.said(kind).get("comment") for kind in ("excuse", "score", "zero", "late"))
    return " ".join(filter(None, said)) if grade.decided else ""


def comments(grade: Grade) -> list[str]:
    return list(filter(None, [remark(grade), *(mark.comment for mark in grade.marks)]))


def analysis(summary: Summary) -> dict[str, Any]:
    """The chart of the scores, and how each question went."""
    most = int(max(summary.max_score, *summary.scores, 0))
    width = most // MOST_BARS + 1
    counts = Counter(int(score) // width * width for score in summary.scores)
    by_question = zip(*(grade.marks for grade in summary.grades if grade.marks), strict=True)
    return {
        "width": width,
        "histogram": {start: counts[start] for start in range(0, most + 1, width)},
        "questions": [_question(marks) for marks in by_question],
    }


def _question(marks: tuple[Mark, ...]) -> dict[str, object]:
    earned = [mark.earned for mark in marks if mark.earned is not None]
    missed = [mark for mark in marks if mark.status in ("wrong", "stopped")]
    # The lines after a message's first are about one student's own code.
    catalogued = Counter(mark.message.partition("\n")[0] for mark in missed if mark.mistake)
    others = Counter(mark.message.partition("\n")[0] for mark in missed if not mark.mistake)
    common = catalogued + Counter(dict(others.most_common(2)))
    return {
        "name": marks[0].question,
        "title": marks[0].title,
        "is_written": marks[0].answer is not None,
        "share": statistics.fmean(earned) / marks[0].points if earned and marks[0].points else None,
        "blank": sum(mark.status == "blank" for mark in marks),
        "mistakes": common.most_common(),
        "rarer": len(missed) - common.total(),
    }
