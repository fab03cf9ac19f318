"""`coursekit grade`: what it runs, what it refuses, and what it prints."""

import html
import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from coursekit.course import files
from coursekit.course.cli import main
from coursekit.course.exercises import leaks, master
from coursekit.course.grading.command import grade
from coursekit.course.grading.course import Course
from coursekit.errors import InputError
from tests.course.exercises.classroom import TOY, blank, hand_in, solved, table
from tests.course.grading.office import (
    GRADES,
    WRONG_CENTRE,
    alerts,
    decide,
    download,
    edit,
    feedback,
    notebook,
    run,
    tick,
    write,
)

ROOT = Path(__file__).parents[3]


def test_every_exercise_is_graded_in_full_when_solved_and_nil_when_blank(
    tmp_path, sandbox, monkeypatch
):
    monkeypatch.chdir(ROOT)
    masters = [one for one in master.read_all(ROOT / "solutions") if one.problems]
    for exercise in masters:
        hand_in(tmp_path / "class" / f"{exercise.name}.md", solved("s1", exercise))
        hand_in(tmp_path / "class" / f"{exercise.name}.ipynb", blank("s2", exercise))
    grade([tmp_path / "class"], [], tmp_path / "out", sandbox)
    rows = table(tmp_path / "out" / "grades.csv", key="file").values()
    assert len(rows) == 2 * len(masters)
    for row in rows:
        assert row["score"] == (row["max_score"] if row["student"] == "s1" else "0"), row["file"]
    for sheet in (tmp_path / "out" / "written").glob("*.csv"):
        assert {row["answer"] for row in table(sheet, "key").values()} == {""}, sheet.name


def test_a_rerun_resumes_and_marks_only_what_changed(office, monkeypatch):
    marked, real = [], Course.mark

    def mark(course, content, reading, *rest):
        marked.append(reading.typed)
        if marked == ["s1", "s2"]:
            raise KeyboardInterrupt
        return real(course, content, reading, *rest)

    monkeypatch.setattr(Course, "mark", mark)
    source = download("class.zip", {"s1.md": "s1", "s2.md": "s2"})
    with pytest.raises(KeyboardInterrupt):
        run(source)
    assert run(source) == run(source) == {"s1": "7", "s2": "7"}
    assert marked.count("s2") == 2

    source.unlink()
    edit("solutions/01-toy.md", 'pick = "b2"', 'pick = "b3"')
    assert run() == {"s1": "3", "s2": "3"}


def test_a_notebook_that_breaks_the_grader_does_not_hold_up_the_class(office, monkeypatch, capsys):
    real = Course.mark
    with monkeypatch.context() as patch:
        patch.setattr(Course, "mark", lambda *all: real(*all) if all[2].typed == "s1" else 1 / 0)
        assert run(download("a.zip", {"a.md": "s1", "b.md": "s2"})) == {"s1": "7", "s2": "not run"}
    assert "b.md could not be run" in capsys.readouterr().err
    assert run()["s2"] == "7"


def test_a_stop_is_shown_and_is_tried_again_under_a_longer_limit(office, capsys):
    endless = notebook("s1", centre="centre = 0\nwhile True: pass")
    assert run(download("a.zip", {"a.ipynb": endless}), seconds=1) == {"s1": "5"}
    assert "Stopped at a limit: s1." in capsys.readouterr().out
    assert "over 1 seconds" in alerts("s1")
    assert "Stopped at a limit" in (GRADES / "summary.html").read_text(encoding="utf-8")
    assert run(seconds=2) == run(seconds=1) == {"s1": "5"}
    assert "over 2 seconds" in alerts("s1") and "over 1 seconds" not in alerts("s1")


def test_each_notebook_is_marked_in_its_own_edition_unless_one_is_named(office):
    for student, seed in ("s1", 5), ("s2", 6), ("s3", 2027):
        write(f"class/{student}.md", notebook(student, ".md", seed=seed))
    edit("class/s2.md", "SEED = 6", "")
    edit(write("class/s4.md", notebook("s4", ".md")), "SEED = 2027", f"SEED = {2**32}")
    assert list(run("class").values()) == ["7", "7", "7", "wrong edition"]
    assert "Marked as edition 6" in feedback("s2")
    refused = ["wrong edition", "wrong edition", "7", "wrong edition"]
    assert list(run("class", seed=2027).values()) == list(run().values()) == refused
    decide("s1", "edition")
    assert run("class", seed=2027)["s1"] == "7"


