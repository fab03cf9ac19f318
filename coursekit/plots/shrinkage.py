"""Pictures of a model being mended: by a penalty, or by recalibration."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from coursekit.plots.canvas import ABOVE, BESIDE, axes, plain, short
from coursekit.plots.marks import REFERENCE, band

NAMED = 7  # So many of the largest slopes get a colour and a name. The rest are grey.


def path(slopes: pd.DataFrame, penalty: float, ax: Axes | None) -> Axes:
    ax = axes(ax)
    sizes, in_use = slopes.abs(), np.abs(slopes.index.to_numpy() - penalty).argmin()
    largest = np.lexsort([-sizes.mean(), -sizes.iloc[in_use]])  # Zeros go by the rest of the path.
    if len(largest) > NAMED:
        ax.plot(slopes.index, slopes.iloc[:, largest[NAMED:]], color="0.8", linewidth=1)
    lines = [ax.plot(slopes.index, slopes.iloc[:, j])[0] for j in largest[:NAMED]]
    ax.axhline(0, color="grey", linestyle=":", linewidth=1)
    lines.append(ax.axvline(penalty, **REFERENCE))
    ax.set(xscale="log", xlabel="penalty", ylabel="coefficient per SD of its column", xmargin=0.01)
    names = [*short(slopes.columns[largest[:NAMED]], 28), f"penalty {penalty:.3g}"]
    ax.legend(lines, names, **BESIDE)
    return ax


def scores(table: pd.DataFrame, metric: str, marks: dict[str, float], ax: Axes | None) -> Axes:
    ax, score, se = axes(ax), table["score"], table["se"]
    band(ax, table.index, score - se, score + se, "C0")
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
    ax, order = axes(ax, (6.2, 4.4)), predicted.argsort()
    # Equal predictions share a tenth, or the order of the rows would show as a pattern.
    tenth = 10 * predicted[order].searchsorted(predicted) // len(order)
    means = pd.DataFrame({"x": predicted, "y": observed}).groupby(tenth).mean()
    ends = predicted[order[[0, -1]]]
    ax.plot(ends, ends, **REFERENCE, label="no correction")
    ax.plot(predicted[order], corrected[order], color="C1", label="recalibrated")
    ax.plot(means.x, means.y, "o", color="C0", label="observed, by tenth")
    ax.set(xlabel="prediction before recalibration", ylabel="outcome")
    ax.legend(**ABOVE)
    return ax
