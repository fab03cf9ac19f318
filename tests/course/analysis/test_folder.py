import shutil
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from coursekit.course.analysis.folder import RECORD, Folder
from coursekit.errors import InputError

FIRST, SECOND = (
    nbformat.writes(
        new_notebook(cells=[new_markdown_cell("# Title"), new_code_cell(code)])
    ).encode()
    for code in ("x = 1", "x = 2")
)


def run_and_save(notebook):
    notebook.cells[1].outputs = [nbformat.v4.new_output("stream", text="1")]
    notebook.cells[1].metadata.scrolled = True
    notebook.cells[1].metadata.execution = {"iopub.status.idle": "2027-01-04T06:00:00Z"}
    notebook.cells.append(nbformat.v4.new_code_cell(""))
    notebook.metadata.language_info = {"name": "python", "version": "3.13"}


@pytest.mark.parametrize(
    ("change", "place"),
    [
        (run_and_save, "a.ipynb"),
        (lambda notebook: notebook.cells[0].update(source="# Mine"), "a.new.ipynb"),
        (lambda notebook: notebook.cells[1].metadata.update(tags=["mine"]), "a.new.ipynb"),
        (lambda notebook: notebook.cells.pop(), "a.new.ipynb"),
    ],
)
def test_an_edit_is_kept_and_a_run_is_no_edit(tmp_path, change, place):
    path = tmp_path / Folder(tmp_path).put("a.ipynb", FIRST)
    change(notebook := nbformat.read(path, 4))
    nbformat.write(notebook, path)
    saved = path.read_bytes()
    assert [Folder(tmp_path).put("a.ipynb", SECOND) for _ in range(2)] == [place, place]
    assert (tmp_path / place).read_bytes() == SECOND
    assert place == path.name or path.read_bytes() == saved


def test_files_of_others_are_kept(analyze, sound, tmp_path):
    theirs = [tmp_path / "report.html", tmp_path / "analysis.ipynb"]
    for path in theirs:
        path.write_bytes(b"mine")
    assert "your analysis.ipynb is kept" in analyze(sound(60), "y ~ x", "--out", ".")[1]
    assert [path.read_bytes() for path in theirs] == [b"mine", b"mine"]
    assert b'href="analysis.new.ipynb"' in (tmp_path / "report.new.html").read_bytes()


def test_a_record_from_a_later_release_is_refused(tmp_path):
    (tmp_path / RECORD).write_bytes(b'{"version": 3}')
    with pytest.raises(InputError, match="newer coursekit"):
        Folder(tmp_path)


def test_a_folder_of_version_1_is_brought_up_to_date(analyze, sound, tmp_path):
    shutil.copytree(Path(__file__).parents[1] / "version_1/analysed", tmp_path / "old")
    assert analyze(sound(60), "y ~ x", "--out", "old")[0] == 0
    assert {path.name for path in (tmp_path / "old").iterdir()} == {
        RECORD,
        "analysis.ipynb",
        "report.html",
    }
    assert b"y ~ x" in (tmp_path / "old/analysis.ipynb").read_bytes()
