"""Numbers that may stand for a missing value, such as −99 among ages."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from coursekit.columns import named_column
from coursekit.course.analysis.flags import flag
from coursekit.errors import InputError

NINES = [10.0**digits - less for digits in range(2, 10) for less in (1, 2, 3)]
HIGH = [9, 77, 88, 777, 888, 7777, 8888, 99.9, 99.99, 999.9, 999.99, 9999.9, *NINES]
CODES = [0, -1, -2, -3, -7, -8, *HIGH, *(-code for code in HIGH)]


def declared(table: pd.DataFrame, answers: Sequence[str]) -> dict[str, list[float]]:
    """The codes of each column, from answers such as "age=-99"."""
    codes: dict[str, list[float]] = {}
    for answer in answers:
        name, _, value = answer.rpartition("=")
        code = float(pd.to_numeric(value, errors="coerce"))
        if not name or np.isnan(code):
            raise InputError(f"--blank takes a column and a number, as in age=-99; got {answer!r}.")
        if not (named_column(table, name) == code).any():
            raise InputError(f"{name!r} never holds the number {value}. Leave that --blank out.")
        codes.setdefault(name, []).append(code)
    return codes


def questions(data: pd.DataFrame) -> Iterator[str]:
    """One for each column of numbers that seems to hold a code."""
    for name, column in data.select_dtypes("number").items():
        values = column.dropna().to_numpy(float)
        if codes := suspects(values):
            rest = values[~np.isin(values, codes)]
            shown = " and ".join(f"{code:.10g}" for code in codes)
            blanks = " ".join(flag("blank", f"{name}={code:.10g}") for code in codes)
            yield (
                f"{name!r} is {shown} in {len(values) - len(rest):,} of its rows, and otherwise "
                f"lies between {rest.min():.6g} and {rest.max():.6g}. Does that stand for a "
                f"missing value? If so, add {blanks}. If it was measured, add "
                f"{flag('real', str(name))}."
            )


def suspects(values: np.ndarray) -> list[float]:
    """The customary codes that lie beyond all the other values, and apart from them.

    >>> suspects(np.r_[20:70, -99, 998, 999]), suspects(np.r_[-1:100])
    ([-99, 998, 999], [])
    """
    levels, counts = np.unique(values, return_counts=True)
    found: list[float] = []
    for side in slice(None), slice(None, None, -1):
        kept = ~np.isin(levels, found)
        inwards, times = levels[kept][side], counts[kept][side]
        # Codes come in families, such as 97, 98 and 99, so the gap may lie after any of them.
        outermost = int(np.cumprod(np.isin(inwards[:4], CODES)).sum())
        for last in reversed(range(min(outermost, len(inwards) - 2))):
            if _stands_apart(inwards[last], times[last], inwards[last + 1 :], times[last + 1 :]):
                found += inwards[: last + 1].tolist()
                break
    return sorted(found)


def _stands_apart(code: float, count: int, rest: np.ndarray, counts: np.ndarray) -> bool:
    """`rest` holds the other values, the nearest first, and `counts` how often each occurs."""
    gap, step = abs(code - rest[0]), np.median(np.abs(np.diff(rest)))
    low, high = np.quantile(rest.repeat(counts), [0.05, 0.95])
    if gap <= 2 * step and not (code < 0 <= rest.min() and len(rest) >= 10 and count > 1):
        return False
    if code == 0:  # Often real, so it must be far from a measurement with many values.
        return count > 1 and len(rest) >= 15 and gap > max(10 * step, (high - low) / 3)
    if code < 0 <= rest.min():
        return True
    is_heap = count >= 3 * max(counts[:5].mean(), 1)
    return is_heap or (gap > (high - low) / 2 and (count > 1 or abs(code) >= 99))
