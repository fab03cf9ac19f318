import re
from urllib.parse import unquote, urlsplit

import jupytext
import pytest
from markdown_it import MarkdownIt

from coursekit.course.fingerprints import fingerprints
from coursekit.course.material import material
from coursekit.course.workspace.copies import course_files, student_copy

PAGES = [name for name in course_files(material()) if name.endswith(".md")]


@pytest.mark.parametrize("name", PAGES)
def test_no_page_of_the_course_counts_as_edited_for_having_been_saved(tmp_path, name):
    saved, given = tmp_path / "saved.md", student_copy(material() / name)
    saved.write_bytes(given)
    jupytext.write(jupytext.read(saved), saved)
    assert {*fingerprints(name, saved.read_bytes())} & {*fingerprints(name, given)}


@pytest.mark.parametrize("name", PAGES)
def test_every_link_leads_to_a_page_and_a_heading_as_jupyterlab_spells_it(name):
    for cell in jupytext.reads(student_copy(material() / name).decode(), "md").cells:
        lines = MarkdownIt().parse(cell.source) if cell.cell_type == "markdown" else []
        links = [
            part.attrs["href"]
            for line in lines
            for part in line.children or []
            if part.tag == "a" and part.attrs
        ]
        for url in map(urlsplit, links):
            if url.path and not url.scheme:
                text = ((material() / name).parent / url.path).read_text(encoding="utf-8")
                headings = [words.replace(" ", "-") for words in re.findall(r"(?m)^#+ (.+)", text)]
                assert unquote(url.fragment) in ["", *headings]
