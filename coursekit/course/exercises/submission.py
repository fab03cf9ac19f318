"""Reading a student's notebook by its content alone. No file name or metadata is relied on."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

from markdown_it import MarkdownIt

from coursekit.course.exercises.checks import FORMAT, PACKED, Checks
from coursekit.course.exercises.fences import mend
from coursekit.course.exercises.written import Written, answer_to
from coursekit.errors import InputError

MOST_BYTES = 50_000_000  # with outputs
MOST_TEXT = 1_000_000  # without them
MOST_CELLS = 1_000
NOT_A_NOTEBOOK = "It is not a notebook, or is damaged. Save it from JupyterLab as .md or .ipynb."
TOO_LARGE = (
    f"It is past the limit of {MOST_BYTES // 10**6} MB, {MOST_TEXT:,} characters of code and text "
    f"or {MOST_CELLS:,} cells."
)
ID = re.compile(r"""^STUDENT_ID *= *(?:["'“”‘’]([^"'“”‘’\n]{0,100})["'“”‘’]|(\w{1,100}))""", re.M)
SEED = re.compile(r"^SEED *= *(\d[\d_]{0,20}) *(?:#.*)?$", re.MULTILINE)
LATER_WORDING = re.compile(r"another data set like|exercise\.(quiz|practise)\(")
OPTIONS = re.compile(r"\A(?:---\n(?:.*\n)*?---\n|(?::\w.*\n)+)")

_unpacked = lru_cache(maxsize=32)(Checks.unpack)  # A whole class carries the same checks.


@dataclass(frozen=True)
class Submission:
    """The code cells of a notebook, and all of its text."""

    cells: list[str]
    text: str

    @property
    def code(self) -> str:
        return "\n".join(self.cells)

    @property
    def student_id(self) -> str:
        """The ID as typed, or nothing. A copy of the cell that was left blank does not count."""
        typed = ((quoted or bare).strip() for quoted, bare in ID.findall(self.code))
        return next(filter(None, typed), "")

    @property
    def seed(self) -> int | None:
        line = SEED.search(self.code)
        return int(line[1].replace("_", "")) if line else None

    def answer(self, name: str) -> str:
        """The cells in which the answer to a question is given."""
        return "\n\n".join(cell for cell in self.cells if answers(cell, name))

    def written(self, question: Written) -> str:
        """What the student wrote in answer to a written question."""
        title, titles = question.title, re.findall(r"(?m)^## (\d+\. .+)", self.text)
        # The checks can tell our headings from the student's, and know what a question was called.
        with suppress(InputError, AttributeError):
            checks = self.checks()
            titles, by_name = checks.titles, {name: old for old, name in checks.names.items()}
            title = by_name.get(question.name, title)
        return answer_to(title, self.text, titles, question.prompt)

    @property
    def version(self) -> int:
        """The exercise's format. Its wording decides, since checks can be lost or pasted in."""
        if LATER_WORDING.search(f"{self.text}\n{self.code}"):
            return FORMAT
        try:
            return 1 if self.checks().is_of_version_1 else FORMAT
        except InputError:
            return 1 if "so a classmate's numbers will" in self.text else FORMAT

    def checks(self) -> Checks:
        """The checks that the notebook carries. A student can edit them, so they give no marks."""
        if packed := PACKED.search(self.code):
            return _unpacked(packed[1])
        raise InputError(
            "It is not an exercise, or has lost the folded cell near the top that loads the "
            "checks. Copy that cell from a fresh exercise."
        )


def answers(cell: str, name: str) -> bool:
    """Whether a cell defines or assigns this name."""
    pattern = rf"(?m)^[ \t]*(def +{name}\b|{name} *(=(?!=)|:))"
    return name in cell and bool(re.search(pattern, cell))


def parse(content: bytes) -> Submission:
    """A notebook in either form, .ipynb or Markdown."""
    if len(content) > MOST_BYTES:
        raise InputError(TOO_LARGE)
    text = content.decode("utf-8-sig", errors="replace")
    cells, prose = _from_json(text) if text.lstrip().startswith("{") else _from_markdown(text)
    if not cells:
        raise InputError(NOT_A_NOTEBOOK)
    if len(cells) > MOST_CELLS or sum(map(len, [prose, *cells])) > MOST_TEXT:
        raise InputError(TOO_LARGE)
    return Submission([cell.strip("\n") for cell in cells], prose)


def _from_json(text: str) -> tuple[list[str], str]:
    import nbformat  # It takes a second to load, which no first cell should pay.

    try:
        notebook = json.loads(text)
        if "cells" not in notebook:  # an older format; a current one needs no metadata to be read
            notebook = nbformat.convert(nbformat.reader.reads(text), 4)
        cells = [
            (cell["cell_type"] == "code", "\n".join("".join(cell["source"]).splitlines()))
            for cell in notebook["cells"]
        ]
    except Exception:  # nbformat has no one error for JSON of the wrong shape
        raise InputError(NOT_A_NOTEBOOK) from None
    prose = "\n\n".join(source for is_code, source in cells if not is_code)
    return [source for is_code, source in cells if is_code], prose


def _from_markdown(text: str) -> tuple[list[str], str]:
    if "```" not in text:
        raise InputError(NOT_A_NOTEBOOK)
    if len(text) > MOST_TEXT:
        raise InputError(TOO_LARGE)
    lines = mend(text).splitlines()
    # Plain Markdown, which Jupytext can also write, has no {code-cell}.
    opener = "{code-cell}" if "{code-cell}" in text else "python"
    cells = []
    for token in MarkdownIt().disable(["inline", "html_block"]).parse("\n".join(lines)):
        if token.type == "fence" and token.map and token.info.strip().startswith(opener):
            cells.append(OPTIONS.sub("", token.content))
            lines[slice(*token.map)] = [""] * (token.map[1] - token.map[0])
    return cells, "\n".join(line for line in lines if not line.startswith("+++"))
