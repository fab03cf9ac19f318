"""A column on its way from the file to the table."""

import unicodedata
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from coursekit.tables.options import Options

_INVISIBLE = str.maketrans("\xa0\u202f\u2009", "   ", "\ufeff\u200b")
_SHAPE = str.maketrans("23456789０１２３４５６７８９．，−–’", "111111110111111111.,--'")


def tidy(cells: list[str]) -> list[str]:
    """Text without padding or invisible characters, and with each accent spelt one way."""
    joined = "\0".join(cells)
    if not joined.isascii():
        cells = unicodedata.normalize("NFC", joined).translate(_INVISIBLE).split("\0")
    return list(map(str.strip, cells))


def shapes(cells: list[str]) -> list[str]:
    """Each cell with its digits 2 to 9 turned into 1. A million cells have few shapes."""
    return "\0".join(cells).translate(_SHAPE).split("\0") if cells else []


@dataclass
class Column:
    """Text is held as its distinct cells, so that each is looked at once."""

    name: str
    lines: np.ndarray
    numbers: np.ndarray | None = None  # Each row's value, if the column came as plain numbers.
    codes: Any = None  # Otherwise, each row's position in `cells`.
    cells: list[str] = field(default_factory=list)
    filled: list[str] = field(default_factory=list)  # The cells that mark no missing value.
    kinds: dict[str, str] = field(default_factory=dict)  # Their shapes, with an example of each.
    decimal: str = "."

    @classmethod
    def of_text(cls, name: str, lines: np.ndarray, text: Any, options: Options) -> "Column":
        codes, distinct = pd.factorize(text)
        cells = tidy(distinct.tolist())
        filled = [cell for cell in cells if not options.is_gap(cell)]
        kinds = dict(zip(shapes(filled)[::-1], filled[::-1], strict=True))
        return cls(name, lines, None, codes, cells, filled, kinds)

    def keep(self, rows: np.ndarray, options: Options) -> "Column":
        if self.numbers is not None:
            return replace(self, lines=self.lines[rows], numbers=self.numbers[rows])
        kept = Column.of_text(self.name, self.lines[rows], self.per_row(self.cells)[rows], options)
        kept.decimal = self.decimal
        return kept

    def per_row(self, values: Any, dtype: Any = object) -> np.ndarray:
        """A value for each row, from a value for each distinct cell."""
        return np.asarray(values, dtype)[self.codes]

    def is_blank(self) -> np.ndarray:
        if self.numbers is not None:
            return np.isnan(self.numbers)
        return self.per_row([not cell for cell in self.cells], bool)

    def where(self, cell: str) -> str:
        line = self.lines[np.argmax(self.codes == self.cells.index(cell))]
        return f"Line {line} has {cell[:60]!r} in column {self.name!r}"
