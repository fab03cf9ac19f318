"""Answers as JSON. Nothing but numbers, text and containers of them leaves a student's process."""

from collections.abc import Iterator, Mapping, Set, ValuesView
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from coursekit.course.exercises.answers import Wrong, expect

MOST_VALUES = 1_000_000


class Blank(Exception):
    """The question has not been answered."""


def encode(value: Any) -> Any:
    """A value that JSON can hold. Tuples, sets and generators become lists."""
    match value:
        case _ if value is ...:
            raise Blank
        case np.datetime64() | pd.Timestamp() | pd.Interval():
            return str(value)
        case np.floating():  # The `item` of a long double is a long double.
            return float(value)
        case np.generic():
            return encode(value.item())
        case None | bool() | int() | float() | str():
            return value
        case _ if value is pd.NA:
            return float("nan")
        case Real() | Decimal():
            return float(value)
        case pd.DataFrame():
            columns = [encode(column.to_numpy()) for _, column in value.items()]
            return {"frame": [columns, encode(value.columns), encode(value.index)]}
        case pd.Series():
            return {"series": [encode(value.to_numpy()), encode(value.index)]}
        case pd.Index() | pd.api.extensions.ExtensionArray():
            return encode(value.to_numpy())
        case np.ndarray():
            expect(value.size <= MOST_VALUES, f"The answer holds over {MOST_VALUES:,} values.")
            is_numeric = value.dtype.kind in "biuf"
            plain = (value.astype(float) if value.dtype.kind == "f" else value).tolist()
            items = plain if is_numeric else encode(plain)
            return {"array": [items, value.dtype.kind]}
        case Mapping():
            return {"dict": [[encode(key), encode(item)] for key, item in value.items()]}
        case list() | tuple() | range() | Set() | ValuesView() | Iterator():
            return [encode(item) for item in value]
    raise Wrong(f"The answer is a {type(value).__name__}. Give numbers, text, an array or a table.")


def decode(plain: Any) -> Any:
    """The value that `encode` was given."""
    match plain:
        case list():
            return [decode(item) for item in plain]
        case {"array": [items, kind]}:
            dtype = {"b": bool, "i": int, "u": int, "f": float}.get(kind, object)
            return np.array(items, dtype)[()]
        case {"series": [values, index]}:
            return pd.Series(np.atleast_1d(decode(values)), index=_labels(index))
        case {"frame": [columns, names, index]}:
            # A forged scalar for a column would be repeated down the whole index.
            arrays = map(np.atleast_1d, decode(columns))
            frame = pd.DataFrame(dict(enumerate(arrays)), index=_labels(index))
            return frame.set_axis(_labels(names), axis="columns")
        case {"dict": pairs}:
            return {_label(decode(key)): decode(item) for key, item in pairs}
    return plain


def checksum(data: Any) -> float:
    """A total of the numbers in some data, by which to know them again."""
    match data:
        case Mapping() | pd.DataFrame():
            return sum(checksum(item) for _, item in data.items())
        case list() | tuple():
            return sum(map(checksum, data))
    array = np.asarray(data).ravel()
    if array.dtype.kind not in "biuf":
        return 0.0
    # The logarithm keeps one large number from drowning the rest, and the weights notice order.
    return float(np.nansum(np.log1p(np.abs(array.astype(float))) * np.linspace(1, 2, array.size)))


def _labels(plain: Any) -> pd.Index:
    return pd.Index([_label(label) for label in decode(plain).tolist()])


def _label(value: Any) -> Any:
    return tuple(value) if isinstance(value, list) else value
