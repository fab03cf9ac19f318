"""Pictures for the chapter on taking a model to a new population."""

from collections.abc import Mapping

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.ticker import NullLocator

from coursekit.plots.canvas import ABOVE
from coursekit.plots.marks import TRUTH


def shifted(home: pd.DataFrame, away: pd.DataFrame, title: str, height: float = 3.8) -> None:
    """The predictor in two places, and the model's calibration in the second."""
    _, (left, right) = plt.subplots(1, 2, figsize=(8.5, height))
    bins = np.linspace(-5, 6, 56)
    there, here = (np.histogram(rows["x"], bins, density=True)[0] for rows in (away, home))
    left.stairs(there, bins, fill=True, color="C2", alpha=0.45, label="in the new place")
    left.stairs(here, bins, color="C0", linewidth=1.5, label="at home")
    left.set(xlabel="predictor", ylabel="share of patients", yticks=[])
    left.legend(**ABOVE)
    tenths = away.groupby(pd.qcut(away["risk"], 10), observed=True)[["risk", "y"]].mean()
    right.plot([0, 1], [0, 1], **TRUTH)
    right.plot(tenths["risk"], tenths["y"], "o-", color="C2")
    right.set(xlabel="predicted risk", ylabel="share of events", title=title)


def by_group(rows: pd.DataFrame, groups: pd.Series, label: str) -> None:
    """The mean of `risk`, and the share of `y` with two standard errors, in each group."""
    _, ax = plt.subplots()
    grouped = rows.groupby(groups, observed=True)
    means, reach = grouped[["risk", "y"]].mean(), 2 * grouped["y"].sem()
    at = np.arange(len(means))
    ax.plot(at, means["risk"], "s-", color="C0", label="predicted")
    ax.errorbar(at, means["y"], reach, fmt="o", color="C2", label="observed ± 2 SE")
    ax.set_xticks(at, [f"{name}\n(n = {count:,})" for name, count in grouped.size().items()])
    ax.set(xlabel=label, ylabel="share who relapse", ylim=(0, None))
    ax.legend(**ABOVE)


def updates(errors: Mapping[str, pd.DataFrame]) -> None:
    """For each population, the error of each way of updating against the number of local rows."""
    fig, axes = plt.subplots(1, len(errors), figsize=(9.5, 3.4), sharey=True)
    for ax, (title, table) in zip(axes, errors.items(), strict=True):
        lines = [ax.plot(table[way], marker=m)[0] for way, m in zip(table, "so^D", strict=False)]
        ax.set(title=title, xscale="log", xlabel="local rows", xmargin=0.1)
        ax.xaxis.set_minor_locator(NullLocator())
        ax.set_xticks(table.index, [f"{n:,}" for n in table.index])
    axes[0].set(ylabel="error in risk (points)", ylim=(0, None))
    fig.legend(lines, list(table), loc="outside upper center", ncols=4)


def sites(gaps: pd.DataFrame, overall: float) -> None:
    """Each site's mean residual with two standard errors, and that of all sites together."""
    _, ax = plt.subplots(figsize=(7, 1.3 + 0.3 * len(gaps)))
    at = np.arange(len(gaps))
    ax.errorbar(100 * gaps["mean"], at, xerr=200 * gaps["sem"], fmt="o", color="C1")
    ax.plot(100 * overall, len(gaps), "D", color="C0")
    ax.axvline(0, **TRUTH)
    ax.set_yticks([*at, len(gaps)], [*(f"hospital {k + 1}" for k in at), "all, by random folds"])
    ax.set(xlabel="observed minus predicted (percentage points)", ylim=(len(gaps) + 0.6, -0.6))


def control_charts(charts: Mapping[str, pd.DataFrame], limit: float) -> None:
    """For each model, its z scores through time, between the limits that raise an alarm."""
    fig, axes = plt.subplots(1, len(charts), figsize=(8.5, 3.8), sharey=True)
    for ax, (title, scores) in zip(axes, charts.items(), strict=True):
        for name, marker in zip(scores, "os", strict=False):
            ax.plot(scores[name], marker=marker, label=name)
        ax.axhline(0, color="0.6", linewidth=1)
        ax.axhline(limit, color="C3", linestyle=":", label="alarm")
        ax.axhline(-limit, color="C3", linestyle=":")
        ax.set(title=title, xlabel="year of surgery")
    axes[0].set_ylabel("z")
    fig.legend(*ax.get_legend_handles_labels(), loc="outside upper center", ncols=3)
