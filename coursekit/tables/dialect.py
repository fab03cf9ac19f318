"""What parts the cells of a text file, and where its rows end."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable
from typing import Any

from coursekit.errors import InputError
from coursekit.tables.layout import is_figure

# A cell in quotes, whichever separator stands round it.
QUOTED = re.compile(r'(?<![^\n\t;|,]) *+"(?:[^"]++|"")*+"(?= *+(?:[\n\t;|,]|$))')
STRAY_QUOTE = "opens a quote that swallows the lines after it. Remove it, or spell the ditto out."


def split(lines: Iterable[bytes], separator: str, strict: bool = False) -> Any:
    text = map(bytes.decode, lines)
    return csv.reader(text, delimiter=separator, skipinitialspace=True, strict=strict)


def find_separator(text: str) -> str:
    """The character that splits the most lines, and splits them most evenly."""
    if declared := re.match(r'"?sep=([,;\t| :])', text, re.IGNORECASE):
        return declared[1]
    top = text[:100_000]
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
    spaced = split(top.encode().split(b"\n", 100)[:100], " ")
    rows = [list(filter(None, row)) for row in spaced if any(row)]
    is_even = {len(row) - len(rows[0]) for row in rows[1:]} in ({0}, {1}) and len(rows[0]) > 1
    return " " if is_even and all(any(map(is_figure, row)) for row in rows[1:]) else ","


def rows_of(text: str, separator: str) -> list[bytes]:
    """Each row in UTF-8, as pandas wants it. A cell in quotes may run over several lines."""
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    lines = io.BytesIO(text.encode()).readlines() or [b""]
    if '"' not in text or not any(line.count(b'"') % 2 for line in lines):
        return lines
    rows: list[bytes] = []
    reader, start = split(lines, separator), 0
    for _ in reader:
        part, start = lines[start : reader.line_num], reader.line_num
        rows.append(b"".join(part))
        if len(part) > 1 and _is_stray(part, separator):
            raise InputError(f"Line {len(rows)} {STRAY_QUOTE}")
    return rows


def _is_stray(lines: list[bytes], separator: str) -> bool:
    """Whether a quote that runs over these lines is ill closed, or joins rows that look whole."""
    try:
        width = len(next(split(lines, separator, strict=True)))
    except csv.Error:
        return True
    rows = [line.decode().strip("\n").split(separator) for line in lines if line.strip()]
    if width == 1 or any(len(row) != width for row in rows):
        return False
    has_figures = any(all(map(is_figure, cells)) for cells in zip(*rows, strict=True))
    return has_figures or ('"' in rows[0] and '"' in rows[-1])
