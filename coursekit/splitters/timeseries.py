"""Splits that never train on the future."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from coursekit.errors import require_count
from coursekit.splitters.batches import Array, Batch, Listed
from coursekit.splitters.members import Members
from coursekit.splitters.splitter import MAX_SPLITS, Splitter, require_units


@dataclass(frozen=True)
class TimeSeriesSplit(Splitter):
    """Test on each of the last k blocks of rows, training only on what came before it.

    Give the time of each row as `groups`, and the rows may be in any order. Then `gap`, `test_size`
    and `window` count times in place of rows. Without groups the rows are taken to be in time
    order, and a table whose dates say otherwise is refused.

    Parameters
    ----------
    k : int
        The number of test blocks.
    gap : int
        How many rows to leave unused before each test block.
    test_size : int, optional
        The number of rows in a test block. The default is n // (k + 1).
    window : int, optional
        Train on only this many of the latest rows. The default is all the earlier rows.

    References
    ----------
    Hyndman and Athanasopoulos (2021), section 5.10.

    Examples
    --------
    >>> [(train.tolist(), test.tolist()) for train, test in ck.TimeSeriesSplit(2).split(range(6))]
    [([0, 1], [2, 3]), ([0, 1, 2, 3], [4, 5])]
    """

    k: int = 5
    gap: int = 0
    test_size: int | None = None
    window: int | None = None

    in_time = True

    def __post_init__(self) -> None:
        require_count("The number of splits", self.k, most=MAX_SPLITS)
        require_count("gap", self.gap, least=0)
        for name, value in {"test_size": self.test_size, "window": self.window}.items():
            if value is not None:
                require_count(name, value)

    def count(self, units: int | None) -> int:
        return self.k

    def batches(self, n: int, classes: Array | None, groups: Array | None) -> Iterator[Batch]:
        size = self.test_size or require_units(self, self.k + 1, n, groups) // (self.k + 1)
        units = require_units(self, self.k * size + self.gap + 1, n, groups)
        time = Members(np.arange(n) if groups is None else groups)
        for start in range(units - self.k * size, units, size):
            stop = start - self.gap
            first = max(stop - (self.window or stop), 0)
            train, test = time.of(np.arange(first, stop)), time.of(np.arange(start, start + size))
            yield Listed(n, [(train, test)])
