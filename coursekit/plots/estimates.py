"""Pictures of estimates and their uncertainty."""

from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes

from coursekit.columns import named_column
from coursekit.errors import require_choice
from coursekit.plots.canvas import axes, plain
from coursekit.plots.validation import ABOVE

if TYPE_CHECKING:
    from coursekit.bootstrapping import BootstrapResult, Interval
    from coursekit.error_estimates import BootstrapError
    from coursekit.models.linear import FittedLinear
    from coursekit.prediction import PredictionUncertainty


def coefficients(fitted: "FittedLinear", ax: Axes | None) -> Axes:
    table = fitted.table.iloc[1 if fitted.design.has_intercept and fitted.design.terms else 0 :]
    ax, y = axes(ax, (7, 1.2 + 0.35 * len(table))), np.arange(len(table))
    ax.axvline(0, color="grey", linestyle=":", linewidth=1)
    ax.hlines(y, table["lower"], table["upper"], color="C0")
    ax.plot(table["coef"], y, "o", color="C0")
    ax.set_yticks(y, map(plain, table.index))
    ax.set(xlabel="coefficient, with its 95% interval", ylim=(len(table) - 0.5, -0.5))
    return ax


def replicates(result: "BootstrapResult", name: Any, interval: "Interval", ax: Axes | None) -> Axes:
    names = list(result.table.index)
    name = names[-1] if name is None else name
    require_choice("statistic", name, names)
    j = names.index(name)
    values, ends = result.values[:, j], [np.atleast_1d(end)[j] for end in interval]
    ax = axes(ax)
    ax.hist(values[np.isfinite(values)], bins=50, color="C0", alpha=0.75)
    ax.axvline(result.study.estimate[j], color="black", label="estimate")
    for end, label in zip(ends, [interval.name, None], strict=True):
        ax.axvline(end, color="C3", linestyle=":", linewidth=2, label=label)
    ax.set(xlabel=f"{plain(name)} in a resample", ylabel="resamples")
    ax.legend(**ABOVE)
    return ax


def error_estimates(result: "BootstrapError", ax: Axes | None) -> Axes:
    ax, estimates = axes(ax, (7, 2.6)), result.estimates
    y = np.arange(len(estimates))
    ax.plot(estimates, y, "o", color="C0", markersize=8)
    for row, value in enumerate(estimates):
        ax.annotate(f"{value:.4g}", (value, row), (8, 0), textcoords="offset points", va="center")
    ax.set_yticks(y, estimates.index.str.replace("_", " "))
    ax.set(xlabel=plain(result.metric.name), ylim=(len(y) - 0.5, -0.5), xmargin=0.15)
    return ax


def prediction_bands(result: "PredictionUncertainty", x: str | None, ax: Axes | None) -> Axes:
    ax, new = axes(ax), result.new
    varying = [name for name in new if new[name].nunique() > 1]
    if x is None and len(varying) == 1 and new[varying[0]].dtype.kind in "iuf":
        x = varying[0]
    along = np.arange(len(new)) if x is None else named_column(new, x).to_numpy(float)
    order = along.argsort()
    along, table = along[order], result.table.iloc[order]
    as_bands = x is not None and len(new) > 5
    level = f"{100 * result.level:g}%"
    for low, high, colour, width, label in [
        ("lower", "upper", "C1", 2, f"new observation, {level}"),
        ("mean_lower", "mean_upper", "C0", 6, f"mean, {level}"),
    ]:
        if table[low].isna().all():
            continue
        if as_bands:
            ax.fill_between(
                along, table[low], table[high], color=colour, alpha=0.3, lw=0, label=label
            )
        else:
            ax.vlines(along, table[low], table[high], color=colour, linewidth=width, label=label)
    ax.plot(
        along,
        table["prediction"],
        "-" if as_bands else "o",
        color="black",
        ms=4,
        label="prediction",
    )
    if x is None and len(new) <= 20:
        ax.set_xticks(along, map(plain, table.index))
    ax.set(xlabel="new row" if x is None else plain(x), ylabel="response")
    ax.legend(**ABOVE)
    return ax
