"""Split text into columns of cells. An absent cell, at the end of a short row, is null."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Iterable
from itertools import zip_longest
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from coursekit.errors import InputError
from coursekit.tables.layout import is_figure
from coursekit.tables.options import MOST_BYTES, require_small

# A cell in quotes, whichever separator stands round it.
QUOTED = re.compile(r'(?<![^\n\t;|,]) *+"(?:[^"]++|"")*+"(?= *+(?:[\n\t;|,]|$))')


def split(text: bytes, separator: str | None) -> tuple[list[pa.ChunkedArray], str]:
    """The columns, and the separator. Arrow is the quicker, but only `csv` allows for padding."""
    if b"\r" in text or b"\0" in text:
        text = text.replace(b"\0", b"").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    text = text.removeprefix(codecs.BOM_UTF8).removesuffix(b"\x1a") or b"\n"
    top = text[:100_000].decode(errors="ignore")
    separator = separator or _find_separator(top)
    if has_quotes := b'"' in text:
        text += b"\n\n"  # A quote that never closes then always runs over a line.
    height = text.count(b"\n", 0, -1) + 1
    width = max(1, *map(len, _rows(top.split("\n", 30)[:30], separator)))
    is_padded = separator == " " or (has_quotes and f'{separator} "'.encode() in text)
    columns = None if is_padded else _by_arrow(text, separator, height, width)
    columns = columns or _by_csv(text, separator)
    if len(columns[0]) < height:
        _require_no_stray_quote(text, columns, separator)
    return columns, separator


def _find_separator(top: str) -> str:
    """The character that splits the most of the first lines, and splits them most evenly."""
    if declared := re.match(r'"?sep=([,;\t| :])', top, re.IGNORECASE):
        return declared[1]
    bare = QUOTED.sub("x", top, count=2000) if '"' in top else top
    lines = [line for line in bare.split("\n", 100)[:100] if line.strip()]
    scores = {}
    for separator in filter(bare.__contains__, "\t;|,"):
        counts = Counter(line.count(separator) for line in lines if separator in line)
        if counts and 3 * counts.total() >= len(lines):
            scores[separator] = counts.total() + max(counts.values())
    if list(scores) == [","] and "," not in lines[0]:  # It may be one column with decimal commas.
        return ";" if all(re.fullmatch(r"-?[\d.]+(,\d+)?", line) for line in lines[1:]) else ","
    if scores:
        return max(scores, key=scores.__getitem__)
    rows = [list(filter(None, row)) for row in _rows(top.split("\n", 100)[:100], " ") if any(row)]
    is_even = {len(row) - len(rows[0]) for row in rows[1:]} in ({0}, {1}) and len(rows[0]) > 1
    return " " if is_even and all(any(map(is_figure, row)) for row in rows[1:]) else ","


def _by_arrow(content: bytes, separator: str, height: int, width: int) -> list[pa.ChunkedArray]:
    require_small(height=height, width=width)
    names, wider = [str(j) for j in range(width)], set()

    def note(row: pa.csv.InvalidRow) -> str:
        wider.add(row.actual_columns)
        return "skip"

    reading = pa.csv.ReadOptions(use_threads=False, column_names=names)
    reading.block_size = max(reading.block_size, 10_000 * width)
    parsing = pa.csv.ParseOptions(
        delimiter=separator,
        newlines_in_values=True,
        ignore_empty_lines=False,
        pad_short_rows=True,
        invalid_row_handler=note,
    )
    as_text = pa.csv.ConvertOptions(default_column_type=pa.string(), check_utf8=False)
    try:
        table = pa.csv.read_csv(pa.py_buffer(content), reading, parsing, as_text)
    except pa.ArrowInvalid:  # A row is longer than a block, as when a quote never closes.
        return []
    return _by_arrow(content, separator, height, max(wider)) if wider else table.columns


def _by_csv(text: bytes, separator: str) -> list[pa.ChunkedArray]:
    rows = [row or [""] for row in _rows(io.StringIO(text.decode()), separator)]
    require_small(height=len(rows), width=max(map(len, rows)))
    return [pa.chunked_array([cells], pa.string()) for cells in zip_longest(*rows)]


def _rows(lines: Iterable[str], separator: str, strict: bool = False) -> Any:
    csv.field_size_limit(max(csv.field_size_limit(), MOST_BYTES))
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _require_no_stray_quote(text: bytes, columns: list[pa.ChunkedArray], separator: str) -> None:
    """Look at each row that runs over several lines."""
    spans = np.ones(len(columns[0]), int)
    for cells in columns:
        spans += pc.count_substring(cells, "\n").fill_null(0).to_numpy()
    lines, ends = text.splitlines(keepends=True), np.cumsum(spans)
    for row in np.flatnonzero(spans > 1):
        if _is_stray([*map(bytes.decode, lines[ends[row] - spans[row] : ends[row]])], separator):
            raise InputError(
                f"Line {row + 1} opens a quote that swallows the lines after it. Remove it, or "
                "spell the ditto out."
            )


def _is_stray(lines: list[str], separator: str) -> bool:
    """Whether a quote that runs over these lines is ill closed, or joins rows that look whole."""
    try:
        width = len(next(_rows(lines, separator, strict=True)))
    except csv.Error:
        return True
    rows = [line.strip("\n").split(separator) for line in lines if line.strip()]
    if width == 1 or any(len(row) != width for row in rows):
        return False
    has_figures = any(all(map(is_figure, cells)) for cells in zip(*rows, strict=True))
    return has_figures or ('"' in rows[0] and '"' in rows[-1])
