"""Writing a file so that an interruption loses nothing."""

import os
from collections.abc import Mapping
from pathlib import Path

from coursekit.errors import InputError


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
