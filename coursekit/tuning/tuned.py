"""Choosing a model by cross-validation, as a model."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from coursekit.docstrings import documented
from coursekit.errors import listing, require_choice
from coursekit.metrics import Metric
from coursekit.models import Model, Sample
from coursekit.refit.folds import CV
from coursekit.report import Axes, Part
from coursekit.selection.comparison import Candidates, Comparison, compare_on, listed, refitters
from coursekit.tuning.tuner import FittedTuner, Tuner


@documented
@dataclass(frozen=True)
class Tuned(Tuner):
    """Cross-validate the candidates, pick one, and refit it to all the training rows.

    The fit has the winner's name as `.best`, the refitted winner as `.fitted`, and the
    `.comparison` that chose it. The winner's score there is optimistic. For an honest one,
    cross-validate the `Tuned` model itself, which is nested cross-validation.

    Parameters
    ----------
    $models
    $cv
    $metric
    rule : {"best", "one_se"}
        "best" picks the model with the best score. "one_se" picks the first model whose score is
        within one standard error of the best.
    $rng
    $groups
    $engine
    $n_jobs

    References
    ----------
    Breiman et al. (1984); Varma and Simon (2006).

    Examples
    --------
    >>> degrees = {d: ck.OLS(f"mpg ~ poly(horsepower, {d})") for d in range(1, 6)}
    >>> ck.Tuned(degrees, cv=ck.LeaveOneOut(), rule="one_se").fit(ck.datasets.load("auto")).best
    2
    """

    models: Candidates
    cv: CV = 5
    metric: str | Metric | None = None
    rule: str = "best"

    def __post_init__(self) -> None:
        super().__post_init__()
        listed(self.models)
        require_choice("rule", self.rule, ("best", "one_se"))
        object.__setattr__(self, "models", dict(self.models))

    def __repr__(self) -> str:
        return f"Tuned({listing(self.models, 4)})"

    @property
    def candidates(self) -> list[Model]:
        return list(self.models.values())

    def train(self, sample: Sample) -> "FittedTuned":
        sample = self._own_sample(sample, self.cv)
        candidates = refitters(self.models, sample, self.engine, self.n_jobs)
        comparison = compare_on(candidates, sample, self.cv, self.metric)
        best = comparison.best if self.rule == "best" else comparison.one_se
        return FittedTuned(self, sample, candidates[best].full, best, comparison)


@dataclass(frozen=True, eq=False, repr=False)
class FittedTuned(FittedTuner):
    """The winner, and the comparison that chose it."""

    best: Any
    comparison: Comparison

    @property
    def cutoff(self) -> float:
        return self.fitted.cutoff

    @property
    def table(self) -> pd.DataFrame:
        """The cross-validated score of each candidate."""
        return self.comparison.table

    @property
    def cautions(self) -> list[str]:
        return self.comparison.cautions + self.fitted.cautions

    def parts(self) -> list[Part]:
        rule = "the one-SE rule" if self.model.rule == "one_se" else "the best score"
        title, table, *_ = self.comparison.parts()
        return [f"Chose {self.best} by {rule}", title, table, *self.cautions]

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the comparison of the candidates, and mark the one that was chosen.

        Parameters
        ----------
        $ax

        Returns
        -------
        $Axes
        """
        from coursekit.plots.validation import comparison

        folds, metric = self.comparison.folds, self.comparison.metric
        return comparison(self.table, folds, metric.name, self.best, "chosen", ax)
