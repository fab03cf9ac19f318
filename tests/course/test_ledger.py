"""The folders in version_1/ were written by release 0.1.0, and then saved or edited."""

import shutil
from pathlib import Path

import pytest

from coursekit.course.ledger import Ledger
from coursekit.course.workspace.update import Changes, update

VERSION_1 = Path(__file__).with_name("version_1")


@pytest.mark.parametrize(
    "folder, record, name",
    [
        ("built", ".coursekit-build.json", "chapters/saved.md"),
        ("analysed", ".coursekit-analysis.json", "analysis.ipynb"),
    ],
)
def test_an_old_record_still_tells_its_own_file_from_an_edited_one(tmp_path, folder, record, name):
    copy = shutil.copytree(VERSION_1 / folder, tmp_path / folder)
    assert Ledger(copy, record).is_untouched(name)
    (copy / name).write_bytes((copy / name).read_bytes().replace(b"x = 1", b"x = 2"))
    assert not Ledger(copy, record).is_untouched(name)


def test_an_old_working_folder_is_updated_and_its_edit_kept(tmp_path):
    folder = shutil.copytree(VERSION_1 / "working", tmp_path / "working")
    (tmp_path / "chapters").mkdir()
    for name in "saved.md", "edited.md":
        (tmp_path / "chapters" / name).write_bytes(b"second")
    assert update(tmp_path, folder) == Changes(
        refreshed=["chapters/saved.md"], beside={"chapters/edited.md": "chapters/edited.new.md"}
    )
    assert b"x = 2" in (folder / "chapters/edited.md").read_bytes()
