"""Find the table among the rows: titles and the header above it, and notes below."""

import re
from collections import Counter
from itertools import takewhile, zip_longest
from typing import Any

import numpy as np

from coursekit.errors import InputError, listing, require_choice, warn
from coursekit.tables.column import Column, tidy
from coursekit.tables.options import GAPS, Options, Rows, require_small

# Loosely a number or a date: enough to tell data from a column's name.
is_figure = re.compile(r"[-+−($€£ ]*[.,]?\d[-+\d.,:/'’ \xa0\u202fTeE%$€£)]*").fullmatch
FOOT = 200  # the most lines of notes that are looked for below the data
NOTE = re.compile(r"(sources?|notes?|quelle|fuente|fonte) ?:|[#*©†]+ ", re.IGNORECASE)


def columns(rows: Rows, options: Options) -> list[Column]:
    """The cells under the header, as columns."""
    header = header_line(rows, options)
    names = tidy_names(_words(rows[header - 1]))
    lines = [
        line
        for line, row in enumerate(rows[header:], header + 1)
        if _has_content(row) and line not in options.skip
        if line > header + 1 or not is_rule(_words(row))
    ]
    notes = notes_below({line: rows[line - 1] for line in lines[:1] + lines[-FOOT:]}, names)
    lines = lines[: len(lines) - len(notes)]
    warn(*filter(None, notes.values()))
    if not lines:
        raise InputError("It has a header but no rows of data. Save or export the table again.")
    body = [rows[line - 1] for line in lines]
    require_small(height=len(body), width=len(names))
    if options.separator:
        names = _require_whole_rows(names, body, lines, options)
    at, cells = np.array(lines), zip_longest(*body, fillvalue="")
    found = [_column(name, at, each, options) for name, each in zip(names, cells, strict=False)]
    return named(found, options)


def _text(cell: Any, decimal: str = ".") -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0").replace(".", decimal)
    # An error such as #DIV/0! has its text as its value.
    return "" if cell is None else str(getattr(cell, "value", cell)).removesuffix(" 00:00:00")


def _words(row: list[Any]) -> list[str]:
    return [(cell if type(cell) is str else _text(cell)).strip() for cell in row]


def _has_content(row: list[Any]) -> bool:
    for cell in row:  # noqa: SIM110 (this runs once a row, and `any` takes five times as long)
        if cell.strip() if isinstance(cell, str) else cell is not None:
            return True
    return False


def _column(name: str, lines: np.ndarray, cells: Any, options: Options) -> Column:
    """A workbook's numbers stay numbers. All else is read from its text."""
    types = {str} if options.separator else set(map(type, cells))
    if types & {float, int} and types <= {float, int, str, type(None)}:
        words = {cell for cell in cells if type(cell) is str} if str in types else set()
        if all(map(options.is_gap, words)) and not options.keeps_text(name):
            cells = [None if cell in words else cell for cell in cells] if words else cells
            return Column(name, lines, np.array(cells, float), cells=list(words))
    if types != {str}:
        cells = [_text(cell, options.decimal or ".") for cell in cells]
    return Column.of_text(name, lines, np.array(cells, object), options)


def is_rule(row: list[str]) -> bool:
    """Whether a line is only dashes, drawn across the table."""
    return not "".join(row).strip("-–—=:") and sum(map(bool, row)) > 1


