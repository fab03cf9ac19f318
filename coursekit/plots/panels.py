"""A diagnosis as one figure, and the panels that linear and logistic models share."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import FigureBase
from matplotlib.ticker import NullFormatter

from coursekit.plots.canvas import grid, short
from coursekit.plots.marks import REFERENCE, cloud, heading, name_rows

MOST_TERMS = 12


def leverage(fitted: pd.Series, h: np.ndarray, ax: Axes) -> Axes:
    ax.axhline(2 * h.mean(), zorder=3, **REFERENCE)
    ax.update_datalim([(fitted.iloc[0], 0)])
    cloud(ax, fitted.to_numpy(), h)
    named = np.argsort(-h, kind="stable")[:3]
    named = named[h[named] > 2 * h.mean()]
    name_rows(ax, fitted.to_numpy()[named], h[named], fitted.index[named])
    return heading(ax, "Leverage", "The dashed line is twice the mean", "Fitted value", "Leverage")


def vif(values: pd.Series, limit: float, ax: Axes) -> Axes:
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
    ax.set_yticks(rows, short(shown.index, 20), fontsize=9)
    some = f" ({MOST_TERMS} largest of {len(values)})" if len(values) > MOST_TERMS else ""
    hint = f"Over {limit:g}, a coefficient is hard to pin down"
    return heading(ax, "Collinearity", hint, f"VIF per column{some}")


def six_panels(ax: Axes | None) -> tuple[FigureBase, list[Axes]]:
    """Room for six panels, in a new figure or in the place of the axes given."""
    figure, places = grid(3, 2, ax, (8.5, 9.5), hspace=0.06)
    return figure, [figure.add_subplot(places[k]) for k in range(6)]
