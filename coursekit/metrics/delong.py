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


def delong(y: Array, scores: list[Array], groups: Array | None = None) -> tuple[Array, Array]:
    """The AUC of each set of scores for the same 0/1 outcomes, and their covariance matrix.

    Rows of one group, numbered 0, 1, 2, ..., are not independent, so their parts are added first.
    """
    is_event = y == 1
    alike = np.where(is_event, is_event.sum(), (~is_event).sum())  # the size of each row's class
    if not 2 <= is_event.sum() <= len(y) - 2:
        raise NotEstimable("The uncertainty of an AUC needs two or more rows of each class.")
    placed = np.array([placements(y, score) for score in scores])
    aucs = placed[:, is_event].mean(axis=1)
    parts = (placed - aucs[:, None]) / alike
    if groups is None:
        return aucs, (parts * alike / (alike - 1)) @ parts.T
    parts = np.array([np.bincount(groups, part) for part in parts])
    count = parts.shape[1]
    if count < 2:
        raise NotEstimable("The uncertainty of an AUC needs two or more groups.")
    return aucs, count / (count - 1) * parts @ parts.T
