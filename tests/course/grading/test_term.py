"""A term's work, in which no mark and no decision is lost."""

import io
import json
import shutil
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell

from coursekit.course.exercises import master
from coursekit.course.grading.course import Course
from coursekit.course.grading.desk import Conflict
from coursekit.course.grading.gradebook import LOCK
from coursekit.errors import InputError
from tests.course.exercises.classroom import solved, table, text
from tests.course.grading.office import (
    GRADES,
    TOY,
    WRONG_CENTRE,
    add_second_exercise,
    alerts,
    at_desk,
    decide,
    download,
    edit,
    enter,
    feedback,
    notebook,
    results,
    rows,
    run,
    tick,
    write,
)

pytestmark = pytest.mark.usefixtures("office")
MASTER, SHEET = "solutions/01-toy.md", "written/01-toy.csv"
OLD_FILE = "studentsix_4026_906_01-toy.md"
ROSTER = "student id,name,email\ns1,Jo Doe,jo@example.org\ns2,Al Roe,al@example.org\ns3,Bo Poe,\n"


def essay(student, words="It varies.", **answers):
    return notebook(student, essay=words, **answers)


def test_an_edit_of_grades_csv_holds_as_a_decision():
    source = download("a.zip", {"s1.ipynb": notebook("s1", centre=WRONG_CENTRE), "s2.md": "s2"})
    run(source, roster=f"{ROSTER}s4,,\n")
    enter("grades.csv", "s1", centre="1,5", seen_by="TA")
    enter("grades.csv", "s2", score="4", note="Copied in part.")
    enter("grades.csv", "s3", score="0")
    enter("grades.csv", "s4", status="Excused", delimiter=";")
    assert run(source) == run(source) == {"s1": "6.5", "s2": "4", "s3": "0", "s4": "excused"}
    assert rows()["s1"]["seen_by"] == "TA"
    assert "Copied in part." in feedback("s2")
    enter("grades.csv", "s2", score="")
    assert run()["s2"] == "7"


@pytest.mark.parametrize(
    ("sheet", "cells", "message"),
    [
        ("grades.csv", {"status": "late"}, "status cannot be kept.*`coursekit mark`"),
        ("grades.csv", {"score": "70"}, "'70' is not a number from 0 to 7"),
        (SHEET, {"mark": "good"}, "row of s1: 'good' is not a number from 0 to 3"),
        (SHEET, {"mark": "-1"}, "'-1' is not a number"),
        (SHEET, {"key": "", "mark": "1"}, "its own `key`"),
    ],
)
def test_an_edit_that_cannot_be_kept_stops_the_run_and_stays_in_the_sheet(sheet, cells, message):
    run(download("a.zip", {"a.ipynb": essay("s1")}))
    before = (path := enter(sheet, "s1", **cells)).read_bytes()
    with pytest.raises(InputError, match=message):
        run()
    assert path.read_bytes() == before


def test_marking_in_the_sheet_still_works():
    words = 'It varies;\n\nfrom "sample";\tto; sample;;;;;;;;;.'
    run(download("a.zip", {"a.ipynb": essay("007", words), "b.ipynb": essay("s2"), "c.md": "s3"}))
    assert set(results().values()) == {"7"}
    enter(SHEET, "007", delimiter=";", student="7", mark="2,5", comment="Nearly.", marker="TA")
    assert run() == {"007": "9.5", "s2": "awaiting marks", "s3": "7"}
    row = table(GRADES / SHEET)["007"]
    assert (row["answer"][:24], row["marker"]) == ("It varies, from ”sample”", "TA")
    assert "Nearly." in feedback("007")


def test_saving_a_stale_sheet_undoes_nothing():
    run(download("a.zip", {"a.ipynb": essay("s1"), "b.ipynb": essay("s2")}))
    stale = enter(SHEET, "s1", mark="1").read_bytes()
    run()
    tick("s1", 0, 1)
    tick("s2", 1)
    (GRADES / SHEET).write_bytes(stale)
    assert run() == {"s1": "10", "s2": "9"}


