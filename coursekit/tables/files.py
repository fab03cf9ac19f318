"""Open a file with the library that knows its kind. Its content decides, as extensions mislead."""

import codecs
import gzip
import io
import re
import struct
import zlib
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import webencodings

from coursekit.errors import InputError
from coursekit.tables import workbook
from coursekit.tables.delimited import Delimited
from coursekit.tables.layout import Sheet
from coursekit.tables.options import Options, require_small

ZIP, XLS, GZIP = b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x1f\x8b"
OTHER_KIND = re.compile(rb'(?s)\s*(%PDF|<[?!]|<html|<table|[\[{]\s*[{"])|.*[\x01-\x08\x0e-\x19]')


def read(path: Path, sheet: str | None, encoding: str | None, options: Options) -> Sheet:
    if not path.is_file():
        raise InputError(f"There is no file at {path.absolute()}. Check the name and folder.")
    try:
        require_small(size=path.stat().st_size)
        with path.open("rb") as file:
            if file.peek().startswith((ZIP, XLS)):
                return workbook.Grid(workbook.read(file.read(), sheet), options)
            if sheet is not None:
                raise InputError("It is not a workbook, so it has no sheets. Leave out sheet=.")
            if path.suffix.lower() == ".dta":
                return workbook.Grid(workbook.read_stata(file), options)
            is_packed = file.peek().startswith(GZIP)
            text = _in_utf8(gzip.GzipFile(fileobj=file) if is_packed else file, encoding)
        if OTHER_KIND.match(text[:1000]):
            raise ValueError("not a table")
    except InputError:
        raise
    except (BadZipFile, gzip.BadGzipFile, zlib.error, EOFError, struct.error, ValueError):
        raise InputError(
            "It is damaged, locked, or not a CSV, TSV or xlsx table. Open it in a spreadsheet and "
            "save it as CSV UTF-8 or xlsx."
        ) from None
    except OSError as error:
        raise InputError(f"It cannot be read ({error.strerror}). Is it open elsewhere?") from None
    return Delimited(text, options)


def _in_utf8(file: Any, encoding: str | None) -> bytes:
    """The text, from the encoding that a byte-order mark names, or else from the one given."""
    text, blocks = io.BytesIO(), iter(lambda: file.read(2**16), b"")
    try:
        codec = webencodings.Encoding(encoding, codecs.lookup(encoding or "utf-8"))
        for piece in webencodings.iter_decode(blocks, codec, errors="strict")[0]:
            text.write(piece.encode())
            require_small(size=text.tell())
    except LookupError:
        raise InputError(f"encoding={encoding!r} is unknown. Try encoding='cp1252'.") from None
    except UnicodeDecodeError as error:
        line = len((text.getvalue() + error.object[: error.end]).splitlines())
        cause = "has a letter that is not in UTF-8, as in the plain CSV that Excel saves"
        cause = f"cannot be read with encoding={encoding!r}" if encoding else cause
        raise InputError(
            f"Line {line} {cause}. Save the file as CSV UTF-8 or xlsx. Or pass its encoding: "
            "encoding='cp1252' in Western Europe and the Americas, encoding='cp1250' in Central "
            "Europe."
        ) from None
    return text.getvalue()
