"""The autograder's zip, run as root in the folders that Gradescope's specification describes."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from coursekit.course.cli import main
from coursekit.course.grading import gradescope, sandbox
from tests.conftest import needed
from tests.course.exercises.classroom import with_table
from tests.course.grading.office import WRONG_CENTRE, add_second_exercise, notebook, write

METADATA = {
    "id": 123456,
    "created_at": "2027-02-01T14:22:32.365935-08:00",
    "assignment": {"due_date": "2027-02-01T23:00:00.000000-08:00", "late_due_date": None},
    "submission_method": "upload",
    "users": [{"email": "jo@example.org", "id": 1234, "name": "Jo Doe"}],
    "previous_submissions": [],
}
OLD_COPY = next(Path(__file__).parent.glob("release-0.1/late/*")).read_bytes()
TEAMMATE = {"email": "al@example.org", "id": 1235, "name": "Al Roe"}
# The answer is right only if all of these are refused.
REFUSED = """
import os
for path, mode in [
    ("/autograder/source/course/solutions/01-toy.md", "r"),
    ("/autograder/source/course/assignment.json", "r"),
    ("/autograder/results/results.json", "a"),
    ("/autograder/results/other.json", "w"),
]:
    try:
        open(path, mode)
    except PermissionError:
        continue
    raise AssertionError(path)
assert os.getuid() and 0 not in [os.getgid(), *os.getgroups()]
open("scratch", "w").close()
open("heights.csv").close()
centre = heights.mean()"""


@pytest.fixture
def home(course):
    """/autograder, as it is once the image is built."""
    add_second_exercise()
    with_table(course)
    write("course.toml", "[late]\npercent_per_day = 10\n")
    write("roster.csv", "id,name,email\ns1,Jo Doe,jo@example.org\ns2,Al Roe,al@example.org\n")
    assert main(["autograder", "1", "--roster", "roster.csv"]) == 0
    home = course / "autograder"
    with zipfile.ZipFile("grades/autograder-01-toy.zip") as archive:
        archive.extractall(home / "source")
        for script in "setup.sh", "run_autograder":
            assert archive.getinfo(script).external_attr >> 16 & 0o111
            assert archive.read(script).startswith(b"#!") and b"\r" not in archive.read(script)
    write(home / "run_autograder", (home / "source/run_autograder").read_bytes()).chmod(0o755)
    (home / "results").mkdir()
    return home


def submit(home, files, **metadata):
    for path in (home / "submission").glob("*"):
        path.unlink()
    for name, content in files.items():
        write(home / "submission" / name, content)
    write(home / "submission_metadata.json", json.dumps(METADATA | metadata))


def outcome(home):
    return json.loads((home / "results/results.json").read_bytes())


def test_students_code_reaches_neither_solutions_nor_results(home, bubblewrap):
    needed(os.getuid() == 0, "Gradescope runs an autograder as root")
    # bubblewrap only lays out the image here. The autograder keeps root's rights within it.
    image = [bubblewrap, "--die-with-parent", "--proc", "/proc", "--dev", "/dev"]
    image += ["--perms", "1777", "--tmpfs", "/tmp"]
    for path in sorted(sandbox._needed()):
        for parent in reversed(path.parents[:-1]):
            image += ["--dir", parent]
        image += ["--ro-bind", path, path]
    python = write("python", f'#!/bin/sh\nexec "{sys.executable}" "$@"\n').resolve()
    python.chmod(0o755)
    image += ["--ro-bind", python, "/opt/coursekit/bin/python", "--bind", home, "/autograder"]
    image += ["--chdir", "/autograder", "/autograder/run_autograder"]
    submit(home, {"ex.ipynb": notebook("s1", centre=REFUSED)})
    subprocess.run(image, check=True)
    assert outcome(home)["score"] == 7, outcome(home)

    (home / "submission_metadata.json").unlink()
    assert subprocess.run(image, capture_output=True).returncode
    assert "The autograder failed" in outcome(home)["output"]


def test_every_submission_gets_results(home, start, monkeypatch):
    monkeypatch.setattr(gradescope, "_as_nobody", start)

    def graded(files, **metadata):
        submit(home, files, **metadata)
        gradescope.run(home)
        return outcome(home)

    wrong = notebook("s1", centre=WRONG_CENTRE)
    for files, words in [
        ({"a.ipynb": add_second_exercise()("s1")}, "It is 02-more"),
        ({"a.ipynb": notebook("s2")}, "s2, is not yours"),
        ({"a.ipynb": notebook("")}, "Type your ID"),
        ({"a.ipynb": notebook("s1", seed=5)}, "Its SEED is 5"),
        ({"a.md": OLD_COPY}, "a copy of release 0.1"),
        ({"a.py": "print(1)"}, "a Python script"),
        ({"a.ipynb": notebook("s1"), "b.ipynb": wrong}, "several"),
    ]:
        results = graded(files)
        assert (results["score"], results["tests"]) == (0, [])
        assert words in results["output"]

    results = graded({"a.ipynb": wrong})
    assert [(one["score"], one["max_score"]) for one in results["tests"]] == [
        (1, 1),
        (0, 2),
        (4, 4),
    ]
    assert {one["visibility"] for one in results["tests"]} == {"after_published"}
    assert graded({"a.ipynb": notebook("s2")}, users=[*METADATA["users"], TEAMMATE])["score"] == 7
    late = graded({"a.ipynb": notebook("s1")}, created_at="2027-02-02T23:30:00.000000-08:00")
    assert late["score"] == pytest.approx(5.6)


def test_copies_of_release_0_1_are_graded_if_the_instructor_says_so(course, start, monkeypatch):
    monkeypatch.setattr(gradescope, "_as_nobody", start)
    assert main(["autograder", "1", "--old-copies", "--out", "a.zip"]) == 0
    shutil.unpack_archive("a.zip", course / "autograder/source")
    submit(course / "autograder", {"a.md": OLD_COPY})
    gradescope.run(course / "autograder")
    assert outcome(course / "autograder")["score"] == 7
