"""Tests of whether residuals come from a normal distribution.

Each estimates the mean and SD from the values. Below, z(1) ≤ … ≤ z(n) are the standardized values
in order and u(i) = Φ(z(i)). The p-value formulas are those of R's nortest package.
"""

from math import ceil, exp, sqrt

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import log_ndtr, ndtr

from coursekit.diagnostics.arrays import ROUNDING, numbers
from coursekit.diagnostics.hypothesis import HypothesisTest, chi_square
from coursekit.docstrings import documented
from coursekit.errors import NotEstimable

NULL = "the errors are normal"


def ordered_scores(residuals: ArrayLike, test: str, least: int) -> np.ndarray:
    """The values in order, in SDs from their mean."""
    values = np.sort(numbers("residuals", residuals))
    n = len(values)
    if n < least:
        raise NotEstimable(f"The {test} test needs {least} or more values; there are {n}.")
    if values[-1] - values[0] <= ROUNDING * abs(values[-1]):
        raise NotEstimable(f"The {test} test needs values that vary; these are all equal.")
    centred = values - values.sum() / n
    return centred / sqrt(centred @ centred / (n - 1))


@documented
def shapiro_wilk(residuals: ArrayLike) -> HypothesisTest:
    """Test normality by how straight the QQ plot is (Shapiro and Wilk 1965).

    W = (Σ aᵢ z(i))² / Σ z(i)², with weights a from the expected normal order statistics. The
    p-value (Royston 1995, through SciPy) holds for 3 to 5,000 values.

    Parameters
    ----------
    $residuals

    Returns
    -------
    $HypothesisTest

    Examples
    --------
    >>> round(ck.diagnostics.shapiro_wilk([1, 2, 2, 3, 3, 4, 6, 9, 15, 40]).pvalue, 4)
    0.0002
    """
    from scipy.stats import shapiro

    z = ordered_scores(residuals, "Shapiro-Wilk", least=3)
    if len(z) > 5000:
        raise NotEstimable(
            "The Shapiro-Wilk test takes 5,000 values at most: use Anderson-Darling."
        )
    statistic, pvalue = shapiro(z)
    return HypothesisTest("Shapiro-Wilk", NULL, float(statistic), float(pvalue))


@documented
def anderson_darling(residuals: ArrayLike) -> HypothesisTest:
    """Test normality with most weight on the tails (Anderson and Darling 1954).

    A² = −n − Σ (2i − 1) [ln u(i) + ln(1 − u(n + 1 − i))] / n. The p-value is Stephens' (1986)
    approximation, which stops falling at about 4e-24.

    Parameters
    ----------
    $residuals

    Returns
    -------
    $HypothesisTest

    Examples
    --------
    >>> round(ck.diagnostics.anderson_darling([1, 2, 2, 3, 3, 4, 6, 9, 15, 40]).statistic, 3)
    1.476
    """
    z = ordered_scores(residuals, "Anderson-Darling", least=8)
    n = len(z)
    statistic = float(-n - np.arange(1, 2 * n, 2) @ (log_ndtr(z) + log_ndtr(-z[::-1])) / n)
    a = min(statistic * (1 + 0.75 / n + 2.25 / n**2), 10)
    if a < 0.2:
        pvalue = 1 - exp(-13.436 + 101.14 * a - 223.73 * a**2)
    elif a < 0.34:
        pvalue = 1 - exp(-8.318 + 42.796 * a - 59.938 * a**2)
    elif a < 0.6:
        pvalue = exp(0.9177 - 4.279 * a - 1.38 * a**2)
    else:
        pvalue = exp(1.2937 - 5.709 * a + 0.0186 * a**2)
    return HypothesisTest("Anderson-Darling", NULL, statistic, pvalue)


@documented
def cramer_von_mises(residuals: ArrayLike) -> HypothesisTest:
    """Test normality by the squared gap between the empirical and normal distribution functions.

    W² = 1/(12n) + Σ [u(i) − (2i − 1)/(2n)]². The p-value is Stephens' (1986) approximation,
    which stops falling at about 7e-10.

    Parameters
    ----------
    $residuals

    Returns
    -------
    $HypothesisTest

    Examples
    --------
    >>> round(ck.diagnostics.cramer_von_mises([1, 2, 2, 3, 3, 4, 6, 9, 15, 40]).statistic, 3)
    0.263
    """
    u = ndtr(ordered_scores(residuals, "Cramér-von Mises", least=8))
    n = len(u)
    gaps = u - np.arange(1, 2 * n, 2) / (2 * n)
    statistic = float(1 / (12 * n) + gaps @ gaps)
    w = min(statistic * (1 + 0.5 / n), 1.1)
    if w < 0.0275:
        pvalue = 1 - exp(-13.953 + 775.5 * w - 12542.61 * w**2)
    elif w < 0.051:
        pvalue = 1 - exp(-5.903 + 179.546 * w - 1515.29 * w**2)
    elif w < 0.092:
        pvalue = exp(0.886 - 31.62 * w + 10.897 * w**2)
    else:
        pvalue = exp(1.111 - 34.242 * w + 12.832 * w**2)
    return HypothesisTest("Cramér-von Mises", NULL, statistic, pvalue)


