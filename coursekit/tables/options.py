"""What the reader of a table has been told, and its limits."""

from collections.abc import Iterable
from typing import Any

from coursekit.errors import InputError, require_choice, require_count

MOST_BYTES = 250_000_000
MOST_CELLS = 100_000_000
MOST_COLUMNS = 20_000

Rows = list[list[Any]]

# What may stand for a missing value among numbers or dates, in lower case.
GAPS = frozenset(
    ["na", "n/a", "n.a.", "nan", "<na>", "null", "none", "missing", ".", "..", "-", "--", "–", "—"]
) | {"", "?", "#n/a", "#nv", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"}


class Options:
    """The arguments of `read_table`, checked."""

    def __init__(
        self,
        text: Any,
        header: int | None,
        skip: Any,
        separator: str | None,
        decimal: str | None,
        dayfirst: bool | None,
        missing: Any,
    ) -> None:
        self.all_text = text is True
        self.text = [] if isinstance(text, bool) else _several(text)
        self.header, self.skip = header, set(_several(skip))
        self.separator, self.decimal, self.dayfirst = separator, decimal, dayfirst
        self.missing = None if missing is None else {"", *map(str, _several(missing))}
        self.is_from_r = False  # Once the file shows it, a bare NA among labels is missing.
        for line in self.skip:
            require_count("A line to skip", line)
        require_count("header", 1 if header is None else header, most=1000)
        require_choice("separator", separator, [*",;\t| :", None])
        require_choice("decimal mark", decimal, [".", ",", None])
        if dayfirst not in (True, False, None):
            raise InputError(f"dayfirst must be True or False; got {dayfirst!r}.")

    def is_gap(self, cell: str) -> bool:
        """Whether a cell among numbers or dates stands for a missing value."""
        return cell.lower() in GAPS if self.missing is None else cell in self.missing

    def keeps_text(self, name: str) -> bool:
        return self.all_text or name in self.text


def require_small(size: int = 0, height: int = 0, width: int = 0) -> None:
    if size > MOST_BYTES or width > MOST_COLUMNS or height * width > MOST_CELLS:
        raise InputError(
            f"It is past the limit of {MOST_BYTES / 1e6:,.0f} MB unpacked, {MOST_COLUMNS:,} "
            f"columns or {MOST_CELLS:,} cells. Save fewer rows or columns."
        )


def _several(given: Any) -> list:
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
