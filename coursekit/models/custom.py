"""A model written as a function."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from coursekit.columns import Classes, as_outcome, is_binary
from coursekit.docstrings import documented
from coursekit.errors import InputError
from coursekit.metrics.confusion import require_cutoff
from coursekit.models.design import require_finite
from coursekit.models.fitted import Fitted
from coursekit.models.model import Model
from coursekit.models.sample import Array, Rows, Sample


@documented
@dataclass(frozen=True, init=False)
class Custom(Model):
    """Any procedure of your own, as a model.

    Everything inside `fit`, such as choosing predictors, is repeated on each training set, which is
    what honest cross-validation needs. With an `event`, or a response of 0 and 1, the model is a
    classifier, and should predict the probability of the event.

    Parameters
    ----------
    fit : function
        It takes the training rows, and returns a function of new rows or an object with
        `.predict(new)`. The rows to predict are given to it without their response.
    response : str
        The name of the column to predict.
    $event
    $cutoff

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

    def __init__(
        self,
        fit: Callable[[pd.DataFrame], Any],
        response: str = "y",
        event: object = None,
        cutoff: float = 0.5,
    ) -> None:
        if not callable(fit):
            raise InputError(f"fit must be a function of the training rows; got {fit!r}.")
        require_cutoff(cutoff)
        # The argument is called fit, but so is the method, so the field has another name.
        vars(self).update(procedure=fit, response=response, event=event, cutoff=cutoff)

    def __repr__(self) -> str:
        return f"Custom({getattr(self.procedure, '__name__', 'fit')}, response={self.response!r})"

    def variables(self, names: tuple[str, ...]) -> tuple[tuple[str, ...], tuple[str, ...]]:
        return (self.response,), ()

    def outcome(self, rows: Rows, names: tuple[str, ...]) -> tuple[Array, Classes | None]:
        values = rows.columns[self.response]
        if self.event is not None or not isinstance(values, np.ndarray) or is_binary(values):
            return as_outcome(values, self.event, self.response)
        require_finite(values, self.response, rows)
        return values, None

    def train(self, sample: Sample) -> "FittedCustom":
        result = self.procedure(sample.source.take(sample.positions))
        if not callable(getattr(result, "predict", result)):
            raise InputError(
                f"{self} returned {type(result).__name__}. Its fit must return a function of new "
                "rows, or something with a predict method."
            )
        return FittedCustom(self, sample, result)


@dataclass(frozen=True, eq=False, repr=False)
class FittedCustom(Fitted):
    """`.result` is whatever the user's function returned."""

    result: Any

    @property
    def cutoff(self) -> float:
        tuned = isinstance(self.result, Fitted) and self.model.cutoff == 0.5
        return self.result.cutoff if tuned else self.model.cutoff

    @property
    def separated(self) -> bool:
        return isinstance(self.result, Fitted) and self.result.separated

    def predict_rows(self, rows: Rows) -> Array:
        new = rows.source.take(rows.positions)
        if self.model.response in new:
            del new[self.model.response]
        predicted = np.asarray(getattr(self.result, "predict", self.result)(new))
        if predicted.dtype.kind not in "biuf" or (predicted.ndim and predicted.size != len(rows)):
            raise InputError(
                f"{self.model} must predict one number for each of {len(rows):,} rows, P(event) "
                f"for a classifier; it gave {predicted.dtype} values of shape {predicted.shape}."
            )
        return np.broadcast_to(predicted.ravel(), len(rows)).astype(float)
