"""What is resampled, and how. A result keeps its study, since some intervals need more."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from coursekit.bootstrapping.intervals import acceleration
from coursekit.refit.refits import Tally
from coursekit.splitters import Bootstrap, LeaveOneOut
from coursekit.splitters.batches import Array, Batch, Drawn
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

    @property
    def units(self) -> int:
        return count_units(self.n, self.groups)

    @property
    def unit_strata(self) -> Array | None:
        return None if self.strata is None else unit_strata(self.strata, self.groups)

    def resamples(self) -> Iterator[Drawn]:
        splitter = Bootstrap(self.n_resamples, self.seed, stratify=self.strata is not None)
        return splitter.batches(self.n, self.strata, self.groups)

    def jackknife(self) -> Iterator[Batch]:
        return LeaveOneOut().batches(self.n, None, self.groups)


class Study:
    """A vector of estimates that can be worked out again on other rows."""

    scheme: Scheme
    estimate: Array
    names: pd.Index | None  # None for a single number
    label: str

    @property
    def cautions(self) -> list[str]:
        return []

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

    @cached_property
    def acceleration(self) -> Array:
        return acceleration(self.jackknife(), self.scheme.unit_strata)

    @cached_property
    def errors(self) -> tuple[Array | None, Array]:
        return self.standard_errors()


def stacked(parts: Iterable[Array], total: int, width: int) -> Array:
    """The parts one below another, without holding them all twice."""
    out, done = np.empty((total, width)), 0
    for part in parts:
        out[done : done + len(part)] = part
        done += len(part)
    return out
