"""Tests of whether a model has missed a curve: add powers of its own predictions, and look."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr

from coursekit.columns import require_same_order
from coursekit.diagnostics.arrays import ROUNDING, basis, numbers
from coursekit.diagnostics.hypothesis import HypothesisTest, f_ratio
from coursekit.docstrings import documented
from coursekit.errors import NotEstimable
from coursekit.metrics.metric import paired
from coursekit.models.least_squares import triangle
from coursekit.models.likelihoods import probability
from coursekit.models.newton import maximum_likelihood


def unit_range(values: np.ndarray, centre: bool = True) -> np.ndarray:
    """The values scaled into [−1, 1], where powers are well conditioned; 0 if constant."""
    if np.ptp(values) <= ROUNDING * np.abs(values).max():
        return np.zeros(len(values))
    shifted = values - centre * values.sum() / len(values)
    return shifted / np.abs(shifted).max()


@documented
def reset(y: ArrayLike, X: ArrayLike, intercept: bool = True) -> HypothesisTest:
    """Ramsey's (1969) RESET: regress y on X, then ask whether ŷ² and ŷ³ would improve the fit.

    F = [(RSS₀ − RSS₁) / 2] / [RSS₁ / (n − p − 2)]. The test sees a missed curve, but not a missing
    predictor that is unrelated to X.

    Parameters
    ----------
    y : array or Series
        The response.
    X : array or DataFrame
        The predictors, with a row for each case.
    intercept : bool
        Whether to add an intercept, if X has none.

    Returns
    -------
    $HypothesisTest

    Examples
    --------
    >>> auto = ck.datasets.load("auto")
    >>> round(ck.diagnostics.reset(auto["mpg"], auto[["horsepower"]]).statistic, 1)
    51.2
    """
    require_same_order(y=y, X=X)
    y = numbers("y", y)
    Q = basis(numbers("X", X, rows=len(y), ndim=2), centre=intercept)

    def unexplained(values: np.ndarray) -> np.ndarray:
        values = values - intercept * values.sum(axis=0) / len(values)
        return values - Q @ (Q.T @ values)

    e = unexplained(y)
    z = unit_range(y - e, centre=intercept)
    U, lengths, _ = np.linalg.svd(unexplained(np.array([z * z, z * z * z]).T), full_matrices=False)
    added = U[:, lengths > 1e-8]
    df = added.shape[1]
    if not df or e @ e <= ROUNDING**2 * (y @ y):
        raise NotEstimable(
            "The RESET test has nothing to add: the model can already fit any curve through its "
            "fitted values."
        )
    gain = added.T @ e
    left, df2 = e - added @ gain, len(y) - Q.shape[1] - intercept - df
    return f_ratio("RESET", "the model has missed no curve", gain @ gain, df, left @ left, df2)


@documented
def link_test(observed: ArrayLike, log_odds: ArrayLike, event: object = None) -> HypothesisTest:
    """Pregibon's (1980) link test: refit on the fitted log-odds η and η², and test the square.

    In logit(p) = γ₀ + γ₁η + γ₂η², the statistic is z = γ̂₂ / SE(γ̂₂).

    Parameters
    ----------
    $observed
    log_odds : array or Series
        The fitted log-odds of the event in each row.
    $event

    Returns
    -------
    $HypothesisTest

    Examples
    --------
    >>> fitted = ck.Logit("low ~ age + lwt").fit(ck.datasets.load("birthwt"))
    >>> ck.diagnostics.link_test(fitted.sample.y, fitted.log_odds).pvalue > 0.05
    True
    """
    y, log_odds = paired(observed, log_odds, True, event)
    z = unit_range(numbers("log_odds", log_odds))
    X = np.array([np.ones(len(y)), z, z * z]).T
    fit = maximum_likelihood(X, y)
    if not fit.kept.all():
        raise NotEstimable("The link test needs log-odds that take three or more values.")
    if fit.separated:
        raise NotEstimable("The link test has no finite estimate: a curve separates the classes.")
    p = probability(X @ fit.beta)
    # The last coefficient's standard error is one over the last diagonal entry of R.
    statistic = float(fit.beta[2] * abs(triangle(X * np.sqrt(p * (1 - p))[:, None])[2, 2]))
    pvalue = float(2 * ndtr(-abs(statistic)))
    return HypothesisTest(
        "Pregibon link", "the log-odds are linear in the terms", statistic, pvalue
    )
