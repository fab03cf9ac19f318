"""Marks that plots share: clouds of rows, their labels, counts, trends and headings."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patheffects import withStroke
from numpy.typing import ArrayLike

from coursekit.plots.canvas import left_out, short

REFERENCE: dict[str, Any] = {"color": "black", "linestyle": "--", "linewidth": 1}
TRUTH: dict[str, Any] = REFERENCE | {"linewidth": 1.2}


def cloud(ax: Axes, x: np.ndarray, y: np.ndarray, color: str = "C0", solid: bool = False) -> None:
    """Every row: smaller the more there are, and unless `solid` fainter, so that density shows."""
    crowd = max(len(x), 100) / 100
    size = max(5 / crowd**0.2, 3 if solid else 1.8)
    alpha = 0.75 if solid else max(0.75 / crowd**0.22, 0.15)
    ax.plot(x, y, "o", color=color, ms=size, alpha=alpha, mew=0, rasterized=len(x) > 2000)


def name_rows(
    ax: Axes, x: np.ndarray, y: np.ndarray, labels: Iterable[object], longest: int = 24
) -> None:
    """Mark and label a few rows, moving each label clear of those before it."""
    ax.plot(x, y, "o", color="C3", markersize=4.5)
    ax.autoscale_view()
    box = ax.get_window_extent()
    width, height = np.array(box.size) * 72 / ax.figure.dpi
    taken: list[tuple[float, float, float]] = []
    for point, text in zip(np.column_stack([x, y]), short(labels, longest), strict=True):
        if not np.isfinite(point).all():
            continue
        across, up = ax.transAxes.inverted().transform(ax.transData.transform(point))
        side, length = (-1 if across > 0.6 else 1), 5 * len(text) + 6
        centre, lift = across * width + side * (5 + length / 2), 0.0
        while any(
            abs(centre - c) < (length + other) / 2 and abs(up * height + lift - level) < 10
            for c, other, level in taken
        ):
            lift += -5 if up > 0.5 else 5
        taken.append((centre, length, up * height + lift))
        ax.annotate(
            text,
            tuple(point),
            (side * (9 if lift else 5), lift),
            textcoords="offset points",
            ha="left" if side > 0 else "right",
            va="center",
            fontsize=8.5,
            color="C3",
            path_effects=[withStroke(linewidth=2, foreground="white")],
            arrowprops={"arrowstyle": "-", "color": "C3", "linewidth": 0.5} if lift else None,
        ).set_in_layout(False)


def histogram(ax: Axes, values: np.ndarray, bins: int, unit: str, **style: Any) -> None:
    """Count the finite values in bins, or by a spike at each if bins would lump so few unevenly."""
    finite = values[np.isfinite(values)]
    scale = np.abs(finite).max(initial=0) or 1
    spikes, counts = np.unique((finite / scale).round(12), return_counts=True)
    if len(spikes) <= min(100, (len(finite) + 1) / 2):
        ax.vlines(spikes * scale, 0, counts, color="C0", linewidth=3, **style)
    else:
        ax.hist(finite, bins, color="C0", **style)
    ax.set(ylabel=unit + left_out(values), ylim=(0, None))


def band(ax: Axes, x: ArrayLike, lower: ArrayLike, upper: ArrayLike, color: str = "0.5") -> None:
    ax.fill_between(x, lower, upper, color=color, alpha=0.22, linewidth=0, zorder=1)


def trend(ax: Axes, curve: pd.DataFrame) -> None:
    band(ax, curve.x, curve.lower, curve.upper, "C1")
    ax.plot(curve.x, curve.y, color="C1", linewidth=2)


def heading(ax: Axes, title: str, hint: str, x_label: str = "", y_label: str = "") -> Axes:
    """A title, a line under it on how to read the picture, and the names of the axes."""
    title, x_label, y_label = (short([text], 60)[0] for text in (title, x_label, y_label))
    ax.set_title(title, loc="left", pad=17, fontsize=11, fontweight="bold")
    ax.annotate(
        hint, (0, 1), (0, 5), "axes fraction", "offset points", fontsize=8.5, color="0.3"
    ).set_in_layout(False)
    ax.set(xlabel=x_label, ylabel=y_label)
    return ax


def blank(ax: Axes, title: str, reason: str) -> Axes:
    """A panel that says why it has nothing to show."""
    ax.text(0.5, 0.5, reason, ha="center", va="center", color="0.3", transform=ax.transAxes)
    ax.set(xticks=[], yticks=[])
    return heading(ax, title, "")
