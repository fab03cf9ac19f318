"""Reading a master: solutions/NN-topic.md. The format is in docs/writing-exercises.md."""

import ast
import re
from dataclasses import dataclass, field
from pathlib import Path

import jupytext
import yaml
from jupytext.myst import MystMetadataParsingError
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

from coursekit.course.edition import SEED_LINE
from coursekit.course.exercises.checks import Checks, Question, seal
from coursekit.course.exercises.markers import CODE, TEXT, split
from coursekit.course.exercises.seeds import fingerprint
from coursekit.course.exercises.written import HEADING, PLACEHOLDER, YOUR_ANSWER, Line, Written
from coursekit.errors import InputError, require_choice

KINDS = ("write", "analyse", "debug", "choose")
TAGS = ("checks", "check", "solution", "figure", "raises-exception", "warns", "remove-cell")
SETTINGS = ("question", "kind", "points", "forbid", "allow", "tags", "alt", "jupyter")
VARIANT = re.compile(r"^```python\n((?:#.*\n)+)((?s:.*?))^```$", re.MULTILINE)
RUBRIC = re.compile(r"(?m)^[-*] +((\d+(?:\.\d+)?) points?)(?: \(([\w-]+)\))?: +(.+(?:\n +\S.*)*)")
ADVICE = re.compile(r"^[-*] +Advice \(([\w-]+)\): +(.+(?:\n +\S.*)*)", re.MULTILINE)


@dataclass
class Problem:
    """An auto-graded question, with all that the master says about it."""

    name: str
    title: str
    settings: dict
    solution: str
    stub: str
    check: str = ""
    explanation: str = ""
    alternatives: list[str] = field(default_factory=list)
    mistakes: list[tuple[str, str, str]] = field(default_factory=list)  # name, hint, code

    def question(self, hidden: bool) -> Question:
        """The question as `grade` asks it or, without what is hidden, as the notebook does."""
        kind = self.settings["kind"]
        check = self.check if hidden else split(self.check, CODE, "HIDDEN", "pass")[0]
        if kind == "choose":
            hints = dict(sorted((self.seal(code), hint) for _, hint, code in self.mistakes))
        else:
            hints = {name: hint for name, hint, _ in self.mistakes if f'"{name}"' in check}
        return Question(
            name=self.name,
            title=self.title,
            kind=kind,
            points=self.settings["points"],
            is_function=f"def {self.name}(" in self.stub,
            check=check,
            hints=hints,
            right=self.seal(self.solution) if kind == "choose" else "",
            forbid=["coursekit"] * (kind == "write") + list(self.settings.get("forbid", [])),
            allow=list(self.settings.get("allow", [])),
            secret=fingerprint(self.solution, self.explanation) if hidden else "",
        )

    def seal(self, code: str) -> str:
        """The seal of the choice that `name = ...` makes."""
        match ast.parse(code).body:
            case [ast.Assign(value=value)]:
                return seal(self.title, ast.literal_eval(value))
        raise InputError(f'A choice is one line, such as {self.name} = "b2".')


@dataclass
class Master:
    """A master, taken apart."""

    name: str
    title: str = ""
    preamble: str = ""  # the code before the checks cell
    shared: str = ""  # the checks cell
    problems: list[Problem] = field(default_factory=list)
    written: list[Written] = field(default_factory=list)
    cells: list[NotebookNode] = field(default_factory=list)  # what the student sees
    steps: list[str | Problem] = field(default_factory=list)  # the code after the checks cell
    secrets: list[str] = field(default_factory=list)

    @property
    def names(self) -> list[str]:
        """The names of all the questions, with the written ones last."""
        return [one.name for one in self.problems] + [one.name for one in self.written]

    @property
    def given(self) -> list[str]:
        """The cells of code that students get ready-made, but for those that only draw."""
        return [step for step in self.steps if isinstance(step, str)]

    def checks(self, seed: int, hidden: bool) -> Checks:
        questions = [problem.question(hidden) for problem in self.problems]
        written = {answer.title: answer.points for answer in self.written}
        return Checks(self.name, seed, self.shared, questions, written)


def read_all(solutions: Path) -> list[Master]:
    return [read(path) for path in sorted(solutions.glob("[0-9]*.md"))]


def read(path: Path) -> Master:
    """Read a master, and refuse it if anything meant to be hidden might not be."""
    master, heading = Master(path.stem), "the top"
    try:
        for cell in jupytext.reads(path.read_text(encoding="utf-8-sig"), "md:myst").cells:
            if cell.cell_type == "markdown":
                visible = re.sub(r"(?s)<!-- BEGIN.*?<!-- END|```.*?```", "", cell.source)
                headings = HEADING.findall(visible)
                master.title = master.title or "".join(headings[:1])
                heading = [heading, *headings][-1]
            for setting in cell.metadata:
                require_choice("cell setting", setting, SETTINGS)
            for tag in cell.metadata.get("tags", []):
                require_choice("tag", tag, TAGS)
            (_add_code if cell.cell_type == "code" else _add_text)(master, cell, heading)
        heading = ""
        _require_complete(master)
    except (ValueError, SyntaxError, yaml.YAMLError, MystMetadataParsingError) as error:
        raise InputError(f"{path}{heading and f', near “{heading}”'}: {error}") from None
    return master


