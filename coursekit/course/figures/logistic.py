"""Pictures for the lecture on checking a logistic model."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter
from scipy.special import expit

from coursekit.course.figures import layout
from coursekit.simulate import Logistic


def in_percent(ax: Axes, across: bool = False) -> None:
    """Label the vertical axis in per cent, and the one `across` too if asked."""
    for axis in [ax.yaxis, ax.xaxis] if across else [ax.yaxis]:
        axis.set_major_formatter(PercentFormatter(1, decimals=0))


def s_curve(marked: list[float]) -> None:
    """The risk at each logit, with dots at the `marked` logits."""
    ax, logits = layout.wide(2.0), np.linspace(-5, 5, 200)
    ax.plot(logits, expit(logits), "C0", marked, expit(marked), "oC3")
    ax.set(xlabel="Logit", ylabel="Risk", yticks=[0, 0.5, 1], xticks=range(-5, 6))
    ax.grid(axis="y")
    in_percent(ax)


def calibration_curve(table: pd.DataFrame) -> None:
    """Each group's rate of events, with its interval, against its mean risk."""
    ax = layout.wide()
    ax.plot([0, 0.8], [0, 0.8], "--k", linewidth=1.2)
    ax.vlines(table["predicted"], table["lower"], table["upper"], color="C0", alpha=0.5)
    ax.plot(table["predicted"], table["observed"], "oC0", markersize=7)
    ax.set(xlabel="Mean predicted risk", ylabel="Observed rate")
    in_percent(ax, across=True)


def bent_truths(model: Any, populations: Mapping[str, Logistic], seed: int) -> None:
    """A panel for each population: its true risks, and the best that `model` can do."""
    axes, grid = layout.panels(len(populations)), pd.DataFrame({"x": np.linspace(-2.5, 2.5, 100)})
    for ax, (title, population) in zip(axes, populations.items(), strict=True):
        fitted = model.fit(population.sample(50_000, seed))
        ax.plot(grid["x"], fitted.predict(grid), "C3", label="our model")
        ax.plot(grid["x"], population.probability(grid), "--k", label="true risk")
        ax.set(title=title, xlabel="Predictor", ylim=(0, 1))
    axes[0].set_ylabel("Risk")
    axes[0].legend(loc="upper left")
    in_percent(axes[0])


def rates_by_count(births: pd.DataFrame, risks: pd.Series) -> None:
    """The rate of small babies for each number of premature labours, and the model's mean risk."""
    groups, ax = births.assign(risk=risks).groupby("ptl"), layout.wide()
    rates = groups[["low", "risk"]].mean()
    drawn = ax.bar(rates.index, rates["low"], 0.5, color="C5", label="what happened")
    for bar, rate in zip(drawn, rates["low"], strict=True):
        ax.text(bar.get_center()[0], 0.05, f"{rate:.0%}", ha="center")
    ax.plot(rates.index, rates["risk"], "D-C3", label="model's mean risk")
    sizes = [f"{size} mother{'s' * (size > 1)}" for size in groups.size()]
    ax.set_xticks(rates.index, [f"{count}\n{size}" for count, size in enumerate(sizes)])
    ax.set(xlabel="Earlier premature labours", ylabel="Small babies", ylim=(0, 1))
    in_percent(ax)
    layout.legend_beside(ax)


def odds_ratios(table: pd.DataFrame) -> None:
    """Each row's odds ratio `coef`, with its interval, on a log scale."""
    ax = layout.wide(2.2)
    ax.hlines(table.index, table["lower"], table["upper"], linewidth=2.5)
    ax.plot(table["coef"], table.index, "o", markersize=8)
    ax.axvline(1, color="0.5")
    ax.set(xscale="log", xlabel="Odds ratio, with its 95% interval", ymargin=0.15)
    ax.set_xticks([1, 2, 5, 10, 20], ["1", "2", "5", "10", "20"])
    ax.minorticks_off()
