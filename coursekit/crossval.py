"""Cross-validation."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from coursekit.columns import index_of
from coursekit.docstrings import documented
from coursekit.errors import (
    InputError,
    listing,
    require_choice,
    require_count,
    require_level,
    warn,
)
from coursekit.metrics import Metric, confusion_matrix
from coursekit.metrics.class_confusion import count_classes
from coursekit.metrics.intervals import has_formula
from coursekit.metrics.limits import UNDEFINED, Limits, with_limits
from coursekit.models import Model, shared_sample
from coursekit.models.sample import rows_used
from coursekit.models.scoring import Metrics, choose_metric, choose_metrics
from coursekit.refit.engine import Refitter
from coursekit.refit.error_interval import ErrorInterval, ignores_order
from coursekit.refit.folds import CV, folds_of, seed_for
from coursekit.refit.held_out import HeldOut, gather
from coursekit.report import Axes, Part, Report
from coursekit.seeds import Seed


@dataclass(frozen=True, eq=False, repr=False)
class CrossValidation(Report):
    """The scores of a model on rows that were held out from its fit.

    Attributes
    ----------
    scores : Series
        Each metric over all the held-out rows together. AUC alone is a mean over the folds.
    cautions : list of str
        What should be known before the scores are used. Each was also given as a warning.
    """

    model: Model
    metrics: list[Metric]
    scores: pd.Series
    held_out: HeldOut
    cautions: list[str]
    _interval: ErrorInterval

    @cached_property
    def folds(self) -> pd.DataFrame:
        """Each metric within each fold; NaN where it is undefined."""
        scores = {metric.name: self.held_out.by_fold(metric) for metric in self.metrics}
        return pd.DataFrame(scores).rename_axis("split")

    @cached_property
    def standard_errors(self) -> pd.Series:
        """The textbook SD over folds / √k. Folds share training rows, so it is often too small."""
        return pd.Series({m.name: self.held_out.standard_error(m) for m in self.metrics}, name="se")

    @cached_property
    def predictions(self) -> pd.DataFrame:
        """A line per held-out row, under its own label. `row` is its position in the data.

        Three or more classes are shown by their labels, with a column such as `P(setosa)` for each.
        """
        held = self.held_out
        columns = {"split": held.split, "row": held.sample.positions[held.rows]}
        columns |= {"observed": held.observed, "predicted": held.predicted}
        if classes := held.sample.several:
            columns["observed"] = classes.of(held.observed)
            columns["predicted"] = classes.of(held.predicted.argmax(axis=1))
            columns |= {f"P({c})": p for c, p in zip(classes, held.predicted.T, strict=True)}
        elif held.sample.classes is not None:
            columns["cutoff"] = held.cutoffs.repeat(held.sizes)
        return pd.DataFrame(columns, held.sample.index[held.rows])

    @property
    def confusion(self) -> Any:
        """The confusion matrix of a classifier's held-out predictions."""
        held, classes = self.held_out, self.held_out.sample.classes
        if classes is None:
            raise InputError(f"{self.model} predicts numbers, so it has no confusion matrix.")
        if np.bincount(held.rows).max() > 1:
            raise InputError("These splits test a row more than once. Use one repeat of k-fold.")
        if held.sample.several:
            return count_classes(held.observed, held.predicted, classes)
        return confusion_matrix(held.observed, held.predicted > held.cutoffs.repeat(held.sizes))

    @property
    def engine(self) -> str:
        """How the fits were found: "refit" for the plain loop, or the name of the shortcut."""
        return self.held_out.tally.engine

    @property
    def separated(self) -> int:
        """The number of training sets with no finite estimate."""
        return self.held_out.tally.separated

    @property
    def table(self) -> pd.DataFrame:
        return pd.DataFrame({"score": self.scores, "se": self.standard_errors})

    @property
    def interval_fits(self) -> int:
        """How many more fits `.interval()` takes, once for all the metrics."""
        return self._interval.fits

    def interval(
        self,
        metric: str | Metric | None = None,
        level: float = 0.95,
        *,
        method: str = "auto",
        repeats: int | None = None,
    ) -> Limits:
        """A confidence interval for the score on new rows of the model fitted to all these rows.

        The score ± 2 SE is too short, because the folds share training rows. Nested CV measures by
        how much: it sets each of five folds aside in turn, cross-validates within the other four,
        and tests that estimate on the fifth. It also corrects for the folds' smaller training sets.
        Folds are stratified for a classifier, and keep groups whole.

        Splits that are not shuffled, such as those of `TimeSeriesSplit` or a list of your own, are
        never dealt afresh. Their interval comes from the spread between them, and takes no fits.

        Parameters
        ----------
        metric : str or Metric, optional
            The score to use. The default is the first of this result.
        $level
        method : {"auto", "bates"}
            "auto" widens the interval that a test set would have, so it is skewed, stays within the
            metric's bounds, and suits any metric. "bates" is the symmetric interval of the paper,
            as in R's mlr3inferr, for a mean over rows.
        repeats : int, optional
            How many times to deal the folds, at 15 fits each. The default is 25 for a model with
            a shortcut, such as OLS, and 8 for any other, falling to 3 on a long table.

        Returns
        -------
        (float, float)
            The lower and the upper limit, or NaN if the score is undefined.

        References
        ----------
        Bates, Hastie and Tibshirani (2024).
        """
        require_level(level)
        require_choice("method", method, ("auto", "bates"))
        if repeats is not None:
            require_count("repeats", repeats, least=2, most=1000)
        own = {each.name: each for each in self.metrics}
        metric = self.metrics[0] if metric is None else metric
        metric = own.get(metric, metric) if isinstance(metric, str) else metric
        chosen = choose_metric(metric, [self.model], self.held_out.sample, [self.held_out.gives])
        return self._interval(chosen, level, method, repeats)

    def parts(self) -> list[Part]:
        rows, folds = rows_used(self.held_out.sample), len(self.held_out.sizes)
        title = f"Cross-validation of {self.model}: {folds:,} splits of {rows}"
        if not (self._interval.is_quick and any(map(has_formula, self.metrics))):
            offer = f"For a 95% interval call .interval(), which takes {self.interval_fits:,} fits."
            return [title, self.table, offer, *self.cautions]
        limits = [self.interval(m) if has_formula(m) else UNDEFINED for m in self.metrics]
        return [title, with_limits(self.table, limits), self._interval.describe(), *self.cautions]

    def plot(self, ax: "Axes | None" = None, metric: str | None = None) -> "Axes":
        """Draw the score of each fold, beside the overall score.

        Parameters
        ----------
        $ax
        metric : str, optional
            The name of the metric to draw. The default is the first.

        Returns
        -------
        $Axes
        """
        from coursekit.plots.validation import folds

        name = metric or self.metrics[0].name
        require_choice("metric in this result called", name, list(self.scores.index))
        return folds(self.folds[name], self.scores[name], self.standard_errors[name], ax)


