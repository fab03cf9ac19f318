"""A column on its way from the file to the table."""

import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa

BLANKS = " \t\n\xa0\u202f\u2009\ufeff\u200b"
_INVISIBLE = str.maketrans("\xa0\u202f\u2009", "   ", "\ufeff\u200b")
_SHAPE = str.maketrans("23456789０１２３４５６７８９．，−–’", "111111110111111111.,--'")


def tidy(cells: list[str]) -> list[str]:
    """Text without padding or invisible characters, and with each accent spelt one way."""
    joined = "\0".join(cells)
    if not joined.isascii():
        cells = unicodedata.normalize("NFC", joined).translate(_INVISIBLE).split("\0")
    return list(map(str.strip, cells))


@dataclass
class Column:
    """Text is held as its distinct cells, so that each is looked at once."""

    name: str
    lines: np.ndarray  # Each row's line in the file.
    codes: np.ndarray  # Each row's position in `cells`.
    cells: list[str]
    gaps: set[str]  # The marks of a missing value that the column holds.
    numbers: Any = None  # Each row's number or NaN, if the column holds numbers.
    decimal: str = ""  # The decimal mark, once it is known.

    @classmethod
    def of_text(cls, name: str, lines: np.ndarray, text: pa.ChunkedArray, gaps: set[str]) -> Self:
        coded = text.dictionary_encode().combine_chunks()
        codes, cells = coded.indices.to_numpy(), tidy(coded.dictionary.to_pylist())
        return cls(name, lines, codes, cells, gaps.intersection(cells))

    @classmethod
    def of_numbers(cls, name: str, lines: np.ndarray, numbers: np.ndarray, **known: Any) -> Self:
        return cls(name, lines, np.zeros(len(lines), np.int8), [""], numbers=numbers, **known)

    @cached_property
    def shapes(self) -> list[str]:
        """Each cell with its digits 2 to 9 turned into 1, or "" if it marks a missing value."""
        cells = ["" if c in self.gaps else c for c in self.cells] if self.gaps else self.cells
        return "\0".join(cells).translate(_SHAPE).split("\0")

    @cached_property
    def kinds(self) -> list[str]:
        """The distinct shapes. A million numbers have only a few."""
        return [shape for shape in dict.fromkeys(self.shapes) if shape]

    def is_mostly(self, test: Callable[[str], Any]) -> bool:
        """Whether half of the rows that are filled, or more, have a shape that passes a test."""
        if len(self.kinds) < 100 and len(verdicts := {bool(test(k)) for k in self.kinds}) < 2:
            return True in verdicts
        codes = self.codes[self.per_row(self.shapes, bool)]
        sample = [self.shapes[code] for code in codes[:: len(codes) // 100 + 1]]
        return 2 * sum(bool(test(shape)) for shape in sample) >= len(sample)

    def per_row(self, values: Any, dtype: Any = object) -> np.ndarray:
        """A value for each row, from a value for each distinct cell."""
        return np.array(values, dtype)[self.codes]

    def is_blank(self) -> np.ndarray:
        if self.numbers is not None and not self.kinds:
            return np.isnan(self.numbers)
        return ~self.per_row(self.cells, bool)

    def without(self, rows: Any) -> Self:
        codes, used = pd.factorize(np.delete(self.codes, rows))
        cells, lines = [self.cells[code] for code in used], np.delete(self.lines, rows)
        numbers = None if self.numbers is None else np.delete(self.numbers, rows)
        return replace(self, lines=lines, codes=codes, cells=cells, numbers=numbers)

    def example(self, shape: str) -> str:
        return self.cells[self.shapes.index(shape)]

    def where(self, cell: str) -> str:
        line = self.lines[np.argmax(self.codes == self.cells.index(cell))]
        return f"Line {line} has {cell[:60]!r} in column {self.name!r}"
