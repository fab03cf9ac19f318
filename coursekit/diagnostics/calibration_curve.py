"""Do events happen as often as the predicted probabilities say?"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import betaincinv

from coursekit.diagnostics.arrays import ROUNDING, with_probabilities
from coursekit.diagnostics.hypothesis import HypothesisTest, chi_square
from coursekit.docstrings import documented
from coursekit.errors import NotEstimable, require_count, require_level
from coursekit.report import Axes, Part, Report


def quantile_bins(values: np.ndarray, bins: int) -> np.ndarray:
    """Each row's bin, from 0 upward, cut at R's default quantiles. Tied rows share a bin."""
    require_count("bins", bins)
    bins = min(bins, len(values))
    # A quantile between two neighbours cuts the rows just as the lower neighbour does.
    edges = np.sort(values)[np.arange(1, bins) * (len(values) - 1) // bins]
    group = np.searchsorted(edges + ROUNDING * np.abs(edges), values)
    return (np.cumsum(np.bincount(group) > 0) - 1)[group]


@documented
def hosmer_lemeshow(
    observed: ArrayLike,
    probability: ArrayLike,
    bins: int = 10,
    held_out: bool = False,
    event: object = None,
) -> HypothesisTest:
    """Compare observed and expected events by decile of risk (Hosmer and Lemeshow 1980).

    Ĉ = Σ (O − E)² / [E (1 − E/n)] over the g bins, where O counts a bin's events, E sums its
    probabilities and n is its size. There are g − 2 degrees of freedom, or g for held-out rows.

    Parameters
    ----------
    $observed
    $probability
    bins : int
        How many bins of equal size to sort the probabilities into. Tied probabilities stay
        together, so fewer bins may form.
    held_out : bool
        Whether these rows were held out from the fit that gave the probabilities.
    $event

    Returns
    -------
    $HypothesisTest

    Examples
    --------
    >>> p = np.repeat([0.2, 0.4, 0.6, 0.8], 10)
    >>> test = ck.diagnostics.hosmer_lemeshow(np.tile(np.arange(10), 4) < 10 * p, p)
    >>> round(test.statistic, 6), test.df
    (0.0, 2)
    """
    y, p = with_probabilities(observed, probability, event)
    group = quantile_bins(p, bins)
    size, events, expected = (np.bincount(group, weights) for weights in (None, y, p))
    df = len(size) if held_out else len(size) - 2
    if df < 1:
        raise NotEstimable(
            f"The Hosmer-Lemeshow test needs three or more groups of risk; these form {len(size)}."
        )
    # A group predicted with certainty adds nothing if it was right, and is decisive if not.
    misses, variance = (events - expected) ** 2, expected * (1 - expected / size)
    with np.errstate(divide="ignore", over="ignore"):
        statistic = (misses[misses > 0] / variance[misses > 0]).sum()
    return chi_square("Hosmer-Lemeshow", "the probabilities are calibrated", statistic, df)


@dataclass(frozen=True, repr=False)
class Calibration(Report):
    """Observed against predicted rates: by group in `table`, and in a sliding window in `curve`.

    Both have the columns `rows`, `events`, `expected`, `predicted`, `observed`, `lower`, `upper`.
    """

    table: pd.DataFrame
    curve: pd.DataFrame
    level: float

    @property
    def mean_gap(self) -> float:
        """The distance between the observed and the predicted rate, averaged over the rows."""
        return float((self.table.events - self.table.expected).abs().sum() / self.table.rows.sum())

    @property
    def chance_gap(self) -> float:
        """The `mean_gap` to expect by chance, since a normal error averages √(2/π) SDs in size."""
        variance = self.table.expected * (1 - self.table.predicted)
        return float(np.sqrt(2 / np.pi * variance).sum() / self.table.rows.sum())

    def parts(self) -> list[Part]:
        table = self.table
        outside = int(((table.predicted < table.lower) | (table.predicted > table.upper)).sum())
        return [
            f"Calibration of {table.rows.sum():,} probabilities",
            table,
            f"Observed and predicted rates are {100 * self.mean_gap:.1f} percentage points apart "
            f"on average; chance alone would give about {100 * self.chance_gap:.1f}. "
            f"In {outside} of {len(table)} groups the prediction lies outside the "
            f"{100 * self.level:g}% interval for the observed rate.",
        ]

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the curve, its band and the bins, against the diagonal of perfect calibration."""
        from coursekit.plots.probabilities import calibration

        return calibration(self.table, self.curve, ax)


def rates(size: np.ndarray, events: np.ndarray, expected: np.ndarray, level: float) -> pd.DataFrame:
    """Predicted and observed rates, with Clopper and Pearson's interval for the observed."""
    tail, others = (1 - level) / 2, size - events
    return pd.DataFrame(
        {
            "rows": size,
            "events": events.astype(int),
            "expected": expected,
            "predicted": expected / size,
            "observed": events / size,
            "lower": np.where(events > 0, betaincinv(events, others + 1, tail), 0),
            "upper": np.where(others > 0, betaincinv(events + 1, others, 1 - tail), 1),
        }
    )


def sliding_rates(y: np.ndarray, p: np.ndarray, level: float) -> pd.DataFrame:
    """Rates in overlapping windows of neighbouring probabilities, each widened to hold its ties."""
    order = np.argsort(p)
    y, p, n = y[order], p[order], len(p)
    reach = round(n**0.6)
    centres = np.linspace(0, n - 1, min(2 + 3 * n // reach, 200)).round().astype(int)
    first = np.searchsorted(p, p[np.maximum(centres - reach, 0)] * (1 - ROUNDING))
    last = np.searchsorted(p, p[np.minimum(centres + reach, n - 1)] * (1 + ROUNDING), side="right")
    windows = [slice(*ends) for ends in dict.fromkeys(zip(first, last, strict=True))]
    size, events, expected = (
        np.array([column[window].sum() for window in windows]) for column in (np.ones(n, int), y, p)
    )
    return rates(size, events, expected, level)


@documented
def calibration(
    observed: ArrayLike,
    probability: ArrayLike,
    bins: int = 10,
    level: float = 0.95,
    event: object = None,
) -> Calibration:
    """Compare predicted probabilities, fitted or held out, with how often the event happened.

    The running mean is the event rate among about 2n^0.6 rows of neighbouring risk, set against
    their mean probability. It assumes no shape, and for calibrated probabilities it is centred on
    the diagonal. Each rate has Clopper and Pearson's (1934) interval, so the band holds point by
    point, and not for the whole curve at once.

    Parameters
    ----------
    $observed
    $probability
    bins : int
        How many bins of equal size to sort the probabilities into. Tied probabilities stay
        together, so fewer bins may form.
    $level
    $event

    Returns
    -------
    Calibration
        The predicted and observed rates, by bin in `.table` and as a running mean in `.curve`.

    Examples
    --------
    >>> result = ck.calibration([0, 0, 0, 1, 0, 1, 1, 1], [0.1] * 4 + [0.75] * 4)
    >>> result.table.predicted.tolist(), result.table.observed.tolist()
    ([0.1, 0.75], [0.25, 0.75])
    """
    require_level(level)
    y, p = with_probabilities(observed, probability, event)
    group = quantile_bins(p, bins)
    table = rates(np.bincount(group), np.bincount(group, y), np.bincount(group, p), level)
    table.index = pd.RangeIndex(1, len(table) + 1, name="group")
    return Calibration(table, sliding_rates(y, p, level), level)
