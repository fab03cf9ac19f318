"""Figures for the chapter on prediction error by the bootstrap."""

from collections.abc import Callable, Mapping

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.colors import ListedColormap
from matplotlib.ticker import NullLocator

from coursekit.course.figures.shapes import arrow, box, canvas
from coursekit.plots.canvas import ABOVE, names_down
from coursekit.plots.marks import TRUTH

LABELS = {"oob": "out-of-bag", "optimism_corrected": "optimism-corrected", "true": "true error"}


def loss_by_count(losses: pd.Series, on_later: float) -> None:
    """The mean loss on a row, by the number of times that the resample held it."""
    _, ax = plt.subplots(figsize=(7, 3.2))
    ax.bar(losses.index, losses, 0.6, color=["C0" if count else "C1" for count in losses.index])
    ax.axhline(on_later, label="the real fit, on later patients", **TRUTH)
    ax.set(xlabel="times that the patient was drawn into the resample", ylabel="mean squared error")
    ax.legend(loc="upper right")


def folds_and_bags(resamples: np.ndarray) -> None:
    """What each round trains on and scores: k folds above, and as many resamples below."""
    k, n = resamples.shape
    in_folds = (np.arange(n) * k // n != np.arange(k)[:, None]).astype(int)
    in_bags = np.array([np.bincount(rows, minlength=n) for rows in resamples])
    _, axes = plt.subplots(2, figsize=(7, 4), sharex=True)
    titles = f"{k}-fold cross-validation", f"{k} bootstrap resamples"
    colours = ListedColormap(["C1", "C0"])
    for ax, counts, title in zip(axes, (in_folds, in_bags), titles, strict=True):
        ax.pcolormesh(counts > 0, cmap=colours, vmin=0, vmax=1, edgecolor="white", linewidth=1)
        for fit, row in np.argwhere(counts > 1):
            count = str(counts[fit, row])
            ax.text(row + 0.5, fit + 0.55, count, color="white", ha="center", va="center")
        ax.set_yticks(np.arange(k) + 0.5, [f"fit {j + 1}" for j in range(k)])
        ax.set(title=title, xticks=[], ylim=(k, 0))
        ax.tick_params(length=0)
        ax.spines[:].set_visible(False)
    axes[1].set_xlabel(f"the {n} rows of the data")


def strips(runs: pd.DataFrame, xlabel: str, truth: float, key: str, log: bool = False) -> None:
    """A strip of dots for each column, one dot a run, beside the value that they aim at."""
    _, ax = plt.subplots(figsize=(7, 3))
    rows = np.arange(runs.shape[1])
    heights = rows + np.linspace(-0.22, 0.22, len(runs))[:, None]
    ax.plot(runs.to_numpy().ravel(), heights.ravel(), "o", color="C0", alpha=0.5, ms=4, mew=0)
    ax.axvline(truth, label=key, **TRUTH)
    names_down(ax, [LABELS.get(name, name) for name in runs])
    if log:
        ax.set_xscale("log")
        ticks = [0.1, 0.25, 0.5, 1, 2, 4, 10]
        ax.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
        ax.xaxis.set_minor_locator(NullLocator())
    ax.set_xlabel(xlabel)
    ax.legend(**ABOVE)


def on_the_curve(
    curve: Callable[[np.ndarray], np.ndarray], sizes: Mapping[str, float], summary: pd.DataFrame
) -> None:
    """A learning curve, with each method's mean at the size of its training sets."""
    _, ax = plt.subplots()
    m = np.linspace(0.8 * min(sizes.values()), 1.4 * max(sizes.values()), 100)
    m = m[curve(m) > 0]  # with fewer rows than coefficients, the formula means nothing
    ax.plot(m, curve(m), label="learning curve", **TRUTH)
    for (name, size), colour, marker in zip(sizes.items(), ("C2", "C0", "C3"), "Dso", strict=True):
        mean, error = summary["mean"][name], 2 * summary["mean_mcse"][name]
        ax.errorbar(size, mean, error, fmt=marker, color=colour, ms=6, label=LABELS.get(name, name))
    ax.set(xlabel="distinct rows in the training set", ylabel="mean squared error")
    ax.legend(loc="upper right")


def bias_and_spread(summaries: Mapping[int, pd.DataFrame]) -> None:
    """The bias and the SD of each estimate, at each sample size."""
    figure, axes = plt.subplots(1, 2, figsize=(7, 3.8))
    table = pd.concat(summaries).swaplevel()
    names = next(iter(summaries.values())).index.drop(["true", "apparent"])
    places = np.arange(len(summaries))
    titles = {"bias": "Bias", "sd": "SD from sample to sample"}
    for ax, (column, title) in zip(axes, titles.items(), strict=True):
        for j, (name, marker) in enumerate(zip(names, "ov^DsP", strict=True)):
            rows, x = table.xs(name), places + 0.13 * (j - (len(names) - 1) / 2)
            errors, label = 2 * rows[f"{column}_mcse"], LABELS.get(name, name)
            ax.errorbar(x, rows[column], errors, fmt=marker, linewidth=1, label=label)
        ax.set_xticks(places, [f"n = {size}" for size in summaries])
        ax.set_title(title)
    axes[0].axhline(0, **TRUTH)
    axes[1].set_ylim(bottom=0)
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)