def largest_gap(z: np.ndarray) -> float:
    """D: the greatest distance between the empirical and normal distribution functions."""
    above = np.arange(1, len(z) + 1) / len(z) - ndtr(z)
    return float(max(above.max(), 1 / len(z) - above.min()))


@documented
def kolmogorov_smirnov(residuals: ArrayLike) -> HypothesisTest:
    """The plain Kolmogorov-Smirnov test, here to show how it fails. Use `lilliefors`.

    D = max |Fₙ(z) − Φ(z)| is referred to the distribution that it would have if the mean and SD
    were known. Estimating them pulls the curve toward the data, so the test almost never rejects.

    Parameters
    ----------
    $residuals

    Returns
    -------
    $HypothesisTest

    Examples
    --------
    >>> round(ck.diagnostics.kolmogorov_smirnov([1, 2, 2, 3, 3, 4, 6, 9, 15, 40]).pvalue, 2)
    0.33
    """
    from scipy.stats import kstwo

    z = ordered_scores(residuals, "Kolmogorov-Smirnov", least=3)
    gap = largest_gap(z)
    return HypothesisTest("Kolmogorov-Smirnov", NULL, gap, float(kstwo.sf(gap, len(z))))


@documented
def lilliefors(residuals: ArrayLike) -> HypothesisTest:
    """The Kolmogorov-Smirnov test, allowing for an estimated mean and SD (Lilliefors 1967).

    D = max |Fₙ(z) − Φ(z)|. The p-value is Dallal and Wilkinson's (1986) approximation up to 0.1
    and nortest's polynomials above. statsmodels reads a table instead, and differs slightly.

    Parameters
    ----------
    $residuals

    Returns
    -------
    $HypothesisTest

    Examples
    --------
    >>> round(ck.diagnostics.lilliefors([1, 2, 2, 3, 3, 4, 6, 9, 15, 40]).pvalue, 2)
    0.02
    """
    z = ordered_scores(residuals, "Lilliefors", least=5)
    n, gap = len(z), largest_gap(z)
    m = min(n, 100)
    d = gap * (n / m) ** 0.49 * sqrt(m + 2.78019)
    pvalue = exp(-7.01256 * d**2 + 2.99587 * d - 0.122119 + 0.974598 / sqrt(m) + 1.67997 / m)
    if pvalue > 0.1:
        k = gap * (sqrt(n) - 0.01 + 0.85 / sqrt(n))
        quartic = next(powers for limit, powers in LILLIEFORS_QUARTICS if k <= limit)
        pvalue = min(sum(c * k**power for power, c in enumerate(quartic)), 1.0)
    return HypothesisTest("Lilliefors", NULL, gap, pvalue)


LILLIEFORS_QUARTICS = (
    (0.302, (1.0,)),
    (0.5, (2.76773, -19.828315, 80.709644, -138.55152, 81.218052)),
    (0.9, (-4.901232, 40.662806, -97.490286, 94.029866, -32.355711)),
    (np.inf, (6.198765, -19.558097, 23.186922, -12.234627, 2.423045)),
)


@documented
def pearson_chi2(residuals: ArrayLike) -> HypothesisTest:
    """Test normality by counting the values in k equally likely classes (Pearson 1900).

    X² = Σ (count − n/k)² / (n/k) on k − 3 degrees of freedom, with k = ⌈2 n^0.4⌉ (Moore 1986).
    The true distribution lies between k − 3 and k − 1, so it rejects a little too often.

    Parameters
    ----------
    $residuals

    Returns
    -------
    $HypothesisTest

    Examples
    --------
    >>> test = ck.diagnostics.pearson_chi2([1, 2, 2, 3, 3, 4, 6, 9, 15, 40])
    >>> round(test.statistic, 1), test.df
    (9.2, 3)
    """
    u = ndtr(ordered_scores(residuals, "Pearson chi-square", least=3))
    classes = ceil(2 * len(u) ** 0.4)
    counts = np.bincount(np.minimum(u * classes, classes - 1).astype(int), minlength=classes)
    expected = len(u) / classes
    statistic = ((counts - expected) ** 2).sum() / expected
    return chi_square("Pearson chi-square", NULL, statistic, classes - 3)
