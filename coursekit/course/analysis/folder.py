"""The output folder. A file is replaced only if an analysis wrote it and nobody has edited it.

`.coursekit-analysis.json` there holds `{"version": 1, "files": {name: [SHA-256, ...]}}`.
"""

import json
from pathlib import Path

from coursekit.course.files import write_whole
from coursekit.course.workspace.edits import written
from coursekit.course.workspace.manifest import digest
from coursekit.course.workspace.update import places
from coursekit.errors import InputError

RECORD = ".coursekit-analysis.json"
VERSION = 1
LEFT_BY_A_RUN = {"execution", "ExecuteTime", "vscode", "widgets"}


class Folder:
    def __init__(self, path: Path) -> None:
        if blocked := [place for place in (path / "chapters", path) if place.is_file()]:
            raise InputError(f"{blocked[0]} is a file. Choose another folder with --out.")
        self.path = path
        self.made = self._read() if (path / RECORD).exists() else {}

    def _read(self) -> dict[str, list[str]]:
        try:
            stored = json.loads((self.path / RECORD).read_bytes())
            if stored["version"] <= VERSION:
                return {name: list(keys) for name, keys in stored["files"].items()}
        except (ValueError, LookupError, TypeError, AttributeError):
            pass
        raise InputError(
            f"{self.path / RECORD} is damaged, or from a newer coursekit. "
            "Choose another folder with --out."
        )

    def put(self, name: str, content: bytes) -> str:
        """Write under the first name that is free or holds an untouched file, and return it."""
        place = next(place for place in places(name) if self._may_write(place))
        keys = [*self.made.get(place, []), fingerprint(place, content)]
        self.made[place] = list(dict.fromkeys(keys))
        # The record goes first, so that a run cut short leaves nothing that the next disowns.
        record = {"version": VERSION, "files": self.made}
        write_whole(self.path / RECORD, json.dumps(record, indent=1, sort_keys=True).encode())
        write_whole(self.path / place, content)
        return place

    def _may_write(self, name: str) -> bool:
        path = self.path / name
        if path.is_symlink() or path.is_dir():
            return False
        return not path.exists() or fingerprint(name, path.read_bytes()) in self.made.get(name, [])


def fingerprint(name: str, content: bytes) -> str:
    """A hash of the file; for a notebook, of what a person writes, so that running is no edit."""
    if not name.endswith(".ipynb"):
        return digest(content)
    try:
        notebook = json.loads(content)
        cells = [
            (cell["cell_type"], source, _chosen(cell["metadata"]), cell.get("attachments") or {})
            for cell in notebook["cells"]
            if (source := "".join(cell["source"]).strip())
        ]
        return digest(json.dumps([_chosen(notebook["metadata"]), cells]).encode())
    except (ValueError, LookupError, TypeError, AttributeError):
        return digest(content)


def _chosen(metadata: dict) -> dict:
    return {key: value for key, value in written(metadata).items() if key not in LEFT_BY_A_RUN}
