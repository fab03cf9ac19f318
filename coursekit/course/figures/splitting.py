"""Pictures for the chapter on training, validation and test sets."""

from collections.abc import Mapping, Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from coursekit.course.figures import layout
from coursekit.plots.canvas import BESIDE

PARTS = [
    ("Training", "C0", "white", "fits the parameters\nof every candidate"),
    ("Validation", "C1", "black", "chooses among\nthe candidates"),
    ("Test", "C2", "white", "scores the\nchoice, once"),
]
USUAL_SHARES = {
    "equal hold-outs": (50, 25, 25),
    "plenty of rows": (80, 10, 10),
    "nothing to choose": (70, 0, 30),
}


def three_way_split(sizes: Sequence[int]) -> None:
    """A table cut into three parts of these sizes, above some other usual shares."""
    _, ax = plt.subplots(figsize=(7, 3.1))
    shares = 100 * np.array(sizes) / sum(sizes)
    middles = shares.cumsum() - shares / 2
    for (name, colour, ink, job), size, share, x in zip(PARTS, sizes, shares, middles, strict=True):
        ax.barh(0, share, 1.5, x - share / 2, color=colour, edgecolor="white", linewidth=2)
        ax.text(x, -0.3, name, color=ink, weight="bold", ha="center", va="center", size=11)
        ax.text(x, 0.3, f"{share:.0f}%: {size} rows", color=ink, ha="center", va="center", size=9)
        ax.text(x, -0.9, job, ha="center", va="bottom", size=9)
    for y, usual in enumerate(USUAL_SHARES.values(), start=2):
        for (_, colour, ink, _), share, end in zip(PARTS, usual, np.cumsum(usual), strict=True):
            if share:
                ax.barh(y, share, 0.7, end - share, color=colour, edgecolor="white", linewidth=2)
                ax.text(end - share / 2, y, f"{share}%", color=ink, ha="center", va="center")
    ax.set_yticks([0, 2, 3, 4], [f"our {sum(sizes)} rows,\nshuffled", *USUAL_SHARES])
    ax.set(xlim=(0, 100), ylim=(4.5, -1.9), xticks=[], frame_on=False)
    ax.tick_params(length=0)


def curves_through_cars(fits: Mapping[int, Any], seen: pd.DataFrame, unseen: pd.DataFrame) -> None:
    """A panel for each degree: the fitted curve, the cars that it saw, and the others."""
    _, axes = plt.subplots(1, len(fits), figsize=(7.5, 3.1), sharey=True)
    grid = pd.DataFrame({"horsepower": np.linspace(46, 230, 300)})
    for ax, (degree, fitted) in zip(axes, fits.items(), strict=True):
        ax.scatter("horsepower", "mpg", data=unseen, s=6, color="C1", alpha=0.5, label="new cars")
        ax.scatter("horsepower", "mpg", data=seen, s=16, color="C0", label="training cars")
        ax.plot(grid["horsepower"], fitted.predict(grid), color="C3")
        ax.set(title=f"degree {degree}", xlabel="horsepower", ylim=(0, 50))
    axes[0].set_ylabel("miles per gallon")
    axes[0].legend(loc="upper right", handletextpad=0, borderaxespad=0)


def fits_and_truth(fits: Mapping[int, Sequence[Any]], population: Any) -> None:
    """A panel for each degree: curves fitted to different samples, and the true curve."""
    _, axes = plt.subplots(1, len(fits), figsize=(7.5, 2.8), sharey=True)
    grid = pd.DataFrame({"x": np.linspace(0, 1, 200)})
    for ax, (degree, many) in zip(axes, fits.items(), strict=True):
        curves = np.column_stack([fitted.predict(grid) for fitted in many])
        ax.plot(grid["x"], curves, color="C0", alpha=0.35, linewidth=1)
        ax.plot(grid["x"], population.mean(grid), "k--")
        ax.set(title=f"degree {degree}", xlabel="x", ylim=(-2, 2), xticks=[0, 0.5, 1])
    axes[0].set_ylabel("y")


