import re

import jupytext
import pytest

from coursekit.course.book.pages import slug
from coursekit.course.fingerprints import hashes_of
from coursekit.course.material import material
from coursekit.course.workspace.copies import course_files, student_copy

PAGES = [name for name in course_files(material()) if name.endswith(".md")]


@pytest.mark.parametrize("name", PAGES)
def test_no_page_of_the_course_counts_as_edited_for_having_been_saved(tmp_path, name):
    saved, given = tmp_path / "saved.md", student_copy(material() / name)
    saved.write_bytes(given)
    jupytext.write(jupytext.read(saved), saved)
    assert {*hashes_of(name, saved.read_bytes())} & {*hashes_of(name, given)}


@pytest.mark.parametrize("name", PAGES)
def test_every_link_leads_to_a_page_and_a_heading_that_exist(name):
    text = student_copy(material() / name).decode()
    for page, anchor in re.findall(r"\]\(([\w./-]+\.md)#?([^\s)]*)\)", text):
        target = (material() / name).parent / page
        headings = re.findall(r"(?m)^#+ (.+)", target.read_text(encoding="utf-8"))
        assert anchor in ["", *map(slug, headings)]
