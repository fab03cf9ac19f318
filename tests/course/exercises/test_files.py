"""An instructor's own table beside a master."""

import pytest

from coursekit.course.exercises.command import check
from coursekit.course.exercises.generate import generate
from coursekit.course.exercises.submission import parse
from coursekit.course.exercises.verify import verify
from coursekit.course.exercises.vet import vet
from coursekit.course.workspace.update import update
from coursekit.errors import InputError
from tests.course.exercises.classroom import hand_in, solved, with_table, write_heights

GIVEN, SOLUTION = 'heights = data["heights"]', "centre = heights.sum() / len(heights)"
OPEN_CHECK, HIDDEN = "    samples = [rng.normal(size=5)]", "    ### END HIDDEN"
READ = 'open("other.csv").close()'


def handed_out(root):
    generate(root / "solutions", root / "exercises", 2027)
    return {path.name for path in root.glob("exercises/*.csv")}


@pytest.mark.parametrize(
    ("edits", "is_given"),
    [
        ([], False),
        ([(GIVEN, f"{GIVEN}\n{READ}")], True),
        ([(GIVEN, f"{GIVEN}  # {READ}")], False),
        ([(GIVEN, f'{GIVEN}\nnp.savetxt("other.csv", heights)')], False),
        ([(HIDDEN, f"    {READ}\n{HIDDEN}")], False),
        ([("## 2. Centre", "## 2. Centre\n\nSee [this](other.csv).")], True),
        ([("## 2. Centre", "## 2. Centre\n\nMarking uses `other.csv`.")], False),
        (
            [
                ("## 2. Centre", "## 2. Centre\n\nRead other.csv."),
                (SOLUTION, f"{READ}\n{SOLUTION}"),
            ],
            True,
        ),
    ],
)
def test_a_file_goes_to_students_only_if_they_are_given_it(tmp_path, edits, is_given):
    write_heights(tmp_path / "solutions/other.csv")
    master = with_table(tmp_path, *edits)
    assert handed_out(tmp_path) == {"heights.csv", *["other.csv"] * is_given}
    assert verify(master, 2027, ids=1)[0] == []
    with_table(tmp_path)
    assert handed_out(tmp_path) == {"heights.csv"}


@pytest.mark.parametrize(
    ("old", "added", "message"),
    [
        (SOLUTION, READ, "students do not get"),
        (OPEN_CHECK, f"    {READ}", "students do not get"),
        ("import pandas as pd", READ, "students do not get"),
        (GIVEN, 'open("other" + ".csv")', "other.csv, which students do not get"),
        (GIVEN, 'open("exams/other.csv")', "cannot be given"),
        (GIVEN, 'open("../other.csv")', "cannot be given"),
        (GIVEN, 'pd.read_csv("gone.csv")', "gone.csv, which is not in"),
    ],
)
def test_what_would_fail_for_a_student_or_leak_fails_for_the_author(tmp_path, old, added, message):
    for folder in ".", "solutions", "solutions/exams":
        write_heights(tmp_path / folder / "other.csv")
    with pytest.raises(InputError, match=message):
        verify(with_table(tmp_path, (old, f"{old}\n{added}")), 2027, ids=1)


def test_an_answer_that_is_the_same_for_everyone_ships_no_key(tmp_path, capsys):
    drawn = 'personal_rng(STUDENT_ID, SEED).choice(pd.read_csv("heights.csv")["cm"], 30)'
    master = with_table(tmp_path, (drawn, 'pd.read_csv("heights.csv")["cm"].to_numpy()'))
    assert vet([tmp_path / "solutions/01-toy.md"], ids=2, seed=None) == 0
    assert "centre is the same for everyone" in capsys.readouterr().out
    path = hand_in(tmp_path / "exercises/01-toy.md", solved("s1", master))
    assert not any(practice.keys for practice in parse(path.read_bytes()).checks().pool)
    check(path)
    assert "? centre: recorded. It is marked when you hand in." in capsys.readouterr().out


def test_a_student_gets_the_table_and_its_correction(tmp_path, capsys):
    master, work = with_table(tmp_path), tmp_path / "work"
    table, notebook = work / "exercises/heights.csv", work / "exercises/01-toy.md"
    handed_out(tmp_path)
    update(tmp_path, work)
    hand_in(notebook, solved("s1", master))
    table.unlink()
    with pytest.raises(InputError, match=r"needs heights\.csv beside it"):
        check(notebook)
    write_heights(table, first=1)
    check(notebook)
    assert "heights.csv is not as it came" in capsys.readouterr().out

    write_heights(tmp_path / "solutions/heights.csv", first=171)
    handed_out(tmp_path)
    changes = update(tmp_path, work)
    assert changes.carried["exercises/01-toy.md"].changes == ["heights.csv has changed."]
    assert changes.aside == {"exercises/heights.csv": "exercises/heights.old.csv"}
    check(notebook)
    assert "3 of 7" in capsys.readouterr().out
