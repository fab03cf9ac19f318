"""Whether the response is a measurement, one of two classes, or a count."""

import numpy as np
import pandas as pd

from coursekit.columns import class_codes
from coursekit.course.analysis.inspection.names import COUNT, suggests
from coursekit.errors import InputError, listing
from coursekit.models import OLS, shared_sample
from coursekit.models.formula import Formula


def model_for(formula: Formula, data: pd.DataFrame) -> str:
    """One of "linear", "logistic" and "count"."""
    response = formula.response
    if response.code is not None:
        y = shared_sample([OLS(f"{response.text} ~ 1")], data).y
        return "logistic" if set(np.unique(y)) == {0, 1} else "linear"
    column = data[response.text]
    if column.dtype.kind not in "biufmM":
        if class_codes(column, response.text).max() > 1:
            example = f"I(`{response.text}` == {column.iloc[0]!r}) ~ ..."
            raise InputError(
                f"{response.text!r} holds the labels {listing(column.unique(), 5)}, but a response "
                f"must be numbers or two classes. To set one against the rest, write {example}"
            )
        return "logistic"
    if column.nunique() == 2:
        return "logistic"
    return "count" if column.dtype.kind in "iuf" and _is_count(column) else "linear"


def _is_count(column: pd.Series) -> bool:
    """Whole numbers that crowd towards zero, unlike ages, marks or weights in grams."""
    if column.min() < 0 or (column % 1).any():
        return False
    if suggests(str(column.name), COUNT):
        return True
    if column.min() == 0:
        return column.median() <= 100 and column.skew() > 0.2
    return (
        len(column) >= 50
        and column.nunique() > 10
        and 2 * column.min() <= column.median() <= 50
        and column.skew() > 1
    )
