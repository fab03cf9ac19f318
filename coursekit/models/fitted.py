"""A model fitted to a sample: it predicts, classifies and scores new rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from coursekit.columns import Classes, label_codes, named_column
from coursekit.errors import InputError
from coursekit.metrics.confusion import Confusion, confusion_matrix
from coursekit.metrics.intervals import Tested
from coursekit.metrics.scores import Scores
from coursekit.models.model import usable_rows
from coursekit.models.sample import Array, Rows, Sample, complete_rows, rows_used
from coursekit.models.scoring import Metrics, choose_metrics
from coursekit.report import Axes, Part, Report


@dataclass(frozen=True, eq=False, repr=False)
class Fitted(Report):
    """A model fitted to a sample."""

    model: Any
    sample: Sample

    def predict_rows(self, rows: Rows) -> Array:
        """Predictions for complete rows."""
        raise NotImplementedError

    @property
    def cutoff(self) -> float:
        """A classifier predicts the event where the probability is greater than this."""
        return getattr(self.model, "cutoff", 0.5)

    @property
    def separated(self) -> bool:
        """Whether the classes can be told apart so well that no finite estimate exists."""
        return False

    @property
    def cautions(self) -> list[str]:
        """What should be known about this fit before it is used."""
        return []

    def parts(self) -> list[Part]:
        return [f"{self.model} fitted to {rows_used(self.sample)}", self.table, *self.cautions]

    @property
    def table(self) -> pd.DataFrame:
        """The usual scores on the training rows, which flatter the fit."""
        y, predicted = self.sample.y, self.predict_rows(self.sample)
        usual = choose_metrics(None, [self.model], self.sample)
        scores = {metric.name: metric.score(y, predicted, self.cutoff) for metric in usual}
        return pd.DataFrame({"on the training rows": scores})

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the response of the training rows against their predictions.

        Parameters
        ----------
        $ax

        Returns
        -------
        $Axes
        """
        from coursekit.plots.residuals import observed

        return observed(self.sample.y, self.predict_rows(self.sample), ax)

    def new_rows(self, data: pd.DataFrame) -> Rows:
        """The rows of `data` that can be predicted."""
        return complete_rows(data, self.model.variables(self.sample.names)[1])[0]

    def predict(self, data: pd.DataFrame) -> pd.Series:
        """Predict the response of new rows.

        Parameters
        ----------
        data : DataFrame
            The rows to predict. They need only the predictors.

        Returns
        -------
        Series
            The prediction for each row, or NaN where a predictor is missing. A classifier predicts
            the probability of the event.
        """
        rows = self.new_rows(data)
        predicted = np.full(len(data), np.nan)
        if len(rows):
            predicted[rows.positions] = self.predict_rows(rows)
        return pd.Series(predicted, index=data.index, name="predicted", copy=False)

    def classify(self, data: pd.DataFrame) -> pd.Series:
        """Predict the class of new rows.

        Parameters
        ----------
        data : DataFrame
            The rows to predict. They need only the predictors.

        Returns
        -------
        Series
            The event's label where its probability is greater than the cut-off, and otherwise the
            other label. It is missing where a predictor is missing.
        """
        labels = np.array(self._classes())
        probability = self.predict(data)
        classified = pd.Series(labels[(probability > self.cutoff).to_numpy(int)], data.index)
        return classified.where(probability.notna()).rename("classified")

    def score(
        self, data: pd.DataFrame, metrics: Metrics = None, *, groups: str | None = None
    ) -> Scores:
        """Score the predictions for some rows against their response.

        Parameters
        ----------
        data : DataFrame
            The rows to judge the fit on, such as a test set, with their response.
        $metrics
        groups : str, optional
            The column that says which of these rows belong together. It widens the intervals.

        Returns
        -------
        Series
            The value of each metric, under its name. It prints with the 95% intervals, which are
            also in its `.table`, and its `.interval(metric, level)` gives any other.
        """
        chosen = choose_metrics(metrics, [self.model], self.sample)
        return Scores.of(self._test_on(data, groups), chosen)

    def confusion(self, data: pd.DataFrame) -> Confusion:
        """Count the right and the wrong classifications of some rows, at the model's cut-off.

        Parameters
        ----------
        data : DataFrame
            The rows to judge the fit on, such as a test set, with their response.

        Returns
        -------
        Confusion
            The four counts, their `.table`, and the `.scores` that are read from it.
        """
        self._classes()
        tested = self._test_on(data)
        return confusion_matrix(tested.y, tested.predicted, self.cutoff)

    def _test_on(self, data: pd.DataFrame, groups: str | None = None) -> Tested:
        rows = usable_rows([self.model], data, self.sample.names)
        y, codes = self.model.outcome(rows, self.sample.names)[0], None
        if groups is not None:
            labels = named_column(data, groups).take(rows.positions)
            codes = label_codes(labels, f"The group {groups!r}")
        return Tested(y, self.predict_rows(rows), self.cutoff, codes)

    def _classes(self) -> Classes:
        if self.sample.classes is None:
            raise InputError(f"{self.model} predicts numbers, not classes. Use predict or score.")
        return self.sample.classes
