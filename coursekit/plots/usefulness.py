"""Pictures of whether a model's predictions can be trusted, and are worth acting on."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from coursekit.plots.canvas import ABOVE, BESIDE, axes, short
from coursekit.plots.marks import REFERENCE, band


def calibration(curve: pd.DataFrame, predicted: np.ndarray, ax: Axes | None) -> Axes:
    ax, x = axes(ax, (6.2, 4.4)), curve.index.to_numpy()
    ax.plot(x, x, **REFERENCE, label="perfect")
    if "apparent" in curve:
        ax.plot(x, curve["apparent"], color="C1", linewidth=1.2, label="apparent")
    main, name = ("corrected",) * 2 if "corrected" in curve else ("estimate", "observed")
    band(ax, x, curve["lower"], curve["upper"], "C0")
    ax.plot(x, curve[main], color="C0", label=f"{name}, with 95% band")
    counts, edges = np.histogram(predicted, 50, (x[0], x[-1]))
    heights, floor = 0.08 * counts / counts.max(), ax.get_xaxis_transform()
    ax.vlines((edges[:-1] + edges[1:]) / 2, 0, heights, color="0.6", transform=floor)
    ax.set(xlabel="prediction (the spikes count the rows)", ylabel="mean outcome", ymargin=0.1)
    ax.legend(**ABOVE)
    return ax


def instability(table: pd.DataFrame, ax: Axes | None) -> Axes:
    ax, table = axes(ax, (5.2, 4.4)), table.sort_values("predicted").iloc[:: len(table) // 2000 + 1]
    x, alpha = table["predicted"], max(min(100 / len(table), 0.6), 0.15)
    ax.vlines(x, table["lower"], table["upper"], color="C0", alpha=alpha, linewidth=1)
    ax.plot([], [], color="C0", label="one row: 95% of its refits")
    ax.plot(x, x, **REFERENCE, label="no change")
    ax.set(xlabel="prediction of the fit to all rows", ylabel="prediction of a refit")
    ax.legend(**ABOVE)
    return ax


def decision(benefits: pd.DataFrame, ax: Axes | None) -> Axes:
    """The last two columns are those of treating everyone and no one."""
    ax, marker = axes(ax), "o" if len(benefits) < 10 else None
    *models, everyone, no_one = benefits
    lines = ax.plot(benefits[models], marker=marker)
    lines += ax.plot(benefits[everyone], color="0.5", linewidth=1.2, marker=marker)
    lines += ax.plot(benefits[no_one], **REFERENCE)
    top = max(benefits.to_numpy().max(), 0.01)  # far below 0 there is nothing to learn
    ax.set(xlabel="risk at which to treat", ylabel="net benefit", ylim=(-top / 4, 1.1 * top))
    names = short(benefits, 24)
    ax.legend(lines, names, **(ABOVE if len("".join(names)) <= 50 else BESIDE))
    return ax