def _add_code(master: Master, cell: NotebookNode, heading: str) -> None:
    tags, name = cell.metadata.get("tags", []), cell.metadata.get("question")
    if "solution" in tags:
        master.secrets.append(cell.source)
    elif "check" in tags:
        _require(master.problems and not master.problems[-1].check, "A check follows its question.")
        master.problems[-1].check = cell.source
        master.secrets += split(cell.source, CODE, "HIDDEN")[1]
    elif name:
        require_choice("kind", cell.metadata.get("kind"), KINDS)
        points = cell.metadata.get("points")
        _require(isinstance(points, int | float) and points > 0, "Give the question `points`.")
        stub = "return ..." if f"def {name}(" in cell.source else f"{name} = ..."
        blank, regions = split(cell.source, CODE, "SOLUTION", f"{stub}  # your answer")
        _require(len(regions) == 1, "Mark the answer with one pair of solution markers.")
        master.problems.append(Problem(name, heading, dict(cell.metadata), cell.source, blank))
        master.steps.append(master.problems[-1])
        master.secrets += regions
        master.cells += [new_code_cell(blank), new_code_cell(f'exercise.check("{name}")')]
    else:
        regions = split(cell.source, CODE, "SOLUTION")[1]
        _require(not regions, "A cell with a solution needs `question`, `kind` and `points`.")
        _require("def check(" not in cell.source, "Tag the cell that defines `check` with `check`.")
        if "checks" in tags:
            _require(not master.shared, "Only one cell is tagged `checks`.")
            master.shared = cell.source
        elif not master.shared:
            master.preamble += f"{cell.source}\n"
        elif "figure" not in tags:
            master.steps.append(cell.source)
        master.cells.append(cell)


def _add_text(master: Master, cell: NotebookNode, heading: str) -> None:
    text, regions = split(cell.source, TEXT, "SOLUTION")
    _require(not re.search(r"^# (Mistake|Alternative)", text, re.M), "A mistake is left unmarked.")
    if name := cell.metadata.get("question"):
        require_choice("kind of text question", cell.metadata.get("kind"), ["written"])
        written = _written(name, heading, text, "\n".join(regions))
        master.written.append(written)
        master.secrets.append(written.model_answer)
        space = f"{YOUR_ANSWER.format(heading)}\n\n{PLACEHOLDER}"
        master.cells += [new_markdown_cell(written.prompt), new_markdown_cell(space)]
        return
    master.secrets += regions
    if text:
        master.cells.append(new_markdown_cell(re.sub(r"\n{3,}", "\n\n", text)))
    for region in regions:
        _require(master.problems, "An explanation follows its question.")
        problem = master.problems[-1]
        problem.explanation += VARIANT.sub("", region).strip()
        for comment, code in VARIANT.findall(region):
            label, _, hint = " ".join(re.sub(r"(?m)^#", "", comment).split()).partition(": ")
            if label.startswith("Mistake ") and hint:
                problem.mistakes.append((label.removeprefix("Mistake "), hint, code))
            else:
                _require(
                    label.startswith("Alternative"),
                    f"Start with `# Mistake name: hint` or `# Alternative`, not {label!r}.",
                )
                problem.alternatives.append(code)
        # Hints are for students to read.
        master.secrets[master.secrets.index(region)] = VARIANT.sub("", region)
        master.secrets += problem.alternatives


def _written(name: str, heading: str, text: str, solution: str) -> Written:
    advice = {line: " ".join(words.split()) for line, words in ADVICE.findall(solution)}
    rubric = [
        Line(line or str(place), float(points), " ".join(words.split()), advice.get(line, ""))
        for place, (_, points, line, words) in enumerate(RUBRIC.findall(text), 1)
    ]
    names, model_answer = {line.name for line in rubric}, ADVICE.sub("", solution).strip()
    _require(rubric, "A written question lists its rubric, in lines such as `- 1 point (name): …`.")
    _require(len(names) == len(rubric), "Each line of a rubric needs a name of its own.")
    _require(set(advice) <= names, "Advice must bear the name of a line of the rubric.")
    _require(model_answer, "A written question has a model answer between solution markers.")
    prompt = re.sub(r"\n{3,}", "\n\n", RUBRIC.sub(r"- \1: \4", text))
    return Written(name, heading, prompt, rubric, model_answer)


def _require_complete(master: Master) -> None:
    code = "\n".join(cell.source for cell in master.cells if cell.cell_type == "code")
    _require(SEED_LINE.search(code), "The line SEED = 2027 is missing.")
    _require(re.search(r'(?m)^STUDENT_ID = ""', code), 'The line STUDENT_ID = "" is missing.')
    _require(re.search(r"(?m)^data = ", master.shared), "A cell tagged `checks` must set `data`.")
    for what in "name", "title":
        found = [getattr(question, what) for question in (*master.problems, *master.written)]
        _require(len(set(found)) == len(found), f"Each question needs a {what} of its own.")
    for problem in master.problems:
        is_choice, name = problem.settings["kind"] == "choose", f"`{problem.name}`"
        _require(is_choice or "def check(" in problem.check, f"{name} has no check.")
        _require(problem.explanation, f"{name} has no explanation between solution markers.")
        _require(is_choice or problem.alternatives, f"{name} has no `# Alternative`.")
        _require(problem.mistakes, f"{name} has no `# Mistake name: hint`.")
        question = problem.question(hidden=True)
        _require(question.is_function or question.kind != "write", f"{name} must be a function.")
        _require(question.right not in question.hints, f"{name} lists its answer as a mistake.")
        for mistake, _, _ in problem.mistakes:
            known = is_choice or mistake in question.hints
            _require(known, f'The check of {name} never returns "{mistake}".')


def _require(condition: object, message: str) -> None:
    if not condition:
        raise InputError(message)
