"""Diagnostic plots for linear models."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from coursekit.plots.canvas import axes
from coursekit.plots.marks import REFERENCE, band, cloud, heading, name_rows, trend


def observed(y: np.ndarray, predicted: np.ndarray, ax: Axes | None) -> Axes:
    ax, ends = axes(ax), [predicted.min(), predicted.max()]
    ax.plot(ends, ends, zorder=3, **REFERENCE)
    cloud(ax, predicted, y)
    hint = "These are the training rows, which flatter the fit"
    return heading(ax, "Observed and fitted", hint, "Fitted value", "Observed")


def scatter(
    points: pd.DataFrame,
    smooth: pd.DataFrame,
    line: tuple | None,
    named: np.ndarray,
    words: tuple[str, ...],
    ax: Axes | None,
) -> Axes:
    """Points `x` and `y`, their trend and a dashed line. `words` are those of the heading."""
    ax, x, y = axes(ax), points.x.to_numpy(), points.y.to_numpy()
    if line is not None:
        ax.plot(*line, zorder=3, **REFERENCE)
    cloud(ax, x, y)
    trend(ax, smooth)
    name_rows(ax, x[named], y[named], points.index[named])
    return heading(ax, *words)


def influence(table: pd.DataFrame, largest: np.ndarray, rank: int, limit: float, ax: Axes) -> Axes:
    """Residuals against leverage, with the curves on which Cook's D is `limit`."""
    leverage, residual = table.leverage.to_numpy(), table.standardized.to_numpy()
    index, known = table.index, np.isfinite(residual)
    alone = np.flatnonzero(~known)[:3]  # A row with leverage 1 has no residual.
    right = 1.1 * (1 if len(alone) else leverage.max())
    reach = 1.2 * max(np.abs(residual[known]).max(), 2.5)
    ax.set(xlim=(0, right), ylim=(-reach, reach))
    ax.locator_params(axis="x", nbins=5)
    ax.axhline(0, color="0.6", linewidth=0.8)
    cloud(ax, leverage, residual)

    h = np.linspace(0, min(right, 1), 200)[1:]
    contour = np.sqrt(limit * rank * (1 - h) / h)
    ax.plot(h, contour, h, -contour, **REFERENCE)
    named = np.concatenate([largest, alone])
    name_rows(ax, leverage[named], np.nan_to_num(residual[named]), index[named])
    hint = f"No Cook's D is near {limit}; the largest are named"
    if contour[-1] < reach:
        hint = f"Beyond the dashes, Cook's D is over {limit}"
    return heading(ax, "Influence", hint, "Leverage", "Standardized residual")


def quantiles(
    table: pd.DataFrame, outliers: np.ndarray, title: str, labels: tuple[str, str], ax: Axes | None
) -> Axes:
    ax = axes(ax)
    # A few hundred vertices draw the band as well as all of them would.
    half = np.unique(np.geomspace(1, len(table), 200).astype(int)) - 1
    outline = table.iloc[np.union1d(half, len(table) - 1 - half)]
    band(ax, outline.expected, outline.lower, outline.upper)
    ax.plot(outline.expected, outline.line, zorder=3, **REFERENCE)
    cloud(ax, table.expected.to_numpy(), table.observed.to_numpy(), solid=True)
    named = table.iloc[outliers]
    name_rows(ax, named.expected.to_numpy(), named.observed.to_numpy(), named.index)
    hint = "Most points should lie in the band"
    return heading(ax, title, hint, *labels)


def mallows_cp(table: pd.DataFrame, ax: Axes | None) -> Axes:
    ax = axes(ax)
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
