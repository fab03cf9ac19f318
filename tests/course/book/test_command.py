import json
import re

import nbformat
import numpy as np
import pytest

from coursekit.course.cli import main

CELL = "\n```{{code-cell}} ipython3\n---\ntags: [remove-cell]\n---\n{}\n```\n"


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def append(path, text):
    path.write_text(path.read_text(encoding="utf-8") + text, encoding="utf-8")


def read(path):
    return path.read_text(encoding="utf-8")


def test_a_second_build_from_nothing_gives_the_same_bytes(course, capsys):
    (course / ".coursekit_cache").rename(course / "elsewhere")
    assert main(["build", "--out", "again"]) == 0
    assert capsys.readouterr().out.count("Ran ") == 2
    first, second = contents(course / "build"), contents(course / "again")
    assert {path.relative_to(course / "again"): text for path, text in second.items()} == {
        path.relative_to(course / "build"): text for path, text in first.items()
    }


def test_a_new_edition_changes_code_figures_and_prose_together(course):
    old = set((course / "build/site/figures").iterdir())
    assert main(["build", "--seed", "5", "--only", "site"]) == 0
    mean = np.random.default_rng(5).normal(size=50).mean()
    assert f"Here it is {mean:.4f}, under seed 5." in read(course / "build/site/01-means.html")
    assert "SEED = 5" in read(course / "build/site/01-means.ipynb")
    assert old.isdisjoint((course / "build/site/figures").iterdir())
    assert (course / "build/book.pdf").exists()


def test_only_a_chapter_whose_code_changed_runs_again(course, capsys):
    append(course / "chapters/01-means.md", "\nMore words.\n")
    append(course / "chapters/02-tables.md", CELL.format("x = 1"))
    assert main(["build", "--only", "notebooks"]) == 0
    assert re.findall(r"Ran (\S+)", capsys.readouterr().out) == ["chapters/02-tables.md"]
    assert "More words." in read(course / "build/notebooks/01-means.ipynb")


@pytest.mark.parametrize(
    ("text", "fault", "message"),
    [
        (CELL.format("x = 1\nassert x == 2, 'no'"), "assert x", "AssertionError: no"),
        ("\nOne line,\nthen {eval}`missing`.\n", "{eval}", "NameError"),
        (CELL.format("import os; os._exit(1)"), "os._exit", "Python died"),
    ],
)
def test_a_failure_names_its_line_and_leaves_the_output(course, capsys, text, fault, message):
    chapter = course / "chapters/02-tables.md"
    append(chapter, text)
    line = next(n for n, line in enumerate(read(chapter).split("\n"), 1) if fault in line)
    before = contents(course / "build")
    assert main(["build"]) == 1
    assert f"02-tables.md, line {line}: {message}" in capsys.readouterr().err
    assert contents(course / "build") == before


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n```{noet}\nx\n```\n", "Did you mean 'note'"),
        ("\n![A cat](cat.png)\n", "cat.png"),
        ("\n$\\frak{a}{$\n", "could not be typeset"),
        ("\n```{code-cell}\n---\nalt: a: b\n---\n1\n```\n", "in quotes"),
    ],
)
def test_faulty_markup_names_its_chapter(course, capsys, text, message):
    append(course / "chapters/02-tables.md", text)
    assert main(["build", "--only", "pdf"]) == 1
    assert re.search(f"02-tables.md.*{message}", capsys.readouterr().err)


def test_a_timing_is_on_the_site_but_not_in_the_notebook(course):
    cell = "\n```{code-cell}\nimport time\nprint('took', 'ages', time.perf_counter())\n```\n"
    append(course / "chapters/02-tables.md", cell)
    assert main(["build", "--only", "site"]) == 0
    assert "took ages" in read(course / "build/site/02-tables.html")
    assert "took ages" not in read(course / "build/site/02-tables.ipynb")


def test_a_chapter_left_out_takes_its_files_and_links_with_it(course, capsys):
    append(course / "course.toml", "chapters = [1]\n")
    assert main(["build", "--only", "site"]) == 0
    assert not list((course / "build/site").glob("02-*"))
    for name in "01-means.html", "01-means.ipynb":
        assert "come in chapter 2." in read(course / "build/site" / name)
    assert not capsys.readouterr().err


def test_a_link_to_nowhere_is_reported(course, capsys):
    append(course / "chapters/02-tables.md", "\n[Nobody](appendix/references.md#nobody-1900)\n")
    assert main(["build", "--only", "slides"]) == 0
    assert "references.md#nobody-1900, which does not exist" in capsys.readouterr().err


def test_a_chapter_as_windows_saves_it(course):
    chapter = course / "chapters/01-means.md"
    chapter.write_text(read(chapter), encoding="utf-8-sig", newline="\r\n")
    before = contents(course / "build/notebooks")
    assert main(["build", "--only", "notebooks"]) == 0
    assert contents(course / "build/notebooks") == before


def test_the_sources_are_no_place_for_output(course, capsys):
    assert main(["build", "--out", "chapters"]) == 1
    assert "holds the course's sources" in capsys.readouterr().err


def test_outside_a_course(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["build"]) == 1
    assert "in a clone of the course" in capsys.readouterr().err


def test_plain_notebooks_hold_no_myst(built):
    text = read(built / "build/notebooks/01-means.ipynb")
    nbformat.validate(json.loads(text))
    cells = nbformat.reads(text, 4).cells
    prose = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    assert not re.search(r"```\{|\{eval\}|:class:|\+\+\+|\.md\b", prose)
    assert "<summary>Why divide by $n$?</summary>" in prose
    assert "> $$ \\lim" in prose
    assert "**Figure 1.2.** There is no trend." in prose
    assert "(references.ipynb#efron-1979)" in prose
    assert "a hidden claim" not in text
    assert "it/s" not in text
    assert text.count('"image/png": "') == 2
