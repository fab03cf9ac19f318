"""From the `cv` argument to the splits of a sample."""

import copy
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from itertools import groupby
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from coursekit.columns import named_column, require_same_order
from coursekit.errors import InputError, require_count
from coursekit.models import Sample
from coursekit.seeds import Seed, fixed
from coursekit.splitters import KFold, Splitter, StratifiedKFold
from coursekit.splitters.batches import Array, Batch, LeftOut, Listed
from coursekit.splitters.members import Members
from coursekit.splitters.splitter import MAX_SPLITS, RandomSplitter
from coursekit.splitters.times import require_time_order, time_codes

CV = Any  # a number of folds, a splitter of ours or scikit-learn's, or (train, test) pairs


def seed_for(rng: Seed, cv: CV) -> int:
    """The seed of a whole call: `rng`, or else the splitter's own."""
    own = getattr(cv, "rng", getattr(cv, "random_state", None))
    return fixed(int(own) if rng is None and isinstance(own, Integral) else rng)


def folds_of(cv: CV, sample: Sample) -> list[Batch]:
    """The splits, made once so that every model can be given the same ones."""
    if sample.groups is None and np.bincount(sample.positions).max() > 1:
        return _keeping_copies_together(cv, sample)
    n = len(sample)
    classes = None if sample.classes is None else sample.y.astype(int)
    if isinstance(cv, Integral):
        cv = (KFold if classes is None else StratifiedKFold)(int(cv))
    if isinstance(cv, RandomSplitter) and cv.rng is None:
        cv = replace(cv, rng=sample.seed)  # type: ignore[type-var]
    if isinstance(cv, Splitter):
        return list(cv.batches(n, classes, _times(sample) if cv.in_time else sample.groups))
    batches = list(_batched(n, (_checked(pair, sample) for pair in _pairs(cv, sample, classes))))
    if not batches:
        raise InputError(
            "cv gave no splits. If it is a generator that was used before, make a list."
        )
    if type(cv).__name__ == "TimeSeriesSplit":  # scikit-learn's, which goes by position alone
        times = _times(sample)
        if any(times[a].max() >= times[b].min() for batch in batches for a, b in batch):
            raise InputError("These splits train on the future. Use ck.TimeSeriesSplit.")
    return batches


def _times(sample: Sample) -> Array:
    """The place in time of each row, by its group or else by its place in the table."""
    if sample.grouped_by is None:
        require_time_order(sample.source)
        times = sample.positions if sample.groups is None else sample.groups
    else:
        column = named_column(sample.source, sample.grouped_by)
        known = np.flatnonzero(column.notna())
        times = time_codes(column.take(known), f"The time {sample.grouped_by!r}")
        times = times[known.searchsorted(sample.positions)]
    return np.unique(times, return_inverse=True)[1]


def _keeping_copies_together(cv: CV, sample: Sample) -> list[Batch]:
    """Split a sample that repeats rows, so that no row is tested after training on its copy."""
    _, first, original = np.unique(sample.positions, return_index=True, return_inverse=True)
    copies = Members(original)
    pairs = (
        (np.sort(copies.of(train)), copies.of(test))
        for batch in folds_of(cv, sample.take(first))
        for train, test in batch
    )
    return list(_batched(len(sample), pairs))


def _pairs(cv: CV, sample: Sample, classes: Array | None) -> Iterable[Any]:
    if isinstance(cv, str | type) or not (hasattr(cv, "split") or isinstance(cv, Iterable)):
        raise InputError(
            f"cv must be a number of folds or a splitter such as ck.KFold(5); got {cv!r}."
        )
    if not hasattr(cv, "split"):
        if len(sample) != len(sample.source):
            raise InputError(
                "cv lists row positions, but not all rows are in use. Drop incomplete rows "
                "before making the splits, or pass a splitter."
            )
        return cv
    if getattr(cv, "random_state", 0) is None and sample.seed is not None:
        cv = copy.copy(cv)
        cv.random_state = sample.seed % 2**32
    arguments = sample.data, sample.y if classes is None else classes, sample.groups
    if hasattr(cv, "get_n_splits"):
        require_count("The number of splits", cv.get_n_splits(*arguments), most=MAX_SPLITS)
    return cv.split(*arguments)


def _checked(pair: Any, sample: Sample) -> tuple[Array, Array]:
    n = len(sample)
    if not isinstance(pair, Collection) or len(pair) != 2:
        raise InputError("Each split in cv must be a pair: (training positions, test positions).")
    train, test = (_positions(side, sample) for side in pair)
    unit = np.arange(n) if sample.groups is None else sample.groups
    if np.bincount(unit[train], minlength=n)[unit[test]].any():
        raise InputError(
            "cv puts a row in both the training and the test set."
            if sample.groups is None
            else "cv puts one group on both sides of a split. Use a number of folds or GroupKFold."
        )
    return train, test


def _positions(side: Any, sample: Sample) -> Array:
    """One side of a split, given as positions or as a True or False for each row."""
    rows, n = np.asarray(side), len(sample)
    if isinstance(side, pd.Index) and not sample.index.equals(pd.RangeIndex(n)):
        raise InputError(
            "cv lists row labels, but needs positions. Use data.index.get_indexer(labels)."
        )
    if rows.dtype == bool and rows.shape == (n,):
        require_same_order(data=sample.source, cv=side)
        rows = np.flatnonzero(rows)
    are_whole = rows.ndim == 1 and rows.size and rows.dtype.kind in "iu"
    if not (are_whole and 0 <= rows.min() <= rows.max() < n):
        raise InputError(f"Each split needs training and test positions from 0 to {n - 1:,}.")
    return rows.astype(int, copy=False)


def _batched(n: int, pairs: Iterable[tuple[Array, Array]]) -> Iterator[Batch]:
    """Store only the test rows of each split that trains on all the others, in order."""

    def trains_on_the_rest(pair: tuple[Array, Array]) -> bool:
        train, test = pair
        return len(train) + len(np.unique(test)) == n == len(train) + len(test) and bool(
            (np.diff(train) > 0).all()
        )

    for compact, alike in groupby(pairs, trains_on_the_rest):
        if compact:
            tests = [test for _, test in alike]
            yield LeftOut(n, np.concatenate(tests), np.array([len(test) for test in tests]))
        else:
            yield Listed(n, list(alike))
