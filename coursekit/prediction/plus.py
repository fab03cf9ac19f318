"""The order statistics of the jackknife+ and CV+."""

from functools import partial

import numpy as np

from coursekit.errors import InputError
from coursekit.models import Sample
from coursekit.splitters.batches import CELLS, Array
from coursekit.splitters.splitter import count_units


def plus_share(sample: Sample, level: float) -> float:
    """The quantile that gives the ⌈level (n + 1)⌉-th smallest of n rows or groups."""
    n = count_units(len(sample), sample.groups)
    share = level * (n + 1) / n - 1e-12  # so that rounding cannot push it on to the next rank
    if share > 1:
        needed = int(np.ceil(round(level / (1 - level), 8)))
        kind = "rows" if sample.groups is None else "groups"
        raise InputError(
            f"A {100 * level:g}% interval by this method needs at least {needed:,} {kind}, and "
            f"there are {n:,}. Lower the level."
        )
    return share


def reached(
    predictions: Array, misses: Array, sizes: Array, weights: Array | None, share: float
) -> Array:
    """At each new row, a quantile over the rows of (its fold's prediction there + its miss).

    `predictions` has a line for each fold. The misses come fold by fold, `sizes` of them in each.
    """
    k, m = predictions.shape
    if len(misses) > 100 * k and len(misses) * m > CELLS:
        return _by_bisection(predictions, misses, sizes, weights, share)
    turns = np.array_split(predictions.T, min(len(misses) * m // (8 * CELLS) + 1, m))
    sums = (some.repeat(sizes, axis=1) + misses for some in turns)
    quantile = partial(np.quantile, method="inverted_cdf", weights=weights, overwrite_input=True)
    return np.concatenate([quantile(each, share, axis=1) for each in sums])


def _by_bisection(
    predictions: Array, misses: Array, sizes: Array, weights: Array | None, share: float
) -> Array:
    """The same in rows + new rows of time, not rows × new rows: sort each fold once, and search."""
    weights = np.ones(len(misses)) if weights is None else weights
    needed, folds = share * weights.sum(), []
    for rows in np.split(np.arange(len(misses)), sizes.cumsum()[:-1]):
        rows = rows[misses[rows].argsort()]
        folds.append((misses[rows], np.append(0, weights[rows].cumsum())))
    alone = np.quantile(misses, share, method="inverted_cdf", weights=weights)
    low, high = alone + predictions.min(axis=0), alone + predictions.max(axis=0)
    for _ in range(34):  # to a ten-billionth of the range of the folds' predictions
        middle = (low + high) / 2
        below = sum(
            totals[ordered.searchsorted(middle - shift, "right")]
            for (ordered, totals), shift in zip(folds, predictions, strict=True)
        )
        low, high = np.where(below < needed, middle, low), np.where(below < needed, high, middle)
    return high
