"""Empty panels in the shape of a slide, for the lectures to draw on."""

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes

WIDE = 7.25, 2.6  # inches: as wide as a slide, and low enough for three lines of text


def wide(height: float = WIDE[1]) -> Axes:
    """One panel, as wide as a slide."""
    return plt.subplots(figsize=(WIDE[0], height))[1]


def panels(count: int, share: bool = True, height: float = WIDE[1]) -> np.ndarray:
    """A row of panels, which have one vertical axis if they `share` it."""
    return plt.subplots(1, count, figsize=(WIDE[0], height), sharey=share, squeeze=False)[1][0]


def legend_beside(ax: Axes) -> None:
    """Put the legend to the right of the panel, where it can cover nothing."""
    ax.legend(loc="center left", bbox_to_anchor=(1, 0.5))
