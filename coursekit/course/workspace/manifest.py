"""What a working folder remembers: every version of every file that it was given."""

from pathlib import Path

from coursekit.course.files import write_whole
from coursekit.course.fingerprints import content_hash
from coursekit.course.ledger import Ledger

HIDDEN = ".coursekit"
MANIFEST = f"{HIDDEN}/manifest.json"


class Manifest(Ledger):
    """A ledger that also keeps the contents, in `.coursekit/originals/`, under their hashes."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder, MANIFEST)
        self.store = folder / HIDDEN / "originals"
        if self.version == 1:  # It lacks the fingerprints by which a saved notebook is known.
            for name in self.files:
                for content in self.originals(name):
                    self.enter(name, content)

    def enter(self, name: str, content: bytes) -> None:
        write_whole(self.store / content_hash(content), content)
        super().enter(name, content)

    def originals(self, name: str) -> list[bytes]:
        """The versions of a file as they were given, oldest first."""
        paths = (self.store / key for key in self.files.get(name, []))
        return [path.read_bytes() for path in paths if path.is_file()]
