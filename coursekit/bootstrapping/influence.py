"""What the jackknife says of a statistic: how hard each row pulls it, and how evenly."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from coursekit.splitters.members import Members

Array = np.ndarray

MOST_PARTS = 200  # a longer table is left out a part at a time, so as to cost no more than this
MOST_RUNS = 1000  # the same for a series, whose order must be seen in finer detail
FEWEST_PARTS = 30  # of one stratum


def random_parts(strata: Array, rng: np.random.Generator) -> Array:
    """The part that each unit falls in. No part crosses from one stratum to another."""
    n = len(strata)
    if n <= MOST_PARTS:
        return np.arange(n)
    order = rng.permutation(n)
    layers, parts = Members(strata[order]), np.empty(n, dtype=int)
    counts = np.minimum(layers.sizes, np.maximum(MOST_PARTS * layers.sizes // n, FEWEST_PARTS))
    first, count = (counts.cumsum() - counts).repeat(layers.sizes), counts.repeat(layers.sizes)
    parts[order[layers.rows]] = first + np.arange(n) % count
    return parts


def runs(n: int) -> Array:
    """The run of consecutive rows that each row falls in."""
    return np.arange(n) // -(-n // MOST_RUNS)


@dataclass(frozen=True, eq=False)
class Influence:
    """One statistic, worked out without each part of the data in turn."""

    jackknife: Array
    strata: Array  # of each part

    @cached_property
    def sizes(self) -> Array:
        return np.bincount(self.strata)

    @cached_property
    def pulls(self) -> Array:
        """How far each part raises the statistic, scaled so that the largest is ±1.

        A part that the statistic cannot do without tells nothing, and gets 0. So do all parts if
        none moves it, as with a median among ties.
        """
        known = np.isfinite(self.jackknife)
        values, strata = self.jackknife[known], self.strata[known]
        pulls = np.zeros(len(known))
        if len(values) and np.ptp(values) > 1e-13 * np.abs(values).max():
            values, sizes = values - values[0], np.bincount(strata)[strata]
            pulls[known] = (np.bincount(strata, values)[strata] / sizes - values) * (1 - 1 / sizes)
        return pulls / (np.abs(pulls).max() or 1)

    @property
    def is_complete(self) -> bool:
        """Whether the statistic has a value without each part, and some part moves it."""
        return bool(np.isfinite(self.jackknife).all() and self.pulls.any())

    def sums(self, power: int) -> Array:
        return np.bincount(self.strata, self.pulls**power)

    @cached_property
    def acceleration(self) -> float:
        """Σd³ / (6 (Σd²)^1.5) for the pulls d, as in the BCa interval."""
        d = self.pulls
        return (d * d) @ d / (6 * (d @ d) ** 1.5) if d.any() else 0.0

    @cached_property
    def shortfall(self) -> float:
        """√(n / (n − 1)): resamples vary too little by so much, as an SD that divides by n does."""
        n = np.maximum(self.sizes, 2)
        squares = self.sums(2) if self.pulls.any() else self.sizes
        return float(np.sqrt(np.average(n / (n - 1), weights=squares)))

    @cached_property
    def degrees_of_freedom(self) -> float:
        """How well the standard error is known, on the scale of Student's t.

        A variance with df degrees of freedom has a relative variance of 2 / df. For n pulls of
        kurtosis κ, that gives df = 2n / (κ − (n − 3) / (n − 1)), which is n − 1 for normal data and
        far less when a few rows do most of the pulling. It is never taken to be more than n − 1.
        """
        n = np.maximum(self.sizes, 2)
        if not self.pulls.any():
            return float((n - 1).sum())
        squares, fourths = self.sums(2) * n / (n - 1), self.sums(4) * (n / (n - 1)) ** 2
        observed = fourths - (n - 3) / (n - 1) * squares**2 / n
        return 2 * squares.sum() ** 2 / np.maximum(observed, 2 * squares**2 / (n - 1)).sum()
