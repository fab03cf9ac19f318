"""Finding the files, such as an instructor's own table, that a notebook names."""

import posixpath
import re
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import unquote

from coursekit.course.files import is_private
from coursekit.course.fingerprints import NOTEBOOK_SUFFIXES

QUOTED = r"""["']([^"'\n{}]{1,200}\.\w{1,8})(?=["'])"""
READ = re.compile(rf"\bread_\w+\(\s*r?{QUOTED}")
WRITTEN = re.compile(rf"\b(?:to_\w+|save\w*)\(\s*r?{QUOTED}|\bopen\(\s*r?{QUOTED}.,\s*.[wax]")
LINKED = re.compile(r"\]\(([^()\s]+)\)")


def quoted_in(code: str, folder: Path) -> set[str]:
    """The files that some code names in quotes, by their paths from `folder`."""
    return _existing(re.findall(QUOTED, _without_comments(code)), folder)


def linked_in(prose: str, folder: Path) -> set[str]:
    """The files that some Markdown links to, or shows as pictures."""
    return _existing(map(unquote, LINKED.findall(prose)), folder)


def written_by(code: str) -> set[str]:
    """The names under which some code saves its results."""
    return {posixpath.normpath("".join(groups)) for groups in WRITTEN.findall(code)}


def lacking(code: str, folder: Path) -> list[str]:
    """The tables that some code reads from `folder`, and that are not there."""
    read = {posixpath.normpath(name) for name in READ.findall(_without_comments(code))}
    unwritten = read - written_by(code)
    return sorted(name for name in unwritten if ":" not in name and not (folder / name).exists())


def of_chapter(path: Path) -> set[Path]:
    """The files that a chapter reads or links to, by their full paths."""
    text, folder = path.read_text(encoding="utf-8-sig"), path.parent
    names = (quoted_in(text, folder) | linked_in(text, folder)) - written_by(text)
    return {Path(posixpath.normpath((folder / name).as_posix())) for name in names}


def beside(chapter: Path) -> dict[str, bytes]:
    """The contents of those of a chapter's files that lie in its own folder, by their names."""
    near = sorted(path for path in of_chapter(chapter) if path.is_relative_to(chapter.parent))
    names = (path.relative_to(chapter.parent) for path in near)
    return {
        one.as_posix(): (chapter.parent / one).read_bytes() for one in names if not is_private(one)
    }


def _without_comments(code: str) -> str:
    return re.sub(r"(?m)(^|\s)#.*", "", code)


def _existing(names: Iterable[str], folder: Path) -> set[str]:
    paths = (posixpath.normpath(name) for name in names if not name.endswith(NOTEBOOK_SUFFIXES))
    return {name for name in paths if (folder / name).is_file()}
