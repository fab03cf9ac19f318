"""Confidence limits for a share, a mean loss and an AUC, which hold near a perfect score too.

The usual score ± 2 SE fails there: a test set that happens to hold no bad miss has both a good
score and a small SE. So the worse limit of each interval allows for a miss that was not seen.

In all of them, `inflation` multiplies the variance, for predictions that are not independent.
"""

from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from coursekit.metrics.delong import delong

Array = np.ndarray
Limits = tuple[float, float]

UNDEFINED = (np.nan, np.nan)
UNSEEN = 0.5  # of a row with the worst possible loss
BY_CHANCE = 0.65  # of a row. With less, a few events that look like any other row are often missed.


def with_limits(table: pd.DataFrame, limits: list[Limits]) -> pd.DataFrame:
    """The table with an interval for each of its rows, as two more columns."""
    lower, upper = zip(*limits, strict=True)
    return table.assign(lower=lower, upper=upper)


def few_groups(count: int, level: float) -> float:
    """(t / z)²: the inflation that allows for a variance estimated from so few groups."""
    upper = (1 + level) / 2
    return float(special.stdtrit(count - 1, upper) / special.ndtri(upper)) ** 2


def share_limits(hits: Any, tries: Any, level: float, inflation: float = 1) -> Limits:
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


def balanced_limits(shares: list[tuple[Array, Array]], level: float, inflation: float) -> Limits:
    """Limits for the mean of independent (hits, tries), whose errors add as squares."""
    if not all(np.sum(tries) for _, tries in shares):
        return UNDEFINED
    rates = np.array([np.sum(hits) / np.sum(tries) for hits, tries in shares])
    limits = np.array([share_limits(hits, tries, level, inflation) for hits, tries in shares])
    below, above = np.linalg.norm(limits - rates[:, None], axis=0) / len(shares)
    return float(rates.mean() - below), float(rates.mean() + above)


def mean_limits(
    losses: Array, groups: Array | None, worst: float, most: float, level: float, inflation: float
) -> Limits:
    """Limits for the mean of losses that are never negative, from a gamma distribution.

    The upper limit adds a row with the `worst` loss, as Fay and Feuer (1997) do for rates. If a
    loss cannot be over `most`, it adds half a row with that loss instead.
    """
    n, mean, tail = len(losses), losses.mean(), (1 - level) / 2
    deviations = losses - mean if groups is None else np.bincount(groups, losses - mean)
    count = len(deviations)
    if count < 2:
        return UNDEFINED
    variance = inflation * count / (count - 1) * (deviations @ deviations) / n**2
    variance *= few_groups(count, level)
    rows, worst = (UNSEEN, most) if np.isfinite(most) else (1, worst)
    unseen = max(worst - mean, 0) / n
    low = _gamma_quantile(mean, variance, tail)
    if np.isinf(most) and mean > 0:  # Such losses vary in scale, so their log has a steady SE.
        low = float(mean * np.exp(special.ndtri(tail) * np.sqrt(variance) / mean))
    high = _gamma_quantile(mean + rows * unseen, variance + rows * unseen**2, 1 - tail)
    return low, min(high, most)


def worst_to_expect(losses: Array) -> float:
    """The worst loss that was seen; or up to three times that, if it points to a heavy tail.

    The worst of n squared normal errors is seldom over 2 log n times their mean. The further the
    worst loss is past that, the more likely it is that there are worse ones still.
    """
    worst, usual = losses.max(), 2 * np.log(len(losses)) * losses.mean()
    return float(worst * np.clip(worst / usual, 1, 3)) if usual else 0.0


def _gamma_quantile(mean: float, variance: float | Array, share: float) -> float:
    if variance <= (1e-9 * mean) ** 2:
        return float(mean)
    return float(special.gammaincinv(mean**2 / variance, share) * variance / mean)


def auc_limits(
    y: Array, score: Array, groups: Array | None, level: float, inflation: float = 1
) -> Limits:
    """Limits for an AUC, or for the mean AUC of several classes, with DeLong's variance.

    The limit on the side of chance comes from a beta distribution, and allows for part of a row of
    the rarest class that is ranked by chance. The other is found on the scale of log-odds.
    """
    classes, sizes = np.unique(y, return_counts=True)
    count = len(y) if groups is None else int(groups.max()) + 1
    if len(classes) < 2 or sizes.min() < 2 or count < 2:
        return UNDEFINED
    (auc,), ((variance,),) = delong(y, [score], groups)
    rarest = sizes.min() if groups is None else min(len(np.unique(groups[y == k])) for k in classes)
    shares = len(classes) / 2  # A row counts for less when there are more AUCs to average.
    variance *= inflation * few_groups(max(min(count, int(rarest * shares)), 2), level)
    weight, tail = inflation / (rarest * shares + inflation), (1 - level) / 2

    def lower(auc: float) -> float:
        # A chance placement is uniform. Its mean shortfall from `auc`, and its mean square:
        shortfall, square = auc**2 / 2, auc**3 / 3
        wider = variance + BY_CHANCE * weight**2 * square
        if not 0 < auc < 0.5:
            return _beta_quantile(auc - BY_CHANCE * weight * shortfall, wider, tail)
        reach = special.ndtri(tail) * np.sqrt(wider) / (auc * (1 - auc))
        return float(special.expit(special.logit(auc) + reach))

    return lower(auc), 1 - lower(1 - auc)


def _beta_quantile(mean: float, variance: float, share: float) -> float:
    if mean <= 0 or variance >= mean * (1 - mean):
        return 0.0
    size = mean * (1 - mean) / variance - 1
    return float(special.betaincinv(mean * size, (1 - mean) * size, share))


def delong_limits(y: Array, score: Array, level: float) -> Limits:
    """AUC ± z × SE, as pROC's `ci.auc` gives it. It has no width when the AUC is 1."""
    (auc,), ((variance,),) = delong(y, [score])
    reach = special.ndtri((1 + level) / 2) * np.sqrt(variance)
    return float(max(auc - reach, 0)), float(min(auc + reach, 1))
