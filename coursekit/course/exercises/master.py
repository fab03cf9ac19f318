"""Reading a master: solutions/NN-topic.md. The format is in docs/writing-exercises.md."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import jupytext
import yaml
from jupytext.myst import MystMetadataParsingError
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

from coursekit.course.cells import tags
from coursekit.course.edition import SEED_LINE
from coursekit.course.exercises.checks import FORMAT, Checks
from coursekit.course.exercises.markers import CODE, TEXT, hidden_in, split, without_hidden
from coursekit.course.exercises.problem import Problem
from coursekit.course.exercises.quiz import Quiz, read_quiz
from coursekit.course.exercises.turns import turn
from coursekit.course.exercises.written import (
    HEADING,
    PLACEHOLDER,
    YOUR_ANSWER,
    Written,
    read_written,
    unnumbered,
)
from coursekit.course.fingerprints import fingerprint
from coursekit.errors import InputError, require_choice

KINDS = ("write", "analyse", "debug", "choose")
TAGS = ("checks", "check", "solution", "figure", "raises-exception", "warns", "remove-cell")
SETTINGS = ("question", "kind", "points", "parts", "tools", "allow", "tags", "alt", "jupyter")
VARIANT = re.compile(r"^```python\n((?:#.*\n)+)((?s:.*?))^```$", re.MULTILINE)
EXAMS = "exams"
QUIZ = "## Quiz\n\nThese earn no marks. Put a letter in place of each `...`, and run the cell."


@dataclass(eq=False)
class Master:
    """A master, taken apart."""

    name: str
    folder: Path
    source: str = ""  # the whole file
    is_exam: bool = False
    title: str = ""
    preamble: str = ""  # the code before the checks cell
    shared: str = ""  # the checks cell
    problems: list[Problem] = field(default_factory=list)
    written: list[Written] = field(default_factory=list)
    quiz: list[Quiz] = field(default_factory=list)
    cells: list[NotebookNode] = field(default_factory=list)  # what the student sees
    steps: list[str | Problem] = field(default_factory=list)  # the code after the checks cell
    secrets: list[str] = field(default_factory=list)

    @property
    def names(self) -> list[str]:
        """The names of all the questions that earn marks, with the written ones last."""
        return [one.name for one in self.problems] + [one.name for one in self.written]

    @property
    def given(self) -> list[str]:
        """The cells of code that students get ready-made, except those that only draw."""
        return [step for step in self.steps if isinstance(step, str)]

    @property
    def solved(self) -> list[str]:
        """The code after the checks cell, with each question answered by its solution."""
        return [step if isinstance(step, str) else step.solution for step in self.steps]

    def written_question(self, name: str) -> Written:
        return {one.name: one for one in self.written}[name]

    def checks(self, seed: int, hidden: bool, version: int = FORMAT) -> Checks:
        """The checks for a notebook of this version. Only `grade` gets the `hidden` parts."""
        # An exam ships no key that could be copied, and version 1 allowed typed numbers.
        on_unseen_data = hidden and version > 1 and not self.is_exam
        with turn(str(self.folder)):  # A question's examples are run.
            questions = [problem.question(hidden, version) for problem in self.problems]
        return Checks(
            exercise=self.name,
            edition=seed,
            shared=self.shared if hidden else without_hidden(self.shared),
            questions=questions,
            written={answer.title: answer.points for answer in self.written},
            names={answer.title: answer.name for answer in self.written},
            wording=self.wording,
            quiz=self.quiz,
            is_exam=self.is_exam,
            format=version,
            folder=str(self.folder) if hidden else "",
            secret=fingerprint(*(p.solution for p in self.problems)) if on_unseen_data else "",
        )

    @cached_property
    def wording(self) -> dict[str, str]:
        """A fingerprint of each question's section, by name. That of the data has an empty name."""
        sections: dict[str, list[str]] = {}
        title = ""
        for cell in self.cells:
            if cell.cell_type == "markdown":
                title = [title, *HEADING.findall(cell.source)][-1]
            words = cell.source.replace(title, unnumbered(title)).split()
            sections.setdefault(title, []).extend(words)
        wording = {"": [self.preamble, without_hidden(self.shared, stub="")]}
        wording |= {answer.name: sections[answer.title] for answer in self.written}
        for problem in self.problems:
            check, parts = without_hidden(problem.check, stub=""), problem.settings.get("parts")
            wording[problem.name] = [*sections.get(problem.title, []), check, str(parts)]
        return {name: fingerprint(*words)[:12] for name, words in wording.items()}


def read_all(solutions: Path) -> list[Master]:
    """The chapters' masters in order, then any others, such as a project, and then the exams."""
    paths = [*sorted(solutions.glob("*.md")), *sorted(solutions.glob(f"{EXAMS}/*.md"))]
    return [read(path) for path in paths if path.stem.upper() != "README"]


def read(path: Path) -> Master:
    """Read a master, and refuse it if anything meant to be hidden might not be."""
    source, folder = path.read_text(encoding="utf-8-sig"), path.resolve().parent
    master, heading = Master(path.stem, folder, source, folder.name == EXAMS), "the top"
    try:
        for cell in jupytext.reads(source, "md:myst").cells:
            if cell.cell_type == "markdown":
                visible = re.sub(r"(?s)<!-- BEGIN.*?<!-- END|```.*?```", "", cell.source)
                headings = HEADING.findall(visible)
                master.title = master.title or "".join(headings[:1])
                heading = [heading, *headings][-1]
            for setting in cell.metadata:
                require_choice("cell setting", setting, SETTINGS)
            for tag in tags(cell):
                require_choice("tag", tag, TAGS)
            (_add_code if cell.cell_type == "code" else _add_text)(master, cell, heading)
        heading = ""
        _require_complete(master)
    except (ValueError, SyntaxError, yaml.YAMLError, MystMetadataParsingError) as error:
        raise InputError(f"{path}{heading and f', near “{heading}”'}: {error}") from None
    return master


