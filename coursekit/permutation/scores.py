"""A model's cross-validated score, after its response has been shuffled."""

from dataclasses import replace

import numpy as np
import pandas as pd

from coursekit.errors import InputError, NotEstimable
from coursekit.metrics import Metric
from coursekit.models import OLS, Model, Sample
from coursekit.models.glm import GLM
from coursekit.models.sample import Array
from coursekit.models.scoring import choose_metric, choose_metrics
from coursekit.permutation.statistics import Statistic
from coursekit.refit.engine import Refitter
from coursekit.refit.folds import CV, folds_of
from coursekit.refit.held_out import HeldOut, gather
from coursekit.splitters.batches import Drawn

MAX_CELLS = 20_000_000  # of the folds' designs, to be kept from one shuffle to the next


def about_model(
    model: Model, sample: Sample, cv: CV, metric: str | Metric | None, engine: str
) -> tuple[Statistic, Metric]:
    """The whole procedure is run again on each shuffle, with any search that is inside it."""
    choose_metric(metric, [model], sample)  # a slip is refused before any fit
    for each in getattr(model, "candidates", None) or [model]:
        if isinstance(each, GLM) and each.parsed(sample.names).offsets:
            raise InputError(
                "Shuffling would part each response from its offset, so the offset alone would "
                "pass the test. Use ck.compare against a model with nothing but the offset."
            )
    if getattr(cv, "in_time", type(cv).__name__ == "TimeSeriesSplit"):
        raise InputError(
            "Rows in time order cannot be shuffled: two unrelated series that each drift would "
            "pass the test. Use ck.compare against a model with no predictors, on these splits."
        )
    responses, predictors = model.variables(sample.names)
    keys = np.column_stack([pd.factorize(sample.columns[name])[0] for name in responses])
    # In I(after - before) ~ before, the change is shuffled, but the predictor stays in its row.
    moved = tuple(name for name in responses if name not in predictors)
    if model.response_kind == "share" and moved != responses:
        raise InputError(
            "A column of cbind() is also a predictor, so it can neither be shuffled nor stay. "
            "Copy it to a column with another name, and use that as the predictor."
        )
    _, first, labels = np.unique(keys, axis=0, return_index=True, return_inverse=True)
    cv = list(cv) if hasattr(cv, "__next__") else cv
    folds = folds_of(cv, sample)
    held = gather(sample, Refitter(model, sample, engine, 1).refit(folds))
    if metric is None and sample.classes is not None:
        usable = [m.name for m in choose_metrics(None, [model], sample, [held.gives])]
        metric = next(name for name in ("log_loss", "auc", "accuracy") if name in usable)
    chosen = choose_metric(metric, [model], sample, [held.gives])

    def refitted(batch: Array) -> Array:
        scores = np.full(len(batch), np.nan)
        for k, row in enumerate(batch):
            shuffled = with_responses_of(first[row], sample, moved)
            try:
                # Stratified folds depend on the response, so they are part of the procedure.
                refits = Refitter(model, shuffled, engine, 1).refit(folds_of(cv, shuffled))
                scores[k] = gather(shuffled, refits).score(chosen)
            except NotEstimable:
                continue
        return scores

    tested = Statistic(chosen.name, repr(responses[0]), labels, sample.groups, refitted, "refit", 5)
    if engine == "refit" or type(model) is not OLS or isinstance(folds[0], Drawn):
        return tested, chosen
    if len(held.sizes) * model.design(sample)[1].size > MAX_CELLS:
        return tested, chosen
    projections = [Projection(model, sample, *split) for batch in folds for split in batch]

    def projected(batch: Array) -> Array:
        Y = sample.y[first][batch]
        predicted = np.hstack([projection(Y) for projection in projections])
        return np.array([_score(held, y, row, chosen) for y, row in zip(Y, predicted, strict=True)])

    return tested._replace(values=projected, engine="fixed design", batch=None), chosen


def with_responses_of(rows: Array, sample: Sample, responses: tuple[str, ...]) -> Sample:
    """The sample, with each row given the response of another."""
    source, donors = sample.source.copy(deep=False), np.arange(len(sample.source))
    donors[sample.positions] = sample.positions[rows]
    for name in responses:
        source[name] = source[name].array.take(donors)
    columns = sample.columns | {name: sample.columns[name][rows] for name in responses}
    return replace(sample, source=source, columns=columns, y=sample.y[rows])


class Projection:
    """Least squares predictions are linear in the response, so one fit serves every shuffle."""

    def __init__(self, model: OLS, sample: Sample, train: Array, test: Array) -> None:
        fitted = model.train(sample.take(train))
        self.known = np.zeros((len(sample), fitted.rank))
        np.add.at(self.known, train, fitted.X[:, fitted.kept] @ fitted.basis)
        self.new = fitted.matrix(sample.take(test))[:, fitted.kept] @ fitted.basis

    def __call__(self, Y: Array) -> Array:
        return Y @ self.known @ self.new.T


def _score(held: HeldOut, y: Array, predicted: Array, metric: Metric) -> float:
    if metric.pooled:
        return metric.score(y[held.rows], predicted)
    return replace(held, sample=replace(held.sample, y=y), predicted=predicted).score(metric)
