"""The PDF prints each setting that a chapter discusses."""

import re
from pathlib import Path

import jupytext
from pypdf import PdfReader

CHAPTERS = sorted(Path(__file__).parents[2].glob("chapters/*.md"))


def squeezed(text):
    return re.sub(r"[\s,\N{WORD JOINER}]", "", text)


def test_each_discussed_setting_is_printed_and_no_slider_is_mentioned(built):
    text = squeezed("".join(page.extract_text() for page in PdfReader(built / "book.pdf").pages))
    cells = [cell for path in CHAPTERS for cell in jupytext.read(path).cells]
    settings = [each for cell in cells for each in cell.metadata.get("discussed", [])]
    assert len(settings) > len(CHAPTERS)
    for name, value in (pair for each in settings for pair in each.items()):
        assert squeezed(f"{name}={value}") in text
    assert "theslider" not in text.replace("#theslider:", "").lower()
