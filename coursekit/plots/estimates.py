"""Pictures of estimates and their uncertainty."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from coursekit.columns import named_column
from coursekit.plots.canvas import ABOVE, axes, names_across, names_down, plain
from coursekit.plots.marks import histogram


def intervals(table: pd.DataFrame, label: str, ax: Axes | None, null: float | None = None) -> Axes:
    """A line from `lower` to `upper` for each row, with a point at its `estimate` if it has one."""
    ax, y = axes(ax, (7, 1.2 + 0.35 * len(table))), np.arange(len(table))
    if null is not None:
        ax.axvline(null, color="grey", linestyle=":", linewidth=1)
    ax.hlines(y, table["lower"], table["upper"], color="C0")
    if "estimate" in table:
        ax.plot(table["estimate"], y, "o", color="C0")
    else:  # Without a mark at each end, a narrow interval would not show.
        ax.plot(table[["lower", "upper"]].to_numpy(), y, "|", color="C0", markersize=9)
    known = np.isfinite(table.filter(["estimate", "lower", "upper"]).to_numpy(float))
    # A row is noted if it would show nothing, or less than the others do.
    for row in y[~known.any(axis=1) | (known < known.any(axis=0)).any(axis=1)]:
        ax.text(0.4, row, "infinite or undefined", va="center", transform=ax.get_yaxis_transform())
    names_down(ax, table.index)
    ax.set_xlabel(plain(label))
    return ax


def replicates(
    values: np.ndarray, estimate: float, ends: list, name: Any, interval: str, ax: Axes | None
) -> Axes:
    ax = axes(ax)
    histogram(ax, values, 50, "resamples", alpha=0.75)
    ax.axvline(estimate, color="black", label="estimate")
    for end, label in zip(ends, [interval, None], strict=True):
        ax.axvline(end, color="C3", linestyle=":", linewidth=2, label=label)
    ax.set_xlabel(f"{plain(name)} in a resample")
    ax.legend(**ABOVE)
    return ax


def dots(estimates: pd.Series, ax: Axes | None) -> Axes:
    ax, y = axes(ax, (7, 1.2 + 0.28 * len(estimates))), np.arange(len(estimates))
    ax.plot(estimates, y, "o", color="C0", markersize=8)
    for row, value in enumerate(estimates):
        ax.annotate(f"{value:.4g}", (value, row), (8, 0), textcoords="offset points", va="center")
    names_down(ax, estimates.index.str.replace("_", " "))
    ax.set(xlabel=plain(estimates.name), xmargin=0.15)
    return ax


def prediction_bands(
    table: pd.DataFrame, new: pd.DataFrame, level: float, x: str | None, ax: Axes | None
) -> Axes:
    ax = axes(ax)
    varying = [name for name in new if new[name].nunique() > 1]
    if x is None and len(varying) == 1 and new[varying[0]].dtype.kind in "iuf":
        x = varying[0]
    along = np.arange(len(new)) if x is None else named_column(new, x).to_numpy(float)
    order = along.argsort()
    along, table = along[order], table.iloc[order]
    as_bands = x is not None and len(new) > 5
    for low, high, colour, width, label in [
        ("lower", "upper", "C1", 2, f"new observation, {100 * level:g}%"),
        ("mean_lower", "mean_upper", "C0", 6, f"mean, {100 * level:g}%"),
    ]:
        if table[low].isna().all():
            continue
        if as_bands:
            ax.fill_between(
                along, table[low], table[high], color=colour, alpha=0.3, lw=0, label=label
            )
        else:
            ax.vlines(along, table[low], table[high], color=colour, linewidth=width, label=label)
    style = "-" if as_bands else "o"
    ax.plot(along, table["prediction"], style, color="black", ms=4, label="prediction")
    if x is None and len(new) <= 20:
        names_across(ax, table.index)
    ax.set(xlabel="new row" if x is None else plain(x), ylabel="response")
    ax.legend(**ABOVE)
    return ax
