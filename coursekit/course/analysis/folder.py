"""The output folder. A file is replaced only if an analysis wrote it and nobody has edited it."""

from pathlib import Path

from coursekit.course.files import write_whole
from coursekit.course.ledger import Ledger, places
from coursekit.errors import InputError

RECORD = ".coursekit-analysis.json"


class Folder:
    def __init__(self, path: Path) -> None:
        if path.is_file():
            raise InputError(f"{path} is a file. Choose another folder with --out.")
        self.path = path
        self.ledger = Ledger(path, RECORD)

    def put(self, name: str, content: bytes) -> str:
        """Write under the first name that is free or holds an untouched file, and return it."""
        place = next(filter(self.ledger.may_write, places(name)))
        # The ledger goes first, so that a run cut short leaves nothing that the next disowns.
        self.ledger.enter(place, content)
        self.ledger.save()
        write_whole(self.path / place, content)
        return place
