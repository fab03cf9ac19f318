"""Populations whose response is 0 or 1."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import expit, ndtri

from coursekit.errors import require_count
from coursekit.metrics import Metric
from coursekit.simulate.population import (
    MOST_PREDICTORS,
    Population,
    correlate,
    require_between,
    settle_slopes,
)


class Binary(Population):
    """A population in which y is 1 with a known probability, and otherwise 0."""

    _default_metric = "error_rate"

    def probability(self, data: pd.DataFrame) -> pd.Series:
        """The true P(y = 1 | x) at each row of `data`.

        Parameters
        ----------
        data : DataFrame
            Rows that hold the predictors.

        Returns
        -------
        Series
            The probability at each row.

        Examples
        --------
        >>> ck.simulate.Logistic().probability(pd.DataFrame({"x": [0, 1]})).round(2).tolist()
        [0.5, 0.73]
        """
        return self.mean(data).rename("probability")

    def _quantile(self, x: np.ndarray, u: np.ndarray) -> np.ndarray:
        return (u > 1 - self._mean(x)).astype(np.int64)

    def _frame(self, x: np.ndarray, y: np.ndarray | None = None) -> pd.DataFrame:
        frame = super()._frame(x, y)
        if y is not None:
            frame.isetitem(x.shape[1], y)  # Whole numbers, which read as labels.
        return frame


@dataclass(frozen=True)
class Logistic(Binary):
    """logit P(y = 1) = intercept + Σ slope_j x_j + square · x1², with standard normal predictors.

    Parameters
    ----------
    slopes : sequence of float
        The true slope of each predictor. There are as many predictors as slopes.
    prevalence : float
        The share of the population in which y is 1. The intercept is chosen to give it.
    correlation : float
        The correlation between every pair of predictors.
    square : float
        The coefficient of x1². Any value but 0 bends the log-odds, which makes the straight-line
        model of `.formula` wrong.

    Examples
    --------
    >>> rare = ck.simulate.Logistic(slopes=[1, 1], prevalence=0.1)
    >>> round(float(rare.sample(100_000, rng=1)["y"].mean()), 2)
    0.1
    """

    slopes: Sequence[float] = (1.0,)
    prevalence: float = 0.5
    correlation: float = 0.0
    square: float = 0.0

    def __post_init__(self) -> None:
        settle_slopes(self, self.correlation)
        require_between("prevalence", self.prevalence, 0.001, 0.999)
        require_between("square", self.square)

    @cached_property
    def intercept(self) -> float:
        """The intercept at which the mean probability equals the prevalence."""
        from scipy.optimize import brentq

        if self.prevalence == 0.5 and self.square == 0:
            return 0.0  # By symmetry.
        logit = self._logit(self._predictors(ndtri(self._even[:, 1:])))
        reach = np.abs(logit).max() + 10
        return brentq(lambda b: expit(b + logit).mean() - self.prevalence, -reach, reach)

    @property
    def coef(self) -> pd.Series:
        """The true coefficients, named as a fitted model names its own."""
        bend = {f"I({self.columns[0]} ** 2)": self.square} if self.square else {}
        slopes = dict(zip(self.columns, self.slopes, strict=True))
        return pd.Series({"Intercept": self.intercept, **slopes, **bend})

    def _count(self) -> int:
        return len(self.slopes)

    def _predictors(self, z: np.ndarray) -> np.ndarray:
        return correlate(z, self.correlation)

    def _logit(self, x: np.ndarray) -> np.ndarray:
        return x @ np.asarray(self.slopes) + self.square * x[:, 0] ** 2

    def _mean(self, x: np.ndarray) -> np.ndarray:
        return expit(self.intercept + self._logit(x))


@dataclass(frozen=True)
class Noise(Binary):
    """Many standard normal predictors, and labels tossed without regard to any of them.

    Whatever a model seems to find here is false: the setting of Ambroise and McLachlan (2002).
    For a numeric response use `Linear(slopes=[0] * predictors)`.

    Parameters
    ----------
    predictors : int
        The number of predictors.
    prevalence : float
        The share of the population in which y is 1.

    Examples
    --------
    >>> noise = ck.simulate.Noise(predictors=500)
    >>> noise.sample(50, rng=1).shape
    (50, 501)
    >>> noise.error(lambda rows: rows["x7"] > 0, "accuracy")
    0.5
    """

    predictors: int = 1000
    prevalence: float = 0.5

    _grid_rows = 512  # Wide rows are costly, and here x has no bearing on y.

    def __post_init__(self) -> None:
        require_count("predictors", self.predictors, most=MOST_PREDICTORS)
        require_between("prevalence", self.prevalence, 0.001, 0.999)

    def _count(self) -> int:
        return self.predictors

    def _mean(self, x: np.ndarray) -> np.ndarray:
        return np.full(len(x), self.prevalence)

    def _score(
        self, metric: Metric, x: np.ndarray, y: np.ndarray, predicted: np.ndarray, cutoff: float
    ) -> float:
        # Every row gets the same labels, so that no prediction can be related to them by accident.
        share = Fraction(float(self.prevalence)).limit_denominator(1000)
        events, count = share.as_integer_ratio()
        labels = np.outer(np.arange(count) < events, np.ones(len(x), dtype=int))
        return super()._score(metric, x, labels, predicted, cutoff)
