"""Open a file with the library that knows its kind. Its content decides, as extensions mislead."""

import codecs
import gzip
import io
import re
import struct
import warnings
import zlib
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

import pandas as pd
import webencodings
from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from coursekit.errors import InputError, listing, require_choice

MOST_BYTES = 250_000_000
MOST_CELLS = 100_000_000
MOST_COLUMNS = 20_000
SAVE_AGAIN = "Open it in a spreadsheet and save it as CSV UTF-8 or xlsx."
ZIP, XLS, GZIP = b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x1f\x8b"
DAMAGE = CalamineError, BadZipFile, gzip.BadGzipFile, zlib.error, EOFError, struct.error, ValueError

Rows = list[list[Any]]


def read(path: Path, sheet: str | None, encoding: str | None) -> str | Rows:
    """The text of a text file, or the rows of any other."""
    if not path.is_file():
        raise InputError(f"There is no file at {path.absolute()}. Check the name and folder.")
    try:
        require_small(size=path.stat().st_size)
        content = path.read_bytes()
        if content.startswith(GZIP):
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(MOST_BYTES + 1)
            require_small(size=len(content))
        if content.startswith((ZIP, XLS)):
            return _workbook(content, sheet)
        if sheet is not None:
            raise InputError("It is not a workbook, so it has no sheets. Leave out sheet=.")
        if path.suffix.lower() == ".dta":
            table = pd.read_stata(io.BytesIO(content))
            return [list(table), *table.astype(object).where(table.notna(), None).values.tolist()]
        return _text(content, encoding or "utf-8")
    except InputError:
        raise
    except DAMAGE:
        raise InputError(
            f"It is damaged, locked, or not a CSV, TSV or xlsx table. {SAVE_AGAIN}"
        ) from None
    except OSError as error:
        raise InputError(f"It cannot be read ({error.strerror}). Is it open elsewhere?") from None


def require_small(size: int = 0, height: int = 0, width: int = 0) -> None:
    if size > MOST_BYTES or width > MOST_COLUMNS or height * width > MOST_CELLS:
        raise InputError(
            f"It is past the limit of {MOST_BYTES / 1e6:,.0f} MB unpacked, {MOST_COLUMNS:,} "
            f"columns or {MOST_CELLS:,} cells. Save fewer rows or columns."
        )


def _text(content: bytes, encoding: str) -> str:
    try:
        codec = webencodings.Encoding(encoding, codecs.lookup(encoding))
        text, _ = webencodings.decode(content, codec, errors="strict")  # It honours a BOM.
    except LookupError:
        raise InputError(f"encoding={encoding!r} is unknown. Try encoding='cp1252'.") from None
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"Line {line} cannot be read with encoding={encoding!r}. Save the file as CSV UTF-8 or "
            "xlsx, or name its encoding. Excel's plain CSV needs encoding='cp1252' in Western "
            "Europe and the Americas, and encoding='cp1250' in Central Europe."
        ) from None
    if re.search(r"[\x01-\x08\x0e-\x19]", text[:1000]) or re.match(
        r'\s*(%PDF|<[?!]|<html|<table|[\[{]\s*[{"])', text
    ):
        raise InputError(f"It is not a CSV, TSV or xlsx table. {SAVE_AGAIN}")
    if "\0" in text:
        text = text.replace("\0", "")
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text.lstrip("\ufeff").removesuffix("\x1a")


def _workbook(content: bytes, name: str | None) -> Rows:
    archive = ZipFile(io.BytesIO(content)) if content.startswith(ZIP) else None
    parts = archive.infolist() if archive else []
    require_small(size=sum(part.file_size for part in parts))
    is_ods = any(part.filename == "content.xml" for part in parts)
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    if name is not None:
        require_choice("sheet", name, book.sheet_names)
    visible = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
    sheets = {title: _rows(book, title, not is_ods) for title in ([name] if name else visible)}
    filled = [title for title, rows in sheets.items() if rows]
    filled = [title for title in filled if not _is_prose(sheets[title])] or filled
    if len(filled) > 1:
        raise InputError(f"Several sheets hold data: {listing(filled)}. Pass sheet={filled[0]!r}.")
    if not filled:
        return []
    # calamine reports neither the merged cells of an ods file, nor formulas, nor number formats.
    if archive and _mentions(archive, "content.xml", rb'rows-spanned="(?!1")'):
        raise InputError("It has cells merged over several rows. Save it as xlsx, or split them.")
    if archive and (
        _mentions(archive, "xl/styles.xml", rb'formatCode="00+"')
        or _mentions(archive, "xl/worksheets/", rb"</f>(<v ?/>|<v></v>|</c>)")
    ):
        _apply_formats(sheets[filled[0]], content, filled[0])
    return sheets[filled[0]]


def _rows(book: CalamineWorkbook, title: str, has_merges: bool) -> Rows:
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


def _mentions(archive: ZipFile, prefix: str, pattern: bytes) -> bool:
    parts = (name for name in archive.namelist() if name.startswith(prefix))
    return any(re.search(pattern, archive.read(name)) for name in parts)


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