def test_downloads_of_one_name_and_of_another_make_one_gradebook():
    more = add_second_exercise()
    run(download("submissions.zip", {"doejo_1_91_ex.ipynb": essay("s1")}))
    tick("s1", 1)
    run(download("submissions.zip", {"doejo_1_92_ex.ipynb": more("s1", centre=WRONG_CENTRE)}))
    again = {"doejo_1_91_ex.ipynb": essay("s1"), "roeal_2_93_ex.ipynb": notebook("s2")}
    assert run(download("submissions (1).zip", again, day=2)) == {"s1": "9", "s2": "7"}
    assert results("02-more") == {"s1": "5", "s2": "no file"}


@pytest.mark.parametrize(
    ("old", "new"),
    [("Says why.", "Says just why."), ("## 4. Why", "## 4. Why so\n\nIn two sentences.")],
)
def test_marks_stay_when_a_question_is_reworded(old, new):
    run(download("a.zip", {"a.ipynb": essay("s1")}))
    tick("s1", 0)
    edit(MASTER, old, new)
    assert run() == {"s1": "8"}
    # They hand in the notebook of the old wording again, with another answer mended.
    assert run(download("b.zip", {"a.ipynb": essay("s1", centre=WRONG_CENTRE)})) == {"s1": "6"}


def test_a_line_of_the_rubric_changes_its_worth_for_everyone_who_has_it():
    run(download("a.zip", {f"{one}.ipynb": essay(one) for one in ("s1", "s2")}))
    tick("s1", 0)
    tick("s2", 1)
    with at_desk() as desk:
        desk.set_worth(TOY, "why", desk.answers(TOY, "why")["rubric"][0]["name"], "1,5")
    assert (results(), rows()["s1"]["max_score"]) == ({"s1": "8.5", "s2": "9"}, "10.5")
    edit(MASTER, "- 1 point", "- 4 points")
    assert run() == {"s1": "11", "s2": "9"}


def test_marks_and_decisions_stay_when_a_roster_comes_later():
    run(download("a.zip", {"a.ipynb": essay("JO@example.org"), "b.md": "al@example.org"}))
    tick("JO@example.org", 0, 1)
    decide("al@example.org", "excuse")
    assert run(roster=ROSTER) == {"s1": "10", "s2": "excused", "s3": "no file"}
    later = run(roster="student id,email\n901,jo@example.org\n902,al@example.org\n")
    assert later == {"901": "10", "902": "excused", "s3": "no file"}


def test_the_wrong_exercise_is_that_students_status_alone():
    more = add_second_exercise()
    sent = {"doejo_1_91_a.md": "s1", "roeal_2_92_a.md": "s2", "poebo_3_93_a.ipynb": more("s3")}
    assert run(download("a.zip", sent), roster=ROSTER)["s3"] == "wrong exercise"
    assert "More" not in (GRADES / "canvas.csv").read_text(encoding="utf-8")
    assert not results("02-more")
    assert "The file handed in is of 02-more" in feedback("s3")
    decide("s3", "exercise")
    assert (results()["s3"], results("02-more")["s3"]) == ("no file", "7")


@pytest.mark.parametrize(
    "cell",
    [
        new_markdown_cell("Samples differ by chance."),
        new_code_cell("Samples differ by chance."),
        new_code_cell("# Samples differ by chance."),
        new_code_cell('"""Samples differ by chance. So do their means, of course."""'),
    ],
)
@pytest.mark.parametrize("suffix", [".md", ".ipynb"])
def test_a_written_answer_in_the_wrong_place_reaches_the_instructor(cell, suffix):
    misplaced = solved("s1")
    misplaced.cells.append(cell)
    sent = {f"a{suffix}": text(misplaced, suffix).encode(), f"c{suffix}": "s3"}
    run(download("a.zip", sent | {"b.ipynb": essay("s2")}))
    tick("s2", 0)
    assert results() == {"s1": "awaiting marks", "s2": "8", "s3": "7"}
    assert "Samples differ by chance." in table(GRADES / SHEET)["s1"]["answer"]


