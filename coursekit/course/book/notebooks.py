"""Plain .ipynb files, which read the same in VS Code and in any Jupyter."""

import copy
import re
from itertools import count
from pathlib import Path

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

from coursekit.course import frames, projection
from coursekit.course.book import installer
from coursekit.course.book.book import Book
from coursekit.course.book.markup import to_plain
from coursekit.course.book.pages import Page
from coursekit.course.cells import as_ipynb
from coursekit.course.exercises import attachments
from coursekit.course.files import write_all

LINK = re.compile(r"\[([^\[\]]*)\]\((?!\w+:)(?:[^()\s]*/)?([^()\s/]+)\.md(#[^()\s]*)?\)")
READS_THE_CLOCK = re.compile(r"\b(perf_counter|process_time|time\.time|timeit)\(|%time")


def write(book: Book, folder: Path) -> None:
    for page in book.pages:
        if page.notebook:
            files, cells = attachments.beside(page.path), page.notebook.cells
            if book.wheel_version and any(cell.cell_type == "code" for cell in cells):
                code = installer.first_cell(book.wheel_version, book.settings.address, files)
                cells = [new_code_cell(code), *cells]
            write_all(folder, {f"{page.name}.ipynb": as_ipynb(_plain(cells, book.pages)), **files})


def _plain(cells: list[NotebookNode], pages: list[Page]) -> list[NotebookNode]:
    def relink(link: re.Match[str]) -> str:
        is_here = "exercises/" not in link[0] and any(page.name == link[2] for page in pages)
        return f"[{link[1]}]({link[2]}.ipynb{link[3] or ''})" if is_here else link[1]

    cells, counts = copy.deepcopy(cells), count(1)
    for cell in cells:
        if cell.cell_type != "code":
            cell.source = LINK.sub(relink, to_plain(cell.source))
            continue
        cell.execution_count = next(counts)
        cell.outputs = [
            each for each in cell.outputs if frames.MIME_TYPE not in each.get("data", {})
        ]
        if READS_THE_CLOCK.search(cell.source):  # Two builds must agree, and no timings do.
            cell.outputs = []
        for output in cell.outputs:
            output.get("data", {}).pop(projection.MIME_TYPE, None)
            if "execution_count" in output:
                output.execution_count = cell.execution_count
            if "traceback" in output:  # It would hold this machine's paths.
                output.traceback = [f"{output.ename}: {output.evalue}"]
    return cells