def test_the_summary_and_the_terminal_give_the_same_figures(office, capsys):
    sent = {
        "a.md": notebook("s1", ".md", essay="One."),
        "b.md": notebook("s2", ".md", essay="Two."),
    }
    sent["c.md"] = notebook("s3", ".md", centre=WRONG_CENTRE)
    run(download("a.zip", sent), roster="id\ns1\ns2\ns3\ns4\n")
    tick("s1", 0, 1)
    capsys.readouterr()
    run()
    line = "2 graded, 1 awaiting marks, 1 no file. Mean 7.33 and median 7, of 10."
    assert f"01-toy: {line}\n" in capsys.readouterr().out
    assert line in html.unescape((GRADES / "summary.html").read_text(encoding="utf-8"))


def test_a_comment_that_quotes_a_solution_reaches_no_student(office, capsys):
    secret = " ".join(TOY.written[0].model_answer.split())
    run(download("a.zip", {"doe_1_9_a.md": notebook("s1", ".md", essay="Words.")}))
    tick("s1", 0, comment=secret)
    run()
    assert "Your comment to s1 on 01-toy quotes a solution" in capsys.readouterr().err
    given = [GRADES / name for name in ("gradescope", "canvas")]
    assert not leaks.quotations(given, [TOY])
    assert secret not in feedback("s1")


def test_a_sheet_that_a_spreadsheet_has_locked_holds_back_nothing_else(office, monkeypatch, capsys):
    run(download("a.zip", {"a.md": "s1"}))
    real = Path.replace

    def locked(draft, target):
        if target.name == "grades.csv":
            raise PermissionError(13, "Access is denied")
        return real(draft, target)

    monkeypatch.setattr(files.Path, "replace", locked)
    run(download("b.zip", {"b.md": "s2"}))
    assert "grades.csv cannot be replaced" in capsys.readouterr().err
    assert "7 of 7" in feedback("s2")


def test_the_options_of_the_first_release_still_work(office):
    write("class/a.md", notebook("s1", ".md"))
    write("roster.csv", "id,name\ns1,Jo\n")
    options = "--roster roster.csv --out marks --seed 2027 --time-limit 20"
    assert main(["grade", "class", *options.split()]) == 0
    for name in "summary.html", "written/01-toy.html", "written/01-toy.csv", "canvas.csv":
        assert Path("marks", name).is_file()
    assert Path("marks/gradescope/01-toy/s1.json").is_file()
    assert table(Path("marks/grades.csv"))["s1"]["score"] == "7"


def test_a_source_with_nothing_to_grade_is_an_error(office):
    with pytest.raises(InputError, match="There is no gradebook"):
        run()
    with pytest.raises(InputError, match="There is no folder"):
        run("class")
    write("class/a.py", "print(1)")
    with pytest.raises(InputError, match=r"holds no exercise.*a Python script"):
        run("class")


def test_nothing_in_a_gradebook_can_be_changed_and_a_later_format_is_refused(office):
    run(download("a.zip", {"a.md": "s1"}))
    with closing(sqlite3.connect(GRADES / "gradebook.sqlite")) as sql:
        with pytest.raises(sqlite3.IntegrityError, match="only added to"), sql:
            sql.execute("DELETE FROM files")
        sql.execute("PRAGMA user_version = 99")
    with pytest.raises(InputError, match="later release"):
        run()


def test_a_saved_result_is_still_fresh_in_another_process():
    script = (
        "import pathlib; from coursekit.course.grading.course import Course\n"
        "print(Course(pathlib.Path()).checks)"
    )
    other = os.environ | {"PYTHONHASHSEED": "1"}
    printed = subprocess.check_output(
        [sys.executable, "-c", script], cwd=ROOT, env=other, text=True
    )
    assert printed.strip() == str(Course(ROOT).checks)
