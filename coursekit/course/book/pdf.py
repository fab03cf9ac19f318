"""The book. Pandoc turns the pages' HTML into Typst, and Typst sets it."""

import contextlib
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import matplotlib
import pypandoc

from coursekit.course.book.book import Book
from coursekit.course.book.outputs import save_pictures
from coursekit.course.book.pages import Page
from coursekit.course.book.player import PLAYER, STAGE_END
from coursekit.course.book.web import THEME
from coursekit.errors import InputError

OLDEST_PANDOC = (3, 6)


def find_pandoc() -> Path:
    """The wheel's pandoc, or else the machine's: on Apple Silicon the wheel holds an Intel one."""
    for program in Path(pypandoc.__file__).parent / "files" / "pandoc", Path("pandoc"):
        with contextlib.suppress(OSError):
            said = subprocess.run([program, "--version"], capture_output=True).stdout
            if tuple(map(int, re.findall(rb"\d+", said)[:2])) >= OLDEST_PANDOC:
                return program
    major, minor = OLDEST_PANDOC
    raise InputError(
        f"It needs pandoc {major}.{minor} or later, and none was found that runs on this machine. "
        "Install it from pandoc.org or, on a Mac, with `brew install pandoc`."
    )


def write(book: Book, path: Path) -> None:
    import typst  # Here, so that a machine on which it cannot load loses only the PDF.

    settings, pandoc = book.settings, find_pandoc()
    with TemporaryDirectory() as scratch, ThreadPoolExecutor(4) as pool:
        folder = Path(scratch)
        shutil.copyfile(THEME / "book.typ", folder / "book.typ")
        body = "\n".join(pool.map(partial(_typst, folder=folder, pandoc=pandoc), book.pages))
        (folder / "main.typ").write_bytes(f'#import "book.typ": *\n#show: book\n{body}'.encode())
        try:
            document = typst.compile(
                str(folder / "main.typ"),
                # Typst's own fonts, and Matplotlib's for rare signs: the same on every machine.
                font_paths=[str(Path(matplotlib.get_data_path()) / "fonts" / "ttf")],
                ignore_system_fonts=True,
                sys_inputs={
                    "title": settings.title,
                    "instructor": settings.instructor,
                    "seed": str(settings.seed),
                },
                timestamp=0,
            )
        except typst.TypstError as error:
            raise InputError(f"The PDF could not be typeset: {error}") from None
    path.write_bytes(document)


def _typst(page: Page, folder: Path, pandoc: Path) -> str:
    """One page. Anchors take the page's name, so that they are unique in the whole book."""
    html = re.sub(r'(?s)<details class="source">.*?</details>', "", page.html)
    stills = iter(page.stills)
    html = re.sub(f"{PLAYER.pattern}.*?{STAGE_END}", lambda _: next(stills), html)
    html = re.sub(r'(?s)<a href="[^"]*-exercise\.html[^>]*>(.*?)</a>', r"\1", html)
    html = re.sub(r'(<(?:h\d|figure) id=")', rf"\g<1>{page.name}.html:", html)
    html = re.sub(r'<a href="([^":#]+\.html)#?', r'<a href="#\1:', html)
    # Pandoc reads past <details>, and would lose where an answer ends.
    html = re.sub("<details[^>]*>", '<div class="box question">', html)
    html = html.replace("<summary>", '<div class="heading">')
    html = re.sub("</(summary|details)>", "</div>", html)
    title = f'<h1 id="{page.name}.html:" data-number="{page.number}">{page.title}</h1>'
    done = subprocess.run(
        [pandoc, "--from=html-auto_identifiers", "--to=typst-smart", "-L", THEME / "book.lua"],
        input=save_pictures(title + html, folder),
        capture_output=True,
        encoding="utf-8",
    )
    if done.returncode or "Could not convert TeX math" in done.stderr:
        cause = " ".join(done.stderr.removeprefix("[WARNING]").split())[:300]
        raise InputError(f"{page.path} could not be typeset: {cause}")
    return f"#one-sheet[\n{done.stdout}]" if page.name == "which-method" else done.stdout
