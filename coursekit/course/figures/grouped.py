"""A small table as groups of bars, for a slide."""

import textwrap

import matplotlib.pyplot as plt
import pandas as pd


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
        ax.axhline(target, color="black", linestyle="--", linewidth=1.2)
    ax.set(xlabel="", ylabel=label, yticks=[], ymargin=0.15)
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1))
