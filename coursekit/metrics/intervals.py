"""An interval for any metric, from predictions for rows that the fit never saw."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special

from coursekit.metrics.confusion import FromCounts, rate_limits, tally
from coursekit.metrics.limits import (
    UNDEFINED,
    Limits,
    auc_limits,
    balanced_limits,
    few_groups,
    mean_limits,
    share_limits,
    worst_to_expect,
)
from coursekit.metrics.metric import Array, Metric
from coursekit.metrics.probability import concordance, mean_concordance
from coursekit.metrics.regression import root_mean
from coursekit.metrics.several import is_right, is_wrong, mean_recall

RESAMPLES = 999  # for a metric that has no formula


@dataclass(frozen=True, eq=False)
class Tested:
    """What was observed in some rows, and what was predicted for them."""

    y: Array
    predicted: Array
    cutoff: Any = 0.5
    groups: Array | None = None  # numbered 0, 1, 2, ...

    def score(self, metric: Metric) -> float:
        return metric.score(self.y, self.predicted, self.cutoff)

    def interval(self, metric: Metric, level: float, inflation: float = 1) -> Limits:
        """Limits for the score that these predictions would have on the whole population."""
        if metric.function in (concordance, mean_concordance):
            return auc_limits(self.y, self.predicted, self.groups, level, inflation)
        if not has_formula(metric):
            return self._by_bootstrap(metric, level, inflation)
        losses = metric.losses(self.y, self.predicted, self.cutoff)
        if metric.summary is mean_recall:
            classes = (1.0 * (self.y == k) for k in np.unique(self.y))
            shares = [(self._total(losses * rows), self._total(rows)) for rows in classes]
            return balanced_limits(shares, level, inflation)
        if metric.loss in (is_right, is_wrong):
            return share_limits(
                self._total(losses), self._total(np.ones(len(losses))), level, inflation
            )
        if isinstance(metric.summary, FromCounts):
            if metric.summary.name:
                counts = tally(self.y, losses, self._total, self._total(np.ones(len(losses))))
                return rate_limits(counts, metric.summary.name, level, inflation)
            if metric.is_mean:  # The score of one row alone is its loss.
                losses = metric.summary(self.y, losses, lambda values: values, 1)
        if (metric.is_mean or metric.summary is root_mean) and losses.min() >= 0:
            worst = worst_to_expect(losses) if metric.needs == "number" else losses.max()
            low, high = mean_limits(losses, self.groups, worst, metric.bounds[1], level, inflation)
            return (low, high) if metric.is_mean else (low**0.5, high**0.5)
        return self._by_jackknife(metric, losses, level, inflation)

    def _total(self, values: Array) -> Any:
        """The sum within each group, or over all the rows if there are no groups."""
        return values.sum() if self.groups is None else np.bincount(self.groups, values)

    @property
    def _units(self) -> Array:
        return np.arange(len(self.y)) if self.groups is None else self.groups

    def _by_jackknife(
        self, metric: Metric, losses: Array, level: float, inflation: float
    ) -> Limits:
        """Score ± t × SE, on a scale with no bounds. For R² that is the log of 1 − R²."""
        units, sizes = self._units, np.bincount(self._units)
        if len(sizes) < 3:
            return UNDEFINED
        score = self.score(metric)
        if score in metric.bounds:
            return score, score
        without = metric.summary(
            self.y, losses, lambda v: v.sum() - np.bincount(units, v), len(units) - sizes
        )
        scale = Unbounded(*metric.bounds)
        variance = (len(sizes) - 1) * scale.to(without).var() * inflation
        # A variance that rests on a few large losses has few degrees of freedom.
        squares = (without - without.mean()) ** 2
        df = squares.sum() ** 2 / (squares @ squares) if squares.any() else 1
        reach = special.stdtrit(min(2 * df, len(sizes) - 1), (1 + level) / 2) * np.sqrt(variance)
        centre = scale.to(score)
        return float(scale.back(centre - reach)), float(scale.back(centre + reach))

    def _by_bootstrap(self, metric: Metric, level: float, inflation: float) -> Limits:
        """Percentiles of the score over resamples of the rows or groups, with nothing refitted."""
        units, rng, every = self._units, np.random.default_rng(0), np.arange(len(self.y))
        count, cutoffs = int(units.max()) + 1, np.broadcast_to(self.cutoff, len(self.y))
        if count < 2:
            return UNDEFINED
        draws = (rng.integers(count, size=count) for _ in range(RESAMPLES))
        drawn = (every.repeat(np.bincount(draw, minlength=count)[units]) for draw in draws)
        scores = [metric.score(self.y[rows], self.predicted[rows], cutoffs[rows]) for rows in drawn]
        if np.isnan(scores).all() or np.nanmin(scores) == np.nanmax(scores):  # They show no spread.
            return UNDEFINED
        score, ends = self.score(metric), np.nanquantile(scores, [(1 - level) / 2, (1 + level) / 2])
        stretch = np.sqrt(inflation * few_groups(count, level) * count / (count - 1))
        low, high = np.clip(score + stretch * (ends - score), *metric.bounds)
        return float(low), float(high)


def has_formula(metric: Metric) -> bool:
    """Whether its interval is quick. Otherwise the metric is worked out on many resamples."""
    return metric.function in (None, concordance, mean_concordance)


@dataclass(frozen=True)
class Unbounded:
    """A scale on which a score's bounds are infinitely far away: its log, or its log-odds."""

    least: float
    most: float

    def to(self, score: Any) -> Any:
        if np.isinf(self.least) and np.isinf(self.most):
            return score
        with np.errstate(divide="ignore", invalid="ignore"):
            above = np.log(score - self.least) if np.isfinite(self.least) else 0
            return above - (np.log(self.most - score) if np.isfinite(self.most) else 0)

    def back(self, value: Any) -> Any:
        if np.isinf(self.least):
            return value if np.isinf(self.most) else self.most - np.exp(-value)
        if np.isinf(self.most):
            return self.least + np.exp(value)
        return self.least + (self.most - self.least) * special.expit(value)
