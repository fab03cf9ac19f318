"""What the diagnoses of logistic and Poisson fits share.

Influence is Pregibon's (1981) one-step approximation.
"""

from functools import cached_property

import numpy as np
import pandas as pd

from coursekit.diagnostics.diagnosis import Array, Diagnosis
from coursekit.diagnostics.hypothesis import HypothesisTest, deviance_test, robust_deviance_test
from coursekit.errors import NotEstimable
from coursekit.models.glm import FittedGLM


class GLMDiagnosis(Diagnosis):
    """The diagnosis of a fit by maximum likelihood."""

    fitted: FittedGLM

    @property
    def null_deviance(self) -> float:
        return self.fitted.null_deviance

    @property
    def sigma(self) -> float:
        """The usual size of a Pearson residual, against which a row's influence is judged."""
        fitted = self.fitted
        return float(np.sqrt(fitted.dispersion)) if fitted.is_robust else fitted.sigma

    @cached_property
    def least_deviance(self) -> float:
        """The deviance at the maximum of the likelihood, which Firth's fit stops short of."""
        is_firth = getattr(self.fitted.model, "firth", False)
        return (self.fitted.on_columns(self.fitted.X) if is_firth else self.fitted).deviance

    def likelihood_ratio(self) -> HypothesisTest:
        fitted = self.fitted
        slopes = fitted.rank - fitted.design.has_intercept
        if not slopes:
            raise NotEstimable("The likelihood-ratio test needs a predictor.")
        null = "every slope is zero"
        if fitted.is_robust:
            bare = fitted.on_columns(fitted.X[:, : fitted.design.has_intercept])
            return robust_deviance_test(null, bare, fitted)
        return deviance_test(null, self.null_deviance - self.least_deviance, slopes, fitted)

    @cached_property
    def vif(self) -> pd.Series:
        """As for a linear model, from the coefficients' covariance. Separation leaves none."""
        if self.fitted.separated:
            return pd.Series(np.nan, list(self.fitted.design.terms), name="vif")
        return super().vif

    @cached_property
    def slack(self) -> Array:
        # Under separation the weights are vanishing, and leverage depends on when Newton stopped.
        if self.fitted.separated:
            return np.full(len(self.fitted.X), np.nan)
        return super().slack

    @cached_property
    def influential(self) -> pd.DataFrame:
        """The rows of `influence` with leverage 1 or a Cook's D over 0.5, the largest first."""
        return self.influence[:0] if self.fitted.separated else super().influential

    @cached_property
    def influence(self) -> pd.DataFrame:
        """Leverage h, deviance and Pearson (r) residuals, DBETA = r²h / (1 − h)², D = DBETA / p.

        For a quasi fit, DBETA and D are divided by the dispersion.
        """
        fitted = self.fitted
        h = self.slack if fitted.separated else fitted.leverage
        pearson = fitted.count_residuals / np.sqrt(fitted.weights)
        dbeta = (pearson / self.sigma) ** 2 * h / self.slack**2
        sizes = np.sqrt(fitted.likelihood.deviances(fitted.linear_predictor))
        columns = {"leverage": h, "deviance": np.copysign(sizes, pearson), "pearson": pearson}
        return self.by_row(columns | {"cooks_d": dbeta / fitted.rank, "dbeta": dbeta})

    @cached_property
    def dfbetas(self) -> pd.DataFrame:
        """About how far each row moves each coefficient, in standard errors.

        The change is (XᵀWX)⁻¹ xᵢ (yᵢ − ŷᵢ) / (1 − hᵢ). R's `dfbetas` puts the deviance residual
        into this formula and estimates a dispersion, so it differs.
        """
        return self.coefficient_changes(self.fitted.count_residuals / self.sigma / self.slack)
