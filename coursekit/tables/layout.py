"""Find the table on a sheet: below its titles and its header, and above its notes."""

import re
from collections import Counter
from itertools import takewhile
from typing import Protocol

import numpy as np

from coursekit.errors import InputError, listing, require_choice, warn
from coursekit.tables.column import Column
from coursekit.tables.options import GAPS, Options
from coursekit.tables.summaries import LABEL

Row = list[str]

# Loosely a number or a date: enough to tell data from a column's name.
is_figure = re.compile(r"[-+−($€£ ]*[.,]?\d[-+\d.,:/'’ \xa0\u202fTeE%$€£)]*").fullmatch
NOTE = re.compile(r"(sources?|notes?|quelle|fuente|fonte) ?:|[#*©†]+ ", re.IGNORECASE)


class Sheet(Protocol):
    """The rows of a file, which count from 1."""

    lines: np.ndarray  # Those that are not blank.
    separator: str

    def row(self, line: int, most: int | None = None) -> Row:
        """The text of each cell on a line, or of the first few."""

    def columns(self, header: int, lines: np.ndarray) -> list[Column]:
        """The cells on these lines, under the names on the line `header`."""


def find_table(sheet: Sheet, options: Options) -> list[Column]:
    """The columns of data, without blank rows or unnamed blank columns."""
    lines = sheet.lines[~np.isin(sheet.lines, options.skip)] if options.skip else sheet.lines
    top = _top(sheet, lines, options)
    header = options.header or _find_header(top, options)
    if header not in top:
        raise InputError(f"Line {header} is blank, so it cannot be the header.")
    first = next((line for line in top if line > header), None)
    if first is None:
        raise InputError("It has a header but no rows of data. Save or export the table again.")
    names = sheet.row(header)
    lines = _without_notes(sheet, lines[lines >= first], len(names))
    columns = sheet.columns(header, lines)
    if again := [line for line in _names_among_figures(columns) if sheet.row(line) == names]:
        warn(f"Left out line {listing(again)}: the header again, as where files were joined.")
        columns = sheet.columns(header, np.setdiff1d(lines, again))
    unnamed = {"", *(f"column_{j}" for j, name in enumerate(names, 1) if not name)}
    columns = [c for c in columns if not (c.name in unnamed and c.is_blank().all())]
    for name in options.text_columns:
        require_choice("column", name, [column.name for column in columns])
    return columns


def column_names(header: Row) -> Row:
    """A name of its own for each column. The labels of the rows get ""."""
    given = [" ".join(name.split()) for name in header]
    names: dict[str, None] = {}
    for j, name in enumerate(given, 1):
        stem = "" if j == 1 and name in ("", "Unnamed: 0") else name or f"column_{j}"
        new, copy = stem, 1
        while new in names or (new and new != name and new in given):
            copy += 1
            new = f"{stem}_{copy}"
        if name and copy > 1:
            warn(f"Two columns are called {name!r}. Column {j} is read as {new!r}.")
        names[new] = None
    return list(names)


def _filled(row: Row) -> int:
    return len(row) - row.count("")


def _top(sheet: Sheet, lines: np.ndarray, options: Options) -> dict[int, Row]:
    """The first lines that say something, reaching well past any preamble. Each has 50 cells."""
    top, enough = {}, 24 + (options.header or 0)
    for line in map(int, lines):
        row = sheet.row(line, 50)
        is_rule = _filled(row) > 1 and not "".join(row).strip("-–—=:")
        if any(row) and not is_rule and not row[0].lower().startswith(("```", "sep=")):
            top[line] = (row + [""] * 50)[:50]
            enough += len(top) < 300 and (_filled(row) < 3 or row[0].startswith("#"))
        if len(top) > enough:
            break
    if not top:
        raise InputError("It is empty. Save or export the table again.")
    return top


