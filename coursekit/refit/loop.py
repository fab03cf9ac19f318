"""The plain loop: split, fit, predict. This is what resampling a model means."""

import numpy as np

from coursekit.errors import NotEstimable, listing
from coursekit.models import Fitted, Model, Sample
from coursekit.models.linear import FittedLinear
from coursekit.models.sample import Rows
from coursekit.refit.refits import Refits, Wanted
from coursekit.splitters.batches import Array, Batch


def plain_loop(model: Model, sample: Sample, splits: Batch, wanted: Wanted) -> Refits:
    """Fit the model to the training rows of each split, and predict the rows that it held out."""
    refits = Refits.blank(splits, wanted, sample.several)
    for k, (train, test) in enumerate(splits):
        try:
            fitted = model.train(sample.take(train))
            if wanted.held_out:
                refits.keep_held_out(k, predict(fitted, sample.take(test)))
            if wanted.new is not None:
                refits.predictions[k] = predict(fitted, wanted.new)
            if wanted.coefficients_of is not None:
                refits.coefficients[k] = coefficients(fitted, wanted.coefficients_of)
            if wanted.standard_errors:
                refits.standard_errors[k] = fitted.standard_errors
            refits.cutoffs[k] = fitted.cutoff
            refits.tally.separated += fitted.separated
        except NotEstimable as reason:  # The training rows lack a level, say. NaN is left there.
            refits.tally.failures[k] = str(reason)
    return refits


def predict(fitted: Fitted, rows: Rows) -> Array:
    """A prediction for every row: a score that passed over some would flatter the model."""
    if not len(rows):
        return np.empty((0, len(fitted.sample.several)) if fitted.sample.several else 0)
    predicted = fitted.predict_rows(rows)
    if not (is_finite := np.isfinite(predicted)).all():
        culprits = rows.index[~is_finite.reshape(len(rows), -1).all(axis=1)]
        raise NotEstimable(
            f"{fitted.model} gave no finite prediction for rows "
            f"{listing(culprits, 5)}. Check them for missing values."
        )
    return predicted


def coefficients(fitted: FittedLinear, full: FittedLinear) -> Array:
    """A refit's coefficients. If it lacks a level or a column, they would mean something else."""
    for expression, levels in full.design.levels.items():
        if lost := set(levels.labels) - set(fitted.design.levels[expression].labels):
            raise NotEstimable(f"Column {expression.text!r} lacks the level {listing(lost)}.")
    if lost := set(fitted.aliased) - set(full.aliased):
        raise NotEstimable(f"The effect of {listing(sorted(lost))} cannot be estimated.")
    return fitted.estimates
