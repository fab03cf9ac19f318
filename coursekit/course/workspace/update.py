"""Bringing a working folder up to date. No file that a student changed is written or removed."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from coursekit.course.files import write_whole
from coursekit.course.workspace.edits import matches
from coursekit.course.workspace.manifest import Manifest
from coursekit.errors import InputError

STUDENT_FOLDERS = ("chapters", "exercises")
HEADER = b"""---
jupytext:
  text_representation:
    extension: .md
    format_name: myst
kernelspec:
  display_name: Python 3 (ipykernel)
  language: python
  name: python3
---

"""


@dataclass
class Changes:
    """Paths within the working folder. `beside` maps an edited file to its new version."""

    added: list[str] = field(default_factory=list)
    refreshed: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    beside: dict[str, str] = field(default_factory=dict)


def update(source: Path, folder: Path) -> Changes:
    """Give `folder` the chapters and exercises in `source`."""
    course = {name: student_copy(source / name) for name in course_files(source)}
    if not course:
        raise InputError(f"There are no chapters in {source}. Install the course again.")
    manifest, changes = Manifest(folder), Changes()
    # First, since on macOS and Windows a file renamed only in letter case is the same file.
    for name in sorted(manifest.files.keys() - course.keys()):
        if matches(folder / name, manifest.originals(name)):
            (folder / name).unlink()
            changes.removed.append(name)
    for name, content in course.items():
        if not (manifest.is_latest(name, content) and (folder / name).exists()):
            deliver(folder, name, content, manifest.originals(name), changes)
            manifest.record(name, content)
    # Last, so that a run cut short is finished by the next.
    manifest.save()
    return changes


def course_files(source: Path) -> list[str]:
    paths = (path for name in STUDENT_FOLDERS for path in (source / name).rglob("*"))
    names = (path.relative_to(source).as_posix() for path in paths if path.is_file())
    return sorted(name for name in names if "/." not in name and "/__pycache__/" not in name)


def student_copy(path: Path) -> bytes:
    """A reference page gets a notebook's header, without which JupyterLab asks for a kernel."""
    content = path.read_bytes()
    is_bare_page = path.suffix == ".md" and path.parent.name == "appendix" and content[:3] != b"---"
    return HEADER + content if is_bare_page else content


def deliver(
    folder: Path, name: str, content: bytes, originals: list[bytes], changes: Changes
) -> None:
    """Write under the first name that is free or holds an untouched version of this file."""
    for place in places(name):
        path = folder / place
        is_free = not path.exists()
        if matches(path, [content]):
            return
        if is_free or matches(path, originals):
            write_whole(path, content)
            if place != name:
                changes.beside[name] = place
            else:
                (changes.added if is_free else changes.refreshed).append(name)
            return


def places(name: str) -> Iterator[str]:
    """07-bootstrap.md, 07-bootstrap.new.md, 07-bootstrap.new-2.md, ..."""
    path = Path(name)
    for mark in itertools.chain(["", ".new"], (f".new-{n}" for n in itertools.count(2))):
        yield path.with_stem(path.stem + mark).as_posix()
