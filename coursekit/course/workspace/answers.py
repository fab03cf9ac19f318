"""Moving a student's answers into the new version of an exercise, with their old file kept."""

from dataclasses import dataclass
from pathlib import Path

from coursekit.course.exercises.carry import carry
from coursekit.course.exercises.submission import parse
from coursekit.course.exercises.updates import changes
from coursekit.course.files import write_whole
from coursekit.course.ledger import places
from coursekit.errors import InputError


@dataclass(frozen=True)
class Move:
    """Where the old file is kept, and a sentence on each change to the exercise."""

    kept_as: str
    changes: list[str]


def is_out_of_date(theirs: bytes, new: bytes) -> bool:
    """Is this a version of the exercise whose questions or data differ from the new one's?"""
    try:
        before, after = parse(theirs).checks(), parse(new).checks()
    except InputError:
        return False
    return before.exercise == after.exercise and bool(changes(before, after))


def move_answers(folder: Path, name: str, new: bytes) -> Move | None:
    """Rewrite the file as the new version with its answers. None if it is no exercise."""
    theirs = (folder / name).read_bytes()
    try:
        carried = carry(theirs, new.decode("utf-8-sig").replace("\r\n", "\n"))
    except InputError:
        return None
    kept_as = next(place for place in places(name, "old") if not (folder / place).exists())
    write_whole(folder / kept_as, theirs)
    write_whole(folder / name, carried.text.encode())
    return Move(kept_as, carried.changes)
