"""The diagnosis of a least squares fit. Deleting a row has a closed form: nothing is refitted."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial

import numpy as np
import pandas as pd

from coursekit.diagnostics import normality, variance
from coursekit.diagnostics.diagnosis import AGAINST_FITTED, Array, Diagnosis
from coursekit.diagnostics.findings import Finding, linear_findings
from coursekit.diagnostics.hypothesis import HypothesisTest, f_ratio
from coursekit.diagnostics.pictures import QuantilePlot, Scatter, qq
from coursekit.diagnostics.serial import breusch_godfrey
from coursekit.diagnostics.specification import reset
from coursekit.errors import NotEstimable
from coursekit.models import FittedOLS
from coursekit.models.least_squares import kept_columns
from coursekit.report import Axes

NEED_RESIDUALS = {
    "scale_location": "Constant variance",
    "qq": "Normal errors",
    "influence": "Influence",
}


class LinearDiagnosis(Diagnosis):
    """The diagnosis of a least squares fit. `diagnose` lists what it holds."""

    fitted: FittedOLS
    panels = ("observed", "residuals", "scale_location", "qq", "influence", "vif", "leverage")

    @cached_property
    def rss(self) -> float:
        """The residual sum of squares; 0 if it is only rounding error."""
        fitted = self.fitted
        # Rounding error grows with the terms that are added up, which may be far larger than y.
        size = np.sqrt(np.einsum("ij,ij->j", fitted.X, fitted.X)) @ np.abs(fitted.beta)
        return fitted.rss if fitted.df_resid and fitted.rss > (1e-14 * size) ** 2 else 0

    @cached_property
    def tss(self) -> float:
        """The total sum of squares: about the mean, or as in R about 0 if there is no intercept."""
        y = self.fitted.sample.y
        return variance.sum_of_squares(y) if self.fitted.design.has_intercept else float(y @ y)

    @cached_property
    def residuals(self) -> Array:
        """y − ŷ, with those that can only be rounding error set to 0."""
        e = self.fitted.sample.y - self.fitted.linear_predictor
        return np.where(np.isnan(self.slack) | (self.rss == 0), 0, e)

    @property
    def measures(self) -> dict[str, float]:
        fitted = self.fitted
        slopes = fitted.rank - fitted.design.has_intercept
        df = fitted.df_resid or np.nan
        r2 = max(1 - self.rss / self.tss, 0) if self.tss else np.nan
        loglik = fitted.loglik if self.rss else np.inf
        return {
            "r": np.sqrt(r2),
            "r2": r2,
            "adj_r2": 1 - (1 - r2) * (df + slopes) / df,
            "mse": self.rss / df,
            "f": r2 * self.tss / slopes / (self.rss / df) if slopes and self.rss else np.nan,
            **self._criteria(loglik, fitted.rank + 1),  # the error variance counts, as in R
        }

    def overall_f(self) -> HypothesisTest:
        slopes = self.fitted.rank - self.fitted.design.has_intercept
        if not slopes:
            raise NotEstimable("The overall F test needs a predictor.")
        gain, df = self.tss - self.rss, self.fitted.df_resid
        return f_ratio("Overall F", "every slope is zero", gain, slopes, self.rss, df)

    def reset(self) -> HypothesisTest:
        fitted = self.fitted
        if not self.rss:
            raise NotEstimable("The RESET test has nothing to add to an exact fit.")
        X = kept_columns(fitted.X, fitted.kept)
        return reset(fitted.sample.y, X, fitted.design.has_intercept)

    def _serial_correlation(self) -> HypothesisTest:
        fitted, steps = self.fitted, np.diff(self.fitted.sample.y)
        if (steps >= 0).all() or (steps <= 0).all():
            raise NotEstimable(
                "The rows are in order of the response, which makes neighbours alike."
            )
        return breusch_godfrey(self.residuals, kept_columns(fitted.X, fitted.kept))

    def recipes(self) -> dict[str, Callable[[], HypothesisTest]]:
        fitted, e, y_hat = self.fitted, self.residuals, self.fitted.linear_predictor
        X = kept_columns(fitted.X, fitted.kept)
        return {
            "overall_f": self.overall_f,
            "reset": self.reset,
            "breusch_pagan": partial(variance.breusch_pagan, e, X),
            "brown_forsythe": partial(variance.brown_forsythe, e, y_hat),
            "bartlett": partial(variance.bartlett, e, y_hat),
            "variance_f": partial(variance.variance_f, e, y_hat),
            "breusch_godfrey": self._serial_correlation,
            "shapiro_wilk": partial(normality.shapiro_wilk, e),
            "anderson_darling": partial(normality.anderson_darling, e),
            "cramer_von_mises": partial(normality.cramer_von_mises, e),
            "lilliefors": partial(normality.lilliefors, e),
            "pearson_chi2": partial(normality.pearson_chi2, e),
        }

    @cached_property
    def standardized(self) -> Array:
        """r = e / (s √(1 − h))."""
        return self.residuals / ((self.fitted.sigma if self.rss else np.nan) * np.sqrt(self.slack))

    @cached_property
    def studentized(self) -> Array:
        """t = r √((n − p − 1) / (n − p − r²)): the same, with s from the other rows alone."""
        r, df = self.standardized, self.fitted.df_resid
        left = df - r * r
        with np.errstate(divide="ignore", invalid="ignore"):  # the other rows may fit exactly
            return r * np.sqrt((df - 1) / np.where(left < 1e-12 * df, 0, left))

    @cached_property
    def influence(self) -> pd.DataFrame:
        """Leverage h, scaled residuals, D = r² h / (p (1 − h)), DFFITS = t √(h / (1 − h))."""
        h = self.fitted.leverage
        odds = h / self.slack
        with np.errstate(invalid="ignore"):
            return self.by_row(
                {
                    "leverage": h,
                    "standardized": self.standardized,
                    "studentized": self.studentized,
                    "cooks_d": self.standardized**2 * odds / self.fitted.rank,
                    "dffits": self.studentized * np.sqrt(odds),
                }
            )

    @cached_property
    def dfbetas(self) -> pd.DataFrame:
        """How far each row moves each coefficient, β̂ − β̂₍ᵢ₎, in standard errors without the row."""
        return self.coefficient_changes(self.studentized / np.sqrt(self.slack))

    @cached_property
    def findings(self) -> list[Finding]:
        """What was found and what to try next, a topic at a time."""
        return linear_findings(self)

    @cached_property
    def qq(self) -> QuantilePlot:
        """The normal QQ plot of the standardized residuals."""
        return qq(self.influence.standardized.dropna().rename("Standardized residual"))

    def against_fitted(self, panel: str) -> Scatter:
        """The points of a panel that has the fitted values along the bottom."""
        fitted = self.fitted
        y, label = {
            "observed": (fitted.sample.y, fitted.design.formula.response.text),
            "residuals": (self.residuals, "Residual"),
            "scale_location": (np.sqrt(np.abs(self.standardized)), "√|standardized residual|"),
        }[panel]
        return self._scatter(panel, y, label, "Fitted value")

    def _draw(self, panel: str, ax: "Axes") -> "Axes":
        from coursekit.plots import marks, residuals

        if panel in NEED_RESIDUALS and not self.rss:
            return marks.blank(ax, NEED_RESIDUALS[panel], "The fit is exact")
        if panel in AGAINST_FITTED:
            return self.against_fitted(panel).plot(ax)
        if panel == "qq":
            return replace(self.qq, title="Normal errors").plot(ax)
        if panel == "influence":
            named, rank = self.most_influential(), self.fitted.rank
            return residuals.influence(self.influence, named, rank, self.cooks_d_limit, ax)
        return super()._draw(panel, ax)
