"""Pictures for the chapter on cut-offs."""

from collections.abc import Mapping

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from coursekit.course.figures.shapes import arrow, box, canvas
from coursekit.metrics.confusion import Confusion
from coursekit.metrics.curves import RocCurve


def risks(y: np.ndarray, p: np.ndarray, cutoff: float, ax: Axes | None = None) -> None:
    """A dot for each row at its predicted risk, one band for each class, and the cut-off."""
    ax = ax or plt.subplots(figsize=(7, 2.8))[1]
    for label, colour in [(0, "C0"), (1, "C3")]:
        own = p[y == label]
        height = label + np.linspace(-0.35, 0.35, len(own))
        ax.scatter(own, height, 12, colour, alpha=0.7, linewidths=0)
    ax.axvspan(cutoff, 1, color="C1", alpha=0.15, linewidth=0, zorder=0)
    ax.axvline(cutoff, color="black", linewidth=1)
    ax.text(0.99, 1.48, "flagged", ha="right", va="center")
    ax.set_yticks([0, 1], [f"{np.sum(y == 0)} others", f"{np.sum(y == 1)} events"])
    ax.set(xlabel="held-out risk", xlim=(-0.01, 1), ylim=(-0.45, 1.6))


def confusion(matrix: Confusion) -> None:
    """The four counts, with the rate that belongs to each row and each column."""
    ax, scores = canvas(7.4, 3.7), matrix.scores
    xs, ys, size = (2.05, 4.05), (2.85, 1.8), (1.9, 0.95)
    cells = [
        (xs[0], ys[0], f"TP = {matrix.tp}\ntrue positives", "C0"),
        (xs[1], ys[0], f"FN = {matrix.fn}\nfalse negatives\n(misses)", "C3"),
        (xs[0], ys[1], f"FP = {matrix.fp}\nfalse positives\n(false alarms)", "C3"),
        (xs[1], ys[1], f"TN = {matrix.tn}\ntrue negatives", "C0"),
    ]
    for x, y, text, colour in cells:
        box(ax, (x, y), size, text, colour)
    rates = [
        (6.35, ys[0], "recall", "TP / (TP + FN)", "recall"),
        (6.35, ys[1], "specificity", "TN / (TN + FP)", "specificity"),
        (xs[0], 0.55, "precision", "TP / (TP + FP)", "precision"),
        (xs[1], 0.55, "NPV", "TN / (TN + FN)", "npv"),
        (6.35, 0.55, "accuracy", "(TP + TN) / n", "accuracy"),
    ]
    for x, y, name, formula, key in rates:
        box(ax, (x, y), (1.9, 0.75), f"{name} {scores[key]:.0%}\n{formula}", "0.5")
    for x, y, flag, outcome in zip(xs, ys, ["flagged", "passed"], ["event", "other"], strict=True):
        ax.text(x, 3.5, flag, ha="center", va="center", weight="bold")
        ax.text(0.95, y, f"observed\n{outcome}", ha="right", va="center", weight="bold")
        arrow(ax, (5.02, y), (5.4, y))
        arrow(ax, (x, 1.3), (x, 0.94))


def trade_off(
    y: np.ndarray, p: np.ndarray, cutoff: float, matrix: Confusion, roc: RocCurve
) -> None:
    """The rows on either side of a cut-off, and the point that it makes on the ROC curve."""
    _, (left, right) = plt.subplots(1, 2, figsize=(8, 3.3), width_ratios=(5, 3))
    scores = matrix.scores
    risks(y, p, cutoff, left)
    shown = ["recall", "precision", "accuracy"]
    left.set_title(", ".join(f"{name} {scores[name]:.0%}" for name in shown))
    roc.plot(right)
    right.plot(1 - scores["specificity"], scores["recall"], "ko", markersize=8)


def search_loop() -> None:
    """The search for a cut-off, as a flowchart."""
    steps = [
        ("Set the test rows aside,\nand deal the rest into k folds", "0.4"),
        ("Fit to all the folds but one", "C0"),
        ("Predict and keep a risk\nfor each row of that fold", "C1"),
        ("Has every fold been held out?", "0.4"),
        ("Take a cut-off, and flag\nthe kept risks above it", "C1"),
        ("Score those flags", "C1"),
        ("Has every cut-off been tried?", "0.4"),
        ("Choose the best cut-off,\nand refit to all k folds", "C0"),
    ]
    ax = canvas(8, 4.5)
    xs, ys, size = (2.25, 5.75), (4.1, 3.2, 2.3, 1.4), (2.5, 0.56)
    for number, (text, colour) in enumerate(steps):
        x, y = xs[number // 4], ys[number % 4]
        box(ax, (x, y), size, text, colour)
        if number != 3:
            arrow(ax, (x, y - 0.28), (x, y - 0.62))
    box(ax, (xs[1], 0.5), size, "Score the test rows, once", "C2")
    _route(ax, [(1.0, ys[3]), (0.7, ys[3]), (0.7, ys[1]), (1.0, ys[1])])
    _route(ax, [(3.5, ys[3]), (4.0, ys[3]), (4.0, ys[0]), (4.5, ys[0])])
    _route(ax, [(7.0, ys[2]), (7.3, ys[2]), (7.3, ys[0]), (7.0, ys[0])])
    ax.text(0.62, ys[2], "no:\nnext\nfold", ha="right", va="center")
    ax.text(7.38, ys[1], "no:\nnext\ncut-off", va="center")
    ax.text(3.75, ys[3] + 0.07, "yes", ha="center")
    ax.text(xs[1] + 0.1, ys[2] - 0.45, "yes", va="center")


def _route(ax: Axes, corners: list[tuple[float, float]]) -> None:
    """An arrow that turns corners."""
    ax.plot(*zip(*corners[:-1], strict=True), color="0.3", linewidth=1.2)
    arrow(ax, corners[-2], corners[-1])


def rules_by_prevalence(means: Mapping[float, pd.Series]) -> None:
    """A panel for each score, with a line for each rule as events grow rarer."""
    table = pd.DataFrame(means).rename(columns=lambda share: f"{100 * share:g}%")
    _, axes = plt.subplots(1, 3, figsize=(8, 3.2))
    for ax, score in zip(axes, ["accuracy", "recall", "cost"], strict=True):
        for rule, style in [("tuned for accuracy", "C3s-"), ("tuned for cost", "C0o-")]:
            ax.plot(table.loc[f"{score}, {rule}"], style, label=rule)
        ax.plot(table.loc[f"{score}, flag nobody"], ":", color="0.4", label="flag nobody")
        ax.set(title=f"true {score}", xlabel="prevalence")
    axes[0].set_ylim(min(0.4, axes[0].get_ylim()[0]), 1)
    axes[2].set_ylim(0, None)
    plt.figlegend(*axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=3)