@documented
def cross_validate(
    model: Model,
    data: pd.DataFrame,
    cv: CV = 5,
    metrics: Metrics = None,
    *,
    rng: Seed = None,
    groups: str | None = None,
    engine: str = "auto",
    n_jobs: int = 1,
) -> CrossValidation:
    """Estimate how well a model predicts new rows, by predicting rows held out from its fit.

    CV = (1/n) Σ L(yᵢ, ŷ₋ₖ(xᵢ)), where ŷ₋ₖ is fitted without the fold that holds row i. The loop
    that does this is `plain_loop`, in coursekit/refit/loop.py.

    Parameters
    ----------
    $model
    $data
    $cv
    $metrics
    $rng
    $groups
    $engine
    $n_jobs

    Returns
    -------
    CrossValidation
        The `.scores`, their `.standard_errors`, the scores of the `.folds`, and every held-out
        prediction in `.predictions`. Its `.interval()` says how far to trust a score.

    References
    ----------
    Stone (1974); Hastie, Tibshirani and Friedman (2009), section 7.10.

    Examples
    --------
    >>> auto = ck.datasets.load("auto")
    >>> result = ck.cross_validate(ck.OLS("mpg ~ horsepower"), auto, cv=ck.LeaveOneOut())
    >>> print(f"{result.scores['mse']:.5f}", result.engine)
    24.23151 hat matrix
    """
    sample = shared_sample([model], data, groups, seed_for(rng, cv))
    chosen = choose_metrics(metrics, [model], sample)  # A slip is refused before any fit.

    folds = folds_of(cv, sample)
    refits = Refitter(model, sample, engine, n_jobs).refit(folds)
    held_out = gather(sample, refits)

    # Only now is it known whether a classifier gives probabilities.
    chosen = choose_metrics(None if metrics is None else chosen, [model], sample, [held_out.gives])
    scores = {metric.name: held_out.score(metric) for metric in chosen}
    if metrics is None:
        chosen = [metric for metric in chosen if not np.isnan(scores[metric.name])]
    cautions = held_out.tally.cautions("folds") + classes_unseen(held_out)
    for metric in chosen:
        cautions += where_undefined(metric, scores[metric.name], held_out)
    warn(*cautions)
    names = [m.name for m in chosen]
    series = pd.Series([scores[name] for name in names], index_of(names), name="score")
    interval = ErrorInterval(held_out, model, engine, n_jobs, ignores_order(cv))
    return CrossValidation(model, chosen, series, held_out, cautions, interval)


def classes_unseen(held_out: HeldOut) -> list[str]:
    """Say which classes were tested by a fit that had never seen them."""
    sample, folds = held_out.sample, len(held_out.sizes)
    if not (classes := sample.several):
        return []
    cells, tested = np.unique(held_out.observed * folds + held_out.split, return_counts=True)
    kinds = (cells // folds).astype(int)
    unseen = np.unique(kinds[tested >= np.bincount(sample.y.astype(int))[kinds]])
    if not len(unseen):
        return []
    return [
        f"Every row of the class {listing(classes.of(unseen).tolist())} is in one fold, whose fit "
        "gives it a probability of 0. That alone can decide the log loss. Merge rare classes."
    ]


def where_undefined(metric: Metric, score: float, held_out: HeldOut) -> list[str]:
    """Say where a metric has no value, which is never counted as 0."""
    if metric.pooled:
        undefined = f"{metric.name} is undefined for these predictions: its denominator is 0."
        return [undefined] if np.isnan(score) else []
    if np.isnan(score):
        raise InputError(
            f"{metric.name} needs both classes in a fold, and no fold has them. "
            "Use a few stratified folds, such as cv=5, or the brier score."
        )
    scores = held_out.by_fold(metric)
    if lacking := np.isnan(scores).sum():
        return [
            f"{metric.name} is undefined in {lacking:,} of {len(scores):,} folds, which hold one "
            "class, and is the mean of the others. Use fewer folds."
        ]
    return []
