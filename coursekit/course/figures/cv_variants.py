"""Pictures for the chapter on other ways of dealing folds."""

from collections.abc import Mapping
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from coursekit.course.figures.shapes import arrow, box, canvas
from coursekit.plots.canvas import ABOVE, BESIDE, names_down
from coursekit.plots.marks import TRUTH
from coursekit.plots.splits import plot_splits


def splits(splitters: Mapping[str, Any], rows: int, grouped: tuple = (), **labels: Any) -> None:
    """Two splitters side by side, with one key. Those in `grouped` are told of the groups."""
    _, axes = plt.subplots(1, len(splitters), figsize=(8, 2.9))
    for ax, (title, splitter) in zip(axes, splitters.items(), strict=True):
        is_blind = bool(grouped) and title not in grouped
        plot_splits(_Blind(splitter) if is_blind else splitter, rows, **labels, ax=ax)
        ax.set_title(title)
    for ax in axes[:-1]:
        ax.get_legend().remove()


class _Blind:
    """A splitter that is not told of the groups, though the picture shows them."""

    def __init__(self, splitter: Any) -> None:
        self.splitter = splitter

    def split(self, data: Any, y: Any, groups: Any) -> Any:
        return self.splitter.split(data, y)


def patients(visits: pd.DataFrame) -> None:
    """Each visit by age and bilirubin, with a line through those of one patient."""
    _, ax = plt.subplots()
    for _, own in visits.groupby("patient"):
        ax.plot(own["age"], own["bilirubin"], color="0.8", linewidth=1, zorder=0)
    _mark_visits(ax, visits, size=16)
    ax.legend(**ABOVE)


def _mark_visits(ax: Any, visits: pd.DataFrame, size: float) -> None:
    for died, label, colour, marker in [(0, "did not die", "C0", "o"), (1, "died", "C3", "x")]:
        rows = visits[visits["died"] == died]
        ax.scatter(rows["age"], rows["bilirubin"], size, colour, marker=marker, label=label)
    ax.set(xlabel="age at enrolment", ylabel="bilirubin (log scale)", yscale="log")
    ax.yaxis.set_major_formatter("{x:g}")


def against_truth(summaries: Mapping[str, pd.DataFrame]) -> None:
    """A panel for each model: its mean estimates, two Monte Carlo SEs each way, and the truth."""
    _, axes = plt.subplots(1, len(summaries), figsize=(7, 3.2), sharey=True)
    for ax, (title, summary) in zip(axes, summaries.items(), strict=True):
        _bars(ax, summary["mean"], 2 * summary["bias_mcse"].drop("true"))
        ax.set_title(title)
    axes[0].set_ylabel("mean MSE")
    axes[0].legend(loc="upper left")


def subjects(data: pd.DataFrame, errors: Mapping[str, float]) -> None:
    """The rows in the plane of two predictors, beside two estimates of error and the truth."""
    _, (left, right) = plt.subplots(1, 2, figsize=(7.5, 3.3), width_ratios=(5, 4))
    left.scatter(data["x1"], data["x2"], 14, data["y"])
    left.set(xlabel="x1", ylabel="x2", title="The lighter the dot, the higher its y")
    _bars(right, pd.Series(errors))
    right.set_ylabel("MSE")
    right.legend(**ABOVE)


def _bars(ax: Any, errors: pd.Series, reach: pd.Series | None = None) -> None:
    estimates = errors.drop("true")
    ax.bar(estimates.index, estimates, 0.6, yerr=reach, color="C1", capsize=4)
    ax.axhline(errors["true"], label="true error", **TRUTH)


def forecasts(past: pd.DataFrame, future: pd.DataFrame, fits: Mapping[str, Any]) -> None:
    """The last years of the record, the years that followed, and each model's forecast."""
    _, ax = plt.subplots()
    for rows, colour, label in [(past.tail(400), "C0", "training"), (future, "C2", "the future")]:
        ax.plot(rows["year"], rows["co2"], ".", markersize=2.5, color=colour, label=label)
    for (name, fit), colour in zip(fits.items(), ["C4", "C3"], strict=True):
        ax.plot(future["year"], fit.predict(future), color=colour, label=name)
    ax.set(xlabel="year", ylabel="carbon dioxide (ppm)")
    ax.legend(loc="upper left", markerscale=3)


