"""Confidence limits for a share, a mean loss and an AUC, which hold near a perfect score too.

The usual score ± 2 SE fails there: a test set that happens to hold no bad miss has both a good
score and a small SE. So the worse limit of each interval allows for a miss that was not seen.

In all of them, `inflation` multiplies the variance, for predictions that are not independent.
"""

import numpy as np
import pandas as pd
from scipy import special

from coursekit.metrics.delong import delong

Array = np.ndarray
Interval = tuple[float, float]

UNDEFINED = (np.nan, np.nan)
UNSEEN = 0.5  # of a row. A whole one made the AUC's intervals up to 40% wider than they need be.


def with_limits(table: pd.DataFrame, limits: list[Interval]) -> pd.DataFrame:
    """The table with an interval for each of its rows, as two more columns."""
    lower, upper = zip(*limits, strict=True)
    return table.assign(lower=lower, upper=upper)


def few_groups(count: int, level: float) -> float:
    """(t / z)²: the inflation that allows for a variance estimated from so few groups."""
    upper = (1 + level) / 2
    return float(special.stdtrit(count - 1, upper) / special.ndtri(upper)) ** 2


def share_limits(hits: Array, tries: Array, level: float, inflation: float = 1) -> Interval:
    """Clopper and Pearson's exact limits for hits / tries, as R's `binom.test` gives them.

    Given the counts of each group, it uses the number of independent rows that would be as
    informative (Korn and Graubard, 1998).
    """
    n, tail = float(np.sum(tries)), (1 - level) / 2
    if n == 0:
        return UNDEFINED
    share = np.sum(hits) / n
    if np.ndim(tries):
        n = _effective_rows(hits[tries > 0], tries[tries > 0], level)
    right, wrong = share * n / inflation, (1 - share) * n / inflation
    low = special.betaincinv(right, wrong + 1, tail) if right else 0
    high = special.betaincinv(right + 1, wrong, 1 - tail) if wrong else 1
    return float(low), float(high)


def _effective_rows(hits: Array, tries: Array, level: float) -> float:
    """At most the number of rows, and at least their worth if a group's rows are all alike."""
    n, count, share = tries.sum(), len(tries), hits.sum() / tries.sum()
    fewest = n**2 / (tries @ tries)
    if count < 2 or share in (0, 1):
        return fewest
    variance = count / (count - 1) * np.sum((hits - share * tries) ** 2) / n**2
    design_effect = max(variance * n / (share * (1 - share)), 1) * few_groups(count, level)
    return max(n / design_effect, fewest)


def balanced_limits(shares: list[tuple[Array, Array]], level: float, inflation: float) -> Interval:
    """Limits for the mean of independent (hits, tries), whose errors add as squares."""
    if not all(np.sum(tries) for _, tries in shares):
        return UNDEFINED
    rates = np.array([np.sum(hits) / np.sum(tries) for hits, tries in shares])
    limits = np.array([share_limits(hits, tries, level, inflation) for hits, tries in shares])
    below, above = np.linalg.norm(limits - rates[:, None], axis=0) / len(shares)
    return float(rates.mean() - below), float(rates.mean() + above)


def mean_limits(
    losses: Array, groups: Array | None, most: float, level: float, inflation: float = 1
) -> Interval:
    """Limits for the mean of losses that are never negative, from a gamma distribution.

    The upper limit adds a row with the worst loss that was seen, as Fay and Feuer (1997) do for
    rates. If a loss cannot be over `most`, it adds half a row with that loss instead.
    """
    n, mean, tail = len(losses), losses.mean(), (1 - level) / 2
    deviations = losses - mean if groups is None else np.bincount(groups, losses - mean)
    count = len(deviations)
    if count < 2:
        return UNDEFINED
    variance = inflation * count / (count - 1) * (deviations @ deviations) / n**2
    variance *= few_groups(count, level)
    rows, worst = (UNSEEN, most) if np.isfinite(most) else (1, losses.max())
    unseen = max(worst - mean, 0) / n
    low = _gamma_quantile(mean, variance, tail)
    if np.isinf(most) and mean > 0:  # Such losses vary in scale, so their log has a steady SE.
        low = float(mean * np.exp(special.ndtri(tail) * np.sqrt(variance) / mean))
    high = _gamma_quantile(mean + rows * unseen, variance + rows * unseen**2, 1 - tail)
    return low, min(high, most)


def _gamma_quantile(mean: float, variance: float | Array, share: float) -> float:
    if variance <= (1e-9 * mean) ** 2:
        return float(mean)
    return float(special.gammaincinv(mean**2 / variance, share) * variance / mean)


def auc_limits(
    y: Array, score: Array, groups: Array | None, level: float, inflation: float = 1
) -> Interval:
    """Limits for an AUC, from a beta distribution with DeLong's variance.

    Each limit allows for half a row of the rarer class that is ranked by chance.
    """
    rarer = min(y.sum(), len(y) - y.sum())
    count = len(y) if groups is None else int(groups.max()) + 1
    if rarer < 2 or count < 2:
        return UNDEFINED
    (auc,), ((variance,),) = delong(y, [score], groups)
    if groups is not None:
        rarer = min(len(np.unique(groups[y == label])) for label in (0, 1))
    variance *= inflation * few_groups(max(min(count, int(rarer)), 2), level)
    weight, tail = inflation / (rarer + inflation), (1 - level) / 2

    def lower(auc: float) -> float:
        # A chance placement is uniform. Its mean shortfall from `auc`, and its mean square:
        shortfall, square = auc**2 / 2, auc**3 / 3
        return _beta_quantile(
            auc - UNSEEN * weight * shortfall, variance + UNSEEN * weight**2 * square, tail
        )

    return lower(auc), 1 - lower(1 - auc)


def _beta_quantile(mean: float, variance: float, share: float) -> float:
    if mean <= 0 or variance >= mean * (1 - mean):
        return 0.0
    size = mean * (1 - mean) / variance - 1
    return float(special.betaincinv(mean * size, (1 - mean) * size, share))


def delong_limits(y: Array, score: Array, level: float) -> Interval:
    """AUC ± z × SE, as pROC's `ci.auc` gives it. It has no width when the AUC is 1."""
    (auc,), ((variance,),) = delong(y, [score])
    reach = special.ndtri((1 + level) / 2) * np.sqrt(variance)
    return float(max(auc - reach, 0)), float(min(auc + reach, 1))
