"""Diagnostic plots for linear models."""

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from coursekit.plots.canvas import axes
from coursekit.plots.marks import REFERENCE, band, blank, cloud, heading, name_rows, trend

if TYPE_CHECKING:
    from coursekit.diagnostics.linear import LinearDiagnosis
    from coursekit.diagnostics.nested import MallowsCp
    from coursekit.diagnostics.pictures import QuantilePlot, Scatter


def scatter(ax: Axes, points: "Scatter", title: str, hint: str) -> Axes:
    cloud(ax, points.x, points.y)
    trend(ax, points.trend)
    name_rows(ax, points.x[points.named], points.y[points.named], points.index[points.named])
    return heading(ax, title, hint, points.x_label, points.y_label)


def observed(diagnosis: "LinearDiagnosis", ax: Axes) -> Axes:
    points = diagnosis.against_fitted("observed")
    ends = [points.x.min(), points.x.max()]
    ax.plot(ends, ends, zorder=3, **REFERENCE)
    return scatter(ax, points, "Observed and fitted", "The trend should follow the dashed line")


def residuals(diagnosis: "LinearDiagnosis", ax: Axes) -> Axes:
    ax.axhline(0, zorder=3, **REFERENCE)
    points = diagnosis.against_fitted("residuals")
    return scatter(ax, points, "Linearity", "The trend should stay flat, at zero")


def scale_location(diagnosis: "LinearDiagnosis", ax: Axes) -> Axes:
    if not diagnosis.rss:
        return blank(ax, "Constant variance", "The fit is exact")
    points = diagnosis.against_fitted("scale_location")
    return scatter(ax, points, "Constant variance", "The trend should stay flat")


def qq(diagnosis: "LinearDiagnosis", ax: Axes) -> Axes:
    if not diagnosis.rss:
        return blank(ax, "Normal errors", "The fit is exact")
    return quantiles(diagnosis.qq, ax, "Normal errors")


def influence(diagnosis: "LinearDiagnosis", ax: Axes) -> Axes:
    leverage, residual = diagnosis.influence.leverage.to_numpy(), diagnosis.standardized
    index, known = diagnosis.influence.index, np.isfinite(residual)
    if not known.any():
        return blank(ax, "Influence", "The fit is exact")
    alone = np.flatnonzero(np.isnan(diagnosis.slack))[:3]
    right = 1.1 * (1 if len(alone) else leverage.max())
    reach = 1.2 * max(np.abs(residual[known]).max(), 2.5)
    ax.set(xlim=(0, right), ylim=(-reach, reach))
    ax.locator_params(axis="x", nbins=5)
    ax.axhline(0, color="0.6", linewidth=0.8)
    cloud(ax, leverage, residual)

    h = np.linspace(0, min(right, 1), 200)[1:]
    contour = diagnosis.cooks_d_contour(h)
    ax.plot(h, contour, h, -contour, **REFERENCE)
    named = np.concatenate([diagnosis.most_influential(), alone])
    name_rows(ax, leverage[named], np.nan_to_num(residual[named]), index[named])
    limit = diagnosis.cooks_d_limit
    hint = (
        f"Beyond the dashes, Cook's D is over {limit}"
        if contour[-1] < reach
        else f"No Cook's D is near {limit}; the largest are named"
    )
    return heading(ax, "Influence", hint, "Leverage", "Standardized residual")


def quantiles(picture: "QuantilePlot", ax: Axes | None = None, title: str = "") -> Axes:
    ax, table = axes(ax), picture.table
    # A few hundred vertices draw the band as well as all of them would.
    half = np.unique(np.geomspace(1, len(table), 200).astype(int)) - 1
    outline = table.iloc[np.union1d(half, len(table) - 1 - half)]
    band(ax, outline.expected, outline.lower, outline.upper)
    ax.plot(outline.expected, outline.line, zorder=3, **REFERENCE)
    cloud(ax, table.expected.to_numpy(), table.observed.to_numpy(), solid=True)
    named = table.iloc[picture.named]
    name_rows(ax, named.expected.to_numpy(), named.observed.to_numpy(), named.index)
    hint = "Most points should lie in the band"
    return heading(ax, title or picture.title, hint, picture.x_label, picture.y_label)


def partial_regression(points: "Scatter", ax: Axes | None = None) -> Axes:
    ax = axes(ax)
    ax.plot(*points.line, zorder=3, **REFERENCE)
    return scatter(
        ax, points, points.title, f"The dashed line is the fit: slope {points.slope:.3g}"
    )


def mallows_cp(result: "MallowsCp", ax: Axes | None = None) -> Axes:
    ax, table = axes(ax), result.table
    sizes = np.linspace(table.coefficients.min() - 0.3, table.coefficients.max() + 0.3)
    ax.plot(sizes, sizes, **REFERENCE)
    ax.plot(table.coefficients, table.cp, "o", color="C0", markersize=4.5)
    if table.cp.max() > 10 * sizes[-1]:
        ax.set_yscale("symlog", linthresh=10)
        ax.yaxis.set_major_formatter("{x:,.0f}")
    best = table.nsmallest(3, "cp")
    name_rows(ax, best.coefficients.to_numpy(), best.cp.to_numpy(), best.index, longest=60)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    hint = "Look for a low Cp, near the dashed line Cp = c"
    return heading(ax, "Mallows' Cp", hint, "Coefficients, c", "Cp")
