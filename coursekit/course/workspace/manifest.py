"""What a working folder remembers: every version of every file that it was given."""

from pathlib import Path

from coursekit.course.ledger import Ledger

HIDDEN = ".coursekit"
MANIFEST = f"{HIDDEN}/manifest.json"


def read_manifest(folder: Path) -> Ledger:
    """The folder's ledger. Version 1 kept the files themselves, in place of their fingerprints."""
    manifest = Ledger(folder, MANIFEST)
    for name, keys in manifest.files.items() if manifest.version == 1 else []:
        for original in (folder / HIDDEN / "originals" / key for key in keys):
            if original.is_file():
                manifest.enter(name, original.read_bytes())
    return manifest
