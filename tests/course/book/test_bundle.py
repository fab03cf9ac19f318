"""An instructor's path: edit a master, build, release an edition; then a student starts from it."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from coursekit.course.cli import main

CLONE = Path(__file__).parents[3]
SOLUTION = "total = sum(value for value in values if value is not None) / len(values)"
QUESTION = f"""\
```{{code-cell}} ipython3
---
question: mean
kind: write
points: 1
---
def mean(values):
    ### BEGIN SOLUTION
    {SOLUTION}
    return total
    ### END SOLUTION
```

```{{code-cell}} ipython3
---
tags: [check]
---
def check(answer, data, rng):
    if answer([1, 3]) != 2:
        return "wrong"
```

<!-- BEGIN SOLUTION -->
Share the sum out equally.

```python
# Alternative
def mean(values):
    return sum(values) / len(values)
```

```python
# Mistake wrong: Add, then divide.
def mean(values):
    return 0
```

```python
# Examples
mean([1, 2])
```
<!-- END SOLUTION -->"""
CHECKS = """\
```{code-cell} ipython3
---
tags: [checks]
---
def make_data(rng):
    return {}


data = make_data(None)
```"""


@pytest.fixture
def clone(course, myst):
    """The toy course, with one master and the real library, cut down to one chapter."""
    for name in "coursekit", "data":
        shutil.copytree(CLONE / name, course / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in "pyproject.toml", "README.md":
        shutil.copy(CLONE / name, course)
    (course / "course.toml").write_bytes(b"chapters = [2]")
    (course / "solutions").mkdir()
    master = myst("# Exercise", 'STUDENT_ID = ""\nSEED = 2027', CHECKS, "## 1. Mean", QUESTION)
    for name in "01-means.md", "02-tables.md":
        (course / "solutions" / name).write_text(master, encoding="utf-8")
    return course


def edit(path, old, new):
    path.write_bytes(path.read_bytes().replace(old.encode(), new.encode()))


def test_a_build_refreshes_the_exercises_but_keeps_the_courses_own_seed(clone):
    assert main(["build", "--only", "exercises"]) == 0
    edit(clone / "solutions/02-tables.md", "1. Mean", "1. Average")
    assert main(["build", "--only", "exercises", "--seed", "5"]) == 0
    for folder, seed in [("exercises", b"2027"), ("build/exercises", b"5")]:
        text = (clone / folder / "02-tables.md").read_bytes()
        assert b"1. Average" in text
        assert b"SEED = " + seed + b"\n" in text


def test_a_student_gets_the_edition_that_was_released(clone, tmp_path):
    (clone / "data/fraudidx.csv").write_bytes(b"private")
    assert main(["release", "--seed", "5"]) == 0
    shutil.unpack_archive(clone / "dist/course-5.zip", tmp_path)
    bundle = tmp_path / "course-5"
    (wheel,) = bundle.glob("*.whl")
    assert wheel.name in (bundle / "pyproject.toml").read_text(encoding="utf-8")
    assert b"in edition 5" in (bundle / "site/02-tables.html").read_bytes()
    with zipfile.ZipFile(wheel) as archive:
        assert not [name for name in archive.namelist() if "fraudidx" in name]
        archive.extractall(tmp_path / "installed")
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "installed")}
    command = [sys.executable, "-m", "coursekit.course", "start"]
    subprocess.run(command, cwd=bundle, env=environment, check=True)
    for folder in "chapters", "exercises":
        (notebook,) = (bundle / "coursework" / folder).glob("*.md")
        assert b"SEED = 5\n" in notebook.read_bytes()


def test_a_solution_quoted_in_a_chapter_stops_the_release(clone, capsys):
    edit(clone / "chapters/02-tables.md", "## A table", f"```\n{SOLUTION}\nreturn total\n```")
    assert main(["release"]) == 1
    error = capsys.readouterr().err
    assert ".whl/coursekit/material/chapters/02-tables.md quotes solutions/" in error
    assert "02-tables.html quotes solutions/" in error
    assert not (clone / "dist").exists()


def test_the_real_fraud_table_reaches_the_build_but_not_the_bundle(clone, fraud_file, capsys):
    code = """import coursekit as ck
try:
    print("real", ck.datasets.load("fraud").shape)
except ck.datasets.Unavailable:
    print("stand" + "-in")
