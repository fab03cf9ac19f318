"""The diagnosis of a fit to counts: a Poisson regression, or events out of trials."""

from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import special

from coursekit.diagnostics import findings
from coursekit.diagnostics.diagnosis import AGAINST_FITTED, Array
from coursekit.diagnostics.findings import Finding
from coursekit.diagnostics.glm import GLMDiagnosis
from coursekit.diagnostics.hypothesis import HypothesisTest, deviance_test, p_text
from coursekit.diagnostics.pictures import Scatter
from coursekit.diagnostics.specification import unit_range
from coursekit.diagnostics.variance import breusch_pagan
from coursekit.errors import NotEstimable
from coursekit.models import FittedPoisson
from coursekit.models.dispersion import overdispersion
from coursekit.report import Axes

MOST_BARS = 30


class CountDiagnosis(GLMDiagnosis):
    """The diagnosis of a fit to counts. `diagnose` lists what it holds."""

    panels = ("observed", "residuals", "dispersion", "counts", "influence", "vif", "leverage")

    @cached_property
    def measures(self) -> dict[str, float]:
        fitted, null = self.fitted, self.fitted.null_deviance
        return {
            **self._criteria(fitted.loglik, fitted.rank),
            "deviance": fitted.deviance,
            "null_deviance": null,
            "deviance_explained": 1 - fitted.deviance / null if null > 1e-9 else np.nan,
            "dispersion": fitted.dispersion,
        }

    def recipes(self) -> dict[str, Callable[[], HypothesisTest]]:
        return {
            "likelihood_ratio": self.likelihood_ratio,
            "link": self._link,
            "overdispersion": self._overdispersion,
        }

    def _overdispersion(self) -> HypothesisTest:
        null = "the counts vary no more than their means imply"
        return HypothesisTest("Overdispersion", null, *overdispersion(self.fitted))

    def _link(self) -> HypothesisTest:
        """Test the square of Xβ. Overdispersion is allowed for, or it would look like a curve."""
        fitted = self.fitted
        if fitted.separated:
            raise NotEstimable("Under separation the fit has no finite predictor to test.")
        square = unit_range(fitted.X @ fitted.beta) ** 2
        wider = fitted.on_columns(np.column_stack([fitted.X, square]))
        if wider.rank == fitted.rank:
            raise NotEstimable("The model can already fit any curve through its fitted values.")
        null, gain = "the model has missed no curve", self.least_deviance - wider.deviance
        return deviance_test(null, gain, 1, wider, wider.is_overdispersed, "Pregibon link")

    @cached_property
    def frequencies(self) -> pd.DataFrame:
        """How many rows have a count from `low` to `high`: `observed`, and as `expected`."""
        fitted, trials = self.fitted, self.fitted.likelihood.trials
        counts, mean = (fitted.sample.y * trials).round(6), fitted.fitted_values.to_numpy()
        width = np.ceil((counts.max() + 1) / MOST_BARS)
        low = np.arange(0, counts.max() + 1, width)
        high = low + width - 1
        if isinstance(fitted, FittedPoisson):
            up_to = [special.pdtr(k, mean).sum() for k in high]
        else:
            up_to = [
                special.bdtr(np.minimum(k, trials), trials.astype(int), mean).sum() for k in high
            ]
        observed = np.bincount((counts // width).astype(int), minlength=len(low))
        expected = np.diff(up_to, prepend=0)
        return pd.DataFrame({"low": low, "high": high, "observed": observed, "expected": expected})

    @cached_property
    def findings(self) -> list[Finding]:
        """What was found and what to try next, a topic at a time."""
        fitted, design = self.fitted, list(findings.about_the_design(self))
        if fitted.separated:
            found = fitted.cautions[-1].removeprefix("Separation: ")
            return [Finding("separation", True, found), *design]
        bend = "Try a log, a square, a spline or an interaction, and compare by cross-validation."
        return [
            *design,
            self._about_dispersion(),
            findings.from_test(self, "linearity", "link", "a missed curve", bend, "residuals"),
            *self._about_zeros(),
            *findings.influence(self),
            *findings.collinearity(self),
        ]

    def _about_dispersion(self) -> Finding:
        fitted, test = self.fitted, self.results["overdispersion"]
        if isinstance(test, str):
            return Finding("overdispersion", False, f"Not tested. {test}")
        found = (
            f"The counts vary {fitted.dispersion:.3g} times as much as their means imply "
            f"({p_text(test.pvalue)})."
        )
        if not fitted.is_overdispersed:
            return Finding("overdispersion", False, f"{found} That is no clear excess.")
        if fitted.is_robust:
            found += " The fit's standard errors are robust ones, which allow for that."
            return Finding("overdispersion", False, found)
        if self._is_uneven:
            found += " The excess changes with the mean, which quasi=True does not allow for."
            advice = "Take standard errors from the fit's .robust()."
            return Finding("overdispersion", True, found, advice)
        if fitted.model.quasi:
            return Finding("overdispersion", False, f"{found} The standard errors allow for that.")
        advice = (
            f"The standard errors should be about {np.sqrt(fitted.dispersion):.2g} times as large. "
            "Use the fit's .robust()."
        )
        return Finding("overdispersion", True, found, advice)

    @property
    def _is_uneven(self) -> bool:
        """Whether the dispersion changes with the variance, so that no one figure describes it."""
        try:
            test = breusch_pagan(self.influence.pearson.to_numpy(), np.log(self.fitted.weights))
        except NotEstimable:
            return False
        return test.pvalue < findings.ALPHA

    def _about_zeros(self) -> Iterator[Finding]:
        """Overdispersion makes extra zeros by itself, so they are judged with it allowed for."""
        fitted = self.fitted
        if not isinstance(fitted, FittedPoisson) or (fitted.sample.y % 1).any():
            return
        excess = fitted.dispersion - 1 if fitted.is_overdispersed else 0
        # A negative binomial whose variance is the dispersion times its mean.
        chance = np.exp(-fitted.weights * (np.log1p(excess) / excess if excess else 1))
        seen, expected = int((fitted.sample.y == 0).sum()), chance.sum()
        is_many = seen > 1.1 * expected + 2 * np.sqrt(chance @ (1 - chance)) + 1
        allowing = ", allowing for overdispersion" if excess else ""
        found = f"{seen:,} counts are 0, where the model expects {expected:,.0f}{allowing}."
        advice = (
            "Some rows may have had no chance of an event. Look for a predictor that says which, "
            "and take standard errors from the fit's .robust()."
        )
        yield Finding("zeros", bool(is_many), found, advice if is_many else "")

    def _against_fitted(self, panel: str) -> Scatter:
        fitted = self.fitted
        is_count = isinstance(fitted, FittedPoisson)
        y, label = {
            "observed": (fitted.sample.y, "Count" if is_count else "Share of events"),
            "residuals": (self._standardized, "Standardized Pearson residual"),
            "dispersion": (self._standardized**2, "Squared standardized residual"),
        }[panel]
        along = "Expected count" if is_count else "Predicted probability"
        return self._scatter(panel, y, label, along)

    @cached_property
    def _standardized(self) -> Array:
        return self.influence.pearson.to_numpy() / (self.sigma * np.sqrt(self.slack))

    def _draw(self, panel: str, ax: "Axes") -> "Axes":
        from coursekit.plots import counts, marks, residuals

        if panel == "counts":
            return counts.frequencies(self.frequencies, ax)
        if panel in ("residuals", "dispersion", "influence") and np.isnan(self._standardized).all():
            return marks.blank(ax, panel.capitalize(), "Undefined: rows are fitted exactly")
        if panel in AGAINST_FITTED:
            return self._against_fitted(panel).plot(ax)
        if panel == "influence":
            table = self.influence.assign(standardized=self._standardized)
            named = self.most_influential()
            return residuals.influence(table, named, self.fitted.rank, self.cooks_d_limit, ax)
        return super()._draw(panel, ax)
