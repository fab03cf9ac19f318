"""One test for each term of a formula, however many columns it has."""

from dataclasses import dataclass
from functools import lru_cache
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd

from coursekit.diagnostics.hypothesis import (
    HypothesisTest,
    deviance_test,
    f_ratio,
    plot_pvalues,
    robust_deviance_test,
)
from coursekit.diagnostics.linear import LinearDiagnosis
from coursekit.errors import InputError
from coursekit.models import FittedOLS
from coursekit.models.glm import FittedGLM
from coursekit.models.least_squares import least_squares, triangle
from coursekit.report import Axes, Part, Report


@dataclass(frozen=True, eq=False, repr=False)
class TermTests(Report):
    """`table` has a row for each term, with its `statistic`, `df` and `pvalue`."""

    title: str
    table: pd.DataFrame
    notes: list[str]

    def parts(self) -> list[Part]:
        return [self.title, self.table, *self.notes]

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw each term's p-value, beside the customary 0.05."""
        return plot_pvalues(self.table, "p-value", ax)


def term_tests(fitted: FittedOLS | FittedGLM) -> TermTests:
    """Test each term as a whole: all the levels of a factor, or all the columns of a spline.

    Each term is tested with the others in the model, except the interactions that contain it. So,
    given an intercept, the answer depends neither on the order of the terms nor on a baseline.
    These are the type II tests of R's `car::Anova`: F tests for OLS and for a quasi fit, and
    otherwise likelihood-ratio tests, which hold up under separation. Counts that prove to be
    overdispersed get robust F tests. All of them take the rows to be independent.

    Parameters
    ----------
    fitted : a fitted OLS, Logit or Poisson
        The fit whose terms are to be tested.

    Returns
    -------
    TermTests
        A `.table` with each term's `statistic`, `df` and `pvalue`. A term that the others can
        stand in for wholly has no test.

    References
    ----------
    Fox and Weisberg (2019), chapter 5.

    Examples
    --------
    >>> fitted = ck.Logit("low ~ lwt + race").fit(ck.datasets.load("birthwt"))
    >>> ck.term_tests(fitted).table.loc["race"].round(2).tolist()
    [5.43, 2.0, 0.07]
    """
    if not isinstance(fitted, FittedOLS | FittedGLM) or not fitted.design.terms:
        raise InputError("term_tests needs a fitted OLS, Logit or Poisson that has a predictor.")
    design, rows = fitted.design, {}
    parts = dict(zip(design.terms, map(set, design.formula.terms), strict=True))
    # The triangle has the same sums of squares as the data, in far fewer rows.
    R = triangle(fitted.X, fitted.sample.y) if isinstance(fitted, FittedOLS) else fitted.X

    @lru_cache(2)  # The fit with every term is wanted again and again.
    def without(*terms: str) -> Any:
        """The fit without these terms. For OLS its deviance and its rank are enough."""
        dropped = [j for term in terms for j in design.terms[term]]
        if isinstance(fitted, FittedGLM):
            return fitted.on_columns(np.delete(fitted.X, dropped, axis=1))
        X, y = np.delete(R[:, :-1], dropped, axis=1), R[:, -1]
        beta, kept, _ = least_squares(X, y)
        return SimpleNamespace(deviance=float(np.square(y - X @ beta).sum()), rank=int(kept.sum()))

    for term, part in parts.items():
        containing = [other for other in parts if part < parts[other]]
        large, small = without(*containing), without(term, *containing)
        test = _test(fitted, small, large) if large.rank > small.rank else None
        rows[term] = [test.statistic, test.df, test.pvalue] if test else [np.nan, 0, np.nan]

    is_f, notes = isinstance(fitted, FittedOLS) or fitted.model.quasi, []
    if is_f:
        notes.append(f"Each F has {fitted.df_resid:,} degrees of freedom in its denominator.")
    elif isinstance(fitted, FittedGLM) and fitted.is_robust:
        is_f = True
        notes.append("The counts are overdispersed, so these are robust tests.")
    if getattr(fitted.model, "firth", False):
        notes.append("The tests compare maximised likelihoods, without Firth's penalty.")
    title = f"{'F' if is_f else 'Likelihood-ratio'} tests of the terms of {fitted.model}"
    table = pd.DataFrame.from_dict(rows, "index", columns=["statistic", "df", "pvalue"])
    return TermTests(title, table, notes + list(getattr(fitted, "doubts", [])))


def _test(fitted: FittedOLS | FittedGLM, small: Any, large: Any) -> HypothesisTest:
    null = "the term adds nothing"
    gain, df = small.deviance - large.deviance, large.rank - small.rank
    if isinstance(fitted, FittedOLS):
        return f_ratio("F", null, gain, df, LinearDiagnosis(fitted).rss, fitted.df_resid)
    if fitted.is_robust:
        return robust_deviance_test(null, small, large)
    return deviance_test(null, gain, df, fitted)
