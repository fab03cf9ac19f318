"""Metrics that judge predicted probabilities without a cut-off."""

from dataclasses import replace

import numpy as np

from coursekit.metrics import several
from coursekit.metrics.confusion import sorted_by_class
from coursekit.metrics.metric import Array, Metric
from coursekit.metrics.regression import mse


def surprise(y: Array, probability: Array) -> Array:
    """Minus the log of the probability given to what happened, kept finite."""
    return -np.log(np.maximum(np.where(y == 1, probability, 1 - probability), np.finfo(float).eps))


def concordance(y: Array, score: Array) -> float:
    """The chance that an event outscores a non-event, a tie counting half."""
    events, others = sorted_by_class(y, score)
    if not len(events) or not len(others):
        return np.nan
    beaten = others.searchsorted(events, "left") + others.searchsorted(events, "right")
    return float(beaten.sum() / (2 * len(events) * len(others)))


def mean_concordance(y: Array, p: Array) -> float:
    """The AUC of each class against the rest, averaged over the classes present."""
    return float(np.mean([concordance(y == k, p[:, int(k)]) for k in np.unique(y)]))


brier = replace(mse, name="brier", needs="probability", bounds=(0, 1), for_several=several.brier)
log_loss = replace(several.log_loss, loss=surprise, several=False, for_several=several.log_loss)
# Each fold's model has its own scale, so pooling the folds would rank unlike with unlike.
auc = Metric(
    "auc",
    function=concordance,
    greater_is_better=True,
    needs="ranking",
    bounds=(0, 1),
    pooled=False,
    by_chance=0.5,
)
auc = replace(auc, for_several=replace(auc, function=mean_concordance, several=True))
