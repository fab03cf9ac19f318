"""Diagnostic plots for logistic models and for predicted probabilities."""

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes

from coursekit.plots.canvas import axes, plain
from coursekit.plots.marks import REFERENCE, band, blank, cloud, heading, name_rows

if TYPE_CHECKING:
    from coursekit.diagnostics.binned import BinnedResiduals
    from coursekit.diagnostics.calibration_curve import Calibration
    from coursekit.diagnostics.logistic import LogisticDiagnosis


def calibration(result: "Calibration", ax: Axes | None = None) -> Axes:
    ax, curve, table = axes(ax), result.curve, result.table
    top = min(1.05 * max(curve.upper.max(), curve.predicted.max(), table.upper.max()), 1)
    ax.plot([0, top], [0, top], **REFERENCE)
    band(ax, curve.predicted, curve.lower, curve.upper, "C1")
    ax.plot(curve.predicted, curve.observed, color="C1", label="Running mean")
    ax.vlines(table.predicted, table.lower, table.upper, color="C0", linewidth=0.8, alpha=0.6)
    ax.plot(table.predicted, table.observed, "o", color="C0", ms=4.5, label="Groups of risk")
    ax.legend(loc="upper left", fontsize=8.5, frameon=False)
    hint = "The band should hold the dashed line"
    return heading(ax, "Calibration", hint, "Predicted probability", "Observed rate")


def binned_residuals(result: "BinnedResiduals", ax: Axes | None = None) -> Axes:
    ax, table = axes(ax), result.table
    band(ax, table.centre, -table.bound, table.bound)
    ax.axhline(0, **REFERENCE)
    for outside, color, marker in [(False, "C0", "o"), (True, "C3", "D")]:
        bins = table[table.outside == outside]
        ax.plot(bins.centre, bins.residual, marker, color=color, markersize=4.5)
    hint = f"About 5% should leave the band; {table.outside.sum()} of {len(table)} do"
    return heading(ax, "Binned residuals", hint, result.against, "Mean of observed − predicted")


def classes(diagnosis: "LogisticDiagnosis", ax: Axes) -> Axes:
    sample, p = diagnosis.fitted.sample, diagnosis.probability
    edges = np.linspace(0, 1, 21 if len(p) < 2000 else 41)
    for code, label in enumerate(sample.classes or (0, 1)):
        rows = p[sample.y == code]
        shares = np.histogram(rows, edges)[0] / len(rows)
        name = plain(f"Class {label} ({len(rows):,} rows)")
        ax.stairs(shares, edges, fill=True, alpha=0.55, color=f"C{code}", label=name)
    ax.margins(y=0.25)
    ax.legend(loc="upper center", fontsize=8.5, frameon=False)
    hint = f"Less overlap is better; AUC is {diagnosis.fit['auc']:.3f}"
    return heading(ax, "Discrimination", hint, "Predicted probability", "Share of the class")


def influence(diagnosis: "LogisticDiagnosis", ax: Axes) -> Axes:
    if diagnosis.fitted.separated:
        return blank(ax, "Influence", "Undefined: the data are separated")
    distance, limit = diagnosis.influence.cooks_d, diagnosis.cooks_d_limit
    hint = f"No Cook's D is near {limit}; the largest are named"
    if distance.max() > limit / 2:
        ax.axhline(limit, **REFERENCE)
        hint = "Rows above the dashed line move the fit a lot"
    by_class(diagnosis, ax, distance.to_numpy())
    return heading(ax, "Influence", hint, "Predicted probability", "Cook's D")


def by_class(diagnosis: "LogisticDiagnosis", ax: Axes, values: np.ndarray) -> None:
    """A value of each row against its probability, coloured by its class."""
    p, named = diagnosis.probability, diagnosis.most_influential()
    for code in (0, 1):
        rows = diagnosis.fitted.sample.y == code
        cloud(ax, p[rows], values[rows], f"C{code}", solid=True)
    name_rows(ax, p[named], values[named], diagnosis.influence.index[named])


def deviance(diagnosis: "LogisticDiagnosis", ax: Axes) -> Axes:
    ax.axhline(0, **REFERENCE)
    by_class(diagnosis, ax, diagnosis.influence.deviance.to_numpy())
    hint = "One arc a class; rows beyond ±2 are surprises"
    return heading(ax, "Deviance residuals", hint, "Predicted probability", "Deviance residual")
