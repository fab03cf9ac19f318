"""Logistic regression."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from coursekit.columns import Classes
from coursekit.docstrings import documented
from coursekit.errors import InputError, NotEstimable, listing
from coursekit.metrics.confusion import require_cutoff
from coursekit.models.firth import firth_estimate
from coursekit.models.formula import parse_formula
from coursekit.models.formula_model import require_counts
from coursekit.models.glm import GLM, FittedGLM
from coursekit.models.least_squares import kept_columns
from coursekit.models.likelihoods import Events, probability
from coursekit.models.newton import maximum_likelihood
from coursekit.models.profile import Profile, profiles
from coursekit.models.ratios import Ratios, ratios
from coursekit.models.sample import Array, Rows, Sample
from coursekit.progress import progress
from coursekit.report import Part


@documented
@dataclass(frozen=True)
class Logit(GLM):
    """Logistic regression by maximum likelihood: log(p / (1 − p)) = xᵀβ, with p = P(event).

    The fit has what an `OLS` fit has, and also `.odds_ratios()`, `.classify(new)` and
    `.confusion(test)`. If the data are separated it says so. The coefficients that have no finite
    estimate are then ±inf, and have no standard error. The cure is `firth=True`.

    If each row counts the events in several trials, write `cbind(events, trials - events) ~ x`.
    The prediction is still the probability of an event, and is scored against each row's share of
    events. A row's trials stay together in every split and resample.

    Parameters
    ----------
    $formula
    $event
    $cutoff
    firth : bool
        Whether to add Firth's penalty, half the log-determinant of the information. The estimates
        are then always finite and less biased, and match R's brglm2. The price is that
        probabilities are drawn a little towards 1/2, which matters where events are rare. The
        table's p-values and intervals come from the profile of the penalised likelihood.
    quasi : bool, optional
        For events out of trials: how to allow for overdispersion, as in `Poisson`. True is R's
        `quasibinomial`, and False is its `binomial`. The default is to use robust standard errors
        if the counts are overdispersed.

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

    Events out of trials:

    >>> doses = pd.DataFrame({"dose": [1, 2, 3, 4], "hit": [2, 5, 11, 14], "n": [15, 15, 16, 16]})
    >>> ck.Logit("cbind(hit, n - hit) ~ dose").fit(doses).coef.round(4).tolist()
    [-3.232, 1.3108]
    """

    formula: str
    event: object = None
    cutoff: float = 0.5
    firth: bool = False
    quasi: bool | None = None

    takes_trials = True

    def __post_init__(self) -> None:
        super().__post_init__()
        require_cutoff(self.cutoff)
        if not self.is_classifier and (self.event is not None or self.cutoff != 0.5):
            raise InputError("With cbind(events, non-events), leave out event= and cutoff=.")
        if self.is_classifier and self.quasi:
            raise InputError(
                "quasi=True is for cbind(events, non-events). With one trial in each row, the mean "
                "fixes the variance. If rows come in groups, use the fit's .robust(groups=...)."
            )
        if self.firth and (self.quasi or parse_formula(self.formula, ("x",)).offsets):
            raise InputError("firth=True cannot be used with quasi=True or with an offset().")

    def __repr__(self) -> str:
        event = "" if self.event is None else f", event={self.event!r}"
        cutoff = "" if self.cutoff == 0.5 else f", cutoff={self.cutoff:.4g}"
        flags = ", firth=True" * bool(self.firth) + self._quasi_text
        return f"Logit({self.formula!r}{event}{cutoff}{flags})"

    @cached_property
    def is_classifier(self) -> bool:
        return not parse_formula(self.formula, ("x",)).counts_trials

    @property
    def response_kind(self) -> str:
        return "number" if self.is_classifier else "share"

    def outcome(self, rows: Rows, names: tuple[str, ...]) -> tuple[Array, Classes | None]:
        if not self.is_classifier:
            return self._events(rows, names).y, None
        try:
            return super().outcome(rows, names)
        except InputError as error:
            if "must have two classes" not in str(error):
                raise
            hint = "For events out of trials, write cbind(events, trials - events) ~ x."
            raise InputError(f"{error} {hint}") from None

    def _events(self, rows: Rows, names: tuple[str, ...]) -> Events:
        """Each row's share of events, and its number of trials."""
        pair, name = self.response(rows, names)
        remedy = "Write cbind(events, non-events), with counts and not shares."
        events, others = (
            require_counts(counts, f"The {place} part of {name}", rows, remedy)
            for counts, place in zip(pair.T, ("first", "second"), strict=True)
        )
        if not (trials := events + others).all():
            raise InputError(
                f"{name} counts no trials in rows {listing(rows.index[trials == 0], 5)}, so there "
                "is no share to predict. Drop those rows."
            )
        return Events(events / trials, trials)

    def train(self, sample: Sample) -> "FittedEvents":
        design, X = self.design(sample)
        has_trials = design.formula.counts_trials
        events = self._events(sample, sample.names) if has_trials else Events(sample.y)
        kind = FittedShares if has_trials else FittedLogit
        if self.firth:
            estimate = firth_estimate(X, events.y, events.trials)
            return kind(self, sample, design, X, *estimate, events)
        beta, kept, separated, basis = maximum_likelihood(X, events, design.offset(sample))
        return kind(self, sample, design, X, beta, kept, basis, events, separated)


