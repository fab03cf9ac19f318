"""Held-out predictions. Every cross-validated score is a short reduction over them."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from coursekit.metrics import Metric
from coursekit.models import Sample
from coursekit.models.scoring import gives
from coursekit.refit.refits import Refits, Tally
from coursekit.splitters.batches import Array


@dataclass(frozen=True, eq=False)
class HeldOut:
    """The test rows of all splits end to end, each predicted by a fit that never saw it."""

    sample: Sample
    rows: Array
    predicted: Array
    sizes: Array  # of each split's test set
    cutoffs: Array  # of each split's fit
    tally: Tally

    @cached_property
    def observed(self) -> Array:
        return self.sample.y[self.rows]

    @cached_property
    def split(self) -> Array:
        return np.arange(len(self.sizes)).repeat(self.sizes)

    @property
    def gives(self) -> str:
        """Whether a classifier's predictions are classes, a ranking or probabilities."""
        return gives(self.predicted, self.tally.only_classes)

    def cutoff(self, metric: Metric) -> Any:
        return self.cutoffs.repeat(self.sizes) if metric.needs == "class" else 0.5

    def score(self, metric: Metric) -> float:
        """The metric over all held-out rows together; for AUC, the mean over folds."""
        if metric.pooled:
            return metric.score(self.observed, self.predicted, self.cutoff(metric))
        return mean_of_defined(self.by_fold(metric))

    def by_fold(self, metric: Metric) -> Array:
        """The metric within each fold, or NaN where it is undefined."""
        known = self._known.get(metric.name)
        if known is None or known[0] is not metric:
            known = self._known[metric.name] = metric, self._score_each_fold(metric)
        return known[1].copy()

    @cached_property
    def _known(self) -> dict[str, tuple[Metric, Array]]:
        return {}

    def _score_each_fold(self, metric: Metric) -> Array:
        y, sizes = self.observed, self.sizes
        if metric.function is None:
            losses = metric.losses(y, self.predicted, self.cutoff(metric))
            return metric.summary(
                y, losses, lambda v: np.bincount(self.split, v, len(sizes)), sizes
            )
        scores, ends = np.full(len(sizes), np.nan), sizes.cumsum()
        for fold in np.flatnonzero(sizes > (metric.needs == "ranking")):
            rows = slice(ends[fold] - sizes[fold], ends[fold])
            scores[fold] = metric.score(y[rows], self.predicted[rows], self.cutoffs[fold])
        return scores

    def contributions(self, metric: Metric) -> Array:
        """A value per fold, whose spread measures the uncertainty of the score.

        For a mean over rows these are the folds' scores. For RMSE or recall, a small fold's score
        is another thing altogether (the RMSE of one row is its absolute error), so they are the
        jackknife's pseudo-values: how the pooled score moves when a fold is left out.
        """
        k = len(self.sizes)
        if metric.is_mean or metric.function is not None or k == 1:
            return self.by_fold(metric)
        y = self.observed
        without = metric.summary(
            y,
            metric.losses(y, self.predicted, self.cutoff(metric)),
            lambda values: values.sum() - np.bincount(self.split, values, k),
            len(y) - self.sizes,
        )
        return self.score(metric) + (k - 1) * (without.mean() - without)

    def standard_error(self, metric: Metric) -> float:
        """SD over folds / √k. Repeats reuse the same rows, so k counts the folds of one repeat."""
        scores = defined(self.contributions(metric))
        repeats = max(len(self.rows) / len(self.sample), 1)
        if len(scores) < 2:
            return np.nan
        return float(scores.std(ddof=1) / np.sqrt(len(scores) / repeats))


def defined(values: Array) -> Array:
    return values[~np.isnan(values)]


def mean_of_defined(values: Array) -> float:
    values = defined(values)
    return float(values.mean()) if len(values) else np.nan


def gather(sample: Sample, batches: Iterable[Refits]) -> HeldOut:
    """Put the held-out predictions of all the refits end to end."""
    tally = Tally()
    parts = [(*r.splits.held_out, r.held_out, r.cutoffs) for r in tally.counting(batches)]
    tally.require_some()
    rows, sizes, predicted, cutoffs = map(np.concatenate, zip(*parts, strict=True))
    if tally.failures:
        answered = ~np.isnan(predicted[:, 0] if sample.several else predicted)
        rows, predicted = rows[answered], predicted[answered]
        sizes[list(tally.failures)] = 0
    return HeldOut(sample, rows, predicted, sizes, cutoffs, tally)
