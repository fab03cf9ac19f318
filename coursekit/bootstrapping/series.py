"""The block bootstrap: how long the blocks should be, how to draw them, and what they miss."""

import math
from functools import cached_property

import numpy as np
from numpy import fft
from numpy.lib.stride_tricks import sliding_window_view

from coursekit.splitters.batches import Array, Drawn

MOST_MEMORY = 0.97  # an autocorrelation nearer to 1 cannot be told from a random walk


class Blocks(Drawn):
    """Resamples made of runs of `length` rows, kept as where each run starts."""

    def __init__(self, n: int, starts: Array, length: int) -> None:
        self.n, self.starts, self.length = n, starts, length

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, splits: slice) -> "Blocks":
        return Blocks(self.n, self.starts[splits], self.length)

    def values(self, column: Array) -> Array:
        """A column's values in each resample. The last row leads on to the first."""
        runs = sliding_window_view(np.append(column, column[: self.length - 1]), self.length)
        return runs[self.starts].reshape(len(self), -1)[:, : self.n]

    @cached_property
    def draws(self) -> Array:  # type: ignore[override]
        return self.values(np.arange(self.n))


def draw_blocks(size: int, n: int, length: int, rng: np.random.Generator) -> Blocks:
    return Blocks(n, rng.integers(n, size=(size, math.ceil(n / length))), length)


def autocorrelations(series: Array) -> Array:
    """The correlation of a series with itself 0, 1, 2, ... steps later."""
    n = len(series)
    sums = fft.irfft(np.abs(fft.rfft(series - series.mean(), 2 * n)) ** 2)[:n]
    return sums / sums[0]


def block_length(series: Array) -> float:
    """The length of circular block that best estimates the variance of this series' mean.

    Short blocks miss dependence, and long ones leave few to draw from. The balance is at
    (1.5 n (Σ |k| ρₖ / Σ ρₖ)²)^⅓, with the sums tapered off once the autocorrelations ρₖ have faded.

    Source: Politis and White (2004), as corrected by Patton, Politis and White (2009).
    """
    n, rho = len(series), autocorrelations(series)
    run = max(5, int(np.log10(n)))
    most = min(int(np.ceil(np.sqrt(n))) + run, n - 1)
    is_slight = np.abs(rho[: most + 1]) < 2 * np.sqrt(np.log10(n) / n)
    faded = next((k for k in range(1, most - run + 1) if is_slight[k : k + run].all()), most)
    lags = np.arange(1, min(2 * faded, most) + 1)
    tapered = np.minimum(1, 2 * (1 - lags / lags[-1])) * rho[lags]
    with np.errstate(divide="ignore"):
        best = (1.5 * n * (2 * lags @ tapered / (1 + 2 * tapered.sum())) ** 2) ** (1 / 3)
    return min(best, np.ceil(min(3 * np.sqrt(n), n / 3)))


def memory(series: Array) -> float:
    """The correlation ρ of neighbours, which a sample understates by about (1 + 3ρ) / n."""
    rho = autocorrelations(series)[1] if series.any() else 0.0
    return float(np.clip(rho + (1 + 3 * rho) / len(series), 0, MOST_MEMORY))


def worth(series: Array) -> float:
    """The number of independent values that would say as much about the mean."""
    return len(series) * (1 - memory(series)) / (1 + memory(series))


def shortfall(series: Array, length: float) -> float:
    """The true SD of this series' mean, over the SD that blocks of this length would find.

    Blocks lose the dependence across their joins, which is restored as if the series were AR(1).
    They also vary about the sample's mean and not the true one, which costs the share length / n.
    """
    n, rho = len(series), memory(series)
    lags = np.arange(1, np.ceil(length))
    whole, kept = (1 + rho) / (1 - rho), 1 + 2 * (1 - lags / length) @ rho**lags
    return float(np.sqrt(whole / kept / (1 - length / n)))


def degrees_of_freedom(n: int, length: int) -> float:
    """Overlapping blocks estimate a variance as well as 1.5 times as many separate ones would."""
    return min(1.5 * (n / length - 1), n - 1)
