"""Worked solutions: a clone has them all, and a class has those that its instructor released."""

from pathlib import Path
from typing import TYPE_CHECKING

from coursekit.course.exercises.checks import Checks, Question
from coursekit.course.material import material

if TYPE_CHECKING:
    from coursekit.course.exercises.master import Master


def is_released(checks: Checks) -> bool:
    """Whether the student has the master of this exercise."""
    return not checks.is_exam and _path(checks).is_file()


def master_of(checks: Checks) -> "Master":
    from coursekit.course.exercises.master import read  # Jupytext is slow to load.

    return read(_path(checks))


def keyed(question: Question, checks: Checks) -> Question:
    """The question, with its key if it is a choice and the student has the answers anyway."""
    if question.kind != "choose" or question.right or not is_released(checks):
        return question
    master = master_of(checks)
    if checks.wording.get(question.name) != master.wording.get(question.name):
        return question
    [problem] = (one for one in master.problems if one.name == question.name)
    return problem.question(hidden=True)


def worked(master: "Master", name: str) -> str:
    """A question's solution and its reasons, or a model answer to mark oneself by, as Markdown."""
    for problem in master.problems:
        if problem.name == name:
            lines = [line for line in problem.solution.splitlines() if "### " not in line]
            parts = [_code("\n".join(lines)), problem.explanation]
            parts += [f"Another way:\n\n{_code(other)}" for other in problem.alternatives]
            if problem.kind == "choose":
                wrong = [f"- **{problem.choice(c)}.** {hint}" for _, hint, c in problem.mistakes]
                parts.append("As for the other options:\n\n" + "\n".join(wrong))
            return "\n\n".join(parts)
    for written in master.written:
        if written.name == name:
            rubric = [
                f"- **{line.points:g}**: {line.text} {line.advice and f'*If not:* {line.advice}'}"
                for line in written.rubric
            ]
            invitation = "Give yourself these points if your answer does as each line says."
            return "\n\n".join([written.model_answer, invitation, "\n".join(rubric)])
    return "This question has been withdrawn."


def _path(checks: Checks) -> Path:
    return material() / "solutions" / f"{checks.exercise}.md"


def _code(source: str) -> str:
    return f"```python\n{source.strip()}\n```"
