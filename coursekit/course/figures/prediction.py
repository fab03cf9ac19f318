"""Figures for the chapter on the standard deviation of a prediction."""

from collections.abc import Iterable, Mapping

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.ticker import PercentFormatter

from coursekit.course.figures.shapes import arrow, box, canvas


def two_sources() -> None:
    """The algorithm as a diagram: one set of refits answers two questions."""
    ax = canvas(8.5, 2.6)
    box(ax, (0.65, 1.3), (1.05, 0.8), "The sample\nof $n$ rows", "C6")
    box(ax, (2.05, 1.3), (1.05, 0.8), "Resample\nand refit,\n$B$ times", "C6")
    box(ax, (7.75, 1.3), (1.3, 0.8), "SD for a new $Y$\n$\\sqrt{\\hat v + \\hat\\sigma^2}$", "C2")
    arrow(ax, (1.18, 1.3), (1.52, 1.3))
    for y, colour, predicts, gives in [
        (2.05, "C0", "at $x_0$", "Variance of the\npredictions, $\\hat v$"),
        (0.55, "C1", "its out-of-bag rows", "Mean square of the\nresiduals, $\\hat\\sigma^2$"),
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
