"""Comparing models by their fit to the same rows: F, likelihood ratio and Mallows' Cp."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from coursekit.diagnostics.arrays import basis
from coursekit.diagnostics.hypothesis import (
    HypothesisTest,
    chi_square,
    deviance_test,
    f_ratio,
    robust_deviance_test,
)
from coursekit.diagnostics.linear import LinearDiagnosis
from coursekit.docstrings import documented
from coursekit.errors import InputError, NotEstimable, warn
from coursekit.models import OLS, FittedOLS, shared_sample
from coursekit.models.glm import GLM, FittedGLM
from coursekit.report import Axes, Part, Report, number

Comparable = OLS | GLM | FittedOLS | FittedGLM


def on_shared_rows(first: Any, second: Any) -> tuple[Any, Any]:
    """Two fits to the same rows. One that kept rows which the other dropped is fitted again."""
    more, fewer = sorted([first, second], key=lambda fit: -len(fit.sample))
    if len(more.sample) > len(fewer.sample) and more.sample.source.index.equals(
        fewer.sample.source.index
    ):
        shared = np.intersect1d(more.sample.positions, fewer.sample.positions)
        warn(
            f"The models were fitted to {len(first.sample):,} and {len(second.sample):,} rows, "
            f"because of missing values. They are compared on the {len(shared):,} that they share."
        )
        first, second = (
            fit.model.train(fit.sample.take(np.isin(fit.sample.positions, shared).nonzero()[0]))
            for fit in (first, second)
        )
    if not np.array_equal(first.sample.positions, second.sample.positions) or not np.array_equal(
        first.sample.y, second.sample.y
    ):
        raise InputError(
            "The models were fitted to different rows or responses. Give them the same response, "
            "and pass them unfitted with data= so that they get the same rows."
        )
    return first, second


def nested_fits(first: Any, second: Any, data: pd.DataFrame | None) -> tuple[Any, Any]:
    """The reduced fit and the full one, in whichever order they came."""
    kinds: Any = (FittedOLS, FittedGLM) if data is None else (OLS, GLM)
    if type(first) is not type(second) or not isinstance(first, kinds):
        raise InputError(
            "Pass two OLS, Logit or Poisson models: both fitted, or both unfitted with data=."
        )
    if data is None:
        fits = on_shared_rows(first, second)
    else:
        sample = shared_sample([first, second], data)
        fits = first.train(sample), second.train(sample)
    if any(getattr(fit.model, "firth", False) for fit in fits):
        raise InputError(
            "A nested test compares maximised likelihoods, which exist even under separation. "
            "Leave out firth=True."
        )
    reduced, full = sorted(fits, key=lambda fit: fit.rank)
    inner, outer = (fit.X[:, fit.kept] @ fit.basis for fit in (reduced, full))
    if isinstance(full, FittedGLM):
        if np.any(reduced.likelihood.trials != full.likelihood.trials):
            raise InputError("The models count different trials. Give them the same response.")
        if bool(reduced.model.quasi) != bool(full.model.quasi):
            raise InputError("Only one of the models has quasi=True. Give it to both, or neither.")
        # An offset is a special case of a term, whose coefficient is held at 1.
        inner = np.column_stack([inner, reduced.offset - full.offset + np.zeros(len(inner))])
    if np.abs(inner - outer @ (outer.T @ inner)).max(initial=0) > 1e-6:
        raise InputError(
            f"{reduced.model} is not a special case of {full.model}, so no nested test applies. "
            "Compare them by AIC or with ck.compare."
        )
    if reduced.rank == full.rank:
        raise NotEstimable(f"{full.model} adds nothing to {reduced.model}. Add a term to test.")
    return reduced, full


def nested_null(reduced: Any, full: Any) -> str:
    return f"{full.model.formula} adds nothing to {reduced.model.formula} ({len(full.X):,} rows)"


@documented
def f_test(
    reduced: Comparable, full: Comparable, data: pd.DataFrame | None = None
) -> HypothesisTest:
    """Test whether the extra terms of a linear model matter (Kutner et al. 2005).

    F = [(RSS₀ − RSS₁) / q] / [RSS₁ / (n − p)], where the full model has rank p, q more than the
    reduced one.

    Parameters
    ----------
    reduced, full : OLS, fitted or not
        The smaller model, and the larger one that contains it. Only the rows that both can use are
        used.
    data : DataFrame, optional
        The table to fit them to. Give it only if the models are not fitted yet.

    Returns
    -------
    $HypothesisTest

    Examples
    --------
    >>> small, large = ck.OLS("mpg ~ horsepower"), ck.OLS("mpg ~ poly(horsepower, 2)")
    >>> round(ck.diagnostics.f_test(small, large, ck.datasets.load("auto")).statistic, 1)
    101.6
    """
    small, large = nested_fits(reduced, full, data)
    if not isinstance(large, FittedOLS):
        raise InputError("The F test is for OLS. For Logit or Poisson, use likelihood_ratio_test.")
    gain, null = small.rss - large.rss, nested_null(small, large)
    left = LinearDiagnosis(large).rss
    return f_ratio("Nested F", null, gain, large.rank - small.rank, left, large.df_resid)


@documented
def likelihood_ratio_test(
    reduced: Comparable, full: Comparable, data: pd.DataFrame | None = None
) -> HypothesisTest:
    """Test whether the extra terms of a regression matter (Wilks 1938).

    LR = 2 (ln L₁ − ln L₀) is chi-square in large samples, with a degree of freedom for each extra
    coefficient. For quasi fits it is an F test, of the fall in deviance over the dispersion. So it
    is for counts that prove to be overdispersed, with the dispersion found robustly.

    Parameters
    ----------
    reduced, full : OLS, Logit or Poisson, fitted or not
        The smaller model, and the larger one that contains it. Only the rows that both can use are
        used.
    data : DataFrame, optional
        The table to fit them to. Give it only if the models are not fitted yet.

    Returns
    -------
    $HypothesisTest

    Examples
    --------
    >>> small, large = ck.Logit("low ~ lwt"), ck.Logit("low ~ lwt + race")
    >>> test = ck.diagnostics.likelihood_ratio_test(small, large, ck.datasets.load("birthwt"))
    >>> round(test.statistic, 2), test.df
    (5.43, 2)
    """
    small, large = nested_fits(reduced, full, data)
    if isinstance(large, FittedGLM):
        if large.is_robust:
            return robust_deviance_test(nested_null(small, large), small, large)
        warn(*large.doubts)
        gain, df = small.deviance - large.deviance, large.rank - small.rank
        return deviance_test(nested_null(small, large), gain, df, large)
    if not LinearDiagnosis(large).rss:
        raise NotEstimable(f"{large.model} fits exactly, so it has no likelihood. Use more rows.")
    statistic, df = 2 * (large.loglik - small.loglik), large.rank - small.rank
    return chi_square("Likelihood-ratio", nested_null(small, large), statistic, df)


@dataclass(frozen=True, repr=False)
class MallowsCp(Report):
    """`table` has each candidate's `coefficients`, `rss`, `cp`, `adj_r2`, `aic` and `bic`."""

    table: pd.DataFrame
    error_variance: float
    rows: int

    @property
    def best(self) -> str:
        """The candidate with the smallest Cp."""
        return self.table.cp.idxmin()

    def parts(self) -> list[Part]:
        return [
            f"Mallows' Cp on {self.rows:,} rows, with error variance {number(self.error_variance)}",
            self.table,
            f"The smallest Cp is that of {self.best}. A Cp well above the number of coefficients "
            "points to a missing term.",
        ]

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw Cp against the number of coefficients."""
        from coursekit.plots.residuals import mallows_cp

        return mallows_cp(self.table, ax)


@documented
def mallows_cp(
    candidates: Mapping[str, OLS | str] | Iterable[OLS | str], data: pd.DataFrame
) -> MallowsCp:
    """Mallows' (1973) Cp for linear models, given as a dict or a list of models or formulas.

    Cp = RSS / σ̂² − n + 2c, where c counts a candidate's coefficients, the intercept among them,
    and σ̂² is the MSE of a fit to all the candidates' columns together. A candidate that misses
    nothing has Cp near c. All are fitted to the same rows.

    Parameters
    ----------
    candidates : dict or list
        Unfitted OLS models, or their formulas. A dict gives them names.
    $data

    Returns
    -------
    MallowsCp
        A `.table` with each candidate's Cp, adjusted R², AIC and BIC, and the name of the `.best`.

    Examples
    --------
    >>> candidates = ["loss ~ air", "loss ~ air + water", "loss ~ air + water + acid"]
    >>> ck.diagnostics.mallows_cp(candidates, ck.datasets.load("stackloss")).table.cp.round(2)
    loss ~ air                   13.34
    loss ~ air + water            2.95
    loss ~ air + water + acid     4.00
    Name: cp, dtype: float64
    """
    several = isinstance(candidates, Iterable) and not isinstance(candidates, str)
    given = candidates.values() if isinstance(candidates, Mapping) else candidates
    models = [OLS(c) if isinstance(c, str) else c for c in given] if several else []
    if not models or not all(isinstance(model, OLS) for model in models):
        raise InputError("Mallows' Cp needs a dict or list of unfitted OLS models or formulas.")
    names = list(candidates) if isinstance(candidates, Mapping) else [m.formula for m in models]
    sample = shared_sample(models, data)

    rows = []
    columns: dict[str, np.ndarray] = {}
    for model in models:
        fit = model.train(sample)
        # Copies, so that thousands of candidates do not keep their matrices alive.
        columns |= {
            n: fit.X[:, j].copy() for j, n in enumerate(fit.design.names) if n not in columns
        }
        measures = LinearDiagnosis(fit).measures
        rows.append([fit.rank, fit.rss, *(measures[name] for name in ("adj_r2", "aic", "bic"))])
    Q, y = basis(np.column_stack(list(columns.values()))), sample.y
    left, df = np.square(y - Q @ (Q.T @ y)).sum(), len(y) - Q.shape[1]
    if df < 1 or left <= 1e-26 * (y @ y):
        raise NotEstimable(
            "Together the candidates fit exactly, leaving no error variance for Cp. Use ck.compare."
        )
    table = pd.DataFrame(rows, names, ["coefficients", "rss", "adj_r2", "aic", "bic"])
    table.insert(2, "cp", table.rss / (left / df) - len(y) + 2 * table.coefficients)
    return MallowsCp(table, float(left / df), len(y))
