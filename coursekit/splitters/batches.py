"""Several splits at once, stored compactly so that they can be fitted together."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from coursekit.splitters.members import Members

Array = np.ndarray

CELLS = 2**18  # numbers to work on at a time: few enough to stay in the cache


def batch_size(n: int) -> int:
    """How many splits of `n` rows to work on at a time."""
    return max(CELLS // n, 4)


class Batch:
    """Splits of `n` rows. Iterating gives the (train, test) positions of each."""

    n: int

    def __len__(self) -> int:
        raise NotImplementedError

    def __getitem__(self, splits: slice) -> Self:
        raise NotImplementedError

    def train(self, split: int) -> Array:
        raise NotImplementedError

    def test(self, split: int) -> Array:
        raise NotImplementedError

    def __iter__(self) -> Iterator[tuple[Array, Array]]:
        return ((self.train(split), self.test(split)) for split in range(len(self)))

    def parts(self, size: int) -> Iterator[Self]:
        """The same splits, at most `size` at a time."""
        return (self[start : start + size] for start in range(0, len(self), size))

    @cached_property
    def counts(self) -> Array:
        """How often each row (across) is in each training set (down)."""
        counts = np.empty((len(self), self.n))
        for split in range(len(self)):
            counts[split] = np.bincount(self.train(split), minlength=self.n)
        return counts

    @cached_property
    def held_out(self) -> tuple[Array, Array]:
        """The test rows of all splits end to end, and how many belong to each split."""
        tests = [self.test(split) for split in range(len(self))]
        return np.concatenate(tests), np.array([len(test) for test in tests])

    @cached_property
    def ends(self) -> Array:
        return np.concatenate([[0], self.held_out[1].cumsum()])

    def place(self, split: int) -> slice:
        """Where the test rows of one split lie among those of all the splits."""
        return slice(self.ends[split], self.ends[split + 1])

    @property
    def train_sizes(self) -> Array:
        return np.array([len(self.train(split)) for split in range(len(self))])


@dataclass(eq=False)
class Listed(Batch):
    """Any splits at all, written out in full."""

    n: int
    pairs: Sequence[tuple[Array, Array]]

    def __len__(self) -> int:
        return len(self.pairs)

    def __getitem__(self, splits: slice) -> "Listed":
        return Listed(self.n, self.pairs[splits])

    def train(self, split: int) -> Array:
        return self.pairs[split][0]

    def test(self, split: int) -> Array:
        return self.pairs[split][1]


@dataclass(eq=False)
class LeftOut(Batch):
    """Splits that train on whatever they do not test, so only the test rows are stored."""

    n: int
    rows: Array
    sizes: Array

    def __len__(self) -> int:
        return len(self.sizes)

    def __getitem__(self, splits: slice) -> "LeftOut":
        start, stop, _ = splits.indices(len(self))
        return LeftOut(self.n, self.rows[self.ends[start] : self.ends[stop]], self.sizes[splits])

    def train(self, split: int) -> Array:
        return np.delete(np.arange(self.n), self.test(split))

    def test(self, split: int) -> Array:
        return self.rows[self.place(split)]

    @cached_property
    def counts(self) -> Array:
        counts = np.ones((len(self), self.n))
        counts[np.arange(len(self)).repeat(self.sizes), self.rows] = 0
        return counts

    @cached_property
    def held_out(self) -> tuple[Array, Array]:
        return self.rows, self.sizes

    @property
    def train_sizes(self) -> Array:
        return self.n - self.sizes


@dataclass(eq=False)
class Drawn(Batch):
    """Bootstrap resamples. Each row of `draws` lists the rows, or the `clusters`, that it drew."""

    n: int
    draws: Array
    clusters: Members | None = None

    def __len__(self) -> int:
        return len(self.draws)

    def __getitem__(self, splits: slice) -> "Drawn":
        return Drawn(self.n, self.draws[splits], self.clusters)

    def train(self, split: int) -> Array:
        drawn = self.draws[split]
        return drawn if self.clusters is None else self.clusters.of(drawn)

    def test(self, split: int) -> Array:
        return np.flatnonzero(self.counts[split] == 0)

    @cached_property
    def counts(self) -> Array:
        size, units = self.draws.shape
        if units < 1000:  # so short that a call per resample would cost more than the counting
            shifted = self.draws + units * np.arange(size)[:, None]
            counts = np.bincount(shifted.ravel(), minlength=size * units).astype(float)
        else:
            counts = np.zeros((size, units))
            for row, drawn in zip(counts, self.draws, strict=True):
                np.add.at(row, drawn, 1.0)
        counts = counts.reshape(size, units)
        return counts if self.clusters is None else counts[:, self.clusters.labels]

    @cached_property
    def held_out(self) -> tuple[Array, Array]:
        out_of_bag = self.counts == 0
        return out_of_bag.nonzero()[1], out_of_bag.sum(axis=1)


def leaves_one_out(batch: Batch) -> bool:
    return isinstance(batch, LeftOut) and len(batch.rows) == len(batch)
