"""A statistic may return several labelled numbers, and a resample may lack some of the labels."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from coursekit.errors import InputError, listing

Array = np.ndarray


def named(value: Any) -> tuple[pd.Index | None, Array]:
    """A statistic's value as a flat array, with a name for each entry if there are several."""
    if isinstance(value, pd.DataFrame):
        value = value.stack()
    elif isinstance(value, dict):
        value = pd.Series(value)
    elif hasattr(value, "pvalue") and hasattr(value, "statistic"):  # one of SciPy's tests
        value = value.statistic
    try:
        values = np.asarray(value, dtype=float)
    except (TypeError, ValueError):
        raise InputError(
            f"The statistic must return a number or several numbers; got {type(value).__name__}."
        ) from None
    if isinstance(value, pd.Series):
        return value.index, values
    return (pd.RangeIndex(values.size) if values.ndim else None), values.ravel()


def is_labelled(value: Any) -> bool:
    return isinstance(value, pd.Series | pd.DataFrame | dict)


def matched(value: Any, whole: pd.Series, is_total: Callable[[], bool]) -> Array:
    """A resample's value, in the order of the value on the `whole` data.

    The count, sum or share of a label that was not drawn is 0. To skip such a resample would cut
    off the lower tail. Anything else, such as the label's mean, is undefined.
    """
    names, values = named(value)
    found = pd.Series(values, names)
    absent, new = whole.index.difference(found.index), found.index.difference(whole.index)
    if absent.empty:
        return found.reindex(whole.index).to_numpy()
    if new.empty and (np.isclose(found.sum(), whole.sum(), rtol=1e-9, atol=0) or is_total()):
        return found.reindex(whole.index, fill_value=0).to_numpy()
    if len(new) or getattr(value, "name", None) in ("count", "proportion"):
        raise InputError(
            f"On one resample the statistic has no value for {listing(absent)}. Make it return "
            "the same labels every time, as with .value_counts().reindex(labels, fill_value=0)."
        )
    return found.reindex(whole.index).to_numpy()
