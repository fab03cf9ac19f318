"""What least squares, logistic and Poisson regression share: a linear predictor Xβ."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from coursekit.columns import index_of, label_codes, row_labels
from coursekit.errors import listing, warn
from coursekit.models.equation import Equation, Ties, times
from coursekit.models.formula_model import FittedFormula
from coursekit.models.least_squares import kept_columns
from coursekit.models.robust import RobustErrors, robust_errors
from coursekit.models.sample import Array, Rows
from coursekit.report import Axes


@dataclass(frozen=True, eq=False, repr=False)
class FittedLinear(FittedFormula):
    """Coefficients with their standard errors. An aliased coefficient is NaN."""

    X: Array
    beta: Array  # 0 for an aliased column
    kept: Array  # False for an aliased column
    basis: Array  # X[:, kept] @ basis has orthonormal columns

    statistic = "t"

    def mean(self, linear_predictor: Array) -> Array:
        """The mean response, given Xβ."""
        raise NotImplementedError

    @property
    def R_inv(self) -> Array:
        """The inverse of R in W½X = QR, where W holds the rows' weights."""
        raise NotImplementedError

    @property
    def weights(self) -> Any:
        return 1.0

    @property
    def sigma(self) -> float:
        return 1.0

    def critical_value(self, level: float) -> float:
        """How many standard errors an interval at this level reaches to each side."""
        raise NotImplementedError

    def pvalue(self, statistic: Array) -> Array:
        raise NotImplementedError

    @property
    def rank(self) -> int:
        return int(self.kept.sum())

    @property
    def df_resid(self) -> int:
        return len(self.X) - self.rank

    @property
    def estimates(self) -> Array:
        return np.where(self.kept, self.beta, np.nan)

    @property
    def unit_errors(self) -> Array:
        """The standard errors in units of σ."""
        errors = np.full(len(self.beta), np.nan)
        errors[self.kept] = np.linalg.norm(self.R_inv, axis=1)
        return errors

    @property
    def standard_errors(self) -> Array:
        return self.sigma * self.unit_errors

    @property
    def coef(self) -> pd.Series:
        return pd.Series(self.estimates, index_of(self.design.names), name="coef")

    @property
    def se(self) -> pd.Series:
        return pd.Series(self.standard_errors, index_of(self.design.names), name="se")

    @property
    def cov(self) -> pd.DataFrame:
        """The covariance of the coefficients that are not aliased: σ² (XᵀWX)⁻¹."""
        names = np.array(self.design.names)[self.kept]
        return pd.DataFrame(self.sigma**2 * self.R_inv @ self.R_inv.T, names, names)

    @property
    def table(self) -> pd.DataFrame:
        """Each coefficient with its standard error, its test and its 95% interval."""
        coef, se, (lower, upper) = self.estimates, self.standard_errors, self.limits(0.95)
        with np.errstate(all="ignore"):
            statistic = coef / se
        columns = {"coef": coef, "se": se, self.statistic: statistic}
        columns |= {"pvalue": self.pvalue(statistic), "lower": lower, "upper": upper}
        return pd.DataFrame(columns, self.design.names)

    def limits(self, level: float) -> Array:
        """The lower and the upper end (down) of the interval of each coefficient (across)."""
        reach = self.critical_value(level) * self.standard_errors
        return np.array([self.estimates - reach, self.estimates + reach])

    def errors_at(self, X: Array, level: float) -> tuple[Array, Array]:
        """The standard error of xᵀβ̂ for each row x, and how far its interval reaches."""
        se = self.sigma * np.sqrt(self.unit_variance(X))
        return se, self.critical_value(level) * se

    def robust(
        self, kind: str | None = None, *, groups: Any = None, df: str = "satterthwaite"
    ) -> RobustErrors:
        """Give the coefficients standard errors that hold under uneven spread, or with groups.

        The covariance is the sandwich (XᵀWX)⁻¹ (Σ xᵢxᵢᵀ eᵢ²) (XᵀWX)⁻¹, in which each row's own
        residual stands for its spread. With groups, the xᵢeᵢ of a group are added up first.

        Parameters
        ----------
        kind : {"HC0", "HC1", "HC2", "HC3", "CR0", "CR1", "CR2", "CR3"}, optional
            HC is for rows and CR for groups. Kind 0 takes the residuals as they are, and kind 1
            multiplies the covariance by n / (n − p), or by G / (G − 1) for G groups. Kind 2, the
            default, divides each residual by √(1 − h) for its leverage h, and kind 3 by 1 − h.
        groups : str or array, optional
            A column name, or a label for each row of the table that was fitted. The errors within
            a group may then be related in any way.
        df : {"satterthwaite", "residual"}
            The degrees of freedom. Satterthwaite's are few when a coefficient rests on a few rows
            or groups. "residual" gives n − p, or G − 1.

        Returns
        -------
        RobustErrors
            The `.se`, `.df` and `.cov`, a `.table` like the fit's own, and `.interval()`.

        References
        ----------
        MacKinnon and White (1985); Bell and McCaffrey (2002).

        Examples
        --------
        >>> fitted = ck.OLS("food ~ income").fit(ck.datasets.load("engel"))
        >>> fitted.se.round(3).tolist(), fitted.robust("HC3").se.round(3).tolist()
        ([15.957, 0.014], [59.955, 0.066])
        """
        if groups is not None:
            labels = row_labels(groups, "groups", self.sample.source)
            groups = label_codes(labels[self.sample.positions], "groups")
        result = robust_errors(self, kind, groups, df)
        warn(*result.cautions)
        return result

    @cached_property
    def leverage(self) -> Array:
        """The diagonal of the hat matrix."""
        return self.weights * self.unit_variance(self.X)

    def unit_variance(self, X: Array) -> Array:
        """xᵀ(XᵀWX)⁻¹x for each row x: the variance of xᵀβ̂ in units of σ²."""
        X, variance = kept_columns(X, self.kept), np.empty(len(X))
        for start in range(0, len(X), 4096):  # in blocks that stay in the cache
            Q = self.R_inv.T @ X[start : start + 4096].T
            variance[start : start + 4096] = np.einsum("ji,ji->i", Q, Q)
        return variance

    @cached_property
    def linear_predictor(self) -> Array:
        product = times(self.X, self.beta)
        return product + self.offset if self.design.formula.offsets else product

    @cached_property
    def offset(self) -> Any:
        return self.design.offset(self.sample)

    @property
    def count_residuals(self) -> Array:
        """The residuals on the scale of a count: with trials, events less expected events."""
        return self.sample.y - self.mean(self.linear_predictor)

    @property
    def fitted_values(self) -> pd.Series:
        return pd.Series(self.mean(self.linear_predictor), self.sample.index, name="fitted")

    @property
    def residuals(self) -> pd.Series:
        residuals = self.sample.y - self.mean(self.linear_predictor)
        return pd.Series(residuals, self.sample.index, name="residual")

    @property
    def aliased(self) -> list[str]:
        """The columns that are combinations of earlier ones."""
        return [name for name, kept in zip(self.design.names, self.kept, strict=True) if not kept]

    def matrix(self, rows: Rows) -> Array:
        """The design of new rows, if the training rows determine their predictions."""
        return self._ties.checked(self.design.matrix(rows))

    @cached_property
    def _ties(self) -> Ties:
        if self.kept.all():
            return Ties(self.kept, [], None, None)
        free, tied = self.X[:, self.kept], self.X[:, ~self.kept]
        recipe = self.basis @ ((free @ self.basis).T @ tied)
        return Ties(self.kept, self.aliased, recipe, np.abs(tied).max(axis=0))

    def equation(self) -> Equation:
        """Keep what a prediction needs and none of the rows, so that the fit can be shared.

        Returns
        -------
        Equation
            It has `.coef` and `.predict(new)`, and can be pickled. Besides the coefficients, it
            holds the levels of each factor, and the means and knots that its terms learnt.

        Examples
        --------
        >>> equation = ck.OLS("mpg ~ horsepower").fit(ck.datasets.load("auto")).equation()
        >>> equation.predict(pd.DataFrame({"horsepower": [98]})).round(2).tolist()
        [24.47]
        """
        inverse_link = getattr(getattr(self, "likelihood", None), "mean", None)
        return Equation(self.design, self.beta, self._ties, inverse_link)

    def predict_rows(self, rows: Rows) -> Array:
        return self.mean(times(self.matrix(rows), self.beta) + self.design.offset(rows))

    @property
    def cautions(self) -> list[str]:
        if not self.aliased:
            return super().cautions
        return [
            *super().cautions,
            f"Aliased: {listing(self.aliased)} can be computed from earlier terms, so the fit has "
            f"rank {self.rank} and no coefficient there. Drop what is redundant from the formula.",
        ]

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw each coefficient but the intercept, with its 95% interval.

        Parameters
        ----------
        $ax

        Returns
        -------
        $Axes
        """
        from coursekit.plots.estimates import intervals

        first = 1 if self.design.has_intercept and self.design.terms else 0
        table = self.table.iloc[first:].rename(columns={"coef": "estimate"})
        return intervals(table, "coefficient, with its 95% interval", ax, null=0)
