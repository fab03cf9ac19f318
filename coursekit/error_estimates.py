"""Bootstrap estimates of prediction error."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from coursekit.errors import InputError, warn
from coursekit.metrics import Metric
from coursekit.metrics.metric import ratio
from coursekit.models import Model, shared_sample
from coursekit.models.sample import Array, rows_used
from coursekit.models.scoring import choose_metric
from coursekit.refit.engine import Refitter, Tally
from coursekit.refit.held_out import defined
from coursekit.refit.loop import Refits, predict
from coursekit.report import Axes, Part, Report
from coursekit.seeds import Seed, fixed
from coursekit.splitters import Bootstrap


@dataclass(frozen=True, eq=False, repr=False)
class BootstrapError(Report):
    """Five `.estimates`, and each refit's three scores in `.resamples`."""

    title: str
    metric: Metric
    estimates: pd.Series
    resamples: pd.DataFrame
    no_information: float
    overfitting_rate: float
    engine: str
    cautions: list[str]

    def parts(self) -> list[Part]:
        return [self.title, self.estimates.to_frame(), *self.cautions]

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """The five estimates on one scale."""
        from coursekit.plots.estimates import error_estimates

        return error_estimates(self, ax)


def bootstrap_error(
    model: Model,
    data: pd.DataFrame,
    metric: str | Metric | None = None,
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
    are paired with rows at random. The metric is by default the MSE of a regression or the
    error rate of a classifier. For a whole-sample metric such as AUC, oob is a mean over resamples.

    Source: Efron (1983); Efron and Tibshirani (1997).

    >>> result = ck.bootstrap_error(ck.OLS("mpg ~ horsepower"), ck.datasets.load("auto"), rng=1)
    >>> result.estimates[["apparent", "oob"]].round(1).tolist()
    [23.9, 24.4]
    """
    sample = shared_sample([model], data, groups, fixed(rng))
    chosen = choose_metric(metric or ("error_rate" if sample.classes else None), [model], sample)
    batches = Bootstrap(n_resamples, sample.seed).batches(len(sample), None, sample.groups)
    refitter, tally, y = Refitter(model, sample, engine, n_jobs), Tally(), sample.y

    parts, row_totals = [], np.zeros((2, len(y)))
    for part, totals in refitter.map(partial(_score, chosen), batches, n_resamples, tally):
        parts.append(part)
        row_totals += totals
    tally.require_some()
    scores = np.concatenate(parts)
    own, original, out_of_bag = scores.T

    predicted, cutoff = predict(refitter.full, sample), refitter.full.cutoff
    apparent = chosen.score(y, predicted, cutoff)
    oob = _mean(out_of_bag) if chosen.function else _leave_one_out_bootstrap(chosen, y, *row_totals)
    if np.isnan(oob) or np.isnan(apparent):
        raise InputError(
            f"{chosen.name} is undefined on the training or the out-of-bag rows. "
            "Use more resamples, or another metric."
        )
    gamma = no_information(chosen, y, predicted, cutoff)
    plus, rate = point_632_plus(*chosen.badness(np.array([apparent, oob, gamma])))
    estimates = {
        "apparent": apparent,
        "oob": oob,
        ".632": 0.368 * apparent + 0.632 * oob,
        ".632+": chosen.badness(plus),
        "optimism_corrected": np.clip(apparent - _mean(own - original), *chosen.bounds),
    }
    cautions = refitter.full.cautions + tally.cautions("resamples")
    warn(*cautions)
    return BootstrapError(
        f"Bootstrap estimates for {model}: {n_resamples:,} resamples of {rows_used(sample)}",
        chosen,
        pd.Series(estimates, name=chosen.name),
        pd.DataFrame(scores, columns=["resample", "original", "oob"]),
        gamma,
        rate,
        tally.engine,
        cautions,
    )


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
    return _mean(
        np.array([metric.score(y, rng.permutation(predicted), cutoff) for _ in range(200)])
    )


def _score(metric: Metric, refits: Refits) -> tuple[Array, Array]:
    """Three scores per refit; and per row, its total out-of-bag loss and how often it was out."""
    y, predicted = refits.sample.y, refits.predictions(refits.sample)
    usable = [split for split in range(len(predicted)) if split not in refits.failures]
    predicted, counts, cutoffs = (
        predicted[usable],
        refits.batch.counts[usable],
        refits.cutoffs[usable],
    )
    out = (counts == 0).astype(float)
    if metric.function is not None:
        scores = [
            [
                metric.score(y[rows], p[rows], cutoff) if len(rows) else np.nan
                for rows in (refits.batch.train(split), np.arange(len(y)), refits.batch.test(split))
            ]
            for split, p, cutoff in zip(usable, predicted, cutoffs, strict=True)
        ]
        return np.reshape(scores, (-1, 3)), np.zeros((2, 1))
    losses = metric.losses(y, predicted, cutoffs[:, None])
    columns = [
        metric.summary(y, losses, partial(np.vecdot, weights), weights.sum(axis=1))
        for weights in (counts, np.ones_like(counts), out)
    ]
    return np.column_stack(columns), np.array([(losses * out).sum(axis=0), out.sum(axis=0)])


def _leave_one_out_bootstrap(
    metric: Metric, y: Array, total_loss: Array, times_out: Array
) -> float:
    seen = times_out > 0
    if not seen.any():
        return np.nan
    return float(metric.summary(y[seen], ratio(total_loss, times_out)[seen], np.sum, seen.sum()))


def _mean(values: Array) -> float:
    values = defined(values)
    return float(values.mean()) if len(values) else np.nan
