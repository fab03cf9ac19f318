"""What is resampled, and how. A result keeps its study, since some intervals need more."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from coursekit.bootstrapping import series
from coursekit.bootstrapping.influence import Influence, random_parts, runs
from coursekit.bootstrapping.intervals import Undefined, acceleration
from coursekit.errors import listing
from coursekit.refit.refits import Tally
from coursekit.splitters import Bootstrap, LeaveOneOut
from coursekit.splitters.batches import Array, Batch, Drawn, batch_size
from coursekit.splitters.bootstrap import unit_strata
from coursekit.splitters.splitter import count_units


@dataclass(frozen=True)
class Scheme:
    """How the rows are drawn. The seed is fixed, so the same resamples can be made again."""

    n: int
    n_resamples: int
    seed: int
    groups: Array | None
    strata: Array | None
    block_length: int | None = None

    @property
    def units(self) -> int:
        return count_units(self.n, self.groups)

    @property
    def unit_strata(self) -> Array | None:
        return None if self.strata is None else unit_strata(self.strata, self.groups)

    def batch_sizes(self) -> Iterator[int]:
        total, size = self.n_resamples, batch_size(self.n)
        return (min(size, total - done) for done in range(0, total, size))

    def resamples(self) -> Iterator[Drawn]:
        if length := self.block_length:
            n, rng = self.n, np.random.default_rng(self.seed)
            return (series.draw_blocks(k, n, length, rng) for k in self.batch_sizes())
        splitter = Bootstrap(self.n_resamples, self.seed, stratify=self.strata is not None)
        return splitter.batches(self.n, self.strata, self.groups)

    def jackknife(self) -> Iterator[Batch]:
        return LeaveOneOut().batches(self.n, None, self.groups)

    def parts(self) -> tuple[Array, Array]:
        """For a jackknife of bounded cost: each row's part, and each part's stratum."""
        strata = np.zeros(self.units, dtype=int) if self.strata is None else self.unit_strata
        assert strata is not None
        rng = np.random.default_rng([self.seed, 2])
        parts = runs(self.n) if self.block_length else random_parts(strata, rng)
        return parts if self.groups is None else parts[self.groups], unit_strata(strata, parts)


class Study:
    """A vector of estimates that can be worked out again on other rows."""

    scheme: Scheme
    estimate: Array
    names: pd.Index | None  # None for a single number
    label: str

    @property
    def cautions(self) -> list[str]:
        return []

    def naming(self, which: Iterable[int]) -> str:
        """Such as " for 'age', 'weight'", or nothing if there is only one estimate."""
        return "" if self.names is None else f" for {listing(self.names[list(which)])}"

    def estimates(self, batches: Iterable[Batch], total: int, tally: Tally) -> Array:
        """The estimates (across) on the training set of each split (down)."""
        raise NotImplementedError

    def replicates(self, tally: Tally) -> Array:
        return self.estimates(self.scheme.resamples(), self.scheme.n_resamples, tally)

    def jackknife(self) -> Array:
        return self.estimates(self.scheme.jackknife(), self.scheme.units, Tally())

    def standard_errors(self) -> tuple[Array | None, Array]:
        """The standard errors on all rows, if there is a formula, and on each resample."""
        raise NotImplementedError

    def robust_errors(self) -> tuple[Array, Array]:
        """The sandwich standard errors and their degrees of freedom, if there is a formula."""
        raise NotImplementedError

    @cached_property
    def influences(self) -> list[Influence]:
        """How the rows pull on each estimate."""
        parts, strata = self.scheme.parts()
        if np.array_equal(parts, np.arange(self.scheme.n)):
            jackknife = self.jackknife()
        else:
            batches = LeaveOneOut().batches(self.scheme.n, None, parts)
            jackknife = self.estimates(batches, len(strata), Tally())
        return [Influence(estimates, strata) for estimates in jackknife.T]

    def block_length(self) -> int:
        """The longest block that any estimate calls for, judged by how the rows pull on it."""
        n, pulls = self.scheme.n, [each.pulls for each in self.influences if each.pulls.any()]
        if not pulls:  # as for a median among ties, which no one row can move
            return min(int(np.sqrt(n)), n // 2)
        longest = max(map(series.block_length, pulls)) * n / len(pulls[0])
        return int(np.clip(np.ceil(longest), 1, n // 2))

    @cached_property
    def acceleration(self) -> Array:
        return acceleration(self.jackknife(), self.scheme.unit_strata)

    @cached_property
    def errors(self) -> tuple[Array | None, Array]:
        if self.scheme.block_length:
            raise Undefined("a resample's own standard error would ignore the order of its rows")
        return self.standard_errors()

    @cached_property
    def robust(self) -> tuple[Array, Array]:
        return self.robust_errors()


def stacked(parts: Iterable[Array], total: int, width: int) -> Array:
    """The parts one below another, without holding them all twice."""
    out, done = np.empty((total, width)), 0
    for part in parts:
        out[done : done + len(part)] = part
        done += len(part)
    return out
