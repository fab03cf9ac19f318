"""Rows that are not independent: several from one subject, or a series in time.

Shuffled folds would then test each row on what was learnt from its near copies. The evidence is in
the residuals of a first fit, which are alike within a subject, or from one day to the next.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import special

from coursekit.columns import named_column
from coursekit.course.analysis.inspection import names
from coursekit.course.analysis.request import Request
from coursekit.diagnostics import breusch_godfrey
from coursekit.errors import InputError

FEWEST_GROUPS, FEWEST_TIMES = 5, 8
MANY_LABELS = 10  # With fewer, a label is more likely a property, such as a colour, than a subject.
ALPHA = 0.01


@dataclass(frozen=True)
class Dependence:
    """How the rows are related. With neither groups nor an order, they are independent."""

    groups: str | None = None
    ordered: bool = False
    time: str | None = None  # None if the order is that of the file
    was_found: bool = False  # by inspection, and not by being told
    overlooked: tuple[str, ...] = ()  # other columns that the model's errors depend on


@dataclass(frozen=True, eq=False)
class FirstFit:
    """All the columns of the rows that can be used, with their response and residuals."""

    table: pd.DataFrame
    y: np.ndarray
    residuals: np.ndarray
    response: tuple[str, ...]
    predictors: tuple[str, ...]
    factors: list[str]
    is_linear: bool

    @cached_property
    def errors(self) -> np.ndarray:
        """The residuals to test. Those of classes and counts are skewed by design, and their ranks
        would follow the predictions."""
        return _ranks(self.residuals) if self.is_linear else self.residuals

    def columns(self) -> Iterator[tuple[str, pd.Series]]:
        """The columns that could say how the rows are related. They must have few gaps."""
        for name, column in self.table.items():
            if name not in self.response and column.notna().mean() >= 0.9:
                yield str(name), column


def find(first: FirstFit, request: Request) -> Dependence:
    """What the user said, or else what the table shows. If it is unclear, ask."""
    if request.groups is not None or request.independent:
        return Dependence(groups=request.groups)
    if request.time is not None or request.in_order:
        if request.time is not None and not _can_be_sorted(named_column(first.table, request.time)):
            raise InputError(
                f"{request.time!r} holds labels, not dates or numbers. If the rows are in time "
                "order already, earliest first, use --in-order in place of --time."
            )
        return Dependence(ordered=True, time=request.time)

    alike = _columns_with_alike_errors(first)
    subjects = [name for name, column in first.columns() if _is_subject(name, column, first)]
    times = [name for name, column in first.columns() if _depends_on_time(name, column, first)]
    clusters = [name for name in alike if _is_a_cluster(first.table[name], first)]
    # The coarsest grouping that matters keeps the finer ones within it whole too.
    named = [name for name in alike if name in subjects] or subjects
    groups = next(iter(named or ([] if times else clusters)), None)
    time = times[0] if times and groups is None else None
    others = [n for n in (*times, *alike) if n not in (groups, time, *first.predictors)]
    if groups is not None:
        others = [name for name in others if not _is_within(first.table[name], first.table[groups])]
    elif time is None:
        _ask_about_copies(first.table)
        _ask_about_neighbours(first, alike)
    was_found = groups is not None or time is not None
    return Dependence(groups, time is not None, time, was_found, tuple(dict.fromkeys(others)))


def drift(first: FirstFit, related: Dependence) -> tuple[bool, bool]:
    """Whether the residuals wander, and whether the response has a trend that the formula omits.

    Either lets two unrelated series seem to move together.
    """
    when = pd.Series(range(len(first.y))) if related.time is None else first.table[related.time]
    order = when.rank(method="first", na_option="bottom").to_numpy().argsort()
    residuals, n = first.residuals[order], len(order)
    correlation = residuals[1:] @ residuals[:-1] / max(residuals @ residuals, 1e-300)
    # Below about 25, n (1 − r) is what the residuals of unrelated random walks give.
    wanders = correlation > 0.3 and n * (1 - correlation) < 25
    trend = np.corrcoef(_ranks(first.y[order]), np.arange(n))[0, 1]
    return bool(wanders), bool(abs(trend) > 0.2 and related.time not in first.predictors)


def likeness(values: np.ndarray, labels: pd.Series) -> tuple[float, float]:
    """The intraclass correlation of the values, and the p-value of its one-way ANOVA."""
    known = labels.notna().to_numpy()
    codes, centred = pd.factorize(labels[known])[0], values[known] - values[known].mean()
    sizes = np.bincount(codes)
    n, k = len(codes), len(sizes)
    explained = np.sum(np.bincount(codes, centred) ** 2 / sizes)
    if not 1 < k < n or not centred.any():
        return 0.0, 1.0
    between, within = (
        explained / (k - 1),
        max(centred @ centred - explained, 1e-9 * explained) / (n - k),
    )
    size = (n - sizes @ sizes / n) / (k - 1)
    correlation = (between - within) / (between + (size - 1) * within)
    return float(correlation), float(special.fdtrc(k - 1, n - k, between / within))


def memory(values: np.ndarray) -> tuple[float, float]:
    """The correlation of each value with the one before, and its one-sided p-value."""
    centred = values - values.mean()
    if len(centred) < FEWEST_TIMES or not centred.any():
        return 0.0, 1.0
    correlation = float(centred[1:] @ centred[:-1] / (centred @ centred))
    pvalue = breusch_godfrey(centred, np.ones((len(centred), 1))).pvalue
    return correlation, pvalue / 2 if correlation > 0 else 1.0


def _ranks(values: np.ndarray) -> np.ndarray:
    """Centred ranks, so that a few wild rows neither hide a pattern nor fake one."""
    return pd.Series(values).rank().to_numpy() - (len(values) + 1) / 2


def _is_label(column: pd.Series) -> bool:
    return column.dtype.kind not in "iufmM"


def _runs(column: pd.Series) -> pd.Series:
    """A number for each stretch of equal values."""
    return (column != column.shift()).cumsum()


def _is_within(inner: pd.Series, outer: pd.Series) -> bool:
    return bool(outer.groupby(inner).nunique().max() == 1)


def _is_subject(name: str, column: pd.Series, first: FirstFit) -> bool:
    """A column that is named like an ID, and whose values repeat."""
    repeats = 1 < column.nunique() < column.count()
    return names.names_a_subject(name) and repeats and name not in first.factors


def _could_be_groups(name: str, column: pd.Series, first: FirstFit) -> bool:
    """Labels, or numbers that are laid out as labels are: in blocks, or equally often."""
    if _is_subject(name, column, first):
        return True
    is_time = _is_time(name, column) or names.suggests(name, names.TIME)
    if name in first.predictors or is_time or column.count() < 1.5 * column.nunique():
        return False
    if _is_label(column):
        return True
    if column.dtype.kind not in "iuf" or (column.dropna() % 1).any():
        return False
    if names.suggests(name, names.PLACE):
        return True
    counts = column.value_counts()
    return counts.min() == counts.max() or _runs(column.dropna()).max() <= 1.2 * len(counts)


def _carries_a_predictor(column: pd.Series, first: FirstFit) -> bool:
    """Whether some predictor is nearly fixed for each value, as a patient's sex or height is."""
    predictors = (first.table[name] for name in first.predictors)
    numbered = (pd.factorize(each, sort=True)[0] for each in predictors)
    return any(likeness(values, column)[0] > 0.8 for values in numbered)


