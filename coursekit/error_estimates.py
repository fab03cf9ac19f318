"""Bootstrap estimates of prediction error."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import pandas as pd

from coursekit.crossval import CrossValidation, cross_validate
from coursekit.docstrings import documented
from coursekit.errors import InputError, require_choice, warn
from coursekit.metrics import Metric
from coursekit.metrics.limits import Limits
from coursekit.models import Model, shared_sample
from coursekit.models.sample import Array, rows_used
from coursekit.models.scoring import Metrics, choose_metrics, gives
from coursekit.refit.engine import Refitter
from coursekit.refit.held_out import mean_of_defined
from coursekit.refit.loop import predict
from coursekit.refit.refits import Refits, Tally, Wanted
from coursekit.report import Axes, Part, Report, number
from coursekit.seeds import Seed, fixed
from coursekit.splitters import Bootstrap
from coursekit.splitters.splitter import count_units
from coursekit.validation.soundness import estimate_to_quote

ESTIMATES = ["apparent", "oob", ".632", ".632+", "optimism_corrected"]
SCORED_ON = ["resample", "original", "oob"]


@dataclass(frozen=True, eq=False, repr=False)
class BootstrapError(Report):
    """Five estimates of a model's score on new rows, for one metric or for several.

    Attributes
    ----------
    table : DataFrame
        A row for each of the five estimates, and a column for each metric.
    advice : dict
        For each metric, the row of the table that suits this model (or None), and the reason.
    metric : Metric
        The first metric, or the only one. The next three attributes are about it, as are
        `estimate` and `estimates`.
    resamples : DataFrame
        The score of each refit on its own `resample`, on the `original` rows and on the `oob` rows.
    no_information : float
        γ, the score when predictions are paired with rows at random.
    overfitting_rate : float
        R, from 0 to 1.
    """

    title: str
    table: pd.DataFrame
    advice: dict[str, tuple[str | None, str]]
    metric: Metric
    resamples: pd.DataFrame
    no_information: float
    overfitting_rate: float
    engine: str
    cautions: list[str]
    _cross_validate: Callable[[], CrossValidation]

    @property
    def estimates(self) -> pd.Series:
        """The five estimates of the first metric."""
        return self.table[self.metric.name]

    @property
    def estimate(self) -> float:
        """The one of those to quote for this model, or NaN if none can be trusted."""
        row = self.advice[self.metric.name][0]
        return np.nan if row is None else float(self.estimates[row])

    def interval(self, metric: str | Metric | None = None, level: float = 0.95) -> Limits:
        """A confidence interval for the score on new rows of the model fitted to all these rows.

        The spread of the resamples gives an interval that is too short. So this is the interval of
        `cross_validate`, which is for the same quantity. It takes up to 380 more fits, once for all
        the metrics, and is not centred on any of the five estimates.

        Parameters
        ----------
        metric : str or Metric, optional
            The score to use. The default is the first of this result.
        $level

        Returns
        -------
        (float, float)
            The lower and the upper limit, or NaN if the score is undefined.
        """
        return self._cross_validation.interval(metric, level)

    @cached_property
    def _cross_validation(self) -> CrossValidation:
        return self._cross_validate()

    def parts(self) -> list[Part]:
        verdicts = [
            f"For {name}, quote none of these. {reason}"
            if row is None
            else f"For {name}, quote {row}: {number(self.table.loc[row, name])}. {reason}"
            for name, (row, reason) in self.advice.items()
        ]
        return [self.title, *verdicts, self.table, *self.cautions]

    def plot(self, ax: "Axes | None" = None, metric: str | None = None) -> "Axes":
        """Draw the five estimates on one scale.

        Parameters
        ----------
        $ax
        metric : str, optional
            The name of the metric to draw. The default is the first.

        Returns
        -------
        $Axes
        """
        from coursekit.plots.estimates import dots

        require_choice("metric in this result called", metric or self.metric.name, self.table)
        return dots(self.table[metric or self.metric.name], ax)


@documented
def bootstrap_error(
    model: Model,
    data: pd.DataFrame,
    metric: Metrics = None,
    n_resamples: int = 200,
    *,
    rng: Seed = None,
    groups: str | None = None,
    engine: str = "auto",
    n_jobs: int = 1,
) -> BootstrapError:
    """Estimate a model's score on new rows by refitting it to bootstrap resamples.

        apparent            the fit to all rows, scored on those rows
        oob                 each row's mean loss over the refits that left it out, averaged
        .632                0.368 apparent + 0.632 oob
        .632+               moved on towards oob as the overfitting rate R goes from 0 to 1
        optimism_corrected  apparent − mean of (score on the resample − score on the original)

    R = (oob − apparent) / (γ − apparent), kept within [0, 1], where γ is the score when predictions
    are paired with rows at random. For a metric such as AUC, which has no loss for a single row,
    oob is a mean over resamples.

    No one of them suits every model: on pure noise, a random forest's optimism-corrected AUC is
    about 0.9. So the result says which to quote. That is the optimism correction for an `OLS` or
    `Logit`, but .632+ for the AUC or error rate of one that overfits much, and oob for any other
    model or with groups.

    Parameters
    ----------
    $model
    $data
    metric : str, Metric or a list of them, optional
        The score to estimate, or several, which then share the same refits. The default is the
        MSE of a regression or the error rate of a classifier.
    $n_resamples
    $rng
    $groups
    $engine
    $n_jobs

    Returns
    -------
    BootstrapError
        Its `.table` has a column for each metric. `.estimates` is the first column, and
        `.estimate` the figure in it to quote. `.interval()` gives limits for the true score.

    References
    ----------
    Efron (1983); Efron and Tibshirani (1997).

    Examples
    --------
    >>> result = ck.bootstrap_error(ck.OLS("mpg ~ horsepower"), ck.datasets.load("auto"), rng=1)
    >>> result.estimates[["apparent", "oob"]].round(1).tolist()
    [23.9, 24.4]
    """
    sample = shared_sample([model], data, groups, fixed(rng))
    resamples = Bootstrap(n_resamples, sample.seed).batches(len(sample), None, sample.groups)
    refitter = Refitter(model, sample, engine, n_jobs)
    full = refitter.full
    predicted = predict(full, sample)
    if metric is None:
        metric = "error_rate" if sample.classes else choose_metrics(None, [model], sample)[0]
    chosen = choose_metrics(metric, [model], sample, [gives(predicted)])

    scores, tally = [ResampleScores(each, sample.y) for each in chosen], Tally()
    for refits in refitter.refit(resamples, Wanted(new=sample), n_resamples):
        tally.add(refits.tally)
        for each in scores:
            each.add(refits)
    tally.require_some()

    found = [each.estimates(predicted, full.cutoff) for each in scores]
    columns, gammas, rates = zip(*found, strict=True)
    cautions = full.cautions + tally.cautions("resamples")
    warn(*cautions)
    folds = min(5, count_units(len(sample), sample.groups))
    validate = partial(cross_validate, rng=sample.seed, groups=groups, engine=engine, n_jobs=n_jobs)
    return BootstrapError(
        f"Bootstrap estimates for {model}: {n_resamples:,} resamples of {rows_used(sample)}",
        table=pd.DataFrame(np.transpose(columns), ESTIMATES, [each.name for each in chosen]),
        advice={each.name: estimate_to_quote(full, each) for each in chosen},
        metric=chosen[0],
        resamples=pd.DataFrame(np.concatenate(scores[0].scores), columns=SCORED_ON),
        no_information=gammas[0],
        overfitting_rate=rates[0],
        engine=tally.engine,
        cautions=cautions,
        _cross_validate=partial(validate, model, sample.source, folds, chosen),
    )


class ResampleScores:
    """One metric's score for each refit: on its resample, on all rows, and out of bag."""

    def __init__(self, metric: Metric, y: Array) -> None:
        self.metric, self.y = metric, y
        self.scores: list[Array] = []
        self.loss_out, self.times_out = np.zeros((2, len(y)))  # each row's out-of-bag totals

    def add(self, refits: Refits) -> None:
        """Score some refits, each of which has predicted all the rows."""
        metric, y, splits = self.metric, self.y, refits.splits
        usable = [k for k in range(len(splits)) if k not in refits.tally.failures]
        predicted, cutoffs = refits.predictions[usable], refits.cutoffs[usable]
        if metric.function is not None:
            scores = [
                metric.score(y[rows], p[rows], cutoff) if len(rows) else np.nan
                for k, p, cutoff in zip(usable, predicted, cutoffs, strict=True)
                for rows in (splits.train(k), np.arange(len(y)), splits.test(k))
            ]
            self.scores.append(np.reshape(scores, (-1, 3)))
            return
        counts, losses = splits.counts[usable], metric.losses(y, predicted, cutoffs[:, None])
        out = (counts == 0).astype(float)
        columns = [
            metric.summary(y, losses, partial(np.vecdot, weights), weights.sum(axis=1))
            for weights in (counts, np.ones_like(counts), out)
        ]
        self.scores.append(np.column_stack(columns))
        self.loss_out += (losses * out).sum(axis=0)
        self.times_out += out.sum(axis=0)

    def estimates(self, predicted: Array, cutoff: float) -> tuple[list[float], float, float]:
        """The five estimates, γ and R, given the predictions of the fit to all rows."""
        metric, y = self.metric, self.y
        own, original, out_of_bag = np.concatenate(self.scores).T
        apparent, oob = metric.score(y, predicted, cutoff), mean_of_defined(out_of_bag)
        if (seen := self.times_out > 0).any():
            losses = self.loss_out[seen] / self.times_out[seen]
            oob = float(metric.summary(y[seen], losses, np.sum, seen.sum()))
        if np.isnan(oob) or np.isnan(apparent):
            raise InputError(
                f"{metric.name} is undefined on the training or the out-of-bag rows. "
                "Use more resamples, or another metric."
            )
        gamma = no_information(metric, y, predicted, cutoff)
        plus, rate = point_632_plus(*metric.badness(np.array([apparent, oob, gamma])))
        blend = 0.368 * apparent + 0.632 * oob
        corrected = np.clip(apparent - mean_of_defined(own - original), *metric.bounds)
        return [apparent, oob, blend, metric.badness(plus), corrected], gamma, rate


def point_632_plus(apparent: float, oob: float, gamma: float) -> tuple[float, float]:
    """The .632+ error and the overfitting rate, as in Efron and Tibshirani (1997)."""
    capped = min(oob, gamma)
    rate = (capped - apparent) / (gamma - apparent) if capped > apparent else 0.0
    extra = (capped - apparent) * 0.368 * 0.632 * rate / (1 - 0.368 * rate)
    return float(0.368 * apparent + 0.632 * oob + extra), float(rate)


def no_information(metric: Metric, y: Array, predicted: Array, cutoff: float) -> float:
    """γ: the score that these predictions would get if they were handed to the rows at random."""
    if metric.by_chance is not None:
        return metric.by_chance
    if metric.function is None:
        return float(
            metric.summary(y, metric.loss_against_all(y, predicted, cutoff), np.sum, len(y))
        )
    rng = np.random.default_rng(0)  # a function has no average over pairs, so shuffles stand in
    scores = [metric.score(y, rng.permutation(predicted), cutoff) for _ in range(200)]
    return mean_of_defined(np.array(scores))
