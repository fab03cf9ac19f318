"""Results that release 0.1 wrote. release-0.1/ holds them, with the download that they came from.

Its instructor marked three written answers, got a second download in which one was changed and one
was missing, and then typed a part mark and a 0 into grades.csv.
"""

import shutil
from pathlib import Path

import pytest

from coursekit.course.grading.command import grade
from coursekit.course.grading.decisions import in_words
from tests.course.grading.office import GRADES, at_desk, edit, feedback, results, rows, run

OLD = Path(__file__).with_name("release-0.1")
TAKEN_IN = {"00731": "9.5", "00732": "awaiting marks", "00733": "5", "00734": "no id", "00735": "0"}


def snapshot(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path.relative_to(folder): path.read_bytes() for path in files}


@pytest.fixture(autouse=True)
def old(office):
    shutil.copytree(OLD, office, dirs_exist_ok=True)


def test_old_results_are_taken_in_whole_and_left_alone():
    assert run() == run() == TAKEN_IN | {"00736": "not run"}
    assert snapshot("grades/submissions") == snapshot(OLD / "grades/submissions")
    assert "It varies;\n\nfrom &#34;sample&#34; to sample" in feedback("00731")
    assert "Nearly." in feedback("00731")
    assert "That is a total." in feedback("00732")
    assert "Too short." not in feedback("00732")
    assert '"Student, One",4021,00731,login1,A,9.5' in (GRADES / "canvas.csv").read_text("utf-8")
    with at_desk() as desk:
        history = " ".join(in_words(one, desk.term()) for one in desk.term().history)
    assert "marker: TA." in history
    assert "earlier mark: 1. earlier comment: Too short." in history


def test_the_marks_pass_to_the_notebooks_when_those_are_given_again():
    grade([Path("submissions.zip"), Path("late")], [Path("roster.csv")])
    assert results() == TAKEN_IN | {"00736": "10"}
    assert "<pre>" in feedback("00731")


def test_a_mark_typed_into_the_old_sheet_afterwards_is_taken_too():
    run()
    edit("grades/submissions/written/01-toy.csv", "00732,why,,3", "00732,why,2,3")
    assert run()["00732"] == "7"


def test_an_old_folder_can_be_given_as_a_source():
    Path("grades").rename("elsewhere")
    assert run("elsewhere/submissions").items() >= TAKEN_IN.items()


def test_an_old_folder_given_as_out_is_first_copied_aside():
    out = Path("grades/submissions")
    for _ in range(2):
        grade([Path("submissions.zip")], [Path("roster.csv")], out)
        assert rows(folder=out)["00731"]["score"] == "9.5"
    assert snapshot(out / "release-0.1") == snapshot(OLD / out)