def test_a_changed_answer_sheds_its_mark_and_comment_and_gets_them_back_if_restored():
    first = write("class/a.ipynb", essay("s1", "Too thin."))
    write("class/b.ipynb", essay("s2"))
    run("class")
    tick("s1", 0, comment="Say more.")
    tick("s2", 0)
    write(first, essay("s1", "Now it says a good deal more."))
    assert run("class")["s1"] == "awaiting marks"
    row = table(GRADES / SHEET)["s1"]
    assert (row["mark"], row["comment"], row["earlier mark"]) == ("", "", "1")
    assert "Say more." not in feedback("s1")
    write(first, essay("s1", "Too thin."))
    assert run("class")["s1"] == "8"


def test_part_credit_outlasts_a_regrade_but_not_a_new_answer():
    run(download("a.zip", {"a.ipynb": notebook("s1", centre=WRONG_CENTRE)}))
    decide("s1", "mark", question="centre", mark="1", comment="You forgot to divide.")
    edit(MASTER, 'pick = "b2"', 'pick = "b3"')
    assert run() == {"s1": "2"}
    assert "You forgot to divide." in feedback("s1")
    assert run(download("b.zip", {"a.md": "s1"})) == {"s1": "3"}
    assert "answered anew" in alerts("s1")
    assert run("a.zip") == {"s1": "3"}  # the old download does not displace the new


def test_each_doubt_about_a_file_takes_one_lasting_decision():
    reseeded = notebook("s4").replace(b"SEED = 2027", b"SEED = 1")
    sent = {"s1/a.md": "", "s2/a.md": "s1", "s3/a.md": "s3", "s4/a.ipynb": reseeded}
    sent |= {"s3/b.ipynb": notebook("s3", centre=WRONG_CENTRE), "stray.md": "s9"}
    source = download("a.zip", sent)
    before = source.read_bytes()
    assert run(source, roster=f"{ROSTER}s4,,\ns5,,\n") == {
        "s1": "no id",
        "s2": "wrong id",
        "s3": "several files",
        "s4": "wrong edition",
        "s5": "no file",
        "stray": "not on roster",
    }
    decide("s1", "owner", students="s1")
    decide("s2", "owner", students="s2")
    decide("s3", "counts", path="s3/b.ipynb")
    decide("s4", "edition")
    with pytest.raises(InputError, match="No student has the ID s55"):
        decide("stray", "owner", students="s55")
    decide("stray", "owner", students="S5")
    settled = {"s1": "7", "s2": "7", "s3": "5", "s4": "7", "s5": "7"}
    assert results() == settled
    sent["renamed.md"] = sent.pop("stray.md")
    sent["s1/a.md"] = notebook("", ".md", essay="And an essay.")
    assert run(download("a (1).zip", sent, day=2), roster=ROSTER) == settled
    assert source.read_bytes() == before


def test_a_zero_for_nothing_gives_way_to_a_file_and_an_excuse_does_not():
    run(download("a.zip", {"a.md": "s1"}), roster=ROSTER)
    decide("s1", "zeros")
    assert results() == {"s1": "7", "s2": "0", "s3": "0"}
    decide("s3", "excuse")
    assert run(download("b.zip", {"b.md": "s2", "c.md": "s3"}))["s2"] == "7"
    assert results()["s3"] == "excused"
    assert "came after your decision" in alerts("s3")
    decide("s3", "noted")
    assert not alerts("s3")


def test_a_form_from_a_stale_page_is_refused():
    run(download("a.zip", {"a.md": "s1"}))
    decide("s1", "score", score="3")
    with pytest.raises(Conflict):
        decide("s1", "score", score="4", seen="0")
    assert results() == {"s1": "3"}


def test_an_inner_zip_and_utf_16_are_graded_and_a_script_gets_a_row():
    inner = io.BytesIO()
    with zipfile.ZipFile(inner, "w") as archive:
        archive.writestr("work/ex.ipynb", notebook("s1"))
    write("class/s1.zip", inner.getvalue())
    write("class/s2.ipynb", notebook("s2").decode().encode("utf-16"))
    write("class/s3.py", "# %%\nSTUDENT_ID = 's3'\n")
    write("class/s4.zip", b"not a zip")
    write("class/s5.md", notebook("s5", ".md").decode().encode("utf-16"))
    assert list(run("class", roster=f"{ROSTER}s4,,\ns5,,\n").values()) == [
        *["7", "7", "unreadable", "unreadable", "7"]
    ]
    assert "a Python script" in rows()["s3"]["note"]


