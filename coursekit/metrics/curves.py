"""ROC and precision-recall curves: a classifier at every cut-off at once."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from coursekit.columns import index_of
from coursekit.docstrings import documented
from coursekit.errors import InputError, require_choice, require_level
from coursekit.metrics.confusion import Confusion, confusion_at
from coursekit.metrics.limits import Limits, auc_limits, delong_limits
from coursekit.metrics.metric import Array, paired
from coursekit.report import Axes, Part, Report


@dataclass(frozen=True, repr=False)
class CutoffCurve(Report):
    """A `.table` with a row for each cut-off, and the `.area` under the curve."""

    table: pd.DataFrame
    area: float


@dataclass(frozen=True, repr=False)
class RocCurve(CutoffCurve):
    """`.table` has a row for each cut-off, and `.area` is the AUC."""

    y: Array
    scores: Array

    def interval(self, level: float = 0.95, *, method: str = "auto") -> Limits:
        """A confidence interval for the AUC.

        Parameters
        ----------
        $level
        method : {"auto", "delong"}
            "delong" is AUC ± z × SE, as in R's pROC, which is far too short near an AUC of 1.
            "auto" uses the same SE, but is skewed, and allows for a badly ranked row that the test
            set happened to lack.

        Returns
        -------
        (float, float)
            The lower and the upper limit. They need two or more rows of each class.
        """
        require_level(level)
        require_choice("method", method, ("auto", "delong"))
        if method == "delong":
            return delong_limits(self.y, self.scores, level)
        return auc_limits(self.y, self.scores, None, level)

    def parts(self) -> list[Part]:
        low, high = self.interval()
        interval = "" if np.isnan(low) else f" (95% interval {low:.4f} to {high:.4f})"
        return [f"ROC curve, area {self.area:.4f}{interval}", self.table]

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


class PrecisionRecallCurve(CutoffCurve):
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
        Its `.table` has a row for each cut-off, and its `.area` is the AUC, with an `.interval()`.

    References
    ----------
    Fawcett (2006).

    Examples
    --------
    >>> ck.roc_curve([0, 0, 1, 1], [0.1, 0.6, 0.4, 0.9]).area
    0.75
    """
    y, scores = paired(observed, probability, True, event)
    cutoffs, counts = _sweep(y, scores)
    false_alarms, recall = 1 - counts.specificity, counts.recall
    names = index_of(["cutoff", "false_positive_rate", "recall"])
    table = pd.DataFrame(np.array([cutoffs, false_alarms, recall]).T, columns=names, copy=False)
    return RocCurve(table, float(np.trapezoid(recall, false_alarms)), y.copy(), scores.copy())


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
    cutoffs, counts = _sweep(*paired(observed, probability, True, event))
    recall, precision = counts.recall, counts.precision[1:]
    table = pd.DataFrame({"cutoff": cutoffs[1:], "recall": recall[1:], "precision": precision})
    return PrecisionRecallCurve(table, float(np.diff(recall) @ precision))


def _sweep(y: Array, scores: Array) -> tuple[Array, Confusion]:
    """Lower the cut-off from flagging no row to flagging all."""
    if y.min() == y.max():
        raise InputError("The curve needs rows of both classes, but only one was observed.")
    cutoffs = np.append(np.unique(scores)[::-1], -np.inf)
    return cutoffs, confusion_at(y, scores, cutoffs)
