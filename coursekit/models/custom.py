"""A model written as a function."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from coursekit.columns import Classes, as_classes, coded_as, is_binary, positions_among
from coursekit.docstrings import documented
from coursekit.errors import InputError, listing
from coursekit.metrics.confusion import require_cutoff
from coursekit.models.classifier import probabilities, votes
from coursekit.models.design import require_finite
from coursekit.models.fitted import Fitted
from coursekit.models.model import Model
from coursekit.models.sample import Array, Rows, Sample

FEW_VALUES = 20  # a response of so few whole numbers may be counts, or may be classes


@documented
@dataclass(frozen=True, init=False)
class Custom(Model):
    """Any procedure of your own, as a model.

    Everything inside `fit`, such as choosing predictors, is repeated on each training set, which is
    what honest cross-validation needs.

    With an `event`, or a response of labels or of 0 and 1, the model is a classifier. It should
    predict the probability of the event, or a column of probabilities for each of three or more
    classes, in sorted order. If it returns a scikit-learn classifier, `predict_proba` is used. If
    it predicts only labels, it has an accuracy, but no AUC, Brier score or log loss.

    Parameters
    ----------
    fit : function
        It takes the training rows, and returns a function of new rows or an object with
        `.predict(new)`. The rows to predict are given to it without their response.
    response : str
        The name of the column to predict.
    $event
    $cutoff
    classifier : bool, optional
        Whether a response such as 0, 1 and 2 holds classes. By default, if it has at most 20
        values, `fit` is tried once on all the rows, to see whether it predicts classes.

    References
    ----------
    Hastie, Tibshirani and Friedman (2009), section 7.10.2.

    Examples
    --------
    >>> def fit_median(train):
    ...     return lambda new: train["mpg"].median()
    >>> auto = ck.datasets.load("auto")
    >>> ck.Custom(fit_median, response="mpg").fit(auto).predict(auto.head(2)).tolist()
    [22.75, 22.75]
    """

    procedure: Callable[[pd.DataFrame], Any]
    response: str
    event: object
    cutoff: float
    classifier: bool | None

    def __init__(
        self,
        fit: Callable[[pd.DataFrame], Any],
        response: str = "y",
        event: object = None,
        cutoff: float = 0.5,
        classifier: bool | None = None,
    ) -> None:
        if not callable(fit):
            raise InputError(f"fit must be a function of the training rows; got {fit!r}.")
        require_cutoff(cutoff)
        if event is not None and classifier is False:
            raise InputError("event= is for a classifier, but classifier=False.")
        # The argument is called fit, but so is the method, so the field has another name.
        vars(self).update(
            procedure=fit, response=response, event=event, cutoff=cutoff, classifier=classifier
        )

    def __repr__(self) -> str:
        return f"Custom({getattr(self.procedure, '__name__', 'fit')}, response={self.response!r})"

    def variables(self, names: tuple[str, ...]) -> tuple[tuple[str, ...], tuple[str, ...]]:
        return (self.response,), ()

    def outcome(self, rows: Rows, names: tuple[str, ...]) -> tuple[Array, Classes | None]:
        values = rows.columns[self.response]
        if self._holds_classes(rows):
            y, classes = as_classes(values, self.event, self.response)
            if len(classes) > 2 and self.cutoff != 0.5:
                raise InputError(f"cutoff= is for two classes, but there are {len(classes):,}.")
            return y, classes
        return _numbers(self.response, rows), None

    def _holds_classes(self, rows: Rows) -> bool:
        values = rows.columns[self.response]
        if self.classifier is not None:
            return self.classifier
        if self.event is not None or not isinstance(values, np.ndarray) or is_binary(values):
            return True
        found = pd.unique(values)
        if (
            not 2 <= len(found) <= min(FEW_VALUES, len(values) / 2)
            or (found != found.round()).any()
        ):
            return False
        result = self._run(rows)
        if isinstance(result, Fitted) or hasattr(result, "get_params"):
            return _is_classifier(result)
        predicted = np.asarray(_call(result, _without(self.response, rows)))
        if predicted.ndim == 2 and predicted.shape[1] > 1:
            return True
        are_labels = predicted.dtype.kind in "iu" and np.isin(predicted, found).all()
        return bool(are_labels and np.ptp(predicted))

    def _run(self, rows: Rows) -> Any:
        result = self.procedure(rows.source.take(rows.positions))
        if not callable(getattr(result, "predict", result)):
            raise InputError(
                f"{self} returned {type(result).__name__}. Its fit must return a function of new "
                "rows, or something with a predict method."
            )
        return result

    def train(self, sample: Sample) -> "FittedCustom":
        result = self._run(sample)
        if _is_classifier(result) and sample.classes is None and self.classifier is None:
            raise InputError(
                f"{self} returned a classifier, but {self.response} looks like numbers. Pass "
                "classifier=True to score classes, or classifier=False to score numbers."
            )
        return FittedCustom(self, sample, result)


@dataclass(frozen=True, eq=False, repr=False)
class FittedCustom(Fitted):
    """`.result` is whatever the user's function returned."""

    result: Any

    @property
    def cutoff(self) -> float:
        tuned = isinstance(self.result, Fitted) and self.model.cutoff == 0.5
        if not tuned:
            return self.model.cutoff
        return 1 - self.result.cutoff if self._is_reversed else self.result.cutoff

    @property
    def _is_reversed(self) -> bool:
        """Whether the result is a fit of ours whose event is this model's other class."""
        ours = self.sample.classes
        if not (isinstance(self.result, Fitted) and ours and len(ours) == 2):
            return False
        return self.result.sample.classes == ours[::-1]

    @property
    def separated(self) -> bool:
        return isinstance(self.result, Fitted) and self.result.separated

    def response_of(self, rows: Rows) -> Array:
        name, classes = self.model.response, self.sample.classes
        return coded_as(classes, rows.columns[name], name) if classes else _numbers(name, rows)

    def predict_rows(self, rows: Rows) -> Array:
        result, classes, new = self.result, self.sample.classes, _without(self.model.response, rows)
        if list(names := getattr(result, "feature_names_in_", [])) and set(names) <= set(new):
            new = new[names]
        if classes is None:
            return self._one_number_each(_call(result, new), len(rows))
        if hasattr(result, "predict_proba") and hasattr(result, "classes_"):
            return probabilities(result, new, classes)
        given = (
            result.predict_proba(new) if hasattr(result, "predict_proba") else _call(result, new)
        )
        if np.ndim(given) == 2 and np.shape(given)[1] > 1:
            return self._from_columns(given, len(rows), classes)
        labels = self._one_each(given, len(rows))
        if self._are_labels(labels, classes):
            return votes(labels, classes)
        if labels.dtype.kind == "b" or (is_binary(labels) and not isinstance(result, Fitted)):
            return labels.astype(np.int8)  # whether it is the event
        return 1 - labels if self._is_reversed else labels

    def _are_labels(self, predicted: Array, classes: Classes) -> bool:
        """Whether predictions name the classes, and do not say how likely the event is."""
        kind, own = predicted.dtype.kind, self.sample.source[self.model.response].dtype.kind
        if self.sample.several or kind not in "bf" or kind == own == "b":
            return True
        if kind == "b" or set(classes) == {0, 1} or positions_among(predicted, classes).min() < 0:
            return False
        return own == "f" or not is_binary(predicted)

    def _from_columns(self, given: Any, n: int, classes: Classes) -> Array:
        """Probabilities in a column for each class: by name, or else in sorted order."""
        p = np.asarray(given, dtype=float)
        named = positions_among(given.columns, classes) if hasattr(given, "columns") else None
        is_named = named is not None and named.min() >= 0
        is_in_order = p.shape[1] == len(classes) and (self.sample.several or classes == (0, 1))
        if len(p) != n or not (is_named or is_in_order) or (abs(p.sum(axis=1) - 1) > 1e-4).any():
            raise InputError(
                f"{self.model} must predict one number for each row, or a DataFrame of "
                f"probabilities that add up to 1, with the columns {listing(classes)}."
            )
        if is_named:
            p = p @ np.eye(len(classes))[named]
        return p if self.sample.several else p[:, 1]

    def _one_each(self, given: Any, n: int) -> Array:
        predicted = np.asarray(given)
        if predicted.ndim and predicted.size != n:
            raise InputError(
                f"{self.model} must predict one number for each of {n:,} rows, P(event) for a "
                f"classifier; it gave values of shape {predicted.shape}."
            )
        predicted = np.broadcast_to(predicted.ravel(), n)
        return predicted.astype(float if predicted.dtype.kind == "f" else predicted.dtype)

    def _one_number_each(self, given: Any, n: int) -> Array:
        predicted = self._one_each(given, n)
        if predicted.dtype.kind not in "biuf":
            raise InputError(
                f"{self.model} must predict one number for each row, not {listing(predicted, 3)}."
            )
        return predicted.astype(float)


def _call(result: Any, new: pd.DataFrame) -> Any:
    """The predictions. Those in a Series are matched to the rows by label, if it has theirs."""
    given = getattr(result, "predict", result)(new)
    is_labelled = isinstance(given, pd.Series | pd.DataFrame) and len(given) == len(new)
    # Labels 0, 1, 2, ... in order are no more than positions.
    if (
        not is_labelled
        or given.index.equals(new.index)
        or given.index.equals(pd.RangeIndex(len(new)))
    ):
        return given
    if not given.index.isin(new.index).all():
        return given
    return given[~given.index.duplicated()].reindex(new.index)


def _without(response: str, rows: Rows) -> pd.DataFrame:
    return rows.source.take(rows.positions).drop(columns=response, errors="ignore")


def _numbers(name: str, rows: Rows) -> Array:
    if not isinstance(values := rows.columns[name], np.ndarray):
        raise InputError(f"{name} holds labels such as {listing(values.unique(), 3)}, not numbers.")
    require_finite(values, name, rows)
    return values


def _is_classifier(result: Any) -> bool:
    if isinstance(result, Fitted):
        return result.sample.classes is not None
    return hasattr(result, "classes_")