def _find_header(top: dict[int, Row], options: Options) -> int:
    """The first line that is no title, unless it is partly blank and a likelier one follows."""
    data = list(top.values())[len(top) // 2 :][-12:]
    used = Counter(j for row in data for j, cell in enumerate(row) if cell)
    width = sum(2 * count >= len(data) for count in used.values())
    typed = [j for j in sorted(used) if 2 * sum(bool(is_figure(r[j])) for r in data) > used[j]]

    def is_full(line: int) -> bool:  # At most the labels of the rows lack a name.
        row = top[line]
        is_whole = _filled(row) >= width or (not row[0] and all(row[1:width]))
        return is_whole and not row[0].endswith(":") and not row[0].startswith("# ")

    def has_names(line: int) -> bool:
        return bool(typed) and not any(
            is_figure(top[line][j]) or top[line][j] in GAPS for j in typed
        )

    header, *later = [k for k in top if 2 * _filled(top[k]) > width or is_full(k)] or top
    if not is_full(header) and (full := next(filter(is_full, later), None)):
        row = top[header]
        is_detail = ":" in row[0] and (_filled(row) < width or full - 1 not in top)
        header = full if is_detail or has_names(full) else header
    if width <= 2:  # A title is then as wide as the header, and only a gap sets it apart.
        above = takewhile(lambda k: not all(is_figure(top[k][j]) for j in typed), later[:-1])
        header = max([header, *(k for k in above if k - 1 not in top and has_names(k))])
    _require_names(header, top, typed, options)
    return header


def _require_names(line: int, top: dict[int, Row], typed: list[int], options: Options) -> None:
    """Ask if the header looks like data, or the line below it like a header."""
    names = [top[line][j] for j in typed]
    are_years = all(re.fullmatch(r"(19|20)\d\d", name) for name in names)
    are_items = len(names) > 1 and names == [str(k + 1) for k in range(len(names))]
    is_wide = (are_years or are_items) and len(names) < _filled(top[line])
    if names and all(map(is_figure, names)) and not is_wide:
        raise InputError(
            f"Line {line} holds {listing(names, 3)}, which look like data, not names. "
            f"Add a line of column names above it. Or pass header={line}."
        )
    for below in [other for other in top if other > line][:1]:
        cells = [top[below][j] for j in typed if not options.keeps_text(top[line][j])]
        units = [cell for cell in cells if cell not in GAPS]
        if len(units) > 1 and not any(re.match(r"\W*\d|\S{1,3} ?\d+[\d.,]*$", u) for u in units):
            raise InputError(
                f"Line {below} has {listing(units, 3)} where numbers belong, like a second header. "
                f"Delete one of the two. Or pass header={below}, or skip={below} if it holds units."
            )


def _names_among_figures(columns: list[Column]) -> np.ndarray:
    """The lines on which a column of figures has its own name. Among labels, that may be data."""
    for column in columns:
        name = column.name
        if name and name in column.cells and not is_figure(name) and column.is_mostly(is_figure):
            return column.lines[column.per_row([cell == name for cell in column.cells], bool)]
    return np.array([], int)


def _without_notes(sheet: Sheet, lines: np.ndarray, width: int) -> np.ndarray:
    """The lines of data. The notes below them are left out, with a warning."""
    while len(lines) > 1:
        row, foot = sheet.row(lines[-1]), lines[-6:]
        if any(row) and row != ["```"]:
            is_set_apart = foot[-1] - foot[0] >= len(foot)
            if not _is_note(row, sheet.row(lines[0]), is_set_apart, width):
                break
            warn(f"Left out line {lines[-1]}, a note below the data: {next(filter(None, row))!r}.")
        lines = lines[:-1]
    return lines


def _is_note(row: Row, data: Row, is_set_apart: bool, width: int) -> bool:
    """Whether a row is a remark, beside a row of data. One with a value after its label is not."""
    label, *values = filter(None, row)
    pairs = zip(data, row, strict=False)
    has_words = any(is_figure(a) and not (is_figure(b) or b in GAPS) for a, b in pairs)
    if len(row) < len(data) and LABEL.fullmatch(label):
        return True  # A total that lacks some cells cannot be checked, and cannot be data.
    if values or width == 1:
        return bool(NOTE.match(label)) and (has_words or len(row) != len(data))
    words = len(label.split())
    is_prose = words > 4 or (words > 1 and ":" in label)  # Not a person's name.
    return bool(NOTE.match(label)) or (has_words and words > 1) or (is_set_apart and is_prose)
