"""A model fitted to a sample: it predicts, classifies and scores new rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from coursekit.columns import Classes, coded_as, label_codes, named_column
from coursekit.errors import InputError
from coursekit.metrics.class_confusion import ClassConfusion, count_classes
from coursekit.metrics.confusion import Confusion, confusion_matrix
from coursekit.metrics.intervals import Tested
from coursekit.metrics.scores import Scores
from coursekit.models.model import required, usable_rows
from coursekit.models.pickling import without_unused_columns
from coursekit.models.sample import Array, Rows, Sample, complete_rows, rows_used
from coursekit.models.scoring import Metrics, choose_metrics, gives
from coursekit.report import Axes, Part, Report


@dataclass(frozen=True, eq=False, repr=False)
class Fitted(Report):
    """A model fitted to a sample."""

    model: Any
    sample: Sample

    def __getstate__(self) -> dict[str, Any]:
        return without_unused_columns(self)

    def predict_rows(self, rows: Rows) -> Array:
        """Predictions for usable rows. A classifier that gives only classes gives integers."""
        raise NotImplementedError

    def response_of(self, rows: Rows) -> Array:
        """The response of other rows, coded as that of the training rows was."""
        y, found = self.model.outcome(rows, self.sample.names)
        if found is None or self.sample.classes is None or found == self.sample.classes:
            return y
        return coded_as(self.sample.classes, found.of(y), "The response")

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
        usual = choose_metrics(None, [self.model], self.sample, [gives(predicted)])
        scores = {metric.name: metric.score(y, predicted, self.cutoff) for metric in usual}
        return pd.DataFrame({"on the training rows": scores})

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the response of the training rows against their predictions.

        For three or more classes, that is the confusion matrix.

        Parameters
        ----------
        $ax

        Returns
        -------
        $Axes
        """
        from coursekit.plots.residuals import observed

        y, predicted = self.sample.y, self.predict_rows(self.sample)
        if classes := self.sample.several:
            return count_classes(y, predicted, classes).plot(ax)
        return observed(y, predicted, ax)

    def new_rows(self, data: pd.DataFrame) -> Rows:
        """The rows of `data` that can be predicted."""
        return complete_rows(data, required(self.model, self.sample.names))[0]

    def predict(self, data: pd.DataFrame) -> Any:
        """Predict the response of new rows.

        Parameters
        ----------
        data : DataFrame
            The rows to predict. They need only the predictors.

        Returns
        -------
        Series or DataFrame
            The prediction for each row, or NaN where it lacks a predictor that the model needs. A
            classifier predicts the probability of the event. For three or more classes, it gives a
            DataFrame with the probability of each.
        """
        rows, classes = self.new_rows(data), self.sample.several
        index = rows.source.index
        predicted = np.full((len(index), len(classes)) if classes else len(index), np.nan)
        if len(rows):
            predicted[rows.positions] = self.predict_rows(rows)
        if classes:
            return pd.DataFrame(predicted, index, list(classes), copy=False)
        return pd.Series(predicted, index, name="predicted", copy=False)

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
            other label. Of three or more classes it is the most probable. It is missing where
            there is no prediction.
        """
        classes, predicted = self._classes(), self.predict(data)
        p = predicted.to_numpy().reshape(len(predicted), len(classes) if self.sample.several else 1)
        chosen = p.argmax(axis=1) if self.sample.several else p[:, 0] > self.cutoff
        classified = pd.Series(classes.of(chosen), predicted.index, name="classified")
        return classified.where(~np.isnan(p[:, 0]))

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
        tested = self._test_on(data, groups)
        chosen = choose_metrics(metrics, [self.model], self.sample, [gives(tested.predicted)])
        return Scores.of(tested, chosen)

    def confusion(self, data: pd.DataFrame) -> Confusion | ClassConfusion:
        """Count the right and the wrong classifications of some rows, at the model's cut-off.

        Parameters
        ----------
        data : DataFrame
            The rows to judge the fit on, such as a test set, with their response.

        Returns
        -------
        Confusion or ClassConfusion
            The counts, their `.table`, and the `.scores` that are read from it.
        """
        self._classes()
        tested = self._test_on(data)
        if classes := self.sample.several:
            return count_classes(tested.y, tested.predicted, classes)
        return confusion_matrix(tested.y, tested.predicted, self.cutoff)

    def _test_on(self, data: pd.DataFrame, groups: str | None = None) -> Tested:
        rows = usable_rows([self.model], data, self.sample.names)
        y, codes = self.response_of(rows), None
        if groups is not None:
            labels = named_column(rows.source, groups).take(rows.positions)
            codes = label_codes(labels, f"The group {groups!r}")
        return Tested(y, self.predict_rows(rows), self.cutoff, codes)

    def _classes(self) -> Classes:
        if self.sample.classes is None:
            raise InputError(f"{self.model} predicts numbers, not classes. Use predict or score.")
        return self.sample.classes
