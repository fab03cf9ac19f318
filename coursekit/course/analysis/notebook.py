"""The procedure as a notebook, for its reader to run and to change."""

import inspect
from pprint import pformat
from typing import Any

from nbformat.v4 import new_code_cell, new_markdown_cell

from coursekit.course.analysis import procedure, steps
from coursekit.course.analysis.plan import Plan
from coursekit.course.cells import as_ipynb

OPENING = """\
# The analysis, step by step

This is the code that produced the report's figures. To see them, choose *Run All Cells*. It is
yours to change, and `coursekit analyze` will not overwrite your changes.

The settings come first. They follow from an inspection of the table, which the report describes."""
STYLE = "from coursekit.course.notebook import use_style\n\nuse_style()"


def write(plan: Plan, path: str, reading: dict[str, Any]) -> bytes:
    """The file. `path` and `reading` are the arguments of `read_table`."""
    cells, known = [], {"table"}
    settings: dict[str, Any] = {}
    for step in procedure.steps(plan):
        settings |= {name: getattr(plan, name) for name in steps.needs(step) if name not in known}
        known.add(steps.gives(step))
        cells += [new_markdown_cell(inspect.getdoc(step)), new_code_cell(steps.body(step))]
    # A user's text goes only into code, and only as a literal.
    options = "".join(f", {name}={value!r}" for name, value in reading.items())
    lines = [f"{name} = {_literal(value)}" for name, value in settings.items()]
    cells[:0] = [
        new_markdown_cell(OPENING),
        new_code_cell(f"{procedure.IMPORTS}\n{STYLE}"),
        new_code_cell("\n".join([*lines, "", f"table = ck.read_table({path!r}{options})"])),
    ]
    return as_ipynb(cells)


def _literal(value: Any) -> str:
    return (
        pformat(value, compact=True, sort_dicts=False) if isinstance(value, dict) else repr(value)
    )
