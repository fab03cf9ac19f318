"""Moving finished files into the output folder without touching anyone else's."""

from collections.abc import Collection
from pathlib import Path, PurePosixPath

from coursekit.course.files import contents_of
from coursekit.course.ledger import Ledger
from coursekit.errors import InputError, listing

RECORD = ".coursekit-build.json"


def publish(stage: Path, out: Path, parts: Collection[str]) -> None:
    """Copy `stage` into `out`, and remove what earlier builds left in the same `parts` of it."""
    new, ledger = contents_of(stage), Ledger(out, RECORD)
    if foreign := ledger.in_the_way(new) + [name for name in new if _under_a_file(out, name)]:
        raise InputError(
            f"Nothing was written: {out} holds files that were edited or that no build made "
            f"({listing(foreign, 3)}). Move or delete them, or choose another folder with --out."
        )
    ledger.replace(new)
    ledger.withdraw(name for name in ledger.files.keys() - new if name.split("/")[0] in parts)


def _under_a_file(out: Path, name: str) -> bool:
    return any((out / parent).is_file() for parent in PurePosixPath(name).parents)
