"""The website. It makes no outside request, and works from a disk as it does from a server."""

import shutil
from mimetypes import guess_type
from pathlib import Path
from string import ascii_uppercase

from coursekit.course.book import crosslinks, notebooks, reference, search, slides
from coursekit.course.book.book import Book
from coursekit.course.book.schedule import Event
from coursekit.course.book.web import write_page, write_static
from coursekit.course.exercises import attachments


def write(book: Book, folder: Path, events: list[Event], pdf: Path | None = None) -> None:
    notebooks.write(book, folder)
    slides.write(book, folder)
    write_static(folder)
    if pdf:
        shutil.copyfile(pdf, folder / pdf.name)
    appendices = len(book.pages) - len(book.chapters)
    library, *areas = reference.make_pages(ascii_uppercase[appendices])
    linked, areas = crosslinks.linked([*book.pages, *book.exercises], areas)
    linked, areas = [*map(search.with_passages, linked)], [*map(search.with_passages, areas)]
    pages = [*(page for page in linked if not page.is_exercise), library]
    exercises = {page.path.stem: page for page in linked if page.is_exercise}
    shared = {"settings": book.settings, "pages": pages, "pdf": pdf and pdf.name}
    released = {page.name for page in linked}
    term = {"events": events, "released": released}
    write_page(folder / "index.html", "home.html", page=None, **term, **shared)
    turns = [*zip([None, *pages], pages, [*pages[1:], None], strict=False)]
    turns += [(library, area, None) for area in areas]
    turns += [
        (page, exercises[page.name], after) for _, page, after in turns if page.name in exercises
    ]
    for before, page, after in turns:
        beside = {"before": before, "after": after, "exercise": exercises.get(page.name)}
        # The pictures are inside the notebook, and its other files must be fetched with it.
        files = attachments.beside(page.path) if page.is_chapter else {}
        needs = [name for name in files if not str(guess_type(name)[0]).startswith("image/")]
        path = folder / f"{page.name}.html"
        write_page(path, "page.html", page=page, needs=needs, **beside, **shared)
    search.write([page for _, page, _ in turns if page is not library], folder)
