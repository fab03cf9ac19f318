"""Rows that are no data: totals, subtotals and means. One is left out only if it adds up."""

import re

import numpy as np

from coursekit.errors import InputError, listing, warn
from coursekit.tables import numbers
from coursekit.tables.column import Column
from coursekit.tables.options import Options

_TOTAL = re.compile(r"(?i:(?:sub-?)?total[es]?|totaal|summe|sum|gesamt|ergebnis)")
_LABEL = re.compile(
    rf"(?:(?:.* )?(?:{_TOTAL.pattern}|average)|{_TOTAL.pattern} .*|mean|median|moyenne|mittelwert|"
    r"sd|std?\.? ?dev\.?|std|standard deviation):?",
    re.IGNORECASE,
)


def leave_out(columns: list[Column], options: Options) -> list[Column]:
    """The columns without their summary rows."""
    numeric = [c for c in columns if c.numbers is not None or numbers.is_numeric(c)][:6]
    figures = [
        c.per_row(numbers.parse(c), float) if c.numbers is None else c.numbers for c in numeric
    ]
    if not figures:
        return columns
    lines, table = columns[0].lines, np.array(figures, float)
    rows = _labelled(columns, table, options) or _unlabelled(columns, table, options)
    if not rows:
        return columns
    warn(f"Left out line {listing(lines[rows])}: totals or averages of other rows.")
    return [column.keep(np.delete(np.arange(len(lines)), rows), options) for column in columns]


def _labelled(columns: list[Column], table: np.ndarray, options: Options) -> list[int]:
    """The rows that are called totals or means, if that is what they all are."""
    labels: dict[int, str] = {}
    for column in columns[:4]:
        if any(map(_LABEL.fullmatch, column.kinds)):
            found = np.flatnonzero(column.per_row([*map(_LABEL.fullmatch, column.cells)], bool))
            labels |= {row: column.cells[column.codes[row]] for row in found.tolist()}
    if not labels:
        return []
    lines, rows, data = columns[0].lines, sorted(labels), table.copy()
    data[:, rows] = np.nan
    edges, proved, is_sure = [0, *rows, len(lines)], [], True
    for k, row in enumerate(rows):
        is_total = bool(_TOTAL.search(labels[row]))
        blocks = [data[:, edges[k] : row], data[:, row + 1 : edges[k + 2]]]
        blocks = [block for block in blocks if len(rows) > 1 or block.shape[1] > 1]
        blocks += [data] if k == 0 or k >= len(rows) - 6 else []
        proved.append(any(_summarises(table[:, row], block, is_total) for block in blocks))
        # Average may be a rating, so a mean must close the table, and not rest on one whole number.
        is_exact = np.isfinite(table[:, row]).sum() > 1 or np.nansum(table[:, row]) % 1 > 0
        is_sure &= is_total or (is_exact and len(lines) - row == len(rows) - k)
    if all(proved) and is_sure:
        return rows
    after = [*range(rows[-1] + 1, len(lines))]
    is_foot = len(after) < 4 < len(lines) - len(rows)
    is_bare = is_foot and any(column.is_blank()[rows].all() for column in columns)
    if not options.all_text and (2 * sum(proved) >= len(rows) or is_bare):
        raise _doubt(lines[rows + (after if is_foot and not is_total else [])], "reword its label")
    if len(set(labels.values())) == len(rows):
        line, label = lines[rows[0]], labels[rows[0]]
        warn(f"Line {line} is kept, though it has {label!r}. If it is no data, pass skip={line}.")
    return []


def _summarises(row: np.ndarray, block: np.ndarray, is_total: bool) -> bool:
    """Whether most figures of a row are a block's sums or, if no total, its means or SDs."""
    hits = []
    for figure, values in zip(row, block, strict=True):
        values = values[np.isfinite(values)]
        if np.isfinite(figure) and len(values):
            if is_total:
                hits.append(np.isclose(figure, values.sum(), rtol=1e-4))
            elif len(values) > 1:
                usual = np.array(
                    [values.mean(), np.median(values), values.std(ddof=1), values.std()]
                )
                hits.append(abs(figure - usual).min() <= values.std() / 50)
    return 2 * sum(hits) >= len(hits) > 0


def _unlabelled(columns: list[Column], table: np.ndarray, options: Options) -> list[int]:
    """A last row with no label that adds up. One that looks like a mean or an SD is asked about."""
    lines, start = columns[0].lines, max(4, table.shape[1] - 4)
    if options.all_text or len(lines) <= start:
        return []
    is_known = np.isfinite(table)
    known = np.where(is_known, table, 0)

    def above(values: np.ndarray) -> np.ndarray:  # The sum above each of the last few rows.
        return values[:, : start - 1].sum(1, keepdims=True) + values[:, start - 1 : -1].cumsum(1)

    with np.errstate(all="ignore"):
        n, total, foot = above(is_known), above(known), table[:, start:]
        sd = np.sqrt((above(known**2) - total**2 / n) / (n - 1))
        is_sum = (abs(foot - total) < sd / 1000) & (abs(total) > 2 * sd)
        hits = (is_sum | (abs(foot - total / n) < sd / 100) | (abs(foot - sd) < sd / 100)).sum(0)
    for k in np.flatnonzero(hits).tolist():
        row, count = start + k, is_known[:, start + k].sum()
        words = [c for c in columns if c.numbers is None and not numbers.is_numeric(c)]
        labels = [column.cells[column.codes[row]] for column in words if column.filled]
        is_bare = not any(labels) and bool(labels or np.isnan(table[0, row]))
        if is_bare and row == len(lines) - 1 and is_sum[:, k].sum() == count:
            return [row]
        if 2 * hits[k] >= count if is_bare else not labels and hits[k] >= max(2, 0.75 * count):
            raise _doubt(lines[row:], "move it higher up")
    return []


def _doubt(lines: np.ndarray, remedy: str) -> InputError:
    return InputError(
        f"Line {lines[0]} looks like a total or an average of other rows. If so, delete such "
        f"lines or pass skip={lines[:30].tolist()}. If it is data, {remedy}."
    )
