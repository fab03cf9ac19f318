"""Pictures for the chapter on cut-offs."""

from collections.abc import Mapping

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from coursekit.course.figures.shapes import arrow, box, canvas
from coursekit.metrics.confusion import Confusion
from coursekit.metrics.curves import PrecisionRecallCurve, RocCurve
from coursekit.plots.canvas import ABOVE
from coursekit.plots.marks import TRUTH

ROC_LABELS = {"xlabel": "false positive rate", "ylabel": "recall"}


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


def rapid_cases(progression: pd.Series, limit: float) -> None:
    """The patients' scores, with those at or above `limit` picked out."""
    _, ax = plt.subplots(figsize=(7.25, 2.1))
    classes = [progression[progression < limit], progression[progression >= limit]]
    bins = (limit + 10 * np.arange(-25, 9)).tolist()
    ax.hist(classes, bins, stacked=True, color=["C0", "C3"], label=["others", "events"])
    ax.set(xlabel="progression after a year", ylabel="patients")
    ax.legend(loc="upper right")


def crowd(counts: Mapping[str, int]) -> None:
    """A dot for each person: the true and false positives, then the false and true negatives."""
    _, ax = plt.subplots(figsize=(7.25, 2))
    column, line = np.divmod(np.arange(sum(counts.values())), 20)
    kind = np.repeat(list(counts), list(counts.values()))
    for (name, count), colour in zip(counts.items(), ["C3", "C5", "black", "0.85"], strict=True):
        own = kind == name
        ax.scatter(column[own], -line[own], 36, colour, linewidths=0, label=f"{count} {name}")
    ax.set_axis_off()
    ax.legend(loc="center left", bbox_to_anchor=(0.97, 0.5), markerscale=1.5)


def staircase(events: pd.Series, flagged: int) -> None:
    """A few patients, indexed by falling risk, and the ROC curve as far as the first `flagged`."""
    _, (left, right) = plt.subplots(1, 2, figsize=(7.25, 2.3), width_ratios=(5, 3))
    places, is_event = np.arange(len(events)), events.to_numpy() == 1
    for own, style, label in [(is_event, "C3o", "event"), (~is_event, "C0s", "other")]:
        left.plot(places[own], np.zeros(own.sum()), style, markersize=16, label=label)
    left.axvspan(-0.5, flagged - 0.5, color="C1", alpha=0.25, linewidth=0, label="flagged")
    left.set_xticks(places, [f"{risk:g}" for risk in events.index])
    left.set(xlabel="risk", yticks=[], xlim=(-0.5, len(events) - 0.5))
    left.spines["left"].set_visible(False)
    left.legend(markerscale=0.6, **ABOVE)
    along, up = (np.r_[0, np.cumsum(own) / own.sum()] for own in (~is_event, is_event))
    right.plot(along[: flagged + 1], up[: flagged + 1], color="C0", linewidth=3)
    right.fill_between(along[: flagged + 1], up[: flagged + 1], color="C0", alpha=0.15, linewidth=0)
    right.plot(along[flagged], up[flagged], "ko", markersize=8)
    for axis, steps in [(right.xaxis, np.unique(along)), (right.yaxis, np.unique(up))]:
        axis.set_ticks(steps, [f"{count}/{len(steps) - 1}" for count in range(len(steps))])
    right.set(xlim=(-0.05, 1.05), ylim=(-0.05, 1.05), **ROC_LABELS)
    right.grid()


def point_on_curve(
    y: np.ndarray, p: np.ndarray, cutoff: float, matrix: Confusion, roc: RocCurve
) -> None:
    """`trade_off`, low enough for a slide, and with no mention of the AUC."""
    trade_off(y, p, cutoff, matrix, roc)
    figure = plt.gcf()
    figure.set_figheight(2.6)
    figure.axes[1].legend([]).remove()


def curves_by_prevalence(curves: Mapping[float, tuple[RocCurve, PrecisionRecallCurve]]) -> None:
    """The two curves at each prevalence, with one key."""
    figure, (left, right) = plt.subplots(1, 2, figsize=(7.25, 2.7))
    for prevalence, (roc, precision_recall) in curves.items():
        rates, label = roc.table, f"{prevalence:.0%} events\nAUC {roc.area:.2f}"
        left.plot(rates["false_positive_rate"], rates["recall"], label=label)
        right.plot(precision_recall.table["recall"], precision_recall.table["precision"])
    left.set(**ROC_LABELS)
    right.set(xlabel="recall", ylabel="precision")
    figure.legend(loc="outside right center", labelspacing=1)


def two_bills(false_alarm: float, miss: float) -> None:
    """What flagging and passing one patient cost on average, against her risk."""
    _, ax = plt.subplots(figsize=(7.25, 2.4))
    risk, even = np.array([0, 0.3]), false_alarm / (false_alarm + miss)
    ax.plot(risk, miss * risk, color="C0", label=f"pass her: p × {miss:g}")
    ax.plot(
        risk, false_alarm * (1 - risk), color="C1", label=f"flag her: (1 − p) × {false_alarm:g}"
    )
    ax.vlines(even, 0, miss * even, **TRUTH)
    ax.set(xlabel="the patient's risk, p", ylabel="average cost", xlim=risk, ylim=(0, None))
    ax.legend(loc="upper left")


def valley(cutoffs: np.ndarray, costs: np.ndarray, searched: float, by_prices: float) -> None:
    """The held-out cost of each cut-off, marked at the search's choice and at the formula's."""
    _, ax = plt.subplots(figsize=(7.25, 2.1))
    ax.plot(cutoffs, costs, ".-")
    ax.plot(searched, costs.min(), "o", color="C1", markersize=9, label=f"cheapest: {searched:g}")
    ax.axvline(by_prices, label=f"the formula: {by_prices:g}", **TRUTH)
    ax.set(xlabel="cut-off", ylabel="mean cost")
    ax.legend(loc="lower right")
