"""From the `cv` argument to the splits of a sample."""

import copy
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby
from numbers import Integral
from typing import Any

import numpy as np

from coursekit.errors import InputError, require_count
from coursekit.models import Sample
from coursekit.seeds import Seed, fixed
from coursekit.splitters import KFold, Splitter, StratifiedKFold
from coursekit.splitters.batches import Array, Batch, LeftOut, Listed
from coursekit.splitters.members import Members
from coursekit.splitters.splitter import MAX_SPLITS, RandomSplitter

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
        return list(cv.batches(n, classes, sample.groups))
    batches = list(_batched(n, (_checked(pair, sample) for pair in _pairs(cv, sample, classes))))
    if not batches:
        raise InputError(
            "cv gave no splits. If it is a generator that was used before, make a list."
        )
    return batches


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
    train, test = (np.asarray(side) for side in pair)
    train, test = (np.flatnonzero(s) if s.dtype == bool else s for s in (train, test))
    for side in (train, test):
        if not side.size or side.dtype.kind not in "iu" or side.min() < 0 or side.max() >= n:
            raise InputError(f"Each split needs training and test positions from 0 to {n - 1:,}.")
    unit = np.arange(n) if sample.groups is None else sample.groups
    if np.bincount(unit[train], minlength=n)[unit[test]].any():
        raise InputError(
            "cv puts a row in both the training and the test set."
            if sample.groups is None
            else "cv puts one group on both sides of a split. Use a number of folds or GroupKFold."
        )
    return train.astype(int, copy=False), test.astype(int, copy=False)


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
