"""Which rows come first in time."""

import warnings
from typing import Any

import numpy as np
import pandas as pd

from coursekit.columns import label_codes
from coursekit.errors import InputError, listing
from coursekit.splitters.batches import Array


def time_codes(values: Any, what: str) -> Array:
    """Number the times 0, 1, 2, ... from the earliest. Where their order is in doubt, refuse."""
    series = pd.Series(values)
    met = label_codes(series, what)  # in order of first appearance
    labels = series.take(np.unique(met, return_index=True)[1])
    if isinstance(labels.dtype, pd.CategoricalDtype) and not labels.cat.ordered:
        labels = labels.astype(labels.cat.categories.dtype)
    times, in_runs = _as_times(labels), (np.diff(met) >= 0).all()
    if times is None:  # Names say nothing of time, so the rows must.
        if in_runs and not _are_dates_out_of_order(labels):
            return met
    else:
        # Runs of numbers in no order may be months that pass New Year, or mere IDs.
        is_steady = times.is_monotonic_increasing or times.is_monotonic_decreasing
        if times.dtype.kind not in "biuf" or is_steady or not in_runs:
            return pd.factorize(times, sort=True)[0][met]
    raise InputError(
        f"{what} has the values {listing(labels, 4)}, whose order in time is not clear. Make it a "
        "column of dates with pd.to_datetime, or sort the rows by a number that grows with time."
    )


def _as_times(labels: pd.Series) -> pd.Series | None:
    """The labels as dates, numbers or ordered categories, if they can be read in only one way."""
    kind = pd.api.types.infer_dtype(labels)
    if kind != "string":
        return None if kind.startswith("mixed") else labels.infer_objects()
    text = labels.str.strip()
    if text.str.match(r"\d{4}-\d\d(-|$)").all():
        dates = pd.to_datetime(text, format="ISO8601", errors="coerce", utc=True)
        return dates if dates.notna().all() else None
    parts = text.str.extract(r"^(\D*)(\d+)(\D*)$")  # such as "week 12"
    is_counted = parts[1].notna().all() and parts[0].nunique() == parts[2].nunique() == 1
    return parts[1].astype(float) if is_counted else None


def _are_dates_out_of_order(labels: pd.Series) -> bool:
    """Whether the labels read as dates, which are not in order whether the day is first or not."""
    with warnings.catch_warnings(action="ignore"):
        readings = [
            pd.to_datetime(labels, format="mixed", dayfirst=dayfirst, errors="coerce", utc=True)
            for dayfirst in (False, True)
        ]
    return all(dates.notna().all() and not dates.is_monotonic_increasing for dates in readings)


def dates_out_of_order(data: Any, or_backwards: bool = False) -> str:
    """The columns of dates, if the rows are in the order of none of them, and otherwise ''."""
    if not isinstance(data, pd.DataFrame | pd.Series):
        return ""
    table = pd.DataFrame(data)
    columns = [("the index", table.index), *((repr(name), v) for name, v in table.items())]
    dates = {name: times.dropna() for name, v in columns if (times := _dates(v)) is not None}
    for times in dates.values():
        if times.is_monotonic_increasing or (or_backwards and times.is_monotonic_decreasing):
            return ""
    return " or ".join(dates)


def require_time_order(data: Any) -> None:
    if dates := dates_out_of_order(data):
        raise InputError(
            f"The rows are not in the order of the dates in {dates}, so the splits would train on "
            "the future. Sort the rows, or pass the dates as groups=. If these dates are not the "
            "time of each row, leave them out of the table."
        )


def _dates(values: Any) -> Any:
    """The values as dates, if they are dates or are written as 2024-01-31."""
    if values.dtype.kind == "M" or isinstance(values.dtype, pd.PeriodDtype):
        return values
    if values.dtype.kind != "O" or not len(known := values.dropna()):
        return None
    first = str(next(iter(known)))
    if not (first[:4].isdigit() and first[4:5] == first[7:8] == "-"):
        return None
    dates = pd.to_datetime(known.astype(str), format="ISO8601", errors="coerce", utc=True)
    return dates if dates.notna().all() else None
