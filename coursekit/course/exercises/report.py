"""What the notebook's summary and `coursekit check` both print."""

import textwrap
from collections.abc import Mapping

from coursekit.course.exercises.checks import Checks
from coursekit.course.exercises.judge import Verdict
from coursekit.course.exercises.submission import Submission
from coursekit.course.exercises.updates import notice
from coursekit.course.exercises.written import answer_to

NO_ID = 'Type your ID in the line STUDENT_ID = "" and run the notebook again from the top.'
TYPED_IN = Verdict(
    "wrong",
    "This is right for your data, but your code fails on another data set like it, and marking "
    "uses one. Have the code compute whatever you typed in: a result, a row, a name or a size.",
)


def report(
    checks: Checks,
    verdicts: Mapping[str, Verdict],
    student_id: str,
    seed: int,
    saved: Submission | None,
) -> str:
    """Marks and hints, a line for each question, and then whatever needs attention."""
    lines = []
    points = {"right": 0.0, "recorded": 0.0}
    for question in checks.questions:
        verdict = verdicts.get(question.name, Verdict("blank", "not checked yet"))
        points[verdict.status] = points.get(verdict.status, 0) + question.points
        earned = {"right": f"{question.points:g}", "recorded": "?"}.get(verdict.status, "0")
        lines.append(wrap(f"{earned}/{question.points:g}  {verdict.line(question)}", indent=7))
    most = sum(question.points for question in checks.questions)
    if checks.questions and not checks.is_exam:
        pending = f" Up to {points['recorded']:g} more come when it is marked."
        score = f"\n{points['right']:g} of {most:g} auto-graded points."
        lines.append(score + pending * bool(points["recorded"]))
    for title, worth in checks.written.items():
        lines.append(f"Your instructor marks “{title}”, out of {worth:g}.")
        if saved and not answer_to(title, saved.text, checks.titles):
            lines.append("  In the saved file, this answer is still empty.")
    warnings = [
        NO_ID * (not student_id),
        f"SEED was changed. Put back SEED = {checks.edition}, or this cannot be graded."
        * (seed != checks.edition),
        notice(checks),
    ]
    return "\n".join([*lines, *(wrap(line, indent=0) for line in warnings if line)])


def wrap(message: str, indent: int) -> str:
    """A message in lines that fit. Indented lines are code, and stay whole."""
    margin = " " * indent
    first, *others = message.split("\n")
    lines = [first, *(margin + line for line in others)]
    return "\n".join(
        line
        if line.startswith(f"{margin}    ")
        else textwrap.fill(line, 80, subsequent_indent=margin, break_long_words=False)
        for line in lines
    )
