"""Running the steps of the procedure. What one returns, later ones ask for by name."""

import inspect
import textwrap
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import pandas as pd

from coursekit.course.analysis import procedure
from coursekit.course.analysis.plan import Plan
from coursekit.errors import StatisticalWarning


def run(plan: Plan, table: pd.DataFrame) -> dict[str, Any]:
    """The result of each step, under the name that it has in the notebook."""
    found: dict[str, Any] = {"table": table}
    for step in procedure.steps(plan):
        arguments = [found[name] if name in found else getattr(plan, name) for name in needs(step)]
        found[gives(step)] = step(*arguments)
    return found


def needs(step: procedure.Step) -> list[str]:
    return list(inspect.signature(step).parameters)


def gives(step: procedure.Step) -> str:
    return body(step).rpartition("\n")[2]


@cache
def body(step: procedure.Step) -> str:
    """The step as a notebook's cell, which shows its last line where a function returns it."""
    code = textwrap.dedent(inspect.getsource(step).split('"""')[2]).strip()
    return "".join(code.rsplit("return ", 1))


@contextmanager
def cautions() -> Iterator[list[str]]:
    """Collect the library's cautions. Other warnings, such as of a missing glyph, are dropped."""
    said: list[str] = []
    with warnings.catch_warnings(record=True, action="always") as caught:
        yield said
    said += dict.fromkeys(str(w.message) for w in caught if w.category is StatisticalWarning)
