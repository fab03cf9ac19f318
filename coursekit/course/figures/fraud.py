"""Drawing for the fraud case study."""

from collections.abc import Mapping

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.ticker import NullLocator, PercentFormatter

from coursekit.plots.canvas import ABOVE

COLOURS = {"straight": "C3", "log": "C1", "curved": "C0"}
STYLES = {"straight": "-.", "log": ":", "curved": "-"}


def folds(share: pd.Series, accuracy: pd.Series) -> None:
    """The share of fraud in each fold, beside the accuracy on it."""
    _, axes = plt.subplots(1, 2, sharey=True, figsize=(7, 3))
    panels = [("Share of fraud in the fold", share, "C1"), ("Accuracy on the fold", accuracy, "C0")]
    for ax, (title, values, colour) in zip(axes, panels, strict=True):
        bars = ax.bar(np.arange(1, len(values) + 1), values, color=colour)
        ax.bar_label(bars, fmt="{:.0%}", padding=2, fontsize=9)
        ax.set(title=title, xlabel="Fold, in file order", ylim=(0, 1.1))
        ax.yaxis.set_major_formatter(PercentFormatter(1))


def risks(observed: pd.DataFrame, index: pd.Series, curves: Mapping[str, pd.Series]) -> None:
    """Observed shares of fraud and each model's curve, on a log-odds scale."""
    _, ax = plt.subplots(figsize=(7, 4))
    for name, risk in curves.items():
        ax.plot(index, risk, STYLES[name], color=COLOURS[name], label=name)
    # A share of 0 or 1 has no log-odds, so it is drawn at the edge.
    shares = observed["fraud"].clip(1e-4, 0.999)
    ax.plot(observed["index"], shares, "o", color="black", markersize=4, label="observed")
    ax.set(xscale="log", yscale="logit", ylim=(8e-5, 0.9993))
    ax.set(xlabel="Index (log scale)", ylabel="Chance of fraud")
    across, up = [2, 5, 10, 20, 50, 100], [0.0001, 0.001, 0.01, 0.1, 0.5, 0.9, 0.99]
    ax.set_xticks(across, [str(tick) for tick in across])
    ax.set_yticks(up, [f"{100 * tick:g}%" for tick in up])
    ax.xaxis.set_minor_locator(NullLocator())
    ax.yaxis.set_minor_locator(NullLocator())
    ax.legend(loc="upper right")


def finish_costs(cutoff: float) -> None:
    """Mark the formula's cut-off on the cost curves, and close in on their valleys."""
    ax = plt.gca()
    cheapest = min(np.min(np.asarray(line.get_ydata())) for line in ax.lines)
    ax.axvline(cutoff, color="black", linestyle="--", linewidth=1, label=f"formula: {cutoff:.2g}")
    ax.set(xscale="log", ylim=(0.9 * cheapest, 1.9 * cheapest), xlim=(0.002, 0.9))
    ax.set(xlabel="Cut-off (log scale)", ylabel="Cost per 1,000 transactions")
    ticks = [0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5]
    ax.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
    ax.xaxis.set_minor_locator(NullLocator())
    ax.legend(**ABOVE)


def same_line(index: pd.Series, curves: Mapping[str, pd.Series], boundary: float) -> None:
    """Each model's chance of fraud, with the cut-off at which it flags indices below `boundary`."""
    _, ax = plt.subplots(figsize=(7, 2.5))
    ax.axvspan(0, boundary, color="0.92", label="flagged")
    for name, risk in curves.items():
        cutoff, label = np.interp(boundary, index, risk), f"{name} model, cut-off"
        ax.plot(index, risk, STYLES[name], color=COLOURS[name], label=f"{label} {cutoff:.2f}")
        ax.plot([0, boundary], [cutoff, cutoff], color=COLOURS[name], linewidth=1)
    ax.set(xlim=(0, 40), ylim=(0, 1.02), xlabel="Index", ylabel="Chance of fraud")
    ax.legend(loc="upper right")


def tenths(table: pd.DataFrame) -> None:
    """The frauds that a model expects in each group of a calibration table, and those found."""
    _, ax = plt.subplots(figsize=(7.25, 2.7))
    sides = [(-0.22, "expected", "expected", "C3"), (0.22, "events", "found", "0.3")]
    for shift, column, name, colour in sides:
        bars = ax.bar(table.index + shift, table[column], 0.4, color=colour, label=name)
        ax.bar_label(bars, fmt=lambda count: f"{count:.0f}" if count < 100 else "", padding=3)
    ax.set(xlabel="Tenth of the rows, from safest to riskiest", ylabel="Frauds", xticks=table.index)
    ax.legend(loc="upper left")
