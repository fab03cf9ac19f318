"""The rule by which `method="auto"` chooses an interval. docs/coverage.md tests it."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from coursekit.bootstrapping import intervals, series
from coursekit.bootstrapping.coefficients import PairsStudy, ResidualStudy, WildStudy
from coursekit.bootstrapping.influence import Array, Influence
from coursekit.bootstrapping.statistic import StatisticStudy
from coursekit.bootstrapping.study import Scheme, Study
from coursekit.columns import is_binary
from coursekit.models.linear import FittedLinear
from coursekit.models.ols import FittedOLS
from coursekit.refit.refits import Tally

FEW = 10  # rows, different values, or rows for each coefficient
MANY = 1000  # rows, past which studentizing a mean changes little and doubles the work
FEW_GROUPS = 30  # with fewer, an estimate of skew is mostly noise
FEWEST_IN_A_SERIES = 7  # a series must say as much as this many independent values


class Choice(NamedTuple):
    method: str
    reason: str  # it completes "Chosen because ..."


ANY_STATISTIC = Choice("expanded", "it allows for bias, skew and an uncertain standard error")
GROUPS = Choice("robust", "resampled groups vary too little when they are few or unequal")


def choose(study: Study, tally: Tally) -> Choice:
    if study.scheme.block_length:
        return Choice("expanded", "blocks alone miss some of the dependence in a series")
    if isinstance(study, PairsStudy):
        return for_coefficients(study, tally)
    if isinstance(study, StatisticStudy) and study.is_mean and study.scheme.strata is None:
        return for_a_mean(study)
    return ANY_STATISTIC


def for_coefficients(study: PairsStudy, tally: Tally) -> Choice:
    scheme, fitted = study.scheme, study.full
    if not isinstance(fitted, FittedLinear):
        return Choice(
            "expanded",
            "this model has no formula for a standard error. If it has a penalty, the interval is "
            "for the shrunken coefficient, and not for the true effect",
        )
    if not fitted.df_resid or (scheme.strata is not None and not isinstance(study, ResidualStudy)):
        return ANY_STATISTIC
    if scheme.groups is not None:
        return GROUPS
    if isinstance(study, WildStudy):
        return Choice("robust", "it has the wild bootstrap's spread, and allows for error in it")
    if isinstance(study, ResidualStudy):
        return Choice("studentized", "resampling residuals assumes that all errors are alike")
    if getattr(fitted.model, "firth", False):
        return Choice("profile", "resamples cannot show an outcome that a level never had")
    if not isinstance(fitted, FittedOLS):
        return Choice("robust", "it is steadier than refits of this model, which can be infinite")
    if scheme.n < FEW * fitted.rank:
        return Choice("robust", f"there are fewer than {FEW} rows for each coefficient")
    if len(tally.failures) > tally.splits / 100:
        return Choice("robust", "a level is so rare that resamples often lack it")
    return ANY_STATISTIC


def for_a_mean(study: StatisticStudy) -> Choice:
    values = study.columns[0]
    if is_binary(values):
        method = "wilson" if study.scheme.groups is None else "grouped share"
        return Choice(method, "a mean of 0s and 1s is a proportion")
    if study.scheme.groups is not None:
        return GROUPS
    if len(values) < FEW:
        return Choice("t", f"fewer than {FEW} rows are too few to resample")
    if len(values) <= MANY and len(np.unique(values)) >= FEW:
        return Choice(
            "studentized", "it allows for skew, and a mean's standard error has a formula"
        )
    return ANY_STATISTIC


def expanded_limits(
    estimate: float, values: Array, tails: Array, pull: Influence, scheme: Scheme
) -> Array:
    """The expanded BCa interval, with the allowances that the way of resampling calls for."""
    z0, a = intervals.bias_correction(estimate, values), pull.acceleration
    df, shortfall = pull.degrees_of_freedom, pull.shortfall
    if length := scheme.block_length:
        df = min(df, series.degrees_of_freedom(scheme.n, length))
        shortfall = series.shortfall(pull.pulls, length * len(pull.pulls) / scheme.n)
        limits = intervals.expanded(values, tails, z0, a, np.inf, 1)
        return intervals.stretched(estimate, limits, tails, df, shortfall)
    if scheme.groups is not None and scheme.units < FEW_GROUPS:
        z0 = a = 0.0
    return intervals.expanded(values, tails, z0, a, df, shortfall)


def doubts(study: Study, values: Array, limits: Array, method: str) -> Iterator[str]:
    """Sentences about the cases in which even the chosen interval is known to fail."""
    is_point = limits[:, 0] == limits[:, 1]
    if is_point.any():
        yield (
            f"The interval has no width{study.naming(np.flatnonzero(is_point))}, because nearly "
            "every resample gives the same value. That does not show the value to be certain."
        )
    if (unknown := np.isnan(limits[:, 0]) & ~np.isnan(study.estimate)).any():
        yield (
            f"There is no interval{study.naming(np.flatnonzero(unknown))}: it rests on a single "
            "group, or on too few resamples."
        )
    if method != "expanded":
        return
    is_edge = ~(values > study.estimate).any(axis=0) | ~(values < study.estimate).any(axis=0)
    if (is_edge := is_edge & (limits[:, 0] < limits[:, 1]) & (len(values) >= 100)).any():
        yield (
            f"The replicates fall on only one side of the estimate"
            f"{study.naming(np.flatnonzero(is_edge))}, as those of a maximum do, so the interval "
            "cannot reach a true value on the other side."
        )
    if not study.scheme.block_length:
        return
    if min(series.worth(each.pulls) for each in study.influences) < FEWEST_IN_A_SERIES:
        yield (
            "The series is too short for its memory, or it wanders or trends, so the interval may "
            "be far too narrow. Model the trend, or use the changes from row to row."
        )
