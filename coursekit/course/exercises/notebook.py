"""What runs inside a student's notebook."""

import inspect
import os
import sys
import warnings
from contextlib import suppress
from pathlib import Path
from typing import Any

from coursekit.course.exercises import keys, released, replay
from coursekit.course.exercises.checks import Checks, Question
from coursekit.course.exercises.judge import Judge, Verdict, within
from coursekit.course.exercises.report import NO_ID, TYPED_IN, report, wrap
from coursekit.course.exercises.seeds import canonical
from coursekit.course.exercises.student import in_short
from coursekit.course.exercises.submission import Submission, parse
from coursekit.course.exercises.updates import notice, require_files
from coursekit.course.exercises.written import answer_to
from coursekit.errors import InputError, require_choice

NOT_REPEATED = Verdict(
    "recorded",
    "This is right for your data, but the cells that made it could not be run again on other data. "
    "Restart the kernel and run all cells, or let `coursekit check` decide.",
)


class Exercise:
    """One student's copy of an exercise: their `data`, and a `check` for each question."""

    def __init__(self, student_id: object, seed: int, packed: str) -> None:
        self._checks = Checks.unpack(packed)
        require_files(self._checks)
        self._judge = Judge(self._checks, student_id, seed)
        self._questions = {question.name: question for question in self._checks.questions}
        self._verdicts: dict[str, Verdict] = {}
        if not self._judge.student_id:
            print(f"Without an ID this earns no marks. {NO_ID}")
        if message := notice(self._checks):
            print(wrap(message, indent=0))

    @property
    def data(self) -> object:
        """The student's own data, as they were made."""
        return self._judge.data()

    @property
    def arguments(self) -> list[Any]:
        """What the latest check last passed to the student's function."""
        return self._judge.arguments

    def check(self, name: str) -> None:
        """Say whether the answer to the question `name` is right and, if not, what went wrong."""
        require_choice("question", name, self._questions)
        notebook, question = _caller(), self._questions[name]
        verdict = self._verdicts[name] = self._verdict(question, notebook)
        print(wrap(verdict.line(question), indent=2))
        if verdict.status == "wrong" and released.is_released(self._checks):
            print(f'  Still stuck? exercise.explain("{name}") shows the worked solution.')
        if canonical(notebook.get("STUDENT_ID", self._judge.student_id)) != self._judge.student_id:
            print("Your ID has changed since the data were made. Run again from the top.")

    def quiz(self, name: str, letter: object) -> None:
        """Say whether `letter` is the right answer to the quiz question `name`, and why."""
        questions = {question.name: question for question in self._checks.quiz}
        require_choice("quiz question", name, questions)
        print(wrap(questions[name].reply(letter), indent=2))

    def explain(self, name: str) -> None:
        """Show the worked solution or the model answer to `name`, once it has been tried."""
        from IPython.display import Markdown, display

        if not released.is_released(self._checks):
            print("Your instructor has not released the solutions to this exercise.")
            return
        master = released.master_of(self._checks)
        require_choice("question", name, master.names)
        if self._is_tried(name, _caller()):
            display(Markdown(released.worked(master, name)))
        else:
            print("Have a try first: give an answer, even a rough one, save, and ask again.")

    def practise(self) -> None:
        """Put another data set in `data`, and give the checks new inputs."""
        if not self._checks.pool:
            raise InputError("This notebook has no practice data.")
        self._judge, self._verdicts = self._judge.after(1), {}
        _caller()["data"] = self.data
        print(
            "`data` is now another data set. Run the cells below the folded one again.\n"
            "Running the folded cell itself brings back your first data set."
        )

    def summary(self) -> None:
        """Print the latest result of every check, and whatever needs attention."""
        notebook, judge = _caller(), self._judge
        if self._checks.is_exam:
            self._verdicts = {n: self._verdict(q, notebook) for n, q in self._questions.items()}
        seed = notebook.get("SEED", judge.seed)
        print(report(self._checks, self._verdicts, judge.student_id, seed, self._saved(notebook)))

    def _verdict(self, question: Question, notebook: dict[str, Any]) -> Verdict:
        with warnings.catch_warnings(action="ignore"):
            verdict = self._judge.verdict(released.keyed(question, self._checks), within(notebook))
            is_open = verdict.status == "right" or (
                verdict.status == "wrong" and not verdict.mistake
            )
            if not (is_open and question.parts and "In" in notebook):
                return verdict
            # Marking runs the code on other data, so try that now. `In` holds the cells run so far.
            statements = replay.leading_to(question.name, notebook["In"])
            if verdict.status == "wrong":
                case = _worked_case(question, self._judge.after(1), statements)
                return Verdict("wrong", verdict.message + case)
            other = self._judge.contrasting([question])
            there = _quietly(statements, other.data())
            if other.verdict(question, within(there)).status == "right":
                return verdict
            here = self._judge.verdict(question, within(_quietly(statements, self.data)))
            return TYPED_IN if here.status == "right" else NOT_REPEATED

    def _is_tried(self, name: str, notebook: dict[str, Any]) -> bool:
        if name in self._questions:
            return self._verdict(self._questions[name], notebook).status != "blank"
        titles = [title for title, known in self._checks.names.items() if known == name]
        saved = self._saved(notebook)
        return not (saved and titles) or bool(answer_to(titles[0], saved.text, self._checks.titles))

    def _saved(self, notebook: dict[str, Any]) -> Submission | None:
        """The notebook as last saved. A kernel sees code only, and written answers are text."""
        # JupyterLab and VS Code each say which file a kernel serves, and start it in that folder.
        told = notebook.get("__vsc_ipynb_file__") or os.environ.get("JPY_SESSION_NAME")
        for name in Path(told or "").name, f"{self._checks.exercise}.md":
            with suppress(OSError, InputError):
                saved = parse(Path(name).read_bytes())
                if saved.checks().exercise == self._checks.exercise:
                    return saved
        return None


def _caller() -> dict[str, Any]:
    """The names in the notebook that called a method of `Exercise`."""
    return inspect.stack(0)[2].frame.f_globals


def _quietly(statements: list[str], data: object) -> dict[str, Any]:
    """Run statements with nothing printed or drawn."""
    from IPython.utils.capture import capture_output

    pyplot = sys.modules.get("matplotlib.pyplot")
    before = set(pyplot.get_fignums()) if pyplot else set()
    with capture_output():
        namespace = replay.run(statements, data, forgiving=True)
    if pyplot:
        for figure in set(pyplot.get_fignums()) - before:
            pyplot.close(figure)
    return namespace


def _worked_case(question: Question, other: Judge, statements: list[str]) -> str:
    """The right answer on the next data set, beside what the student's code gives there."""
    if not (key := other.key(question)):
        return ""
    namespace = _quietly(statements, other.data())
    right = key[keys.RIGHT] if len(question.parts) > 1 else key[keys.RIGHT][0]
    theirs = in_short(namespace[question.name]) if question.name in namespace else "an error"
    return (
        "\nHere is a case to work on. `exercise.practise()` gives you another data set."
        f"\nOn that, it should be: {in_short(right)}\nYour code gives: {theirs[:300]}"
    )
