"""A ridge or lasso fit: its coefficients, their path, and the scores that chose its penalty."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from coursekit.errors import InputError, listing
from coursekit.models.equation import times
from coursekit.models.formula_model import FittedFormula
from coursekit.models.likelihoods import probability
from coursekit.models.sample import Array, Rows, rows_used
from coursekit.report import Axes, Part
from coursekit.selection.comparison import Comparison
from coursekit.tuning.penalty_paths import Path


@dataclass(frozen=True, eq=False, repr=False)
class FittedPenalised(FittedFormula):
    """Shrunken coefficients. They are biased on purpose, so they have no standard errors."""

    penalty: float
    chosen: Path  # at that penalty alone
    whole: Path | None  # at each penalty that was tried
    comparison: Comparison | None

    @cached_property
    def beta(self) -> Array:
        return self.chosen.beta[0] + 0.0  # which turns −0 into 0

    @property
    def estimates(self) -> Array:
        return self.beta

    @property
    def aliased(self) -> list[str]:
        """None are: the penalty settles how columns that repeat share their effect."""
        return []

    def predict_rows(self, rows: Rows) -> Array:
        linear = times(self.design.matrix(rows), self.beta)
        return linear if self.sample.classes is None else probability(linear)

    @property
    def coef(self) -> pd.Series:
        """The coefficients, in the columns' own units."""
        return pd.Series(self.beta, self.design.names, name="coef")

    @property
    def selected(self) -> list[str]:
        """The columns whose coefficients are not 0."""
        return [name for name, beta in self.coef.iloc[1:].items() if beta]

    @property
    def table(self) -> pd.DataFrame:
        """Each coefficient in its column's units, and per standard deviation of the column."""
        per_sd = [np.nan, *self.chosen.standardised[0, 1:] + 0.0]
        return pd.DataFrame({"coef": self.beta, "per_sd": per_sd}, self.design.names)

    @cached_property
    def path(self) -> pd.DataFrame:
        """Each slope (across), per standard deviation of its column, at each penalty (down)."""
        if self.whole is not None and self.comparison is not None:
            penalties, whole = np.array(list(self.comparison.score_of)), self.whole
        else:
            X = self.design.matrix(self.sample)
            penalties = np.union1d(self.model._grid(X, self.sample.y), [self.penalty])[::-1]
            whole = self.model._path(X, self.sample, penalties)
        index = pd.Index(penalties, name="penalty")
        return pd.DataFrame(whole.standardised[:, 1:] + 0.0, index, self.design.names[1:])

    @cached_property
    def scores(self) -> pd.DataFrame:
        """Each penalty's cross-validated score, its SE, and how many slopes are not 0."""
        if self.comparison is None:
            raise InputError(f"{self.model} was given its penalty, so it scored no others.")
        columns = {"score": self.comparison.scores, "se": self.comparison.standard_errors}
        return pd.DataFrame(columns | {"slopes": self.path.ne(0).sum(axis=1)}, self.path.index)

    def parts(self) -> list[Part]:
        parts: list[Part] = [f"{self.model} fitted to {rows_used(self.sample)}", self.table]
        if self.comparison is not None:
            rule = "the one-SE rule on the" if self.model.rule == "one_se" else "the best"
            parts.append(
                f"Chose the penalty {self.penalty:.4g} from {len(self.comparison.score_of)}, by "
                f"{rule} cross-validated {self.comparison.metric.name}."
            )
        if self.model.is_lasso:
            parts.append(f"Kept {listing(self.selected) or 'no column'}.")
        return parts + list(self.cautions)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the path of each slope as the penalty grows, with the penalty in use marked.

        Parameters
        ----------
        $ax

        Returns
        -------
        $Axes
        """
        from coursekit.plots.shrinkage import path

        return path(self.path, self.penalty, ax)

    def plot_scores(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the cross-validated score at each penalty, and mark the best and one-SE choices.

        Parameters
        ----------
        $ax

        Returns
        -------
        $Axes
        """
        from coursekit.plots.shrinkage import scores

        table, comparison = self.scores, self.comparison
        assert comparison is not None
        marks = {"best": comparison.best, "one-SE rule": comparison.one_se}
        return scores(table, comparison.metric.name, marks, ax)
