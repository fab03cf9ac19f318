"""The result of a hypothesis test, and the reference distributions that give its p-value."""

from dataclasses import dataclass
from math import isnan, nan

import numpy as np
import pandas as pd
from scipy.special import chdtrc, fdtrc

from coursekit.errors import NotEstimable
from coursekit.models.glm import FittedGLM
from coursekit.report import Axes, Part, Report, number


@dataclass(frozen=True, repr=False)
class HypothesisTest(Report):
    """The result of a hypothesis test.

    Parameters
    ----------
    name : str
        The name of the test.
    null : str
        The null hypothesis, in words.
    statistic : float
        The value of the test statistic.
    pvalue : float
        The chance of a statistic at least as extreme, if the null hypothesis held.
    df, df2 : float
        The degrees of freedom, or NaN if there are none. Only an F test has `df2`, which is that of
        its denominator.

    Examples
    --------
    >>> ck.diagnostics.bartlett([1, -1, 0, 8, -8, 0], fitted=[1, 2, 3, 4, 5, 6])
    Bartlett test: statistic 4.486, df 1, p = 0.0342
    Null hypothesis: the errors have constant variance.
    """

    name: str
    null: str
    statistic: float
    pvalue: float
    df: float = nan
    df2: float = nan

    @property
    def degrees(self) -> str:
        """The degrees of freedom as a textbook writes them."""
        return " and ".join(f"{df:,.0f}" for df in (self.df, self.df2) if not isnan(df))

    @property
    def table(self) -> pd.DataFrame:
        """One row, with the `statistic`, `df`, `df2` and `pvalue`."""
        columns = ["statistic", "df", "df2", "pvalue"]
        return pd.DataFrame({name: getattr(self, name) for name in columns}, [self.name])

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the p-value on a scale from 0 to 1, beside the customary 0.05."""
        return plot_pvalues(self.table, p_text(self.pvalue), ax)

    def parts(self) -> list[Part]:
        degrees = f", df {self.degrees}" if self.degrees else ""
        figures = f"statistic {number(self.statistic)}{degrees}, {p_text(self.pvalue)}"
        return [f"{self.name} test: {figures}", f"Null hypothesis: {self.null}."]


def p_text(pvalue: float) -> str:
    """A p-value for a sentence. Digits far out in the tail mean nothing."""
    return "p < 0.0001" if pvalue < 1e-4 else f"p = {pvalue:.3g}"


def plot_pvalues(table: pd.DataFrame, label: str, ax: "Axes | None") -> "Axes":
    from coursekit.plots.estimates import intervals

    table = table.assign(estimate=table.pvalue, lower=nan, upper=nan)
    ax = intervals(table, f"{label}; the dotted line is 0.05", ax, null=0.05)
    ax.set_xlim(-0.02, 1.02)
    return ax


def chi_square(name: str, null: str, statistic: float, df: int) -> HypothesisTest:
    """Refer a statistic to the upper tail of the chi-square distribution."""
    statistic = max(float(statistic), 0.0)
    return HypothesisTest(name, null, statistic, float(chdtrc(df, statistic)), df)


def f_ratio(
    name: str, null: str, explained: float, df: int, unexplained: float, df2: int
) -> HypothesisTest:
    """Refer the ratio of two mean squares to the upper tail of the F distribution."""
    if df2 < 1 or unexplained <= 0:
        raise NotEstimable(f"The {name} test has no error left to compare with. Use more rows.")
    statistic = float(max(explained, 0) / df / (unexplained / df2))
    return HypothesisTest(name, null, statistic, float(fdtrc(df, df2, statistic)), df, df2)


def deviance_test(
    null: str, gain: float, df: int, full: FittedGLM, quasi: bool = False, name: str = ""
) -> HypothesisTest:
    """Test a fall in deviance by chi-square; or, allowing for the dispersion, by F."""
    if not (quasi or full.model.quasi):
        return chi_square(name or "Likelihood-ratio", null, gain, df)
    spare = full.df_resid
    return f_ratio(name or "Quasi-likelihood F", null, gain, df, full.dispersion * spare, spare)


def robust_deviance_test(null: str, reduced: FittedGLM, full: FittedGLM) -> HypothesisTest:
    """Test a fall in deviance by F, against the dispersion of just the rows that it rests on.

    This is Rao and Scott's (1984) correction. Each row is weighted by the leverage that the extra
    terms give it, so the test holds even if the excess variance changes with the mean.
    """
    X = reduced.X[:, reduced.kept] * np.sqrt(full.weights)[:, None]
    gained = (full.leverage - np.square(np.linalg.qr(X)[0]).sum(axis=1)).clip(0)
    room = 1 - full.leverage
    # A row that is fitted exactly shows nothing of its variance, so it is given the usual one.
    squares = full.count_residuals**2 / (full.weights * np.maximum(room, 1e-8))
    dispersion = np.average(np.where(room > 1e-8, squares, full.dispersion), weights=gained)
    rows = int(np.clip(gained.sum() ** 2 / (gained @ gained) - 1, 1, full.df_resid))
    gain, df = reduced.deviance - full.deviance, full.rank - reduced.rank
    return f_ratio("Robust F", null, gain, df, dispersion * rows, rows)
