"""Choose between the plain loop and a shortcut, and run it over all the splits."""

from collections.abc import Iterable, Iterator
from functools import cached_property, partial
from typing import Any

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


class Refitter:
    """Refits one model to parts of one sample, by a shortcut if there is an exact one.

    `coefficients` says that coefficients will be wanted, and not only predictions.
    """

    def __init__(
        self, model: Model, sample: Sample, engine: str, n_jobs: int, coefficients: bool = False
    ) -> None:
        require_choice("engine", engine, ENGINES)
        self.model, self.sample, self.n_jobs = model, sample, n_jobs
        self.shortcut: Shortcut | None = None
        self.trainer = model
        if engine == "refit":
            return
        # A subclass may fit in its own way, so only these very types qualify.
        if (
            isinstance(model, FormulaModel)
            and type(model) in SHORTCUTS
            and not getattr(model, "firth", False)
        ):
            formula = model.parsed(sample.names)
            is_fixed = all(e in sample.basis for e in formula.expressions if e.learners)
            if is_fixed or (formula.has_fixed_span and not coefficients):
                shortcut = SHORTCUTS[type(model)](self.full)
                self.shortcut = shortcut if shortcut.is_safe else None
        elif type(model) is Estimator and model.parsed(sample.names).is_row_wise:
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
        if total is None:
            batches = list(batches)
            total = sum(map(len, batches))
        shortcut, done = self.shortcut, 0
        fit = partial(plain_loop, self.trainer, self.sample) if shortcut is None else self._quickly
        size = shortcut.task_size if shortcut else lambda batch: 1
        tasks = (task for batch in batches for task in batch.parts(size(batch)))
        work = partial(fit, wanted=wanted)
        for refits in run(work, tasks, total, "Refitting", self.n_jobs, len, bool(shortcut)):
            # A bootstrap has resamples to spare, but a skipped fold would leave its rows unscored.
            failures = refits.tally.failures
            if failures and wanted.held_out and not isinstance(refits.splits, Drawn):
                k = min(failures)
                raise NotEstimable(f"In fold {done + k + 1:,} of {total:,}: {failures[k]}")
            done += len(refits.splits)
            yield refits

    def _quickly(self, splits: Batch, wanted: Wanted) -> Refits:
        """Use the shortcut, and then the plain loop for each split that it could not solve."""
        assert self.shortcut is not None
        refits, unsolved = self.shortcut.refit(splits, wanted)
        for k in unsolved.nonzero()[0].tolist():
            refits.put(k, plain_loop(self.model, self.sample, splits[k : k + 1], wanted))
        return refits
