"""Bringing a working folder up to date. Nothing that a student wrote is lost."""

from dataclasses import dataclass, field
from pathlib import Path

from coursekit.course.files import write_whole
from coursekit.course.ledger import Ledger
from coursekit.course.workspace.answers import Move, is_out_of_date, move_answers, set_aside
from coursekit.course.workspace.copies import course_files, student_copy
from coursekit.course.workspace.manifest import read_manifest
from coursekit.errors import InputError


@dataclass
class Changes:
    """Paths within the working folder.

    `beside` maps an edited file to its new version, and `aside` to where the edited one went.
    """

    added: list[str] = field(default_factory=list)
    refreshed: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    beside: dict[str, str] = field(default_factory=dict)
    aside: dict[str, str] = field(default_factory=dict)
    carried: dict[str, Move] = field(default_factory=dict)


def update(source: Path, folder: Path) -> Changes:
    """Give `folder` the chapters and exercises in `source`."""
    course = {name: student_copy(source / name) for name in course_files(source)}
    if not course:
        raise InputError(f"There are no chapters in {source}. Install the course again.")
    manifest, changes = read_manifest(folder), Changes()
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


def is_due(name: str, content: bytes, manifest: Ledger) -> bool:
    """Is the course's version new, or has an open JupyterLab saved an old exercise again?"""
    if not manifest.is_latest(name, content):
        return True
    return is_exercise(name) and is_out_of_date(name, content, manifest)


def is_exercise(name: str) -> bool:
    return name.startswith("exercises/") and name.endswith(".md")


def deliver(name: str, content: bytes, manifest: Ledger, changes: Changes) -> None:
    """Carry an exercise's answers over, replace an untouched file, or else keep both."""
    manifest.enter(name, content)
    place, path = manifest.place_for(name), manifest.folder / name
    if is_exercise(name) and (move := move_answers(name, content, manifest)):
        changes.carried[name] = move
    elif place == name:
        (changes.refreshed if path.exists() else changes.added).append(name)
        write_whole(path, content)
    elif name.startswith("exercises/") and not is_exercise(name) and path.is_file():
        # An exercise reads its table by this name, and is marked on the course's copy.
        changes.aside[name] = set_aside(manifest.folder, name, name)
        write_whole(path, content)
    else:
        changes.beside[name] = place
        write_whole(manifest.folder / place, content)
