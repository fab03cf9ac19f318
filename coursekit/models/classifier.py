"""What a fitted scikit-learn classifier predicts, as a column for each of our classes."""

from typing import Any

import numpy as np

from coursekit.columns import Classes, Several, positions_among
from coursekit.errors import InputError, listing
from coursekit.models.sample import Array


def probabilities(classifier: Any, X: Any, classes: Classes) -> Array:
    """The probability of the event, or of each of several classes. One never seen has 0."""
    given = np.asarray(classifier.predict_proba(X), dtype=float)
    placed = np.zeros((len(given), len(classes)))
    # Two spellings of one label, such as "Yes" and "yes", pool their probability.
    for place, column in zip(places(classifier.classes_, classes), given.T, strict=True):
        placed[:, place] += column
    return placed if isinstance(classes, Several) else placed[:, 1]


def votes(labels: Any, classes: Classes) -> Array:
    """Predicted labels as 0s and 1s. Being integers marks them as classes, not probabilities."""
    chosen = places(labels, classes)
    marks = chosen[:, None] == np.arange(len(classes)) if isinstance(classes, Several) else chosen
    return marks.astype(np.int8)


def places(labels: Any, classes: Classes) -> Array:
    """The number of each label's class. Two classes may also be given as 0 and 1 for the event."""
    found = positions_among(labels, classes)
    if found.min() < 0 and not isinstance(classes, Several):
        found = positions_among(labels, (0, 1))
    if found.min() < 0:
        raise InputError(
            f"The model predicts the classes {listing(dict.fromkeys(np.asarray(labels).tolist()))}"
            f", but the response has {listing(classes)}. Train it on the response as it is."
        )
    return found
