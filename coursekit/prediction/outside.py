"""The new rows beside the data, and which of them lie where there are no data."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from coursekit.columns import Column, as_column, named_column
from coursekit.errors import listing
from coursekit.models.sample import Rows
from coursekit.report import number
from coursekit.splitters.batches import Array

DAY = pd.Timedelta(days=1)
MARGIN = 1.5  # times the greatest squared distance in the data; an ordinary new row may pass 1


@dataclass(frozen=True, eq=False)
class Predictors:
    """Some columns of the data and of the new rows. Nothing is worked out until it is needed."""

    old: Rows
    new: Rows
    names: list[str]

    @cached_property
    def columns(self) -> dict[str, Column]:
        """Each column over the rows of the data and then over the new rows, coded alike."""
        return {name: _joined(*_pair(self.old, self.new, name)) for name in self.names}

    @cached_property
    def outside(self) -> tuple[Array, list[str]]:
        return find_outside(self.columns, len(self.old), self.new.index)


def _pair(old: Rows, new: Rows, name: str) -> tuple[Column, Column]:
    if name in old.columns and name in new.columns:
        return old.columns[name], new.columns[name]
    first, second = named_column(old.data, name), named_column(new.data, name)
    if first.dtype.kind in "mM":  # Only a pipeline can use a date. It is made a number of days.
        kind, start = first.dtype, first.min()
        first, second = ((pd.Series(dates, dtype=kind) - start) / DAY for dates in (first, second))
    return as_column(first), as_column(second)


def _joined(first: Column, second: Column) -> Column:
    if isinstance(first, np.ndarray) and isinstance(second, np.ndarray):
        return np.concatenate([first, second])
    labels = pd.Categorical(first)
    codes = labels.categories.get_indexer(np.asarray(second))
    return pd.Categorical.from_codes(np.concatenate([labels.codes, codes]), labels.categories)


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
