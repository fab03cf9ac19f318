"""Decide what each column holds: numbers, dates, booleans or labels."""

import re
import unicodedata
from collections import defaultdict
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from coursekit.errors import InputError, warn
from coursekit.tables import dates, numbers
from coursekit.tables.column import Column
from coursekit.tables.options import Options

NEVER_LABELS = {"", "NaN", "nan", "<NA>", "#N/A", "NULL"}
MAYBE_LABELS = {"NA", "N/A", "n/a"}


def table(columns: list[Column], options: Options) -> pd.DataFrame:
    """The finished table."""
    found = {c.name: None if options.keeps_text(c.name) else _typed(c, options) for c in columns}
    # How the file writes a missing number is how it writes a missing label.
    typed = [c for c in columns if found[c.name] is not None and (c.filled or c.codes is None)]
    markers = {marker for column in typed for marker in MAYBE_LABELS.intersection(column.cells)}
    for column in columns:
        if found[column.name] is None:
            found[column.name] = pd.array(_labels(column, markers, options), "str")[column.codes]
    return _with_row_labels(pd.DataFrame(found))


def _typed(column: Column, options: Options) -> Any:
    """The column as booleans, numbers or dates; None if it is none of them."""
    if column.numbers is not None:
        return _finished(column.numbers, column.name, options)
    kinds = column.kinds
    if not kinds:
        return (
            None if "none" in map(str.lower, column.cells) else np.full(len(column.lines), np.nan)
        )
    if all(shape.lower() in ("true", "false") for shape in kinds):
        truths = [{"true": True, "false": False}.get(cell.lower()) for cell in column.cells]
        return (
            column.per_row(truths, bool) if None not in truths else pd.array(truths)[column.codes]
        )
    some = list(kinds)[-200:]
    if not any(map(numbers.marks, some)) or not numbers.is_numeric(column):
        if 2 * sum(map(dates.is_date, some)) >= len(some):
            days = dates.parse(column, options.dayfirst)
            return days.array[column.codes] if _fits(column, days.isna(), "date") else None
        if not any(map(numbers.marks, some)):
            return None
    are_codes = any(re.fullmatch(r"0\d+|\d{16,}", shape) for shape in kinds)
    if are_codes and not any(column.decimal in shape for shape in kinds):
        return None
    values = numbers.parse(column)
    if not _fits(column, np.isnan(values), "number"):
        return None
    units = {"".join(numbers.UNIT.findall(s)): cell for s, cell in kinds.items() if "1" in s}
    if len(units) > 1:
        raise InputError(
            f"{column.where(units[max(units)])}, but not all its numbers have that unit. "
            f"Write them alike, or pass text={column.name!r}."
        )
    return _finished(values, column.name, options)[column.codes]


def _fits(column: Column, failed: np.ndarray, kind: str) -> bool:
    """Whether every cell is of the kind. A few that are not are slips; many make it text."""
    if failed.sum() == len(column.cells) - len(column.filled):
        return True
    is_filled = pd.Index(column.cells).isin(column.filled)
    counts, failed = np.bincount(column.codes), failed & is_filled
    odd, rows, cell = counts[failed].sum(), counts[is_filled].sum(), column.cells[failed.argmax()]
    if 2 * odd < rows:
        cause = f"{column.where(cell)}, which is not a {kind} like most of that column."
        remedy = f"Correct it, or pass missing=[{cell[:60]!r}] or text={column.name!r}."
        if odd <= max(1, rows / 20):
            raise InputError(f"{cause} {remedy}")
        warn(f"{cause} The whole column is read as text. {remedy}")
    return False


def _finished(values: np.ndarray, name: str, options: Options) -> np.ndarray:
    """Numbers without the codes for a missing value, and as integers if they all are."""
    for marker in options.missing or ():
        with suppress(ValueError):
            values = np.where(values == float(marker), np.nan, values)
    if "date" in re.split("[^a-z]", name.lower()) and values.min() > 1e4 and values.max() < 7e4:
        warn(
            f"Column {name!r} holds numbers such as {values.min():g}, which is how a spreadsheet "
            "stores dates. They are read as numbers: for dates, format the cells so."
        )
    is_whole = (
        values.dtype.kind == "f" and values[0].is_integer() and (np.floor(values) == values).all()
    )
    return values.astype(np.int64) if is_whole and np.abs(values).max() < 2**53 else values


def _labels(column: Column, markers: set[str], options: Options) -> list[str | None]:
    """The label that each distinct cell stands for, or None if it is missing."""
    if options.all_text:
        return list(column.cells)
    gaps, is_kept = options.missing or {""}, options.keeps_text(column.name)
    if options.missing is None and not is_kept:
        doubtful = sorted(MAYBE_LABELS.intersection(column.cells))
        gaps = NEVER_LABELS | {cell for cell in doubtful if _is_gap(cell, column, markers, options)}
    usual = {} if is_kept or len(column.cells) > 200 else _usual_spellings(column)
    return [None if cell in gaps else usual.get(cell, cell) for cell in column.cells]


def _is_gap(marker: str, column: Column, markers: set[str], options: Options) -> bool:
    """NA is a label among EU and AS, and missing in a file that writes missing numbers so."""
    if marker == "NA" and options.is_from_r:
        return True
    if marker == "NA" and all(re.fullmatch("[A-Z]{2}", shape) for shape in column.kinds):
        return False
    if marker in markers or all(map(str.isdigit, column.kinds)):
        return True
    raise InputError(
        f"{column.where(marker)}, which may be a label or a missing value. If it is missing, "
        f"empty such cells or pass missing=[{marker!r}]; if a label, pass text={column.name!r}."
    )


def _usual_spellings(column: Column) -> dict[str, str]:
    """South for south, if it is commoner. Genotypes such as Aa and AaBb differ on purpose."""
    spellings, usual = defaultdict(list), {}
    for cell in dict.fromkeys(column.filled):
        spellings[unicodedata.normalize("NFKC", cell).casefold().rstrip(".")].append(cell)
    for word, cells in spellings.items():
        is_word = len(word) > 2 or word in ("no", "m", "f")
        if len(cells) > 1 and is_word and not re.fullmatch(r"((.)\2)+", word):
            best = max(cells, key=column.per_row(column.cells).tolist().count)
            for cell in sorted(set(cells) - {best}):
                usual[cell] = best
                warn(f"{column.where(cell)}, read as {best!r}. If not, pass text={column.name!r}.")
    return usual


def _with_row_labels(table: pd.DataFrame) -> pd.DataFrame:
    """Make an unnamed first column the index, unless it merely counts the rows."""
    if table.columns[0]:
        return table
    labels = table[""]
    if not labels.is_unique or labels.hasnans or table.shape[1] == 1:
        return table.rename(columns={"": "column_0" if "column_1" in table else "column_1"})
    if any((labels.astype(str) == (table.index + first).astype(str)).all() for first in (0, 1)):
        return table.drop(columns="")
    return table.set_index("").rename_axis(None)
