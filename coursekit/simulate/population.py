"""What every population can do: give a sample, and say how well a fitted model really predicts."""

from collections.abc import Sequence
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtri

from coursekit import metrics
from coursekit.columns import as_pandas, in_order_of
from coursekit.docstrings import documented
from coursekit.errors import InputError, listing, require_count
from coursekit.metrics import Metric
from coursekit.seeds import Seed, fixed

MOST_CELLS = 100_000_000
MOST_PREDICTORS = 20_000
RESPONSES_PER_ROW = 8


@documented
class Population:
    """A source of rows with predictors x and a response `y`, whose law is known.

    A subclass says how standard normal draws become predictors (`_predictors`), and gives the
    mean (`_mean`) and the quantile function (`_quantile`) of y at each x. `sample` gives these
    functions random numbers, and `error` gives them evenly spread ones.
    """

    _default_metric = "mse"
    _grid_rows = 4096

    @cached_property
    def columns(self) -> pd.Index:
        """The names of the predictors: `x` if there is one, else `x1`, `x2` and so on."""
        count = self._count()
        return pd.Index(["x"] if count == 1 else [f"x{j}" for j in range(1, count + 1)])

    @property
    def formula(self) -> str:
        """The formula that has `y` depend on every predictor.

        >>> ck.simulate.Linear(slopes=[2, 0]).formula
        'y ~ x1 + x2'
        """
        return "y ~ " + " + ".join(self.columns)

    def sample(self, n: int, rng: Seed = None) -> pd.DataFrame:
        """Draw `n` rows.

        Parameters
        ----------
        n : int
            The number of rows.
        $rng

        Returns
        -------
        DataFrame
            The predictors and the response `y`. For `Subjects`, a column `subject` comes first.

        Examples
        --------
        >>> list(ck.simulate.Linear(slopes=[2, 0]).sample(50, rng=1))
        ['x1', 'x2', 'y']
        """
        require_count("n", n, most=MOST_CELLS // (self._count() + 1))
        return self._draw(n, generator(rng))

    def respond(self, data: pd.DataFrame, rng: Seed = None) -> pd.Series:
        """Draw a new, independent response at the predictors of each row of `data`.

        Parameters
        ----------
        data : DataFrame
            Rows that hold the predictors.
        $rng

        Returns
        -------
        Series
            A response for each row.

        Examples
        --------
        >>> line = ck.simulate.Linear(slopes=[2], intercept=1, noise=0)
        >>> line.respond(pd.DataFrame({"x": [0, 3]})).tolist()
        [1.0, 7.0]
        """
        x = self._read(data)
        y = self._quantile(x, generator(rng).random(len(x)))
        return pd.Series(y, index=as_pandas(data).index, name="y")

    def mean(self, data: pd.DataFrame) -> pd.Series:
        """The true E(y | x) at each row of `data`.

        Parameters
        ----------
        data : DataFrame
            Rows that hold the predictors.

        Returns
        -------
        Series
            The mean response at each row.

        Examples
        --------
        >>> ck.simulate.Linear(slopes=[2], intercept=1).mean(pd.DataFrame({"x": [3]})).tolist()
        [7.0]
        """
        return pd.Series(self._mean(self._read(data)), index=as_pandas(data).index, name="mean")

    def error(self, fitted: Any, metric: str | Metric | None = None) -> float:
        """The true error of `fitted`: what it would score on endless new rows.

        This is Err_T = E[L(Y, f(X)) | T] of Hastie, Tibshirani and Friedman (2009), section 7.2.
        The expectation is taken over a fixed Sobol grid, which is far more precise than a random
        test set of its size and costs one call of `fitted.predict`. For a binary response,
        `fitted` predicts P(y = 1), and classifies at its own cut-off. The grid holds few extreme
        rows, so it is rough for a polynomial of degree 4 or more in a normal x, whose error comes
        mostly from those.

        A population predicts by its true mean, so its own error is the least there can be.

        Parameters
        ----------
        fitted : fitted model or function
            Anything with `.predict(rows)`, or a function of the rows.
        metric : str or Metric, optional
            The score to use. The default is the MSE, or the error rate for a binary response.

        Returns
        -------
        float
            The true value of the metric.

        Examples
        --------
        >>> population = ck.simulate.Linear(noise=3)
        >>> population.error(population, "mse")
        9.0
        """
        rows, x, y = self._grid
        measure = metrics.get(self._default_metric if metric is None else metric)
        predicted = predictions(fitted, rows, measure)
        return self._score(measure, x, y, predicted, getattr(fitted, "cutoff", 0.5))

    predict = mean  # so that the truth can stand wherever a fitted model can

    def _draw(self, n: int, rng: np.random.Generator) -> pd.DataFrame:
        x = self._predictors(rng.standard_normal((n, self._count())))
        return self._frame(x, self._quantile(x, rng.random(n)))

    def _count(self) -> int:
        return 1

    def _predictors(self, z: np.ndarray) -> np.ndarray:
        return z

    def _mean(self, x: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def _quantile(self, x: np.ndarray, u: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def _score(
        self, metric: Metric, x: np.ndarray, y: np.ndarray, predicted: np.ndarray, cutoff: float
    ) -> float:
        return metric(y.ravel(), np.tile(predicted, len(y)), cutoff)

    @cached_property
    def _grid(self) -> tuple[pd.DataFrame, np.ndarray, np.ndarray]:
        """Evenly spread rows, their predictors, and evenly spread responses at each."""
        even = self._even
        x = self._predictors(ndtri(even[:, 1:]))
        strata = np.arange(RESPONSES_PER_ROW)[:, None]
        y = self._quantile(x, (strata + even[:, 0]) / RESPONSES_PER_ROW)
        return self._frame(x), x, y

    @cached_property
    def _even(self) -> np.ndarray:
        from scipy.stats.qmc import Sobol

        # The half step keeps every point clear of 0, whose normal quantile is infinite.
        return Sobol(self._count() + 1, rng=0).random(self._grid_rows) + 2.0**-31

    @cached_property
    def _header(self) -> pd.Index:
        return self.columns.append(pd.Index(["y"]))

    def _frame(self, x: np.ndarray, y: np.ndarray | None = None) -> pd.DataFrame:
        # One block under a ready-made header is built many times faster than a dict of columns.
        if y is None:
            return pd.DataFrame(x, columns=self.columns.view())
        return pd.DataFrame(np.column_stack([x, y]), columns=self._header.view(), copy=False)

    def _read(self, data: pd.DataFrame) -> np.ndarray:
        names, data = self.columns.tolist(), as_pandas(data)
        present = data.columns if isinstance(data, pd.DataFrame) else []
        if missing := [name for name in names if name not in present]:
            raise InputError(f"Pass a DataFrame with the predictors; {listing(missing)} not found.")
        if len(names) > 8:  # Selecting many columns at once is quicker, and a few is slower.
            x = data[names].to_numpy(float)
        else:
            x = np.column_stack([data[name].to_numpy(float) for name in names])
        if np.isnan(x).any():
            raise InputError("A predictor has missing values. Drop those rows first.")
        return x

    def __getstate__(self) -> dict[str, Any]:
        """Leave the grid behind when sent to another process: it is large, and easily remade."""
        return {key: value for key, value in vars(self).items() if key not in ("_grid", "_even")}


def generator(rng: Seed) -> np.random.Generator:
    """`rng` itself if it is a generator, or else a new one seeded by it."""
    return rng if isinstance(rng, np.random.Generator) else np.random.default_rng(fixed(rng))


def predictions(fitted: Any, rows: pd.DataFrame, metric: Metric) -> np.ndarray:
    """One prediction of y for each row, from a fitted model or from a function of the rows."""
    predict = getattr(fitted, "predict", fitted)
    if not callable(predict):
        raise InputError(f"{type(fitted).__name__} cannot predict. Pass model.fit(data) instead.")
    trained_on: Any = getattr(fitted, "sample", None)
    y = trained_on.columns.get("y") if hasattr(trained_on, "y") else None
    if isinstance(y, np.ndarray) and not np.array_equal(y, trained_on.y):
        raise InputError(
            "This fit predicts a function of y, or its class 0, and the true error is that of y "
            "itself. Pass a function of the rows that turns its predictions back."
        )
    needs_scores = metric.needs in ("ranking", "probability")
    if needs_scores and hasattr(fitted, "predict_proba"):  # scikit-learn's `predict` gives classes
        return fitted.predict_proba(rows.copy())[:, 1]
    predicted = predict(rows.copy())
    if np.size(predicted) != len(rows):
        raise InputError(f"predict gave {np.size(predicted):,} values for {len(rows):,} rows.")
    predicted = np.asarray(in_order_of(rows, predicted, "The prediction")).ravel()
    if needs_scores and predicted.dtype.kind in "biu":
        raise InputError(f"{metric.name} needs probabilities, but predict gave classes.")
    return predicted.astype(float)


def correlate(z: np.ndarray, correlation: float) -> np.ndarray:
    """Give independent standard normal columns one correlation between every pair."""
    if correlation == 0:
        return z
    own, shared = np.sqrt([1 - correlation, 1 + (z.shape[1] - 1) * correlation])
    return own * z + (shared - own) * z.mean(axis=1, keepdims=True)


def require_between(name: str, value: object, low: float = -np.inf, high: float = np.inf) -> None:
    """Refuse anything but a finite number from `low` to `high`."""
    if not (isinstance(value, Real) and np.isfinite(float(value)) and low <= float(value) <= high):
        limits = "" if np.isinf(low) else f", {low:.4g} or more"
        limits = limits if np.isinf(high) else f" from {low:.4g} to {high:.4g}"
        raise InputError(f"{name} must be a number{limits}; got {value!r}.")


def settle_slopes(population: Any, correlation: float = 0) -> None:
    """Check the slopes of a frozen population, and store them as a tuple."""
    given: Sequence[float] = population.slopes
    slopes = np.atleast_1d(given).tolist()
    require_count("The number of slopes", len(slopes), most=MOST_PREDICTORS)
    for slope in slopes:
        require_between("Each slope", slope)
    require_between("correlation", correlation, -1 / max(len(slopes) - 1, 1), 1)
    object.__setattr__(population, "slopes", tuple(map(float, slopes)))
