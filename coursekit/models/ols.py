"""Linear regression by ordinary least squares."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import special

from coursekit.docstrings import documented
from coursekit.models.formula_model import FormulaModel
from coursekit.models.least_squares import least_squares
from coursekit.models.linear import FittedLinear
from coursekit.models.sample import Array, Sample


@documented
@dataclass(frozen=True)
class OLS(FormulaModel):
    """Linear regression: β̂ minimises Σ (yᵢ − xᵢᵀβ)², and Var(β̂) = σ² (XᵀX)⁻¹.

    The fit has `.coef`, `.se`, `.table`, `.residuals`, `.predict(new)`, `.score(test)` and
    `.statsmodels`.

    Parameters
    ----------
    $formula

    References
    ----------
    Hastie, Tibshirani and Friedman (2009), section 3.2.

    Examples
    --------
    >>> fitted = ck.OLS("mpg ~ horsepower").fit(ck.datasets.load("auto"))
    >>> fitted.predict(pd.DataFrame({"horsepower": [98]})).round(5).tolist()
    [24.46708]
    """

    formula: str

    def __repr__(self) -> str:
        return f"OLS({self.formula!r})"

    def train(self, sample: Sample) -> "FittedOLS":
        design, X = self.design(sample)
        return FittedOLS(self, sample, design, X, *least_squares(X, sample.y))


@dataclass(frozen=True, eq=False, repr=False)
class FittedOLS(FittedLinear):
    """A least squares fit."""

    def mean(self, linear_predictor: Array) -> Array:
        return linear_predictor

    @property
    def R_inv(self) -> Array:
        return self.basis

    @cached_property
    def rss(self) -> float:
        """The residual sum of squares."""
        return float(np.square(self.sample.y - self.linear_predictor).sum())

    @property
    def sigma(self) -> float:
        """The residual standard deviation, √(RSS / (n − p))."""
        return float(np.sqrt(self.rss / self.df_resid)) if self.df_resid else np.nan

    @property
    def loglik(self) -> float:
        """The normal log-likelihood at its maximum."""
        n = len(self.X)
        return float(-n / 2 * (np.log(2 * np.pi * self.rss / n) + 1)) if self.rss else np.inf

    def critical_value(self, level: float) -> float:
        return float(special.stdtrit(self.df_resid, (1 + level) / 2))

    def pvalue(self, statistic: Array) -> Array:
        return 2 * special.stdtr(self.df_resid, -np.abs(statistic))

    @cached_property
    def statsmodels(self) -> Any:
        """The same fit as a statsmodels result."""
        from statsmodels.regression.linear_model import OLS as Regression

        from coursekit.models.to_statsmodels import statsmodels_model

        return statsmodels_model(Regression, self).fit(method="qr")