@dataclass(frozen=True, eq=False, repr=False)
class FittedEvents(FittedGLM):
    """A logistic regression fit, with one trial in each row or several."""

    scale = "Log-odds"
    cure_for_separation = (
        "Pass firth=True to ck.Logit for finite estimates; or merge levels, drop the term or "
        "gather more rows."
    )

    @property
    def log_odds(self) -> Array:
        return self.linear_predictor

    @cached_property
    def _profiles(self) -> list[Profile]:
        X, events = kept_columns(self.X, self.kept), self.likelihood
        return profiles(X, self.beta[self.kept], self.basis, events.y, events.trials)

    @cached_property
    def _profiled(self) -> dict[float, Array]:
        """The limits that have been found, by their level. Each takes a few refits."""
        return {}

    def limits(self, level: float) -> Array:
        if not self.model.firth or not self.rank:
            return super().limits(level)
        if level not in self._profiled:
            z, ends = self.critical_value(level), np.full((len(self.beta), 2), np.nan)
            steps = ((1, [each.limit(-z), each.limit(z)]) for each in self._profiles)
            ends[self.kept] = list(progress(steps, self.rank, "Profiling"))
            self._profiled[level] = ends.T
        return self._profiled[level].copy()

    @cached_property
    def _profile_pvalues(self) -> Array:
        return np.array([each.pvalue() for each in self._profiles])

    @property
    def table(self) -> pd.DataFrame:
        """Each coefficient with its standard error, its test and its 95% interval."""
        table = super().table
        if self.model.firth and self.rank:
            table.loc[self.kept, "pvalue"] = self._profile_pvalues
            return table.drop(columns="z")
        return table

    def parts(self) -> list[Part]:
        how = "The p-values and intervals come from the profile of the penalised likelihood."
        return [*super().parts(), how] if self.model.firth else super().parts()

    def odds_ratios(
        self, level: float = 0.95, *, robust: bool = False, groups: Any = None
    ) -> Ratios:
        """Give the factor exp(β) by which one more unit of each predictor multiplies the odds.

        Parameters
        ----------
        $level
        robust : bool
            Whether the intervals and tests are to be those of `.robust()`.
        groups : str or array, optional
            Which rows belong together, as for `.robust()`. The intervals are then robust.

        Returns
        -------
        Ratios
            A `.table` of each `ratio`, with its interval and p-value, and a `.plot()`.

        Examples
        --------
        >>> fitted = ck.Logit("low ~ smoke").fit(ck.datasets.load("birthwt"))
        >>> fitted.odds_ratios().table.iloc[0].round(2).tolist()
        [2.02, 1.08, 3.78, 0.03]
        """
        return ratios(self, "odds ratio", level, robust, groups)

    @cached_property
    def statsmodels(self) -> Any:
        """The same fit as a statsmodels result. Its `predict` must be given any `offset=` anew."""
        from statsmodels.discrete.discrete_model import Logit as Regression
        from statsmodels.genmod import families

        from coursekit.models.to_statsmodels import statsmodels_model

        if self.model.firth:
            raise NotEstimable("statsmodels has no Firth's fit. Use .table, .coef and .cov.")
        if self.design.formula.counts_trials:
            pair = self.model.response(self.sample, self.sample.names)[0]
            counts = pd.DataFrame(pair, self.sample.index, ["events", "non-events"])
            return self._statsmodels_glm(families.Binomial(), counts)
        if self.separated or self.design.formula.offsets:
            return self._statsmodels_glm(families.Binomial())
        return statsmodels_model(Regression, self).fit(self.beta[self.kept], disp=False)


@dataclass(frozen=True, eq=False, repr=False)
class FittedLogit(FittedEvents):
    """A logistic regression of two classes."""

    def mean(self, linear_predictor: Array) -> Array:
        # An even chance is exactly 0.5, so that rounding cannot decide which class it gets.
        return probability(np.where(np.abs(linear_predictor) < 1e-9, 0, linear_predictor))


@dataclass(frozen=True, eq=False, repr=False)
class FittedShares(FittedEvents):
    """A logistic regression of events out of trials."""

    @property
    def cautions(self) -> list[str]:
        response = self.design.formula.response.text
        total = re.fullmatch(r"cbind\((.+), (n|total|trials|size)\)", response, re.IGNORECASE)
        if not total or self.sample.y.max() > 0.5:
            return super().cautions
        return [
            f"In {response}, {total[2]} is taken to count the non-events. If it counts all the "
            f"trials, write cbind({total[1]}, {total[2]} - {total[1]}).",
            *super().cautions,
        ]
