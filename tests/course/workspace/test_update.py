import json
import shutil
from pathlib import Path

import jupytext
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from nbformat.v4 import new_code_cell

from coursekit.course.workspace.manifest import HIDDEN, MANIFEST
from coursekit.course.workspace.update import Changes, update
from coursekit.errors import InputError

NAME, NEW = "chapters/01-a.md", "chapters/01-a.new.md"


def put(root, name, text):
    (root / name).parent.mkdir(parents=True, exist_ok=True)
    (root / name).write_bytes(text.encode())


def contents(root):
    files = (p for p in root.rglob("*") if p.is_file() and ".coursekit" not in p.parts)
    return {p.relative_to(root).as_posix(): p.read_bytes().decode() for p in files}


@pytest.fixture
def source(tmp_path, myst):
    put(tmp_path / "source", NAME, myst("# Één", "x = 1"))
    return tmp_path / "source"


@pytest.fixture
def folder(tmp_path, source):
    update(source, tmp_path / "work")
    return tmp_path / "work"


def test_chapters_and_exercises_are_copied_but_not_solutions(source, folder):
    wanted = ["chapters/appendix/b.md", "exercises/01-a.md"]
    for name in [*wanted, "solutions/01-a.md", "chapters/.ipynb_checkpoints/c.md"]:
        put(source, name, "text")
    assert update(source, folder) == Changes(added=wanted)
    assert sorted(contents(folder)) == [NAME, *wanted]
    assert json.loads((folder / MANIFEST).read_bytes())["version"] == 2


def test_with_nothing_new_an_edit_is_left_alone(source, folder):
    put(folder, NAME, "mine")
    assert update(source, folder) == Changes()
    assert contents(folder) == {NAME: "mine"}


def with_crlf(path):
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))


def with_bom(path):
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes())


def run_and_saved(path):
    notebook = jupytext.read(path)
    notebook.cells[1].metadata.update(scrolled=True, tags=[])
    notebook.cells.append(new_code_cell(""))
    jupytext.write(notebook, path)


@pytest.mark.parametrize("handle", [Path.touch, with_crlf, with_bom, run_and_saved])
def test_an_untouched_file_is_refreshed(source, folder, handle):
    handle(folder / NAME)
    put(source, NAME, "second")
    assert update(source, folder) == Changes(refreshed=[NAME])
    assert contents(folder) == {NAME: "second"}


@pytest.mark.parametrize(
    "old, new",
    [
        (b"x = 1", b"x = 2"),
        (b"x = 1", b"x = 1  # why?"),
        (b"x = 1", b":tags: [mine]\nx = 1"),
        (b"x = 1", b"---\nbroken: [\n---\nx = 1"),
        (b"x = 1", b"x = '\xff'"),
        (b"# ", b"A note.\n\n# "),
        (b"kernelspec:", b"author: Me\nkernelspec:"),
    ],
)
def test_an_edited_file_gets_its_new_version_beside_it(source, folder, old, new):
    edited = (folder / NAME).read_bytes().replace(old, new)
    (folder / NAME).write_bytes(edited)
    put(source, NAME, "second")
    assert update(source, folder) == Changes(beside={NAME: NEW})
    assert (folder / NAME).read_bytes() == edited
    assert (folder / NEW).read_bytes() == b"second"


def test_the_version_beside_is_refreshed_until_it_too_is_edited(source, folder):
    put(folder, NAME, "mine")
    for version in "second", "third":
        put(source, NAME, version)
        update(source, folder)
    assert contents(folder) == {NAME: "mine", NEW: "third"}
    put(folder, NEW, "mine too")
    put(source, NAME, "fourth")
    update(source, folder)
    assert contents(folder) == {NAME: "mine", NEW: "mine too", "chapters/01-a.new-2.md": "fourth"}


def test_a_deleted_file_returns_but_a_dismissed_new_version_does_not(source, folder):
    put(folder, NAME, "mine")
    put(source, NAME, "second")
    update(source, folder)
    (folder / NEW).unlink()
    assert update(source, folder) == Changes()
    (folder / NAME).unlink()
    assert update(source, folder) == Changes(added=[NAME])


def test_a_file_dropped_from_the_course_goes_only_if_untouched(source, folder):
    for name in "chapters/b.md", "chapters/c.md":
        put(source, name, "text")
    update(source, folder)
    put(folder, "chapters/c.md", "mine")
    for name in "chapters/b.md", "chapters/c.md":
        (source / name).unlink()
    assert update(source, folder) == Changes(removed=["chapters/b.md"])
    assert contents(folder)["chapters/c.md"] == "mine"


@pytest.mark.parametrize(
    "text, message",
    [("{", "damaged"), ("[]", "damaged"), ('{"version": 3}', "newer coursekit")],
)
def test_an_unreadable_manifest_changes_nothing(source, folder, text, message):
    put(folder, MANIFEST, text)
    put(source, NAME, "second")
    before = contents(folder)
    with pytest.raises(InputError, match=message):
        update(source, folder)
    assert contents(folder) == before


def test_a_full_disk_leaves_whole_files_and_the_next_run_finishes(source, folder, monkeypatch):
    def half(path, content, write=Path.write_bytes):
        write(path, content[:3])
        raise OSError("No space left on device")

    put(source, NAME, "second")
    before = contents(folder)
    with monkeypatch.context() as patch, pytest.raises(OSError):
        patch.setattr(Path, "write_bytes", half)
        update(source, folder)
    assert contents(folder) == before
    assert update(source, folder) == Changes(refreshed=[NAME])


@settings(
    max_examples=40, deadline=None, derandomize=True, suppress_health_check=[HealthCheck.too_slow]
)
@given(st.lists(st.sampled_from(["publish", "edit", "edit new", "forget"]), max_size=8))
def test_no_history_loses_an_edit_or_withholds_the_latest_version(tmp_path_factory, history):
    source, folder = tmp_path_factory.mktemp("source"), tmp_path_factory.mktemp("work")
    edits = {}
    for step, event in enumerate(["publish", *history]):
        if event == "publish":
            put(source, NAME, f"version {step}")
        elif event == "forget":
            shutil.rmtree(folder / HIDDEN)
        else:
            name = NAME if event == "edit" else NEW
            edits[name] = f"edit {step}"
            put(folder, name, edits[name])
        update(source, folder)
        assert edits.items() <= contents(folder).items()
        assert event != "publish" or f"version {step}" in contents(folder).values()
        assert update(source, folder) == Changes()