def _is_a_cluster(column: pd.Series, first: FirstFit) -> bool:
    labels = column.nunique()
    return labels >= MANY_LABELS or (
        labels >= FEWEST_GROUPS and _carries_a_predictor(column, first)
    )


def _columns_with_alike_errors(first: FirstFit) -> list[str]:
    """The columns within whose values the residuals are alike, the most harmful first."""
    tried = {}
    for name, column in first.columns():
        if _could_be_groups(name, column, first):
            found = likeness(first.errors, column)
            # A predictor that belongs to the group can soak up the group's share of the residuals.
            if column.nunique() >= MANY_LABELS and _carries_a_predictor(column, first):
                found = max(found, likeness(_ranks(first.y), column))
            tried[name] = column.count() / column.nunique(), *found
    harm = {
        name: (size - 1) * correlation  # how much the variance of a mean is understated
        for name, (size, correlation, pvalue) in tried.items()
        if pvalue < ALPHA / len(tried) and (size - 1) * correlation > 0.1
    }
    return sorted(harm, key=lambda name: -harm[name])


def _can_be_sorted(column: pd.Series) -> bool:
    """Dates, numbers, or labels of one length that start with the year, such as 2024-Q1."""
    if not _is_label(column):
        return True
    text = column.dropna().astype(str)
    return bool(
        text.str.fullmatch(r"\d{4}\D{1,2}\d[\d\W]*").all() and text.str.len().nunique() == 1
    )


