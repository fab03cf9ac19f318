"""Which of the files beside a master go to students. The others stay with the instructor."""

import contextlib
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from coursekit.course.exercises import replay
from coursekit.course.exercises.attachments import lacking, linked_in, quoted_in, written_by
from coursekit.course.exercises.markers import without_hidden
from coursekit.course.exercises.master import EXAMS, Master
from coursekit.course.files import is_private, write_all
from coursekit.course.fingerprints import content_hash
from coursekit.errors import InputError

MOST_BYTES = 50_000_000  # half of what a notebook's folder holds in the sandbox
OF_A_CHAPTER = "../chapters/"
HOW_TO_GIVE = "To give it to them, name it in full in a cell that they get, or link to it."


@lru_cache(maxsize=64)
def given_files(master: Master) -> dict[str, bytes]:
    """The contents of the files that students get, by their paths from the exercise."""
    names = sorted(_given(master))
    if sum((master.folder / name).stat().st_size for name in names) > MOST_BYTES:
        raise InputError(f"The files of {master.name} come to over {MOST_BYTES // 10**6} MB.")
    return {name: (master.folder / name).read_bytes() for name in names}


@lru_cache(maxsize=64)
def file_hashes(master: Master) -> dict[str, str]:
    """A hash of each file that students get, by which a notebook notices a change to it."""
    return {name: content_hash(content) for name, content in given_files(master).items()}


@contextlib.contextmanager
def as_handed_out(master: Master) -> Iterator[None]:
    """Work in a folder that holds only what a student's does."""
    with TemporaryDirectory() as scratch:
        (folder := Path(scratch, "exercises")).mkdir()
        write_all(folder, given_files(master))
        try:
            with contextlib.chdir(folder):
                yield
        except FileNotFoundError as error:
            raise InputError(
                f"{master.name} reads {error.filename}, which students do not get. {HOW_TO_GIVE}"
            ) from None


def _given(master: Master) -> set[str]:
    def named(*code: str) -> set[str]:
        return quoted_in("\n".join(code), master.folder) - written_by(master.source)

    code, prose = (
        "\n".join(cell.source for cell in master.cells if cell.cell_type == kind)
        for kind in ("code", "markdown")
    )
    solutions = [problem.solution for problem in master.problems]
    checks = [master.shared, *(problem.check for problem in master.problems)]
    open_checks = [without_hidden(check) for check in checks]
    if lost := lacking("\n".join([code, *solutions, *checks]), master.folder):
        raise InputError(f"{master.name} reads {lost[0]}, which is not in {master.folder}.")
    given = named(code, *replay.leading_to("data", open_checks[:1]))
    given |= linked_in(prose, master.folder)
    # A prompt may name a file only to say that it is held back, so a solution must read it too.
    given |= {name for name in named(*solutions) if name in prose}
    if held_back := named(*solutions, *open_checks) - given:
        raise InputError(
            f"{master.name} reads {min(held_back)}, which students do not get. {HOW_TO_GIVE} "
            "To keep it from them, read it only between a check's hidden markers."
        )
    if astray := [name for name in given if not _can_go(name, master)]:
        raise InputError(
            f"{master.name} names {min(astray)}, which cannot be given to students from there. "
            f"Move it into {master.folder}, and name it without a folder."
        )
    return given


def _can_go(name: str, master: Master) -> bool:
    """Whether a file is the master's own or a chapter's, and not hidden, elsewhere or an exam's."""
    path = PurePosixPath(name if master.is_exam else name.removeprefix(OF_A_CHAPTER))
    is_elsewhere = path.is_absolute() or ":" in name or "\\" in name
    return not (is_elsewhere or is_private(path) or path.parts[0].casefold() == EXAMS)
