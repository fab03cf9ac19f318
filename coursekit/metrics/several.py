"""Metrics for three or more classes. Here y numbers the classes, and p has a column for each."""

from typing import Any

import numpy as np

from coursekit.metrics.metric import Array, Metric, Total, ratio


def given_to_observed(y: Array, p: Array) -> Array:
    """The probability that each row gave to the class that it turned out to have."""
    return p[..., np.arange(len(y)), y.astype(int)]


def is_right(y: Array, chosen: Array) -> Array:
    return (chosen == y).astype(float)


def is_wrong(y: Array, chosen: Array) -> Array:
    return (chosen != y).astype(float)


def mean_recall(y: Array, right: Array, total: Total, n: Any) -> Any:
    """The share of each class that is classified rightly, averaged over the classes present."""
    recalls = np.array(
        [ratio(total(right * (y == k)), total(1.0 * (y == k))) for k in np.unique(y)]
    )
    return ratio(np.nansum(recalls, axis=0), (~np.isnan(recalls)).sum(axis=0))


def squared_distance(y: Array, p: Array) -> Array:
    """Σₖ (pₖ − [y = k])², which runs from 0 to 2."""
    return np.maximum((p**2).sum(axis=-1) - 2 * given_to_observed(y, p) + 1, 0)


def surprise_at_class(y: Array, p: Array) -> Array:
    return -np.log(np.maximum(given_to_observed(y, p), np.finfo(float).eps))


def _of_classes(name: str, loss: Any, **more: Any) -> Metric:
    return Metric(name, loss, needs="class", bounds=(0, 1), several=True, **more)


accuracy = _of_classes("accuracy", is_right, greater_is_better=True)
error_rate = _of_classes("error_rate", is_wrong)
balanced_accuracy = _of_classes(
    "balanced_accuracy", is_right, greater_is_better=True, summary=mean_recall
)
brier = Metric("brier", squared_distance, needs="probability", bounds=(0, 2), several=True)
log_loss = Metric(
    "log_loss", surprise_at_class, needs="probability", bounds=(0, np.inf), several=True
)
