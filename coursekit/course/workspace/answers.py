"""Moving a student's answers into the new version of an exercise, with their old files kept."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from coursekit.course.exercises.carry import carry
from coursekit.course.exercises.submission import parse
from coursekit.course.exercises.updates import changes
from coursekit.course.files import write_whole
from coursekit.course.ledger import Ledger, places
from coursekit.errors import InputError


@dataclass(frozen=True)
class Move:
    """Where each old file is kept, by its old name, and a sentence on each change."""

    kept: dict[str, str]
    changes: list[str]


def is_out_of_date(name: str, new: bytes, manifest: Ledger) -> bool:
    """Is any of the student's work in a version with other questions or data than the new one?"""
    stale = (place for place, lines in _changes(manifest.folder, name, new).items() if lines)
    return any(place == name or not manifest.is_untouched(name, place) for place in stale)


def move_answers(name: str, new: bytes, manifest: Ledger) -> Move | None:
    """Write the new version with their answers in it. None if they have none to move.

    Where two files answer a question, the one that was saved last counts.
    """
    folder = manifest.folder
    versions = _changes(folder, name, new)
    found = {one: lines for one, lines in versions.items() if not manifest.is_untouched(name, one)}
    if not found or not (name in found or manifest.may_write(name)):
        return None
    text = new.decode("utf-8-sig").replace("\r\n", "\n")
    for place in found:
        text = carry((folder / place).read_bytes(), text)
    kept = {place: set_aside(folder, name, place) for place in found}
    write_whole(folder / name, text.encode())
    for place in versions.keys() - {name}:
        (folder / place).unlink()
    return Move(kept, list(dict.fromkeys(line for lines in found.values() for line in lines)))


def set_aside(folder: Path, name: str, place: str) -> str:
    """Copy the file at `place` to the first free old name of `name`, and return that."""
    free = next(old for old in places(name, "old") if old != name and not (folder / old).exists())
    write_whole(folder / free, (folder / place).read_bytes())
    return free


def _changes(folder: Path, name: str, new: bytes) -> dict[str, list[str]]:
    """How the new version differs from each of their copies of the exercise, latest first."""
    found = {}
    for place in _copies(folder, name):
        if (theirs := (folder / place).read_bytes()) != new:
            with suppress(InputError):  # It is no exercise.
                before, after = parse(theirs).checks(), parse(new).checks()
                if before.exercise == after.exercise:
                    found[place] = changes(before, after)
    return found


def _copies(folder: Path, name: str) -> list[str]:
    """An exercise and its .new copies, in which release 0.1 had students go on, latest first."""
    path = folder / name
    paths = [path, *path.parent.glob(f"{path.stem}.new*.md")]
    latest = sorted(filter(Path.is_file, paths), key=lambda one: (one.stat().st_mtime_ns, one))
    return [one.relative_to(folder).as_posix() for one in reversed(latest)]
