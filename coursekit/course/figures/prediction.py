"""Figures for the chapter on the standard deviation of a prediction."""

from collections.abc import Iterable, Mapping
from itertools import pairwise

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from coursekit.course.figures.shapes import arrow, box, canvas


def two_sources() -> None:
    """The algorithm as a diagram: one set of refits answers two questions."""
    ax = canvas(8.5, 2.6)
    box(ax, (0.65, 1.3), (1.05, 0.8), "The sample\nof $n$ rows", "C6")
    box(ax, (2.05, 1.3), (1.05, 0.8), "Resample\nand refit,\n$B$ times", "C6")
    box(ax, (7.75, 1.3), (1.3, 0.8), "SD for a new $Y$\n√($\\hat v$ + $\\hat\\sigma$²)", "C2")
    arrow(ax, (1.18, 1.3), (1.52, 1.3))
    for y, colour, predicts, gives in [
        (2.05, "C0", "at $x$₀", "Variance of the\npredictions, $\\hat v$"),
        (0.55, "C1", "its out-of-bag rows", "Mean square of the\nresiduals, $\\hat\\sigma$²"),
    ]:
        box(ax, (3.85, y), (1.6, 0.8), f"Each refit predicts\n{predicts}", colour)
        box(ax, (5.85, y), (1.6, 0.8), gives, colour)
        near = 1.3 + (y - 1.3) / 4
        arrow(ax, (2.58, near), (3.05, y))
        arrow(ax, (4.65, y), (5.05, y))
        arrow(ax, (6.65, y), (7.1, near))


def misses(studies: Mapping[str, pd.DataFrame], methods: Iterable[str]) -> None:
    """A panel for each study's summary, with a bar for each method: its misses on each side."""
    names = list(methods)
    figure, (panels,) = plt.subplots(
        1, len(studies), figsize=(9, 2.8), sharex=True, sharey=True, squeeze=False
    )
    for ax, (title, summary) in zip(panels, studies.items(), strict=True):
        below, above = (
            summary["mean"][[f"{name} {side}" for name in names]].to_numpy()
            for side in ("below", "above")
        )
        ax.barh(names, below, 0.6, label="new value fell below the interval")
        ax.barh(names, above, 0.6, left=below, label="new value fell above it")
        for row, share in enumerate(below + above):
            ax.text(max(share, 0.05) + 0.01, row, f"{share:.1%}", va="center", fontsize=9)
        ax.axvline(0.05, color="black", linestyle="--", linewidth=1, label="promised: 5%")
        ax.set_title(f"{title} noise")
        ax.locator_params("x", nbins=4, steps=[1, 2, 5, 10])
        ax.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    panels[0].set_xlim(0, max(0.35, 1.4 * panels[0].get_xlim()[1]))  # room for the labels
    panels[0].invert_yaxis()
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)


def along_x(coverage: Mapping[str, pd.DataFrame], widths: Mapping[str, pd.DataFrame]) -> None:
    """A column for each population: coverage along x above, and relative width below."""
    count = len(coverage)
    _, axes = plt.subplots(2, count, figsize=(9, 4.6), sharex=True, sharey="row", squeeze=False)
    for (above, below), name in zip(axes.T, coverage, strict=True):
        for ax, table, right in (above, coverage[name], 0.95), (below, widths[name], 1):
            ax.plot(table, "o-", markersize=3, label=list(table))
            ax.axhline(right, color="black", linestyle="--", linewidth=1)
        above.set_title(name)
        below.set_xlabel("$x_0$")
    axes[0, 0].yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes[0, 0].set_ylabel("Coverage")
    axes[1, 0].set_ylabel("Width / width needed")
    axes[0, 0].legend(loc="lower left")


def three_parts() -> None:
    """One prediction's error on a number line, as bias, luck and noise."""
    ax = canvas(7.25, 1.7)
    stops = {
        0.8: "our prediction\n170",
        2.3: "average prediction\n176",
        3.8: "true mean\n180",
        6.6: "new patient\n230",
    }
    parts = {"luck: 6": "C0", "bias: 4": "C3", "noise: 50": "C1"}
    for (start, end), (part, colour) in zip(pairwise(stops), parts.items(), strict=True):
        ax.plot([start, end], [0.95, 0.95], color=colour, linewidth=8, solid_capstyle="butt")
        ax.text((start + end) / 2, 1.15, part, ha="center", fontsize=14)
    for place, name in stops.items():
        ax.plot(place, 0.95, "o", color="black", markersize=10)
        ax.text(place, 0.75, name, ha="center", va="top")


def kinds_of_noise(samples: Mapping[str, pd.DataFrame], at: float) -> None:
    """A panel for each sample: its noise against x, with a line at the point of interest."""
    _, panels = plt.subplots(1, len(samples), figsize=(7.25, 2.4), sharex=True, sharey=True)
    for ax, (kind, sample) in zip(panels, samples.items(), strict=True):
        ax.plot(sample["x"], sample["noise"], ".", color="C0", markersize=3)
        ax.axvline(at, color="C1")
        ax.set(title=kind, xlabel="x", xlim=(-3, 3), ylim=(-6, 6), xticks=[-2, 0, 2])
    panels[0].set_ylabel("Noise")


def band(x: pd.Series, y: pd.Series, grid: pd.Series, table: pd.DataFrame) -> Axes:
    """Rows, and the predictions and prediction intervals that `table` gives along `grid`."""
    _, ax = plt.subplots(figsize=(7, 2.6))
    ax.plot(x, y, ".", color="0.45", markersize=4)
    ax.plot(grid, table["prediction"], color="black", linewidth=1)
    ax.fill_between(grid, table["lower"], table["upper"], color="C1", alpha=0.3, linewidth=0)
    ax.set(xlabel="x", ylabel="y", xlim=(grid.min(), grid.max()))
    return ax


def pooled_and_scaled(coverage: Mapping[str, pd.DataFrame]) -> None:
    """A panel for each population: the coverage along x of the pooled and the scaled interval."""
    figure, panels = plt.subplots(1, len(coverage), figsize=(7.25, 2.7), sharey=True)
    for ax, (name, table) in zip(panels, coverage.items(), strict=True):
        ax.plot(table["pooled"], "s-", color="C3", label="one spread for all")
        ax.plot(table["library"], "o-", color="C0", label="spread modelled")
        ax.axhline(0.95, color="black", linestyle="--", linewidth=1, label="promised: 95%")
        ax.set(title=name, xlabel="x")
    panels[0].yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    panels[0].set_ylabel("Coverage")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
