"""Pictures for the chapter on shrinkage."""

from collections.abc import Mapping

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import NullLocator

from coursekit.models import Fitted
from coursekit.plots.canvas import ABOVE, BESIDE, names_down
from coursekit.plots.marks import TRUTH

PLAIN_NAMES = {
    "size[T.medium]": "medium size",
    "size[T.small]": "small size",
    "log(nodes)": "nodes",
    "log1p(pgr)": "pgr receptor",
    "log1p(er)": "er receptor",
}


def by_risk(ax: Axes, observed: pd.Series, risk: pd.Series, groups: int, colour: str) -> None:
    """The share of events against the mean risk, in equal groups from low risk to high."""
    parts = np.array_split(np.argsort(np.asarray(risk), kind="stable"), groups)
    told, found = (np.array([v.iloc[part].mean() for part in parts]) for v in (risk, observed))
    ax.plot([0, 1], [0, 1], **TRUTH)
    ax.plot(told, found, "o-", color=colour)
    ax.set(xlabel="predicted risk", ylabel="share who relapsed", xlim=(0, 0.9), ylim=(0, 0.9))


def old_and_new(fit: Fitted, own: pd.DataFrame, new: pd.DataFrame, response: str) -> None:
    """A fit's calibration on its own rows and on new ones."""
    _, (left, right) = plt.subplots(1, 2, figsize=(8, 3.8), sharey=True)
    by_risk(left, own[response], fit.predict(own), 5, "C0")
    by_risk(right, new[response], fit.predict(new), 10, "C2")
    left.set_title(f"Its own {len(own):,} patients, in fifths")
    right.set(title=f"{len(new):,} new patients, in tenths", ylabel="")


def at_penalty(slopes: pd.DataFrame, observed: pd.Series, risk: pd.Series, title: str) -> None:
    """Slopes before and after shrinking, and the calibration of the shrunken fit."""
    _, (left, right) = plt.subplots(1, 2, figsize=(8.5, 3.8))
    rows = np.arange(len(slopes))
    for name, colour, height in zip(slopes, ["0.8", "C0"], [0.8, 0.45], strict=True):
        left.barh(rows, slopes[name], height, color=colour, label=name)
    left.axvline(0, color="black", linewidth=1)
    left.set_yticks(rows, list(slopes.rename(PLAIN_NAMES).index))
    left.set(xlabel="slope per SD", ylim=(len(rows) - 0.4, -0.6))
    left.locator_params(axis="x", nbins=5)
    left.legend(**ABOVE)
    by_risk(right, observed, risk, 10, "C2")
    right.set_title(title)


def slope_strips(studies: Mapping[str, pd.DataFrame], columns: Mapping[str, str]) -> None:
    """For each population, a band of true calibration slopes for each way of fitting."""
    _, ax = plt.subplots(figsize=(7.5, 1.3 + 0.8 * len(studies)))
    for y, runs in enumerate(studies.values()):
        for k, (column, label) in enumerate(columns.items()):
            level = y + 0.4 * k - 0.2 + np.linspace(-0.11, 0.11, len(runs))
            slopes = runs[column].clip(0.125, 8)
            ax.scatter(slopes, level, s=12, color=f"C{k}", label=None if y else label)
    ax.axvline(1, **TRUTH)
    ax.set_xscale("log")
    ax.xaxis.set_minor_locator(NullLocator())
    ax.set_xticks(2.0 ** np.arange(-3, 4), ["≤ 1/8", "1/4", "1/2", "1", "2", "4", "≥ 8"])
    names_down(ax, studies)
    ax.set(xlabel="true calibration slope (left: too bold; right: too timid)", xlim=(0.11, 9))
    ax.legend(**ABOVE)


def needed_and_applied(panels: Mapping[str, pd.DataFrame]) -> None:
    """The factor by which each study shrank its log-odds, against the one that it needed."""
    _, axes = plt.subplots(1, len(panels), figsize=(9, 3.4), sharex=True, sharey=True)
    for ax, (title, runs) in zip(axes, panels.items(), strict=True):
        ax.axline((0, 0), slope=1, **TRUTH)
        ax.scatter(runs["needed"], runs["applied"], s=22, color="C1")
        ax.set(title=title, xlabel="factor that was needed")
    axes[0].set(ylabel="factor that ridge applied", xlim=(0, None), ylim=(0, 1.1))


def noisy_slopes(small: pd.DataFrame, large: pd.Series) -> None:
    """The slopes of several small studies, one to a row of `small`, around those of a large one."""
    _, ax = plt.subplots(figsize=(7.25, 2.8))
    places = np.arange(len(large))
    dots = ax.plot(small.T.to_numpy(), places, "o", color="C0", alpha=0.6)
    dots[0].set_label("one clinic")
    ax.plot(large, places, "k|", markersize=20, markeredgewidth=2.5, label="all the women")
    ax.axvline(0, color="0.6", linewidth=1)
    names_down(ax, large.rename(PLAIN_NAMES).index)
    ax.set_xlabel("change in log-odds for one SD of the predictor")
    ax.legend(**BESIDE)
