"""One split into training, validation and test sets."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from coursekit.columns import class_codes, label_codes, named_column, require_frame
from coursekit.docstrings import documented
from coursekit.errors import InputError
from coursekit.seeds import Seed, fixed
from coursekit.splitters.batches import Array
from coursekit.splitters.members import Members


@documented
def split_data(
    data: pd.DataFrame,
    sizes: Sequence[float] = (0.7, 0.3),
    stratify: str | None = None,
    groups: str | None = None,
    rng: Seed = None,
) -> tuple[pd.DataFrame, ...]:
    """Divide the rows at random into a training set and a test set, or into more parts.

    Parameters
    ----------
    data : DataFrame
        The table to divide.
    sizes : sequence of float
        The share of the rows that each part gets. The shares must add up to 1.
    stratify : str, optional
        A column whose classes should have the same shares in every part.
    $groups
    $rng

    Returns
    -------
    tuple of DataFrame
        One table for each share. The rows keep their labels and their order.

    References
    ----------
    Hastie, Tibshirani and Friedman (2009), section 7.2.

    Examples
    --------
    >>> auto = ck.datasets.load("auto")
    >>> [len(part) for part in ck.split_data(auto, sizes=(0.5, 0.25, 0.25), rng=1)]
    [196, 98, 98]
    """
    require_frame(data)
    shares = np.atleast_1d(sizes)
    are_shares = shares.dtype.kind == "f" and len(shares) > 1 and shares.min() > 0
    if not (are_shares and abs(shares.sum() - 1) < 1e-8):
        raise InputError(f"sizes must be shares that add up to 1, such as (0.7, 0.3); got {sizes}.")
    unit = np.arange(len(data))
    if groups is not None:
        unit = label_codes(named_column(data, groups), f"The group {groups!r}")
    classes = None
    if stratify is not None:
        classes = class_codes(named_column(data, stratify), f"The class {stratify!r}")

    part = _assign(unit, classes, shares, np.random.default_rng(fixed(rng)))
    if not np.bincount(part, minlength=len(shares)).all():
        raise InputError(
            f"There are too few {'groups' if groups else 'rows'} for the shares {tuple(sizes)}: "
            "a part would be empty. Use more even sizes, or cross-validate instead."
        )
    return tuple(data.take(np.flatnonzero(part == k)) for k in range(len(shares)))


def _assign(unit: Array, classes: Array | None, shares: Array, rng: np.random.Generator) -> Array:
    """Line the units up along [0, 1], and cut that line at the shares."""
    order = line_up(unit, classes, rng)
    rows = np.bincount(unit)[order]
    cuts = np.searchsorted(rows.cumsum() - rows / 2, shares.cumsum()[:-1] * len(unit), "right")
    part = np.empty(len(order), dtype=np.int16)
    for k, units in enumerate(np.split(order, cuts)):
        part[units] = k
    return part[unit]


def line_up(unit: Array, classes: Array | None, rng: np.random.Generator) -> Array:
    """The units (rows or groups) in random order, every stretch of it having the same class mix."""
    order = rng.permutation(unit.max(initial=-1) + 1)
    if classes is None:
        return order
    # A group counts as the rarest class that it holds.
    rarity = np.bincount(classes).argsort(kind="stable").argsort()
    kind = np.full(len(order), len(rarity))
    np.minimum.at(kind, unit, rarity[classes])
    layers = Members(kind[order])
    within = np.arange(len(order)) - layers.starts.repeat(layers.sizes)
    along = (within + 0.5) / layers.sizes.repeat(layers.sizes)
    return order[layers.rows][np.argsort(along + 1e-12 * rng.random(len(order)))]  # ties at random
