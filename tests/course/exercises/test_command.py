import re
from pathlib import Path

import pytest

from coursekit.course.exercises.command import check
from coursekit.errors import InputError
from tests.course.exercises.classroom import hand_in, solved


def test_the_command_at_the_foot_of_an_exercise_works_or_says_where_the_file_is(
    tmp_path, monkeypatch, capsys
):
    path = hand_in(tmp_path / "exercises" / "01-toy.md", solved("s1"))
    [typed] = re.findall(r"`coursekit check (.+?)`", path.read_text(encoding="utf-8"))
    monkeypatch.chdir(tmp_path)
    check(Path(typed))
    assert "3 of 7" in capsys.readouterr().out
    monkeypatch.chdir(path.parent)
    with pytest.raises(InputError, match=r"From this folder, it is 01-toy\.md"):
        check(Path(typed))