def one_fit(fitted: Any, data: pd.DataFrame, population: Any, title: str) -> None:
    """A sample, the curve fitted to it, and the true curve."""
    _, ax = plt.subplots()
    grid = pd.DataFrame({"x": np.linspace(0, 1, 300)})
    ax.scatter(data["x"], data["y"], s=14, color="C0", label="training rows")
    ax.plot(grid["x"], fitted.predict(grid), color="C3", label="fitted curve")
    ax.plot(grid["x"], population.mean(grid), "k--", label="true curve")
    reach = max(2.2, 1.05 * data["y"].abs().max())
    ax.set(title=title, xlabel="x", ylabel="y", ylim=(-reach, reach))
    ax.legend(**BESIDE)


def many_splits(errors: pd.DataFrame, winners: pd.Series) -> None:
    """Validation errors by degree in the first ten splits, and how often each degree won."""
    _, (left, right) = plt.subplots(1, 2, figsize=(7.5, 3.2))
    degrees = errors.columns.to_numpy(int)
    shown = errors.head(10)
    left.plot(degrees, shown.T.to_numpy(), ".-", color="C1", linewidth=1)
    left.set(title=f"{len(shown)} splits", xlabel="degree", ylabel="validation MSE", xticks=degrees)
    # A wild fit of high degree may leave the picture, but the lowest degree never does.
    left.set_ylim(0.8 * shown.min().min(), 1.25 * shown.iloc[:, 0].max())
    right.bar(winners.index, winners.to_numpy(), color="C1")
    right.set(title=f"The winner in {len(errors)} splits", xlabel="degree", ylabel="splits")
    right.set(xticks=degrees, xlim=(degrees[0] - 0.6, degrees[-1] + 0.6))


def winners_scores(summaries: Mapping[int, pd.DataFrame]) -> None:
    """The winner's mean scores by the number of candidates, give or take 2 Monte Carlo SEs."""
    _, ax = plt.subplots()
    table, counts = pd.concat(summaries).swaplevel(), list(summaries)
    for name, colour in {"validation": "C1", "test": "C2"}.items():
        mean, mcse = table.loc[name, "mean"], table.loc[name, "mean_mcse"]
        ax.errorbar(counts, mean, 2 * mcse, fmt="o-", color=colour, capsize=3, label=f"{name} MSE")
    ax.plot(counts, table.loc["true error", "mean"], "k--", label="true error")
    ax.set(xscale="log", xlabel="number of candidates", ylabel="the winner's MSE")
    ax.set_xticks(counts, map(str, counts))
    ax.minorticks_off()
    ax.legend(loc="lower left")


def fits_side_by_side(fits: Mapping[str, Any], data: pd.DataFrame, population: Any) -> None:
    """A panel for each fit to one sample, with the true curve and the fit's true error."""
    axes, grid = layout.panels(len(fits), height=2.3), pd.DataFrame({"x": np.linspace(0, 1, 300)})
    for ax, (name, fitted) in zip(axes, fits.items(), strict=True):
        ax.plot(data["x"], data["y"], ".", alpha=0.6)
        ax.plot(grid["x"], fitted.predict(grid), "C3", grid["x"], population.mean(grid), "k--")
        ax.set(title=f"{name}: true error {population.error(fitted):,.2f}", ylim=(-2, 2))
        ax.set(xlabel="x", xticks=[0, 0.5, 1])
    axes[0].set_ylabel("y")


def lucky_winner(scores: np.ndarray, truths: np.ndarray) -> None:
    """Each candidate's validation score and true error, with a ring around the winner's score."""
    ax, numbers, winner = layout.wide(), np.arange(1, len(scores) + 1), scores.argmin()
    ax.vlines(numbers, scores, truths, color="0.8", linewidth=1)
    ax.plot(numbers, truths, "_k", markersize=8, markeredgewidth=2, label="true error")
    ax.plot(numbers, scores, "oC1", label="validation MSE")
    ax.plot(winner + 1, scores[winner], "oC3", markersize=13, fillstyle="none", label="the winner")
    ax.set(xlabel="Candidate", ylabel="MSE", ymargin=0.1)
    layout.legend_beside(ax)
