"""A picture of what chance alone gives."""

import numpy as np
from matplotlib.axes import Axes

from coursekit.plots.canvas import ABOVE, axes, plain
from coursekit.plots.marks import histogram


def shuffles(null: np.ndarray, observed: float, pvalue: float, name: str, ax: Axes | None) -> Axes:
    ax = axes(ax)
    histogram(ax, null, 50, "shuffles", alpha=0.75, label="shuffled")
    ax.axvline(observed, color="C3", linestyle="--", label=f"observed, p = {pvalue:.2g}")
    ax.set_xlabel(plain(name))
    ax.legend(**ABOVE)
    return ax
