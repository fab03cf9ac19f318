"""Pictures of a repeated experiment."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from coursekit.plots.canvas import BESIDE, axes, left_out, names_down, plain
from coursekit.plots.marks import TRUTH, histogram

INTERVALS_SHOWN = 100


def numbers(runs: pd.DataFrame, truths: dict, ax: Axes | None) -> Axes:
    """A histogram of one column, or a box for each of several."""
    ax, names = axes(ax), list(runs)
    if len(names) == 1:
        _histogram(ax, runs[names[0]], truths.get(names[0]))
    else:
        _boxes(ax, runs, truths)
    return _with_legend(ax)


def _with_legend(ax: Axes) -> Axes:
    if ax.get_legend_handles_labels()[0]:
        ax.legend(**BESIDE)
    return ax


def _finite(outcome: pd.Series) -> pd.Series:
    return outcome[np.isfinite(outcome.to_numpy(float))].astype(float)


def _truth_label(true: np.ndarray) -> str:
    return "truth" if np.ptp(true) == 0 else "mean truth"


def _histogram(ax: Axes, outcome: pd.Series, true: np.ndarray | None) -> None:
    histogram(ax, outcome.to_numpy(float), min(40, int(np.sqrt(len(outcome))) + 1), "runs")
    ax.axvline(_finite(outcome).mean(), color="C1", label="mean")
    if true is not None:
        ax.axvline(np.nanmean(true), label=_truth_label(true), **TRUTH)
    ax.set_xlabel(plain(outcome.name))


def _boxes(ax: Axes, runs: pd.DataFrame, truths: dict) -> None:
    names = list(runs)
    ax.boxplot(
        [_finite(runs[name]) for name in names],
        positions=range(len(names)),
        orientation="horizontal",
        widths=0.5,
        patch_artist=True,
        boxprops={"facecolor": "C0", "alpha": 0.4},
        medianprops={"color": "C0"},
        flierprops={"marker": ".", "markeredgecolor": "C0", "markersize": 2},
    )
    means = [_finite(runs[name]).mean() for name in names]
    ax.plot(means, range(len(names)), "D", color="C1", label="mean")
    _rows(ax, names, truths)
    ax.set_xlabel(f"value in {len(runs):,} runs{left_out(runs)}")


def rates(summary: pd.DataFrame, truths: dict, ax: Axes | None) -> Axes:
    ax = axes(ax)
    ax.barh(range(len(summary)), summary["mean"], 0.5, xerr=2 * summary["mean_mcse"], color="C0")
    _rows(ax, list(summary.index), truths)
    ax.set_xlabel("share of runs, ± 2 Monte Carlo errors")
    return _with_legend(ax)


def _rows(ax: Axes, names: list[Any], truths: dict) -> None:
    """Label one row for each name, from the top down, and mark its truth."""
    if truths:
        rows = np.array([names.index(name) for name in truths])
        centres = [np.nanmean(true) for true in truths.values()]
        label = _truth_label(next(iter(truths.values())))
        ax.vlines(centres, rows - 0.5, rows + 0.5, label=label, zorder=3, **TRUTH)
    names_down(ax, names)


def intervals(runs: np.ndarray, name: Any, true: np.ndarray | None, ax: Axes | None) -> Axes:
    low, high = runs[:INTERVALS_SHOWN].T
    ax, run = axes(ax), np.arange(len(low))
    ax.set_xlabel(f"the first {len(run)} of {len(runs):,} runs{left_out(high - low)}")
    ax.set_ylabel(plain(name))
    if true is None:
        ax.vlines(run, low, high, color="C0")
        return ax
    shown = true[: len(run)]
    miss = (high < shown) | (low > shown)
    ax.vlines(run[~miss], low[~miss], high[~miss], color="C0", linewidth=1, label="covers")
    ax.vlines(run[miss], low[miss], high[miss], color="C3", linewidth=2.5, label="misses")
    if np.ptp(true) == 0:
        ax.axhline(true[0], label="truth", **TRUTH)
    else:
        ax.plot(run, shown, ".", color="black", label="truth")
    return _with_legend(ax)
