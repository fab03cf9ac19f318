"""Open a file with the library that knows its kind. Its content decides, as extensions mislead."""

import codecs
import gzip
import io
import re
import struct
import zlib
from pathlib import Path
from zipfile import BadZipFile

import pandas as pd
import webencodings

from coursekit.errors import InputError
from coursekit.tables import workbook
from coursekit.tables.options import MOST_BYTES, Rows, require_small

SAVE_AGAIN = "Open it in a spreadsheet and save it as CSV UTF-8 or xlsx."
ZIP, XLS, GZIP = b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x1f\x8b"
DAMAGE = BadZipFile, gzip.BadGzipFile, zlib.error, EOFError, struct.error, ValueError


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
            return workbook.read(content, sheet)
        if sheet is not None:
            raise InputError("It is not a workbook, so it has no sheets. Leave out sheet=.")
        if path.suffix.lower() == ".dta":
            table = pd.read_stata(io.BytesIO(content))
            table = table.astype(dict.fromkeys(table.select_dtypes("datetime"), "str"))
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
