"""Carrying a student's work from one version of an exercise into the next."""

import difflib
import re
from collections import defaultdict
from itertools import pairwise

import jupytext
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

from coursekit.course.edition import SEED_LINE
from coursekit.course.exercises.checks import PACKED, Checks
from coursekit.course.exercises.fences import mend
from coursekit.course.exercises.generate import as_text, cell_mark
from coursekit.course.exercises.submission import ID, Submission, answers, parse
from coursekit.course.exercises.written import (
    HEADING,
    MARKER,
    PLACEHOLDER,
    answer_to,
    unnumbered,
)

QUIZ_CALL = re.compile(r'exercise\.quiz\("\w+"')
UNFILLED = re.compile(r"(return|=) \.\.\.  # your answer|, \.\.\.\)$")
BLANK = re.compile(r"(def \w+\(.*\):\s+return|\w+ =) \.\.\.  # your answer")


def carry(old: bytes, new: str) -> str:
    """Put the ID, the answers and the added cells of an `old` notebook into the `new` exercise.

    `old` may be of any version, as Markdown or .ipynb. Raises `InputError` if it is no exercise.
    An answer that `new` already holds is kept.
    """
    before, after = parse(old), parse(new.encode())
    notebook = jupytext.reads(new, "md:myst")
    ours = notebook.cells
    added, replaced = _added_cells(_cells(old), ours, before.checks(), after.checks())
    _carry_written(before, ours, after.checks())
    for cell in ours:
        if cell.cell_type == "code" and ID.search(cell.source):
            cell.source = _first_cell(cell.source, before)
    notebook.cells = [
        cell
        for place, own in enumerate(ours)
        for cell in [*([] if place in replaced else [own]), *added[place]]
    ]
    return mend(as_text(notebook))


def _cells(content: bytes) -> list[NotebookNode]:
    text = content.decode("utf-8-sig", errors="replace")
    is_json = text.lstrip().startswith("{")
    return (
        jupytext.reads(text, "ipynb") if is_json else jupytext.reads(mend(text), "md:myst")
    ).cells


def _added_cells(
    theirs: list[NotebookNode], ours: list[NotebookNode], old: Checks, new: Checks
) -> tuple[dict[int, list[NotebookNode]], set[int]]:
    """The student's own cells, by which of ours each follows, and the blanks that they replace."""
    sources = [cell.source.strip() for cell in ours]
    prose = [cell.source for cell in ours if cell.cell_type == "markdown"]
    headings = {unnumbered(h): at for at, text in enumerate(sources) for h in _headings(ours[at])}
    known = {*headings, *map(unnumbered, old.titles)}
    added: dict[int, list[NotebookNode]] = defaultdict(list)
    replaced, place, is_written = set(), 0, False
    for cell in theirs:
        source, is_code = cell.source.strip(), cell.cell_type == "code"
        if titles := [title for title in map(unnumbered, _headings(cell)) if title in known]:
            place = headings.get(titles[-1], place)
            is_written = titles[-1] in map(unnumbered, old.written.keys() & _still(old, new))
        elif source in sources:
            place = sources.index(source)
        elif not source or cell_mark(source) in old.given:
            continue
        elif not is_code:
            # Version 1 does not list its cells, so text much like ours is taken for ours.
            is_ours = old.format == 1 and difflib.get_close_matches(source, prose)
            added[place] += [] if is_ours or is_written else [new_markdown_cell(source)]
        elif not (PACKED.search(source) or ID.search(source) or BLANK.fullmatch(source)):
            if (own := _cell_for(source, sources, new)) is not None:
                place = own
                if not UNFILLED.search(sources[own]):
                    continue
                replaced.add(own)
            is_check = re.fullmatch(r'exercise\.check\("\w+"\)', source)
            added[place] += [] if is_check else [new_code_cell(source)]
    return added, replaced


def _headings(cell: NotebookNode) -> list[str]:
    return HEADING.findall(cell.source) if cell.cell_type == "markdown" else []


def _cell_for(source: str, sources: list[str], checks: Checks) -> int | None:
    """The place of the cell that this one fills in, if it does."""
    quiz = QUIZ_CALL.match(source)
    names = [question.name for question in checks.questions if answers(source, question.name)]
    for place, ours in enumerate(sources):
        is_theirs = cell_mark(ours) not in checks.given or UNFILLED.search(ours)
        is_answer = is_theirs and any(answers(ours, name) for name in names)
        if is_answer or (quiz and ours.startswith(quiz[0])):
            return place
    return None


def _still(old: Checks, new: Checks) -> dict[str, str]:
    """The new heading of each written question that is still asked, by its old heading."""
    return {
        before: after
        for before in old.written
        for after, name in new.names.items()
        if old.names.get(before) == name or unnumbered(before) == unnumbered(after)
    }


def _carry_written(before: Submission, ours: list[NotebookNode], new: Checks) -> None:
    old = before.checks()
    titles = {after: title for title, after in _still(old, new).items()}
    for prompt, cell in pairwise(ours):
        if (marker := MARKER.match(cell.source)) and marker[1] in titles:
            text = answer_to(titles[marker[1]], before.text, old.titles, prompt.source)
            cell.source = cell.source.replace(PLACEHOLDER, text or PLACEHOLDER)


def _first_cell(source: str, before: Submission) -> str:
    """Our first cell, with the student's ID and any lines that they added to theirs."""
    theirs = next((cell for cell in before.cells if ID.search(cell)), "")
    extra = [
        line
        for line in theirs.splitlines()
        if line not in source.splitlines() and not (ID.match(line) or SEED_LINE.match(line))
    ]
    with_id = source.replace('STUDENT_ID = ""', f'STUDENT_ID = "{before.student_id}"')
    return "\n".join([with_id, *extra])
