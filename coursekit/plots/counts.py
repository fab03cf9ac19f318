"""Diagnostic plots for models of counts."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from coursekit.plots.marks import heading


def frequencies(table: pd.DataFrame, ax: Axes) -> Axes:
    """Bars for how often each count was `observed`, and a line for how often it was `expected`."""
    middles, width = (table.low + table.high) / 2, table.high - table.low + 1
    ax.bar(middles, table.observed, 0.9 * width, color="C0", alpha=0.6)
    ax.plot(middles, table.expected, "o-", color="C1", markersize=3.5)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, nbins=6))
    hint = "The line is expected, with no overdispersion"
    return heading(ax, "Counts", hint, "Count", "Rows")
