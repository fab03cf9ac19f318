"""A column as the library uses it: numbers, labels, or the classes of an outcome."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise
from typing import Any, Self

import numpy as np
import pandas as pd

from coursekit.errors import InputError, listing, require_choice, warn

Column = Any  # a float array or a pandas Categorical

LABELLED = (pd.Series, pd.DataFrame)
MAX_CLASSES = 1_000


class Classes(tuple):
    """The labels that 0 and 1 stand for."""

    def __new__(cls, *labels: Any) -> Self:
        return super().__new__(cls, labels)

    def __getnewargs__(self) -> tuple:
        return tuple(self)

    @property
    def other(self) -> Any:
        return self[0]

    @property
    def event(self) -> Any:
        return self[1]

    def of(self, codes: np.ndarray) -> np.ndarray:
        """The labels that these numbers stand for."""
        return pd.Index(list(self)).to_numpy()[codes.astype(int)]


class Several(Classes):
    """Three or more labels, in sorted order, that 0, 1, 2, ... stand for. None is the event."""


def as_pandas(data: Any) -> Any:
    """A table or a column of polars as one of pandas. Anything else is left as it is."""
    if not is_polars(data):
        return data
    import narwhals as nw

    data = nw.from_native(data, allow_series=True)
    return (data.collect() if isinstance(data, nw.LazyFrame) else data).to_pandas()


def is_polars(data: object) -> bool:
    """Whether this is a polars table or column, found without loading polars."""
    kind = type(data)
    is_data = kind.__name__ in ("DataFrame", "LazyFrame", "Series")
    return is_data and kind.__module__.startswith("polars.")


def require_frame(data: object, name: str = "data") -> pd.DataFrame:
    """The table as a pandas DataFrame. Anything but a table is refused."""
    if not isinstance(frame := as_pandas(data), pd.DataFrame):
        raise InputError(
            f"{name} must be a pandas DataFrame, or a polars one; got {type(data).__name__}. "
            "Use pd.DataFrame({'x': [...]}), or ck.read_table(path) for a file."
        )
    return frame


def named_column(data: pd.DataFrame, name: str) -> pd.Series:
    """The one column called `name`."""
    if not isinstance(name, str | int):
        raise InputError(f"Give the name of a column; got a {type(name).__name__}.")
    if (column := data.get(name)) is None:
        require_choice("column", name, list(data.columns))
    if isinstance(column, pd.DataFrame):
        raise InputError(f"More than one column is called {name!r}. Rename one of them.")
    return column


def in_order_of(data: Any, column: Any, what: str) -> Any:
    """The column, with its rows matched to those of the data by label if both have an index."""
    if not (isinstance(data, LABELLED) and isinstance(column, LABELLED)):
        return column
    if column.index.equals(data.index):
        return column
    if not (column.index.is_unique and data.index.isin(column.index).all()):
        raise InputError(
            f"{what} has other row labels than the data, so its rows cannot be matched. Give both "
            "the same index, or use .to_numpy() to match them by position."
        )
    return column.reindex(data.index)


def require_same_order(**columns: Any) -> None:
    """Refuse columns that are about to be paired by position, if their row labels say otherwise."""
    labelled = [(k, c.index) for k, c in columns.items() if isinstance(c, LABELLED)]
    for (one, first), (other, second) in pairwise(labelled):
        if len(first) != len(second) or first.equals(second):
            continue
        shared = first.to_flat_index().isin(second.to_flat_index())
        # The labels 0, 1, 2, ... that pandas gives by default may be no more than positions.
        by_default = any(index.equals(pd.RangeIndex(len(index))) for index in (first, second))
        if (shared.all() and first.nunique() == second.nunique()) or (
            shared.any() and not by_default
        ):
            raise InputError(
                f"{one} and {other} have their rows in different orders. Line them up with "
                f"{other}.loc[{one}.index], or use .to_numpy() to pair them by position."
            )


def row_labels(labels: Any, what: str, data: Any) -> np.ndarray:
    """A label for each row of the data, given as the name of a column or as the labels."""
    if isinstance(labels, str) and isinstance(data, pd.DataFrame):
        labels = named_column(data, labels)
    labels = in_order_of(data, labels, what)
    if np.shape(labels) != (len(data),):
        raise InputError(f"{what} must name a column of a DataFrame, or give a label for each row.")
    return np.asarray(labels)


def as_column(values: Any) -> Column:
    """Numbers and booleans as floats; anything else as labels, without stray spaces."""
    if not isinstance(values, pd.Series):
        values = pd.Series(as_pandas(values))
    if values.dtype == object:
        is_decimal = pd.api.types.infer_dtype(values) == "decimal"  # as databases give numbers
        values = values.astype(float) if is_decimal else values.convert_dtypes()
    if values.dtype.kind in "biuf":
        return values.to_numpy(dtype=float)
    if values.dtype.kind in "mM":
        raise InputError(
            f"Column {values.name!r} holds dates or durations. Turn it into a number, such as "
            "days since the first date, or into labels, such as the month."
        )
    return as_labels(values)


def as_labels(values: pd.Series) -> pd.Categorical:
    """Labels in sorted or categorical order. A blank one is missing."""
    by_category = isinstance(values.dtype, pd.CategoricalDtype)
    codes, found = pd.factorize(values.array, sort=by_category)
    tidy = [label.strip() if isinstance(label, str) else label for label in found.tolist()]
    levels = [label for label in dict.fromkeys(tidy) if label != ""]
    if not by_category:
        levels.sort(key=_in_order)
    position = {label: code for code, label in enumerate(levels)}
    recode = np.array([*(position.get(label, -1) for label in tidy), -1])
    return pd.Categorical.from_codes(recode[codes], dtype=_with_levels(*levels), validate=False)


@lru_cache(maxsize=32, typed=True)  # On a small sample, making one takes longer than the fit.
def _with_levels(*levels: Any) -> pd.CategoricalDtype:
    return pd.CategoricalDtype(list(levels))


def index_of(names: Iterable[str]) -> pd.Index:
    """Labels for a table of results. On a small sample, making them anew is much of the work."""
    return _index(*names).copy()


@lru_cache(maxsize=64, typed=True)
def _index(*names: str) -> pd.Index:
    return pd.Index(names)


def is_missing(column: Column) -> np.ndarray:
    """Which rows have no value."""
    return np.isnan(column) if isinstance(column, np.ndarray) else column.codes < 0


def label_codes(values: Any, what: str) -> np.ndarray:
    """Number the labels 0, 1, 2, ... in order of first appearance."""
    if np.ndim(values) > 1 and np.shape(values)[1] > 1:
        raise InputError(f"{what} must be one column; got {np.shape(values)[1]:,}.")
    series = values if isinstance(values, pd.Series) else pd.Series(np.asarray(values).ravel())
    tidy = series if series.dtype.kind in "biufmM" else as_labels(series)
    codes = pd.factorize(tidy)[0]
    if (codes < 0).any():
        raise InputError(
            f"{what} is missing in {(codes < 0).sum():,} rows. Fill it in or drop those rows."
        )
    return codes


def class_codes(values: Any, what: str) -> np.ndarray:
    """Like `label_codes`, but letter case makes no new class."""
    codes, values = label_codes(values, what), np.asarray(values).ravel()
    if values.dtype.kind in "biuf":  # A number has only one spelling.
        return codes
    labels = values[np.unique(codes, return_index=True)[1]]
    return pd.factorize(np.array([_plain(label) for label in labels], dtype=object))[0][codes]


def _plain(label: object) -> object:
    """What a label means, however it is spelt: ' Yes' is 'yes', and '1' and 'TRUE' are 1."""
    text = str(label).strip().casefold()
    try:
        return float({"true": "1", "false": "0"}.get(text, text)) if text != "nan" else text
    except ValueError:
        return text


def is_binary(column: Column) -> bool:
    """Whether a column holds nothing but 0 and 1."""
    return isinstance(column, np.ndarray) and not np.count_nonzero((column != 0) & (column != 1))


def as_outcome(column: Column, event: object, name: str) -> tuple[np.ndarray, Classes]:
    """Code the event as 1 and the other class as 0. Only 0/1 and booleans need no `event`."""
    if event is None and is_binary(column):
        return column, Classes(0, 1)
    codes, labels = _distinct(column)
    meanings = [_plain(label) for label in labels]
    classes = dict(zip(reversed(meanings), reversed(labels), strict=True))
    shown = listing(sorted(classes.values(), key=str))
    if len(classes) > 2:
        raise InputError(
            f"{name} must have two classes, but has {len(classes):,}: {shown}. "
            "Merge them into two; or, with no event=, use ck.Estimator with a classifier."
        )
    if event is None and not set(classes) <= {0, 1}:
        raise InputError(f"{name} has the labels {shown}. Say which to predict with event=.")
    wanted = 1 if event is None else _plain(event)
    if wanted not in classes and len(classes) == 2:
        raise InputError(f"event={event!r} is not a label of {name}. Choose from {shown}.")
    other = next((label for meaning, label in classes.items() if meaning != wanted), None)
    y = np.array([meaning == wanted for meaning in meanings], dtype=float)[codes]
    return y, Classes(other, classes.get(wanted, event))


def as_classes(column: Column, event: object, name: str) -> tuple[np.ndarray, Classes]:
    """Code two classes as `as_outcome` does, and three or more as 0, 1, 2, ..."""
    labels = _distinct(column)[1]
    spellings = {_plain(label): label for label in reversed(labels)}
    if len(spellings) <= 2 or event is not None:
        return as_outcome(column, event, name)
    if len(spellings) > MAX_CLASSES or any(isinstance(label, float) for label in labels):
        raise InputError(
            f"{name} has {len(spellings):,} different values, such as {listing(labels[:3])}. "
            f"Classes are labels or whole numbers, {MAX_CLASSES:,} at most. Use a regression model."
        )
    if respelt := [label for label in labels if label != spellings[_plain(label)]]:
        kept = [spellings[_plain(label)] for label in respelt]
        warn(
            f"In {name}, {listing(respelt)} is taken for {listing(kept)}. If it is not, rename it."
        )
    classes = Several(*sorted(spellings.values(), key=_in_order))
    return coded_as(classes, column, name), classes


def coded_as(classes: Classes, column: Column, name: str) -> np.ndarray:
    """The number of each row's class, among classes that are known already."""
    codes = positions_among(column, classes)
    if codes.min() < 0:
        raise InputError(
            f"{name} has the class {listing(_distinct(column[codes < 0])[1])}, but the predictions "
            f"are for {listing(classes)}. Correct or drop those rows."
        )
    return codes.astype(float)


def positions_among(values: Any, labels: tuple) -> np.ndarray:
    """Which of the labels each value is, however it is spelt, or −1 if it is none of them."""
    codes, found = _distinct(values)
    position = {_plain(label): k for k, label in enumerate(labels)}
    return np.array([*(position.get(_plain(label), -1) for label in found), -1])[codes]


def _distinct(values: Any) -> tuple[np.ndarray, list]:
    """Each row's code, and the labels that the codes point to, with 2.0 written as 2."""
    codes, found = pd.factorize(values)
    return codes, [int(v) if isinstance(v, float) and v.is_integer() else v for v in found.tolist()]


def _in_order(label: Any) -> tuple:
    return isinstance(label, str), label
