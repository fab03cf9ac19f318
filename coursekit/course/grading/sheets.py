"""Reading and writing the spreadsheets of a class."""

import csv
import io
import re
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from coursekit.errors import InputError
from coursekit.tables import read_table

FORMULA = re.compile(r"\s*[=+\-@]\s*\S|[\t\r]")
LOOKALIKES = str.maketrans(';|"', ",¦”", "".join(map(chr, range(9))))


def read_rows(path: Path) -> list[dict[str, str]]:
    """A table as text, under its own headings."""
    try:
        table = read_table(path, text=True)
    except InputError as error:  # The grader has none of the options that the message offers.
        raise InputError(str(error).partition(" Or pass ")[0]) from None
    headings = [str(name) for name in table.columns]
    rows = table.to_numpy().tolist()
    return [dict(zip(headings, map(_text, row), strict=True)) for row in rows]


@lru_cache(maxsize=4096)
def simplified(heading: str) -> str:
    """A heading in lower case, with single spaces between its words."""
    return " ".join(re.findall(r"[^\W_]+", heading.casefold()))


def _text(value: str) -> str:
    """A cell without the apostrophe that kept it from being a formula."""
    text = value.strip()
    return text[1:] if text.startswith("'") and FORMULA.match(text[1:]) else text


def as_csv(rows: Iterable[Iterable[object]]) -> bytes:
    """A CSV in which no text is a formula. Excel needs the byte-order mark to see UTF-8."""
    buffer = io.StringIO()
    csv.writer(buffer).writerows([value and _inert(value) for value in row] for row in rows)
    return buffer.getvalue().encode("utf-8-sig", errors="replace")


def _inert(value: object) -> object:
    return f"'{value}" if isinstance(value, str) and FORMULA.match(value) else value


@lru_cache(maxsize=4096)
def shown(number: float | None) -> str:
    """A mark as every page and sheet gives it."""
    return "" if number is None else f"{round(number, 2):g}"


def one_line(text: str) -> str:
    """Text with nothing that could pass for a sheet's own structure."""
    return " ".join(text.translate(LOOKALIKES).split())


def as_number(typed: str) -> float:
    """A number with a decimal point or a decimal comma."""
    return float(typed.replace(",", "."))


def cell_for(row: dict[str, str], exercise: str, question: str) -> str | None:
    """A question's cell in grades.csv, whose heading names the exercise if there are several."""
    return row.get(simplified(f"{exercise}:{question}"), row.get(simplified(question)))


def says_excused(row: dict[str, str]) -> bool:
    return not {"excused", "ex"}.isdisjoint(row[name].casefold() for name in ("status", "score"))


def typed_mark(typed: str, most: float) -> float | None:
    """A mark as people type one: 2.5, 2,5 or 2.5/3. None if nothing is typed."""
    if not (typed := typed.strip()):
        return None
    number = re.fullmatch(rf"(\d*[.,]?\d+)( */ *{shown(most)})?", typed)
    if number and (mark := as_number(number[1])) <= round(most, 2):
        return mark
    raise InputError(f"{typed!r} is not a number from 0 to {shown(most)}.")
