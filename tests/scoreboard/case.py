"""One row of the scoreboard: a population, what is true of it, and the intervals to try on it."""

import warnings
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

RESAMPLES = 1999  # for us and for every peer


class Score(NamedTuple):
    coverage: float  # at the worst point, if the interval is made at several
    error: float  # the Monte Carlo standard error of that coverage
    width: float  # the median, in the case's unit; at the widest point, if there are several


@dataclass(frozen=True)
class Case:
    """An interval is a function of (sample, seed) that returns (low, high), numbers or arrays.

    `truth` is a number, or a function of the sample. Where no one number is the truth, as for a new
    observation, `covers(sample, low, high)` gives the chance that each interval holds it.
    """

    name: str
    draw: Callable[[np.random.Generator], Any]
    truth: Any
    ours: Callable
    peers: dict[str, Callable] = field(default_factory=dict)
    goal: float = 0.925
    held_back: bool = False  # written only after the methods were fixed
    quick: int = 0  # how many samples the test suite tries
    samples: int = 1000
    peer_samples: int = 500  # peers are slower, and get the first so many of the same samples
    covers: Callable | None = None
    unit: Any = 1.0  # widths are divided by this, such as by the width needed at each point

    def score(self, interval, samples):
        """Try the interval on fresh samples. One that is missing (NaN) has not covered."""
        covered, widths = [], []
        for seed in range(samples):
            sample = self.draw(np.random.default_rng([zlib.crc32(self.name.encode()), seed]))
            with warnings.catch_warnings(action="ignore"):
                low, high = (np.asarray(end, dtype=float) for end in interval(sample, seed))
                covered.append(np.nan_to_num(self.coverage(sample, low, high)).ravel())
                widths.append(np.nan_to_num((high - low) / self.unit, nan=np.inf).ravel())
        worst = np.array(covered, dtype=float)[:, np.mean(covered, axis=0).argmin()]
        return Score(worst.mean(), worst.std() / np.sqrt(samples), np.median(widths, axis=0).max())

    def coverage(self, sample, low, high):
        if self.covers:
            return self.covers(sample, low, high)
        truth = self.truth(sample) if callable(self.truth) else self.truth
        return (low <= truth) & (truth <= high)
