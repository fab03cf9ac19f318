"""What the reader of a table has been told, as against what it must work out."""

from collections.abc import Iterable
from typing import Any

from coursekit.errors import InputError, require_choice, require_count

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


def _several(given: Any) -> list:
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
