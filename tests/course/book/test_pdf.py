import shutil
from pathlib import Path

import pytest
from pypdf import PdfReader

from coursekit.course.book import pdf
from coursekit.course.cli import main


@pytest.fixture(scope="module")
def book(built):
    return PdfReader(built / "build/book.pdf")


@pytest.mark.parametrize(
    "words",
    [
        'Toys & <Models> #1 "$x$"',
        "Łucja *K*",
        "Contents",
        "1.1 The sample mean",
        "(1.2)",
        "Figure 1.2. There is no trend.",
        "n = 10 10 values <shown> n = 50 50 values <shown> Figure 1.2.",
        "So that the mean of a constant is that constant.",
        "+ trimming - for 7. outliers",
        "<i>printed</i> in edition 2027",
    ],
)
def test_the_book_holds(book, words):
    text = "".join(page.extract_text() for page in book.pages)
    assert "".join(words.split()) in "".join(text.split())


def test_math_is_typeset_and_figures_are_drawn(book):
    text = "".join(page.extract_text() for page in book.pages)
    assert "∑" in text
    assert "\\" not in text
    assert sum(len(page.images) for page in book.pages) == 3


def test_the_guide_follows_the_last_chapter_with_no_blank_page(book):
    pages = [page.extract_text() for page in book.pages]
    guide = next(k for k, text in enumerate(pages) if "Take the mean." in text)
    assert "trimming" in pages[guide - 1]


@pytest.fixture
def unusable_pandoc(monkeypatch, tmp_path):
    """A wheel whose program is for another processor. Gives the one that does run."""
    working = pdf.find_pandoc()
    (tmp_path / "wheel/files").mkdir(parents=True)
    (tmp_path / "wheel/files/pandoc").write_bytes(b"\xcf\xfa\xed\xfe")
    (tmp_path / "wheel/files/pandoc").chmod(0o755)
    monkeypatch.setattr(pdf.pypandoc, "__file__", str(tmp_path / "wheel/__init__.py"))
    return Path(shutil.which(working))


def test_the_machines_own_pandoc_stands_in(course, unusable_pandoc, monkeypatch):
    monkeypatch.setenv("PATH", str(unusable_pandoc.parent))
    assert main(["build", "--only", "pdf", "--out", "again"]) == 0
    assert (course / "again/book.pdf").read_bytes() == (course / "build/book.pdf").read_bytes()


def test_without_any_pandoc_the_other_formats_are_built(
    course, unusable_pandoc, monkeypatch, capsys
):
    monkeypatch.setenv("PATH", "")
    assert main(["build", "--out", "again"]) == 1
    assert "brew install pandoc" in capsys.readouterr().err
    assert {"site", "slides", "notebooks"} <= {path.name for path in (course / "again").iterdir()}
    assert b"book.pdf" not in (course / "again/site/index.html").read_bytes()
