"""One call that says how a prediction model will do on new rows."""

from dataclasses import replace

import numpy as np
import pandas as pd

from coursekit import metrics
from coursekit.docstrings import documented
from coursekit.errors import InputError, require_choice, require_count, warn
from coursekit.metrics.calibration_line import certainty_bound
from coursekit.models import Fitted, Model, Sample, shared_sample
from coursekit.models.linear import FittedLinear
from coursekit.models.model import require_one_prediction
from coursekit.models.sample import Array, rows_used
from coursekit.models.scoring import gives
from coursekit.models.unseen import AsFitted
from coursekit.refit.engine import Refitter
from coursekit.refit.folds import folds_of
from coursekit.refit.held_out import defined, gather, mean_of_defined
from coursekit.refit.loop import predict
from coursekit.refit.refits import Refits, Tally, Wanted
from coursekit.seeds import Seed, fixed
from coursekit.splitters import Bootstrap, KFold, StratifiedKFold
from coursekit.splitters.splitter import count_units
from coursekit.validation.measures import Judged, Yardstick
from coursekit.validation.result import Validation
from coursekit.validation.soundness import doubt_about_optimism

MAX_PREDICTIONS = 100_000_000


@documented
def validate(
    model: Model | Fitted,
    data: pd.DataFrame,
    n_resamples: int = 200,
    *,
    method: str = "auto",
    rng: Seed = None,
    groups: str | None = None,
    engine: str = "auto",
    n_jobs: int = 1,
) -> Validation:
    """Estimate a model's discrimination and calibration on new rows, with intervals.

    A classifier gets its AUC and Brier score, and a regression its R² and RMSE. Both get the slope
    and intercept of the calibration line, which regresses the outcome on the prediction (on its
    log-odds, for a classifier) and should be 1 and 0.

    Given a model, this is internal validation: the scores of its fit to `data` are corrected for
    having been earned on the training rows. Given a fitted model, it is external validation: `data`
    must be new to it, and nothing is refitted. There is then one more row, calibration in the
    large: the shift that would make the predictions right on average.

    Parameters
    ----------
    model : Model or fitted model
        Any model of a number or of two classes. Tuning inside it is repeated in each refit.
    data : DataFrame
        The rows to develop the model on, or for a fitted model the rows to test it on.
    n_resamples : int
        The number of bootstrap resamples, 20 or more.
    method : {"auto", "optimism", "cv"}
        How to correct the scores. "optimism" subtracts the mean amount by which a refit does better
        on its resample than on the original rows, as R's `rms::validate` does, and like it keeps a
        spline's knots. It flatters a model that overfits much. "cv" is 10-fold cross-validation,
        repeated once for every 20 resamples. "auto" takes "optimism" only for an `OLS` or `Logit`
        that overfits little, and the printout says which it took and why.
    $rng
    groups : str, optional
        A column whose groups are resampled whole, and stay whole in the folds.
    $engine
    $n_jobs

    Returns
    -------
    Validation
        With `.table`, `.estimates`, `.interval(metric)`, the calibration `.curve` that `.plot()`
        draws, and each row's `.instability`, which `.plot_instability()` draws.

    References
    ----------
    Harrell, Lee and Mark (1996); Riley and Collins (2023).

    Examples
    --------
    >>> model = ck.Logit("low ~ age + lwt + race + smoke + ht + ui")
    >>> result = ck.validate(model, ck.datasets.load("birthwt"), rng=1)
    >>> result.method, result.table.loc["auc", ["apparent", "corrected"]].round(2).tolist()
    ('cv', [0.73, 0.69])
    """
    require_choice("method", method, ("auto", "optimism", "cv"))
    require_count("n_resamples", n_resamples, least=20)
    if isinstance(model, Fitted):
        if method != "auto":
            raise InputError(f"method={method!r} refits the model. Pass fitted.model.")
        sample = shared_sample([AsFitted(model)], data, groups, fixed(rng))
        result = _external(AsFitted(model).train(sample), sample, n_resamples)
    else:
        sample = shared_sample([model], data, groups, fixed(rng))
        require_count("Resamples × rows", n_resamples * len(sample), most=MAX_PREDICTIONS)
        result = _internal(Refitter(model, sample, engine, n_jobs), n_resamples, method, engine)
    if undefined := [name for name, value in result.estimates.items() if np.isnan(value)]:
        result.cautions.append(
            f"No value for {', '.join(undefined)}: the predictions do not vary, or they separate "
            "the classes."
        )
    warn(*result.cautions)
    return result


def _external(fitted: Fitted, sample: Sample, n_resamples: int) -> Validation:
    """The scores on new rows, and how they vary when those rows are resampled."""
    yardstick = _yardstick(fitted, sample, "calibration_in_the_large")
    judged = Judged(yardstick, yardstick.typical[None])
    batches = Bootstrap(n_resamples, sample.seed).batches(len(sample), None, sample.groups)
    resampled = np.concatenate([judged.measure(batch.counts) for batch in batches])
    return Validation(
        f"External validation of {fitted.model} on {rows_used(sample)}",
        "external",
        f"The mean outcome is {sample.y.mean():.3g}, and the mean prediction "
        f"{yardstick.typical.mean():.3g}. The intervals are at 95%.",
        sample,
        yardstick,
        None,
        _on_all_rows(yardstick, yardstick.typical),
        _spread(resampled),
        None,
        "no refit",
        [],
    )


