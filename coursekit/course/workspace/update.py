"""Bringing a working folder up to date. Nothing that a student wrote is lost."""

from dataclasses import dataclass, field
from pathlib import Path

from coursekit.course.files import write_whole
from coursekit.course.workspace.answers import Move, is_out_of_date, move_answers
from coursekit.course.workspace.copies import course_files, student_copy
from coursekit.course.workspace.manifest import Manifest
from coursekit.errors import InputError


@dataclass
class Changes:
    """Paths within the working folder. `beside` maps an edited file to its new version."""

    added: list[str] = field(default_factory=list)
    refreshed: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    beside: dict[str, str] = field(default_factory=dict)
    carried: dict[str, Move] = field(default_factory=dict)


def update(source: Path, folder: Path) -> Changes:
    """Give `folder` the chapters and exercises in `source`."""
    course = {name: student_copy(source / name) for name in course_files(source)}
    if not course:
        raise InputError(f"There are no chapters in {source}. Install the course again.")
    manifest, changes = Manifest(folder), Changes()
    # First, since on macOS and Windows a file renamed only in letter case is the same file.
    for name in sorted(manifest.files.keys() - course.keys()):
        if manifest.is_untouched(name):
            (folder / name).unlink()
            changes.removed.append(name)
    for name, content in course.items():
        if not (folder / name).exists() or is_due(name, content, manifest):
            deliver(name, content, manifest, changes)
    # Last, so that a run cut short is finished by the next.
    manifest.save()
    return changes


def is_due(name: str, content: bytes, manifest: Manifest) -> bool:
    """Is the course's version new, or has an open JupyterLab saved an old exercise over it?"""
    if not manifest.is_latest(name, content):
        return True
    path = manifest.folder / name
    theirs = path.read_bytes() if is_exercise(name) and path.is_file() else content
    return theirs != content and is_out_of_date(theirs, content)


def is_exercise(name: str) -> bool:
    return name.startswith("exercises/") and name.endswith(".md")


def deliver(name: str, content: bytes, manifest: Manifest, changes: Changes) -> None:
    """Replace an untouched file, carry an exercise's answers over, or else write beside it."""
    manifest.enter(name, content)
    place = manifest.place_for(name)
    path = manifest.folder / place
    if place == name:
        (changes.refreshed if path.exists() else changes.added).append(name)
        write_whole(path, content)
    elif is_exercise(name) and (move := move_answers(manifest.folder, name, content)):
        changes.carried[name] = move
    else:
        changes.beside[name] = place
        write_whole(path, content)
