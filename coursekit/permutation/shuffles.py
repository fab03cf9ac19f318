"""The ways to deal a column's values out to the rows again."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
from scipy import special

from coursekit.splitters.batches import CELLS, Array
from coursekit.splitters.members import Members


@dataclass(frozen=True, eq=False)
class Shuffles:
    """Rearrangements of `labels`, which number the column's distinct values 0, 1, 2, ...

    Where each group has one label, whole groups trade labels. Otherwise labels are shuffled within
    each group. If there are no more than `most` arrangements, all are listed, each once.
    """

    labels: Array
    groups: Array | None
    most: int
    seed: list[int]

    @cached_property
    def moves_groups(self) -> bool:
        return self.groups is not None and bool((self._of_groups[self.groups] == self.labels).all())

    @cached_property
    def _of_groups(self) -> Array:
        assert self.groups is not None
        return self.labels[np.unique(self.groups, return_index=True)[1]]

    @cached_property
    def units(self) -> tuple[Array, Array]:
        """The label of each row or group that moves, and the stratum that it moves within."""
        labels = self._of_groups if self.moves_groups else self.labels
        is_free = self.groups is None or self.moves_groups
        return labels, np.zeros_like(labels) if is_free else np.asarray(self.groups)

    @cached_property
    def arrangements(self) -> float:
        """How many distinct ones there are: a multinomial coefficient for each stratum."""
        labels, strata = self.units
        alike = np.unique(strata * (labels.max() + 1) + labels, return_counts=True)[1]
        log_count = (
            special.gammaln(np.bincount(strata) + 1).sum() - special.gammaln(alike + 1).sum()
        )
        return float(np.exp(log_count).round()) if log_count < 700 else np.inf

    @property
    def is_exact(self) -> bool:
        return self.arrangements <= self.most

    def __len__(self) -> int:
        return int(min(self.arrangements, self.most))

    def batches(self, size: int | None = None) -> Iterator[Array]:
        """The shuffles, some at a time, with a row of labels for each."""
        size = size or max(CELLS // 4 // len(self.labels), 1)
        spans = (range(at, min(at + size, len(self))) for at in range(0, len(self), size))
        for batch in self._listed(spans) if self.is_exact else self._drawn(spans):
            yield batch[:, self.groups] if self.moves_groups else batch

    def _drawn(self, spans: Iterator[range]) -> Iterator[Array]:
        (labels, strata), rng = self.units, np.random.default_rng(self.seed)
        slots = strata.argsort(kind="stable").argsort()
        for span in spans:
            keys = rng.random((len(span), len(labels)))
            if strata.any():
                yield labels[(keys + strata).argsort(axis=1)][:, slots]
            elif labels.max() == 1:  # choosing who gets a 1 is quicker than a full shuffle
                zeros = len(labels) - labels.sum()
                yield (keys >= np.partition(keys, zeros, axis=1)[:, zeros, None]).view(np.int8)
            else:
                yield labels[keys.argsort(axis=1)]

    def _listed(self, spans: Iterator[range]) -> Iterator[Array]:
        labels, strata = self.units
        layers = Members(strata)
        rows = np.split(layers.rows, layers.starts[1:])
        options = [(some, orders(labels[some])) for some in rows if np.ptp(labels[some])]
        for span in spans:
            batch, number = np.tile(labels, (len(span), 1)), np.array(span)
            for some, listed in options:
                number, choice = np.divmod(number, len(listed))
                batch[:, some] = listed[choice]
            yield batch


def orders(labels: Array) -> Array:
    """Every distinct order of the labels: place the rarest, then order the rest around it."""
    values, counts = np.unique(labels, return_counts=True)
    narrow = np.min_scalar_type(values[-1])
    if len(values) == 1:
        return labels[None].astype(narrow)
    rarest = values[counts.argmin()]
    places = np.array(list(combinations(range(len(labels)), counts.min())))
    rest = orders(labels[labels != rarest])
    listed = np.full((len(places), len(rest), len(labels)), rarest, dtype=narrow)
    for block, taken in zip(listed, places, strict=True):
        free = np.ones(len(labels), dtype=bool)
        free[taken] = False
        block[:, free] = rest
    return listed.reshape(-1, len(labels))
