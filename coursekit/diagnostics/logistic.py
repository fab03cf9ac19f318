"""The diagnosis of a logistic fit."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from scipy.special import xlogy

from coursekit import metrics
from coursekit.diagnostics.binned import BinnedResiduals, binned_residuals
from coursekit.diagnostics.calibration_curve import Calibration, calibration, hosmer_lemeshow
from coursekit.diagnostics.diagnosis import Array
from coursekit.diagnostics.findings import Finding, logistic_findings
from coursekit.diagnostics.glm import GLMDiagnosis
from coursekit.diagnostics.hypothesis import HypothesisTest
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


class LogisticDiagnosis(GLMDiagnosis):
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
        if self.fitted.design.formula.offsets:
            return -self.fitted.null_deviance / 2
        y = self.fitted.sample.y
        rate = y.mean() if self.fitted.design.has_intercept else 0.5
        return float(xlogy(y.sum(), rate) + xlogy(len(y) - y.sum(), 1 - rate))

    @property
    def null_deviance(self) -> float:
        return -2 * self.null_loglik

    @cached_property
    def measures(self) -> dict[str, float]:
        fitted, y, p = self.fitted, self.fitted.sample.y, self.probability
        n, loglik, null = len(y), fitted.loglik, self.null_loglik
        cox_snell = -np.expm1(2 * (null - loglik) / n)
        return {
            **self._criteria(loglik, fitted.rank),
            "mcfadden_r2": 1 - loglik / null,
            "cox_snell_r2": cox_snell,
            "nagelkerke_r2": cox_snell / -np.expm1(2 * null / n),
            "auc": metrics.get("auc")(y, p),
            "brier": metrics.get("brier")(y, p),
            "events_per_variable": events_per_variable(fitted),
        }

    def recipes(self) -> dict[str, Callable[[], HypothesisTest]]:
        fitted = self.fitted
        levels = len(np.unique(fitted.log_odds.round(9)))

        def if_testable(test: Callable[..., HypothesisTest], values: Array) -> HypothesisTest:
            if fitted.separated:
                raise NotEstimable("Under separation the fit has no finite log-odds to test.")
            if 2 < levels <= fitted.rank:
                raise NotEstimable("The model gives each group of like rows its own rate.")
            return test(fitted.sample.y, values)

        return {
            "likelihood_ratio": self.likelihood_ratio,
            "link": lambda: if_testable(link_test, fitted.log_odds),
            "hosmer_lemeshow": lambda: if_testable(hosmer_lemeshow, self.probability),
        }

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
