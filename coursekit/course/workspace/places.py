"""Finding the student's own folder and files, wherever their terminal happens to be."""

from pathlib import Path

from coursekit.course.material import material
from coursekit.course.workspace.manifest import MANIFEST

DEFAULT_FOLDER = "coursework"


def default_folder() -> Path:
    """The working folder that we are in, or else `coursework`: here, or at the top of the clone."""
    here = Path.cwd().resolve()
    for folder in here, *here.parents:
        if (folder / MANIFEST).exists():
            return folder
        if folder == material():
            return folder / DEFAULT_FOLDER
    return here / DEFAULT_FOLDER


def students_file(typed: Path) -> Path:
    """The exercise that a student means by a path such as `exercises/07-bootstrap.md`.

    From the top of a clone, that path leads to the course's blank copy, and from `chapters/` it
    leads nowhere. Either way they mean the one in their working folder.
    """
    theirs = default_folder() / "exercises" / typed.name
    is_blank_copy = typed.resolve().parent == material() / "exercises"
    is_short = typed.parent.as_posix() in (".", "exercises", f"{DEFAULT_FOLDER}/exercises")
    return (
        theirs if is_short and (is_blank_copy or not typed.exists()) and theirs.is_file() else typed
    )
