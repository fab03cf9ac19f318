"""Logistic regression."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import special

from coursekit.docstrings import documented
from coursekit.errors import NotEstimable, listing
from coursekit.metrics.confusion import require_cutoff
from coursekit.models.firth import firth_estimate
from coursekit.models.formula_model import FormulaModel
from coursekit.models.least_squares import inverse, kept_columns, triangle
from coursekit.models.linear import FittedLinear
from coursekit.models.newton import maximum_likelihood, probability
from coursekit.models.sample import Array, Sample


@documented
@dataclass(frozen=True)
class Logit(FormulaModel):
    """Logistic regression by maximum likelihood: log(p / (1 − p)) = xᵀβ, with p = P(event).

    The fit has what an `OLS` fit has, and also `.classify(new)` and `.confusion(test)`. If the data
    are separated it says so. The coefficients that have no finite estimate are then ±inf, and have
    no standard error. The cure is `firth=True`.

    Parameters
    ----------
    $formula
    $event
    $cutoff
    firth : bool
        Whether to add Firth's penalty, half the log-determinant of the information. The estimates
        are then always finite and less biased, and match R's brglm2. The price is that
        probabilities are drawn a little towards 1/2, which matters where events are rare.

    References
    ----------
    Hosmer, Lemeshow and Sturdivant (2013); on separation, Albert and Anderson (1984), Firth
    (1993) and Heinze and Schemper (2002).

    Examples
    --------
    >>> data = pd.DataFrame({"x": [0] * 4 + [1] * 4, "y": "no no no yes no yes yes yes".split()})
    >>> ck.Logit("y ~ x", event="yes").fit(data).coef.round(6).tolist()
    [-1.098612, 2.197225]

    With the one exception on each side gone, x separates the classes:

    >>> ck.Logit("y ~ x", event="yes", firth=True).fit(data.drop([3, 4])).coef.round(4).tolist()
    [-1.9459, 3.8918]
    """

    formula: str
    event: object = None
    cutoff: float = 0.5
    firth: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        require_cutoff(self.cutoff)

    def __repr__(self) -> str:
        event = "" if self.event is None else f", event={self.event!r}"
        cutoff = "" if self.cutoff == 0.5 else f", cutoff={self.cutoff:.4g}"
        return f"Logit({self.formula!r}{event}{cutoff}{', firth=True' if self.firth else ''})"

    @property
    def is_classifier(self) -> bool:
        return True

    def train(self, sample: Sample) -> "FittedLogit":
        design, X = self.design(sample)
        if self.firth:
            return FittedLogit(self, sample, design, X, *firth_estimate(X, sample.y))
        beta, kept, separated, basis = maximum_likelihood(X, sample.y)
        return FittedLogit(self, sample, design, X, beta, kept, basis, separated)


@dataclass(frozen=True, eq=False, repr=False)
class FittedLogit(FittedLinear):
    """A logistic regression fit."""

    separated: bool = False

    statistic = "z"

    def mean(self, linear_predictor: Array) -> Array:
        # An even chance is exactly 0.5, so that rounding cannot decide which class it gets.
        return probability(np.where(np.abs(linear_predictor) < 1e-9, 0, linear_predictor))

    @property
    def log_odds(self) -> Array:
        return self.linear_predictor

    @cached_property
    def weights(self) -> Array:
        """p(1 − p), kept above 0."""
        odds = np.exp(-np.minimum(np.abs(self.log_odds), 70))
        return odds / (1 + odds) ** 2

    @cached_property
    def R_inv(self) -> Array:
        return inverse(triangle(kept_columns(self.X, self.kept) * np.sqrt(self.weights)[:, None]))

    @property
    def loglik(self) -> float:
        return float(special.log_expit((2 * self.sample.y - 1) * self.log_odds).sum())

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
            if not X.size:
                return 0
            fit = maximum_likelihood(X, self.sample.y)
            return int((np.abs(X @ fit.beta) > 20).sum()) if fit.separated else 0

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
        return [
            *super().cautions,
            f"Separation: {listing(self.separated_by)} predicts some or all rows perfectly, so no "
            "finite estimate exists and there is no Wald test. Pass firth=True to ck.Logit for "
            "finite estimates; or merge levels, drop the term or gather more rows.",
        ]

    def critical_value(self, level: float) -> float:
        return float(special.ndtri((1 + level) / 2))

    def pvalue(self, statistic: Array) -> Array:
        return 2 * special.ndtr(-np.abs(statistic))

    @cached_property
    def statsmodels(self) -> Any:
        """The same fit as a statsmodels result."""
        from statsmodels.discrete.discrete_model import Logit as Regression

        if self.separated:
            raise NotEstimable(self.cautions[-1])
        if self.model.firth:
            raise NotEstimable("statsmodels has no Firth's fit. Use .table, .coef and .cov.")
        return Regression(*self._statsmodels_data()).fit(self.beta[self.kept], disp=False)
