"""Downloads from Canvas and Moodle, and what goes back, in the shapes that their source has.

Canvas: lib/content_zipper.rb, lib/gradebook_importer.rb and app/models/abstract_assignment.rb.
Moodle: mod/assign/classes/downloader.php, gradingtable.php, feedback/offline and feedback/file.
"""

import zipfile
from pathlib import Path

import nbformat
import pytest

from coursekit.course.grading.command import grade
from coursekit.errors import InputError
from tests.course.exercises.classroom import table
from tests.course.grading.office import (
    GRADES,
    WRONG_CENTRE,
    add_second_exercise,
    alerts,
    decide,
    download,
    notebook,
    results,
    rows,
    run,
    write,
)

pytestmark = pytest.mark.usefixtures("office")
SHAPES = Path(__file__).with_name("lms")
LATE_RULE = "[deadlines]\n1 = 2026-02-01T17:00:00\n[late]\npercent_per_day = 10\n"


def shape(name):
    return (SHAPES / name).read_text(encoding="utf-8")


def lines(name):
    return (GRADES / name).read_text(encoding="utf-8-sig").splitlines()


def unzipped(name):
    with zipfile.ZipFile(GRADES / name) as archive:
        return {member: archive.read(member).decode() for member in archive.namelist()}


def test_canvas_names_in_two_columns_and_a_number_that_is_a_classmates_sis_id():
    sent = {"doejo_4021_901_ex.md": "4022", "roeal_4022_902_ex.md": "al"}
    assert run(download("a.zip", sent), roster=shape("canvas-gradebook.csv")) == {
        "4022": "7",
        "732": "7",
        "733": "no file",
    }
    assert lines("canvas/01-toy.csv") == [
        "Student,ID,SIS User ID,SIS Login ID,Section,Exercise 1: A toy",
        "Points Possible,,,,,7",
        '"Doe, Jo",4021,4022,jo,A,7',
        '"Roe, Al",4022,732,al,A,7',
    ]


def test_no_sheet_for_canvas_has_an_empty_grade():
    more = add_second_exercise()
    first = download("a.zip", {"doejo_4021_901_a.md": "jo", "roeal_4022_902_a.md": "al"})
    second = download("b.zip", {"doejo_4021_903_a.ipynb": more("jo")})
    run(first, second, roster=shape("canvas-gradebook.csv"))
    decide("733", "excuse")
    assert [line.split(",")[-1] for line in lines("canvas/01-toy.csv")[2:]] == ["7", "7", "EX"]
    assert lines("canvas/02-more.csv")[2:] == ['"Doe, Jo",4021,4022,jo,A,7']
    assert lines("canvas.csv")[2:] == ['"Doe, Jo",4021,4022,jo,A,7,7']


def test_canvas_lateness_is_shown_and_can_be_set_or_waived():
    write("course.toml", LATE_RULE)
    sent = {"doejo_LATE_4021_901_ex.md": "jo", "roeal_4022_902_ex.md": "al"}
    run(download("a.zip", sent), roster=shape("canvas-gradebook.csv"))
    assert (results()["732"], rows()["4022"]["note"]) == ("7", "1 day late, which costs 0.7.")
    assert "does not say how late" in alerts("4022")
    decide("4022", "late", days="3")
    assert (results()["4022"], alerts("4022")) == ("4.9", "")
    decide("4022", "late", waive="")
    assert results()["4022"] == "7"


def test_the_later_upload_to_canvas_counts_whichever_download_is_given_last():
    run(download("new.zip", {"doejo_1_950_ex-1.md": "s1"}))
    old = {"doejo_1_901_ex.ipynb": notebook("s1", centre=WRONG_CENTRE)}
    assert run(download("old.zip", old)) == {"s1": "7"}
    assert list(unzipped("canvas/01-toy-feedback.zip")) == ["doejo_1_950_ex-1.md"]


def test_a_canvas_group_shares_its_mark():
    source = download("a.zip", {"team1_4021_901_ex.md": "jo"})
    assert run(source, roster=shape("canvas-gradebook.csv"))["732"] == "no file"
    assert "Is that a group?" in alerts("4022")
    assert run(roster=shape("canvas-groups.csv")) == {"4022": "7", "732": "7", "733": "no file"}
    assert not alerts("4022")
    assert list(unzipped("canvas/01-toy-feedback.zip")) == ["team1_4021_901_ex.md"]
    # Groups that are formed later do not take over this one's work.
    regrouped = shape("canvas-groups.csv").replace("al,A,Team 1", "al,A,Team 2")
    assert run(roster=regrouped)["732"] == "7"


def test_an_anonymous_canvas_download_goes_by_the_ids_typed_and_names_nobody():
    roster = shape("canvas-gradebook.csv").replace("4023", "901")
    sent = {"anon_aB3xZ_901_x.ipynb": "jo", "LATE_anon_48213_902_x.md": "al"}
    assert run(download("a.zip", sent), roster=roster) == {
        "4022": "7",
        "732": "7",
        "733": "no file",
    }
    assert rows()["732"]["note"] == "1 day late."
    back = unzipped("canvas/01-toy-feedback.zip")
    assert back.keys() == sent.keys()
    assert not any("Doe" in page or "Roe" in page for page in back.values())