def test_deadlines_weights_and_the_late_rule_give_the_total():
    more = add_second_exercise()
    rules = "[deadlines]\n1 = 2020-02-01T17:00:00\n[weights]\n02-more = 3\n"
    write("course.toml", f"{rules}[late]\npercent_per_day = 10\nmost_percent = 50\n")
    run(download("a.zip", {"a.md": "s1"}), roster=ROSTER)
    run(download("b.zip", {"b.md": "s2"}), handed_in="2020-02-02T17:01")
    assert run(download("c.zip", {"c.md": "s3"}), handed_in="2020-03-01") == {
        "s1": "7",
        "s2": "5.6",
        "s3": "3.5",
    }
    assert "2 days late, which costs 1.4." in feedback("s2")
    run(download("d.zip", {"a.ipynb": more("s1", centre=WRONG_CENTRE)}))
    decide("s2", "excuse", "02-more")
    decide("s3", "late", waive="")
    totals = {one: (row["so far"], row["total"]) for one, row in table(GRADES / "term.csv").items()}
    assert totals == {"s1": ("78.57", "78.57"), "s2": ("80", "80"), "s3": ("100", "")}
    decide("s3", "left")
    assert list(table(GRADES / "term.csv")) == ["s1", "s2"]


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ("[deadlines]\n9 = 2027-02-01", "There is no exercise '9'"),
        ('[deadlines]\n1 = "01/02/2027"', "01/02/2027 is not a date"),
        ("[late]\npercent_a_day = 5", "Did you mean 'percent_per_day'"),
        ("[late]\npercent_per_day = 500", "from 0 to 100"),
        ("[weights]\n1 = -1", "0 or more"),
        ("[weights]\n1 = 2\nseed = 5", r"Move the line seed above \[weights\]"),
    ],
)
def test_a_faulty_rule_is_refused_with_its_cause(rules, message):
    write("course.toml", rules)
    with pytest.raises(InputError, match=message):
        run()


def test_feedback_shows_the_answer_and_the_lines_earned_and_missed():
    run(download("a.zip", {"a.ipynb": essay("s1", "My <b>own</b> words.", centre=WRONG_CENTRE)}))
    tick("s1", 1)
    page = feedback("s1")
    assert "My &lt;b&gt;own&lt;/b&gt; words." in page
    assert f"<pre>{WRONG_CENTRE}</pre>" in page
    assert "✓ 2 of 2</span> Says it well." in page
    assert "✗ 0 of 1</span> Says why.\n<br><em>Think of another sample.</em>" in page


def test_every_file_beside_the_gradebook_can_be_made_again():
    run(download("a.zip", {"doejo_1_9_a.ipynb": essay("s1")}))
    tick("s1", 0)
    before = {path: path.read_bytes() for path in GRADES.rglob("*") if path.is_file()}
    shutil.move(GRADES / "gradebook.sqlite", "kept")
    shutil.rmtree(GRADES)
    write(GRADES / "gradebook.sqlite", Path("kept").read_bytes())
    run()
    assert all(path.read_bytes() == before[path] for path in before if path.suffix != ".sqlite")
    assert json.loads((GRADES / "gradescope/01-toy/s1.json").read_bytes())["score"] == 8


def test_a_question_that_most_were_never_asked_costs_them_nothing():
    edit(MASTER, "centre", "middle")
    assert run(download("a.zip", {"a.md": "s1"})) == {"s1": "5"}
    assert rows()["s1"]["max_score"] == "5"
    newer = master.read(Path(MASTER))
    run(
        download(
            "b.zip", {f"{one}.ipynb": text(solved(one, newer)).encode() for one in ("s2", "s3")}
        )
    )
    assert (results()["s2"], rows()["s1"]["max_score"]) == ("7", "7")
    assert "lacks “2. Centre”" in alerts("s1")


