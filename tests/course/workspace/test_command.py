from pathlib import Path

import pytest

from coursekit.course.cli import main
from coursekit.course.workspace import command, places


@pytest.fixture
def clone(tmp_path, monkeypatch):
    clone = tmp_path.resolve() / "clone"
    (clone / "chapters").mkdir(parents=True)
    (clone / "chapters" / "00-welcome.md").write_bytes(b"# Welcome")
    for module in command, places:
        monkeypatch.setattr(module, "material", lambda: clone)
    return clone


@pytest.mark.parametrize(
    "here, expected",
    [(".", "coursework"), ("clone", "clone/coursework"), ("clone/chapters", "clone/coursework")],
)
def test_the_default_folder(clone, monkeypatch, here, expected):
    monkeypatch.chdir(clone.parent / here)
    assert main(["start"]) == 0
    assert (clone.parent / expected / "chapters" / "00-welcome.md").is_file()


def test_inside_a_working_folder_no_second_one_is_made(clone, monkeypatch, capsys):
    main(["start", str(clone.parent / "mine")])
    monkeypatch.chdir(clone.parent / "mine" / "chapters")
    main(["start"])
    assert "mine, is up to date" in capsys.readouterr().out


def test_the_clone_itself_is_opened_as_it_is(clone, capsys):
    assert main(["start", str(clone)]) == 0
    assert "nothing is copied" in capsys.readouterr().out
    assert [path.name for path in clone.iterdir()] == ["chapters"]


@pytest.mark.parametrize(
    "name, message", [("clone/chapters/work", "course's own files"), ("notes.txt", "is a file")]
)
def test_a_wrong_folder_is_refused(clone, capsys, name, message):
    (clone.parent / "notes.txt").touch()
    assert main(["start", str(clone.parent / name)]) == 1
    assert message in capsys.readouterr().err


def test_the_student_is_told_where_the_new_version_is(clone, monkeypatch, capsys):
    monkeypatch.chdir(clone)
    main(["start"])
    (clone / "coursework" / "chapters" / "00-welcome.md").write_bytes(b"mine")
    (clone / "chapters" / "00-welcome.md").write_bytes(b"second")
    main(["start"])
    assert "its new version is chapters/00-welcome.new.md" in capsys.readouterr().out


@pytest.mark.parametrize("here", [".", "coursework", "coursework/chapters", "coursework/exercises"])
@pytest.mark.parametrize("typed", ["exercises/07-a.md", "coursework/exercises/07-a.md", "07-a.md"])
def test_a_short_path_means_the_students_own_exercise(clone, monkeypatch, here, typed):
    (clone / "exercises").mkdir()
    (clone / "exercises/07-a.md").write_bytes(b"blank")
    monkeypatch.chdir(clone)
    main(["start"])
    monkeypatch.chdir(clone / here)
    assert places.students_file(Path(typed)).resolve() == clone / "coursework/exercises/07-a.md"
    for other in Path("elsewhere/07-a.md"), clone / "exercises/07-a.md":
        assert places.students_file(other) == other
