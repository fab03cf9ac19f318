"""Workbooks and Stata files, whose cells come apart and with their types."""

import io
import re
import warnings
from typing import IO, Any
from xml.etree import ElementTree
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pyarrow as pa

from coursekit.errors import InputError, listing, require_choice
from coursekit.tables.column import Column, tidy
from coursekit.tables.layout import column_names
from coursekit.tables.options import Options, require_small

Rows = list[list[Any]]
# The marks of an unsaved formula and of leading zeros, neither of which calamine reports.
NEEDS_OPENPYXL = re.compile(rb'f(?:></(?:x:)?c>|><v ?/>|><v></v>|ormatCode="00)')
ROWS_SPANNED = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}number-rows-spanned"


class Grid:
    """A sheet whose rows are lists of cells, with None for a blank."""

    separator = ""

    def __init__(self, rows: Rows, options: Options) -> None:
        self.rows, self.options = rows, options
        is_filled = [float in map(type, row) or any(self.row(k)) for k, row in enumerate(rows, 1)]
        self.lines = np.flatnonzero(is_filled) + 1

    def row(self, line: int, most: int | None = None) -> list[str]:
        return tidy([self._text(cell) for cell in self.rows[line - 1][:most]])

    def columns(self, header: int, lines: np.ndarray) -> list[Column]:
        body = np.array(self.rows, object)[lines - 1].T
        named = zip(column_names(self.row(header)), body, strict=True)
        return [self._column(name, lines, cells) for name, cells in named]

    def _column(self, name: str, lines: np.ndarray, cells: np.ndarray) -> Column:
        types = set(map(type, cells)) - {type(None)}
        if types and types <= {float, int} and not self.options.keeps_text(name):
            return Column.of_numbers(name, lines, cells.astype(float), gaps=set())
        text = pa.chunked_array([[c if type(c) is str else self._text(c) for c in cells]])
        column = Column.of_text(name, lines, text, self.options.gaps)
        if float in types and any(type(cell) is float and cell % 1 for cell in cells):
            column.decimal = self.options.decimal or "."
        return column

    def _text(self, cell: Any) -> str:
        if isinstance(cell, float):
            return repr(cell).removesuffix(".0").replace(".", self.options.decimal or ".")
        # An error such as #DIV/0! has its text as its value.
        return "" if cell is None else str(getattr(cell, "value", cell)).removesuffix(" 00:00:00")


def read_stata(file: IO[bytes]) -> Rows:
    table = pd.read_stata(file)
    table = table.astype(dict.fromkeys(table.select_dtypes("datetime"), "str"))
    return [list(table), *table.astype(object).where(table.notna(), None).values.tolist()]


def read(content: bytes, name: str | None) -> Rows:
    """The sheet of that name, or the only one that holds data."""
    import python_calamine as calamine

    # Merges, formulas and formats are slow to load, so they are loaded only if the file has any.
    markup = _markup(content) if content.startswith(b"PK") else b"mergeCell"
    try:
        book = calamine.load_workbook(io.BytesIO(content))
        visible = calamine.SheetVisibleEnum.Visible
        titles = [sheet.name for sheet in book.sheets_metadata if sheet.visible == visible]
        if name is not None:
            require_choice("sheet", name, book.sheet_names)
            titles = [name]
        sheets = {title: _rows(book, title, b"mergeCell" in markup) for title in titles}
    except calamine.CalamineError as error:
        raise ValueError(error) from error
    filled = [title for title in titles if sheets[title]] or titles[:1]
    title, *others = [title for title in filled if not _is_prose(sheets[title])] or filled
    if others:
        raise InputError(
            f"Several sheets hold data: {listing([title, *others])}. Save one as a file of its "
            f"own. Or pass sheet={title!r}."
        )
    if sheets[title] and NEEDS_OPENPYXL.search(markup):
        _apply_formats(sheets[title], content, title)
    return sheets[title]


def _markup(content: bytes) -> bytes:
    """The XML of an xlsx file's sheets and styles, once the archive is known to be readable."""
    archive = ZipFile(io.BytesIO(content))
    require_small(size=sum(part.file_size for part in archive.infolist()))
    if "content.xml" in archive.namelist():  # calamine cannot see merged cells in an ods file.
        for _, cell in ElementTree.iterparse(archive.open("content.xml")):
            if cell.get(ROWS_SPANNED, "1") != "1":
                raise InputError("It has cells merged over several rows. Save it as xlsx.")
            cell.clear()
    parts = [part for part in archive.namelist() if part.startswith(("xl/styles", "xl/worksheets"))]
    return b"".join(map(archive.read, parts))


def _rows(book: Any, title: str, has_merges: bool) -> Rows:
    """A sheet from cell A1, with a cell that is merged downwards repeated in each of its rows."""
    sheet = book.get_sheet_by_name(title, load_merged_cells=has_merges)
    last_row, last_column = sheet.end or (0, 0)
    require_small(height=last_row, width=last_column)
    rows = sheet.to_python(skip_empty_area=False, preserve_errors=True, empty_as_none=True)
    for (top, left), (bottom, _) in sheet.merged_cell_ranges if has_merges else []:
        for row in rows[top + 1 : bottom + 1] if left <= last_column else []:
            row[left] = rows[top][left]
    return rows


def _is_prose(rows: Rows) -> bool:
    """Whether a sheet holds only lines of text, as a cover or a page of notes does."""
    return all([type(cell) for cell in row if cell is not None] in ([], [str]) for row in rows)


def _apply_formats(rows: Rows, content: bytes, title: str) -> None:
    """Give an ID that is shown as 007 its zeros, and refuse a formula that has no value."""
    import openpyxl

    with warnings.catch_warnings(action="ignore"):  # It remarks on styles that it cannot keep.
        sheet = openpyxl.load_workbook(io.BytesIO(content), read_only=True)[title]
        sheet.reset_dimensions()  # Some programs record a wrong size.
        for row, cells in zip(rows, sheet.iter_rows(max_col=len(rows[0])), strict=False):
            for j, cell in enumerate(cells):
                if cell.data_type == "f" and row[j] is None:
                    raise InputError(
                        f"Cell {cell.coordinate} holds a formula whose value was never saved. "
                        "Open the workbook in a spreadsheet and save it, which works it out."
                    )
                if type(cell.value) is int and set(cell.number_format) == {"0"}:
                    row[j] = str(cell.value).zfill(len(cell.number_format))
