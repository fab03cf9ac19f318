"""The website. It makes no outside request, and works from a disk as it does from a server."""

import json
import re
import shutil
from collections.abc import Iterator
from pathlib import Path
from string import ascii_uppercase

from coursekit.course.book import notebooks, reference, slides
from coursekit.course.book.book import Book
from coursekit.course.book.markup import text_of
from coursekit.course.book.pages import Page
from coursekit.course.book.player import PLAYER
from coursekit.course.book.web import write_page, write_static


def write(book: Book, folder: Path, pdf: Path | None = None) -> None:
    notebooks.write(book, folder)
    slides.write(book, folder)
    write_static(folder)
    if pdf:
        shutil.copyfile(pdf, folder / pdf.name)
    appendices = len(book.pages) - len(book.chapters)
    library, *areas = reference.make_pages(ascii_uppercase[appendices])
    pages = [*book.pages, library]
    exercises = {page.path.stem: page for page in book.exercises}
    shared = {"settings": book.settings, "pages": pages, "pdf": pdf and pdf.name}
    write_page(folder / "index.html", "home.html", page=None, **shared)
    turns = [*zip([None, *pages], pages, [*pages[1:], None], strict=False)]
    turns += [(library, area, None) for area in areas]
    turns += [
        (page, exercises[page.name], after) for _, page, after in turns if page.name in exercises
    ]
    for before, page, after in turns:
        beside = {"before": before, "after": after, "exercise": exercises.get(page.name)}
        write_page(folder / f"{page.name}.html", "page.html", page=page, **beside, **shared)
    # A script, since a page opened from a disk may not fetch a JSON file.
    index = json.dumps([section for _, page, _ in turns for section in _sections(page)])
    (folder / "static" / "sections.js").write_bytes(f"const SECTIONS = {index};\n".encode())


def _sections(page: Page) -> Iterator[dict[str, str]]:
    """What search looks through: the text under each heading."""
    html = PLAYER.sub("", page.html)
    html = re.sub(r'(?s)<span class="math">.*?</span>', lambda math: _spoken(math[0]), html)
    parts = ["", page.title, *re.split(r'(?s)<h\d id="([^"]*)"[^>]*>(.*?)</h\d>', html)]
    for anchor, heading, body in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        yield {
            "url": f"{page.name}.html#{anchor}".removesuffix("#"),
            "page": f"{page.label}: {text_of(page.title)}",
            "heading": text_of(heading),
            "text": text_of(re.sub(r"</(p|pre|summary|div|t[dh]|dt)>", " ", body)),
        }


def _spoken(math: str) -> str:
    """A lone symbol can stand in an excerpt, and TeX cannot."""
    formula = text_of(math)[2:-2]
    return formula if re.fullmatch(r"[\w =+<>.,/()-]+", formula) else "…"
