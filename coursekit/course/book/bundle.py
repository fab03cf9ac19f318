"""The student bundle: a wheel that holds one edition, the means to install it, and the site."""

import hashlib
import re
import shutil
import tomllib
import zipfile
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from coursekit.course.book.web import TEMPLATES
from coursekit.course.edition import reseeded
from coursekit.course.exercises import attachments, generate, leaks, master
from coursekit.course.exercises.handout import given_files
from coursekit.course.files import PRIVATE, as_zip, contents_of, write_all, write_whole
from coursekit.course.settings import Settings
from coursekit.errors import InputError

NOT_COPIED = shutil.ignore_patterns(*(f"{start}*" for start in PRIVATE))
LINK_TO_A_PAGE = re.compile(r"\[([^\[\]]*)\]\(([\w./-]+\.md)(?:#[^)\s]*)?\)")


def write_exercises(root: Path, settings: Settings, folder: Path) -> None:
    """This edition's exercises, but for those of chapters that it leaves out."""
    masters = [one for one in master.read_all(root / "solutions") if _is_in(one, root, settings)]
    write_all(folder, generate.handed_out(masters, settings.seed))


def _is_in(one: master.Master, root: Path, settings: Settings) -> bool:
    has_chapter = (root / "chapters" / f"{one.name}.md").exists()
    return not one.is_exam and (one.name in settings.chapters or not has_chapter)


def write_exam(root: Path, name: str, seed: int, folder: Path) -> list[str]:
    """One paper and the files that it needs, by name. None may give anything away."""
    masters = master.read_all(root / "solutions")
    exams = {one.name: one for one in masters if one.is_exam}
    if name not in exams:
        raise InputError(
            f"There is no exam {name!r} in solutions/{master.EXAMS}/. "
            f"It holds: {', '.join(exams) or 'nothing'}."
        )
    write_all(folder, files := generate.handed_out([exams[name]], seed))
    _refuse(leaks.quotations([folder], masters, paper=name), folder)
    return list(files)


def write_installer(
    root: Path, settings: Settings, folder: Path, solved: Sequence[str] = ()
) -> None:
    """The wheel, a project file that points uv at it, and a page of instructions."""
    wheel = write_wheel(root, settings, folder, solved)
    project = tomllib.loads((root / "pyproject.toml").read_text(encoding="utf-8"))
    for name in "README.txt", "pyproject.toml":
        text = TEMPLATES.get_template(f"bundle/{name}.jinja").render(
            settings=settings, wheel=wheel.name, tested=project["tool"]["uv"]
        )
        (folder / name).write_bytes(f"{text}\n".encode())


def write_wheel(root: Path, settings: Settings, folder: Path, solved: Sequence[str] = ()) -> Path:
    from hatchling.builders.wheel import WheelBuilder

    if not (root / "pyproject.toml").is_file() or not (root / "coursekit").is_dir():
        raise InputError(f"{root} lacks the library's source. Run this in a clone of the course.")
    folder.mkdir(parents=True)
    with TemporaryDirectory() as scratch:
        _write_project(root, settings, Path(scratch), solved)
        builder = WheelBuilder(scratch)
        (wheel,) = map(Path, builder.build(directory=str(folder), versions=["standard"]))
    return wheel


def _write_project(root: Path, settings: Settings, project: Path, solved: Sequence[str]) -> None:
    """A copy of the course under this edition's seed, with only the `solved` chapters' masters."""
    for name in "coursekit", "chapters", "data":
        shutil.copytree(root / name, project / name, ignore=NOT_COPIED)
    for path in [root / "README.md", *root.glob("LICEN[CS]E*")]:
        if path.is_file():
            shutil.copyfile(path, project / path.name)
    for path in (project / "chapters").glob("[0-9]*.md"):
        if path.stem in settings.chapters:
            path.write_bytes(reseeded(path.read_text(encoding="utf-8-sig"), settings.seed).encode())
        else:
            path.unlink()
    write_exercises(root, settings, project / "exercises")
    for path in _held_back(root, settings):
        (project / path.relative_to(root)).unlink(missing_ok=True)
    for path in (project / "chapters").rglob("*.md"):
        _unlink_what_is_left_out(path)
    for path in root.glob("solutions/*.md"):
        if path.stem in solved:
            write_whole(project / "coursekit/material/solutions" / path.name, path.read_bytes())
    # pip and uv skip a version that they already have, so each content needs its own.
    content = hashlib.sha256(b"".join(contents_of(project).values())).hexdigest()
    text = (root / "pyproject.toml").read_text(encoding="utf-8")
    version = rf'version = "\1+edition.{settings.seed}.r{content[:8]}"'
    text = re.sub(r'(?m)^version = "([^"+]*).*"', version, text, count=1)
    (project / "pyproject.toml").write_bytes(text.encode())


def _held_back(root: Path, settings: Settings) -> set[Path]:
    """The files beside the chapters that only a chapter or an exercise that is left out names."""
    folder, needed, later = root / "chapters", set(), set()
    for page in folder.rglob("[!.]*.md"):
        if page.match("chapters/[0-9]*") and page.stem not in settings.chapters:
            later |= attachments.of_chapter(page)
            continue
        needed |= (named := attachments.of_chapter(page))
        if astray := [path for path in named if not path.is_relative_to(folder)]:
            raise InputError(
                f"{page} names {min(astray)}, which students would not get. Move it into "
                f"{page.parent}, and name it without a folder."
            )
    for one in master.read_all(root / "solutions"):
        named = {(one.folder / name).resolve() for name in given_files(one)}
        (needed if _is_in(one, root, settings) else later).update(named)
    return {path for path in later - needed if path.is_relative_to(folder)}


def _unlink_what_is_left_out(page: Path) -> None:
    """A link to a chapter that this release does not hold keeps only its words."""
    text = LINK_TO_A_PAGE.sub(
        lambda link: link[0] if (page.parent / link[2]).exists() else link[1],
        page.read_text(encoding="utf-8-sig"),
    )
    page.write_bytes(text.encode())


def scan(root: Path, folder: Path, solved: Sequence[str] = ()) -> int:
    """Refuse a bundle that gives anything away, and count the files that were read."""
    files = [path for path in folder.rglob("*") if path.is_file()]
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        packed = {name: wheel.read(name) for name in wheel.namelist()}
    found = leaks.quotations([folder], master.read_all(root / "solutions"), released=solved)
    found += [f"{name} holds rows of the fraud table" for name in _with_fraud_rows(packed)]
    _refuse(found, folder)
    return len(files) + len(packed)


def _refuse(found: list[str], folder: Path) -> None:
    if found:
        shown = "\n  ".join(line.replace(str(folder), folder.name) for line in found[:5])
        raise InputError(f"Nothing was released. Remove or reword what is given away:\n  {shown}")


def _with_fraud_rows(files: dict[str, bytes]) -> list[str]:
    """Files that hold several of the real table's values, under whatever name."""
    from coursekit import datasets

    try:
        values = datasets.load("fraud")["index"]
    except datasets.Unavailable:
        return []
    numbers = {name: set(re.findall(rb"\d+\.\d{6,}", text)) for name, text in files.items()}
    real = {str(value).encode() for value in values}
    return [name for name, found in numbers.items() if len(found & real) >= 3]


def write_zip(folder: Path) -> None:
    """Beside the folder, which it unpacks into."""
    files = {f"{folder.name}/{name}": content for name, content in contents_of(folder).items()}
    write_whole(folder.with_suffix(".zip"), as_zip(files))
