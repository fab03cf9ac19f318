"""What every plot starts from: its axes, the names along them, and the place of its legend."""

from collections.abc import Iterable
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import FigureBase
from matplotlib.gridspec import GridSpecBase

ABOVE: dict = {"loc": "lower left", "bbox_to_anchor": (0, 1), "ncols": 4, "frameon": False}
BESIDE: dict = {"loc": "upper left", "bbox_to_anchor": (1, 1), "frameon": False}
LETTERS_PER_INCH = 13


def axes(ax: Axes | None = None, figsize: tuple[float, float] | None = None) -> Axes:
    """The axes to draw on: those given, or new ones."""
    return plt.subplots(figsize=figsize, layout="constrained")[1] if ax is None else ax


def grid(
    down: int, across: int, ax: Axes | None, figsize: tuple[float, float], **gaps: float
) -> tuple[FigureBase, GridSpecBase]:
    """Places for panels, in a new figure or instead of the axes given."""
    if ax is None or not (place := ax.get_subplotspec()):
        figure = plt.figure(figsize=figsize, layout="constrained")
        return figure, figure.add_gridspec(down, across, **gaps)
    owner = ax.figure
    ax.remove()
    return owner, place.subgridspec(down, across)


def plain(text: object) -> str:
    """A user's label, kept from being read as math."""
    return str(text).replace("$", r"\$")


def short(names: Iterable[object], longest: int) -> list[str]:
    """Plain labels. Long ones lose their middles, and if that makes two alike all are numbered."""
    whole, half = [str(name) for name in names], longest // 2
    cut = [name if len(name) <= longest else f"{name[:half]}…{name[1 - half :]}" for name in whole]
    if len(set(cut)) < len(set(whole)):
        cut = [f"{number}. {name}" for number, name in enumerate(cut, start=1)]
    return [plain(name) for name in cut]


def names_down(ax: Axes, names: Iterable[object], longest: int = 40) -> None:
    """Name the places 0, 1, 2, ... from the top of the vertical axis."""
    labels = short(names, longest)
    ax.set_yticks(range(len(labels)), labels)
    ax.set_ylim(len(labels) - 0.5, -0.5)


def names_across(ax: Axes, names: Iterable[object]) -> None:
    """Name the places along the horizontal axis: level, slanted or upright, as there is room."""
    names, room = list(names), int(LETTERS_PER_INCH * ax.bbox.width / ax.figure.dpi)
    labels, turn = short(names, min(max(room * 3 // 5, 14), 40)), 0
    if 4 * len(labels) > room:
        labels, turn = short(names, 16), 90
    elif len(labels) * max(map(len, labels)) > room:
        turn = 30
    every = 2 * len(labels) // (room + 1) + 1  # An upright name is two letters wide.
    side = "right" if turn == 30 else "center"
    ax.set_xticks(range(len(labels))[::every], labels[::every], rotation=turn, ha=side)
    ax.set_xlim(-0.5, len(labels) - 0.5)


def left_out(values: Any) -> str:
    """Words to add to an axis's label, if some of the values cannot be drawn."""
    count = np.sum(~np.isfinite(np.asarray(values, float)))
    return f" ({count:,} not finite, and not shown)" if count else ""
