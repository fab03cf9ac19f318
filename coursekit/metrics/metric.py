"""What a metric is."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from coursekit.columns import (
    Classes,
    Several,
    as_classes,
    as_column,
    as_outcome,
    class_codes,
    coded_as,
    is_missing,
    require_same_order,
)
from coursekit.docstrings import documented
from coursekit.errors import InputError, require_choice

Array = np.ndarray
Total = Callable[[Array], Any]  # sums per-row values: over all rows, by fold, or with weights


def ratio(numerator: Any, denominator: Any) -> Any:
    """Divide, with NaN where there is nothing to divide by."""
    return numerator / np.where(denominator > 0, denominator, np.nan)


def mean_loss(y: Array, losses: Array, total: Total, n: Any) -> Any:
    """The average loss."""
    return ratio(total(losses), n)


@documented
@dataclass(frozen=True, repr=False)
class Metric:
    """A way to score predictions: a loss for each row, or a function of all the rows.

    With a loss L, the score is (1/n) Σ L(yᵢ, ŷᵢ).

    Parameters
    ----------
    name : str
        What the metric is called in tables.
    loss : function, optional
        `loss(y, predicted)` gives the loss of each row. Give either this or `function`.
    function : function, optional
        `function(y, predicted)` gives one score for all the rows together.
    greater_is_better : bool
        The direction of the score. Scores are never negated.
    needs : {"number", "ranking", "probability", "class"}
        What a prediction must be: any number, a score that ranks the rows of two classes, a
        probability, or a class. For a class, the metric is given `probability > cutoff`.
    summary : function
        `summary(y, losses, total, n)` turns the losses of n rows into a score, where `total` adds
        up a value over those rows. The default is the mean loss.
    bounds : (float, float)
        The lowest and the highest score that there can be.
    pooled : bool
        Whether cross-validation scores all the held-out rows together. If not, it averages the
        scores of the folds.
    pair_loss : function, optional
        A quick formula for each row's mean loss against all the predictions. It speeds up
        `bootstrap_error`.
    by_chance : float, optional
        The score of useless predictions, if that is a constant, as 0.5 is for AUC.
    several : bool
        Whether it is for three or more classes. Then `y` numbers the classes in sorted order, and
        `predicted` has a column for each; for a class, it is the number of the most probable one.
    for_several : Metric, optional
        The metric that takes this one's place when there are three or more classes.

    References
    ----------
    Hastie, Tibshirani and Friedman (2009), chapter 7.

    Examples
    --------
    >>> worst = ck.Metric("worst", function=lambda y, predicted: abs(y - predicted).max())
    >>> worst([1, 2, 3], [1, 2, 5])
    2.0
    """

    name: str
    loss: Callable[[Array, Array], Array] | None = None
    function: Callable[[Array, Array], float] | None = None
    greater_is_better: bool = False
    needs: Literal["number", "ranking", "probability", "class"] = "number"
    summary: Callable[[Array, Array, Total, Any], Any] = mean_loss
    bounds: tuple[float, float] = (-np.inf, np.inf)
    pooled: bool = True
    pair_loss: Callable[[Array, Array], Array] | None = None
    by_chance: float | None = None  # the score of useless predictions, where it is a constant
    several: bool = False
    for_several: "Metric | None" = None

    def __post_init__(self) -> None:
        if (self.loss is None) == (self.function is None):
            raise InputError(f"Give the metric {self.name!r} either loss= or function=.")
        require_choice("needs", self.needs, ("number", "ranking", "probability", "class"))

    def __repr__(self) -> str:
        return f"<{self.name}: {'higher' if self.greater_is_better else 'lower'} is better>"

    def __call__(
        self, observed: Any, predicted: Any, cutoff: float = 0.5, event: object = None
    ) -> float:
        """Score predictions against what was observed.

        Parameters
        ----------
        $observed
        predicted : array, Series or DataFrame
            The prediction for each row. For a classifier, give the probability of the event or the
            predicted label. For three or more classes, give the labels, or a column of
            probabilities for each class, named for it or in sorted order.
        $cutoff
        $event

        Returns
        -------
        float
            The score, or NaN if it is undefined.
        """
        scores = self.needs != "class" or cutoff != 0.5
        is_usual = event is None and are_chances(observed, predicted)
        may_be_labels = event is None and not is_usual
        if may_be_labels and self.needs != "number" and are_several(observed, predicted, scores):
            y, predictions, classes = paired_classes(observed, predicted)
            metric = self.suiting(classes)
        else:
            if may_be_labels and self.for_several and _names_classes(observed, predicted):
                event = next(iter(predicted))  # this score treats both classes alike
            binary = self.needs != "number" or event is not None
            y, predictions = paired(observed, predicted, binary, event)
            metric = self.suiting(None)
        are_labels = not is_usual and (predictions.dtype.kind == "i" or not _is_numeric(predicted))
        if are_labels and self.needs in ("ranking", "probability"):
            raise InputError(f"{self.name} needs probabilities, but was given predicted labels.")
        if self.needs == "probability" and (predictions.min() < 0 or predictions.max() > 1):
            raise InputError(f"{self.name} needs probabilities, but some lie outside 0 to 1.")
        return metric.score(y, predictions, cutoff)

    def suiting(self, classes: Classes | None) -> "Metric":
        """This metric, or its counterpart if there are three or more classes."""
        if isinstance(classes, Several) == self.several:
            return self
        if self.several or classes is None:
            raise InputError(f"This {self.name} is for three or more classes.")
        if self.for_several is None:
            raise InputError(
                f"{self.name} does not score {len(classes):,} classes. Use accuracy, "
                "balanced_accuracy, auc, brier, log_loss or a ck.Metric(..., several=True). "
                "The confusion matrix has the recall and precision of each class."
            )
        return replace(self.for_several, name=self.name)

    def score(self, y: Array, predicted: Array, cutoff: Any = 0.5) -> float:
        """The score of arrays that are known to be clean."""
        if self.function is not None:
            return float(self.function(y, self._judged(predicted, cutoff)))
        return float(self.summary(y, self.losses(y, predicted, cutoff), np.add.reduce, len(y)))

    def losses(self, y: Array, predicted: Array, cutoff: Any = 0.5) -> Array:
        """What each row contributes to the score."""
        assert self.loss is not None
        losses = np.asarray(self.loss(y, self._judged(predicted, cutoff)))
        if losses.shape[-1:] != y.shape[-1:]:
            raise InputError(
                f"The loss of {self.name} must give a value for each row. If it gives one score "
                "for all the rows, pass it as function=."
            )
        return losses.astype(float, copy=False)

    def _judged(self, predicted: Array, cutoff: Any) -> Array:
        if self.needs != "class":
            return predicted
        return predicted.argmax(axis=-1) if self.several else predicted > cutoff

    def loss_against_all(self, y: Array, predicted: Array, cutoff: float) -> Array:
        """Each row's mean loss against every row's prediction, as if they were paired by chance."""
        if self.pair_loss is not None:
            return self.pair_loss(y, predicted)
        values, which = np.unique(y, return_inverse=True)
        means = [self.losses(np.full_like(y, v), predicted, cutoff).mean() for v in values]
        return np.array(means)[which]

    @property
    def is_mean(self) -> bool:
        """Whether the score is an average over rows, as MSE and accuracy are and RMSE is not."""
        return self.summary is mean_loss or getattr(self.summary, "is_mean", False)

    def require_direction(self, y: Array, predicted: Array, scores: list[float]) -> None:
        """Refuse a metric of the user's own by which flawless predictions would come last."""
        if np.isfinite(self.bounds).any():
            return
        flawless = np.eye(predicted.shape[1])[y.astype(int)] if self.several else y
        with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
            best = self.score(y, flawless)
        if np.isfinite(best) and (self.badness(best) > self.badness(np.array(scores))).all():
            raise InputError(
                f"By {self.name}, flawless predictions would score worse than any of these models. "
                f"Give the metric greater_is_better={not self.greater_is_better}."
            )

    def badness(self, score: Any) -> Any:
        """The score turned so that lower is better, for comparing."""
        return -score if self.greater_is_better else score


