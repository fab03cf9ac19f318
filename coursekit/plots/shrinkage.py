"""Pictures of a model being mended: by a penalty, or by recalibration."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from coursekit.plots.canvas import axes, plain
from coursekit.plots.marks import REFERENCE
from coursekit.plots.validation import ABOVE

NAMED = 7  # paths that get a colour and a name; the rest are grey


def path(slopes: pd.DataFrame, penalty: float, ax: Axes | None) -> Axes:
    ax = axes(ax)
    largest = np.argsort(-slopes.abs().mean().to_numpy(), kind="stable")
    if len(largest) > NAMED:
        ax.plot(slopes.index, slopes.iloc[:, largest[NAMED:]], color="0.8", linewidth=1)
    lines = [ax.plot(slopes.index, slopes.iloc[:, j])[0] for j in largest[:NAMED]]
    ax.axhline(0, color="grey", linestyle=":", linewidth=1)
    lines.append(ax.axvline(penalty, **REFERENCE))
    ax.set(xscale="log", xlabel="penalty", ylabel="coefficient per SD of its column", xmargin=0.01)
    names = [*map(plain, slopes.columns[largest[:NAMED]]), f"penalty {penalty:.3g}"]
    ax.legend(lines, names, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    return ax


def scores(table: pd.DataFrame, metric: str, marks: dict[str, float], ax: Axes | None) -> Axes:
    ax, score, se = axes(ax), table["score"], table["se"]
    ax.fill_between(table.index, score - se, score + se, color="C0", alpha=0.2, linewidth=0)
    ax.plot(table.index, score, color="C0", label="score ± 1 SE")
    for (name, penalty), colour, style in zip(
        marks.items(), ["C3", "C2"], ["--", ":"], strict=False
    ):
        ax.axvline(penalty, color=colour, linestyle=style, label=f"{name}: {penalty:.3g}")
    ax.set(xscale="log", xlabel="penalty", ylabel=f"cross-validated {plain(metric)}", xmargin=0.01)
    ax.legend(**ABOVE)
    return ax


def recalibration(
    observed: np.ndarray, predicted: np.ndarray, corrected: np.ndarray, ax: Axes | None
) -> Axes:
    ax, order = axes(ax, (5.2, 4.4)), predicted.argsort(kind="stable")
    tenths = np.array_split(order, min(10, len(order)))
    ends = predicted[order[[0, -1]]]
    ax.plot(ends, ends, **REFERENCE, label="no correction")
    ax.plot(predicted[order], corrected[order], color="C1", label="recalibrated")
    means = ([values[rows].mean() for rows in tenths] for values in (predicted, observed))
    ax.plot(*means, "o", color="C0", label="observed, by tenth")
    ax.set(xlabel="prediction before recalibration", ylabel="outcome")
    ax.legend(**ABOVE)
    return ax
