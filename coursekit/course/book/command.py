"""`coursekit build` and `coursekit release`."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from coursekit.course.book import bundle, installer, notebooks, pdf, schedule, site, slides
from coursekit.course.book.book import Book, make_book
from coursekit.course.book.publish import publish
from coursekit.course.chapters import chapter_number
from coursekit.course.exercises.generate import generate
from coursekit.course.settings import FILE, Settings, load, require_seed
from coursekit.errors import InputError

PARTS = {
    "site": "site",
    "pdf": "book.pdf",
    "slides": "slides",
    "notebooks": "notebooks",
    "exercises": "exercises",
}
SOURCES = ("chapters", "solutions", "exercises", "data", "coursekit")


def build(out: Path | None, seed: int | None, only: Sequence[str] | None) -> int:
    root, settings, out = _prepare(out, "build", seed)
    wanted = [part for part in PARTS if part in (only or PARTS)]
    with TemporaryDirectory() as scratch:
        stage = Path(scratch)
        if "exercises" in wanted:  # First, since a faulty master is found in a moment.
            bundle.write_exercises(root, settings, stage / "exercises")
        if wanted != ["exercises"]:
            _write_book(root, settings, stage, wanted)
        if "exercises" in wanted:
            _refresh_exercises(root)
        lacks_pdf = "pdf" in wanted and not (stage / PARTS["pdf"]).exists()
        if lacks_pdf:
            wanted.remove("pdf")
        publish(stage, out, [PARTS[part] for part in wanted])
    if wanted:
        print(f"Built edition {settings.seed}:")
    for part in wanted:
        path = out / PARTS[part] / ("index.html" if part == "site" else "")
        print(f"  {part:<10} {path if path.exists() else 'none in these chapters'}")
    return 1 if lacks_pdf else 0


def release(
    out: Path | None,
    seed: int | None,
    through: int | None = None,
    solutions_through: int | None = None,
    exam: str | None = None,
) -> int:
    if exam and (through is not None or solutions_through is not None):
        raise InputError("--exam makes one paper. Release the chapters in a command of their own.")
    root, settings, out = _prepare(out, "dist", seed)
    if exam:
        return _release_exam(root, settings, out, exam)
    if through is not None:
        settings = replace(settings, chapters=_up_to(settings, through, "--through"))
    solved: tuple[str, ...] = ()
    if solutions_through is not None:
        solved = _up_to(settings, solutions_through, "--solutions-through")
    name = f"course-{settings.seed}"
    with TemporaryDirectory() as scratch:
        stage = Path(scratch)
        folder = stage / name
        bundle.write_installer(root, settings, folder, solved)
        _write_book(root, settings, folder, ["site", "pdf"], real_fraud=False)
        (folder / PARTS["pdf"]).unlink(missing_ok=True)  # The site has it.
        scanned = bundle.scan(root, folder, solved)
        bundle.write_zip(folder)
        publish(stage, out, [name])
    later = f" for an exercise after {solved[-1]}" if solved else ""
    print(f"Scanned {scanned} files, the site and the wheel among them. There is no exam, no copy")
    print(f"of the fraud table, and no solution or hidden check{later}.")
    print(f"Give students {out / name}.zip")
    return 0


def _release_exam(root: Path, settings: Settings, out: Path, name: str) -> int:
    with TemporaryDirectory() as scratch:
        names = bundle.write_exam(root, Path(name).stem, settings.seed, Path(scratch))
        publish(Path(scratch), out, names)
    print("The paper holds no check, key, hint or solution. Give students:")
    print(*(f"  {out / name}" for name in names), sep="\n")
    print("That goes into the exercises folder of their coursework, where they open the paper.")
    return 0


def _up_to(settings: Settings, last: int, option: str) -> tuple[str, ...]:
    """The chapters in the course's order, as far as the one with this number."""
    numbers = [int(chapter_number(name)) for name in settings.chapters]
    if last not in numbers:
        raise InputError(
            f"{option} {last} is not a chapter of this release, which has "
            f"{', '.join(map(str, numbers))}."
        )
    return settings.chapters[: numbers.index(last) + 1]


def _write_book(
    root: Path, settings: Settings, stage: Path, wanted: list[str], real_fraud: bool = True
) -> None:
    events = schedule.read(root)  # First, since a slip in it is found in a moment.
    book = make_book(root, settings, real_fraud)
    if settings.address and {"site", "notebooks"}.intersection(wanted):
        book = replace(book, wheel_version=installer.write(root, settings, stage / "site"))
    printed = _write_pdf(book, stage / PARTS["pdf"]) if "pdf" in wanted else None
    if "site" in wanted:
        site.write(book, stage / "site", events, printed)
    if "slides" in wanted:
        slides.write(book, stage / "slides")
    if "notebooks" in wanted:
        notebooks.write(book, stage / "notebooks")


def _write_pdf(book: Book, path: Path) -> Path | None:
    """The PDF rests on two other programs, whose failure must not cost the other formats."""
    try:
        pdf.write(book, path)
    except (InputError, ImportError, OSError) as error:
        print(f"coursekit: The PDF was left out. {error}", file=sys.stderr)
        return None
    return path


def _refresh_exercises(root: Path) -> None:
    """The course's own copies follow course.toml, whatever --seed says."""
    if (root / "solutions").is_dir():
        generate(root / "solutions", root / "exercises", load(root).seed)


def _prepare(out: Path | None, default: str, seed: int | None) -> tuple[Path, Settings, Path]:
    """The course that we are in, its settings, and the output folder."""
    here = Path.cwd().resolve()
    root = next((folder for folder in [here, *here.parents] if (folder / FILE).is_file()), here)
    settings = load(root)
    if not settings.chapters:
        raise InputError(
            f"There is no chapters/NN-topic.md in {root}. Run this in a clone of the course."
        )
    if seed is not None:
        require_seed(seed)
        settings = replace(settings, seed=seed)
    out = (out or root / default).resolve()
    if out == root or any(out.is_relative_to(root / name) for name in SOURCES):
        raise InputError(f"{out} holds the course's sources. Choose another folder with --out.")
    if out.is_file():
        raise InputError(f"{out} is a file. Give --out a folder.")
    return root, settings, out
