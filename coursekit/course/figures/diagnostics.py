"""Figures for the chapters on linear and logistic diagnostics."""

from collections.abc import Mapping
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from coursekit.course.figures import layout
from coursekit.simulate import Simulation


def rejection_rates(studies: Mapping[str, Simulation], level: float = 0.05) -> None:
    """A panel for each study, with a bar for each test: how often it rejected."""
    size = 8.5, 1.2 + 0.35 * max(len(study.numbers) for study in studies.values())
    _, panels = plt.subplots(1, len(studies), figsize=size, sharey=True, squeeze=False)
    for ax, (title, study) in zip(panels[0], studies.items(), strict=True):
        rates = study.summary()
        whiskers = 2 * rates["mean_mcse"]
        ax.barh(rates.index, rates["mean"], 0.6, xerr=whiskers)
        for row, (rate, whisker) in enumerate(zip(rates["mean"], whiskers, strict=True)):
            ax.text(max(rate + whisker, level) + 0.03, row, f"{rate:.0%}", va="center", size=9)
        ax.axvline(level, color="black", linestyle="--", linewidth=1)
        ax.set(title=title, xlabel="Samples rejected", xlim=(0, 1.25), xticks=[0, 0.5, 1])
        ax.xaxis.set_major_formatter(PercentFormatter(1))
    panels[0, 0].invert_yaxis()


def residual_cloud(ax: Axes, x: Any, residuals: Any, label: str, groups: int = 10) -> None:
    """Residuals against `x`, and a line through their means in groups of about equal size."""
    points = pd.DataFrame({"x": np.asarray(x), "e": np.asarray(residuals)})
    few_values = points["x"].nunique() <= groups
    group = points["x"].to_numpy() if few_values else pd.qcut(points["x"], groups)
    means = points.groupby(group, observed=True).mean()
    ax.axhline(0, color="0.3", linewidth=1)
    ax.plot(points["x"], points["e"], ".", color="C0", alpha=0.45)
    ax.plot(means["x"], means["e"], color="C1", linewidth=2.5)
    ax.set_xlabel(label)


def residuals_defined(x: np.ndarray, y: np.ndarray) -> None:
    """A few points with their gaps from a fitted line, and the same gaps as a residual plot."""
    left, right = layout.panels(2, share=False, height=2.2)
    fitted = np.polyval(np.polyfit(x, y, 1), x)
    left.vlines(x, fitted, y, color="C3")
    left.plot(x, y, "oC0", x, fitted, "0.3")
    left.set(title="The data and the fit", xlabel="x", ylabel="y")
    right.axhline(0, color="0.3")
    right.vlines(fitted, 0, y - fitted, color="C3")
    right.plot(fitted, y - fitted, "oC0")
    right.set(title="The residual plot", xlabel="Fitted value", ylabel="Residual")


def gallery(x: np.ndarray, responses: Mapping[str, np.ndarray]) -> None:
    """A residual plot for each response, under its name and the R² of its straight line."""
    axes = layout.panels(len(responses), share=False)
    for ax, (name, y) in zip(axes, responses.items(), strict=True):
        fitted = np.polyval(np.polyfit(x, y, 1), x)
        residual_cloud(ax, fitted, y - fitted, "Fitted value", groups=6)
        ax.set(title=f"R² = {np.corrcoef(x, y)[0, 1] ** 2:.0%}\n{name}", xticks=[], yticks=[])
    axes[0].set_ylabel("Residual")


def stray_points(x: np.ndarray, y: np.ndarray, strays: Mapping[str, tuple[float, float]]) -> None:
    """A panel for each stray point: the fitted line without it, dashed, and with it."""
    axes = layout.panels(len(strays))
    for ax, (title, (x0, y0)) in zip(axes, strays.items(), strict=True):
        ends = np.array([0, 22])
        slope, intercept = np.polyfit([*x, x0], [*y, y0], 1)
        ax.plot(ends, intercept + slope * ends, "C1", linewidth=3)
        ax.plot(ends, np.polyval(np.polyfit(x, y, 1), ends), "--k", linewidth=1.2)
        ax.plot(x, y, "oC0", x0, y0, "DC3")
        ax.set(title=f"{title}\nslope {slope:.2f}", xlabel="x", ylim=(-2, 24))
    axes[0].set_ylabel("y")
