"""Text in which a separator parts the cells, as in a CSV file."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from coursekit.errors import InputError
from coursekit.tables import dialect, numbers
from coursekit.tables.column import BLANKS, Column, tidy
from coursekit.tables.layout import Row, column_names
from coursekit.tables.options import Options


class Delimited:
    """A sheet whose cells are all text. The file is split once, from its title to its notes."""

    def __init__(self, text: bytes, options: Options) -> None:
        self.options = options
        self.cells, self.separator = dialect.split(text, options.separator)
        lines = np.arange(1, len(self.cells[0]) + 1)
        self.lines = np.delete(lines, self._blank(lines, self.cells) - 1)
        has_commas = (b'"' if self.separator == "," else b",") in text  # inside a cell, that is
        self.has_points = not has_commas and self.separator != ";" and options.decimal != ","
        # R quotes every name and label, so that a bare NA is none of them.
        self.is_from_r = bool(re.match(rb'"[^\r\n]*"[\r\n]', text)) and b'"NA"' not in text

    def row(self, line: int, most: int | None = None) -> Row:
        cells = [column[line - 1].as_py() for column in self.cells[:most]]
        return tidy([cell for cell in cells if cell is not None])

    def columns(self, header: int, lines: np.ndarray) -> list[Column]:
        names = self.row(header)
        if self._lacks_first_name(len(names), lines):
            names = ["", *names]
        self._require_whole(names, lines)
        named = zip(column_names(names), self.cells, strict=False)
        return [self._column(name, lines, _on(lines, cells)) for name, cells in named]

    def _column(self, name: str, lines: np.ndarray, text: pa.ChunkedArray) -> Column:
        if text.null_count:
            text = text.fill_null("")
        is_free, gaps = not self.options.keeps_text(name), self.options.gaps
        if is_free and (column := numbers.plain(name, lines, text, gaps, self.has_points)):
            return column
        if is_free and self.is_from_r and self.options.missing is None:
            text = pc.if_else(pc.equal(text, "NA"), "", text)
        return Column.of_text(name, lines, text, gaps)

    def _blank(self, lines: np.ndarray, columns: list[pa.ChunkedArray]) -> np.ndarray:
        """Those of the lines that have nothing in these columns."""
        for cells in columns:
            if len(lines):
                lengths = pc.binary_length(pc.utf8_trim(_on(lines, cells), BLANKS))
                lines = lines[~(lengths.to_numpy() > 0)]
        return lines

    def _lacks_first_name(self, width: int, lines: np.ndarray) -> bool:
        """Whether the rows start with labels, for which R leaves no room in the header."""
        if len(self.cells) == width or (self.separator == "," and not self.is_from_r):
            return False
        last, labels = _on(lines, self.cells[width]), _on(lines, self.cells[0])
        is_used = not last.null_count and len(self._blank(lines, [self.cells[width]])) < len(lines)
        return is_used and len(labels.unique()) == len(lines)

    def _require_whole(self, names: Row, lines: np.ndarray) -> None:
        """Refuse a row that has too few cells, or too many."""
        needed = max(j for j, name in enumerate(names, 1) if name)
        if (last := _on(lines, self.cells[needed - 1])).null_count:
            line = lines[np.argmax(last.is_null().to_numpy())]
            raise InputError(
                f"Line {line} has {len(self.row(line))} of the header's {needed} cells, so its "
                f"values may be in the wrong columns. Put a {self.separator!r} where each cell is "
                f"missing, as a spreadsheet does for the last ones. Or pass skip={line}."
            )
        if len(fitting := self._blank(lines, self.cells[len(names) :])) < len(lines):
            line = np.setdiff1d(lines, fitting)[0]
            extra = "".join(self.row(line)[len(names) :])
            raise InputError(
                f"Line {line} has more cells than the header has names: {extra[:60]!r} is left "
                f"over. Name that column, or quote any value that holds {self.separator!r}."
            )


def _on(lines: np.ndarray, cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """The cells on these lines, which need no copy if the lines follow each other."""
    is_block = lines[-1] - lines[0] == len(lines) - 1
    return cells.slice(lines[0] - 1, len(lines)) if is_block else cells.take(lines - 1)
