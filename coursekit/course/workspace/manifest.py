"""What a working folder remembers: every version of every file that it was given.

`.coursekit/manifest.json` holds `{"version": 1, "files": {name: [SHA-256, ...]}}`, oldest first,
and `.coursekit/originals/` holds the contents under those hashes.
"""

import hashlib
import json
from pathlib import Path

from coursekit.course.files import write_whole
from coursekit.errors import InputError

HIDDEN = Path(".coursekit")
MANIFEST = HIDDEN / "manifest.json"
VERSION = 1


class Manifest:
    def __init__(self, folder: Path) -> None:
        self.path = folder / MANIFEST
        self.store = folder / HIDDEN / "originals"
        self.files = self.read() if self.path.exists() else {}

    def read(self) -> dict[str, list[str]]:
        try:
            stored = json.loads(self.path.read_bytes())
            if stored["version"] <= VERSION:
                return {name: list(hashes) for name, hashes in stored["files"].items()}
        except (ValueError, LookupError, TypeError, AttributeError):
            raise InputError(
                f"{self.path} is damaged. Delete it and run this again; your edits will be kept."
            ) from None
        raise InputError(f"{self.path} is from a newer coursekit. Update yours and run this again.")

    def is_latest(self, name: str, content: bytes) -> bool:
        return self.files.get(name, [])[-1:] == [digest(content)]

    def originals(self, name: str) -> list[bytes]:
        paths = (self.store / key for key in reversed(self.files.get(name, [])))
        return [path.read_bytes() for path in paths if path.is_file()]

    def record(self, name: str, content: bytes) -> None:
        key = digest(content)
        write_whole(self.store / key, content)
        self.files[name] = [*(old for old in self.files.get(name, []) if old != key), key]

    def save(self) -> None:
        text = json.dumps({"version": VERSION, "files": self.files}, indent=1, sort_keys=True)
        write_whole(self.path, text.encode())


def digest(content: bytes) -> str:
    """A hash that a change of line endings, as Git makes on Windows, leaves alone."""
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()
