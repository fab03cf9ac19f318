"""Pictures for the chapter on untidy tables."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.colors import ListedColormap

from coursekit.course.figures.shapes import arrow, box, canvas
from coursekit.plots.marks import TRUTH


def gaps(table: pd.DataFrame, unit: str) -> None:
    """A stripe for each column, marked at every row that lacks a value."""
    _, ax = plt.subplots(figsize=(7.5, 0.9 + 0.28 * table.shape[1]))
    missing, colours = table.isna(), ListedColormap(["0.9", "C3"])
    extent = (0, len(table), table.shape[1], 0)
    ax.imshow(missing.T, colours, aspect="auto", interpolation="none", extent=extent, clim=(0, 1))
    ax.hlines(range(table.shape[1] + 1), 0, len(table), color="white", linewidth=3)
    labels = [f"{name} ({count})" for name, count in missing.sum().items()]
    ax.set_yticks(np.arange(len(labels)) + 0.5, labels)
    ax.set(xlabel=f"{unit}, in the order of the table", ylim=(len(labels), 0), frame_on=False)
    ax.tick_params(axis="y", length=0)


def panels(table: pd.DataFrame, label: str, colours: list[str], floor: float = 1.0) -> None:
    """A panel of bars for each population, from a table indexed by population and method."""
    populations = table.index.unique(0)
    size = (8.5, 1.5 + 0.4 * len(table.index.unique(1)))
    fig, axes = plt.subplots(1, len(populations), figsize=size, sharex=True, squeeze=False)
    for ax, population in zip(axes[0], populations, strict=True):
        table.loc[population].plot.barh(ax=ax, color=colours, width=0.75, legend=False)
        ax.axvline(floor, **TRUTH)
        ax.set_title(population, size=10)
        ax.set(xlabel=label, ylabel="")
        ax.tick_params(axis="y", length=0, labelleft=ax is axes[0, 0])
        ax.invert_yaxis()
    if table.shape[1] > 1:
        fig.legend(*ax.get_legend_handles_labels(), loc="outside lower center", ncols=2)


def curves(sample: pd.DataFrame, truth: pd.DataFrame, fits: dict[str, np.ndarray]) -> None:
    """A panel for each fit, over the sample and the true curve, which both have an x and a y."""
    size = (max(6.0, 2.9 * len(fits)), 3.0)
    _, axes = plt.subplots(1, len(fits), figsize=size, sharey=True, squeeze=False)
    for ax, (name, predicted) in zip(axes[0], fits.items(), strict=True):
        ax.scatter(sample["x"], sample["y"], s=8, color="C0", alpha=0.5, linewidths=0)
        ax.plot(truth["x"], truth["y"], "k--", linewidth=1.2)
        ax.plot(truth["x"], predicted, color="C3", linewidth=1.5)
        ax.set_title(f"{name}: misses by {np.mean((predicted - truth['y']) ** 2):.3f}", size=10)
        ax.set_xlabel("x")
    axes[0, 0].set_ylabel("y")


def two_passes() -> None:
    """The steps of a pipeline, which learn from the training rows and are applied to the others."""
    ax = canvas(7.25, 2.2)
    lanes = [
        (1.7, "C0", ["training\nrows", "learn the\nmeans", "learn the\nscales", "fit the\nmodel"]),
        (0.5, "C1", ["held-out\nrows", "fill the\ngaps", "rescale", "predict"]),
    ]
    for y, colour, steps in lanes:
        for k, step in enumerate(steps):
            x = 0.85 + 1.85 * k
            box(ax, (x, y), (1.4, 0.7), step, colour, fontsize=14)
            if k:
                arrow(ax, (x - 1.15, y), (x - 0.7, y))
    for x in 0.85 + 1.85 * np.arange(1, 4):
        arrow(ax, (x, 1.35), (x, 0.85))
