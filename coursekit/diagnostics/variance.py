"""Tests of whether the errors have constant variance.

The three two-group tests split the residuals at the median fitted value. To compare two groups of
your own, pass a 0/1 column as `fitted`.
"""

from math import log

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import fdtr, fdtrc

from coursekit.columns import require_same_order
from coursekit.diagnostics.arrays import ROUNDING, basis, numbers
from coursekit.diagnostics.hypothesis import HypothesisTest, chi_square, f_ratio
from coursekit.docstrings import documented
from coursekit.errors import NotEstimable

NULL = "the errors have constant variance"


def median(values: np.ndarray) -> float:
    """The same as `np.median`, without the overhead that is most of its cost on 50 rows."""
    ordered = np.sort(values)
    return (ordered[(len(values) - 1) // 2] + ordered[len(values) // 2]) / 2


def sum_of_squares(values: np.ndarray) -> float:
    centred = values - values.sum() / len(values)
    return float(centred @ centred)


def halves(residuals: ArrayLike, fitted: ArrayLike, test: str) -> tuple[np.ndarray, np.ndarray]:
    """The residuals at low and at high fitted values. Tied rows stay together."""
    require_same_order(residuals=residuals, fitted=fitted)
    e = numbers("residuals", residuals)
    fitted = numbers("fitted", fitted, rows=len(e))
    middle, tie = median(fitted), ROUNDING * np.abs(fitted).max()
    high = fitted > middle + tie
    if not high.any():
        high = fitted >= middle - tie
    lower, upper = e[~high], e[high]
    noise = ROUNDING**2 * (e @ e)
    if any(len(half) < 2 or sum_of_squares(half) <= noise for half in (lower, upper)):
        raise NotEstimable(
            f"The {test} test needs residuals that vary on each side of the median fitted value."
        )
    return lower, upper


@documented
def variance_f(residuals: ArrayLike, fitted: ArrayLike) -> HypothesisTest:
    """Compare the variances of the two halves. Trust it only if the errors are normal.

    F = s²(upper) / s²(lower), on n(upper) − 1 and n(lower) − 1 degrees of freedom, two-sided
    (Snedecor and Cochran 1989).

    Parameters
    ----------
    $residuals
    fitted : array or Series
        The fitted values, whose median divides the residuals; or 0 and 1 for your own two groups.

    Returns
    -------
    $HypothesisTest

    Examples
    --------
    >>> ck.diagnostics.variance_f([1, -1, 0, 8, -8, 0], fitted=[1, 2, 3, 4, 5, 6]).statistic
    64.0
    """
    lower, upper = halves(residuals, fitted, "variance F")
    df, df2 = len(upper) - 1, len(lower) - 1
    ratio = (sum_of_squares(upper) / df) / (sum_of_squares(lower) / df2)
    pvalue = 2 * min(fdtr(df, df2, ratio), fdtrc(df, df2, ratio))
    return HypothesisTest("Variance F", NULL, ratio, float(pvalue), df, df2)


@documented
def bartlett(residuals: ArrayLike, fitted: ArrayLike) -> HypothesisTest:
    """Compare each half's variance with the pooled one. It needs normal errors (Bartlett 1937).

    K² = [ν ln s² − Σ νⱼ ln sⱼ²] / [1 + (Σ 1/νⱼ − 1/ν) / 3], where νⱼ = nⱼ − 1 and ν = Σ νⱼ, on
    one degree of freedom.

    Parameters
    ----------
    $residuals
    fitted : array or Series
        The fitted values, whose median divides the residuals; or 0 and 1 for your own two groups.

    Returns
    -------
    $HypothesisTest

    Examples
    --------
    >>> round(ck.diagnostics.bartlett([1, -1, 0, 8, -8, 0], fitted=[1, 2, 3, 4, 5, 6]).pvalue, 3)
    0.034
    """
    groups = [(len(e) - 1, sum_of_squares(e)) for e in halves(residuals, fitted, "Bartlett")]
    total = sum(df for df, _ in groups)
    pooled = sum(squares for _, squares in groups) / total
    statistic = sum(df * log(pooled * df / squares) for df, squares in groups)
    correction = 1 + (sum(1 / df for df, _ in groups) - 1 / total) / 3
    return chi_square("Bartlett", NULL, statistic / correction, 1)


@documented
def brown_forsythe(residuals: ArrayLike, fitted: ArrayLike) -> HypothesisTest:
    """Compare the two halves' spread about their medians (Brown and Forsythe 1974).

    The one-way ANOVA F of dᵢ = |eᵢ − the median of its half|, on 1 and n − 2 degrees of freedom.
    It holds up when the errors are not normal.

    Parameters
    ----------
    $residuals
    fitted : array or Series
        The fitted values, whose median divides the residuals; or 0 and 1 for your own two groups.

    Returns
    -------
    $HypothesisTest

    Examples
    --------
    >>> test = ck.diagnostics.brown_forsythe([1, -1, 0, 8, -8, 0], fitted=[1, 2, 3, 4, 5, 6])
    >>> round(test.statistic, 3)
    3.015
    """
    lower, upper = (np.abs(e - median(e)) for e in halves(residuals, fitted, "Brown-Forsythe"))
    total = sum_of_squares(np.concatenate([lower, upper]))
    within = sum_of_squares(lower) + sum_of_squares(upper)
    if within <= ROUNDING * total:  # as when each half has two rows
        within = 0
    return f_ratio("Brown-Forsythe", NULL, total - within, 1, within, len(lower) + len(upper) - 2)


@documented
def breusch_pagan(residuals: ArrayLike, X: ArrayLike, studentized: bool = True) -> HypothesisTest:
    """Test whether the squared residuals change with the predictors X.

    Regress e² on X and an intercept (X may hold one or not). Koenker's (1981) studentized
    statistic is nR². With `studentized=False` it is Breusch and Pagan's (1979) original,
    (explained sum of squares) / 2σ̂⁴, which takes the errors to be normal and rejects far too
    often when their tails are heavy. Both are chi-square, with one degree of freedom per predictor.

    Parameters
    ----------
    $residuals
    X : array or DataFrame
        The predictors, with a row for each case.
    studentized : bool
        Whether to use Koenker's statistic, which does not need normal errors.

    Returns
    -------
    $HypothesisTest

    Examples
    --------
    >>> x = np.arange(1, 21)
    >>> round(ck.diagnostics.breusch_pagan(x * (-1) ** x, x).statistic, 2)
    18.87
    """
    require_same_order(residuals=residuals, X=X)
    squares = numbers("residuals", residuals) ** 2
    n = len(squares)
    Q = basis(numbers("X", X, rows=n, ndim=2), centre=True)
    mean, total = squares.sum() / n, sum_of_squares(squares)
    if not Q.shape[1] or total <= n * (ROUNDING * mean) ** 2:
        raise NotEstimable(
            "The Breusch-Pagan test needs a varying predictor, and residuals of unequal size."
        )
    explained = (((squares - mean) @ Q) ** 2).sum()
    if studentized:
        return chi_square("Breusch-Pagan (Koenker)", NULL, n * explained / total, Q.shape[1])
    return chi_square("Breusch-Pagan (original)", NULL, explained / (2 * mean**2), Q.shape[1])
