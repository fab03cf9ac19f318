"""A deck for each chapter that has slides."""

import re
import shutil
from dataclasses import replace
from itertools import accumulate
from pathlib import Path

import matplotlib

from coursekit.course.book.book import LINK, Book
from coursekit.course.book.web import write_page, write_static

NOTICE = re.compile(r'(?s)<div class="box warning" role="alert">.*?</div>')
# The figures were laid out in this font, so their text fits only if the browser has it too.
FONT_FILES = ("DejaVuSans.ttf", "LICENSE_DEJAVU")


def write(book: Book, folder: Path) -> None:
    for page in book.chapters:
        if page.slides:
            _write_static(folder)
            slides = [replace(each, steps=[*map(_unlinked, each.steps)]) for each in page.slides]
            write_page(
                folder / f"{page.name}-slides.html",
                "deck.html",
                settings=book.settings,
                page=page,
                slides=zip(slides, accumulate(each.minutes for each in slides), strict=True),
                # A chapter's banner, such as that its data are a stand-in, holds for its slides.
                notices=NOTICE.findall(page.html),
            )


def _write_static(folder: Path) -> None:
    write_static(folder)
    for name in FONT_FILES:
        font = Path(matplotlib.get_data_path(), "fonts", "ttf", name)
        shutil.copyfile(font, folder / "static" / name)


def _unlinked(html: str) -> str:
    """A slide has no book around it to link to."""
    return LINK.sub(lambda link: link[0] if "://" in link[1] else link[2], html)
