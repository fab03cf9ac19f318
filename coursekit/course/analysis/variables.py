"""One test for each variable, however many coefficients it has."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import special


def variable_tests(fitted: Any, errors: Any) -> pd.DataFrame:
    """Test whether each variable adds anything to the others.

    Parameters
    ----------
    fitted : fit
        A linear, logistic or Poisson regression.
    errors : RobustErrors or fit
        Where the standard errors come from, such as `fitted.robust(groups="patient")`.

    Returns
    -------
    DataFrame
        For each variable, the `pvalue` of all the coefficients that involve it, and that p-value
        `adjusted` by Holm's method. Both are NaN if it has no coefficient that can be tested.
    """
    design, table = fitted.design, errors.table.dropna(subset="pvalue")
    involving: dict[str, list[str]] = {}
    for term, positions in zip(design.formula.terms, design.terms.values(), strict=True):
        testable = [design.names[j] for j in positions if design.names[j] in table.index]
        for name in dict.fromkeys(name for part in term for name in part.columns):
            involving.setdefault(name, []).extend(testable)
    pvalues = pd.Series(
        {name: _joint(table.loc[own], errors.cov.loc[own, own]) for name, own in involving.items()}
    )
    ascending = pvalues.dropna().sort_values()
    adjusted = (ascending * np.arange(len(ascending), 0, -1)).cummax().clip(upper=1)
    return pd.DataFrame({"pvalue": pvalues, "adjusted": adjusted}, pvalues.index)


def _joint(table: pd.DataFrame, covariance: pd.DataFrame) -> float:
    """Hotelling's test, or Bonferroni's bound if there are too few degrees of freedom for it."""
    q = len(table)
    if q <= 1:
        return float(table["pvalue"].min())
    df = table["df"].mean() if "df" in table else 1e9
    if df < 2 * q:
        return min(float(q * table["pvalue"].min()), 1.0)
    t, correlation = table["coef"] / table["se"], covariance / np.outer(table["se"], table["se"])
    wald = t @ np.linalg.pinv(correlation, hermitian=True) @ t
    return float(special.fdtrc(q, df - q + 1, wald * (df - q + 1) / (df * q)))