def _add_code(master: Master, cell: NotebookNode, heading: str) -> None:
    if "solution" in tags(cell):
        master.secrets.append(cell.source)
    elif "check" in tags(cell):
        _require(master.problems and not master.problems[-1].check, "A check follows its question.")
        master.problems[-1].check = cell.source
        master.secrets += hidden_in(cell.source)
    elif "checks" in tags(cell):
        _require(not master.shared, "Only one cell is tagged `checks`.")
        hidden = hidden_in(cell.source)
        _require(not (hidden and master.is_exam), "Nothing can be hidden in an exam's data.")
        master.shared = cell.source
        master.secrets += hidden
        master.cells.append(new_code_cell("", metadata={"tags": ["checks"]}))
    elif "question" in cell.metadata:
        _add_problem(master, cell, heading)
    else:
        _add_given(master, cell)


def _add_problem(master: Master, cell: NotebookNode, heading: str) -> None:
    name, points = cell.metadata["question"], cell.metadata.get("points")
    require_choice("kind", cell.metadata.get("kind"), KINDS)
    require_choice("tools", cell.metadata.get("tools", "any"), ["any"])
    _require(isinstance(points, int | float) and points > 0, "Give the question `points`.")
    stub = "return ..." if f"def {name}(" in cell.source else f"{name} = ..."
    blank, regions = split(cell.source, CODE, "SOLUTION", f"{stub}  # your answer")
    _require(len(regions) == 1, "Mark the answer with one pair of solution markers.")
    earlier = [master.preamble, *master.solved]
    problem = Problem(name, heading, dict(cell.metadata), cell.source, blank, earlier)
    master.problems.append(problem)
    master.steps.append(problem)
    master.secrets += regions
    master.cells.append(new_code_cell(blank))
    if not master.is_exam:
        master.cells.append(new_code_cell(f'exercise.check("{name}")'))


def _add_given(master: Master, cell: NotebookNode) -> None:
    regions = split(cell.source, CODE, "SOLUTION")[1]
    _require(not regions, "A cell with a solution needs `question`, `kind` and `points`.")
    _require("def check(" not in cell.source, "Tag the cell that defines `check` with `check`.")
    is_figure = "figure" in tags(cell)
    if master.quiz:
        quiz = master.quiz[-1]
        _require(is_figure and not quiz.figure, "A quiz question has one `figure` cell at most.")
        quiz.figure, quiz.alt = cell.source, cell.metadata.get("alt", "")
        cell.metadata["jupyter"] = {"source_hidden": True}  # the code would give the answer away
        master.cells.insert(-1, cell)
        return
    if not master.shared:
        master.preamble += f"{cell.source}\n"
    elif not is_figure:
        master.steps.append(cell.source)
    master.cells.append(cell)


def _add_text(master: Master, cell: NotebookNode, heading: str) -> None:
    text, regions = split(cell.source, TEXT, "SOLUTION")
    text, name = re.sub(r"\n{3,}", "\n\n", text), cell.metadata.get("question")
    _require(not re.search(r"^# (Mistake|Alternative)", text, re.M), "A mistake is left unmarked.")
    if not name:
        master.cells += [new_markdown_cell(text)] if text else []
        for region in regions:
            _add_explanation(master, region)
        return
    require_choice("kind of text question", cell.metadata.get("kind"), ["written", "quiz"])
    if cell.metadata["kind"] == "written":
        written = read_written(name, heading, text, "\n".join(regions))
        master.written.append(written)
        master.secrets.append(written.model_answer)
        space = f"{YOUR_ANSWER.format(heading)}\n\n{PLACEHOLDER}"
        master.cells += [new_markdown_cell(written.prompt), new_markdown_cell(space)]
    else:
        _require(not master.is_exam, "A quiz shows its answers, so an exam cannot have one.")
        master.cells += [] if master.quiz else [new_markdown_cell(QUIZ)]
        master.quiz.append(read_quiz(name, heading, text, "\n".join(regions)))
        master.cells += [new_markdown_cell(text), new_code_cell(f'exercise.quiz("{name}", ...)')]


def _add_explanation(master: Master, region: str) -> None:
    _require(master.problems, "An explanation follows its question.")
    problem, prose = master.problems[-1], VARIANT.sub("", region).strip()
    problem.explanation += prose
    for comment, code in VARIANT.findall(region):
        problem.add_variant(comment, code)
    # Other hints are for students to read, but those of a choice say which options are wrong.
    hints = [hint for _, hint, _ in problem.mistakes if problem.kind == "choose"]
    master.secrets += [prose, *problem.alternatives, *hints]


def _require_complete(master: Master) -> None:
    _require(SEED_LINE.search(master.preamble), "The line SEED = 2027 is missing.")
    has_id = re.search(r'(?m)^STUDENT_ID = ""', master.preamble)
    _require(has_id, 'The line STUDENT_ID = "" is missing.')
    _require(re.search(r"(?m)^data = ", master.shared), "A cell tagged `checks` must set `data`.")
    questions: list[Problem | Written | Quiz] = [*master.problems, *master.written, *master.quiz]
    for what in "name", "title":
        found = [unnumbered(getattr(question, what)) for question in questions]
        _require(len(set(found)) == len(found), f"Each question needs a {what} of its own.")
    for problem in master.problems:
        _require(not problem.fault(), problem.fault())


def _require(condition: object, message: str) -> None:
    if not condition:
        raise InputError(message)
