"""Text in which a separator parts the cells, as in a CSV file."""

import io
import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from coursekit.errors import InputError
from coursekit.tables.column import Column, tidy
from coursekit.tables.dialect import STRAY_QUOTE, find_separator, rows_of, split
from coursekit.tables.layout import Row, column_names, is_figure
from coursekit.tables.options import Options

# A number whose mark cannot be one for thousands, as that of 1.250 can.
FRACTION = re.compile(r"-?(?![1-9]\d{0,2}[.,]\d{3}$)\d+([.,])\d+")


class Delimited:
    """A sheet whose rows are lines of text."""

    blank = b"\n"

    def __init__(self, text: str, options: Options) -> None:
        text = text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
        text = text.replace("\0", "") if "\0" in text else text
        self.text, self.options = text.lstrip("\ufeff").removesuffix("\x1a"), options
        self.separator = options.separator or find_separator(self.text)
        self.rows = rows_of(self.text, self.separator)
        # R quotes every name and label, so that a bare NA is none of them.
        self.is_from_r = bool(re.fullmatch(b'".*"\n', self.rows[0])) and '"NA"' not in text

    def row(self, line: int) -> Row:
        return tidy(next(self._split([line])))

    def columns(self, header: int, lines: range) -> list[Column]:
        names, body = self.row(header), self.rows[lines.start - 1 : lines.stop - 1]
        at = np.arange(lines.start, lines.stop)
        if self.blank in body:
            at, body = at[[row != self.blank for row in body]], [r for r in body if r != self.blank]
        step = len(body) // max(8, 3000 // len(names)) + 1
        sample = [row for row in self._split(at[::step]) if any(row)]
        if self._lacks_first_name(names, sample):
            names = ["", *names]
        self._require_whole(lines[:1], names)  # pandas takes the width from the first row.
        names, content = names[: len(sample[0])], b"".join(body)
        columns = self._read(content, column_names(names), at, sample)
        # pandas pads a short row and cuts a long one. A short row ends in a blank, and if there
        # is none, a long row shows in the count of separators.
        widths = set(map(len, self._split(at[columns[-1].is_blank()])))
        tally = content.count(self.separator.encode())
        if widths - {len(names)} or tally != (len(names) - 1) * len(body):
            self._require_whole(lines, names)
        return columns

    def _split(self, lines: Iterable[int]) -> Iterator[Row]:
        return split((self.rows[line - 1] for line in lines), self.separator)

    def _lacks_first_name(self, names: Row, rows: list[Row]) -> bool:
        """Whether the rows start with labels, for which R leaves no room in the header."""
        has_extra = all(len(row) == len(names) + 1 for row in rows) and any(r[-1] for r in rows)
        are_unique = len({row[0] for row in rows}) == len(rows)
        return has_extra and are_unique and (self.is_from_r or self.separator != ",")

    def _read(self, content: bytes, names: Row, lines: Any, sample: list[Row]) -> list[Column]:
        """pandas takes 007 for 7 and 1.250 for 1.25, so it converts only some columns.

        They are those in which a sample proves the decimal mark, and those of whole numbers in a
        file that has no codes. It hands over the others as text.
        """
        options = self.options
        samples = enumerate(zip(*(row[: len(names)] for row in sample), strict=False))
        free = {j: cells for j, cells in samples if not options.keeps_text(names[j])}
        marks = {j: _decimal_mark(cells, options) for j, cells in free.items()}
        decimal = "," if set(marks.values()) - {""} == {","} else "."
        fractions = {j for j in free if marks[j] == decimal}
        wholes = {j for j in free if all(free[j]) and "".join(free[j]).replace("-", "").isdigit()}
        if wholes and _has_codes(self.text, self.separator):
            wholes = set()
        gaps = {""}.union(*(options.gaps.intersection(free[j]) for j in fractions))
        blanks = dict.fromkeys(free if self.is_from_r and options.missing is None else (), "NA")

        def parse(numeric: set[int]) -> pd.DataFrame:
            return pd.read_csv(
                io.BytesIO(content),
                sep=self.separator,
                header=None,
                usecols=range(len(names)),
                dtype={j: object for j in range(len(names)) if j not in numeric} or None,
                decimal=decimal,
                na_values=blanks | dict.fromkeys(fractions, gaps),
                keep_default_na=False,
                skip_blank_lines=False,
                skipinitialspace=self.separator == " " or (b'"' in content and b' "' in content),
            ).set_axis(lines)

        try:
            with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
                table = parse(fractions | wholes)
        except ValueError:
            raise InputError(f"A line {STRAY_QUOTE}") from None
        odd = {j for j in wholes if table[j].dtype != int or table[j].max() >= 1e15}
        if odd := odd | {j for j in fractions if table[j].dtype != float}:
            table = parse((fractions | wholes) - odd)  # The sample misled, and their text matters.
        return [
            Column.of_text(names[j], lines, cells.to_numpy(), options.gaps)
            if cells.dtype.kind == "O"
            else Column.of_numbers(names[j], lines, cells.to_numpy(), gaps=gaps, decimal=marks[j])
            for j, cells in table.items()
        ]

    def _require_whole(self, lines: range, names: Row) -> None:
        """Refuse a row that has too few cells, or too many."""
        needed = max(j for j, name in enumerate(names, 1) if name)
        for line, row in zip(lines, self._split(lines), strict=True):
            if len(row) < needed and any(tidy(row)):
                raise InputError(
                    f"Line {line} has {len(row)} of the header's {needed} cells, so its values may "
                    f"be in the wrong columns. Put a {self.separator!r} where each cell is "
                    f"missing, as a spreadsheet does for the last ones. Or pass skip={line}."
                )
            if extra := "".join(row[len(names) :]).strip():
                raise InputError(
                    f"Line {line} has more cells than the header has names: {extra[:60]!r} is left "
                    f"over. Name that column, or quote any value that holds {self.separator!r}."
                )


def _decimal_mark(sample: Sequence[str], options: Options) -> str:
    """The decimal mark that a sample of figures proves, if any."""
    cells = [cell for cell in sample[:10] if cell not in options.gaps]
    proof = next(filter(None, map(FRACTION.fullmatch, cells)), None)
    return proof[1] if proof and all(map(is_figure, cells)) else ""


def _has_codes(text: str, separator: str) -> bool:
    """Whether some cell may be a whole number with a leading zero."""
    openers = [re.escape(opener) for opener in {separator, "\n", '"', " "} if opener in text]
    return any(re.search(opener + r"0\d+(?![-/:\d])", text) for opener in openers)
