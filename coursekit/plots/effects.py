"""Pictures of what a model says about its predictors."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import FigureBase
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter

from coursekit.plots.canvas import axes, grid, names_across, short
from coursekit.plots.estimates import intervals
from coursekit.plots.marks import band


def ratios(table: pd.DataFrame, label: str, ax: Axes | None) -> Axes:
    """Ratios on a log scale, where a half and a double lie equally far from 1."""
    table = table.where(np.isfinite(table) & (table > 0)).rename(columns={"ratio": "estimate"})
    ax = intervals(table, label, ax, null=1)
    ax.set_xscale("log")
    low, high = ax.get_xlim()
    if high < 5 * low:
        ax.xaxis.set_major_locator(MaxNLocator(6))
    elif high < 1000 * low:
        ax.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    ax.xaxis.set_major_formatter("{x:g}")
    ax.xaxis.set_minor_formatter(NullFormatter())
    return ax


def effect(
    table: pd.DataFrame, seen: np.ndarray | None, labels: tuple[str, str], ax: Axes | None
) -> Axes:
    """A curve with a band, over a rug of the values `seen`; or else a point for each level."""
    ax = axes(ax)
    if seen is None:
        places = np.arange(len(table))
        ax.vlines(places, table["lower"], table["upper"], color="C0")
        ax.plot(places, table["prediction"], "o", color="C0")
        names_across(ax, table["value"])
    else:
        x = table["value"].astype(float)
        band(ax, x, table["lower"], table["upper"], "C0")
        ax.plot(x, table["prediction"], color="C0")
        foot = ax.get_xaxis_transform()
        ax.plot(seen, np.full(len(seen), 0.02), "|", color="0.4", alpha=0.5, transform=foot)
    ax.set(xlabel=short(labels[:1], 36)[0], ylabel=short(labels[1:], 36)[0])
    return ax


def panels(count: int, ax: Axes | None) -> tuple[FigureBase, list[Axes]]:
    """Room for so many panels on one scale, in a new figure or in the place of the axes given."""
    across = 2 if count == 4 else min(count, 3)
    down = -(-count // across)
    figure, places = grid(down, across, ax, (max(2.9 * across, 6), 2.7 * down))
    first = figure.add_subplot(places[0])
    return figure, [first, *(figure.add_subplot(places[k], sharey=first) for k in range(1, count))]
