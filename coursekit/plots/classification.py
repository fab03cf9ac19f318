"""Pictures of a classifier's decisions."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from coursekit.plots.canvas import axes, names_across, names_down, plain

SQUARE = (4.4, 4.2)
CELL_NAMES = [["true positives", "false negatives"], ["false positives", "true negatives"]]


def confusion(counts: np.ndarray, ax: Axes | None, classes: list | None = None) -> Axes:
    k, labels = len(counts), classes or ["event", "other"]
    side = min(2.4 + k / 2, 12)
    ax = axes(ax, (side + 1.2, side))
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    ax.imshow(shares, cmap="Blues", vmin=0, vmax=1, aspect="auto")
    for (row, column), count in np.ndenumerate(counts if k <= 20 else np.empty((0, 0))):
        colour = "white" if shares[row, column] > 0.55 else "black"
        text = f"{count:,}" if classes else f"{count:,}\n{CELL_NAMES[row][column]}"
        ax.text(column, row, text, ha="center", va="center", color=colour)
    names_across(ax, labels)
    names_down(ax, labels, longest=20)
    ax.set(xlabel="predicted", ylabel="observed", frame_on=False)
    ax.tick_params(length=0)
    ax.grid(False)
    return ax


def roc(table: pd.DataFrame, area: float, ax: Axes | None, label: str | None) -> Axes:
    ax, key = axes(ax, SQUARE), _key(label, f"AUC {area:.3f}")
    ax.plot([0, 1], [0, 1], color="grey", linestyle=":", linewidth=1)
    ax.plot(table["false_positive_rate"], table["recall"], label=key)
    ax.set(xlabel="false positive rate", ylabel="recall", xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
    ax.legend(loc="lower right")
    return ax


def precision_recall(table: pd.DataFrame, area: float, ax: Axes | None, label: str | None) -> Axes:
    ax, key = axes(ax, SQUARE), _key(label, f"average precision {area:.3f}")
    ax.axhline(table["precision"].iloc[-1], color="grey", linestyle=":", linewidth=1)
    recall, precision = table[["recall", "precision"]].dropna().to_numpy().T
    ax.step(np.r_[0, recall], np.r_[precision[0], precision], label=key)  # from 0, as the area is
    ax.set(xlabel="recall", ylabel="precision", xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
    ax.legend(loc="best")
    return ax


def cutoff_curve(
    curve: pd.DataFrame, best: int, metric: str, is_peak: bool, ax: Axes | None
) -> Axes:
    ax = axes(ax)
    few, (cutoff, score) = len(curve) <= 50, curve.iloc[best]
    ax.plot(curve.cutoff, curve.score, color="C0", marker="o" if few else None, markersize=4)
    ax.axvline(cutoff, color="C3", linestyle=":", linewidth=1)
    label = f"best: {score:.4g} at cut-off {cutoff:.3g}"
    ax.plot(cutoff, score, "D", color="C3", markersize=8, label=label)
    ax.set(xlabel="cut-off", ylabel=f"cross-validated {plain(metric)}")
    place: Any = "lower center" if is_peak else "upper center"
    ax.legend(loc=place, frameon=True, framealpha=1, edgecolor="none")  # It hides the dotted line.
    return ax


def _key(label: str | None, area: str) -> str:
    return area if label is None else f"{plain(label)}: {area}"
