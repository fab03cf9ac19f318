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
    typed = [c for c in columns if c.numbers is not None or (c.kinds and found[c.name] is not None)]
    marks = set().union(*(column.gaps for column in typed))
    for column in columns:
        if found[column.name] is None:
            found[column.name] = pd.array(_labels(column, marks, options), "str")[column.codes]
    return _with_row_labels(pd.DataFrame(found, copy=False))


def _typed(column: Column, options: Options) -> Any:
    """The column as numbers, booleans or dates; None if it is none of them."""
    if column.numbers is not None:
        return _numbers(column, options)
    if not column.kinds and "none" not in map(str.lower, column.gaps):
        return np.full(len(column.lines), np.nan)
    if column.kinds and all(shape.lower() in ("true", "false") for shape in column.kinds):
        truths = [{"true": True, "false": False}.get(cell.lower()) for cell in column.cells]
        return pd.array(truths, "boolean" if None in truths else "bool")[column.codes]
    if column.is_mostly(dates.is_date):
        days = dates.parse(column, options.dayfirst).array[column.codes]
        return days if _fits(column, days.isna(), "date") else None
    return None


def _numbers(column: Column, options: Options) -> np.ndarray | None:
    """The numbers, as integers if they all are. Codes such as 007 are not numbers."""
    values, kinds = column.numbers, column.kinds
    has_codes = any(re.fullmatch(r"0\d+|\d{16,}", shape) for shape in kinds)
    if has_codes and not any(column.decimal in shape for shape in kinds):
        return None
    if kinds and not _fits(column, np.isnan(values), "number"):
        return None
    units = {"".join(numbers.UNIT.findall(shape)): shape for shape in kinds if "1" in shape}
    if len(units) > 1:
        raise InputError(
            f"{column.where(column.example(units[max(units)]))}, but not all its numbers have "
            f"that unit. Write them alike, or pass text={column.name!r}."
        )
    for mark in options.gaps if options.missing else ():
        with suppress(ValueError):  # A mark such as -99 also stands for -99.0.
            values = np.where(values == float(mark), np.nan, values)
    if (
        "date" in re.split("[^a-z]", column.name.lower())
        and 1e4 < values.min() <= values.max() < 7e4
    ):
        warn(
            f"Column {column.name!r} holds numbers such as {values.min():g}, which is how a "
            "spreadsheet stores dates. They are read as numbers: for dates, format the cells so."
        )
    is_whole = (
        values.dtype == float and values[0].is_integer() and (np.floor(values) == values).all()
    )
    return values.astype(np.int64) if is_whole and np.abs(values).max() < 2**53 else values


def _fits(column: Column, is_missing: np.ndarray, kind: str) -> bool:
    """Whether every cell is of the kind. A few that are not are slips; many make it text."""
    if not is_missing.any():
        return True
    is_filled = column.per_row(column.shapes, bool)
    odd, rows = column.codes[is_missing & is_filled], is_filled.sum()
    if 0 < len(odd) < rows / 2:
        cell = column.cells[odd[0]]
        cause = f"{column.where(cell)}, which is not a {kind} like most of that column."
        remedy = f"Correct it, or pass missing=[{cell[:60]!r}] or text={column.name!r}."
        if (row := np.argmax(is_missing & is_filled)) == 0:
            remedy += f" If that line holds units, pass skip={column.lines[0]}."
        elif column.lines[row] > column.lines[row - 1] + 1:
            remedy = f"If another table starts there, move it to a file of its own. {remedy}"
        if len(odd) <= max(1, rows / 20):
            raise InputError(f"{cause} {remedy}")
        warn(f"{cause} The whole column is read as text. {remedy}")
    return len(odd) == 0


def _labels(column: Column, marks: set[str], options: Options) -> list:
    """The label that each distinct cell stands for, or None if it is missing."""
    if options.text is True:
        return column.cells
    gaps = {""} if options.missing is None else options.gaps
    if options.keeps_text(column.name):
        return [None if cell in gaps else cell for cell in column.cells]
    if options.missing is None:
        doubtful = sorted(MAYBE_LABELS.intersection(column.cells))
        gaps = NEVER_LABELS | {cell for cell in doubtful if _is_gap(cell, column, marks)}
    usual = _usual_spellings(column) if len(column.cells) <= 200 else {}
    return [None if cell in gaps else usual.get(cell, cell) for cell in column.cells]


def _is_gap(cell: str, column: Column, marks: set[str]) -> bool:
    """NA is a label among EU and AS, and missing in a file that writes missing numbers so."""
    if cell == "NA" and all(re.fullmatch("[A-Z]{2}", shape) for shape in column.kinds):
        return False
    if cell in marks or all(map(str.isdigit, column.kinds)):
        return True
    raise InputError(
        f"{column.where(cell)}, which may be a label or a missing value. If it is missing, "
        f"empty such cells or pass missing=[{cell!r}]; if a label, pass text={column.name!r}."
    )


def _usual_spellings(column: Column) -> dict[str, str]:
    """South for south, if it is commoner. Genotypes such as Aa and AaBb differ on purpose."""
    spellings, usual = defaultdict(list), {}
    for cell in dict.fromkeys(cell for cell in column.cells if cell not in column.gaps):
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
