"""A picture of what chance alone gives."""

import numpy as np
from matplotlib.axes import Axes

from coursekit.plots.canvas import axes, plain
from coursekit.plots.validation import ABOVE


def shuffles(null: np.ndarray, observed: float, pvalue: float, name: str, ax: Axes | None) -> Axes:
    ax, null = axes(ax), null[np.isfinite(null)]
    values, counts = np.unique(null.round(10), return_counts=True)
    if len(values) <= 100:  # bins would lump so few values unevenly
        ax.vlines(values, 0, counts, color="C0", linewidth=3, alpha=0.75, label="shuffled")
    else:
        ax.hist(null, bins=50, color="C0", alpha=0.75, label="shuffled")
    ax.axvline(observed, color="C3", linestyle="--", label=f"observed, p = {pvalue:.2g}")
    ax.set(xlabel=plain(name), ylabel="shuffles", ylim=(0, None))
    ax.legend(**ABOVE)
    return ax
