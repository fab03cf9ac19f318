"""Writing and packing files, so that an interruption loses nothing."""

import io
import os
import zipfile
from collections.abc import Mapping
from pathlib import Path, PurePath

from coursekit.errors import InputError

PRIVATE = (".", "__pycache__", "fraudidx")


def write_whole(path: Path, content: bytes) -> None:
    """Leave either the old file or the new one, even if the disk fills up half-way."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        draft.write_bytes(content)
        try:
            draft.replace(path)
        except PermissionError:  # Windows locks a file while another program shows it.
            raise InputError(
                f"{path} cannot be replaced. If it is open in a spreadsheet or another program, "
                "save and close it, then run this again. Nothing has been lost."
            ) from None
    finally:
        draft.unlink(missing_ok=True)


def write_all(folder: Path, files: Mapping[str, bytes]) -> None:
    """Write each file under its path from `folder`, unless it is there already."""
    for name, content in files.items():
        path = Path(os.path.normpath(folder / name))
        if not path.is_file() or path.read_bytes() != content:
            write_whole(path, content)


def contents_of(folder: Path) -> dict[str, bytes]:
    """Every file within a folder, by its path from there."""
    paths = sorted(path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def is_private(path: PurePath) -> bool:
    """Whether a relative path is of a hidden file, a cache or the fraud table. None is shared."""
    return any(part.startswith(PRIVATE) for part in path.parts)


def as_zip(files: Mapping[str, bytes]) -> bytes:
    """The same files always give the same bytes. Scripts can be run once unpacked."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            member = zipfile.ZipInfo(name)
            member.external_attr = (0o100755 if content.startswith(b"#!") else 0o100644) << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
