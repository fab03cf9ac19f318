"""Diagnostic plots for logistic models and for predicted probabilities."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from coursekit.plots.canvas import axes, plain
from coursekit.plots.marks import REFERENCE, band, cloud, heading, name_rows


def calibration(table: pd.DataFrame, curve: pd.DataFrame, ax: Axes | None) -> Axes:
    ax = axes(ax)
    top = min(1.05 * max(curve.upper.max(), curve.predicted.max(), table.upper.max()), 1)
    ax.plot([0, top], [0, top], **REFERENCE)
    band(ax, curve.predicted, curve.lower, curve.upper, "C1")
    ax.plot(curve.predicted, curve.observed, color="C1", label="Running mean")
    ax.vlines(table.predicted, table.lower, table.upper, color="C0", linewidth=0.8, alpha=0.6)
    ax.plot(table.predicted, table.observed, "o", color="C0", ms=4.5, label="Groups of risk")
    ax.legend(loc="upper left", fontsize=8.5, frameon=False)
    hint = "The band should hold the dashed line"
    return heading(ax, "Calibration", hint, "Predicted probability", "Observed rate")


def binned_residuals(table: pd.DataFrame, against: str, ax: Axes | None) -> Axes:
    ax = axes(ax)
    band(ax, table.centre, -table.bound, table.bound)
    ax.axhline(0, **REFERENCE)
    for outside, color, marker in [(False, "C0", "o"), (True, "C3", "D")]:
        bins = table[table.outside == outside]
        ax.plot(bins.centre, bins.residual, marker, color=color, markersize=4.5)
    hint = f"About 5% should leave the band; {table.outside.sum()} of {len(table)} do"
    return heading(ax, "Binned residuals", hint, against, "Mean of observed − predicted")


def classes(y: np.ndarray, p: np.ndarray, labels: tuple, auc: float, ax: Axes) -> Axes:
    edges = np.linspace(0, 1, 21 if len(p) < 2000 else 41)
    for code, label in enumerate(labels):
        rows = p[y == code]
        shares = np.histogram(rows, edges)[0] / len(rows)
        name = plain(f"Class {label} ({len(rows):,} rows)")
        ax.stairs(shares, edges, fill=True, alpha=0.55, color=f"C{code}", label=name)
    ax.margins(y=0.25)
    ax.legend(loc="upper center", fontsize=8.5, frameon=False)
    hint = f"Less overlap is better; AUC is {auc:.3f}"
    return heading(ax, "Discrimination", hint, "Predicted probability", "Share of the class")


def by_class(values: pd.Series, y: np.ndarray, p: np.ndarray, named: np.ndarray, ax: Axes) -> None:
    """A value of each row against its probability, coloured by its class."""
    for code in (0, 1):
        cloud(ax, p[y == code], values.to_numpy()[y == code], f"C{code}", solid=True)
    name_rows(ax, p[named], values.to_numpy()[named], values.index[named])


def influence(
    distance: pd.Series, y: np.ndarray, p: np.ndarray, named: np.ndarray, limit: float, ax: Axes
) -> Axes:
    hint = f"No Cook's D is near {limit}; the largest are named"
    if distance.max() > limit / 2:
        ax.axhline(limit, **REFERENCE)
        hint = "Rows above the dashed line move the fit a lot"
    by_class(distance, y, p, named, ax)
    return heading(ax, "Influence", hint, "Predicted probability", "Cook's D")


def deviance(values: pd.Series, y: np.ndarray, p: np.ndarray, named: np.ndarray, ax: Axes) -> Axes:
    ax.axhline(0, **REFERENCE)
    by_class(values, y, p, named, ax)
    hint = "Rows beyond ±2 are surprises"
    return heading(ax, "Deviance residuals", hint, "Predicted probability", "Deviance residual")
