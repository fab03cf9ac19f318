"""The book gives no order that its reader cannot follow, and names no setting that it omits."""

import re
from pathlib import Path

import jupytext
import pytest

from coursekit.course.chapters import without_lecture

PAGES = sorted(Path(__file__).parents[1].glob("chapters/**/*.md"))
ORDER = re.compile(
    r"\b(sliders?|drag|click|tap|hover|scroll|swipe|unfold|(re-?)?run (the|this|that|each) cell)\b"
    r"|(^|[.?:] |, then )(set|change|raise|lower|turn) `",
    re.IGNORECASE,
)


def orders(text):
    """A paragraph that is about JupyterLab or the terminal may say what to do there."""
    paragraphs = (" ".join(each.split()) for each in text.split("\n\n"))
    elsewhere = re.compile(r"JupyterLab|In a terminal")
    return [each for each in paragraphs if ORDER.search(each) and not elsewhere.search(each)]


def printed_cells(path):
    return jupytext.reads(without_lecture(path.read_bytes()).decode(), "md:myst").cells


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.stem)
def test_the_text_gives_no_order_that_needs_a_screen(path):
    prose = [cell.source for cell in printed_cells(path) if cell.cell_type == "markdown"]
    assert orders("\n\n".join(prose)) == []


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.stem)
def test_each_slider_declares_the_settings_to_print(path):
    for cell in printed_cells(path):
        if cell.cell_type == "code" and re.search(r"(?m)^play\(", cell.source):
            assert len(cell.metadata.get("discussed", [])) > 1


@pytest.mark.parametrize(
    "text",
    ["Drag the\ncut-off.", "Use the sliders.", "(Think, then click.)", "Run the cell.", "Set `n`."],
)
def test_an_order_is_found(text):
    assert orders(text)
    assert not orders(f"In JupyterLab: {text}")
