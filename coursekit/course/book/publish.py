"""Moving finished files into the output folder without touching anyone else's."""

from collections.abc import Collection
from pathlib import Path, PurePosixPath

from coursekit.course.files import write_whole
from coursekit.course.ledger import Ledger
from coursekit.errors import InputError, listing

RECORD = ".coursekit-build.json"


def publish(stage: Path, out: Path, parts: Collection[str]) -> None:
    """Copy `stage` into `out`, and remove what earlier builds left in the same `parts` of it."""
    files = sorted(path for path in stage.rglob("*") if path.is_file())
    new = [path.relative_to(stage).as_posix() for path in files]
    ledger = Ledger(out, RECORD)
    for name in new:
        if not ledger.is_latest(name, content := (stage / name).read_bytes()):
            ledger.enter(name, content)
    if foreign := [name for name in new if _under_a_file(out, name) or not ledger.may_write(name)]:
        raise InputError(
            f"Nothing was written: {out} holds files that were edited or that no build made "
            f"({listing(foreign, 3)}). Move or delete them, or choose another folder with --out."
        )
    ledger.save()  # First, so that a build cut short leaves only files that the next one knows.
    for name in new:
        write_whole(out / name, (stage / name).read_bytes())
    for name in ledger.files.keys() - set(new):
        if name.split("/")[0] in parts:
            if ledger.is_untouched(name):
                (out / name).unlink()
            del ledger.files[name]
    ledger.save()


def _under_a_file(out: Path, name: str) -> bool:
    return any((out / parent).is_file() for parent in PurePosixPath(name).parents)
