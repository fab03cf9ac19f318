"""Rows that are no data: totals, subtotals and means. One is left out only if it adds up."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from coursekit.errors import InputError, listing, warn
from coursekit.tables.column import Column

TOTAL = re.compile(r"(?i:(?:sub-?)?total[es]?|totaal|summe|sum|gesamt|ergebnis)")
LABEL = re.compile(
    rf"(?:(?:.* )?(?:{TOTAL.pattern}|average)|{TOTAL.pattern} .*|mean|median|moyenne|mittelwert|"
    r"sd|std?\.? ?dev\.?|std|standard deviation):?",
    re.IGNORECASE,
)


def leave_out(columns: list[Column], may_ask: bool) -> list[Column]:
    """The columns without their summary rows."""
    figures = [column.numbers for column in columns if column.numbers is not None][:6]
    rows = figures and _labelled(columns, figures, may_ask)
    if figures and may_ask and not rows:
        rows = _unlabelled(columns, figures)
    if not rows:
        return columns
    warn(f"Left out line {listing(columns[0].lines[rows])}: totals or averages of other rows.")
    return [column.without(rows) for column in columns]


def _labelled(columns: list[Column], figures: list[np.ndarray], may_ask: bool) -> list[int]:
    """The rows that are called totals or means, if that is what they all are."""
    labels: dict[int, str] = {}
    for column in columns[:4]:
        if any(map(LABEL.fullmatch, column.kinds)):
            found = np.flatnonzero(column.per_row([*map(LABEL.fullmatch, column.cells)], bool))
            labels |= {row: column.cells[column.codes[row]] for row in found.tolist()}
    if not labels:
        return []
    lines, rows = columns[0].lines, sorted(labels)
    data, edges = np.delete(np.arange(len(lines)), rows), [-1, *rows, len(lines)]
    means, proved = [row for row in rows if not TOTAL.search(labels[row])], []
    for k, row in enumerate(rows):
        # A subtotal stands below its rows or above them. That of the whole table is at one end.
        blocks: list = [slice(edges[k] + 1, row), slice(row + 1, edges[k + 2])]
        blocks = [block for block in blocks if len(rows) > 1 or len(lines[block]) > 1]
        blocks += [data] if k == 0 or k >= len(rows) - 6 else []
        test = _is_sum if TOTAL.search(labels[row]) else _is_average
        proved.append(any(_most(_verdicts(test, figures, row, block)) for block in blocks))
    # Average may be a rating. So a mean must close the table, and be right in every figure, and
    # not rest on one whole number.
    is_exact = all(all(_verdicts(_is_average, figures, row, data)) for row in means[-6:])
    is_exact &= len(figures) > 1 or (figures[0][means] % 1 > 0).all()
    if all(proved) and (not means or (is_exact and means[0] > data[-1])):
        return rows
    after = [*range(rows[-1] + 1, len(lines))]
    is_foot = len(after) < 4 < len(data)
    has_blanks = is_foot and any(column.is_blank()[rows].all() for column in columns)
    if may_ask and (_most(proved) or has_blanks):
        raise _doubt(lines[rows + (after if is_foot and means else [])], "reword its label")
    if len(set(labels.values())) == len(rows):
        line, label = lines[rows[0]], labels[rows[0]]
        warn(f"Line {line} is kept, though it has {label!r}. If it is no data, pass skip={line}.")
    return []


def _unlabelled(columns: list[Column], figures: list[np.ndarray]) -> list[int]:
    """A last row of sums with no label. One that looks like a mean or an SD is asked about."""
    lines = columns[0].lines
    words = [column for column in columns if column.numbers is None and column.kinds]
    for row in range(max(4, len(lines) - 4), len(lines)):
        if any(column.cells[column.codes[row]] for column in words):
            continue
        lacks_label = bool(words) or np.isnan(figures[0][row])
        sums = list(_verdicts(_is_sum, figures, row, slice(row))) if lacks_label else []
        if sums and all(sums) and row == len(lines) - 1:
            return [row]
        if not lacks_label and not any(_verdicts(_is_summary, figures[:2], row, slice(row))):
            continue  # Nearly every table is cleared by its first two columns.
        found = list(_verdicts(_is_summary, figures, row, slice(row)))
        enough = len(found) // 2 + 1 if lacks_label else max(2, 0.75 * len(found))
        if sum(found) >= enough:
            raise _doubt(lines[row:], "move it higher up")
    return []


def _verdicts(test: Callable, figures: list[np.ndarray], row: int, block: Any) -> Iterator[bool]:
    """Whether each figure of a row passes a test against its column in a block of rows."""
    for column in figures:
        values = column[block][np.isfinite(column[block])]
        if np.isfinite(column[row]) and len(values) > (0 if test is _is_sum else 1):
            yield test(column[row], values)


def _is_sum(figure: float, values: np.ndarray) -> bool:
    return abs(figure - values.sum()) < abs(figure) / 10_000


def _is_average(figure: float, values: np.ndarray) -> bool:
    usual = np.array([values.mean(), np.median(values), values.std(ddof=1), values.std()])
    return (abs(figure - usual) <= np.maximum(abs(usual) / 100, values.std() / 50)).any()


def _is_summary(figure: float, values: np.ndarray) -> bool:
    """A stricter test, for a row that no label calls a summary."""
    if np.count_nonzero(values == figure) > max(2, len(values) / 50):
        return False  # A common value, such as 0, may lie at the mean and still be data.
    sd = values.std(ddof=1)
    return _is_sum(figure, values) or min(abs(figure - values.mean()), abs(figure - sd)) < sd / 100


def _most(verdicts: Iterable[bool]) -> bool:
    found = list(verdicts)
    return 2 * sum(found) >= len(found) > 0


def _doubt(lines: np.ndarray, remedy: str) -> InputError:
    return InputError(
        f"Line {lines[0]} looks like a total or an average of other rows. If so, delete such "
        f"lines or pass skip={lines[:30].tolist()}. If it is data, {remedy}."
    )
