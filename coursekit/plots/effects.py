"""Pictures of what a model says about its predictors."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import FigureBase
from matplotlib.gridspec import GridSpecBase
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter

from coursekit.plots.canvas import axes, plain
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
        places, names = np.arange(len(table)), [plain(value) for value in table["value"]]
        ax.vlines(places, table["lower"], table["upper"], color="C0")
        ax.plot(places, table["prediction"], "o", color="C0")
        ax.set_xticks(places, names, rotation=90 if sum(map(len, names)) > 28 else 0)
        ax.set_xlim(-0.6, len(table) - 0.4)
    else:
        x = table["value"].astype(float)
        band(ax, x, table["lower"], table["upper"], "C0")
        ax.plot(x, table["prediction"], color="C0")
        foot = ax.get_xaxis_transform()
        ax.plot(seen, np.full(len(seen), 0.02), "|", color="0.4", alpha=0.5, transform=foot)
    ax.set(xlabel=plain(labels[0]), ylabel=plain(labels[1]))
    return ax


def panels(count: int, ax: Axes | None) -> tuple[FigureBase, list[Axes]]:
    """Room for so many panels on one scale, in a new figure or in the place of the axes given."""
    across = 2 if count == 4 else min(count, 3)
    down = -(-count // across)
    figure: FigureBase
    grid: GridSpecBase
    if ax is not None and (place := ax.get_subplotspec()):
        figure, grid = ax.figure, place.subgridspec(down, across)
        ax.remove()
    else:
        figure = plt.figure(figsize=(max(2.9 * across, 6), 2.7 * down), layout="constrained")
        grid = figure.add_gridspec(down, across)
    first = figure.add_subplot(grid[0])
    return figure, [first, *(figure.add_subplot(grid[k], sharey=first) for k in range(1, count))]
