"""Plain charts that several lectures draw."""

import textwrap
from collections.abc import Collection, Mapping

import matplotlib.pyplot as plt
import pandas as pd

from coursekit.plots.canvas import BESIDE
from coursekit.plots.marks import TRUTH


def bars(
    values: Mapping[str, float],
    label: str,
    form: str = "{:.0%}",
    marked: Collection[str] = (),
    target: float | None = None,
) -> None:
    """A bar for each name, with its value written in `form`, and a dashed line at any `target`.

    The bars that are named in `marked` are orange.
    """
    names, lengths = zip(*values.items(), strict=True)
    _, ax = plt.subplots(figsize=(7, 0.6 + 0.36 * len(names)))
    ax.barh(names, lengths, 0.7, color=["C1" if name in marked else "C0" for name in names])
    if target is not None:
        ax.axvline(target, **TRUTH)
    # In a column of their own, the values cannot run into the line.
    column = ax.secondary_yaxis("right")
    column.set_yticks(range(len(names)), [form.format(length) for length in lengths])
    column.spines["right"].set_visible(False)
    column.tick_params(length=0, labelcolor="black")
    ax.tick_params(axis="y", length=0, labelcolor="black")
    ax.locator_params(axis="x", nbins=6, steps=[1, 2, 5, 10])  # No tick should need rounding.
    ax.xaxis.set_major_formatter(lambda value, _: form.format(value))
    ax.set_xlabel(label)
    ax.invert_yaxis()


def grouped_bars(
    table: pd.DataFrame, label: str, form: str = "{:.0%}", target: float | None = None
) -> None:
    """A group of upright bars for each row, with values in `form`, and a line at any `target`."""
    _, ax = plt.subplots(figsize=(7.25, 2.6))
    table.rename(lambda name: textwrap.fill(name, 18)).plot.bar(ax=ax, rot=0, width=0.85)
    backing = {"facecolor": "white", "edgecolor": "none", "pad": 0}  # hides the line behind a value
    for column in ax.containers:
        ax.bar_label(column, fmt=form, padding=3, bbox=backing)  # type: ignore[arg-type]
    if target is not None:
        ax.axhline(target, **TRUTH)
    ax.set(xlabel="", ylabel=label, yticks=[], ymargin=0.15)
    ax.legend(**BESIDE)
