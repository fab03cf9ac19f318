"""The one rule for writing into a person's folder: replace only what we wrote and they left alone.

A ledger is a JSON file, `{"version": 2, "files": {name: [fingerprint, ...]}}`, oldest first.
Working folders, builds, analyses and the generated exercises each keep one.
"""

import itertools
import json
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path, PurePosixPath

from coursekit.course.files import write_all, write_whole
from coursekit.course.fingerprints import NOTEBOOK_SUFFIXES, content_hash, hashes_of
from coursekit.errors import InputError

VERSION = 2


class Ledger:
    """Every version of every file that the course has written into `folder`."""

    def __init__(self, folder: Path, record: str) -> None:
        self.folder, self.path = folder, folder / record
        self.version, self.files = self._read() if self.path.exists() else (VERSION, {})

    def _read(self) -> tuple[int, dict[str, list[str]]]:
        try:
            stored = json.loads(self.path.read_bytes())
            if stored["version"] <= VERSION:
                return stored["version"], {name: [*keys] for name, keys in stored["files"].items()}
        except (ValueError, LookupError, TypeError, AttributeError):
            raise InputError(
                f"{self.path} is damaged. Delete it and run this again; your edits will be kept."
            ) from None
        raise InputError(f"{self.path} is from a newer coursekit. Update yours and run this again.")

    def save(self) -> None:
        text = json.dumps({"version": VERSION, "files": self.files}, indent=1, sort_keys=True)
        write_whole(self.path, text.encode())

    def enter(self, name: str, content: bytes) -> None:
        """Note `content` as the latest version of `name`."""
        new = [*hashes_of(name, content)][::-1]
        self.files[name] = [key for key in self.files.get(name, []) if key not in new] + new

    def is_latest(self, name: str, content: bytes) -> bool:
        return self.files.get(name, [])[-1:] == [content_hash(content)]

    def is_untouched(self, name: str, place: str | None = None) -> bool:
        """Is the file at `place`, by default `name` itself, a version of `name` that we wrote?"""
        path = self.folder / (place or name)
        if path.is_symlink() or not path.is_file():
            return False
        ours = self.files.get(name, [])
        return any(key in ours for key in hashes_of(name, path.read_bytes()))

    def may_write(self, name: str, place: str | None = None) -> bool:
        """Is `place` free, or does it hold an untouched version of `name`?"""
        path = self.folder / (place or name)
        return not (path.exists() or path.is_symlink()) or self.is_untouched(name, place)

    def in_the_way(self, files: Mapping[str, bytes]) -> list[str]:
        """Enter these files, and return the names of those that would overwrite someone's work."""
        for name, content in files.items():
            if not self.is_latest(name, content):
                self.enter(name, content)
        return [name for name in files if not self.may_write(name)]

    def replace(self, files: Mapping[str, bytes]) -> None:
        """Write files that `in_the_way` has passed, and forget their earlier versions."""
        self.save()  # First, so that a run cut short leaves only files that the next one knows.
        write_all(self.folder, files)
        for name in files:  # A notebook has two fingerprints.
            self.files[name] = self.files[name][-2 if name.endswith(NOTEBOOK_SUFFIXES) else -1 :]
        self.save()

    def withdraw(self, names: Iterable[str]) -> None:
        """Forget these files, and delete those that nobody has edited."""
        for name in [*names]:
            if self.is_untouched(name):
                (self.folder / name).unlink()
            del self.files[name]
        self.save()

    def place_for(self, name: str) -> str:
        """The name itself if it may be written, or else the first free name beside it."""
        return next(place for place in places(name) if self.may_write(name, place))


def places(name: str, mark: str = "new") -> Iterator[str]:
    """07-bootstrap.md, 07-bootstrap.new.md, 07-bootstrap.new-2.md, ..."""
    path = PurePosixPath(name)
    for ending in itertools.chain(["", f".{mark}"], (f".{mark}-{n}" for n in itertools.count(2))):
        yield str(path.with_stem(path.stem + ending))
