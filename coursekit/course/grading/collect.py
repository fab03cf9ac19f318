"""The files that a class handed in, from a folder or a zip. Nothing is ever unpacked to disk."""

import io
import os
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import NamedTuple

from coursekit.course.exercises.submission import MOST_BYTES
from coursekit.errors import InputError

MOST_FILES = 20_000
MOST_UNPACKED = 2_000_000_000
MOST_DEPTH = 3  # zips within zips
CLUTTER = ("__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini")


class Found(NamedTuple):
    """A file. `stamp` changes when it is saved again, and `problem` says why it was not read."""

    path: PurePosixPath
    stamp: object
    content: bytes = b""
    problem: str = ""


class Source:
    """A folder, a zip or a single file. Nothing within the folder `skipped` is taken."""

    def __init__(self, path: Path, skipped: Path) -> None:
        if not path.exists():
            raise InputError(f"There is no folder or zip {path}.")
        self.path, self._files, self._bytes = path, 0, 0
        self._paths = _walk(path, skipped.resolve()) if path.is_dir() else [path]

    def listing(self) -> list[object]:
        """Enough to tell, without reading them, that these very files were taken in before."""
        if self.path.is_file() and zipfile.is_zipfile(self.path):
            with _open(self.path, self.path) as archive:
                return [(one.filename, one.CRC, one.date_time) for one in archive.infolist()]
        return [(path.resolve(), _stamp(path)) for path in self._paths]

    def __iter__(self) -> Iterator[Found]:
        if self.path.is_dir():
            for path in self._paths:
                yield from self._from_disk(path, PurePosixPath(*path.relative_to(self.path).parts))
        elif self.path.suffix.lower() == ".zip" or zipfile.is_zipfile(self.path):
            yield from self._from_zip(self.path, PurePosixPath(), depth=1)
        else:
            yield from self._from_disk(self.path.resolve(), PurePosixPath(self.path.name))

    def _from_disk(self, path: Path, name: PurePosixPath) -> Iterator[Found]:
        # A link from an unpacked archive could point at a classmate's file, or at a master.
        if path.is_symlink() or not path.is_file():
            yield Found(name, _stamp(path), problem="It is a link, which is not followed.")
        elif name.suffix.lower() == ".zip":
            yield from self._inner_zip(path, Found(name, _stamp(path)), depth=1)
        else:
            try:
                with path.open("rb") as file:
                    content = file.read(min(path.stat().st_size, MOST_BYTES) + 1)
                yield Found(name, _stamp(path), content)
            except PermissionError:
                yield Found(name, _stamp(path), problem="You are not allowed to read it.")

    def _inner_zip(self, file: Path | io.BytesIO, found: Found, depth: int) -> Iterator[Found]:
        """One student's bad zip must not stop the class from being graded."""
        try:
            if depth > MOST_DEPTH:
                raise InputError(f"It lies within {MOST_DEPTH} other zips.")
            yield from self._from_zip(file, found.path, depth)
        except InputError as error:
            yield found._replace(problem=str(error))

    def _from_zip(
        self, file: Path | io.BytesIO, within: PurePosixPath, depth: int
    ) -> Iterator[Found]:
        name = within.name or self.path
        with _open(file, name) as archive:
            members = sorted(archive.infolist(), key=lambda member: member.filename)
            self._spend(len(members), sum(member.file_size for member in members), name)
            paths = [PureWindowsPath(member.filename) for member in members]  # splits at / and \
            for member, path in zip(members, paths, strict=True):
                if path.anchor or ".." in path.parts:
                    raise InputError(
                        f"{name} was refused: {member.filename!r} points outside it. "
                        "Download it again from your LMS."
                    )
            for member, path in zip(members, paths, strict=True):
                if member.is_dir() or any(map(_is_clutter, path.parts)):
                    continue
                found = Found(within.joinpath(*path.parts), member.date_time)
                try:
                    with archive.open(member) as packed:
                        found = found._replace(content=packed.read(MOST_BYTES + 1))
                except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError):
                    found = found._replace(problem="It is damaged, or locked with a password.")
                if path.suffix.lower() == ".zip" and not found.problem:
                    yield from self._inner_zip(io.BytesIO(found.content), found, depth + 1)
                else:
                    yield found

    def _spend(self, files: int, size: int, name: object) -> None:
        if self._files + files > MOST_FILES or self._bytes + size > MOST_UNPACKED:
            raise InputError(
                f"{name} is past the limit of {MOST_UNPACKED / 1e9:g} GB unpacked or "
                f"{MOST_FILES:,} files. Take out what is not a notebook, or grade it in parts."
            )
        self._files, self._bytes = self._files + files, self._bytes + size


def _open(file: Path | io.BytesIO, name: object) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(file)
    except zipfile.BadZipFile:
        raise InputError(f"{name} is not a zip, or is cut short. Download it again.") from None


def _walk(source: Path, skipped: Path) -> list[Path]:
    found: list[Path] = []
    for folder, folders, files in os.walk(source):
        folders[:] = [
            name
            for name in folders
            if not _is_clutter(name) and Path(folder, name).resolve() != skipped
        ]
        found += [Path(folder, name) for name in files if not _is_clutter(name)]
        if len(found) > MOST_FILES:
            raise InputError(
                f"{source} holds over {MOST_FILES:,} files. Give the submissions only."
            )
    return sorted(found)


def _stamp(path: Path) -> tuple[int, int]:
    status = path.lstat()
    return status.st_size, status.st_mtime_ns


def _is_clutter(name: str) -> bool:
    return name.startswith(".") or name in CLUTTER
