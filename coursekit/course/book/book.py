"""The pages of one edition, with the links between them checked."""

import re
import sys
from dataclasses import dataclass
from functools import partial
from html import escape, unescape
from pathlib import Path
from string import ascii_uppercase
from urllib.parse import unquote, urlsplit

from coursekit.course.book.execute import execute
from coursekit.course.book.exercises import exercise_notebooks
from coursekit.course.book.markup import text_of
from coursekit.course.book.pages import Page, make_page
from coursekit.course.book.source import read
from coursekit.course.chapters import chapter_number
from coursekit.course.settings import Settings

LINK = re.compile(r'(?s)<a href="([^"]*)"[^>]*>(.*?)</a>')


@dataclass(frozen=True)
class Book:
    settings: Settings
    pages: list[Page]
    exercises: list[Page]  # which only the site shows
    wheel_version: str = ""  # if the site has a wheel for its notebooks to install

    @property
    def chapters(self) -> list[Page]:
        return [page for page in self.pages if page.is_chapter]


def make_book(root: Path, settings: Settings, real_fraud: bool = True) -> Book:
    """Run the chapters. Without `real_fraud` they see the stand-in, even if the table is here."""
    chapters = [root / "chapters" / f"{stem}.md" for stem in settings.chapters]
    appendices = sorted(
        (root / "chapters" / "appendix").glob("[!.]*.md"),
        key=lambda path: (path.stem == "references", path.stem != "which-method", path.stem),
    )
    numbers = [chapter_number(stem) for stem in settings.chapters]
    notebooks = {path: read(path, settings.seed) for path in chapters + appendices}
    masters = exercise_notebooks(root, settings.chapters)
    executed = iter(execute(notebooks | masters, root, real_fraud))
    pages = list(map(make_page, notebooks, [*numbers, *ascii_uppercase], executed))
    exercises = [
        make_page(root / "exercises" / path.name, numbers[settings.chapters.index(path.stem)], book)
        for path, book in zip(masters, executed, strict=True)
    ]
    for page in pages + exercises:
        page.html = LINK.sub(partial(_link, page, pages + exercises), page.html)
    return Book(settings, pages, exercises)


def _link(page: Page, pages: list[Page], link: re.Match[str]) -> str:
    """Point a link at `name.html`. If it leads to nothing in this book, leave only its words."""
    url = urlsplit(unescape(link[1]))
    if url.scheme or url.netloc:
        return link[0]
    path = (page.path.parent / unquote(url.path) if url.path else page.path).resolve()
    anchor = unquote(url.fragment).lower()
    target = next((other for other in pages if other.path.resolve() == path), None)
    if target and (not anchor or f' id="{anchor}"' in target.html):
        address = f"{target.name}.html#{anchor}".removesuffix("#")
        return f'<a href="{address}"{_meaning(target, anchor)}>{link[2]}</a>'
    if target or not path.exists():
        print(f"Warning: {page.path} links to {link[1]}, which does not exist.", file=sys.stderr)
    return link[2]


def _meaning(target: Page, anchor: str) -> str:
    """A link to a term or a reference carries the entry, which the site shows in place."""
    entry = re.search(rf'(?s)<h3 id="{re.escape(anchor)}".*?</h3>\s*<p>(.*?)</p>', target.html)
    if not entry or target.name not in ("glossary", "references"):
        return ""
    meaning = re.sub(r"(?s)\s+See\s+<a .*", "", entry[1])
    return f' data-meaning="{escape(text_of(meaning))}"'
