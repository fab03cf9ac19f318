"""Telling whether a notebook is out of date, and what has changed since it was made."""

from contextlib import suppress
from pathlib import Path

from coursekit.course.exercises.checks import Checks
from coursekit.course.exercises.submission import parse
from coursekit.course.exercises.written import unnumbered
from coursekit.course.fingerprints import content_hash
from coursekit.course.material import material
from coursekit.errors import InputError


def changes(old: Checks, new: Checks) -> list[str]:
    """A sentence for each way in which the new version of an exercise differs from the old."""
    before, after = _titles(old, new), _titles(new, new)
    found = [f"“{after[name]}” is new." for name in after if name not in before]
    found += [f"“{before[name]}” has been withdrawn." for name in before if name not in after]
    if old.format == 1:
        return [
            *found,
            "The data are new, so check any figures that you quote. Own-data answers must now be "
            "computed by your code, not typed in, and choices are marked when you hand in.",
        ]
    changed = {name for name in old.wording if old.wording[name] != new.wording.get(name)}
    found += [f"“{after[name]}” has changed." for name in after if name in changed]
    found += [f"{name} has changed." for name, _ in sorted(new.files.items() - old.files.items())]
    return found + ["The data, or the cells that make them, have changed."] * ("" in changed)


def notice(checks: Checks) -> str:
    """What to tell a student whose notebook or files are not as the course now has them."""
    with suppress(OSError, InputError):
        path = material() / "exercises" / f"{checks.exercise}.md"
        if found := changes(checks, parse(path.read_bytes()).checks()):
            return (
                "This file is out of date. `coursekit start` carries the answers in your "
                f"exercises/{path.name}, and in any .new copy of it, into the new version, and "
                f"keeps the old file. {' '.join(found)}"
            )
    for name, handed_out in checks.files.items():
        path = Path(checks.folder, name)
        if path.is_file() and content_hash(path.read_bytes()) != handed_out:
            return (
                f"{name} is not as it came with this notebook, and marking uses your instructor's "
                f"copy. Give yours another name. {_how_to_get(checks)}"
            )
    return ""


def require_files(checks: Checks) -> None:
    """Refuse to go on without the files that came with the exercise."""
    for name in checks.files:
        if not Path(checks.folder, name).is_file():
            raise InputError(f"This notebook needs {name} beside it. {_how_to_get(checks)}")


def _how_to_get(checks: Checks) -> str:
    if checks.is_exam:
        return "Put the file that came with the paper in the same folder."
    return "`coursekit start` brings it back to the exercises folder."


def _titles(checks: Checks, latest: Checks) -> dict[str, str]:
    """Each question's heading, by its name. Version 1 knew written questions by heading alone."""
    by_title = {unnumbered(title): name for title, name in latest.names.items()}
    titles = {question.name: question.title for question in checks.questions}
    for title in checks.written:
        titles[checks.names.get(title) or by_title.get(unnumbered(title), title)] = title
    return titles
