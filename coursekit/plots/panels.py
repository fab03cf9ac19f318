"""A diagnosis as one figure, and the panels that linear and logistic models share."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import FigureBase
from matplotlib.gridspec import GridSpecBase
from matplotlib.ticker import NullFormatter

from coursekit.plots import probabilities as logistic
from coursekit.plots import residuals as linear
from coursekit.plots.canvas import axes, plain
from coursekit.plots.marks import REFERENCE, blank, cloud, heading, name_rows

if TYPE_CHECKING:
    from coursekit.diagnostics.diagnosis import Diagnosis

MOST_TERMS = 12


def leverage(diagnosis: "Diagnosis", ax: Axes) -> Axes:
    if diagnosis.fitted.separated:
        return blank(ax, "Leverage", "Undefined: the data are separated")
    fitted, h = diagnosis.fitted.fitted_values, diagnosis.fitted.leverage
    ax.axhline(2 * h.mean(), zorder=3, **REFERENCE)
    ax.update_datalim([(fitted.iloc[0], 0)])
    cloud(ax, fitted.to_numpy(), h)
    named = np.argsort(-h, kind="stable")[:3]
    named = named[h[named] > 2 * h.mean()]
    name_rows(ax, fitted.to_numpy()[named], h[named], fitted.index[named])
    return heading(ax, "Leverage", "The dashed line is twice the mean", "Fitted value", "Leverage")


def influence(diagnosis: Any, ax: Axes) -> Axes:
    return (logistic if diagnosis.fitted.model.is_classifier else linear).influence(diagnosis, ax)


def vif(diagnosis: "Diagnosis", ax: Axes) -> Axes:
    values, limit = diagnosis.vif_per_column.dropna(), diagnosis.vif_limit
    if len(values) < 2:
        reason = "Needs two or more terms" if len(diagnosis.vif) < 2 else "Undefined: separated"
        return blank(ax, "Collinearity", reason)
    shown = values.sort_values()[-MOST_TERMS:]
    right = max(shown[np.isfinite(shown)].to_numpy().max(initial=1), 2 * limit) ** 1.25
    rows, ends = np.arange(len(shown)), shown.clip(upper=right**0.8)
    colors = ["C3" if value > limit else "C0" for value in shown]
    ax.hlines(rows, 1, ends, colors=colors, linewidth=2)
    ax.scatter(ends, rows, color=colors, zorder=3)
    for row, end, value in zip(rows, ends, shown, strict=True):
        text = f"{value:,.1f}" if np.isfinite(value) else "aliased"
        ax.annotate(text, (end, row), (6, 0), textcoords="offset points", va="center", size=8.5)
    ax.axvline(limit, **REFERENCE)
    ax.set(xscale="log", xlim=(0.9, right), ylim=(-0.6, len(shown) - 0.4))
    if right < 100:
        ax.set_xticks([tick for tick in (1, 2, 5, 10, 20, 50) if tick < right])
    ax.xaxis.set_major_formatter("{x:,.0f}")
    ax.xaxis.set_minor_formatter(NullFormatter())
    names = [term if len(term) <= 20 else f"{term[:10]}…{term[-9:]}" for term in shown.index]
    ax.set_yticks(rows, [plain(name) for name in names], fontsize=9)
    some = f" ({MOST_TERMS} largest of {len(values)})" if len(values) > MOST_TERMS else ""
    hint = f"Over {limit:g}, a coefficient is hard to pin down"
    return heading(ax, "Collinearity", hint, f"VIF per column{some}")


PANELS: dict[str, Callable[[Any, Axes], Axes]] = {
    "observed": linear.observed,
    "residuals": linear.residuals,
    "scale_location": linear.scale_location,
    "qq": linear.qq,
    "classes": logistic.classes,
    "calibration": lambda diagnosis, ax: diagnosis.calibration.plot(ax),
    "binned_residuals": lambda diagnosis, ax: diagnosis.binned_residuals.plot(ax),
    "deviance": logistic.deviance,
    "influence": influence,
    "vif": vif,
    "leverage": leverage,
}


def one_panel(diagnosis: "Diagnosis", panel: str, ax: Axes | None) -> Axes:
    return PANELS[panel](diagnosis, axes(ax))


def all_panels(diagnosis: "Diagnosis", ax: Axes | None) -> FigureBase:
    """Six panels, in a new figure or in the place of the axes given."""
    figure: FigureBase
    grid: GridSpecBase
    if ax is not None and (place := ax.get_subplotspec()):
        figure, grid = ax.figure, place.subgridspec(3, 2)
        ax.remove()
    else:
        figure = plt.figure(figsize=(8.5, 9.5), layout="constrained")
        grid = figure.add_gridspec(3, 2, hspace=0.06)
    last = "vif" if len(diagnosis.vif) > 1 else "leverage"  # one term has nothing to overlap
    for position, panel in enumerate([*diagnosis.panels[:5], last]):
        one_panel(diagnosis, panel, figure.add_subplot(grid[position]))
    return figure
