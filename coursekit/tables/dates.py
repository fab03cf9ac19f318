"""Dates as people write them. The order of day and month, and the century, are proved or asked."""

import re

import pandas as pd

from coursekit.errors import InputError
from coursekit.tables.column import Column

_TIME = r"(?P<time>(?:[T ]\d\d?:\d\d(?::\d\d(?:\.\d+)?)? ?(?:[ap]m|z|utc|[-+]\d\d:?\d\d)?)?)"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_END = rf"(?P<year>\d{{4}}|\d\d){_TIME}"
ISO = re.compile(rf"\d{{4}}([-/.])\d\d?\1\d\d?{_TIME}", re.IGNORECASE)
NUMERIC = re.compile(rf"(\d\d?)(?:[-/]|\.(?=\d\d\.|\d\.\d{{4}}))(\d\d?)[-/.]{_END}", re.IGNORECASE)
NAMED = re.compile(rf"(\d\d?[- ]{_MONTH}[- ]|{_MONTH} \d\d?,? ){_END}", re.IGNORECASE)


def is_date(shape: str) -> bool:
    return any(pattern.fullmatch(shape) for pattern in (ISO, NUMERIC, NAMED))


def parse(column: Column, dayfirst: bool | None) -> pd.DatetimeIndex:
    """The date in each distinct cell, or NaT where there is none."""
    zoned = any(re.search(r":\d\d[\d.]* ?(z|utc|[-+][\d:]+)$", k, re.I) for k in column.kinds)
    cells = ["" if cell in column.gaps else cell for cell in column.cells]
    if all(ISO.fullmatch(shape) and shape[-1] not in "mMcC" for shape in column.kinds):
        return pd.to_datetime(cells, format="ISO8601", errors="coerce", utc=zoned)
    dayfirst = _is_day_first(column) if dayfirst is None else dayfirst
    spelt = [_spelt_out(cell, dayfirst, column) for cell in cells]
    return pd.to_datetime(spelt, format="mixed", errors="coerce", utc=zoned)


def _is_day_first(column: Column) -> bool:
    found = [match for cell in column.cells if (match := NUMERIC.fullmatch(cell))]
    day_first = any(int(match[1]) > 12 or match[0][match.end(1)] == "." for match in found)
    month_first = any(int(match[2]) > 12 for match in found)
    doubt = next((match[0] for match in found if int(match[1]) != int(match[2])), None)
    if doubt and day_first == month_first:
        raise InputError(
            f"{column.where(doubt)}, and the column does not settle whether the day or the month "
            "comes first. Pass dayfirst=True or dayfirst=False, or write the dates as 2024-01-31."
        )
    return day_first


def _spelt_out(cell: str, dayfirst: bool, column: Column) -> str:
    """Leave pandas no choice: it swaps day and month, and picks a century, in silence."""
    match = NUMERIC.fullmatch(cell) or NAMED.fullmatch(cell)
    if not match:
        return cell if ISO.fullmatch(cell) else ""
    year = match["year"]
    if len(year) == 2:
        if "30" <= year < "69":  # Excel puts these in one century, and R and Python in the other.
            raise InputError(
                f"{column.where(cell)}, which may be in 19{year} or 20{year}. Write the years "
                f"with four digits, or pass text={column.name!r}."
            )
        year = ("20" if year < "30" else "19") + year
    if match.re is NAMED:
        return match[1] + year + match["time"]
    day, month = map(int, match.group(1, 2) if dayfirst else match.group(2, 1))
    return f"{year}-{month:02}-{day:02}{match['time']}" if 1 <= month <= 12 else ""
