"""Numbers as people write them: 1,234.5 and 1.234,5 and (12) and 3% and R$ 20."""

import re
from collections.abc import Collection
from functools import lru_cache

import numpy as np

from coursekit.errors import InputError
from coursekit.tables.column import Column, shapes
from coursekit.tables.options import Options

_CODES = "USD|EUR|GBP|CHF|JPY|CNY|INR|BRL|CAD|AUD|NZD|SEK|NOK|DKK|PLN|CZK|HUF|MXN|ZAR"
_CURRENCY = rf"(?:[A-Z]{{0,2}}[$¢-¥฿₠-₿元円]|(?:{_CODES})(?= |$)|(?:kr|Kr|Rs|Rp)\.?|zł|Kč|Ft|lei)"
UNIT = re.compile(f"{_CURRENCY}|%")
_ASCII = str.maketrans("０１２３４５６７８９．，−–’", "0123456789.,--'")
_PLAIN = {".": str.maketrans("(", "-", ",' )"), ",": str.maketrans(",(", ".-", ".' )")}


def _pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:[{thousands}' ]\d{{3}})+|[1-9]\d?(?:,\d\d)+,\d{{3}})"
    size = rf"(?:{whole}(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][-+]?\d+)?"
    amount = rf"(?:{_CURRENCY} ?)?{size}(?: ?(?:{UNIT.pattern}))?"
    signed = (
        rf"[-+]?(?:{amount}|(?i:inf|infinity))|{_CURRENCY} ?-{size}|\({amount}\)|{amount}(?<![.,])-"
    )
    return re.compile(signed, re.ASCII)


_NUMBER = {".": _pattern(".", ","), ",": _pattern(",", ".")}


@lru_cache(maxsize=4096)
def marks(shape: str) -> str:
    """The decimal marks under which a shape is a number: one, both or neither."""
    return "".join(mark for mark, pattern in _NUMBER.items() if pattern.fullmatch(shape))


def plain_mark(cells: Collection[str]) -> str | None:
    """The decimal mark that these cells prove, or both if they are integers; None if not bare."""
    kinds = set(shapes(list(cells)))
    if kinds and all(shape.removeprefix("-").isdigit() for shape in kinds):
        return ".,"
    proved = set(map(marks, kinds)) - {".,"}
    return proved.pop() if len(proved) == 1 and not "".join(kinds).strip("01.,-+eE") else None


def settle_decimal_mark(columns: list[Column], options: Options) -> None:
    """Give each column its decimal mark. A number such as 0,5 proves it for 1.250, which cannot."""
    numeric = [c for c in columns if is_numeric(c) and not options.keeps_text(c.name)]
    proofs = {marks(shape): (c, cell) for c in numeric for shape, cell in c.kinds.items()}
    proved = proofs.keys() & {".", ","}
    if len(proved) == 2 and not options.decimal:
        column, cell = proofs[","]
        where = column.where(cell) if cell in column.cells else f"Column {column.name!r} is written"
        raise InputError(
            f"{where}, with a decimal comma, but column {proofs['.'][0].name!r} has a point. Write "
            f"them alike, or pass decimal=',', or text={column.name!r} if it holds no numbers."
        )
    for column in numeric:
        own = set(map(marks, column.kinds)) & {".", ","}
        column.decimal = min(own) if len(own) == 1 else options.decimal or min(proved, default=".")
        for shape, cell in reversed(column.kinds.items()) if not (own or options.decimal) else ():
            # A point is a decimal point, unless 992 stands beside 1.023 or the file looks European.
            has_hundreds = any(re.fullmatch(r"\D*1\d\d?\D*", other) for other in column.kinds)
            is_odd = column.decimal == "." and has_hundreds
            is_open = not proved and ("," in shape or options.separator == ";")
            if (
                marks(shape)
                and re.search(r"\d[.,]\d", shape)
                and (is_open or ("." in shape and is_odd))
            ):
                raise InputError(
                    f"{column.where(cell)}, whose mark may set off decimals or thousands. "
                    "Pass decimal='.' or decimal=',' to say which is the decimal mark."
                )


def is_numeric(column: Column) -> bool:
    """Whether a fair share of a column's shapes are those of numbers."""
    some = list(column.kinds)[-200:]
    return 2 * sum(bool(marks(shape)) for shape in some) >= len(some) > 0


def parse(column: Column) -> np.ndarray:
    """The value of each distinct cell, or NaN where it is no number."""
    valid = {shape for shape in column.kinds if column.decimal in marks(shape)}
    cells, numeric = np.array(column.cells, object), np.ones(len(column.cells), bool)
    if len(valid) < len(column.kinds) or column.filled != column.cells:
        filled, pairs = set(column.filled), zip(cells, shapes(column.cells), strict=True)
        numeric[:] = [shape in valid and cell in filled for cell, shape in pairs]
    # All cells are stripped of their units and marks at once, which is far quicker than one by one.
    text = "\0".join(cells[numeric]).translate(_ASCII)
    for unit in sorted({unit for shape in valid for unit in UNIT.findall(shape)}, key=len)[::-1]:
        text = text.replace(unit, "")
    text = text.translate(_PLAIN[column.decimal])
    if any(shape.endswith("-") for shape in valid):
        text = re.sub(r"([^\0]+)-(?=\0|$)", r"-\1", text)
    values = np.full(len(cells), np.nan)
    values[numeric] = np.array(text.split("\0") if text else [], float)
    return values / 100 if any("%" in shape for shape in valid) else values
