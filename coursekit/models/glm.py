"""What logistic and Poisson regression share: a linear predictor fitted by maximum likelihood."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from scipy import special

from coursekit.errors import InputError, NotEstimable, listing, warn
from coursekit.models.dispersion import overdispersion
from coursekit.models.formula_model import FormulaModel
from coursekit.models.least_squares import inverse, kept_columns, triangle
from coursekit.models.likelihoods import Likelihood
from coursekit.models.linear import FittedLinear
from coursekit.models.model import shared_sample
from coursekit.models.newton import maximum_likelihood
from coursekit.models.robust import RobustErrors, robust_errors
from coursekit.models.sample import Array
from coursekit.report import Part


class GLM(FormulaModel):
    """A generalized linear model."""

    quasi: bool | None

    takes_offset = True

    @property
    def _quasi_text(self) -> str:
        return "" if self.quasi is None else f", quasi={self.quasi}"

    def fit(self, data: pd.DataFrame) -> Any:
        fitted = self.train(shared_sample([self], data))
        if fitted.separated and abs(fitted.likelihood.certain.mean()) == 1:
            what = "trial is an event" if fitted.sample.y.any() else "row has no events"
            raise InputError(f"Every {what}, so there is nothing to explain. Gather more rows.")
        warn(*fitted.cautions, *fitted.doubts)
        return fitted


@dataclass(frozen=True, eq=False, repr=False)
class FittedGLM(FittedLinear):
    """A fit by maximum likelihood. Its `.residuals` are y less the fitted values."""

    likelihood: Likelihood
    separated: bool = False

    scale: ClassVar[str]  # what the linear predictor is called
    cure_for_separation: ClassVar[str]

    @property
    def statistic(self) -> str:  # type: ignore[override]
        return "t" if self.model.quasi else "z"

    def mean(self, linear_predictor: Array) -> Array:
        return self.likelihood.mean(linear_predictor)

    @cached_property
    def _derivatives(self) -> tuple[Array, Array]:
        return self.likelihood.derivatives(self.linear_predictor)

    @cached_property
    def weights(self) -> Array:
        """The variance of each row's count, kept above 0."""
        return np.maximum(self._derivatives[1], 4e-31)

    @property
    def count_residuals(self) -> Array:
        return self._derivatives[0]

    @cached_property
    def R_inv(self) -> Array:
        if not self.rank:
            return self.basis
        return inverse(triangle(kept_columns(self.X, self.kept) * np.sqrt(self.weights)[:, None]))

    @property
    def loglik(self) -> float:
        """The log-likelihood at its maximum. As in R, a quasi fit has none."""
        return np.nan if self.model.quasi else self.likelihood.loglik(self.linear_predictor)

    @cached_property
    def deviance(self) -> float:
        """Twice the log-likelihood by which the fit falls short of fitting every row exactly."""
        return float(self.likelihood.deviances(self.linear_predictor).sum())

    @cached_property
    def null_deviance(self) -> float:
        """The deviance with only the intercept and the offset, if the formula has them."""
        return self.on_columns(self.X[:, : self.design.has_intercept]).deviance

    def on_columns(self, X: Array) -> Self:
        """A fit of the same response to other columns, to compare with. It has no names."""
        beta, kept, separated, basis = maximum_likelihood(X, self.likelihood, self.offset)
        return replace(self, X=X, beta=beta, kept=kept, basis=basis, separated=separated)

    @cached_property
    def dispersion(self) -> float:
        """Pearson's χ² over its degrees of freedom, which is near 1 if the variance is right."""
        chi_square = np.sum(self.count_residuals**2 / self.weights)
        return float(chi_square / self.df_resid) if self.df_resid else np.nan

    @cached_property
    def is_overdispersed(self) -> bool:
        """Whether the counts clearly vary more than the model says, by enough to matter."""
        if self.sample.classes is not None:  # With one trial, the mean fixes the variance.
            return False
        try:
            return self.dispersion > 1.1 and overdispersion(self).pvalue < 0.05
        except NotEstimable:
            return False

    @property
    def is_robust(self) -> bool:
        """Whether `.se`, `.cov` and `.table` are those of `.robust()`, for overdispersion."""
        is_free = self.model.quasi is None and not getattr(self.model, "firth", False)
        return is_free and self.is_overdispersed

    @cached_property
    def _robust(self) -> RobustErrors:
        return robust_errors(self, None, None, "satterthwaite")

    @property
    def se(self) -> pd.Series:
        return self._robust.se if self.is_robust else super().se

    @property
    def cov(self) -> pd.DataFrame:
        """The covariance of the coefficients that are not aliased."""
        return self._robust.cov.copy() if self.is_robust else super().cov

    @property
    def table(self) -> pd.DataFrame:
        """Each coefficient with its standard error, its test and its 95% interval."""
        return self._robust.table if self.is_robust else super().table

    def limits(self, level: float) -> Array:
        return np.array(self._robust.interval(level)) if self.is_robust else super().limits(level)

    def errors_at(self, X: Array, level: float) -> tuple[Array, Array]:
        if not self.is_robust:
            return super().errors_at(X, level)
        se, df = self._robust.sandwich.errors_of(kept_columns(X, self.kept))
        return se, special.stdtrit(df, (1 + level) / 2) * se

    @property
    def doubts(self) -> list[str]:
        """What is amiss with the standard errors. Resampling does not rest on those."""
        if self.is_robust:
            return self._robust.cautions
        if self.model.quasi or not self.is_overdispersed:
            return []
        return [
            f"Overdispersion: the counts vary {self.dispersion:.3g} times as much as the model "
            f"allows, so its standard errors should be about {np.sqrt(self.dispersion):.2g} times "
            "as large. Use the fit's .robust()."
        ]

    def parts(self) -> list[Part]:
        parts = super().parts() + list(self.doubts)
        if self.is_robust:
            parts.append(
                f"The counts vary {self.dispersion:.3g} times as much as the model allows, so the "
                "standard errors are robust ones. For R's plain errors, pass quasi=False."
            )
        if self.model.quasi:
            parts.append(f"The standard errors allow for a dispersion of {self.dispersion:.4g}.")
        return parts

    @property
    def sigma(self) -> float:
        return float(np.sqrt(self.dispersion)) if self.model.quasi else 1.0

    def critical_value(self, level: float) -> float:
        if self.model.quasi:
            return float(special.stdtrit(self.df_resid, (1 + level) / 2))
        return float(special.ndtri((1 + level) / 2))

    def pvalue(self, statistic: Array) -> Array:
        if self.model.quasi:
            return 2 * special.stdtr(self.df_resid, -np.abs(statistic))
        return 2 * special.ndtr(-np.abs(statistic))

    @cached_property
    def infinite(self) -> Array:
        """Which coefficients separation sends to infinity: those with no information left."""
        infinite = np.zeros(len(self.beta), dtype=bool)
        if self.separated:
            inflation = np.linalg.norm(self.R_inv, axis=1) / np.linalg.norm(self.basis, axis=1)
            infinite[self.kept] = inflation > 1e3
        return infinite

    @property
    def estimates(self) -> Array:
        return np.where(self.infinite, np.copysign(np.inf, self.beta), super().estimates)

    @property
    def standard_errors(self) -> Array:
        return np.where(self.infinite, np.nan, super().standard_errors)

    @cached_property
    def separated_by(self) -> list[str]:
        """Terms that between them separate the rows: each is dropped if the rest still do."""
        if not self.separated:
            return []

        def rows_decided(dropped: list[str]) -> int:
            X = np.delete(self.X, [j for term in dropped for j in self.design.terms[term]], axis=1)
            fit = self.on_columns(X)
            margin = self.likelihood.certain * fit.linear_predictor
            return int((margin > 20).sum()) if fit.separated else 0

        decided = rows_decided([])
        dropped: list[str] = []
        for term in reversed(self.design.terms):
            if rows_decided([*dropped, term]) >= decided:
                dropped.append(term)
        return [term for term in self.design.terms if term not in dropped]

    @property
    def cautions(self) -> list[str]:
        if not self.separated:
            return super().cautions
        culprits = listing(self.separated_by) or "the intercept"
        return [
            *super().cautions,
            f"Separation: {culprits} predicts some or all rows perfectly, so no finite estimate "
            f"exists and there is no Wald test. {self.cure_for_separation}",
        ]

    def _statsmodels_glm(self, family: Any, response: Any = None) -> Any:
        from statsmodels.genmod.generalized_linear_model import GLM as Regression

        from coursekit.models.to_statsmodels import statsmodels_model

        if self.separated:
            raise NotEstimable(self.cautions[-1])
        offset = self.offset if self.design.formula.offsets else None
        model = statsmodels_model(Regression, self, response, family=family, offset=offset)
        scale = self.dispersion if self.model.quasi else None
        return model.fit(self.beta[self.kept], scale=scale, use_t=bool(self.model.quasi))
