"""A test of whether each row's error resembles that of the row before."""

import numpy as np
from numpy.typing import ArrayLike

from coursekit.columns import require_same_order
from coursekit.diagnostics.arrays import numbers
from coursekit.diagnostics.hypothesis import HypothesisTest, chi_square
from coursekit.docstrings import documented
from coursekit.errors import NotEstimable, require_count
from coursekit.models.least_squares import least_squares


@documented
def breusch_godfrey(residuals: ArrayLike, X: ArrayLike, lags: int = 1) -> HypothesisTest:
    """Test for serial correlation: do earlier residuals help to predict the next one?

    Regress the residuals on the predictors and on the residuals of the rows just before, taking
    those before the first row to be 0. With independent errors, n R² is about χ² with `lags`
    degrees of freedom. The order of the rows must mean something, such as time.

    Parameters
    ----------
    $residuals
    X : array or DataFrame
        The fit's predictors, such as its `.X`. The column of ones may be left out.
    lags : int
        How many rows to look back.

    Returns
    -------
    $HypothesisTest

    References
    ----------
    Breusch (1978); Godfrey (1978).

    Examples
    --------
    >>> fitted = ck.OLS("y ~ time").fit(ck.simulate.Series(0.6).sample(100, rng=1))
    >>> ck.diagnostics.breusch_godfrey(fitted.residuals, fitted.X).pvalue < 0.001
    True
    """
    require_same_order(residuals=residuals, X=X)
    e = numbers("residuals", residuals)
    X = numbers("X", X, rows=len(e), ndim=2)
    require_count("lags", lags)
    if len(e) <= X.shape[1] + lags or not e.any():
        raise NotEstimable(
            "The Breusch-Godfrey test has too few residuals to go on. Use more rows."
        )
    earlier = [np.concatenate([np.zeros(lag), e[:-lag]]) for lag in range(1, lags + 1)]
    lacks_ones = np.ptp(X[:, 0]) > 0 and abs(e.sum()) < 1e-8 * np.abs(e).sum()
    ones = [np.ones(len(e))] if lacks_ones else []  # An intercept makes residuals sum to 0.
    predictors = np.column_stack([*ones, X, *earlier])
    explained = predictors @ least_squares(predictors, e).beta
    statistic = len(e) * (explained @ explained) / (e @ e)
    return chi_square("Breusch-Godfrey", "neighbouring errors are uncorrelated", statistic, lags)