"""
    edit(clone / "chapters/02-tables.md", "SEED = 2027\n", code + "SEED = 2027\n")
    assert main(["build", "--only", "notebooks"]) == main(["release"]) == 0
    assert b"real (33236, 2)" in (clone / "build/notebooks/02-tables.ipynb").read_bytes()
    assert b"stand-in" in (clone / "dist/course-2027/site/02-tables.ipynb").read_bytes()
    (clone / "data/mine.txt").write_bytes(fraud_file.read_bytes()[:300])
    assert main(["release"]) == 1
    assert "mine.txt holds rows of the fraud table" in capsys.readouterr().err


def test_solutions_are_released_as_far_as_asked_and_no_further(clone, capsys):
    (clone / "course.toml").write_bytes(b"")
    later = clone / "solutions/02-tables.md"
    assert main(["release", "--through", "1", "--solutions-through", "2"]) == 1
    assert "--solutions-through 2 is not a chapter of this release" in capsys.readouterr().err
    assert main(["release", "--solutions-through", "1"]) == 1  # Both masters have one solution.
    assert "solutions/01-means.md quotes solutions/02-tables.md" in capsys.readouterr().err
    edit(later, SOLUTION, "total = sum(values) * len(values) ** -1")
    edit(later, "sum(values) / len(values)", "1 / len(values) * sum(values)")
    assert main(["release", "--through", "1", "--solutions-through", "1"]) == 0
    with zipfile.ZipFile(next(clone.glob("dist/course-2027/*.whl"))) as wheel:
        names = [name for name in wheel.namelist() if "material/" in name and "/0" in name]
        chapter = wheel.read("coursekit/material/chapters/01-means.md")
    assert b"come in chapter 2." in chapter and b"](appendix/references.md#" in chapter
    folders = "chapters", "exercises", "solutions"
    assert sorted(names) == [f"coursekit/material/{folder}/01-means.md" for folder in folders]


def test_an_exam_goes_out_alone_and_its_questions_stay_out_of_the_bundle(clone, capsys):
    question = "Average these values, and say nothing of it to anybody until the exam is over."
    (clone / "solutions/exams").mkdir()
    shutil.copy(clone / "solutions/01-means.md", exam := clone / "solutions/exams/final.md")
    edit(exam, "## 1. Mean", f"## 1. Mean\n\n{question} Thank you.")
    assert main(["release", "--exam", "finals"]) == 1
    assert "It holds: final." in capsys.readouterr().err
    assert main(["release", "--exam", "final"]) == 0
    assert question in (clone / "dist/final.md").read_text(encoding="utf-8")
    edit(clone / "chapters/02-tables.md", "## A table", f"{question} Thank you.")
    assert main(["release"]) == 1
    assert "quotes solutions/exams/final.md" in capsys.readouterr().err


def test_a_table_goes_out_with_the_chapter_or_the_master_that_names_it(clone, capsys):
    (clone / "course.toml").write_bytes(b"")
    (clone / "solutions/exams").mkdir()
    shutil.copy(clone / "solutions/01-means.md", clone / "solutions/exams/final.md")
    for notebook, table in [
        ("chapters/01-means.md", "one.csv"),
        ("chapters/02-tables.md", "two.csv"),
        ("solutions/01-means.md", "first.csv"),
        ("solutions/02-tables.md", "second.csv"),
        ("solutions/exams/final.md", "paper.csv"),
    ]:
        (clone / notebook).with_name(table).write_bytes(b"x\n1\n")
        edit(clone / notebook, "SEED = 2027\n", f"SEED = 2027\nopen('{table}').close()\n")
    (clone / "solutions/key.csv").write_bytes(b"x\n1\n")
    assert main(["release", "--through", "1"]) == main(["release", "--exam", "final"]) == 0
    with zipfile.ZipFile(next(clone.glob("dist/course-2027/*.whl"))) as wheel:
        names = [name.partition("material/")[2] for name in wheel.namelist()]
    assert {name for name in names if ".csv" in name} == {"chapters/one.csv", "exercises/first.csv"}
    loose = {path.relative_to(clone / "dist").as_posix() for path in clone.glob("dist/**/*.csv")}
    assert loose == {"course-2027/site/one.csv", "paper.csv"}
    edit(clone / "chapters/01-means.md", "'one.csv'", "'../solutions/key.csv'")
    assert main(["release"]) == 1
    assert "key.csv, which students would not get" in capsys.readouterr().err
