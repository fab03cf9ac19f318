"""Pictures of cross-validated scores."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from coursekit.plots.canvas import ABOVE, axes, left_out, names_across, plain
from coursekit.plots.marks import band


def folds(scores: pd.Series, score: float, se: float, ax: Axes | None) -> Axes:
    ax = axes(ax)
    size = 6 if len(scores) <= 100 else 2
    ax.plot(scores.index + 1, scores, "o", color="C1", markersize=size, label="one fold")
    ax.axhline(score, color="C0", label=f"all folds: {score:.4g}")
    if np.isfinite(se):
        ax.axhspan(score - se, score + se, color="C0", alpha=0.15, linewidth=0, label="± 1 SE")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.set(xlabel=f"fold{left_out(scores)}", ylabel=plain(scores.name))
    ax.legend(**ABOVE)
    return ax


def comparison(
    table: pd.DataFrame, by_fold: pd.DataFrame, metric: str, marked: Any, mark: str, ax: Axes | None
) -> Axes:
    """Each model's `score` and `se`, and its score in each fold. One model is marked."""
    ax, names, scores, errors = axes(ax), list(table.index), table["score"], table["se"]
    x = np.arange(len(names))
    if len(by_fold) <= 50:  # more would hide the scores, and single rows would set the scale
        lines = ax.plot(x, by_fold.T.to_numpy(), ".-", color="grey", alpha=0.3, linewidth=0.7)
        lines[0].set_label("one fold")
    ax.errorbar(x, scores, errors, fmt="o", color="C0", capsize=3, label="score ± 1 SE", zorder=3)
    at = names.index(marked)
    ax.plot(at, scores.iloc[at], "D", color="C3", markersize=8, label=mark, zorder=4)
    names_across(ax, names)
    ax.set_ylabel(f"cross-validated {plain(metric)}")
    ax.legend(**ABOVE)
    return ax


def score_curve(table: pd.DataFrame, metric: str, ax: Axes | None) -> Axes:
    ax, numeric = axes(ax), table.index.dtype.kind in "iuf"
    table = table.sort_index() if numeric else table
    x = table.index.to_numpy() if numeric else np.arange(len(table))
    low, high = table["validation"] - table["se"], table["validation"] + table["se"]
    ax.plot(x, table["training"], "s-", color="C0", markersize=4, label="training")
    ax.plot(x, table["validation"], "o-", color="C1", markersize=5, label="validation ± 1 SE")
    band(ax, x, low, high, "C1")
    if not numeric:
        names_across(ax, table.index)
    elif x[0] > 0 and x[-1] > 10 * np.median(x):  # Most of the points would huddle at the left.
        ax.set_xscale("log")
    elif table.index.dtype.kind != "f":
        ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.set(xlabel=plain(table.index.name or ""), ylabel=plain(metric))
    ax.legend(**ABOVE)
    return ax
