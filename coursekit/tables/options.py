"""What the reader of a table has been told, and its limits."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from coursekit.errors import InputError, require_choice, require_count

MOST_BYTES = 250_000_000
MOST_CELLS = 100_000_000
MOST_COLUMNS = 20_000

# What may stand for a missing value among numbers or dates.
_MARKS = "NA N/A n.a. NaN <NA> null none missing . .. - -- – — ?"
_ERRORS = " #N/A #NV #DIV/0! #VALUE! #REF! #NUM! #NAME? #NULL!"
_CASES = str, str.lower, str.upper, str.capitalize
GAPS = {""} | {case(mark) for mark in (_MARKS + _ERRORS).split() for case in _CASES}


@dataclass
class Options:
    """The arguments of `read_table`, checked."""

    text: Any
    header: int | None
    skip: Any
    separator: str | None
    decimal: str | None
    dayfirst: bool | None
    missing: Any

    def __post_init__(self) -> None:
        self.text_columns = [] if isinstance(self.text, bool) else _several(self.text)
        self.gaps = GAPS if self.missing is None else {"", *map(str, _several(self.missing))}
        self.skip = _several(self.skip)
        for line in self.skip:
            require_count("A line to skip", line)
        require_count("header", 1 if self.header is None else self.header, most=1000)
        require_choice("separator", self.separator, [*",;\t| :", None])
        require_choice("decimal mark", self.decimal, [".", ",", None])
        require_choice("value of dayfirst", self.dayfirst, [True, False, None])

    def keeps_text(self, name: str) -> bool:
        return self.text is True or name in self.text_columns


def require_small(size: int = 0, height: int = 0, width: int = 0) -> None:
    if size > MOST_BYTES or width > MOST_COLUMNS or height * width > MOST_CELLS:
        raise InputError(
            f"It is past the limit of {MOST_BYTES / 1e6:,.0f} MB unpacked, {MOST_COLUMNS:,} "
            f"columns or {MOST_CELLS:,} cells. Save fewer rows or columns."
        )


def _several(given: Any) -> list:
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
