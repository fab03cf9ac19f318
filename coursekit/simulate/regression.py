"""Populations of independent rows with a numeric response: y = mean(x) + error."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri, stdtrit

from coursekit import metrics
from coursekit.columns import as_pandas
from coursekit.errors import InputError, require_choice
from coursekit.metrics import Metric
from coursekit.simulate.population import Population, correlate, require_between, settle_slopes

# Quantile functions, each with mean 0 and variance 1.
ERRORS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "normal": ndtri,
    "skewed": lambda u: -np.log1p(-u) - 1,
    "heavy": lambda u: stdtrit(3, u) / np.sqrt(3),
    "unequal": ndtri,
}


class Regression(Population):
    """A population whose response is its mean plus an error."""

    def sd(self, data: pd.DataFrame) -> pd.Series:
        """The true SD of y about its mean at each row of `data`.

        Parameters
        ----------
        data : DataFrame
            Rows that hold the predictors.

        Returns
        -------
        Series
            The SD at each row.

        Examples
        --------
        >>> fan = ck.simulate.Linear(errors="unequal")
        >>> fan.sd(pd.DataFrame({"x": [-1, 1]})).round(2).tolist()
        [0.47, 1.28]
        """
        return pd.Series(self._sd(self._read(data)), index=as_pandas(data).index, name="sd")

    def _sd(self, x: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def _variance(self) -> float:
        """The variance of the error, averaged over x."""
        raise NotImplementedError

    def _errors(self, u: np.ndarray) -> np.ndarray:
        return ndtri(u)

    def _quantile(self, x: np.ndarray, u: np.ndarray) -> np.ndarray:
        return self._mean(x) + self._sd(x) * self._errors(u)

    def _score(
        self, metric: Metric, x: np.ndarray, y: np.ndarray, predicted: np.ndarray, cutoff: float
    ) -> float:
        if metric not in (metrics.mse, metrics.rmse, metrics.r2):
            return super()._score(metric, x, y, predicted, cutoff)
        # The error's share of a squared loss is known, and no grid would catch a heavy tail's.
        mean = self._mean(x)
        mse = self._variance() + np.mean((mean - predicted) ** 2)
        if metric == metrics.r2:
            return float(1 - mse / (self._variance() + mean.var()))
        return float(mse if metric == metrics.mse else np.sqrt(mse))


class Straight(Regression):
    """A regression whose mean is intercept + Σ slope_j x_j."""

    slopes: Sequence[float]
    intercept: float

    @property
    def coef(self) -> pd.Series:
        """The true coefficients, named as a fitted model names its own."""
        return pd.Series([self.intercept, *self.slopes], ["Intercept", *self.columns], float)

    def _count(self) -> int:
        return len(self.slopes)

    def _mean(self, x: np.ndarray) -> np.ndarray:
        return self.intercept + x @ np.asarray(self.slopes)


class Shaped(Regression):
    """A regression whose errors have SD `noise` overall, and one of the shapes in `ERRORS`."""

    noise: float
    errors: str

    def _check(self) -> None:
        require_between("noise", self.noise, 0)
        require_choice("kind of errors", self.errors, ERRORS)

    def _fan(self, x: np.ndarray) -> np.ndarray:
        """How unequal errors spread out along x. Its mean square is 1."""
        raise NotImplementedError

    def _sd(self, x: np.ndarray) -> np.ndarray:
        return self.noise * (self._fan(x) if self.errors == "unequal" else np.ones(len(x)))

    def _variance(self) -> float:
        return self.noise**2

    def _errors(self, u: np.ndarray) -> np.ndarray:
        return ERRORS[self.errors](u)


@dataclass(frozen=True)
class Linear(Straight, Shaped):
    """y = intercept + Σ slope_j x_j + error, with standard normal predictors.

    Parameters
    ----------
    slopes : sequence of float
        The true slope of each predictor. There are as many predictors as slopes.
    intercept : float
        The mean of y where every predictor is 0.
    noise : float
        The SD of the errors.
    correlation : float
        The correlation between every pair of predictors.
    errors : {"normal", "skewed", "heavy", "unequal"}
        The shape of the errors, which always have mean 0. Skewed errors are exponential, and heavy
        ones follow t with 3 degrees of freedom. Unequal errors are normal, with an SD that is
        proportional to exp(x1 / 2).

    Examples
    --------
    >>> population = ck.simulate.Linear(slopes=[2, 0], correlation=0.8, errors="skewed")
    >>> population.coef.to_dict()
    {'Intercept': 1.0, 'x1': 2.0, 'x2': 0.0}
    """

    slopes: Sequence[float] = (2.0,)
    intercept: float = 1.0
    noise: float = 1.0
    correlation: float = 0.0
    errors: str = "normal"

    def __post_init__(self) -> None:
        settle_slopes(self, self.correlation)
        require_between("intercept", self.intercept)
        self._check()

    def _predictors(self, z: np.ndarray) -> np.ndarray:
        return correlate(z, self.correlation)

    def _fan(self, x: np.ndarray) -> np.ndarray:
        return np.exp(x[:, 0] / 2 - 1 / 4)


def wave(x: np.ndarray) -> np.ndarray:
    """One period of a sine between 0 and 1."""
    return np.sin(2 * np.pi * x)


@dataclass(frozen=True)
class Curve(Shaped):
    """y = function(x) + error, with x uniform from `low` to `high`.

    Parameters
    ----------
    function : function
        The mean of y, as a function of an array of x. The default is sin(2πx).
    noise : float
        The SD of the errors.
    low, high : float
        The range of x.
    errors : {"normal", "skewed", "heavy", "unequal"}
        The shape of the errors, as in `Linear`. Unequal errors are 5.7 times as wide at `high` as
        at `low`.

    Examples
    --------
    >>> parabola = ck.simulate.Curve(lambda x: x**2, low=-2, high=2)
    >>> parabola.mean(pd.DataFrame({"x": [1.5]})).tolist()
    [2.25]
    """

    function: Callable[[np.ndarray], np.ndarray] = wave
    noise: float = 0.3
    low: float = 0.0
    high: float = 1.0
    errors: str = "normal"

    def __post_init__(self) -> None:
        require_between("low", self.low)
        require_between("high", self.high, np.nextafter(self.low, np.inf))
        self._check()

    def _predictors(self, z: np.ndarray) -> np.ndarray:
        return self.low + (self.high - self.low) * ndtr(z)

    def _mean(self, x: np.ndarray) -> np.ndarray:
        mean = self.function(x[:, 0]) + np.zeros(len(x))
        if np.isnan(mean).any():
            raise InputError("The function is undefined at some x. Change low or high.")
        return mean

    def _fan(self, x: np.ndarray) -> np.ndarray:
        root3 = np.sqrt(3)
        standardized = root3 * (2 * (x[:, 0] - self.low) / (self.high - self.low) - 1)
        return np.sqrt(np.exp(standardized) * root3 / np.sinh(root3))
