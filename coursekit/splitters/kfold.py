"""k-fold splitters: plain, stratified and grouped."""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from coursekit.errors import InputError, require_count
from coursekit.seeds import Seed
from coursekit.splitters.batches import CELLS, Array, Batch, LeftOut
from coursekit.splitters.members import Members
from coursekit.splitters.splitter import MAX_SPLITS, RandomSplitter, require_groups, require_units


@dataclass(frozen=True)
class KFold(RandomSplitter):
    """Shuffle the rows and deal them into k folds; each fold is the test set once.

    The sizes of the folds differ by at most one row.

    Parameters
    ----------
    k : int
        The number of folds.
    repeats : int
        How many times to shuffle and deal the folds.
    rng : int or numpy.random.Generator, optional
        The seed. With one, the splits are the same on every call. Without one, the splitter takes
        the seed of the function that it is passed to.

    References
    ----------
    Hastie, Tibshirani and Friedman (2009), section 7.10.

    Examples
    --------
    >>> [len(test) for train, test in ck.KFold(3, rng=1).split(range(10))]
    [4, 3, 3]
    """

    k: int = 5
    repeats: int = 1
    rng: Seed = None

    def __post_init__(self) -> None:
        require_count("The number of folds", self.k, least=2)
        require_count("repeats", self.repeats)
        require_count("The number of splits", self.k * self.repeats, most=MAX_SPLITS)
        super().__post_init__()

    def count(self, units: int | None) -> int:
        return self.k * self.repeats

    def batches(self, n: int, classes: Array | None, groups: Array | None) -> Iterator[Batch]:
        require_units(self, self.k, n, groups)
        rng = np.random.default_rng(self.rng)
        together = max(CELLS // n, 1)
        for done in range(0, self.repeats, together):
            repeats = range(min(together, self.repeats - done))
            deals = [Members(self.deal(n, classes, groups, rng)) for _ in repeats]
            rows, sizes = zip(*((deal.rows, deal.sizes) for deal in deals), strict=True)
            yield LeftOut(n, np.concatenate(rows), np.concatenate(sizes))

    def deal(
        self, n: int, classes: Array | None, groups: Array | None, rng: np.random.Generator
    ) -> Array:
        """The fold of each row."""
        if groups is not None:
            return deal_evenly(groups, classes if self.stratify else None, self.k, rng)[groups]
        order = rng.permutation(n)
        if self.stratify and classes is not None:
            order = order[Members(classes[order]).rows]
        fold = np.empty(n, dtype=int)
        fold[order] = np.tile(np.arange(self.k), n // self.k + 1)[:n]
        return fold


@dataclass(frozen=True)
class StratifiedKFold(KFold):
    """k folds that each hold the same share of every class, to within one row.

    If there are groups as well, they stay whole, and the shares are as even as the groups allow.
    Given a measurement in place of classes, `split` stratifies by its quantiles.

    Parameters
    ----------
    k : int
        The number of folds.
    repeats : int
        How many times to shuffle and deal the folds.
    rng : int or numpy.random.Generator, optional
        The seed. With one, the splits are the same on every call. Without one, the splitter takes
        the seed of the function that it is passed to.

    References
    ----------
    Kohavi (1995).

    Examples
    --------
    >>> y = np.array([0] * 6 + [1] * 3)
    >>> [int(y[test].sum()) for train, test in ck.StratifiedKFold(3, rng=1).split(y, y)]
    [1, 1, 1]
    """

    stratify = True

    def batches(self, n: int, classes: Array | None, groups: Array | None) -> Iterator[Batch]:
        if classes is None:
            raise InputError(f"{self} needs the class of each row. For a regression, use KFold.")
        return super().batches(n, classes, groups)


@dataclass(frozen=True)
class GroupKFold(KFold):
    """k folds of whole groups, so that no subject is both trained on and tested.

    Parameters
    ----------
    k : int
        The number of folds.
    repeats : int
        How many times to shuffle and deal the folds.
    rng : int or numpy.random.Generator, optional
        The seed. With one, the splits are the same on every call. Without one, the splitter takes
        the seed of the function that it is passed to.

    References
    ----------
    Roberts et al. (2017).

    Examples
    --------
    >>> subject = np.array(["a", "a", "b", "b", "c", "c"])
    >>> splits = ck.GroupKFold(3).split(subject, groups=subject)
    >>> sorted("".join(subject[test]) for train, test in splits)
    ['aa', 'bb', 'cc']
    """

    def batches(self, n: int, classes: Array | None, groups: Array | None) -> Iterator[Batch]:
        require_groups(self, groups)
        return super().batches(n, classes, groups)


def deal_evenly(groups: Array, classes: Array | None, k: int, rng: np.random.Generator) -> Array:
    """The fold of each group, dealt again if a large group came late and swelled its fold."""
    sizes, fold = np.bincount(groups), deal_groups(groups, classes, k, rng)
    if sizes.min() == sizes.max() or len(sizes) == k:
        return fold
    fair, spare = 1.25 * max(len(groups) / k, sizes.max()), rng.spawn(1)[0]
    for _ in range(20):
        if (largest := np.bincount(fold, sizes).max()) <= fair:
            break
        other = deal_groups(groups, classes, k, spare)
        fold = other if np.bincount(other, sizes).max() < largest else fold
    return fold


def deal_groups(groups: Array, classes: Array | None, k: int, rng: np.random.Generator) -> Array:
    """The fold of each group: in random order, each joins the fold that is smallest so far.

    With classes, groups are dealt by the rarest class that they hold, rarest first, and "smallest"
    counts the rows of that class.
    """
    sizes = np.bincount(groups)
    classes = np.zeros_like(groups) if classes is None else classes
    fold = np.full(len(sizes), -1)
    for label in np.bincount(classes).argsort(kind="stable"):
        held = np.bincount(groups[classes == label], minlength=len(sizes))
        dealt = fold >= 0
        loads = [np.bincount(fold[dealt], rows[dealt], k).tolist() for rows in (held, sizes)]
        # Sorting by total size second sends a group to an empty fold while there is one.
        heap = sorted(zip(*loads, range(k), strict=True))
        waiting = rng.permutation(np.flatnonzero(~dealt & (held > 0)))
        for group, gain, size in zip(
            waiting.tolist(), held[waiting].tolist(), sizes[waiting].tolist(), strict=True
        ):
            of_class, total, smallest = heap[0]
            fold[group] = smallest
            heapq.heapreplace(heap, (of_class + gain, total + size, smallest))
    return fold
