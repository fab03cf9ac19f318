"""ROC and precision-recall curves: a classifier at every cut-off at once."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from coursekit.docstrings import documented
from coursekit.errors import InputError
from coursekit.metrics.confusion import Confusion, confusion_at
from coursekit.metrics.metric import paired
from coursekit.report import Axes, Part, Report


@dataclass(frozen=True, repr=False)
class Curve(Report):
    """A `.table` with a row for each cut-off, and the `.area` under the curve."""

    table: pd.DataFrame
    area: float


class RocCurve(Curve):
    """`.table` has a row for each cut-off, and `.area` is the AUC."""

    def parts(self) -> list[Part]:
        return [f"ROC curve, area {self.area:.4f}", self.table]

    def plot(self, ax: "Axes | None" = None, label: str | None = None) -> "Axes":
        """Draw recall against the false positive rate.

        Parameters
        ----------
        $ax
        label : str, optional
            The name of this curve in the legend.

        Returns
        -------
        $Axes
        """
        from coursekit.plots.classification import roc

        return roc(self.table, self.area, ax, label)


class PrecisionRecallCurve(Curve):
    """`.table` has a row for each cut-off, and `.area` is the average precision."""

    def parts(self) -> list[Part]:
        return [f"Precision-recall curve, average precision {self.area:.4f}", self.table]

    def plot(self, ax: "Axes | None" = None, label: str | None = None) -> "Axes":
        """Draw precision against recall.

        Parameters
        ----------
        $ax
        label : str, optional
            The name of this curve in the legend.

        Returns
        -------
        $Axes
        """
        from coursekit.plots.classification import precision_recall

        return precision_recall(self.table, self.area, ax, label)


@documented
def roc_curve(observed: Any, probability: Any, event: object = None) -> RocCurve:
    """Recall, TP / (TP + FN), against the false positive rate, FP / (FP + TN), at every cut-off.

    Parameters
    ----------
    $observed
    $probability
    $event

    Returns
    -------
    RocCurve
        Its `.table` has a row for each cut-off, and its `.area` is the AUC.

    References
    ----------
    Fawcett (2006).

    Examples
    --------
    >>> ck.roc_curve([0, 0, 1, 1], [0.1, 0.6, 0.4, 0.9]).area
    0.75
    """
    cutoffs, counts = _sweep(observed, probability, event)
    false_alarms, recall = 1 - counts.specificity, counts.recall
    table = pd.DataFrame({"cutoff": cutoffs, "false_positive_rate": false_alarms, "recall": recall})
    return RocCurve(table, float(np.trapezoid(recall, false_alarms)))


@documented
def precision_recall_curve(
    observed: Any, probability: Any, event: object = None
) -> PrecisionRecallCurve:
    """Precision, TP / (TP + FP), against recall at every cut-off.

    The area is Σ (recallₖ − recallₖ₋₁) × precisionₖ, since a straight line between two points
    of this curve promises more than can be had.

    Parameters
    ----------
    $observed
    $probability
    $event

    Returns
    -------
    PrecisionRecallCurve
        Its `.table` has a row for each cut-off, and its `.area` is the average precision.

    References
    ----------
    Davis and Goadrich (2006).

    Examples
    --------
    >>> round(ck.precision_recall_curve([0, 0, 1, 1], [0.1, 0.6, 0.4, 0.9]).area, 4)
    0.8333
    """
    cutoffs, counts = _sweep(observed, probability, event)
    recall, precision = counts.recall, counts.precision[1:]
    table = pd.DataFrame({"cutoff": cutoffs[1:], "recall": recall[1:], "precision": precision})
    return PrecisionRecallCurve(table, float(np.diff(recall) @ precision))


def _sweep(observed: Any, probability: Any, event: object) -> tuple[np.ndarray, Confusion]:
    """Lower the cut-off from flagging no row to flagging all."""
    y, scores = paired(observed, probability, True, event)
    if y.min() == y.max():
        raise InputError("The curve needs rows of both classes, but only one was observed.")
    cutoffs = np.append(np.unique(scores)[::-1], -np.inf)
    return cutoffs, confusion_at(y, scores, cutoffs)
