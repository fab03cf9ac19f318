"""Worked solutions: a clone has them all, and a class has those that its instructor released."""

from dataclasses import replace
from typing import TYPE_CHECKING

from coursekit.course.exercises.checks import Checks
from coursekit.course.material import material

if TYPE_CHECKING:
    from coursekit.course.exercises.master import Master


def master_of(checks: Checks) -> "Master | None":
    """The master of this exercise, if the student has it."""
    path = material() / "solutions" / f"{checks.exercise}.md"
    if checks.is_exam or not path.is_file():
        return None
    from coursekit.course.exercises.master import read

    return read(path)


def with_choices_keyed(checks: Checks, master: "Master | None") -> Checks:
    """The checks, able to mark choices at once if the student has the answers anyway."""
    if not master:
        return checks
    keyed = {
        problem.name: problem.question(hidden=True)
        for problem in master.problems
        if problem.kind == "choose"
        and checks.wording.get(problem.name) == master.wording[problem.name]
    }
    return replace(checks, questions=[keyed.get(one.name, one) for one in checks.questions])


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


def _code(source: str) -> str:
    return f"```python\n{source.strip()}\n```"
