"""Pictures for the chapter on k-fold cross-validation."""

from collections.abc import Callable, Mapping

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from coursekit.course.figures.shapes import arrow, box, canvas
from coursekit.plots.canvas import ABOVE, names_down
from coursekit.plots.marks import TRUTH


def rotation(k: int) -> None:
    """The k rounds, each holding out one fold, and the mean of their scores."""
    _, ax = plt.subplots(figsize=(max(7.5, 0.65 * (k + 3)), max(3.1, 0.3 * k)))
    centred: dict = {"ha": "center", "va": "center"}
    for turn in range(k):
        ax.text(turn + 0.5, -0.8, f"fold {turn + 1}", **centred)
        for fold in range(k):
            is_held = fold == turn
            job, colour, ink = ("score", "C1", "black") if is_held else ("fit", "C0", "white")
            ax.barh(turn, 1, 0.82, fold, color=colour, edgecolor="white", linewidth=2)
            ax.text(fold + 0.5, turn, job, color=ink, **centred)
        ax.annotate("", (k + 0.4, turn), (k + 0.05, turn), arrowprops={"arrowstyle": "->"})
        ax.text(k + 0.75, turn, f"MSE$_{{{turn + 1}}}$", **centred)
    ax.plot(k + np.array([1.1, 1.2, 1.2, 1.1]), [-0.3, -0.3, k - 0.7, k - 0.7], "k", linewidth=1)
    ax.text(k + 1.3, (k - 1) / 2, f"their mean\nis CV$_{{({k})}}$", va="center", size=11)
    ax.set_yticks(range(k), [f"round {turn + 1}" for turn in range(k)])
    ax.set(xlim=(0, k + 2.3), ylim=(k - 0.5, -1.2), xticks=[], frame_on=False)
    ax.tick_params(length=0)


def strips(values: Mapping[str, ArrayLike], label: str, truth: float | None = None) -> None:
    """A band of dots for each set of values, with a bar at its mean and a line at any truth."""
    _, ax = plt.subplots(figsize=(7, 1.1 + 0.6 * len(values)))
    for y, found in enumerate(map(np.asarray, values.values())):
        jitter = np.linspace(-0.27, 0.27, len(found))
        ax.scatter(found, y + jitter, s=7, color="C1", alpha=0.6, linewidths=0)
        ax.vlines(found.mean(), y - 0.38, y + 0.38, color="C0", linewidth=2)
    if truth is not None:
        ax.axvline(truth, **TRUTH)
    names_down(ax, values)
    ax.set_xlabel(label)


def learning_curve(error: Callable, n: int, trained_on: float) -> None:
    """Expected error by training size, marked at all n rows and at the rows that a round uses."""
    _, ax = plt.subplots()
    rows = np.linspace(0.45 * n, 1.15 * n, 200)
    ax.plot(rows, error(rows), color="0.4")
    ax.axhline(error(n), **TRUTH)
    ax.plot(n, error(n), "ko", markersize=8, label=f"the final fit: {n} rows")
    ax.plot(trained_on, error(trained_on), "D", color="C1", label=f"a round: {trained_on:.0f} rows")
    ax.set_title(f"Cross-validation overstates the error by {error(trained_on) / error(n) - 1:.1%}")
    ax.set(xlabel="training rows", ylabel="expected error", ylim=(1, None))
    ax.legend(loc="upper right")


def estimate_against_truth(estimates: pd.Series, truths: pd.Series, expected: float) -> None:
    """Each study's estimate against the true error of its own fit."""
    _, ax = plt.subplots()
    ax.scatter(truths, estimates, s=9, color="C1", alpha=0.6, linewidths=0, label="one study")
    ax.axline((expected, expected), slope=1, color="C0", label="estimate = true error")
    ax.axhline(expected, label="expected error", **TRUTH)
    ax.set(xlabel="true error of the study's own fit", ylabel="cross-validated MSE")
    ax.legend(**ABOVE)


def intervals(centres: pd.Series, reaches: pd.Series, truth: float) -> None:
    """An interval for each study, in order of their centres. Misses stand out."""
    _, ax = plt.subplots()
    misses = (centres - truth).abs() > reaches
    rank, low, high = centres.rank(method="first"), centres - reaches, centres + reaches
    for chosen, colour, verb in [(~misses, "C5", "cover"), (misses, "C3", "miss")]:
        label = f"{chosen.sum()} {verb}"
        ax.vlines(rank[chosen], low[chosen], high[chosen], color=colour, linewidth=0.7, label=label)
    ax.axhline(truth, label="expected error", **TRUTH)
    ax.set(xlabel="studies, in order of their estimates", ylabel="cross-validated MSE ± 2 SE")
    ax.legend(**ABOVE)


def clinic(patients: pd.DataFrame, labels: Mapping[str, str]) -> None:
    """Progression against each of the columns in `labels`."""
    _, axes = plt.subplots(1, len(labels), figsize=(7.25, 2), sharey=True)
    for ax, (column, label) in zip(axes, labels.items(), strict=True):
        ax.scatter(patients[column], patients["progression"], s=7, alpha=0.6, linewidths=0)
        ax.set_xlabel(label)
    axes[0].set_ylabel("progression")


def nesting(k: int) -> None:
    """One step of nested cross-validation: an estimate from all folds but one, and its check."""
    ax, width = canvas(7.2, 2.1), 7 / k
    centres = 0.1 + width * (np.arange(k) + 0.5)
    for fold, x in enumerate(centres, start=1):
        box(ax, (x, 1.85), (width - 0.06, 0.36), f"fold {fold}", "C1" if fold == k else "C0")
    inner, outer = centres[:-1].mean(), centres[-1]
    box(ax, (inner, 1.1), (7 - width - 0.06, 0.55), "Cross-validate within these:\nthe estimate")
    box(ax, (outer, 1.1), (width - 0.06, 0.55), "Score their fit:\nthe check", "C1")
    for x in centres:
        arrow(ax, (x, 1.67), (x, 1.38))
    between = (inner + outer) / 2
    box(ax, (between, 0.25), (2.2, 0.36), "gap = estimate − check", "0.4")
    arrow(ax, (inner, 0.82), (between - 1.1, 0.35))
    arrow(ax, (outer, 0.82), (between + 1.1, 0.35))
