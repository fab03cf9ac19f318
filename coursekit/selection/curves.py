"""Training and validation scores as the model, or the training set, grows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from coursekit.docstrings import documented
from coursekit.errors import InputError, require_count, warn
from coursekit.metrics import Metric
from coursekit.models import Model, Sample, shared_sample
from coursekit.models.scoring import choose_metric
from coursekit.refit.engine import Refitter
from coursekit.refit.folds import CV, folds_of, seed_for
from coursekit.refit.held_out import HeldOut, gather
from coursekit.refit.loop import predict
from coursekit.report import Axes, Part, Report
from coursekit.seeds import Seed
from coursekit.selection.comparison import Candidates, compare_on, listed, refitters
from coursekit.splitters.batches import Array, Listed
from coursekit.splitters.holdout import line_up

MAX_PREDICTIONS = 100_000_000


@dataclass(frozen=True, eq=False, repr=False)
class ScoreCurve(Report):
    """`.table` has the `training` score, the `validation` score and its `se` over folds."""

    title: str
    metric: Metric
    table: pd.DataFrame

    def parts(self) -> list[Part]:
        return [f"{self.title}: {self.metric.name}", self.table]

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw both scores, with a band of one standard error around the validation score.

        Parameters
        ----------
        $ax

        Returns
        -------
        $Axes
        """
        from coursekit.plots.validation import score_curve

        return score_curve(self.table, self.metric.name, ax)


@documented
def validation_curve(
    models: Candidates,
    data: pd.DataFrame,
    cv: CV = 5,
    metric: str | Metric | None = None,
    *,
    rng: Seed = None,
    groups: str | None = None,
    engine: str = "auto",
    n_jobs: int = 1,
) -> ScoreCurve:
    """Trace the training and cross-validated scores as a model grows more flexible.

    The training score is that of the fit to all rows, on those same rows. Where it keeps improving
    while the validation score worsens, the model overfits.

    Parameters
    ----------
    models : dict
        Unfitted models, each under the value of the setting that varies, such as its degree.
    $data
    $cv
    $metric
    $rng
    $groups
    $engine
    $n_jobs

    Returns
    -------
    ScoreCurve
        Its `.table` has the `training` score, the `validation` score and its `se`, for each model.

    References
    ----------
    Hastie, Tibshirani and Friedman (2009), section 7.2.

    Examples
    --------
    >>> degrees = {d: ck.OLS(f"mpg ~ poly(horsepower, {d})") for d in (1, 2, 3)}
    >>> curve = ck.validation_curve(degrees, ck.datasets.load("auto"), cv=ck.LeaveOneOut())
    >>> curve.table["validation"].round(2).tolist()
    [24.23, 19.25, 19.33]
    """
    sample = shared_sample(listed(models), data, groups, seed_for(rng, cv))
    candidates = refitters(models, sample, engine, n_jobs)
    comparison = compare_on(candidates, sample, cv, metric)
    warn(*comparison.cautions)
    fits = [refitter.full for refitter in candidates.values()]
    training = [comparison.metric.score(sample.y, predict(f, sample), f.cutoff) for f in fits]
    table = pd.DataFrame(
        {"training": training, "validation": comparison.scores, "se": comparison.standard_errors}
    )
    return ScoreCurve("Validation curve", comparison.metric, table.rename_axis("model"))


@documented
def learning_curve(
    model: Model,
    data: pd.DataFrame,
    sizes: Sequence[float] = (0.1, 0.2, 0.4, 0.6, 0.8, 1.0),
    cv: CV = 5,
    metric: str | Metric | None = None,
    *,
    rng: Seed = None,
    groups: str | None = None,
    engine: str = "auto",
    n_jobs: int = 1,
) -> ScoreCurve:
    """Trace the training and cross-validated scores as the training set grows.

    The test folds stay the same throughout. Training rows are added in a random order that keeps
    the mix of classes. If there are groups, they are added one after another.

    Parameters
    ----------
    $model
    $data
    sizes : sequence of int or float
        The sizes to try, as numbers of rows or as shares of the smallest training set.
    $cv
    $metric
    $rng
    $groups
    $engine
    $n_jobs

    Returns
    -------
    ScoreCurve
        Its `.table` has the `training` score, the `validation` score and its `se`, for each size.

    References
    ----------
    Hastie, Tibshirani and Friedman (2009), section 7.10.1.

    Examples
    --------
    >>> auto = ck.datasets.load("auto")
    >>> curve = ck.learning_curve(ck.OLS("mpg ~ weight"), auto, [10, 300], rng=1)
    >>> curve.table.index.tolist(), curve.table["validation"].is_monotonic_decreasing
    ([10, 300], True)
    """
    sample = shared_sample([model], data, groups, seed_for(rng, cv))
    choose_metric(metric, [model], sample)  # a slip is refused before any fit
    folds = folds_of(cv, sample)
    require_count("Splits × rows", sum(map(len, folds)) * len(sample), most=MAX_PREDICTIONS)
    shuffler = np.random.default_rng([sample.seed or 0, 1])
    splits = [(_in_turn(train, sample, shuffler), test) for batch in folds for train, test in batch]
    refitter = Refitter(model, sample, engine, n_jobs)
    curves = {}
    for size in _row_counts(sizes, min(len(train) for train, _ in splits)):
        # One fit per fold predicts its test rows and then its own training rows.
        pairs = [(train[:size], np.concatenate([test, train[:size]])) for train, test in splits]
        both = gather(sample, refitter.refit([Listed(len(sample), pairs)]))
        warn(*both.tally.cautions(f"training sets of {size:,} rows"))
        is_training = np.concatenate([np.arange(len(r)) >= len(r) - size for _, r in pairs])
        curves[size] = _only(both, is_training), _only(both, ~is_training)
    chosen = choose_metric(metric, [model], sample, [both.gives])
    rows = {
        size: (training.score(chosen), tested.score(chosen), tested.standard_error(chosen))
        for size, (training, tested) in curves.items()
    }
    table = pd.DataFrame.from_dict(rows, "index", columns=["training", "validation", "se"])
    return ScoreCurve("Learning curve", chosen, table.rename_axis("training rows"))


def _in_turn(train: Array, sample: Sample, rng: np.random.Generator) -> Array:
    """The training rows in the order in which they are brought in."""
    classes = None if sample.classes is None else sample.y[train].astype(int)
    if sample.groups is None:
        return train[line_up(np.arange(len(train)), classes, rng)]
    unit = pd.factorize(sample.groups[train])[0]
    return train[line_up(unit, classes, rng).argsort()[unit].argsort(kind="stable")]


def _row_counts(sizes: Sequence[float], most: int) -> list[int]:
    values = np.atleast_1d(sizes)
    are_numbers = values.size and values.dtype.kind in "iuf"
    is_one_kind = are_numbers and (values.max() <= 1 or (values % 1 == 0).all())
    if not (is_one_kind and 0 < values.min() <= values.max() <= most):
        raise InputError(
            f"sizes must be all shares up to 1, or all row counts up to {most:,}; got {sizes}."
        )
    return np.unique(np.ceil(values * most if values.max() <= 1 else values).astype(int)).tolist()


def _only(held: HeldOut, wanted: Array) -> HeldOut:
    sizes = np.bincount(held.split[wanted], minlength=len(held.sizes))
    return replace(held, rows=held.rows[wanted], predicted=held.predicted[wanted], sizes=sizes)
