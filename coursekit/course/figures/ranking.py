"""A few named numbers, drawn so that a room can compare them."""

from collections.abc import Mapping, Sequence

import matplotlib.pyplot as plt
import pandas as pd

from coursekit.plots.simulation import TRUTH
from coursekit.plots.validation import ABOVE


def bars(
    values: Mapping[str, float] | pd.Series,
    xlabel: str,
    form: str,
    colours: str | Sequence[str] = "C0",
    target: tuple[str, float] | None = None,
) -> None:
    """A bar for each value, labelled by the format `form`, and a dashed line at a named target."""
    values = pd.Series(values)
    _, ax = plt.subplots(figsize=(7, 0.9 + 0.4 * len(values)))
    drawn = ax.barh(values.index, values, 0.6, color=colours)
    backing = {"facecolor": "white", "edgecolor": "none", "pad": 1}  # hides a line behind a label
    ax.bar_label(drawn, fmt=form, padding=5, fontsize=13, bbox=backing)
    if target:
        ax.axvline(target[1], label=target[0], **TRUTH)
        ax.legend(**ABOVE)
    ax.set(xlabel=xlabel, xticks=[])
    ax.margins(x=0.12)
    ax.invert_yaxis()
    ax.spines["bottom"].set_visible(False)