def header_line(rows: Rows, options: Options) -> int:
    """The line that names the columns: the first that is not a title or a note on the export."""
    # A long preamble is narrow or commented out, and the look at the top must reach well past it.
    slight = takewhile(lambda row: sum(map(bool, row)) < 3 or str(row[0])[:1] == "#", rows[:600])
    rows = rows[: 2 * len(list(slight)) + 40 + (options.header or 0)]
    top: dict[int, list[str]] = {}
    for line, cells in enumerate(rows, 1):
        row = _words(cells[:50])
        is_markup = is_rule(row) or "".join(row[:1]).lower().startswith(("```", "sep="))
        if _has_content(cells) and not is_markup and line not in options.skip:
            top[line] = row + [""] * (50 - len(row))
    if not top:
        raise InputError("It is empty. Save or export the table again.")
    if options.header:
        if options.header not in top:
            raise InputError(f"Line {options.header} is blank, so it cannot be the header.")
        return options.header

    data = list(top.values())[len(top) // 2 :][-12:]
    used = Counter(j for row in data for j, cell in enumerate(row) if cell)
    typed = [j for j in sorted(used) if 2 * sum(bool(is_figure(r[j])) for r in data) > used[j]]
    width = sum(2 * count >= len(data) for count in used.values())
    line = next(line for line in top if not _is_preamble(line, top, width, typed))

    names = [top[line][j] for j in typed]
    are_years = all(re.fullmatch(r"(19|20)\d\d", name) for name in names)
    are_items = len(names) > 1 and names == [str(k + 1) for k in range(len(names))]
    is_wide = (are_years or are_items) and len(names) < sum(map(bool, top[line]))
    if names and all(map(is_figure, names)) and not is_wide:
        raise InputError(
            f"Line {line} holds {listing(names, 3)}, which look like data, not names. "
            f"Add a line of column names above it, or pass header={line}."
        )
    below = next((other for other in top if other > line), line)
    units = [top[below][j] for j in typed if not options.keeps_text(top[line][j])]
    units = [unit for unit in units if unit.lower() not in GAPS]
    if (
        below > line
        and len(units) > 1
        and not any(re.match(r"\W*\d|\S{1,3} ?\d+[\d.,]*$", u) for u in units)
    ):
        raise InputError(
            f"Line {below} has {listing(units, 3)} where numbers belong, like a second header. "
            f"Pass header={below}, or skip={below} if it holds units."
        )
    return line


def _is_preamble(line: int, top: dict[int, list[str]], width: int, typed: list[int]) -> bool:
    """Whether a line is too short to be the header, or a likelier one follows it."""

    def is_partial(row: list[str]) -> bool:
        return sum(map(bool, row)) < width or row[0].endswith(":") or row[0].startswith("# ")

    def has_names(row: list[str]) -> bool:
        return bool(typed) and not any(is_figure(row[j]) or row[j].lower() in GAPS for j in typed)

    row, later = top[line], [other for other in top if other > line][:30]
    filled = sum(map(bool, row))
    if not later or (not row[0] and filled == width - 1 and all(row[1:width])):
        return False  # At most the row labels lack a name.
    if 2 * filled <= width:
        return True
    if is_partial(row):
        full = next((other for other in later if not is_partial(top[other])), 0)
        is_detail = ":" in row[0] and (filled < width or full - 1 not in top)
        return full > 0 and (is_detail or has_names(top[full]))
    # Above a narrow table, a title is as wide as the header, and only a gap sets it apart.
    before_data = takewhile(lambda k: not all(is_figure(top[k][j]) for j in typed), later[:-1])
    return width <= 2 and any(k - 1 not in top and has_names(top[k]) for k in before_data)


def notes_below(rows: dict[int, list], names: list[str]) -> dict[int, str]:
    """The remarks below the data, each with its warning. `rows` starts with the first of data."""
    lines, notes = list(rows), {}
    while len(lines) > 1 and _is_note(rows, lines, names):
        line = lines.pop()
        note = next(filter(None, _words(rows[line])), "```")
        notes[line] = (
            "" if note == "```" else f"Left out line {line}, a note below the data: {note!r}."
        )
    return notes


def _is_note(rows: dict[int, list], lines: list[int], names: list[str]) -> bool:
    """Whether the last line is a remark. A row with a value beside its label is data."""
    row, first = _words(rows[lines[-1]]), _words(rows[lines[0]])
    label, *others = [cell for cell in row if cell] or ["```"]
    is_set_apart = any(line - 1 not in lines[-6:] for line in lines[-6:][1:])
    if others or (len(names) == 1 and label != "```"):
        pairs = [(a, b) for a, b in zip(first, row, strict=False) if b.lower() not in GAPS]
        has_words = any(is_figure(above) and cell[0].isalpha() for above, cell in pairs)
        return bool(NOTE.match(label)) and (has_words or len(row) != len(first))
    words = len(label.split())
    is_prose = words > 4 or (words > 1 and ":" in label)  # Not a person's name.
    is_misplaced = words > 1 and label == row[0] and is_figure(first[0]) and not is_figure(label)
    return bool(label == "```" or NOTE.match(label) or is_misplaced or (is_set_apart and is_prose))


def _require_whole_rows(
    names: list[str], body: Rows, lines: list[int], options: Options
) -> list[str]:
    """The names, once each row is known to have a cell for each of them."""
    has_extra = all(len(row) == len(names) + 1 for row in body) and any(row[-1] for row in body)
    may_be_r = options.is_from_r or options.separator != ","
    if has_extra and may_be_r and len({row[0] for row in body}) == len(body):
        return ["", *names]  # R leaves no room in the header for its row labels.
    separator = options.separator
    needed = max((j for j, name in enumerate(names, 1) if name), default=0)
    for line, row in zip(lines, body, strict=True):
        if len(row) < needed:
            raise InputError(
                f"Line {line} has {len(row)} of the header's {needed} cells, so its values may be "
                f"in the wrong columns. Put a {separator!r} where each cell is missing, or pass "
                f"skip={line}. If only the last cells are missing, a spreadsheet will add them."
            )
        if extra := "".join(row[len(names) :]).strip():
            raise InputError(
                f"Line {line} has more cells than the header has names: {extra[:60]!r} is left "
                f"over. Name that column, or put quotes round any value that holds {separator!r}."
            )
    return names


def tidy_names(row: list[str]) -> list[str]:
    return [" ".join(name.split()) for name in tidy(row)]


def named(found: list[Column], options: Options) -> list[Column]:
    """The columns that have a name or a value, each under a name of its own. Row labels get ""."""
    kept: dict[str, Column] = {}
    given = {column.name for column in found}
    for j, column in enumerate(found, 1):
        if not column.name and column.is_blank().all():
            continue
        stem = "" if j == 1 and column.name in ("", "Unnamed: 0") else column.name or f"column_{j}"
        name, copy = stem, 1
        while name in kept or (name and name != column.name and name in given):
            copy += 1
            name = f"{stem}_{copy}"
        if column.name and copy > 1:
            warn(f"Two columns are called {stem!r}. Column {j} is read as {name!r}.")
        column.name, kept[name] = name, column
    for name in options.text:
        require_choice("column", name, kept)
    return list(kept.values())
