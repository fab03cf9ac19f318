"""What our splitters share: scikit-learn's protocol, on top of batches."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from coursekit.columns import as_pandas, label_codes, require_same_order
from coursekit.docstrings import documented
from coursekit.errors import InputError
from coursekit.report import Axes
from coursekit.seeds import Seed, fixed
from coursekit.splitters.batches import Array, Batch
from coursekit.splitters.strata import strata_codes
from coursekit.splitters.times import require_time_order, time_codes

MAX_SPLITS = 1_000_000


@documented
class Splitter:
    """Yields the positions of training and test rows. Given groups, it keeps each one whole."""

    stratify = False  # whether the splits depend on the classes
    in_time = False  # whether they depend on the order of the rows or groups

    def batches(self, n: int, classes: Array | None, groups: Array | None) -> Iterator[Batch]:
        """The splits of `n` rows. Classes and groups are numbered 0, 1, 2, ..."""
        raise NotImplementedError

    def count(self, units: int | None) -> int:
        """The number of splits of so many rows, or groups if there are groups."""
        raise NotImplementedError

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[tuple[Array, Array]]:
        """Make the splits, as a scikit-learn splitter does.

        Parameters
        ----------
        X : DataFrame or array
            The rows to split.
        y : array or Series, optional
            The class of each row. A stratified splitter needs it.
        groups : array or Series, optional
            The group of each row. A group is never divided.

        Returns
        -------
        iterator of (array, array)
            The positions of the training rows and of the test rows, for each split in turn.
        """
        X, y, groups = map(as_pandas, (X, y, groups))
        n = np.shape(X)[0]
        for name, column in {"y": y, "groups": groups}.items():
            if column is not None and (isinstance(column, str) or len(column) != n):
                raise InputError(f"{name} must be a column with a value for each of the {n} rows.")
        y = y if self.stratify else None
        require_same_order(X=X, y=y, groups=groups)
        classes = None if y is None else strata_codes(y, "y", least=getattr(self, "k", 2))
        if self.in_time and groups is None:
            require_time_order(X)
        number = time_codes if self.in_time else label_codes
        codes = None if groups is None else number(groups, "groups")
        for batch in self.batches(n, classes, codes):
            yield from batch

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """Count the splits.

        Parameters
        ----------
        X : DataFrame or array, optional
            The rows to split. They are needed if the number of splits depends on them.
        y : array or Series, optional
            Not used. It is here because scikit-learn passes it.
        groups : array or Series, optional
            The group of each row. A group is never divided.

        Returns
        -------
        int
            The number of splits that `split` makes.
        """
        if groups is not None:
            return self.count(int(label_codes(groups, "groups").max()) + 1)
        return self.count(None if X is None else np.shape(X)[0])

    def plot(
        self, X: Any = 20, y: Any = None, groups: Any = None, ax: "Axes | None" = None
    ) -> "Axes":
        """Draw the splits, with a line for each split and a cell for each row.

        Parameters
        ----------
        X : DataFrame or int
            The table to split, or a number of rows.
        y : array or Series, optional
            The class of each row. A stratified splitter needs it.
        groups : array or Series, optional
            The group of each row. A group is never divided.
        $ax

        Returns
        -------
        $Axes
        """
        from coursekit.plots.splits import plot_splits

        return plot_splits(self, X, y, groups, ax=ax)


class RandomSplitter(Splitter):
    """With an `rng` it yields the same splits on every call; without, new ones."""

    rng: Seed

    def __post_init__(self) -> None:
        if self.rng is not None:
            object.__setattr__(self, "rng", fixed(self.rng))


def count_units(n: int, groups: Array | None) -> int:
    """The number of things to deal out: groups if there are any, else rows."""
    return n if groups is None else int(groups.max()) + 1


def require_units(splitter: object, needed: int, n: int, groups: Array | None) -> int:
    """The number of units, unless there are too few for every split to have some."""
    units = count_units(n, groups)
    if units < needed:
        kind = "rows" if groups is None else "groups"
        raise InputError(
            f"{splitter} needs at least {needed:,} {kind}, but there are {units:,}. "
            "Ask for fewer splits."
        )
    return units


def require_groups(splitter: object, groups: Array | None) -> None:
    if groups is None:
        raise InputError(f"{splitter} needs to know each row's group. Pass groups=.")
