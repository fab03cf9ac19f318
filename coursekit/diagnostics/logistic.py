"""The diagnosis of a logistic fit. Influence is Pregibon's (1981) one-step approximation."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import expit, log_expit, xlogy

from coursekit import metrics
from coursekit.diagnostics.binned import BinnedResiduals, binned_residuals
from coursekit.diagnostics.calibration_curve import Calibration, calibration, hosmer_lemeshow
from coursekit.diagnostics.diagnosis import Array, Diagnosis
from coursekit.diagnostics.findings import Finding, logistic_findings
from coursekit.diagnostics.hypothesis import HypothesisTest, chi_square
from coursekit.diagnostics.specification import link_test
from coursekit.errors import InputError, NotEstimable
from coursekit.models import FittedLogit
from coursekit.report import Axes


def events_per_variable(fitted: FittedLogit) -> float:
    """Rows of the rarer class for each coefficient other than the intercept.

    Peduzzi et al. (1996) asked for ten; van Smeden et al. (2016) found little to support any
    one threshold.

    Parameters
    ----------
    fitted : a fitted Logit
        The fit to judge.

    Returns
    -------
    float
        The ratio, which is infinite for a model with no predictors.

    Examples
    --------
    >>> fitted = ck.Logit("low ~ age + lwt + race").fit(ck.datasets.load("birthwt"))
    >>> ck.diagnostics.events_per_variable(fitted)
    14.75
    """
    if not isinstance(fitted, FittedLogit):
        raise InputError("Events per variable needs a logistic fit: ck.Logit(formula).fit(data).")
    y, slopes = fitted.sample.y, fitted.rank - fitted.design.has_intercept
    return float(min(y.sum(), len(y) - y.sum()) / slopes) if slopes else np.inf


class LogisticDiagnosis(Diagnosis):
    """The diagnosis of a logistic fit. `diagnose` lists what it holds."""

    fitted: FittedLogit
    panels = (
        "classes",
        "calibration",
        "binned_residuals",
        "deviance",
        "influence",
        "vif",
        "leverage",
    )

    @cached_property
    def probability(self) -> Array:
        return self.fitted.mean(self.fitted.log_odds)

    @cached_property
    def null_loglik(self) -> float:
        """With the intercept alone; or, as in R, with even chances if the model has none."""
        y = self.fitted.sample.y
        rate = y.mean() if self.fitted.design.has_intercept else 0.5
        return float(xlogy(y.sum(), rate) + xlogy(len(y) - y.sum(), 1 - rate))

    @cached_property
    def measures(self) -> dict[str, float]:
        fitted, y, p = self.fitted, self.fitted.sample.y, self.probability
        n, loglik, null = len(y), fitted.loglik, self.null_loglik
        cox_snell = -np.expm1(2 * (null - loglik) / n)
        return {
            "loglik": loglik,
            "aic": -2 * loglik + 2 * fitted.rank,
            "bic": -2 * loglik + np.log(n) * fitted.rank,
            "mcfadden_r2": 1 - loglik / null,
            "cox_snell_r2": cox_snell,
            "nagelkerke_r2": cox_snell / -np.expm1(2 * null / n),
            "auc": metrics.get("auc")(y, p),
            "brier": metrics.get("brier")(y, p),
            "events_per_variable": events_per_variable(fitted),
        }

    def likelihood_ratio(self) -> HypothesisTest:
        slopes = self.fitted.rank - self.fitted.design.has_intercept
        if not slopes:
            raise NotEstimable("The likelihood-ratio test needs a predictor.")
        statistic = 2 * (self.fitted.loglik - self.null_loglik)
        return chi_square("Likelihood-ratio", "every slope is zero", statistic, slopes)

    def recipes(self) -> dict[str, Callable[[], HypothesisTest]]:
        def unless_separated(test: Callable[..., HypothesisTest], values: Array) -> HypothesisTest:
            if self.fitted.separated:
                raise NotEstimable("Under separation the fit has no finite log-odds to test.")
            return test(self.fitted.sample.y, values)

        return {
            "likelihood_ratio": self.likelihood_ratio,
            "link": lambda: unless_separated(link_test, self.fitted.log_odds),
            "hosmer_lemeshow": lambda: unless_separated(hosmer_lemeshow, self.probability),
        }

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
        """Leverage h, deviance and Pearson (r) residuals, DBETA = r²h / (1 − h)², D = DBETA / p."""
        fitted, sign = self.fitted, 2 * self.fitted.sample.y - 1
        margin = sign * fitted.log_odds  # on this scale a probability near 1 loses no digits
        h = self.slack if fitted.separated else fitted.leverage
        with np.errstate(over="ignore"):
            pearson = sign * np.exp(-margin / 2)
            dbeta = pearson**2 * h / self.slack**2
        deviance = sign * np.sqrt(-2 * log_expit(margin))
        columns = {"leverage": h, "deviance": deviance, "pearson": pearson}
        return self.by_row(columns | {"cooks_d": dbeta / fitted.rank, "dbeta": dbeta})

    @cached_property
    def dfbetas(self) -> pd.DataFrame:
        """About how far each row moves each coefficient, in standard errors.

        The change is (XᵀWX)⁻¹ xᵢ (yᵢ − pᵢ) / (1 − hᵢ). R's `dfbetas` puts the deviance residual
        into this formula and estimates a dispersion, so it differs.
        """
        sign = 2 * self.fitted.sample.y - 1
        return self.coefficient_changes(sign * expit(-sign * self.fitted.log_odds) / self.slack)

    @cached_property
    def calibration(self) -> Calibration:
        return calibration(self.fitted.sample.y, self.probability)

    @cached_property
    def binned_residuals(self) -> BinnedResiduals:
        return binned_residuals(self.fitted.sample.y, self.probability)

    @cached_property
    def findings(self) -> list[Finding]:
        """What was found and what to try next, a topic at a time."""
        return logistic_findings(self)

    def _draw(self, panel: str, ax: "Axes") -> "Axes":
        from coursekit.plots import probabilities

        sample = self.fitted.sample
        y, p, named = sample.y, self.probability, self.most_influential()
        if panel in ("calibration", "binned_residuals"):
            return getattr(self, panel).plot(ax)
        if panel == "classes":
            return probabilities.classes(y, p, sample.classes or (0, 1), self.fit["auc"], ax)
        if panel == "deviance":
            return probabilities.deviance(self.influence.deviance, y, p, named, ax)
        if panel == "influence" and not self.fitted.separated:
            distance = self.influence.cooks_d
            return probabilities.influence(distance, y, p, named, self.cooks_d_limit, ax)
        return super()._draw(panel, ax)
