"""A picture of any splitter."""

from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from coursekit.columns import as_pandas, named_column
from coursekit.docstrings import documented
from coursekit.plots.canvas import BESIDE, axes

UNUSED = (0.9, 0.9, 0.9)


@documented
def plot_splits(
    splitter: Any,
    data: Any = 20,
    y: Any = None,
    groups: Any = None,
    *,
    most: int = 20,
    ax: Axes | None = None,
) -> Axes:
    """Draw the splits of any splitter, with a line for each split and a cell for each row.

    A row that is in a training set more than once shows its count.

    Parameters
    ----------
    splitter : splitter
        One of ours, or one of scikit-learn's.
    data : DataFrame or int
        The table to split, or a number of rows.
    y : str or array, optional
        The class of each row, or the name of the column that holds it.
    groups : str or array, optional
        The group of each row, or the name of the column that holds it.
    most : int
        Only this many of the splits are drawn.
    $ax

    Returns
    -------
    $Axes

    Examples
    --------
    >>> ck.plot_splits(ck.KFold(4, rng=1), 12).get_xlabel()
    'row'
    """
    data = np.arange(data) if isinstance(data, int) else as_pandas(data)
    y, groups = (named_column(data, c) if isinstance(c, str) else c for c in (y, groups))
    splits, n = list(islice(splitter.split(data, y, groups), most)), len(data)
    counts = np.array([np.bincount(train, minlength=n) for train, _ in splits])
    image = np.where(counts[:, :, None] > 0, to_rgb("C0"), UNUSED)
    for line, (_, test) in zip(image, splits, strict=True):
        line[test] = to_rgb("C1")
    strips = {
        name: _shades(c) for name, c in {"class": y, "group": groups}.items() if c is not None
    }
    image = np.concatenate([image, *(strip[None] for strip in strips.values())])

    ax = axes(ax, (7, 1.3 + 0.26 * len(image)))
    ax.imshow(image, aspect="auto", interpolation="nearest", extent=(0.5, n + 0.5, len(image), 0))
    ax.hlines(range(1, len(image)), 0.5, n + 0.5, color="white", linewidth=2)
    if n <= 60:
        ax.vlines(np.arange(1, n) + 0.5, 0, len(image), color="white", linewidth=0.8)
        for line, row in zip(*np.nonzero(counts > 1), strict=True):
            count = counts[line, row]
            ax.text(row + 1, line + 0.53, count, color="white", ha="center", va="center", size=8)
    ax.set_yticks(np.arange(len(image)) + 0.5, [*map(str, range(1, len(splits) + 1)), *strips])
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.set(xlabel="row", ylabel="split", frame_on=False)
    ax.tick_params(length=0)
    ax.grid(False)
    key = [Patch(color="C0", label="training"), Patch(color="C1", label="held out")]
    if any(len(np.union1d(train, test)) < n for train, test in splits):
        key.append(Patch(color=UNUSED, label="unused"))
    ax.legend(handles=key, **BESIDE)
    return ax


def _shades(labels: Any) -> np.ndarray:
    """Greys that tell neighbouring labels apart."""
    codes = pd.factorize(np.asarray(labels), sort=True)[0]
    return np.array([0.78, 0.2, 0.55, 0.05, 0.67, 0.38])[codes % 6, None].repeat(3, axis=1)