def paired(observed: Any, predicted: Any, binary: bool, event: object) -> tuple[Array, Array]:
    """Two float arrays that match row for row; a binary outcome is coded 0/1."""
    _require_pairs(observed, predicted, np.shape(predicted))
    y, predictions = _column(observed), _column(predicted)
    _require_values(is_missing(y) | is_missing(predictions))
    if binary:
        y, classes = as_outcome(y, event, "observed")
        if not isinstance(predictions, np.ndarray) or _are_labels(predicted, classes):
            if classes.other is None:  # only the event was observed
                predictions = as_outcome(predictions, event, "predicted")[0]
            else:
                predictions = coded_as(classes, predictions, "predicted")
    if not isinstance(y, np.ndarray) or not isinstance(predictions, np.ndarray):
        raise InputError("This metric compares numbers, but was given labels. Pass event=.")
    return y, predictions


def are_chances(observed: Any, predicted: Any) -> bool:
    """Whether this is plainly the usual case: 0s and 1s observed, and fractions predicted."""
    y, p = np.asarray(observed), np.asarray(predicted)
    if y.dtype.kind not in "biuf" or p.dtype.kind != "f" or p.ndim != 1 or not y.size * p.size:
        return False
    return bool(0 < p[0] < 1 and y.min() >= 0 and y.max() <= 1)


