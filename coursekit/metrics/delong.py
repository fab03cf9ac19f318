"""How much an AUC varies from one test set to the next, by DeLong's method.

An event's placement is the share of the other rows that it outscores, and another row's is the
share of the events that outscore it. The AUC is the mean of either set of placements, so it has a
variance as a mean does.

Source: DeLong, DeLong and Clarke-Pearson (1988).
"""

import numpy as np

from coursekit.errors import NotEstimable

Array = np.ndarray


def placements(y: Array, score: Array) -> Array:
    """Each row's placement among the rows of the other class, a tie counting half."""
    _, rank = np.unique(score, return_inverse=True)
    events, others = np.bincount(rank, y), np.bincount(rank, 1 - y)
    others_below = (others.cumsum() - others / 2) / others.sum()
    events_above = 1 - (events.cumsum() - events / 2) / events.sum()
    return np.where(y == 1, others_below[rank], events_above[rank])


def deviations(y: Array, score: Array) -> tuple[float, Array]:
    """The AUC, and each row's part in its error. Several classes each stand against the rest."""
    if score.ndim == 2:
        each = [deviations(1.0 * (y == k), score[:, int(k)]) for k in np.unique(y)]
        aucs, parts = zip(*each, strict=True)
        return float(np.mean(aucs)), np.mean(parts, axis=0)
    placed, is_event = placements(y, score), y == 1
    auc = placed[is_event].mean()
    return auc, (placed - auc) / np.where(is_event, is_event.sum(), (~is_event).sum())


def delong(y: Array, scores: list[Array], groups: Array | None = None) -> tuple[Array, Array]:
    """The AUC of each set of scores for the same outcomes, and their covariance matrix.

    Rows of one group, numbered 0, 1, 2, ..., are not independent, so their parts are added first.
    """
    alike = np.bincount(y.astype(int))[y.astype(int)]  # the size of each row's class
    if not 2 <= alike.min() < len(y):
        raise NotEstimable("The uncertainty of an AUC needs two or more rows of each class.")
    aucs, parts = map(np.array, zip(*(deviations(y, score) for score in scores), strict=True))
    if groups is None:
        return aucs, (parts * alike / (alike - 1)) @ parts.T
    parts = np.array([np.bincount(groups, part) for part in parts])
    count = parts.shape[1]
    if count < 2:
        raise NotEstimable("The uncertainty of an AUC needs two or more groups.")
    return aucs, count / (count - 1) * parts @ parts.T
