"""Poisson regression, for counts."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from coursekit.columns import Classes
from coursekit.docstrings import documented
from coursekit.models.formula_model import require_counts
from coursekit.models.glm import GLM, FittedGLM
from coursekit.models.likelihoods import Counts
from coursekit.models.newton import maximum_likelihood
from coursekit.models.ratios import Ratios, ratios
from coursekit.models.sample import Array, Rows, Sample


@documented
@dataclass(frozen=True)
class Poisson(GLM):
    """Poisson regression by maximum likelihood: log(expected count) = offset + xᵀβ.

    If the rows were watched for different lengths of time, add `offset(log(years))` to the formula.
    The coefficients are then about the rate per year, and `.predict(new)` gives the count expected
    in each new row's own years.

    The fit has what an `OLS` fit has, and also `.rate_ratios()`, `.deviance` and `.dispersion`. The
    model takes a count's variance to equal its mean. Real counts often vary more, which is
    overdispersion. If they clearly do, the fit's standard errors, intervals and tests are those of
    its `.robust()`, and its printout says so.

    Parameters
    ----------
    $formula
    quasi : bool, optional
        Gives one of R's fits instead, with the same coefficients. False is R's `poisson`, whose
        standard errors never allow for overdispersion. True is its `quasipoisson`, which multiplies
        them by the root of the `.dispersion`. The response may then be any number from 0 up.

    References
    ----------
    McCullagh and Nelder (1989), chapter 6.

    Examples
    --------
    >>> wards = pd.DataFrame({"falls": [4, 6, 9, 11], "years": [2, 3, 2, 3], "old": [0, 0, 1, 1]})
    >>> fitted = ck.Poisson("falls ~ old + offset(log(years))").fit(wards)
    >>> np.exp(fitted.coef).round(6).tolist()
    [2.0, 2.0]
    >>> fitted.predict(pd.DataFrame({"old": [1], "years": [10]})).round(6).tolist()
    [40.0]
    """

    formula: str
    quasi: bool | None = None

    def __repr__(self) -> str:
        return f"Poisson({self.formula!r}{self._quasi_text})"

    @property
    def response_kind(self) -> str:
        return "count"

    def outcome(self, rows: Rows, names: tuple[str, ...]) -> tuple[Array, Classes | None]:
        y, name = super().outcome(rows, names)[0], self.parsed(names).response.text
        remedy = (
            "For a rate, model the count and add offset(log(exposure)). For any other amount from "
            "0 up, pass quasi=True."
        )
        return require_counts(y, name, rows, remedy, whole=not self.quasi), None

    def train(self, sample: Sample) -> "FittedPoisson":
        (design, X), counts = self.design(sample), Counts(sample.y)
        beta, kept, separated, basis = maximum_likelihood(X, counts, design.offset(sample))
        return FittedPoisson(self, sample, design, X, beta, kept, basis, counts, separated)


@dataclass(frozen=True, eq=False, repr=False)
class FittedPoisson(FittedGLM):
    """A Poisson regression fit."""

    scale = "Log of the mean"
    cure_for_separation = (
        "Those rows all have a count of 0. Merge levels, drop the term or gather more rows."
    )

    def rate_ratios(
        self, level: float = 0.95, *, robust: bool = False, groups: Any = None
    ) -> Ratios:
        """Give the factor exp(β) by which one more unit of each predictor multiplies the rate.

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
        >>> fitted = ck.Poisson("days ~ sex", quasi=True).fit(ck.datasets.load("quine"))
        >>> fitted.rate_ratios().table.ratio.round(2).tolist()
        [1.18]
        """
        return ratios(self, "rate ratio", level, robust, groups)

    @cached_property
    def statsmodels(self) -> Any:
        """The same fit as a statsmodels result. Its `predict` must be given any `offset=` anew."""
        from statsmodels.genmod import families

        return self._statsmodels_glm(families.Poisson())
