"""A statistic as a permutation test needs it: a value for each of many rows of labels."""

import inspect
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from coursekit.columns import (
    as_column,
    label_codes,
    named_column,
    require_frame,
    require_same_order,
)
from coursekit.errors import InputError, listing, require_choice, warn
from coursekit.metrics.metric import Array, ratio
from coursekit.models.sample import complete_rows


class Statistic(NamedTuple):
    """What is shuffled, and what is worked out after each shuffle."""

    name: str
    shuffled: str
    labels: Array
    groups: Array | None
    values: Callable[[Array], Array]
    engine: str = "vectorised"
    batch: int | None = None  # the most shuffles to work on at a time


def _sums(values: Array, labels: Array) -> tuple[Array, Array]:
    second = np.vecdot(labels.astype(float)[:, None], np.ascontiguousarray(values.T))
    return values.sum(axis=0) - second, second


def mean_difference(values: Array, labels: Array) -> Array:
    """The mean of the rows labelled 0, less that of the rows labelled 1."""
    sums = _sums(np.column_stack([np.ones(len(values)), values - values.mean()]), labels)
    return sums[0][:, 1] / sums[0][:, 0] - sums[1][:, 1] / sums[1][:, 0]


def welch_t(values: Array, labels: Array) -> Array:
    """The difference of the means over its standard error, with each sample's own variance."""
    means, variance = [], 0
    for sums in _sums(np.vander(values - values.mean(), 3, increasing=True), labels):
        n, total, squares = sums.T
        means.append(total / n)
        variance += ratio((squares - total**2 / n).clip(0), n * (n - 1))
    with np.errstate(all="ignore"):
        return (means[0] - means[1]) / np.sqrt(variance)


def correlation(values: Array, others: Array) -> Array:
    """Pearson's correlation of the values with each row of the others."""
    values, others = values - values.mean(), others - others.mean(axis=1, keepdims=True)
    return ratio(others @ values, np.sqrt(values @ values * np.vecdot(others, others)))


NAMED = {"mean_difference": mean_difference, "welch_t": welch_t, "correlation": correlation}


def about_samples(statistic: Any, samples: Any, engine: str) -> Statistic:
    """Separate samples, whose values are pooled and dealt out again."""
    columns = [_numbers(sample, f"Sample {k}") for k, sample in enumerate(samples, start=1)]
    sizes = [len(column) for column in columns]
    if len(sizes) < 2 or (isinstance(statistic, str) and len(sizes) > 2):
        raise InputError(f"Give two samples, as (first, second); got {len(sizes)}.")
    if statistic == "correlation":
        if sizes[0] != sizes[1]:
            raise InputError(f"A correlation needs pairs, but the lengths are {listing(sizes)}.")
        require_same_order(first=samples[0], second=samples[1])
        pairs = pd.DataFrame(dict(zip(["first", "second"], columns, strict=True)))
        return about_table(statistic, pairs, "first", "second", None)
    pooled, labels = np.concatenate(columns), np.arange(len(sizes)).repeat(sizes)
    if isinstance(statistic, str):
        named = _named(statistic)
        return Statistic(statistic, "the samples", labels, None, lambda rows: named(pooled, rows))
    is_vectorised = engine == "auto" and _takes_axis(statistic)

    def values(rows: Array) -> Array:
        dealt = np.hsplit(pooled[rows.argsort(axis=1, kind="stable")], np.cumsum(sizes)[:-1])
        if is_vectorised:
            return _one_each(_value(statistic(*dealt, axis=-1)), len(rows))
        return _one_each([_value(statistic(*each)) for each in zip(*dealt, strict=True)], len(rows))

    how = "vectorised" if is_vectorised else "refit"
    return Statistic(_name(statistic), "the samples", labels, None, values, how)


def about_table(
    statistic: Any, data: Any, response: str | None, shuffle: str | None, groups: str | None
) -> Statistic:
    """A table, one of whose columns is shuffled against the others."""
    data = require_frame(data)
    if shuffle is None or (response is None) == isinstance(statistic, str):
        raise InputError(
            "For a table, name the column to shuffle, as in shuffle='treatment'. A statistic such "
            "as 'mean_difference' also needs response='outcome'; a function is given the table."
        )
    rows, gaps = complete_rows(data, [shuffle] if response is None else [shuffle, response])
    if len(rows) < 2:
        raise InputError(f"A permutation test needs two or more complete rows; got {len(rows)}.")
    if gaps:
        warn(f"Dropped {len(data) - len(rows):,} rows with a missing value in {listing(gaps)}.")
    table = data.take(rows.positions)
    codes = None if groups is None else label_codes(named_column(table, groups), repr(groups))
    labels, levels = pd.factorize(rows.columns[shuffle], sort=True)
    if response is None:
        column = table[shuffle].array.take(np.unique(labels, return_index=True)[1])

        def values(batch: Array) -> Array:
            found = []
            for row in batch:
                shuffled = table.copy(deep=False)
                shuffled[shuffle] = column.take(row)
                found.append(_value(statistic(shuffled)))
            return _one_each(found, len(batch))

        return Statistic(_name(statistic), repr(shuffle), labels, codes, values, "refit", 50)
    named, y = _named(statistic), _numbers(rows.columns[response], f"Column {response!r}")
    if statistic == "correlation":
        x = _numbers(levels, f"Column {shuffle!r}")
        return Statistic(statistic, repr(shuffle), labels, codes, lambda rows: named(y, x[rows]))
    if len(levels) != 2:
        raise InputError(f"{statistic} needs two labels in {shuffle!r}; got {listing(levels)}.")
    first, second = (f"{level:g}" if isinstance(level, float) else level for level in levels)
    name = f"{statistic} of {response} ({first} − {second})"
    return Statistic(name, repr(shuffle), labels, codes, lambda rows: named(y, rows))


def _named(statistic: str) -> Callable[[Array, Array], Array]:
    require_choice("statistic", statistic, NAMED)
    return NAMED[statistic]


def _name(statistic: Callable) -> str:
    return getattr(statistic, "__name__", "statistic").replace("<lambda>", "statistic")


def _takes_axis(statistic: Callable) -> bool:
    try:
        return "axis" in inspect.signature(statistic).parameters
    except ValueError:  # a compiled function may have no signature
        return False


def _numbers(values: Any, what: str) -> Array:
    column = as_column(values) if np.ndim(values) == 1 and len(values) else None
    if not isinstance(column, np.ndarray) or not np.isfinite(column).all():
        raise InputError(f"{what} must be a column of numbers, with none missing or infinite.")
    return column


def _value(found: Any) -> Any:
    """One of SciPy's tests returns its statistic together with a p-value."""
    return found.statistic if hasattr(found, "pvalue") else found


def _one_each(values: Any, count: int) -> Array:
    values = np.asarray(values)
    if values.size != count or values.dtype.kind not in "biuf":
        raise InputError("The statistic must return one number.")
    return values.astype(float).ravel()
