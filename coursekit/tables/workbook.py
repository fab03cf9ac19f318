"""The rows of a workbook's sheet, from calamine."""

import io
import re
import warnings
from typing import Any
from zipfile import ZipFile

from coursekit.errors import InputError, listing, require_choice
from coursekit.tables.options import Rows, require_small


def read(content: bytes, name: str | None) -> Rows:
    """The sheet of that name, or the only one that holds data."""
    import python_calamine as calamine

    archive = ZipFile(io.BytesIO(content)) if content.startswith(b"PK") else None
    require_small(size=sum(part.file_size for part in archive.infolist()) if archive else 0)
    # What calamine is slow to find, or does not report, is looked for only if the file mentions it.
    names = archive.namelist() if archive else []
    parts = filter(re.compile(r"xl/(styles|worksheets)|content\.xml").match, names)
    xml = b"".join(map(archive.read, parts)) if archive else b""
    if "content.xml" in names and re.search(rb'rows-spanned="(?!1")', xml):
        raise InputError("It has cells merged over several rows. Save it as xlsx, or split them.")
    has_merges = not archive or ("content.xml" not in names and b"mergeCell " in xml)
    try:
        book = calamine.load_workbook(io.BytesIO(content))
        if name is not None:
            require_choice("sheet", name, book.sheet_names)
        shown = [
            s.name for s in book.sheets_metadata if s.visible == calamine.SheetVisibleEnum.Visible
        ]
        sheets = {title: _rows(book, title, has_merges) for title in ([name] if name else shown)}
    except calamine.CalamineError as error:
        raise ValueError(error) from error
    filled = [title for title, rows in sheets.items() if rows]
    filled = [title for title in filled if not _is_prose(sheets[title])] or filled
    if len(filled) > 1:
        raise InputError(f"Several sheets hold data: {listing(filled)}. Pass sheet={filled[0]!r}.")
    has_unsaved = b"f>" in xml and re.search(rb"</f>(<v ?/>|<v></v>|</c>)", xml)
    if filled and (has_unsaved or b'formatCode="00' in xml):
        _apply_formats(sheets[filled[0]], content, filled[0])
    return sheets[filled[0]] if filled else []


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
                if type(cell.value) is int and re.fullmatch("00+", cell.number_format):
                    row[j] = str(cell.value).zfill(len(cell.number_format))