def test_the_exercises_of_the_first_release_hold_no_text_that_passes_for_an_answer():
    root = Path(__file__).parents[3]
    course = Course(root)
    with zipfile.ZipFile(root / "tests/course/exercises/version-1.zip") as handed_out:
        for name in handed_out.namelist():
            reading = course.read(handed_out.read(name), name)
            assert (f"{reading.exercise}.md", reading.elsewhere) == (name, "")
            assert not any(reading.answers.values())


def test_a_download_given_by_mistake_is_set_aside_and_later_files_still_count():
    run(download("a.zip", {"doejo_1_91_a.md": "s1"}), roster=ROSTER)
    wrong = {"doejo_1_92_a.ipynb": notebook("s1", centre=WRONG_CENTRE), "roeal_2_93_a.md": "s2"}
    assert run(download("b.zip", wrong))["s1"] == "5"
    decide("s1", "download")
    assert run("b.zip") == {"s1": "7", "s2": "no file", "s3": "no file"}
    assert run(download("c.zip", {"roeal_2_94_a.md": "s2"}))["s2"] == "7"


def test_a_notebook_of_the_first_release_earns_full_marks_among_newer_ones():
    edit(MASTER, "spread", "scatter")
    newer = master.read(Path(MASTER))
    write(
        "class/old.md", (Path(__file__).with_name("release-0.1") / "late" / OLD_FILE).read_bytes()
    )
    for student in "s2", "s3":
        write(f"class/{student}.ipynb", text(solved(student, newer)))
    assert run("class") == {"00736": "7", "s2": "7", "s3": "7"}
    assert "gets 1 for it" in alerts("00736")
    assert "is of release 0.1" in alerts("00736")
    assert "release 0.1" not in alerts("s2")


def test_a_project_has_no_score_until_it_is_marked():
    source = (Path(__file__).parents[3] / "solutions" / "project.md").read_bytes()
    project = master.read(write("solutions/project.md", source))
    run(download("a.zip", {"a.ipynb": text(solved("s1", project, essay="My table.")).encode()}))
    assert results("project") == {"s1": "awaiting marks"}
    with at_desk() as desk:
        for question in project.written:
            [answer] = desk.answers("project", question.name)["answers"]
            assert (answer["text"], answer["elsewhere"]) == ("My table.", "")
            sent = {"ticked": [line.name for line in question.rubric], "tab": "a", "count": 1}
            desk.save_mark(question.name, answer | sent | {"seen": 0})
    assert float(results("project")["s1"]) == sum(one.points for one in project.written)


def test_a_waiver_does_not_pass_unseen_to_a_later_file():
    write("course.toml", "[deadlines]\n1 = 2020-02-01T17:00:00\n[late]\npercent_per_day = 10\n")
    run(download("a.zip", {"a.ipynb": notebook("s1", centre=WRONG_CENTRE)}), handed_in="2020-02-02")
    decide("s1", "late", waive="")
    assert alerts("s1") == ""
    run(download("b.zip", {"b.md": "s1"}), handed_in="2020-03-01")
    assert "b.md came after your decision" in alerts("s1")


def test_grade_and_mark_take_turns_to_write_the_files():
    run(download("a.zip", {"a.md": "s1"}))
    with at_desk() as desk, desk.book.publishing():
        rival = sqlite3.connect(GRADES / LOCK, timeout=0)
        with closing(rival), pytest.raises(sqlite3.OperationalError, match="locked"):
            rival.execute("BEGIN EXCLUSIVE")
        desk.set_worth(TOY, "why", "why", "2")  # Saving does not wait.


def test_those_who_miss_a_question_that_has_changed_since_are_named(capsys):
    sent = {"a.md": "s1", "b.ipynb": notebook("s2", pick="pick = 'a2'", centre=WRONG_CENTRE)}
    run(download("a.zip", sent))
    assert "has changed" not in capsys.readouterr().out
    edit(MASTER, "## 3. Pick", "## 3. Pick\n\nThe options are in another order.")
    run()
    [line] = [line for line in capsys.readouterr().out.splitlines() if "has changed" in line]
    assert line == "  “3. Pick” has changed since these got it, and missed it: s2."
