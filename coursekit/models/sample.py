"""The rows that a model works on: checked once, then cheap to resample."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from coursekit.columns import (
    Classes,
    Column,
    Several,
    as_column,
    is_missing,
    named_column,
    require_frame,
)

Array = np.ndarray


@dataclass(frozen=True, eq=False, repr=False)
class Rows:
    """Some rows of a user's table, with the columns in use at hand as arrays."""

    source: pd.DataFrame
    positions: Array  # in the source: labels may repeat, so they are never used to find a row
    columns: dict[str, Column]

    def __len__(self) -> int:
        return len(self.positions)

    @cached_property
    def data(self) -> pd.DataFrame:
        return self.source.take(self.positions)

    @cached_property
    def index(self) -> pd.Index:
        return self.source.index.take(self.positions)

    def take(self, rows: Array) -> Self:
        """These rows, which may repeat."""
        columns = {name: column[rows] for name, column in self.columns.items()}
        return replace(self, positions=self.positions[rows], columns=columns)


@dataclass(frozen=True, eq=False, repr=False)
class Sample(Rows):
    """Complete rows with their response. A classifier's is 1 for the event and 0 otherwise.

    Three or more classes are numbered from 0. The groups and the seed travel with the rows, so a
    model that tunes itself on a training set still keeps groups whole, and still gives one answer
    for one seed.
    """

    y: Array
    classes: Classes | None = None
    groups: Array | None = None
    names: tuple[str, ...] = ()  # what a dot in a formula stands for
    seed: int | None = None
    dropped: int = 0
    grouped_by: str | None = None  # the column that the groups came from
    basis: dict = field(default_factory=dict)  # means and knots to keep, not to learn afresh

    @property
    def several(self) -> Several | None:
        """The classes, if there are three or more. A prediction then has a column for each."""
        return self.classes if isinstance(self.classes, Several) else None

    def take(self, rows: Array) -> "Sample":
        groups = None if self.groups is None else pd.factorize(self.groups[rows], sort=True)[0]
        columns = {name: column[rows] for name, column in self.columns.items()}
        return replace(
            self, positions=self.positions[rows], columns=columns, y=self.y[rows], groups=groups
        )


def complete_rows(data: pd.DataFrame, names: Iterable[str]) -> tuple[Rows, list[str]]:
    """The rows that have a value in all these columns, and the columns that had gaps."""
    # Results are lazy, and must not see the user's later edits.
    data = require_frame(data).copy(deep=False)
    columns = {name: as_column(named_column(data, name)) for name in names}
    rows = Rows(data, np.arange(len(data)), columns)
    gaps = {name: gap for name, column in columns.items() if (gap := is_missing(column)).any()}
    if gaps:
        rows = rows.take(np.flatnonzero(~np.logical_or.reduce(list(gaps.values()))))
    return rows, list(gaps)


def rows_used(sample: Sample) -> str:
    """Such as '390 rows (2 dropped for missing values)'."""
    dropped = f" ({sample.dropped:,} dropped for missing values)" if sample.dropped else ""
    return f"{len(sample):,} rows{dropped}"
