"""Which new rows lie where there are no data."""

import numpy as np
import pandas as pd

from coursekit.columns import Column
from coursekit.errors import listing
from coursekit.report import number
from coursekit.splitters.batches import Array

MARGIN = 1.5  # times the greatest squared distance in the data; an ordinary new row may pass 1


def find_outside(columns: dict[str, Column], n: int, labels: pd.Index) -> tuple[Array, list[str]]:
    """Mark the new rows, which follow the n rows of the data, and say why each is outside.

    A row is outside if a value is past the range of its column, or if its values are each ordinary
    but lie much farther from the centre, taken together, than those of any row of the data.
    """
    numeric = {
        name: x
        for name, x in columns.items()
        if isinstance(x, np.ndarray) and np.isfinite(x[:n]).any()
    }
    outside, reasons = np.zeros(len(labels), dtype=bool), []
    for name, x in numeric.items():
        low, high = np.nanmin(x[:n]), np.nanmax(x[:n])
        if (past := (x[n:] < low) | (x[n:] > high)).any():
            outside |= past
            reasons.append(f"{name} runs only from {number(low)} to {number(high)}")
    complete = [x for x in numeric.values() if np.isfinite(x).all() and np.ptp(x[:n]) > 0]
    if 1 < len(complete) < n / 5:
        distance = squared_distances(np.column_stack(complete), n)
        if (unusual := (distance[n:] > MARGIN * distance[:n].max()) & ~outside).any():
            outside |= unusual
            reasons.append("no row has such a combination of values")
    if not outside.any():
        return outside, []
    rows = "row lies" if outside.sum() == 1 else "rows lie"
    return outside, [
        f"{outside.sum():,} new {rows} outside the data ({listing(labels[outside], 5)}): "
        f"{'; '.join(reasons[:3])}. There the intervals take on trust that the model still holds."
    ]


def squared_distances(X: Array, n: int) -> Array:
    """Mahalanobis's, of every row from the centre of the first n."""
    Z = (X - X[:n].mean(axis=0)) / X[:n].std(axis=0)
    correlation = Z[:n].T @ Z[:n] / n + 1e-8 * np.eye(Z.shape[1])
    return np.vecdot(Z @ np.linalg.inv(correlation), Z)