def are_several(observed: Any, predicted: Any, scores: bool = False) -> bool:
    """Whether there are three or more classes, among those observed and those predicted.

    Whole numbers that are predicted are labels, unless they may be `scores` for a response of 0/1.
    """
    if np.ndim(observed) != 1 or np.ndim(predicted) != 1:
        return np.ndim(observed) == 1 and np.ndim(predicted) == 2 and np.shape(predicted)[1] > 2
    y, chosen = _column(observed), _column(predicted)
    found = pd.unique(y[~is_missing(y)]).tolist()
    if not isinstance(chosen, np.ndarray):
        found += chosen.categories.tolist()
    elif isinstance(y, np.ndarray) and (chosen % 1 == 0).all():
        found += [] if scores and set(found) <= {0, 1} else pd.unique(chosen).tolist()
    return len(found) > 2 and class_codes(np.array(found, object), "observed").max() > 1


def paired_classes(observed: Any, predicted: Any) -> tuple[Array, Array, Classes]:
    """The number of each row's class, a column of predictions for each class, and the classes."""
    _require_pairs(observed, predicted, np.shape(predicted)[:1])
    y = _column(observed)
    if np.ndim(predicted) == 1:
        chosen = _column(predicted)
        _require_values(is_missing(y) | is_missing(chosen))
        if isinstance(chosen, np.ndarray) and ((chosen % 1).any() or isinstance(y[0], str)):
            raise InputError(
                "observed has three or more classes, so predicted must hold their labels, or have "
                "a column of probabilities for each."
            )
        both = as_column(np.concatenate([np.asarray(y, object), np.asarray(chosen, object)]))
        codes, classes = as_classes(both, None, "observed and predicted")
        marks = codes[len(y) :, None] == np.arange(len(classes))
        return codes[: len(y)], marks.astype(np.int8), classes
    p = np.asarray(predicted, dtype=float)
    _require_values(is_missing(y) | np.isnan(p).any(axis=1))
    is_named = hasattr(predicted, "columns")
    classes = Several(*predicted.columns) if is_named else as_classes(y, None, "observed")[1]
    if p.shape[1] != len(classes) or (abs(p.sum(axis=1) - 1) > 1e-4).any():
        raise InputError(
            "predicted must have a column of probabilities for each class, which add up to 1 in "
            "each row. If a class was not observed, give a DataFrame with the classes as columns."
        )
    return coded_as(classes, y, "observed"), p, classes


def _require_pairs(observed: Any, predicted: Any, shape: tuple) -> None:
    if len(shape) != 1 or np.shape(observed) != shape or not len(observed):
        raise InputError(
            "observed and predicted must be two columns of one length; "
            f"got shapes {np.shape(observed)} and {np.shape(predicted)}."
            + " Take one class at a time: observed == label, predicted[label]."
            * (len(shape) == 2)
        )
    if not isinstance(observed, np.ndarray):  # An array has no row labels to compare.
        require_same_order(observed=observed, predicted=predicted)


def _require_values(is_lacking: Array) -> None:
    if missing := np.count_nonzero(is_lacking):
        raise InputError(
            f"{missing:,} rows lack an observed or a predicted value. Drop them first."
        )


def _names_classes(observed: Any, predicted: Any) -> bool:
    """Whether the predictions are labels of a response that is not coded 0 and 1."""
    if not _is_numeric(predicted):
        return True
    labels = set(pd.unique(np.ravel(observed)))
    return not labels <= {0, 1} and set(np.unique(predicted)) <= labels


def _is_numeric(values: Any) -> bool:
    return np.ndim(values) == 2 or isinstance(_column(values), np.ndarray)


def _column(values: Any) -> Any:
    if isinstance(values, np.ndarray) and values.dtype.kind in "biuf":
        return values.astype(float, copy=False)
    return as_column(values)


def _are_labels(predicted: Any, classes: Classes) -> bool:
    """Whether numeric predictions are the labels themselves. Floats 0 and 1 are probabilities."""
    values = np.asarray(predicted)
    if classes == (0, 1) or (set(classes) == {0, 1} and values.dtype.kind == "f"):
        return False
    return set(np.unique(values).tolist()) <= set(classes)
