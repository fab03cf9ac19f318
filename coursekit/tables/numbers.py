"""Numbers as people write them: 1,234.5 and 1.234,5 and (12) and 3% and R$ 20."""

import re
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from coursekit.errors import InputError
from coursekit.tables.column import Column
from coursekit.tables.options import Options

_CODES = "USD|EUR|GBP|CHF|JPY|CNY|INR|BRL|CAD|AUD|NZD|SEK|NOK|DKK|PLN|CZK|HUF|MXN|ZAR"
_CURRENCY = rf"(?:[A-Z]{{0,2}}[$¢-¥฿₠-₿元円]|(?:{_CODES})(?= |$)|(?:kr|Kr|Rs|Rp)\.?|zł|Kč|Ft|lei)"
UNIT = re.compile(f"{_CURRENCY}|%")
_ASCII = str.maketrans("０１２３４５６７８９．，−–’", "0123456789.,--'")
_PLAIN = {".": str.maketrans("(", "-", ",' )"), ",": str.maketrans(",(", ".-", ".' )")}
_BARE = re.compile(r"-?[\d.,]+(?:[eE][-+]?\d+)?")
_FRACTION = re.compile(r"-?(?![1-9]\d{0,2}[.,]\d{3}$)\d+([.,])\d+")  # 1.250 proves nothing.


def _pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}(?:[{thousands}' ]\d{{3}})+"
    in_lakhs = rf"[1-9]\d?(?:[{thousands}]\d\d)+[{thousands}]\d{{3}}"
    size = rf"(?:(?:\d+|{grouped}|{in_lakhs})(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][-+]?\d+)?"
    amount = rf"(?:{_CURRENCY} ?)?{size}(?: ?(?:{UNIT.pattern}))?"
    negative = rf"{_CURRENCY} ?-{size}|\({amount}\)|{amount}(?<![.,])-"
    return re.compile(rf"[-+]?(?:{amount}|(?i:inf|infinity))|{negative}", re.ASCII)


_NUMBER = {".": _pattern(".", ","), ",": _pattern(",", ".")}


@lru_cache(maxsize=4096)
def marks(shape: str) -> str:
    """The decimal marks under which a shape is a number: one, both or neither."""
    return "".join(mark for mark, pattern in _NUMBER.items() if pattern.fullmatch(shape))


def plain(
    name: str, lines: np.ndarray, text: pa.ChunkedArray, gaps: set[str], has_points: bool
) -> Column | None:
    """Most columns hold bare numbers that raise no doubt, and Arrow reads those at once.

    `has_points` says that the file can have no decimal comma, so a column of 1.250 is safe too.
    """
    first = text.slice(0, 20).to_pylist()
    filled = [cell for cell in first if cell not in gaps]
    if not filled or not all(map(_BARE.fullmatch, filled)):
        return None
    decimal = next((match[1] for match in map(_FRACTION.fullmatch, filled) if match), "")
    found: set[str] = set()
    for gap in gaps.intersection(["", "NA", *first]):
        if pc.any(is_gap := pc.equal(text, gap)).as_py():
            text, found = pc.if_else(is_gap, None, text), {*found, gap}
    if decimal == ",":  # A point is then no decimal mark, so it must make the reading fail.
        text = pc.replace_substring(pc.replace_substring(text, ".", "?"), ",", ".")
    if not decimal and not "".join(filled).replace("-", "").isdigit():
        if not has_points or not pc.all(pc.match_substring(text, ".")).as_py():
            return None
        decimal = "."
    try:
        values = np.require(text.cast("float64" if decimal else "int64").to_numpy(), None, "W")
    except pa.ArrowInvalid:
        return None
    if not decimal and _has_codes(text):
        return None
    return Column.of_numbers(name, lines, values, gaps=found, decimal=decimal)


def _has_codes(text: pa.ChunkedArray) -> bool:
    """Whether a whole number has a leading zero, or more digits than a float can hold."""
    lengths = pc.binary_length(text)
    is_padded = pc.and_(pc.starts_with(text, "0"), pc.greater(lengths, 1))
    return pc.any(is_padded).as_py() or pc.max(lengths).as_py() > 15


def read(columns: list[Column], options: Options, separator: str) -> None:
    """Work out the numbers in text. One such as 0,5 proves the mark for 1.250, which cannot."""
    written = [column for column in columns if column.numbers is None and column.is_mostly(marks)]
    for column in written:
        column.decimal = column.decimal or "".join({".", ","} & set(map(marks, column.kinds)))
    proofs = {mark: c for c in columns if not options.keeps_text(c.name) for mark in c.decimal}
    if len(proofs) == 2 and not options.decimal:
        column = proofs[","]
        cell = next((column.example(shape) for shape in column.kinds if marks(shape) == ","), "")
        raise InputError(
            f"{column.where(cell) if cell else f'Column {column.name!r} is written'} with a "
            f"decimal comma, but column {proofs['.'].name!r} has a point. Write them alike, or "
            f"pass decimal=',', or text={column.name!r} if it holds no numbers."
        )
    for column in written:
        if len(column.decimal) != 1:
            column.decimal = options.decimal or min(proofs, default=".")
            if not options.decimal and not options.keeps_text(column.name):
                _require_no_doubt(column, bool(proofs), separator)
        column.numbers = _parse(column)[column.codes]


def _require_no_doubt(column: Column, is_proved: bool, separator: str) -> None:
    """A point is a decimal point, unless 992 stands beside 1.023 or the file looks European."""
    for shape in column.kinds:
        if marks(shape) and re.search(r"\d[.,]\d", shape):
            is_open = not is_proved and ("," in shape or separator == ";")
            has_hundreds = any(re.fullmatch(r"\D*1\d\d?\D*", other) for other in column.kinds)
            if is_open or (has_hundreds and column.decimal == "." and "." in shape):
                raise InputError(
                    f"{column.where(column.example(shape))}, whose mark may set off decimals or "
                    "thousands. Pass decimal='.' or decimal=',' to say which is the decimal mark."
                )


def _parse(column: Column) -> np.ndarray:
    """The value of each distinct cell, or NaN where it is no number."""
    valid = {shape for shape in column.kinds if column.decimal in marks(shape)}
    pairs = zip(column.cells, column.shapes, strict=True)
    # All cells are stripped of their units and marks at once, which is far quicker than one by one.
    text = "\0".join([cell if shape in valid else "nan" for cell, shape in pairs]).translate(_ASCII)
    for unit in sorted({unit for shape in valid for unit in UNIT.findall(shape)}, key=len)[::-1]:
        text = text.replace(unit, "")
    text = text.translate(_PLAIN[column.decimal])
    if any(shape.endswith("-") for shape in valid):
        text = re.sub(r"([^\0]+)-(?=\0|$)", r"-\1", text)
    values = np.array(text.split("\0"), float)
    return values / 100 if any("%" in shape for shape in valid) else values