def test_feedback_for_canvas_opens_under_the_name_of_the_students_upload():
    fenced = notebook("s1", centre=WRONG_CENTRE, essay="```\n<img src=x>\n```")
    run(download("a.zip", {"doejo_1_901_my ex.ipynb": fenced, "doejo_1_900_plot.png": b"png"}))
    [(name, content)] = unzipped("canvas/01-toy-feedback.zip").items()
    page = nbformat.reads(content, 4)
    nbformat.validate(page)
    assert name == "doejo_1_901_my ex.ipynb"
    assert page.cells[0].source.startswith("````text\nExercise 1: A toy")
    assert "That is a total." in page.cells[0].source


def test_a_moodle_worksheet_comes_back_filled_in_on_its_own_scale():
    write("course.toml", LATE_RULE)
    sent = {
        "Jo Doe_55_assignsubmission_file/ex.ipynb": notebook("731", centre=WRONG_CENTRE),
        "Al Roe_56_assignsubmission_file/ex.md": "al@example.org",
    }
    assert run(download("a.zip", sent), roster=shape("moodle-worksheet.csv")) == {
        "731": "5",
        "732": "4.9",
        "733": "no file",
    }
    assert lines("moodle/01-toy.csv") == [
        "Identifier,Full name,Grade,Maximum Grade,Last modified (grade)",
        "Participant 55,Jo Doe,71.43,100.00,-",
        "Participant 56,Al Roe,70.00,100.00,-",
    ]
    back = unzipped("moodle/01-toy-feedback.zip")
    # Moodle cuts a name at its first four underscores.
    assert [name.split("_", 4)[1:] for name in back] == [
        [number, "assignsubmission", "file", "feedback.html"] for number in ("55", "56")
    ]
    assert "That is a total." in next(iter(back.values()))


@pytest.mark.parametrize(
    "folder", ["Group_57_assignsubmission_file", "Group-Jo Doe_55_assignsubmission_file_"]
)
def test_a_moodle_groups_number_is_not_taken_for_a_students(folder):
    source = download("a.zip", {f"{folder}/ex.md": "732"})
    assert run(source, roster=shape("moodle-groups.csv")) == {
        "731": "7",
        "732": "7",
        "733": "no file",
    }
    assert list(table(GRADES / "moodle/01-toy.csv", "Identifier")) == [
        "Participant 55",
        "Participant 56",
    ]
    assert [name.split("_")[1] for name in unzipped("moodle/01-toy-feedback.zip")] == ["55", "56"]


def test_a_moodle_group_without_its_worksheet_harms_no_stranger():
    source = download("a.zip", {"Group_57_assignsubmission_file/ex.md": "732"})
    assert run(source, roster=shape("moodle-worksheet.csv"))["733"] == "no file"


def test_blind_marking_in_moodle():
    sent = {"Participant_81_assignsubmission_file/ex.md": "s2"}
    sent["Participant_82_assignsubmission_file/ex.ipynb"] = notebook("s1", centre=WRONG_CENTRE)
    rosters = [SHAPES / "moodle-blind.csv", write("class.csv", "id,name\ns1,Jo Doe\ns2,Al Roe\n")]
    grade([download("a.zip", sent)], rosters)
    assert results() == {"s1": "5", "s2": "7"}
    assert lines("moodle/01-toy.csv")[1:] == [
        "Participant 81,7.00,7.00,-",
        "Participant 82,5.00,7.00,-",
    ]
    assert not any("Doe" in page for page in unzipped("moodle/01-toy-feedback.zip").values())


def test_a_german_worksheet():
    write("course.toml", LATE_RULE)
    sent = {"Jo Doe_55_assignsubmission_file/ex.md": "jo@example.org"}
    sent["Al Roe_56_assignsubmission_file/ex.md"] = "732"
    run(roster="student id,name\n731,Jo Doe\n732,Al Roe\n")
    assert run(download("a.zip", sent), roster=shape("moodle-german.csv")) == {
        "731": "6.3",
        "732": "5.6",
    }
    assert lines("moodle/01-toy.csv") == [
        "ID,Vollständiger Name,Bewertung,Bestwertung,Zuletzt geändert (Bewertung)",
        'Teilnehmer/in55,Jo Doe,"9,00","10,00",-',
        'Teilnehmer/in56,Al Roe,"8,00","10,00",-',
    ]


def test_a_worksheet_in_another_language_is_refused_and_enrols_nobody():
    headings, rest = shape("moodle-german.csv").split("\n", 1)
    other = ",".join(["ID", *"bcdefghi"][: headings.count(",") + 1])
    with pytest.raises(InputError, match="Switch Moodle to English or German"):
        run(download("a.zip", {"a.md": "s1"}), roster=f"{other}\n{rest}")


def test_an_old_worksheet_does_not_vouch_for_a_later_file():
    write("course.toml", LATE_RULE)
    name, worksheet = "Jo Doe_55_assignsubmission_file/ex.ipynb", shape("moodle-worksheet.csv")
    run(download("a.zip", {name: notebook("731", centre=WRONG_CENTRE)}), roster=worksheet)
    assert alerts("731") == ""
    run(download("b.zip", {name: "731"}, day=2))
    assert "how late another file was" in alerts("731")
    later = worksheet.replace('"Submitted for grading"', '"Submitted for grading - 1 hour late"')
    assert run("b.zip", roster=later)["731"] == "6.3"
    assert alerts("731") == ""
