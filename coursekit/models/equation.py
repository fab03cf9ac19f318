"""What a linear predictor needs for new rows, without the rows that it was fitted to."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from coursekit.errors import NotEstimable, listing
from coursekit.models.design import Design
from coursekit.models.sample import Array, complete_rows


def times(X: Array, beta: Array) -> Array:
    """Xβ, summed in one order for every row, so that equal rows get exactly equal predictions."""
    return np.einsum("ij,j->i", X, beta)


class Ties(NamedTuple):
    """How the aliased columns followed from the others, among the training rows."""

    kept: Array
    aliased: list[str]
    recipe: Any  # X[:, kept] @ recipe gave the aliased columns
    sizes: Any  # of those columns

    def checked(self, X: Array) -> Array:
        """The design of new rows, if the ties hold there too. If not, nothing can be predicted."""
        if not self.aliased:
            return X
        free, tied = X[:, self.kept], X[:, ~self.kept]
        scale = np.abs(free) @ np.abs(self.recipe) + self.sizes
        if (broken := (np.abs(free @ self.recipe - tied) > 1e-6 * scale).any(axis=0)).any():
            raise NotEstimable(
                f"The training rows cannot tell the effect of "
                f"{listing(np.array(self.aliased)[broken])} from that of other terms, and the "
                "rows to predict depend on it. Drop the term, or train on more rows."
            )
        return X


@dataclass(frozen=True, eq=False, repr=False)
class Equation:
    """A fit's coefficients and the coding of its columns."""

    design: Design
    beta: Array
    ties: Ties
    inverse_link: Callable[[Array], Array] | None

    def __repr__(self) -> str:
        return f"An equation for {self.design.formula.response.text}\n{self.coef.to_string()}"

    @property
    def coef(self) -> pd.Series:
        return pd.Series(
            np.where(self.ties.kept, self.beta, np.nan), self.design.names, name="coef"
        )

    def predict(self, data: pd.DataFrame) -> pd.Series:
        """Predict the response of new rows, as the fit does.

        Parameters
        ----------
        data : DataFrame
            The rows to predict. They need only the predictors.

        Returns
        -------
        Series
            The prediction for each row, or NaN where a predictor is missing.
        """
        rows = complete_rows(data, self.design.formula.predictors)[0]
        predicted = np.full(len(rows.source), np.nan)
        if len(rows):
            X = self.ties.checked(self.design.matrix(rows))
            eta = times(X, self.beta) + self.design.offset(rows)
            predicted[rows.positions] = self.inverse_link(eta) if self.inverse_link else eta
        return pd.Series(predicted, rows.source.index, name="predicted")