def two_worlds() -> None:
    """The real fit and a refit, each with the rows that give its apparent and its true error."""
    ax = canvas(7.25, 2.5)
    worlds = [
        (1.85, "Real\nworld", "The population", "The sample", "The fit"),
        (0.6, "Bootstrap\nworld", "The sample", "A resample", "A refit"),
    ]
    for y, world, whole, part, fit in worlds:
        ax.text(0.05, y, world, va="center", fontweight="bold")
        box(ax, (2.1, y), (1.7, 0.85), f"{whole}\ngives the\ntrue error", "C2")
        box(ax, (4.4, y), (1.7, 0.85), f"{part}\ngives the\napparent error", "C0")
        box(ax, (6.5, y), (1.3, 0.85), fit, "C6")
        for start, verb in (2.95, "draw"), (5.25, "fit"):
            arrow(ax, (start, y), (start + 0.6, y))
            ax.text(start + 0.3, y + 0.1, verb, ha="center")


def memory(sample: pd.DataFrame, predict: Callable[[pd.DataFrame], np.ndarray]) -> None:
    """Rows labelled by a coin, and a rule's prediction at every x."""
    _, ax = plt.subplots(figsize=(7, 2.2))
    grid = pd.DataFrame({"x": np.linspace(sample["x"].min() - 0.2, sample["x"].max() + 0.2, 900)})
    ax.plot(grid["x"], predict(grid), color="C1", linewidth=1.2, label="the rule's prediction")
    ax.plot(sample["x"], sample["y"], "o", color="C0", label="training rows")
    ax.set_yticks([0, 1], ["tails", "heads"])
    ax.set(xlabel="a predictor that has nothing to do with the coin", ylim=(-0.2, 1.2))
    ax.legend(**ABOVE)


def road(apparent: float, oob: float, gamma: float) -> None:
    """The out-of-bag error, on its way from the apparent error to the no-information error."""
    _, ax = plt.subplots(figsize=(7, 1.3))
    ax.plot([apparent, gamma], [0, 0], color="0.8", linewidth=8)
    ax.plot([apparent, oob], [0, 0], color="C1", linewidth=8)
    for name, error in {"apparent": apparent, "out-of-bag": oob, "no information": gamma}.items():
        ax.plot(error, 0, "o", color="black", markersize=11)
        ax.text(error, 0.4, name, ha="center")
        ax.text(error, -0.4, f"{error:,.0f}", ha="center", va="top")
    ax.set_ylim(-1, 1)
    ax.margins(x=0.15)
    ax.set_axis_off()
