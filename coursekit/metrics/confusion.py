"""The confusion matrix and the metrics read from it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from operator import attrgetter
from typing import Any

import numpy as np
import pandas as pd

from coursekit.docstrings import documented
from coursekit.errors import InputError, require_choice, require_level
from coursekit.metrics import several
from coursekit.metrics.class_confusion import count_classes
from coursekit.metrics.limits import Limits, balanced_limits, share_limits, with_limits
from coursekit.metrics.metric import (
    Array,
    Metric,
    Total,
    are_chances,
    are_several,
    paired,
    paired_classes,
    ratio,
)
from coursekit.metrics.names import usual_name
from coursekit.report import Axes, Part, Report


@dataclass(frozen=True, repr=False)
class Confusion(Report):
    """True and false positives and negatives: four counts, or four arrays of counts."""

    tp: Any
    fp: Any
    fn: Any
    tn: Any

    @property
    def n(self) -> Any:
        return self.tp + self.fp + self.fn + self.tn

    @property
    def accuracy(self) -> Any:
        return ratio(self.tp + self.tn, self.n)

    @property
    def error_rate(self) -> Any:
        return ratio(self.fp + self.fn, self.n)

    @property
    def recall(self) -> Any:
        return ratio(self.tp, self.tp + self.fn)

    @property
    def specificity(self) -> Any:
        return ratio(self.tn, self.tn + self.fp)

    @property
    def precision(self) -> Any:
        return ratio(self.tp, self.tp + self.fp)

    @property
    def npv(self) -> Any:
        return ratio(self.tn, self.tn + self.fn)

    @property
    def f1(self) -> Any:
        return ratio(2 * self.tp, 2 * self.tp + self.fp + self.fn)

    @property
    def balanced_accuracy(self) -> Any:
        return (self.recall + self.specificity) / 2

    @property
    def table(self) -> pd.DataFrame:
        """Rows are what was observed; columns are what was predicted."""
        return pd.DataFrame(
            [[self.tp, self.fn], [self.fp, self.tn]],
            index=["observed event", "observed other"],
            columns=["predicted event", "predicted other"],
        )

    @property
    def scores(self) -> pd.Series:
        """Every metric that can be read from the matrix."""
        return pd.Series({name: float(getattr(self, name)) for name in RATES})

    def interval(self, metric: str | None = None, level: float = 0.95) -> Limits:
        """A confidence interval for one of the `.scores`, by Clopper and Pearson's exact method.

        It takes the rows to be independent. For rows in groups, use a fit's `.score(groups=...)`.

        Parameters
        ----------
        metric : str, optional
            The name of the score, such as "recall". The default is accuracy.
        $level

        Returns
        -------
        (float, float)
            The lower and the upper limit, or NaN if the score is undefined.
        """
        name = usual_name(str(getattr(metric, "name", metric) or "accuracy"))
        require_choice("rate", name, RATES)
        require_level(level)
        return rate_limits(self, name, level)

    def parts(self) -> list[Part]:
        scores = with_limits(self.scores.to_frame("score"), [self.interval(r) for r in RATES])
        return [f"Confusion matrix of {self.n:,} rows, with 95% intervals", self.table, scores]

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the four cells, shaded by their share of the observed class.

        Parameters
        ----------
        $ax

        Returns
        -------
        $Axes
        """
        from coursekit.plots.classification import confusion

        return confusion(self.table.to_numpy(), ax)


RATES = (
    *("accuracy", "error_rate", "recall", "specificity"),
    *("precision", "npv", "f1", "balanced_accuracy"),
)


def rate_limits(c: Confusion, name: str, level: float, inflation: float = 1) -> Limits:
    """Limits for a rate, from four counts or from the four counts of each group."""
    if name == "balanced_accuracy":
        return balanced_limits([(c.tp, c.tp + c.fn), (c.tn, c.tn + c.fp)], level, inflation)
    hits, misses = {
        "accuracy": (c.tp + c.tn, c.fp + c.fn),
        "error_rate": (c.fp + c.fn, c.tp + c.tn),
        "recall": (c.tp, c.fn),
        "specificity": (c.tn, c.fp),
        "precision": (c.tp, c.fp),
        "npv": (c.tn, c.fn),
        "f1": (c.tp, c.fp + c.fn),  # F1 is 2s / (1 + s) for this share s.
    }[name]
    low, high = share_limits(hits, hits + misses, level, inflation)
    return (2 * low / (1 + low), 2 * high / (1 + high)) if name == "f1" else (low, high)


def tally(y: Array, flagged: Array, total: Total, n: Any) -> Confusion:
    """Count the four kinds of row."""
    tp, events, flags = total(y * flagged), total(y), total(flagged)
    return Confusion(tp=tp, fp=flags - tp, fn=events - tp, tn=n - events - flags + tp)


@dataclass(frozen=True)
class FromCounts:
    """The summary of a metric that is a function of the confusion matrix."""

    rate: Callable[[Confusion], Any]
    is_mean: bool = False
    name: str | None = None  # if it is one of RATES

    def __call__(self, y: Array, flagged: Array, total: Total, n: Any) -> Any:
        return self.rate(tally(y, flagged, total, n))


