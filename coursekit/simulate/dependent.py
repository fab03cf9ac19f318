"""Populations whose rows are not independent, so that random folds mislead."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtri

from coursekit import metrics
from coursekit.columns import as_pandas
from coursekit.errors import InputError, require_count
from coursekit.simulate.population import predictions, require_between, settle_slopes
from coursekit.simulate.regression import Regression, Straight


@dataclass(frozen=True)
class Subjects(Straight):
    """Repeated visits: y = intercept + Σ slope_j x_j + the subject's own effect + error.

    The effects, the errors and the predictors are all normal. A subject's visits are alike, so a
    flexible model can recognise a subject and recall their effect. The methods `mean`, `sd`,
    `respond` and `error` all take each row to be of a subject that has not been seen before.

    Parameters
    ----------
    slopes : sequence of float
        The true slope of each predictor. There are as many predictors as slopes.
    intercept : float
        The mean of y where every predictor is 0.
    visits : int
        The number of rows for each subject.
    between : float
        The SD of the subjects' own effects.
    noise : float
        The SD of the errors.
    likeness : float
        The correlation of a predictor between two visits of one subject.

    Examples
    --------
    >>> ck.simulate.Subjects(visits=3).sample(6, rng=1)["subject"].tolist()
    [1, 1, 1, 2, 2, 2]
    """

    slopes: Sequence[float] = (1.0, 0.0, 0.0)
    intercept: float = 0.0
    visits: int = 5
    between: float = 1.0
    noise: float = 0.5
    likeness: float = 0.99

    def __post_init__(self) -> None:
        settle_slopes(self)
        require_count("visits", self.visits)
        require_between("intercept", self.intercept)
        require_between("between", self.between, 0)
        require_between("noise", self.noise, 0)
        require_between("likeness", self.likeness, 0, 1)

    def _draw(self, n: int, rng: np.random.Generator) -> pd.DataFrame:
        subject = np.arange(n) // self.visits
        subjects = subject[-1] + 1
        traits = rng.standard_normal((subjects, self._count()))[subject]
        changes = rng.standard_normal(traits.shape)
        x = np.sqrt(self.likeness) * traits + np.sqrt(1 - self.likeness) * changes
        effect = rng.normal(0, self.between, subjects)[subject]
        frame = self._frame(x, self._mean(x) + effect + rng.normal(0, self.noise, n))
        frame.insert(0, "subject", subject + 1)
        return frame

    def _variance(self) -> float:
        return self.between**2 + self.noise**2

    def _sd(self, x: np.ndarray) -> np.ndarray:
        return np.full(len(x), np.sqrt(self._variance()))


@dataclass(frozen=True)
class Series(Regression):
    """y_t = intercept + trend · t + e_t at `time` t = 0, 1, ..., with AR(1) errors.

    e_t = autocorrelation · e_(t−1) + a normal shock. The errors are stationary, with SD `noise`.
    Only `sample` links them in this way; `respond` draws each error by itself.

    Parameters
    ----------
    autocorrelation : float
        The correlation between one error and the next.
    trend : float
        How much the mean rises at each step.
    intercept : float
        The mean at time 0.
    noise : float
        The SD of the errors.

    Examples
    --------
    >>> y = ck.simulate.Series(autocorrelation=0.8).sample(100_000, rng=1)["y"]
    >>> round(float(y.autocorr()), 2)
    0.8
    """

    autocorrelation: float = 0.9
    trend: float = 0.0
    intercept: float = 0.0
    noise: float = 1.0

    def __post_init__(self) -> None:
        require_between("autocorrelation", self.autocorrelation, -1, 1)
        require_between("trend", self.trend)
        require_between("intercept", self.intercept)
        require_between("noise", self.noise, 0)

    @cached_property
    def columns(self) -> pd.Index:
        """The one predictor, `time`."""
        return pd.Index(["time"])

    @property
    def coef(self) -> pd.Series:
        """The true coefficients, named as a fitted model names its own."""
        return pd.Series({"Intercept": self.intercept, "time": self.trend}, dtype=float)

    def _draw(self, n: int, rng: np.random.Generator) -> pd.DataFrame:
        rho = self.autocorrelation
        shocks = rng.normal(0, self.noise, n)
        shocks[1:] *= np.sqrt(1 - rho**2)
        errors = list(accumulate(shocks.tolist(), lambda last, shock: rho * last + shock))
        time = np.arange(n)[:, None]
        return self._frame(time, self._mean(time) + errors)

    def error(
        self,
        fitted: Any,
        metric: Any = None,
        *,
        after: pd.DataFrame | None = None,
        horizon: int = 20,
    ) -> float:
        """The true error of `fitted` over the `horizon` steps that follow the sample `after`.

        Given the last error e, the error h steps on is normal with mean ρ^h e and variance
        noise² (1 − ρ^(2h)).

        Parameters
        ----------
        fitted : fitted model or function
            Anything with `.predict(rows)`, or a function of the rows.
        metric : str or Metric, optional
            The score to use. The default is the MSE.
        after : DataFrame
            The series so far. It must be given.
        horizon : int
            How many steps ahead to forecast.

        Returns
        -------
        float
            The true value of the metric over those steps.

        Examples
        --------
        >>> series = ck.simulate.Series(autocorrelation=0.5)
        >>> past = pd.DataFrame({"time": [0, 1], "y": [0.3, 2.0]})
        >>> round(series.error(series, after=past, horizon=1), 3)  # (0.5 × 2)² + 0.75
        1.75
        """
        after = as_pandas(after)
        if not isinstance(after, pd.DataFrame) or "y" not in after or after.empty:
            raise InputError("A forecast's error depends on the past: pass after=the_sample.")
        require_count("horizon", horizon, most=10_000)
        past = self._read(after)
        last = past.argmax()
        steps = np.arange(1, horizon + 1)
        time, memory = past[last] + steps[:, None], self.autocorrelation**steps
        mean = self._mean(time) + memory * (after["y"].iloc[last] - self._mean(past)[last])
        z = ndtri((np.arange(256)[:, None] + 0.5) / 256)
        y = mean + self.noise * np.sqrt(1 - memory**2) * z / z.std()
        measure = metrics.get("mse" if metric is None else metric)
        return measure(y.ravel(), np.tile(predictions(fitted, self._frame(time), measure), len(y)))

    def _mean(self, x: np.ndarray) -> np.ndarray:
        return self.intercept + self.trend * x[:, 0]

    def _sd(self, x: np.ndarray) -> np.ndarray:
        return np.full(len(x), float(self.noise))