def which_splitter() -> None:
    """Four questions about the data, and the splitter that each answer calls for."""
    steps = [
        ("Will you predict later times?", "Forward splits\nTimeSeriesSplit"),
        (
            "Do rows come in groups,\nand will you meet new groups?",
            "Whole groups\nGroupKFold, LeaveOneGroupOut",
        ),
        ("Is the response a class?", "Stratified folds\nStratifiedKFold"),
        ("Few rows, and a stable model?", "One row at a time\nLeaveOneOut"),
    ]
    ax = canvas(7, 4.5)
    for step, (question, answer) in enumerate(steps):
        y = 4.1 - 0.92 * step
        box(ax, (1.65, y), (2.9, 0.56), question, "0.4")
        box(ax, (5.35, y), (2.9, 0.56), answer, "C0")
        arrow(ax, (3.1, y), (3.9, y))
        arrow(ax, (1.65, y - 0.28), (1.65, y - 0.64))
        ax.text(3.48, y + 0.07, "yes", ha="center")
        ax.text(1.76, y - 0.46, "no", va="center")
    box(ax, (1.65, 4.1 - 0.92 * len(steps)), (2.9, 0.56), "Random folds\nKFold", "C0")


def outcomes(visits: pd.DataFrame) -> None:
    """Every visit by age and bilirubin, marked by what became of the patient."""
    _, ax = plt.subplots(figsize=(7.25, 2.3))
    _mark_visits(ax, visits, size=8)
    ax.legend(markerscale=2, **BESIDE)


def verdicts(fits: Mapping[str, Any], visits: pd.DataFrame) -> None:
    """A map for each fitted model, shaded at the ages and bilirubins where it predicts death."""
    _, axes = plt.subplots(1, len(fits), figsize=(7.25, 2.2), sharey=True)
    low, high = visits[["age", "bilirubin"]].agg(["min", "max"]).to_numpy()
    age, level = np.meshgrid(np.linspace(low[0], high[0], 150), np.geomspace(low[1], high[1], 60))
    grid = pd.DataFrame({"age": age.ravel(), "bilirubin": level.ravel()})
    for ax, (name, fit) in zip(axes, fits.items(), strict=True):
        dies = np.asarray(fit.classify(grid), float).reshape(age.shape)
        ax.contourf(age, level, dies, [0.5, 1.5], colors="C3", alpha=0.55)
        ax.set(title=name, xlabel="age at enrolment", yscale="log")
    axes[0].set_ylabel("bilirubin")
    axes[0].yaxis.set_major_formatter("{x:g}")


def deals(counts: np.ndarray) -> None:
    """The number of events in each fold, with a line for each deal. Empty folds stand out."""
    _, ax = plt.subplots(figsize=(7, 2.3))
    for (line, fold), count in np.ndenumerate(counts):
        ax.barh(line, 0.94, 0.88, fold + 0.53, color="0.92" if count else "C1")
        ax.text(fold + 1, line, str(count), ha="center", va="center")
    lines, folds = counts.shape
    names_down(ax, [f"deal {line + 1}" for line in range(lines)])
    ax.set(xticks=range(1, folds + 1), xlabel="fold", frame_on=False)
    ax.tick_params(length=0)


def pull(points: pd.DataFrame) -> None:
    """Lines fitted with and without the last point, and that point's distance from each."""
    _, ax = plt.subplots(figsize=(7.25, 2.2))
    x, y = points.to_numpy()[-1]
    fits = [
        ("all the rows", points, "e", "C0", -1),
        ("without the last", points[:-1], "d", "C1", 1),
    ]
    for label, rows, symbol, colour, side in fits:
        line = np.poly1d(np.polyfit(rows["x"], rows["y"], deg=1))
        ax.plot(points["x"], line(points["x"]), color=colour, label=label)
        ax.vlines(x + 0.02 * side, line(x), y, color=colour, linewidth=3)
        distance = f"${symbol}$ = {y - line(x):.0f}"
        ax.text(x + 0.3 * side, (y + line(x)) / 2, distance, ha="center", va="center")
    ax.plot(points["x"], points["y"], "ko", markersize=7)
    ax.set(xlabel="x", ylabel="y", xticks=points["x"], xlim=(None, x + 0.6))
    ax.legend(loc="upper left")
