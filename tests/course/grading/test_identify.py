"""From the files of a folder or an LMS zip, and a roster, to one status for each student."""

from contextlib import closing
from pathlib import Path

import pytest

from coursekit.course.grading import collect
from coursekit.course.grading.course import Course
from coursekit.course.grading.gradebook import Gradebook
from coursekit.course.grading.term import Term
from coursekit.errors import InputError
from tests.course.exercises.classroom import hand_in, solved
from tests.course.grading.office import GRADES, TOY, WRONG_CENTRE, download, notebook, run

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Quiz (88)
,,,,,Manual Posting
    Points Possible,,,,,10.00
"Żak, Łucja",4021,00731,lzak,A,9
"Doe, Jo",4022,00732,jdoe,A,
"Student, Test",4099,,a1b2c3,A,
"""
MOODLE = """\
First name,Last name,ID number,Email address
Łucja,Żak,00731,lzak@example.org
Jo,Doe,00732,jdoe@example.org
"""


OTHER = notebook("s1", centre=WRONG_CENTRE)


@pytest.fixture
def entries(office):
    """Grade a zip that holds, under each name, a notebook with that ID or those bytes."""

    def entries(files, roster=None):
        run(download("class.zip", files), roster=roster)
        with closing(Gradebook(GRADES)) as book:
            return Term(book, Course(Path.cwd())).grades(TOY)

    return entries


def statuses(entries):
    return {entry.person.id: entry.status for entry in entries}


def test_canvas_files_are_matched_by_their_user_number(entries):
    files = {"żakłucja_LATE_4021_901_ex-1.ipynb": "LZak", "doejo_4022_902_ex.ipynb": "731"}
    lucja, jo = found = entries(files, CANVAS)
    assert statuses(found) == {"00731": "graded", "00732": "wrong id"}
    assert lucja.person.canvas == ["Żak, Łucja", "4021", "00731", "lzak", "A"]
    assert "another student's" in jo.note


def test_canvas_files_are_matched_by_name_to_a_roster_without_user_numbers(entries):
    roster = "Student ID,Name\ns1,Łucja Żak\ns2,Jo Ann Doe\ns3,Al Roe\ns4,Al Roe\n"
    files = {"żakłucja_1_91_a.ipynb": "", "doejoann_2_92_a.ipynb": "s3", "roeal_3_93_a.ipynb": "s4"}
    expected = {"s1": "no id", "s2": "wrong id", "s3": "no file", "s4": "graded"}
    assert statuses(entries(files, roster)) == expected


def test_an_id_that_a_spreadsheet_has_rounded_is_refused(entries):
    with pytest.raises(InputError, match=r"rounded an ID to 1\.23457E\+11"):
        entries({"a.ipynb": "123456789012"}, "Student ID,Name\n1.23457E+11,Jo\n1002,Al\n")


def test_canvas_files_give_the_user_number_without_a_roster(entries):
    [entry] = entries({"doejo_4022_902_ex.ipynb": "s2", "doejo_4022_903_plot.png": b"png"})
    assert (entry.person.id, entry.status, entry.person.canvas[1]) == ("s2", "graded", "4022")


@pytest.mark.parametrize("joint", ["/", "_/", "_"])
def test_moodle_files_are_matched_by_name(entries, joint):
    files = {
        f"Łucja Żak_55_assignsubmission_file{joint}ex.ipynb": "00731",
        f"Jo Doe_56_assignsubmission_file{joint}ex.pdf": b"%PDF",
        "__MACOSX/._ex.ipynb": b"\0",
    }
    assert statuses(entries(files, MOODLE)) == {"00731": "graded", "00732": "unreadable"}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"all/a.ipynb": "s1", "all/b.ipynb": "s2"}, {"s1": "graded", "s2": "graded"}),
        ({"jo/exercises/ex.ipynb": "s1", "notes.txt": b"x"}, {"s1": "graded"}),
        ({"ex.ipynb": "s1", "ex (1).ipynb": OTHER}, {"s1": "several files"}),
        ({"ex.ipynb": "s1", "ex (1).md": "s1"}, {"s1": "graded"}),
        ({"s1/ex.ipynb": "s1", "s2/ex.ipynb": "s1"}, {"s1": "graded", "s2": "wrong id"}),
        ({"s1.ipynb": "s1", "s1 (1).ipynb": OTHER}, {"s1": "several files"}),
        ({"s1.ipynb": "s1", "s2.ipynb": "s1"}, {"s1": "graded", "s2": "wrong id"}),
        ({"al/ex.ipynb": "s1", "bo/ex.ipynb": "s1"}, {"al": "wrong id", "bo": "wrong id"}),
        (
            {"al.ipynb": "s1", "bo.ipynb": "", "cy.ipynb": b"{"},
            {"s1": "graded", "bo": "no id", "cy": "unreadable"},
        ),
    ],
)
def test_without_a_roster_the_typed_id_counts_unless_it_is_contested(entries, files, expected):
    found = {student.lower(): status for student, status in statuses(entries(files)).items()}
    assert found == {student.lower(): status for student, status in expected.items()}


@pytest.mark.parametrize("name", ["../ex.ipynb", "/ex.ipynb", "a/../../ex.ipynb", "C:\\ex.ipynb"])
def test_a_zip_with_a_path_that_escapes_is_refused(entries, name):
    with pytest.raises(InputError, match="points outside"):
        entries({"fine.ipynb": "s1", name: "s2"})


def test_a_zip_past_the_limit_is_refused(entries, monkeypatch):
    monkeypatch.setattr(collect, "MOST_UNPACKED", 1000)
    with pytest.raises(InputError, match="past the limit"):
        entries({"a.ipynb": "s1"})


def test_a_link_is_not_followed(tmp_path):
    (tmp_path / "class").mkdir()
    try:
        (tmp_path / "class" / "a.md").symlink_to(hand_in(tmp_path / "other.md", solved("s1")))
    except OSError:
        pytest.skip("Links cannot be made here")
    [found] = collect.Source(tmp_path / "class", skipped=tmp_path / "out")
    assert (found.content, found.problem) == (b"", "It is a link, which is not followed.")


@pytest.mark.parametrize(
    ("roster", "message"),
    [
        ("name,colour\nJo,red\n", "no column of student IDs"),
        ("id,name\ns1,Jo\n,Al\n", "Al has no ID"),
        ("id,name\ns1,Jo\nS1,Al\n", "to two students"),
    ],
)
def test_a_faulty_roster_is_refused_with_the_cause(entries, roster, message):
    with pytest.raises(InputError, match=message):
        entries({"a.ipynb": "s1"}, roster)


def test_a_borrowed_id_that_comes_later_does_not_displace_its_owner(entries):
    entries({"jo/ex.ipynb": "s1"})
    assert statuses(entries({"al/ex.ipynb": OTHER})) == {"al": "wrong id", "s1": "graded"}
