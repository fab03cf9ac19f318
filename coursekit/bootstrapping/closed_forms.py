"""Common statistics, for many resamples at once and with the jackknife by formula."""

import sys
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

Array = np.ndarray


class ClosedForm(NamedTuple):
    of_rows: Callable[..., Array]  # the statistic of each row; it may reorder them in place
    jackknife: Callable[..., Array]  # the statistic without each value in turn
    summands: Callable[..., Array] | None = None  # if given, `of_rows` needs only their sums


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


def moments(x: Array, y: Array) -> Array:
    """The columns whose sums give a correlation. Standardizing first keeps the digits."""
    x, y = (x - x.mean()) / x.std(), (y - y.mean()) / y.std()
    return np.array([np.ones(len(x)), x, y, x * x, y * y, x * y])


def correlation_from(sums: Array) -> Array:
    x, y, xx, yy, xy = sums[1:] / sums[0]
    spread = np.array([xx - x * x, yy - y * y])
    spread[spread <= 1e-12 * np.array([xx, yy])] = np.nan  # a constant column has no correlation
    return ((xy - x * y) / np.sqrt(spread.prod(axis=0))).clip(-1, 1)


def correlation_without_each(x: Array, y: Array) -> Array:
    each = moments(x, y)
    return correlation_from(each.sum(axis=1, keepdims=True) - each)


def _variance(ddof: int) -> ClosedForm:
    return ClosedForm(lambda x: x.var(axis=1, ddof=ddof), lambda x: variance_without_each(x, ddof))


def _sd(ddof: int) -> ClosedForm:
    return ClosedForm(
        lambda x: x.std(axis=1, ddof=ddof), lambda x: np.sqrt(variance_without_each(x, ddof))
    )


MEAN = ClosedForm(lambda x: x.mean(axis=1), mean_without_each)
MEDIAN = ClosedForm(median_of_rows, median_without_each)
CORRELATION = ClosedForm(correlation_from, correlation_without_each, moments)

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


def closed_form(statistic: Callable, columns: int) -> ClosedForm | None:
    """The closed form of this very function of so many columns, if it has one."""
    stats = sys.modules.get("scipy.stats")  # slow to load, and loaded already if it is in use
    pairs = [(pd.Series.corr, CORRELATION), (stats and stats.pearsonr, CORRELATION)]
    known = {1: _KNOWN, 2: pairs}.get(columns, [])
    return next((form for function, form in known if function is statistic), None)
