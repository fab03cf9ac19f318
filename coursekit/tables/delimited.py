"""Split text into cells: with the csv module, or with pandas where the two must agree."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from coursekit.errors import InputError, warn
from coursekit.tables import layout, numbers
from coursekit.tables.column import Column
from coursekit.tables.layout import is_figure
from coursekit.tables.options import Options, Rows, require_small

SHORTCUT_FROM = 30_000  # Characters. On fewer, starting pandas costs more than it saves.

# A cell in quotes, whichever separator stands round it.
_QUOTED = re.compile(r'(?<![^\n\t;|,]) *+"(?:[^"]++|"")*+"(?= *+(?:[\n\t;|,]|$))')


def read(text: str, options: Options) -> list[Column]:
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    options.separator = separator = options.separator or _find_separator(text[:200_000])
    # R quotes every name and label, so that a bare NA is none of them.
    options.is_from_r = bool(re.match(r'".*"\n', text)) and '"NA"' not in text
    columns = _shortcut(text, separator, options) if len(text) > SHORTCUT_FROM else None
    return columns or layout.columns(_rows(text, separator), options)


def _split(lines: Iterable[str], separator: str, strict: bool = False) -> Any:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _find_separator(text: str) -> str:
    """The character that splits the most lines, and splits them most evenly."""
    if declared := re.match(r'"?sep=([,;\t| :])', text, re.IGNORECASE):
        return declared[1]
    top = _QUOTED.sub("x", text, count=2000) if '"' in text else text
    lines = [line for line in top.split("\n", 100)[:100] if line.strip()]
    scores = {}
    for separator in "\t;|,":
        counts = Counter(line.count(separator) for line in lines if separator in line)
        if counts and 3 * counts.total() >= len(lines):
            scores[separator] = counts.total() + max(counts.values())
    if list(scores) == [","] and "," not in lines[0]:
        is_one_column = all(re.fullmatch(r"-?[\d.]+(,\d+)?", line) for line in lines[1:])
        return ";" if is_one_column else ","
    if scores:
        return max(scores, key=scores.__getitem__)
    names, *rows = [
        list(filter(None, row)) for row in _split(text.split("\n", 100)[:100], " ") if any(row)
    ] or [[]]
    is_even = {len(row) - len(names) for row in rows} in ({0}, {1})
    return " " if is_even and names[1:] and all(any(map(is_figure, row)) for row in rows) else ","


def _rows(text: str, separator: str) -> Rows:
    lines = io.StringIO(text).readlines()
    reader, start = _split(lines, separator), 0
    rows: Rows = []
    for row in reader:
        rows.append(row)
        if reader.line_num > start + 1 and _is_stray(lines[start : reader.line_num], separator):
            raise InputError(
                f"Line {len(rows)} opens a quote that swallows the lines after it. Remove that "
                "quote, or write a ditto mark out in full."
            )
        start = reader.line_num
    return rows


def _is_stray(lines: list[str], separator: str) -> bool:
    """Whether a quote that runs over these lines is ill closed, or joins rows that look whole."""
    try:
        width = len(next(_split(lines, separator, strict=True)))
    except csv.Error:
        return True
    rows = [line.strip("\n").split(separator) for line in lines if line.strip()]
    if width == 1 or any(len(row) != width for row in rows):
        return False
    has_figures = any(all(map(is_figure, cells)) for cells in zip(*rows, strict=True))
    return has_figures or ('"' in rows[0] and '"' in rows[-1])


def _shortcut(text: str, separator: str, options: Options) -> list[Column] | None:
    """The columns of a file in which each line of data is whole or blank; else None."""
    if options.skip:
        if '"' in text:  # A line to skip may be the start of a cell that runs over several.
            return None
        text = _blanked(text, separator, options.skip)
    top = list(_split(text[:250_000].split("\n", 60)[:-1], separator))
    if options.all_text or not any(map(any, top)):
        return None
    try:
        header = layout.header_line(top, options)
        names, head = layout.tidy_names(top[header - 1]), [row for row in top[header:] if any(row)]
        require_small(width=len(names))
        is_even = all(len(row) == len(names) and not layout.is_rule(row) for row in head)
        if not (is_even and all(names[1:]) and len(head) > max(2, header - 2)):
            return None
        notes = _notes(text, separator, names, {header + 1: head[0]})
        if notes:
            text = text.rsplit("\n", text.count("\n") + 2 - min(notes))[0]
        columns = _by_pandas(text, separator, header, names, head, options)
    except ValueError:  # The plain reader will say what is wrong, and on which line.
        return None
    lines = columns[0].lines
    if '"' in text and text.count("\n", 0, -1) + 1 != lines[-1]:
        return None
    # pandas pads a short row. That, like a blank row or a note, leaves the last cell empty.
    if (suspects := lines[columns[-1].is_blank()]).size:
        rows = list(_split(np.array(text.split("\n"), object)[suspects - 1], separator))
        if any(any(row) and (len(row) != len(names) or not any(row[1:])) for row in rows):
            return None
        if blank := [line for line, row in zip(suspects, rows, strict=True) if not any(row)]:
            columns = [column.keep(~np.isin(lines, blank), options) for column in columns]
    warn(*filter(None, notes.values()))
    return layout.named(columns, options)


def _blanked(text: str, separator: str, skip: set[int]) -> str:
    """The text with the cells of these lines emptied, so that the others keep their numbers."""
    lines = text.split("\n", max(skip))
    for at in skip.intersection(range(1, len(lines) + 1)):
        lines[at - 1] = separator * lines[at - 1].count(separator)
    return "\n".join(lines)


def _notes(text: str, separator: str, names: list[str], first: dict[int, list]) -> dict[int, str]:
    """The notes below the data, if each of the last lines is a row by itself."""
    last = text.rsplit("\n", layout.FOOT)[1:]
    if any(line.count('"') % 2 for line in last):
        raise ValueError("A cell runs over several lines.")
    rows = enumerate(_split(last, separator), text.count("\n") + 2 - len(last))
    foot = {line: row for line, row in rows if line > min(first) and "".join(row).strip()}
    return layout.notes_below(first | foot, names)


def _by_pandas(
    text: str, separator: str, header: int, names: list[str], head: Rows, options: Options
) -> list[Column]:
    """pandas takes 007 for 7 and 1.250 for 1.25, so it converts only where neither can happen."""
    samples = [set(cells) for cells in zip(*head, strict=True)]
    gaps = {"", *filter(options.is_gap, set().union(*samples))}
    marks = [numbers.plain_mark(cells - gaps) for cells in samples]
    decimal = "," if "," in marks else "."
    # A column is safe if it has shown its decimal mark, or holds integers in a file with no 007.
    edges = separator * (".," in marks[1:]) + "\n" * (marks[0] == ".,")
    openers = [re.escape(opener) for opener in edges + '" ' if edges and opener in text]
    has_codes = any(re.search(opener + r"0\d", text) for opener in openers)
    safe = {decimal: "f"} if has_codes else {decimal: "f", ".,": "i"}
    kinds = {j: safe[m] for j, m in enumerate(marks) if m in safe and names[j] not in options.text}

    def parse(**how: Any) -> dict[Any, np.ndarray]:
        how |= {"sep": separator, "header": None, "skiprows": header, "skipinitialspace": True}
        how |= {"skip_blank_lines": False, "keep_default_na": False, "low_memory": False}
        return {j: c.to_numpy() for j, c in pd.read_csv(io.BytesIO(text.encode()), **how).items()}

    words = {j: object for j in range(len(names)) if j not in kinds}
    body = parse(
        dtype=words or None,
        na_values=dict.fromkeys(kinds, gaps) if words else gaps,
        decimal=decimal,
    )
    if surprises := [j for j, kind in kinds.items() if not _is_kind(body[j], kind)]:
        body |= parse(dtype=object, usecols=surprises)
    lines, columns = np.arange(len(body[0])) + header + 1, []
    for name, cells, sample in zip(names, body.values(), samples, strict=True):
        if cells.dtype == object:
            columns.append(Column.of_text(name, lines, cells, options))
        else:
            proof = {f"1{decimal}1": ""} if cells.dtype == float else {}
            columns.append(Column(name, lines, cells, cells=[*gaps & sample], kinds=proof))
    return columns


def _is_kind(values: np.ndarray, kind: str) -> bool:
    """Integers of sixteen digits are codes."""
    return values.dtype.kind == kind and (kind == "f" or values.max() < 1e15)
