"""An exercise changes after a student has begun it."""

import os
import shutil
import zipfile

import pytest

from coursekit.course.cli import main
from coursekit.course.exercises.generate import RECORD, generate
from coursekit.course.workspace import command

NAME = "exercises/07-bootstrap.md"
ANSWER = "return rng.choice(values, size=len(values))"


@pytest.fixture
def work(tmp_path, pytestconfig, monkeypatch):
    """A working folder with one answer in it, whose course has since reworded that question."""
    clone, work = tmp_path / "clone", tmp_path / "work"
    for folder in "solutions", "exercises":
        (clone / folder).mkdir(parents=True)
        shutil.copy(pytestconfig.rootpath / folder / "07-bootstrap.md", clone / folder)
    shutil.copy(pytestconfig.rootpath / "exercises" / RECORD, clone / "exercises")
    monkeypatch.setattr(command, "material", lambda: clone)
    main(["start", str(work)])
    replace(work / NAME, 'STUDENT_ID = ""', 'STUDENT_ID = "s1"')
    replace(work / NAME, "return ...", ANSWER)
    replace(clone / "solutions/07-bootstrap.md", "Given an array", "Given a flat array")
    generate(clone / "solutions", clone / "exercises", 2027)
    return work


def replace(path, old, new):
    assert old.encode() in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(old.encode(), new.encode(), 1))


def test_the_answers_move_and_the_old_file_stays(work, capsys):
    theirs = (work / NAME).read_bytes()
    main(["start", str(work)])
    assert "“1. Draw a resample” has changed." in capsys.readouterr().out
    assert (work / "exercises/07-bootstrap.old.md").read_bytes() == theirs
    for part in ANSWER, 'STUDENT_ID = "s1"', "Given a flat array":
        assert part.encode() in (work / NAME).read_bytes()
    main(["start", str(work)])
    assert "up to date" in capsys.readouterr().out


def test_an_old_version_saved_over_the_new_one_is_carried_again(work):
    theirs = (work / NAME).read_bytes()
    main(["start", str(work)])
    (work / NAME).write_bytes(theirs.replace(b"size=len(values)", b"size=values.size"))
    main(["start", str(work)])
    assert b"Given a flat array" in (work / NAME).read_bytes()
    assert b"size=values.size" in (work / NAME).read_bytes()
    assert (work / "exercises/07-bootstrap.old.md").read_bytes() == theirs


@pytest.mark.parametrize("plain", ["begun", "untouched", "deleted"])
def test_answers_in_a_new_copy_of_release_0_1_move_too(work, pytestconfig, capsys, plain):
    main(["start", str(work)])
    copy, fresh = work / "exercises/07-bootstrap.new.md", work.parent / "clone" / NAME
    with zipfile.ZipFile(pytestconfig.rootpath / "tests/course/exercises/version-1.zip") as old:
        for path in copy, work / NAME:
            path.write_bytes(old.read("07-bootstrap.md"))
    replace(work / NAME, 'STUDENT_ID = ""', 'STUDENT_ID = "s1"')
    replace(work / NAME, "return ...", "return 'first thoughts'")
    replace(work / NAME, "typical_wait = ...", "typical_wait = 'only here'")
    os.utime(work / NAME, (1e9, 1e9))
    replace(copy, "return ...", ANSWER)
    replace(copy, "*Write here.*", "My reasons.")
    theirs = copy.read_bytes()
    if plain == "untouched":
        shutil.copy(fresh, work / NAME)
    elif plain == "deleted":
        (work / NAME).unlink()
    main(["start", str(work)])
    text = (work / NAME).read_text(encoding="utf-8")
    assert ANSWER in text and "My reasons." in text and "Given a flat array" in text
    assert "first thoughts" not in text
    assert ("only here" in text) == ('STUDENT_ID = "s1"' in text) == (plain == "begun")
    assert theirs in [path.read_bytes() for path in work.glob("exercises/*.old*.md")]
    capsys.readouterr()
    main(["start", str(work)])
    assert "up to date" in capsys.readouterr().out
