"""Rows that are no data: totals, subtotals and means. One is left out only if it adds up."""

import re

import numpy as np

from coursekit.errors import InputError, listing, warn
from coursekit.tables import numbers
from coursekit.tables.column import Column
from coursekit.tables.options import Options

_TOTAL = r"(?:sub-?)?total[es]?|totaal|summe|gesamt|ergebnis"
_LABEL = re.compile(
    rf"(?:(?:.* )?(?:{_TOTAL}|average)|(?:{_TOTAL}) .*|sum|mean|median|moyenne|mittelwert|sd|"
    r"std?\.? ?dev\.?|std|standard deviation):?",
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
    lines, table = columns[0].lines, np.array(figures)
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
            rows = np.flatnonzero(column.per_row([*map(_LABEL.fullmatch, column.cells)], bool))
            labels |= {row: column.cells[column.codes[row]] for row in rows.tolist()}
    if not labels:
        return []
    lines, rows, data = columns[0].lines, sorted(labels), table.copy()
    data[:, rows] = np.nan
    edges, proved = [0, *rows, len(lines)], []
    for k, row in enumerate(rows):
        blocks = [data[:, edges[k] : row], data[:, row : edges[k + 2]]]
        blocks += [data] if k >= len(rows) - 6 or k == 0 else []
        if any(_summarises(table[:, row], block) for block in blocks):
            proved.append(row)
    after = list(range(rows[-1] + 1, len(lines)))
    is_foot = len(after) < 4 < len(lines) - len(rows) and "total" not in labels[rows[-1]].lower()
    if proved == rows and not (after and is_foot):
        return rows
    has_blanks = np.any([column.is_blank()[rows] for column in columns], axis=0).all()
    if not options.all_text and (2 * len(proved) >= len(rows) or has_blanks):
        raise _doubt(lines[rows + (after if is_foot else [])], "reword its label")
    if len(set(labels.values())) == len(rows):
        line, label = lines[rows[0]], labels[rows[0]]
        warn(f"Line {line} is kept, though it has {label!r}. If it is no data, pass skip={line}.")
    return []


def _summarises(row: np.ndarray, block: np.ndarray) -> bool:
    """Whether most figures of a row are the sum, mean, median or SD of a block's, as rounded."""
    hits = []
    for figure, values in zip(row, block, strict=True):
        values = values[np.isfinite(values)]
        if np.isfinite(figure) and len(values):
            hit = np.isclose(figure, values.sum(), rtol=1e-4)
            if len(values) > 1:
                others = [values.mean(), np.median(values), values.std(ddof=1), values.std()]
                hit |= np.isclose(figure, others, rtol=0, atol=values.std() / 50).any()
            hits.append(hit)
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
