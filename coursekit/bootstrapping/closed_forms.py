"""Common statistics of one column, for many resamples at once and with the jackknife by formula."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

Array = np.ndarray


class ClosedForm(NamedTuple):
    of_rows: Callable[[Array], Array]  # the statistic of each row; it may reorder them in place
    jackknife: Callable[[Array], Array]  # the statistic without each value in turn


def mean_without_each(x: Array) -> Array:
    return x.mean() - (x - x.mean()) / (len(x) - 1)


def variance_without_each(x: Array, ddof: int) -> Array:
    n, squares = len(x), (x - x.mean()) ** 2
    return np.maximum(squares.sum() - squares * n / (n - 1), 0) / (n - 1 - ddof)


def median_of_rows(x: Array) -> Array:
    # np.median partitions at several places, which is far slower than at one.
    half = x.shape[1] // 2
    x.partition(half, axis=1)
    return x[:, half] if x.shape[1] % 2 else (x[:, :half].max(axis=1) + x[:, half]) / 2


def median_without_each(x: Array) -> Array:
    """Leaving out a value moves the k-th smallest up one place, unless it lay above the k-th."""
    ordered, left = np.sort(x), len(x) - 1
    low, high = (
        np.where(x > ordered[k], ordered[k], ordered[k + 1]) for k in ((left - 1) // 2, left // 2)
    )
    return (low + high) / 2


def _variance(ddof: int) -> ClosedForm:
    return ClosedForm(lambda x: x.var(axis=1, ddof=ddof), lambda x: variance_without_each(x, ddof))


def _sd(ddof: int) -> ClosedForm:
    return ClosedForm(
        lambda x: x.std(axis=1, ddof=ddof), lambda x: np.sqrt(variance_without_each(x, ddof))
    )


MEAN = ClosedForm(lambda x: x.mean(axis=1), mean_without_each)
MEDIAN = ClosedForm(median_of_rows, median_without_each)

_KNOWN: list[tuple[Any, ClosedForm]] = [
    (np.mean, MEAN),
    (np.median, MEDIAN),
    (np.var, _variance(0)),
    (np.std, _sd(0)),
    (pd.Series.mean, MEAN),
    (pd.Series.median, MEDIAN),
    (pd.Series.var, _variance(1)),
    (pd.Series.std, _sd(1)),
]


def closed_form(statistic: Callable) -> ClosedForm | None:
    """The closed form of this very function, if it has one."""
    return next((form for function, form in _KNOWN if function is statistic), None)
