"""The bootstrap of a model's coefficients: by pairs, by residuals, or wild."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from coursekit.bootstrapping.intervals import Undefined
from coursekit.bootstrapping.study import Scheme, Study, stacked
from coursekit.errors import InputError
from coursekit.metrics.metric import ratio
from coursekit.models import OLS, Model, Sample
from coursekit.models.formula_model import FormulaModel
from coursekit.models.linear import FittedLinear
from coursekit.models.robust import robust_errors
from coursekit.parallel import run
from coursekit.refit.engine import Refitter
from coursekit.refit.refits import Refits, Tally, Wanted
from coursekit.splitters.batches import Array, Batch


class PairsStudy(Study):
    """Resample whole rows. It assumes only that rows, or groups, are independent."""

    def __init__(
        self, model: Model, sample: Sample, scheme: Scheme, engine: str, n_jobs: int
    ) -> None:
        self.scheme, self.label = scheme, f"coefficients of {model}"
        inner = getattr(model, "model", model)  # a recalibrated model has the terms of its own
        if isinstance(inner, FormulaModel):  # on other knots, a coefficient means something else
            sample = inner.design(sample)[0].held_in(sample)
        self.refitter = Refitter(model, sample, engine, n_jobs, coefficients=True)
        self.full = self.refitter.full
        if not hasattr(self.full, "estimates"):
            raise InputError(
                f"{model} has no coefficients to bootstrap. Use ck.prediction_uncertainty for its "
                "predictions, or pass a function of the data that fits it and gives what you need."
            )
        if self.full.separated:
            raise InputError(self.full.cautions[-1])
        self.estimate, self.names = self.full.estimates, pd.Index(self.full.design.names)

    @property
    def cautions(self) -> list[str]:
        return self.full.cautions

    def estimates(self, batches: Iterable[Batch], total: int, tally: Tally) -> Array:
        refits = self.refitter.refit(batches, Wanted(coefficients_of=self.full), total)
        return self.coefficients(refits, total, tally)

    def coefficients(self, refits: Iterable[Refits], total: int, tally: Tally) -> Array:
        """The coefficients (across) of each refit (down)."""
        parts = (some.coefficients for some in tally.counting(refits))
        return stacked(parts, total, len(self.estimate))

    @cached_property
    def standard_errors(self) -> tuple[Array | None, Array]:
        if not isinstance(self.full, FittedLinear):
            raise Undefined("this model has no formula for a standard error")
        total = self.scheme.n_resamples
        wanted = Wanted(coefficients_of=self.full, standard_errors=True)
        refits = self.refitter.refit(self.scheme.resamples(), wanted, total)
        parts = (some.standard_errors for some in refits)
        return self.full.standard_errors, stacked(parts, total, len(self.estimate))

    @cached_property
    def robust_errors(self) -> tuple[Array, Array]:
        robust = robust_errors(self.full, None, self.scheme.groups, "satterthwaite")
        se, df = robust.se.to_numpy(), robust.df.to_numpy()
        if self.scheme.groups is not None:
            return se, df
        # A row that is fitted exactly shows nothing of its error, so the others must speak for it.
        unseen = np.isnan(se)
        se = np.where(unseen, self.full.standard_errors, se)
        return se, np.where(unseen, self.full.df_resid, df)


class ResidualStudy(PairsStudy):
    """Keep the predictors, and add resampled residuals to the fitted values.

    It assumes that the model is right and that the errors share one distribution.
    """

    def __init__(
        self, model: Model, sample: Sample, scheme: Scheme, engine: str, n_jobs: int
    ) -> None:
        if not isinstance(model, OLS):
            raise InputError("Residual and wild resampling are for OLS. Use resample='pairs'.")
        super().__init__(model, sample, scheme, engine, n_jobs)
        if not self.full.df_resid:
            raise InputError(
                "The model fits every row exactly, so it has no residuals to resample."
            )
        # A residual has variance σ²(1 − h), so this restores the size of an error.
        room = 1 - self.full.leverage
        self.informative = room > 1e-10
        self.residuals = self.full.residuals.to_numpy() / np.sqrt(
            np.where(self.informative, room, 1)
        )

    @cached_property
    def acceleration(self) -> Array:
        """A sixth of the skewness of each coefficient, which is a weighted sum Σ cᵢeᵢ of errors."""
        full, pool = self.full, self.residuals[self.informative]
        c = full.R_inv @ full.R_inv.T @ full.X[:, full.kept].T
        e, a = pool - pool.mean(), np.full(len(self.estimate), np.nan)
        skewness = ratio(np.mean(e**3), np.mean(e**2) ** 1.5)
        a[full.kept] = skewness * np.vecdot(c * c, c) / (6 * np.vecdot(c, c) ** 1.5)
        return a

    def errors_drawn(self) -> Iterator[Array]:
        """New errors for every row (across) in each resample (down)."""
        scheme = self.scheme
        if scheme.groups is not None:
            raise InputError("Residuals cannot be resampled by group. Use 'wild' or 'pairs'.")
        # A row with leverage 1 has a residual of 0 whatever its error, so it lends none.
        pool, strata = self.residuals[self.informative], scheme.strata
        if strata is None:
            rng, centred = np.random.default_rng(scheme.seed), pool - pool.mean()
            return (
                centred[rng.integers(len(pool), size=(size, scheme.n))]
                for size in scheme.batch_sizes()
            )
        centred = (
            self.residuals - (np.bincount(strata, self.residuals) / np.bincount(strata))[strata]
        )
        return (centred[batch.draws] for batch in scheme.resamples())

    def refit(self, errors: Array) -> Array:
        """The coefficients and then the standard errors (across) for each set of errors (down)."""
        full, shortcut = self.full, self.refitter.shortcut
        if shortcut is None:
            fits = [
                full.model.train(replace(full.sample, y=full.linear_predictor + e)) for e in errors
            ]
            return np.array([[*fit.estimates, *fit.standard_errors] for fit in fits])
        # The design is fixed, so the shift in the coefficients is one matrix product: δ = Qᵀe.
        shifts = errors @ shortcut.Q.T
        coefficients = np.tile(self.estimate, (len(errors), 1))
        coefficients[:, full.kept] += shifts @ full.R_inv.T
        rss = np.maximum(np.vecdot(errors, errors) - np.vecdot(shifts, shifts), 0)
        return np.hstack([coefficients, np.sqrt(rss / full.df_resid)[:, None] * full.unit_errors])

    def refit_to_new_errors(self, tally: Tally) -> Array:
        total = self.scheme.n_resamples
        n_jobs, in_numpy = self.refitter.n_jobs, self.refitter.shortcut is not None
        parts = run(self.refit, self.errors_drawn(), total, "Refitting", n_jobs, len, in_numpy)
        coefficients, errors = np.hsplit(stacked(parts, total, 2 * len(self.estimate)), 2)
        self.standard_errors = self.full.standard_errors, errors  # They come at no extra cost.
        tally.add(Tally(total, engine="fixed design" if self.refitter.shortcut else "refit"))
        return coefficients


class WildStudy(ResidualStudy):
    """Keep each residual with its own row and toss a coin for its sign; one coin to a group.

    It assumes that the model is right, but lets the error variance differ from row to row.
    """

    @cached_property
    def acceleration(self) -> Array:
        return np.zeros(len(self.estimate))  # a fair coin has no skewness

    def errors_drawn(self) -> Iterator[Array]:
        scheme, rng = self.scheme, np.random.default_rng(self.scheme.seed)
        # A row with leverage 1 shows nothing of its own error, so it is given one of typical size.
        errors = np.where(self.informative, self.residuals, self.full.sigma)
        for size in scheme.batch_sizes():
            signs = 2.0 * rng.integers(2, size=(size, scheme.units)) - 1
            yield errors * (signs if scheme.groups is None else signs[:, scheme.groups])