def _internal(refitter: Refitter, n_resamples: int, method: str, engine: str) -> Validation:
    """The scores on the training rows, corrected by the bootstrap or by cross-validation."""
    full, sample = refitter.full, refitter.sample
    yardstick, doubt = _yardstick(full, sample), doubt_about_optimism(full)
    method = method if method != "auto" else "cv" if doubt else "optimism"
    if method == "optimism" and isinstance(full, FittedLinear):
        refitter = Refitter(refitter.model, full.design.held_in(sample), engine, refitter.n_jobs)

    def judge(refits: Refits) -> tuple[Array, Array]:
        usable = ~np.isnan(refits.predictions[:, 0])
        predicted, counts = refits.predictions[usable], refits.splits.counts[usable]
        judged, moves = Judged(yardstick, predicted), predicted - yardstick.typical
        if method == "optimism":
            values = judged.measure(counts) - judged.measure(np.ones_like(counts))
        else:
            values = judged.measure((counts == 0).astype(float))
        return values, moves.astype(np.float32)

    tally = Tally()
    batches = Bootstrap(n_resamples, sample.seed).batches(len(sample), None, sample.groups)
    refits = tally.counting(refitter.refit(batches, Wanted(new=refitter.sample), n_resamples))
    answers = [judge(some) for some in refits if len(some.tally.failures) < len(some.splits)]
    tally.require_some()
    values, moves = map(np.concatenate, zip(*answers, strict=True))
    apparent = _on_all_rows(yardstick, yardstick.typical)
    if isinstance(full, FittedLinear):  # its own calibration intercept is 0, but for rounding
        apparent[3] *= abs(apparent[3]) > 1e-10 * np.abs(sample.y).max()
    cautions = full.cautions + tally.cautions("resamples")
    if method == "optimism":
        # In each resample the optimism is the very error of the apparent score, so its spread is
        # the uncertainty. Out-of-bag scores play that part for cross-validation.
        corrected = apparent - [mean_of_defined(column) for column in values.T]
        for at, name in enumerate(yardstick.names[:2]):
            corrected[at] = np.clip(corrected[at], *metrics.get(name).bounds)
        explanation = f"Corrected for the optimism found in {n_resamples:,} resamples"
        explanation += (
            f". That is too hopeful, as {doubt}." if doubt else ", as it overfits little."
        )
    else:
        corrected, scheme = _cross_validated(refitter, yardstick, n_resamples // 20)
        explanation = f"Corrected by {scheme}"
        explanation += f", not by the optimism correction, as {doubt}." if doubt else "."
    return Validation(
        f"Validation of {refitter.model} on {rows_used(sample)}",
        method,
        explanation,
        sample,
        yardstick,
        apparent,
        corrected,
        _spread(values),
        moves,
        tally.engine,
        cautions,
    )


def _cross_validated(refitter: Refitter, yardstick: Yardstick, repeats: int) -> tuple[Array, str]:
    """The measures of held-out predictions, and the name of the scheme that gave them."""
    sample = refitter.sample
    k = min(10, count_units(len(sample), sample.groups))
    if sample.classes is not None:  # an AUC needs both classes in each fold
        units = np.arange(len(sample)) if sample.groups is None else sample.groups
        k = max(min(k, *(len(np.unique(units[sample.y == c])) for c in (0, 1))), 2)
    splitter = (KFold if sample.classes is None else StratifiedKFold)(k, repeats=repeats)
    held = gather(sample, refitter.refit(folds_of(splitter, sample)))
    pooled = _on_all_rows(replace(yardstick, y=held.observed), held.predicted)
    if "auc" in yardstick.names and not np.isnan(by_fold := held.score(metrics.auc)):
        pooled[0] = by_fold
    return pooled, f"{repeats} × {k}-fold cross-validation"


def _yardstick(fitted: Fitted, sample: Sample, *more: str) -> Yardstick:
    require_one_prediction(sample, "Unlike cross_validate, validate")
    predicted, line = predict(fitted, sample), ("calibration_slope", "calibration_intercept", *more)
    if sample.classes is None:
        return Yardstick(sample.y, ("r2", "rmse", *line), None, predicted)
    if gives(predicted) == "class":
        raise InputError(f"{fitted.model} gives only classes. Have it predict probabilities.")
    if not fitted.model.gives_probabilities:
        return Yardstick(sample.y, ("auc",), None, predicted)
    if predicted.min() < 0 or predicted.max() > 1:
        raise InputError(f"{fitted.model} must predict probabilities; some lie outside 0 to 1.")
    return Yardstick(sample.y, ("auc", "brier", *line), certainty_bound(predicted), predicted)


def _on_all_rows(yardstick: Yardstick, predicted: Array) -> Array:
    return Judged(yardstick, predicted[None]).measure(np.ones((1, len(predicted))))[0]


def _spread(values: Array) -> Array:
    """Each column's standard deviation over the resamples in which it is defined."""
    columns = map(defined, values.T)
    return np.array([column.std(ddof=1) if len(column) > 1 else np.nan for column in columns])
