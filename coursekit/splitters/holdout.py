"""One split into training, validation and test sets."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from coursekit.columns import is_polars, label_codes, named_column, require_frame
from coursekit.docstrings import documented
from coursekit.errors import InputError, warn
from coursekit.seeds import Seed, fixed
from coursekit.splitters.batches import Array
from coursekit.splitters.members import Members
from coursekit.splitters.strata import strata_codes

NEAR = 0.1  # how far a part may be from its size, as a share of that size
TRIES = 300


@documented
def split_data(
    data: pd.DataFrame,
    sizes: Sequence[float] = (0.7, 0.3),
    stratify: str | None = None,
    groups: str | None = None,
    rng: Seed = None,
) -> tuple[Any, ...]:
    """Divide the rows at random into a training set and a test set, or into more parts.

    Parameters
    ----------
    data : DataFrame
        The table to divide.
    sizes : sequence of float
        The share of the rows that each part gets. The shares must add up to 1.
    stratify : str, optional
        A column whose classes should have the same shares in every part. A measurement is
        stratified by its quantiles.
    $groups
    $rng

    Returns
    -------
    tuple of DataFrame
        One table for each share. The rows keep their labels and their order. A polars table gives
        polars tables.

    References
    ----------
    Hastie, Tibshirani and Friedman (2009), section 7.2.

    Examples
    --------
    >>> auto = ck.datasets.load("auto")
    >>> [len(part) for part in ck.split_data(auto, sizes=(0.5, 0.25, 0.25), rng=1)]
    [196, 98, 98]
    """
    table = require_frame(data)
    shares = np.atleast_1d(sizes)
    are_shares = shares.dtype.kind == "f" and len(shares) > 1 and shares.min() > 0
    if not (are_shares and abs(shares.sum() - 1) < 1e-8):
        raise InputError(f"sizes must be shares that add up to 1, such as (0.7, 0.3); got {sizes}.")
    unit = np.arange(len(table))
    if groups is not None:
        unit = label_codes(named_column(table, groups), f"The group {groups!r}")
    classes = None
    if stratify is not None and len(table):
        values = named_column(table, stratify)
        classes = strata_codes(values, f"The class {stratify!r}", least=1 / shares.min())

    generator = np.random.default_rng(fixed(rng))
    part = _assign(unit, classes, shares, generator)
    if groups is not None and len(table):
        part = _nearest(part, unit, classes, shares, generator)
    counts = np.bincount(part, minlength=len(shares))
    if not counts.all():
        raise InputError(
            f"There are too few {'groups' if groups else 'rows'} for the shares {tuple(sizes)}: "
            "a part would be empty. Use more even sizes, or cross-validate instead."
        )
    if groups is not None:
        _check_shares(counts, shares, groups)
    return tuple(_take(data, np.flatnonzero(part == k)) for k in range(len(shares)))


def _take(data: Any, rows: Array) -> Any:
    """These rows, in the kind of table that the user has."""
    return data.lazy().collect()[rows] if is_polars(data) else data.take(rows)


def _assign(unit: Array, classes: Array | None, shares: Array, rng: np.random.Generator) -> Array:
    """Line the units up along [0, 1], and cut that line at the shares."""
    order = line_up(unit, classes, rng, least=1 / shares.min())
    rows = np.bincount(unit)[order]
    cuts = np.searchsorted(rows.cumsum() - rows / 2, shares.cumsum()[:-1] * len(unit), "right")
    if len(unit) > len(order) >= len(shares):  # A part gets a group, even one that is too large.
        before = np.arange(1, len(shares))
        cuts = before + np.maximum.accumulate(np.clip(cuts - before, 0, len(order) - len(shares)))
    part = np.empty(len(order), dtype=np.int16)
    for k, units in enumerate(np.split(order, cuts)):
        part[units] = k
    return part[unit]


def _nearest(
    part: Array, unit: Array, classes: Array | None, shares: Array, rng: np.random.Generator
) -> Array:
    """Line unequal groups up afresh until the parts are near their shares, or keep the nearest."""

    def miss(part: Array) -> float:
        return abs(np.bincount(part, minlength=len(shares)) / len(part) / shares - 1).max()

    least = miss(part)
    for _ in range(TRIES if np.ptp(np.bincount(unit)) else 0):
        if least <= NEAR:
            break
        other = _assign(unit, classes, shares, rng)
        if (off := miss(other)) < least:
            part, least = other, off
    return part


def _check_shares(counts: Array, shares: Array, groups: str) -> None:
    """Refuse parts of under half their size, or far over it. Say so if one is off by a quarter."""
    ratios = counts / counts.sum() / shares
    nearest = f"With each {groups!r} kept whole, the parts nearest to the shares have "
    nearest += " and ".join(f"{count:,}" for count in counts) + " rows."
    if ratios.min() < 0.5 or ratios.max() > 2.5:
        raise InputError(f"{nearest} Ask for such shares, or cross-validate with groups=.")
    if abs(ratios - 1).max() > 0.25:
        warn(nearest)


def line_up(
    unit: Array, classes: Array | None, rng: np.random.Generator, least: float = 0
) -> Array:
    """The units (rows or groups) in random order, every stretch of it having the same class mix.

    A class of fewer than `least` units is shifted at random, or it could never be near an end.
    """
    order = rng.permutation(unit.max(initial=-1) + 1)
    if classes is None:
        return order
    # A group counts as the rarest class that it holds.
    rarity = np.bincount(classes).argsort(kind="stable").argsort()
    kind = np.full(len(order), len(rarity))
    np.minimum.at(kind, unit, rarity[classes])
    layers = Members(kind[order])
    within = np.arange(len(order)) - layers.starts.repeat(layers.sizes)
    shift, is_small = np.full(len(layers.sizes), 0.5), (layers.sizes > 0) & (layers.sizes < least)
    shift[is_small] = rng.random(is_small.sum())
    along = (within + shift.repeat(layers.sizes)) / layers.sizes.repeat(layers.sizes)
    return order[layers.rows][np.argsort(along + 1e-12 * rng.random(len(order)))]  # ties at random