def _is_time(name: str, column: pd.Series) -> bool:
    if names.suggests(name, names.BIRTH):
        return False
    if column.dtype.kind == "M":
        return True
    if not names.suggests(name, names.TIME) or not _can_be_sorted(column):
        return False
    if _is_label(column):
        return True
    # A duration is no clock, nor is an hour that starts again each day. A clock ticks evenly, and
    # the rows either follow it or have been shuffled.
    steps = pd.Series(np.diff(np.unique(column.dropna()))).round(6)
    is_even = len(steps) > 0 and steps.value_counts().max() >= 0.7 * len(steps)
    is_year = column.dropna().between(1800, 2200).all()
    backwards = min((column.diff() < 0).mean(), (column.diff() > 0).mean())
    return bool(is_year or (is_even and (backwards == 0 or (backwards > 0.2 and column.is_unique))))


def _depends_on_time(name: str, column: pd.Series, first: FirstFit) -> bool:
    if not _is_time(name, column) or column.nunique() < FEWEST_TIMES:
        return False
    # A predictor that drifts can stand in for time, and so hide it from the residuals.
    series = [first.errors] if name in first.predictors else [first.errors, _ranks(first.y)]
    for values in series:
        means = pd.Series(values, column.index).groupby(column).mean().to_numpy()
        if min(memory(means)[1], likeness(values, column)[1]) < ALPHA:
            return True
    # A slow trend hardly shows between neighbours, above all in a response of two classes.
    trend = pd.Series(series[-1], column.index).corr(column.rank())
    return bool(abs(trend) > max(2 / np.sqrt(len(column)), 0.1))


def _ask_about_copies(table: pd.DataFrame) -> None:
    """Rows may well be equal if each column has few values, but not if one is a measurement."""
    distinct = table.drop_duplicates()
    copies = len(table) - len(distinct)
    finest = sorted(distinct.nunique())[-2:]
    if copies > 0.1 * len(table) and min(finest) > max(len(distinct) / 2, 10):
        raise InputError(
            f"{copies:,} of the {len(table):,} rows are exact copies of others, so a model would "
            "be tested on rows that it has seen. Were they entered twice? If so, delete the "
            "copies. If each is a separate observation, add --independent."
        )


def _ask_about_neighbours(first: FirstFit, alike: list[str]) -> None:
    """Neighbouring rows are alike, and no column says why."""
    table, y = first.table, pd.Series(first.y, first.table.index)
    numbers = [table[name] for name in first.predictors if name not in first.factors]
    # Around a smooth curve a rise is followed by a fall. In a random walk it is not.
    if any(map(_is_sorted, numbers)) and memory(_ranks(np.diff(first.residuals)))[0] < -0.3:
        return  # A smooth curve that the model misses, plus noise. That has its own check.
    blocks = [_runs(column) for _, column in first.columns() if column.nunique() < MANY_LABELS]
    blocks = [runs for runs in blocks if runs.max() <= len(y) / 3]
    steps = (y.groupby(blocks) if blocks else y).diff().dropna()
    rises, falls = (steps > 0).sum(), (steps < 0).sum()
    is_sorted = min(rises, falls) <= 0.15 * (rises + falls) or _runs(y).max() <= 6
    # A response that only ever grows is sorted too, but then the predictors move as smoothly.
    if is_sorted and not any(memory(_ranks(column.to_numpy()))[0] > 0.85 for column in numbers):
        return
    # A file that is sorted into a few blocks, such as by sex, is no series.
    errors = pd.Series(first.errors, table.index)
    blocks = [_runs(table[name]) for name in (*first.factors, *alike)]
    if blocks := [runs for runs in blocks if runs.max() <= 2 * MANY_LABELS]:
        errors -= errors.groupby(blocks).transform("mean")
    correlation, pvalue = memory(errors.to_numpy())
    if correlation > 0.3 and pvalue < ALPHA / 10:
        raise InputError(
            f"The model's error in each row is like that in the row before (correlation "
            f"{correlation:.2f}), which can make useless predictors look good. Why are neighbours "
            "alike? If the rows follow one another in time, add --in-order, or --time COLUMN. If "
            "several come from one person or place, add --groups COLUMN. If the file was merely "
            "sorted, add --independent."
        )


def _is_sorted(column: pd.Series) -> bool:
    return column.is_monotonic_increasing or column.is_monotonic_decreasing
