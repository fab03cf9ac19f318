"""Choose between the plain loop and a shortcut, and run it over all the splits."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any

import numpy as np

from coursekit.errors import NotEstimable, require_choice
from coursekit.models import OLS, Estimator, Logit, Model, Poisson, Sample
from coursekit.models.formula_model import FormulaModel
from coursekit.parallel import run
from coursekit.refit.least_squares import LeastSquaresShortcut
from coursekit.refit.loop import plain_loop
from coursekit.refit.newton import NewtonShortcut
from coursekit.refit.refits import HELD_OUT, Refits, Wanted
from coursekit.refit.shared_design import SharedDesign
from coursekit.refit.shortcut import Shortcut
from coursekit.splitters.batches import Batch, Drawn

ENGINES = ("auto", "refit")
SHORTCUTS = {OLS: LeastSquaresShortcut, Logit: NewtonShortcut, Poisson: NewtonShortcut}


def has_shortcut(model: object) -> bool:
    """A subclass may fit in its own way, so only these very types qualify, and not Firth's fit."""
    return type(model) in SHORTCUTS and not getattr(model, "firth", False)


class Refitter:
    """Refits one model to parts of one sample, by a shortcut if there is an exact one.

    `coefficients` says that coefficients will be wanted, and not only predictions.
    """

    def __init__(
        self, model: Model, sample: Sample, engine: str, n_jobs: int, coefficients: bool = False
    ) -> None:
        require_choice("engine", engine, ENGINES)
        self.model, self.sample, self.n_jobs = model, sample, n_jobs
        self.shortcut = self._exact_shortcut(coefficients) if engine == "auto" else None
        self.trainer = model
        if engine == "auto" and type(model) is Estimator and model.parsed(sample.names).is_row_wise:
            self.trainer = SharedDesign(model, sample)

    @cached_property
    def full(self) -> Any:
        """The fit to all rows."""
        return self.model.train(self.sample)

    def refit(
        self, batches: Iterable[Batch], wanted: Wanted = HELD_OUT, total: int | None = None
    ) -> Iterator[Refits]:
        """Fit every training set, and yield what is wanted from the fits, a few splits at a time.

        `total` is the number of splits. Give it if the batches are drawn as they are needed.
        """

        def fit(splits: Batch) -> Refits:
            if self.shortcut is None:
                return plain_loop(self.trainer, self.sample, splits, wanted)
            refits, unsolved = self.shortcut.refit(splits, wanted)
            for k in np.flatnonzero(unsolved).tolist():
                refits.put(k, plain_loop(self.model, self.sample, splits[k : k + 1], wanted))
            return refits

        if total is None:
            batches = list(batches)
            total = sum(map(len, batches))
        tasks, done, in_numpy = self._tasks(batches), 0, self.shortcut is not None
        for refits in run(fit, tasks, total, "Refitting", self.n_jobs, len, in_numpy):
            # A bootstrap has resamples to spare, but a skipped fold would leave its rows unscored.
            failures = refits.tally.failures
            if failures and wanted.held_out and not isinstance(refits.splits, Drawn):
                k = min(failures)
                raise NotEstimable(f"In fold {done + k + 1:,} of {total:,}: {failures[k]}")
            done += len(refits.splits)
            yield refits

    def _tasks(self, batches: Iterable[Batch]) -> Iterator[Batch]:
        """The plain loop is given one split at a time, so that workers can share the fits."""
        for batch in batches:
            yield from batch.parts(self.shortcut.task_size(batch) if self.shortcut else 1)

    def _exact_shortcut(self, coefficients: bool) -> Shortcut | None:
        """There is none if a term learns something from the training rows that changes the fit."""
        model = self.model
        if not (has_shortcut(model) and isinstance(model, FormulaModel)):
            return None
        formula = model.parsed(self.sample.names)
        is_fixed = all(e in self.sample.basis for e in formula.expressions if e.learners)
        if not (is_fixed or (formula.has_fixed_span and not coefficients)):
            return None
        shortcut = SHORTCUTS[type(model)](self.full)
        return shortcut if shortcut.is_safe else None
