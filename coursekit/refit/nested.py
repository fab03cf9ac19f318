"""Nested cross-validation, which measures how far a cross-validated score is from the truth.

Set one fold aside, and cross-validate within the others. The fold then tests that estimate: the gap
between the two scores is the estimate's error, plus the noise of a small test set.

Source: Bates, Hastie and Tibshirani (2024).
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from math import comb

import numpy as np
from scipy import special

from coursekit.errors import InputError, NotEstimable
from coursekit.metrics import Metric
from coursekit.metrics.intervals import Tested, Unbounded, has_formula
from coursekit.metrics.limits import UNDEFINED, Limits
from coursekit.models import Sample
from coursekit.progress import progress
from coursekit.refit.engine import Refitter
from coursekit.refit.held_out import HeldOut, gather
from coursekit.refit.refits import Tally
from coursekit.splitters.batches import Array, LeftOut

FOLDS = 5


def fits_per_repeat(k: int = FOLDS) -> int:
    """One without each fold, and one without each pair of folds, which serves both of the pair."""
    return k + comb(k, 2)


@dataclass(frozen=True, eq=False)
class Nesting:
    """One deal of the rows into folds.

    `predicted[j, i]` is the prediction for row i by the fit that saw neither fold j nor the fold of
    row i. It is an outer prediction if row i is in fold j, and otherwise an inner one.
    """

    sample: Sample
    fold: Array
    predicted: Array
    cutoffs: Array

    @classmethod
    def fit(cls, refitter: Refitter, fold: Array) -> "Nesting":
        sample, k = refitter.sample, int(fold.max()) + 1
        first, second = np.array(
            [*zip(range(k), range(k), strict=True), *combinations(range(k), 2)]
        ).T
        split, rows = np.nonzero((fold == first[:, None]) | (fold == second[:, None]))
        held = gather(sample, refitter.refit([LeftOut(len(fold), rows, np.bincount(split))]))
        other = first[split] + second[split] - fold[rows]
        predicted = np.empty((k, len(fold), *held.predicted.shape[1:]))
        cutoffs = np.empty((k, len(fold)))
        predicted[other, rows], cutoffs[other, rows] = held.predicted, held.cutoffs[split]
        return cls(sample, fold, predicted, cutoffs)

    @cached_property
    def aside(self) -> Array:
        """Whether each row (across) is in each fold (down)."""
        return self.fold == np.arange(len(self.predicted))[:, None]

    @cached_property
    def outer(self) -> Tested:
        """The predictions of ordinary cross-validation on these folds."""
        own = self.fold, np.arange(len(self.fold))
        return Tested(self.sample.y, self.predicted[own], self.cutoffs[own], self.sample.groups)

    def with_predictions(self, fixed: Tested) -> "Nesting":
        """The same folds, as if no fit depended on its training rows."""
        predicted = np.broadcast_to(fixed.predicted, self.predicted.shape)
        cutoffs = np.broadcast_to(fixed.cutoff, self.cutoffs.shape)
        return Nesting(self.sample, self.fold, predicted, cutoffs)

    def scores(self, metric: Metric) -> tuple[Array, Array]:
        """For each fold, the cross-validated score within the other folds, and its own score."""
        k, y = len(self.predicted), self.sample.y
        if not metric.pooled:
            folds = [np.flatnonzero(inside) for inside in self.aside]
            each = np.array(
                [
                    [metric.score(y[r], p[r], cutoffs[r]) for r in folds]
                    for p, cutoffs in zip(self.predicted, self.cutoffs, strict=True)
                ]
            )
            inner = ~np.eye(k, dtype=bool) & ~np.isnan(each)
            with np.errstate(invalid="ignore"):
                return each.sum(axis=1, where=inner) / inner.sum(axis=1), each.diagonal()
        # As 2k test sets: first the rows outside each fold, and then the rows inside it.
        part, rows = np.nonzero(np.vstack([~self.aside, self.aside]))
        sizes, predicted = np.bincount(part), self.predicted[part % k, rows]
        if metric.needs == "class":  # Each fit may have a cut-off of its own.
            predicted = classified(predicted, self.cutoffs[part % k, rows])
        parts = HeldOut(self.sample, rows, predicted, sizes, np.full(2 * k, 0.5), Tally())
        inner, outer = parts.by_fold(metric).reshape(2, k)
        return inner, outer


def classified(predicted: Array, cutoffs: Array) -> Array:
    return (predicted > cutoffs).astype(float) if predicted.ndim == 1 else predicted


@dataclass(frozen=True, eq=False)
class NestedCV:
    """Several deals of the rows into folds, each with its outer and inner predictions."""

    repeats: list[Nesting]

    @classmethod
    def fit(cls, refitter: Refitter, deals: list[Array]) -> "NestedCV":
        """A deal is passed over if one of its training sets cannot be fitted."""

        def attempt(fold: Array) -> Nesting | None:
            try:
                return Nesting.fit(refitter, fold)
            except NotEstimable:
                return None

        each = fits_per_repeat(int(deals[0].max()) + 1)
        total, steps = each * len(deals), ((each, attempt(fold)) for fold in deals)
        done = progress(steps, total, f"Nested CV, {total:,} fits")
        return cls([nesting for nesting in done if nesting is not None])

    @property
    def k(self) -> int:
        return len(self.repeats[0].predicted)

    def interval(self, metric: Metric, level: float) -> Limits:
        """A test set's interval, widened for shared training rows and moved for their number."""
        inner, outer = np.hstack([nesting.scores(metric) for nesting in self.repeats])
        if np.isnan(inner - outer).all():
            return UNDEFINED
        least, most = metric.bounds
        margin = np.nanstd(outer) / 20 or 1e-3  # It keeps a perfect score finite on the scale.
        scale = Unbounded(least - margin, most + margin)
        pooled = [nesting.outer.score(metric) for nesting in self.repeats]
        score = scale.to(np.nanmean(pooled if metric.pooled else outer))
        handicap = scale.to(np.nanmean(inner)) - score  # of the inner fits, which lack a fold more
        inflation = self.inflation(metric, scale.back(scale.to(inner) - handicap) - outer)
        some = [nesting.outer for nesting in self.repeats[: 5 if has_formula(metric) else 1]]
        ends = np.mean([tested.interval(metric, level, inflation) for tested in some], axis=0)
        if ends[0] == ends[1]:  # Every prediction was exactly right.
            return float(ends[0]), float(ends[1])
        # Inner fits lack two folds and outer fits one. Carry the trend on to a fit that lacks none.
        centre = score - (self.k - 2) / self.k * handicap
        shift = centre - scale.to(np.mean(pooled[: len(some)]))
        low, high = np.clip(scale.back(scale.to(ends) + shift), least, most)
        if metric.by_chance is not None and metric.greater_is_better:
            # A fit to noise leans away from the rows that it lacks, and so seems worse than chance.
            high = max(high, metric.by_chance)
        return float(low), float(high)

    def inflation(self, metric: Metric, gaps: Array) -> float:
        """How many times larger the score's variance is than that of a test set of the same size.

        With predictions that are fixed, the variance of the gaps would be k times that of the
        inner score, and all of it noise. Fixed predictions from another deal, scored on these very
        folds, measure that noise for any metric, strata or groups, and share most of its luck.
        """
        others = [*self.repeats[1:], self.repeats[0]]
        fixed = (a.with_predictions(b.outer) for a, b in zip(self.repeats, others, strict=True))
        noise = np.subtract(*np.hstack([nesting.scores(metric) for nesting in fixed]))
        known = ~np.isnan(gaps - noise)
        if not known.any() or noise[known].var() == 0:
            return 1.0
        excess = gaps[known].var() / noise[known].var() - 1
        return float(np.clip(1 + self.k * excess, 1, self.k))

    def published_interval(self, metric: Metric, level: float) -> Limits:
        """The interval exactly as Bates, Hastie and Tibshirani give it, for a mean over rows."""
        sample, k = self.repeats[0].sample, self.k
        if not metric.is_mean or sample.groups is not None:
            raise InputError(
                "method='bates' is for a mean over independent rows, such as mse or brier. "
                "Use method='auto'."
            )
        inner, outer, gaps = [], [], []
        for nesting in self.repeats:
            for j, aside in enumerate(nesting.aside):
                losses = metric.losses(sample.y, nesting.predicted[j], nesting.cutoffs[j])
                losses = metric.summary(sample.y, losses, lambda values: values, np.ones(1))
                inner.append(losses[~aside])
                outer.append(losses[aside])
                noise = outer[-1].var(ddof=1) / len(outer[-1])
                gaps.append((inner[-1].mean() - outer[-1].mean()) ** 2 - noise)
        within, across = np.concatenate(inner), np.concatenate(outer)
        naive = within.var(ddof=1) / len(sample)
        variance = np.clip((k - 1) / k * np.mean(gaps), naive, k * naive)
        centre = within.mean() - (1 + (k - 2) / k) * (within.mean() - across.mean())
        reach = special.ndtri((1 + level) / 2) * np.sqrt(variance)
        return float(centre - reach), float(centre + reach)