def was_flagged(y: Array, flagged: Array) -> Array:
    return flagged.astype(float)


def from_counts(name: str, summary: FromCounts, greater_is_better: bool, most: float = 1) -> Metric:
    """A metric that is read from the confusion matrix. The "loss" marks the flagged rows."""
    return Metric(
        name,
        loss=was_flagged,
        summary=summary,
        greater_is_better=greater_is_better,
        needs="class",
        bounds=(0, most),
    )


def _rate(name: str, is_mean: bool = False, greater_is_better: bool = True) -> Metric:
    metric = from_counts(name, FromCounts(attrgetter(name), is_mean, name), greater_is_better)
    return replace(metric, for_several=getattr(several, name, None))


accuracy = _rate("accuracy", is_mean=True)
error_rate = _rate("error_rate", is_mean=True, greater_is_better=False)
balanced_accuracy = _rate("balanced_accuracy")
recall = _rate("recall")
specificity = _rate("specificity")
precision = _rate("precision")
npv = _rate("npv")
f1 = _rate("f1")


def cost(false_positive: float, false_negative: float) -> Metric:
    """The mean cost per row, from the prices of a false alarm and of a miss.

    cost = (false_positive × FP + false_negative × FN) / n. With calibrated probabilities the
    cheapest cut-off is false_positive / (false_positive + false_negative).

    Parameters
    ----------
    false_positive : float
        The price of a false alarm.
    false_negative : float
        The price of missing an event.

    Returns
    -------
    Metric
        A metric called "cost", for which lower is better.

    References
    ----------
    Elkan (2001).

    Examples
    --------
    >>> ck.cost(false_positive=1, false_negative=10)([0, 0, 1, 1], [0.1, 0.6, 0.4, 0.9])
    2.75
    """
    prices = (false_positive, false_negative)
    if not all(0 <= price < np.inf for price in prices) or not any(prices):
        raise InputError(f"The two prices must be 0 or more, and not both 0; got {prices}.")
    return from_counts("cost", FromCounts(partial(_mean_cost, *prices), True), False, max(prices))


def _mean_cost(false_positive: float, false_negative: float, c: Confusion) -> Any:
    return ratio(false_positive * c.fp + false_negative * c.fn, c.n)


@documented
def confusion_matrix(
    observed: Any, predicted: Any, cutoff: float = 0.5, event: object = None
) -> Any:
    """Count the rows by what happened and by what was predicted.

    Parameters
    ----------
    $observed
    predicted : array, Series or DataFrame
        The probability of the event in each row, or the predicted label. For three or more
        classes, give the labels or a column of probabilities for each class.
    $cutoff
    $event

    Returns
    -------
    Confusion or ClassConfusion
        The counts `.tp`, `.fp`, `.fn` and `.tn`, their `.table`, and the `.scores` read from it.
        Three or more classes have a `.table`, `.scores`, and the scores `.by_class`.

    References
    ----------
    Fawcett (2006).

    Examples
    --------
    >>> ck.confusion_matrix([0, 0, 1, 1], [0.1, 0.6, 0.7, 0.9]).table
                    predicted event  predicted other
    observed event                2                0
    observed other                1                1
    >>> three = ck.confusion_matrix(["a", "a", "b", "c"], ["a", "b", "b", "c"])
    >>> three.by_class["recall"].tolist()
    [0.5, 1.0, 1.0]
    """
    require_cutoff(cutoff)
    if event is None and not are_chances(observed, predicted) and are_several(observed, predicted):
        return count_classes(*paired_classes(observed, predicted))
    y, probability = paired(observed, predicted, True, event)
    return tally(y == 1, probability > cutoff, lambda marks: int(np.count_nonzero(marks)), len(y))


def sorted_by_class(y: Array, score: Array) -> tuple[Array, Array]:
    """The scores of the events, and those of the other rows, each in rising order."""
    is_event = y == 1
    events, others = score.compress(is_event), score.compress(~is_event)
    events.sort()
    others.sort()
    return events, others


def confusion_at(y: Array, probability: Array, cutoffs: Array) -> Confusion:
    """The confusion matrix at every cut-off, from one sort of each class."""
    events, others = sorted_by_class(y, probability)
    fn, tn = events.searchsorted(cutoffs, "right"), others.searchsorted(cutoffs, "right")
    return Confusion(tp=len(events) - fn, fp=len(others) - tn, fn=fn, tn=tn)


def require_cutoff(cutoff: Any, ndim: int = 0) -> None:
    """Refuse a cut-off, or with `ndim=1` a list of them, that is not a probability."""
    values = np.asarray(cutoff)
    are_numbers = values.size and values.ndim <= ndim and values.dtype.kind in "iuf"
    if not (are_numbers and all(0 <= value <= 1 for value in values.flat)):
        raise InputError(f"A cut-off is a probability from 0 to 1, such as 0.5; got {cutoff!r}.")
