"""What is resampled, and how. A result keeps its study, since some intervals need more."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from coursekit.bootstrapping import series
from coursekit.bootstrapping.influence import Influence, random_parts, runs
from coursekit.columns import class_codes, label_codes, row_labels
from coursekit.errors import listing, require_count
from coursekit.refit.refits import Tally
from coursekit.splitters import Bootstrap, LeaveOneOut
from coursekit.splitters.batches import Array, Batch, Drawn, batch_size
from coursekit.splitters.bootstrap import unit_strata
from coursekit.splitters.splitter import count_units, require_units


@dataclass(frozen=True)
class Scheme:
    """How the rows are drawn. The seed is fixed, so the same resamples can be made again."""

    n: int
    n_resamples: int
    seed: int
    groups: Array | None
    strata: Array | None
    block_length: int | None = None

    @classmethod
    def of(
        cls, data: Any, rows: Array, n_resamples: int, seed: int, groups: Any, strata: Any
    ) -> "Scheme":
        """For these rows of the data. Groups and strata are column names or labels, or None."""
        if groups is not None:
            groups = label_codes(row_labels(groups, "groups", data)[rows], "groups")
        require_units("The bootstrap", 2, len(rows), groups)
        if strata is not None:
            strata = class_codes(row_labels(strata, "strata", data)[rows], "strata")
        return cls(len(rows), n_resamples, seed, groups, strata)

    @property
    def units(self) -> int:
        return count_units(self.n, self.groups)

    @property
    def unit_strata(self) -> Array:
        """The stratum of each row or group. Without strata, all are in one."""
        if self.strata is None:
            return np.zeros(self.units, dtype=int)
        return unit_strata(self.strata, self.groups)

    def batch_sizes(self) -> Iterator[int]:
        total, size = self.n_resamples, batch_size(self.n)
        return (min(size, total - done) for done in range(0, total, size))

    def resamples(self) -> Iterator[Drawn]:
        if length := self.block_length:
            n, rng = self.n, np.random.default_rng(self.seed)
            return (series.draw_blocks(k, n, length, rng) for k in self.batch_sizes())
        splitter = Bootstrap(self.n_resamples, self.seed, stratify=self.strata is not None)
        return splitter.batches(self.n, self.strata, self.groups)

    def parts(self) -> tuple[Array, Array]:
        """For a jackknife of bounded cost: each row's part, and each part's stratum."""
        strata, rng = self.unit_strata, np.random.default_rng([self.seed, 2])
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

    def jackknife(self) -> Array:
        """The estimates (across) without each row or group in turn (down)."""
        batches = LeaveOneOut().batches(self.scheme.n, None, self.scheme.groups)
        return self.estimates(batches, self.scheme.units, Tally())

    @cached_property
    def standard_errors(self) -> tuple[Array | None, Array]:
        """The standard errors on all rows, if there is a formula, and on each resample."""
        raise NotImplementedError

    @cached_property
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

    def use_blocks(self, length: int | None) -> None:
        """Draw runs of rows from now on. Without a length, one is found from the data."""
        if length is None:
            self.scheme = replace(self.scheme, block_length=1)  # The jackknife must keep the order.
            length = self.best_block_length()
        require_count("block_length", length, most=self.scheme.n // 2)
        self.scheme = replace(self.scheme, block_length=length)

    def best_block_length(self) -> int:
        """The longest block that any estimate calls for, judged by how the rows pull on it."""
        n, pulls = self.scheme.n, [each.pulls for each in self.influences if each.pulls.any()]
        if not pulls:  # as for a median among ties, which no one row can move
            return min(int(np.sqrt(n)), n // 2)
        longest = max(map(series.block_length, pulls)) * n / len(pulls[0])
        return int(np.clip(np.ceil(longest), 1, n // 2))

    @cached_property
    def acceleration(self) -> Array:
        """BCa's acceleration: NaN if the jackknife estimates are all equal, or one is missing."""
        strata = self.scheme.unit_strata
        found = (Influence(estimates, strata) for estimates in self.jackknife().T)
        return np.array([each.acceleration if each.is_complete else np.nan for each in found])


def stacked(parts: Iterable[Array], total: int, width: int) -> Array:
    """The parts one below another, without holding them all twice."""
    out, done = np.empty((total, width)), 0
    for part in parts:
        out[done : done + len(part)] = part
        done += len(part)
    return out
