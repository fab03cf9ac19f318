"""`coursekit autograder`: the zip for one exercise. gradescope.py is what runs inside it."""

import json
import tomllib
from collections.abc import Sequence
from contextlib import closing
from dataclasses import asdict
from pathlib import Path

import coursekit
from coursekit.course import settings
from coursekit.course.files import as_zip, is_private, write_whole
from coursekit.course.grading.command import gradebook_folder
from coursekit.course.grading.course import Course, find_root
from coursekit.course.grading.gradebook import NAME, Gradebook
from coursekit.course.grading.pages import render
from coursekit.course.grading.roster import merged, read_roster
from coursekit.course.grading.sheets import shown
from coursekit.errors import InputError


def make(
    exercise: str, rosters: Sequence[Path] = (), out: Path | None = None, old_copies: bool = False
) -> int:
    """Write the zip that Gradescope's Configure Autograder page takes."""
    course = Course(find_root())
    name = settings.matching(exercise, list(course.masters), "exercise")[0]
    if not (problems := course.masters[name].problems):
        raise InputError(f"{name} has only written questions. Mark it with `coursekit mark`.")
    lists, folder = [read_roster(path) for path in rosters], gradebook_folder(course)
    if not lists and (folder / NAME).exists():
        with closing(Gradebook(folder)) as book:
            lists = book.rosters()
    people = [asdict(person) for person in merged(lists)]
    files = {
        script: f"{render(f'gradescope/{script}')}\n".encode()
        for script in ("setup.sh", "run_autograder")
    }
    assignment = {"exercise": name, "people": people, "old_copies": old_copies}
    files["course/assignment.json"] = json.dumps(assignment).encode()
    # A master may draw on files beside it, and a student may hand in any exercise by mistake.
    needed = [*course.root.glob("solutions/**/*"), *course.root.glob(settings.FILE)]
    needed += course.root.glob("chapters/**/*")  # course.toml names chapters, and masters tables
    files |= _packed("course", course.root, needed) | _library()
    path = out or folder / f"autograder-{name}.zip"
    write_whole(path, as_zip(files))
    points = shown(sum(problem.points for problem in problems))
    print(f"Upload {path} to Gradescope, with {points} autograder points. It holds solutions.")
    if not old_copies:
        print("If your class has the notebooks of release 0.1, make it again with --old-copies.")
    if not people:
        print("Without --roster, an ID is verified only if Gradescope knows the student's own.")
    return 0


def _packed(folder: str, root: Path, paths: list[Path]) -> dict[str, bytes]:
    names = {path: path.relative_to(root) for path in sorted(paths) if path.is_file()}
    return {
        f"{folder}/{name.as_posix()}": path.read_bytes()
        for path, name in names.items()
        if not is_private(name)
    }


def _library() -> dict[str, bytes]:
    """coursekit's source, with the tested version of each package."""
    root = Path(coursekit.__file__).parents[1]
    if not (root / "pyproject.toml").is_file():
        raise InputError(
            "An autograder holds coursekit's source. Make it with `uv run` in a clone."
        )
    project = tomllib.loads((root / "pyproject.toml").read_text(encoding="utf-8"))
    patterns = "coursekit/**/*", "data/**/*", "pyproject.toml", "README.md", "LICENSE"
    paths = [path for pattern in patterns for path in root.glob(pattern)]
    pins = "\n".join(project["tool"]["uv"]["constraint-dependencies"])
    return _packed("library", root, paths) | {"constraints.txt": pins.encode()}
