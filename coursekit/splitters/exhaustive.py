"""Splitters that leave out every row, set of rows or group in turn."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from coursekit.errors import InputError, require_count
from coursekit.splitters.batches import CELLS, Array, Batch, LeftOut
from coursekit.splitters.members import Members
from coursekit.splitters.splitter import MAX_SPLITS, Splitter, require_groups, require_units


@dataclass(frozen=True)
class LeavePOut(Splitter):
    """Test on every set of p rows: n! / (p! (n − p)!) splits, at most 1,000,000.

    Parameters
    ----------
    p : int
        The number of rows in each test set, or of groups if there are groups.

    References
    ----------
    Arlot and Celisse (2010).

    Examples
    --------
    >>> [test.tolist() for train, test in ck.LeavePOut(2).split(range(3))]
    [[0, 1], [0, 2], [1, 2]]
    """

    p: int

    def __post_init__(self) -> None:
        require_count("p", self.p)

    def count(self, units: int | None) -> int:
        if units is None:
            raise InputError(f"The number of splits of {self} depends on the data. Pass them.")
        if self.p == 1 or self.p >= units:
            return math.comb(units, self.p)
        # The exact count can have thousands of digits, so its size is found first.
        digits = math.lgamma(units + 1) - math.lgamma(self.p + 1) - math.lgamma(units - self.p + 1)
        digits /= math.log(10)
        if digits < 30 and math.comb(units, self.p) <= MAX_SPLITS:
            return math.comb(units, self.p)
        splits = f"{math.comb(units, self.p):,}" if digits < 30 else f"about 10^{digits:.0f}"
        raise InputError(
            f"Leaving {self.p} of {units:,} out makes {splits} splits, past the limit of "
            f"{MAX_SPLITS:,}. Use KFold with repeats, which samples them."
        )

    def batches(self, n: int, classes: Array | None, groups: Array | None) -> Iterator[Batch]:
        units = require_units(self, self.p + 1, n, groups)
        self.count(units)
        grouped = None if groups is None else Members(groups)
        for chosen in self._combinations(units, max(CELLS * units // (n * self.p), 1)):
            if grouped is None:
                yield LeftOut(n, chosen.ravel(), np.full(len(chosen), self.p))
            else:
                yield LeftOut(n, grouped.of(chosen.ravel()), grouped.sizes[chosen].sum(axis=1))

    def _combinations(self, units: int, size: int) -> Iterator[Array]:
        if self.p == 1:
            yield from np.split(np.arange(units)[:, None], range(size, units, size))
            return
        every = itertools.combinations(range(units), self.p)
        while len(chosen := np.fromiter(itertools.islice(every, size), (int, (self.p,)))):
            yield chosen


@dataclass(frozen=True)
class LeaveOneOut(LeavePOut):
    """Test on each row in turn, training on the other n − 1.

    For least squares one fit is enough: the held-out residual is eᵢ / (1 − hᵢ).

    References
    ----------
    Stone (1974).

    Examples
    --------
    >>> [test.tolist() for train, test in ck.LeaveOneOut().split(range(3))]
    [[0], [1], [2]]
    """

    p: int = field(default=1, init=False, repr=False)


@dataclass(frozen=True)
class LeaveOneGroupOut(LeaveOneOut):
    """Test on each group in turn, training on all the others.

    References
    ----------
    Roberts et al. (2017).

    Examples
    --------
    >>> [test.tolist() for _, test in ck.LeaveOneGroupOut().split(range(4), groups=list("abab"))]
    [[0, 2], [1, 3]]
    """

    def batches(self, n: int, classes: Array | None, groups: Array | None) -> Iterator[Batch]:
        require_groups(self, groups)
        return super().batches(n, classes, groups)
