"""An instructor's path: edit a master, build, release an edition; then a student starts from it."""

import contextlib
import json
import os
import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import pytest

from coursekit.course.cli import main
from coursekit.course.kernel import private_channels

CLONE = Path(__file__).parents[3]
SOLUTION = "total = sum(value for value in values if value is not None) / len(values)"
RUN_NOTEBOOK = """
import json, sys, nbclient, nbformat
from jupyter_client import AsyncKernelManager, kernelspec
this_python = kernelspec.KernelSpecManager(kernel_dirs=[])
manager = AsyncKernelManager(kernel_spec_manager=this_python, **json.loads(sys.argv[2]))
client = nbclient.NotebookClient(nbformat.read(sys.argv[1], 4), manager, coalesce_streams=True)
print(client.execute(cleanup_kc=True).cells[-1].outputs[0].text)
"""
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


@contextlib.contextmanager
def served(folder):
    """The folder on a loopback server: its address, and the list of paths that it was asked for."""
    asked = []

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            asked.append(self.path)

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", asked
        server.shutdown()


def bare_python(folder):
    """A Python with neither pip nor coursekit, which borrows this one's other libraries."""
    venv.create(folder / "python", symlinks=os.name == "posix")
    libraries = Path(sysconfig.get_path("purelib"))
    for entry in libraries.iterdir():
        if "coursekit" not in entry.name and not entry.name.startswith("pip"):
            link = folder / "borrowed" / entry.name
            link.parent.mkdir(exist_ok=True)
            link.symlink_to(entry)
    paths = sysconfig.get_paths("venv", {"base": folder / "python"})
    Path(paths["purelib"], "borrowed.pth").write_text(str(folder / "borrowed"), encoding="utf-8")
    return Path(paths["scripts"], "python")


@pytest.mark.skipif(os.name != "posix", reason="Making links takes a special right on Windows")
def test_a_downloaded_notebook_installs_its_edition_from_the_site(clone, tmp_path):
    def publish(seed):
        assert main(["build", "--only", "site", "--seed", seed]) == 0
        return shutil.copy(clone / "build/site/02-tables.ipynb", downloads / f"{seed}.ipynb")

    def run(notebook):
        """What its last cell prints, in a bare kernel whose index is the loopback server."""
        asked.clear()
        pip = {"PIP_INDEX_URL": f"{address}/index", "PIP_DISABLE_PIP_VERSION_CHECK": "1"}
        variables = {name: value for name, value in os.environ.items() if name[:4] != "PIP_"}
        variables |= pip | {"PIP_CONFIG_FILE": os.devnull, "PIP_NO_CACHE_DIR": "1"}
        with private_channels() as channels:
            command = [python, "-c", RUN_NOTEBOOK, notebook, json.dumps(channels)]
            printed = subprocess.check_output(command, cwd=downloads, env=variables, text=True)
        return printed.strip().splitlines()[-1].split()

    (downloads := tmp_path / "downloads").mkdir()
    python = bare_python(tmp_path)
    (clone / "chapters/our rows.csv").write_bytes(b"x\n1\n2\n")
    last = "import importlib.metadata, coursekit as ck\nrows = ck.read_table('our rows.csv')\n"
    last += "print(importlib.metadata.version('coursekit'), rows.x.sum())"
    edit(clone / "chapters/02-tables.md", 'print("<i>printed</i> in edition", SEED)', last)
    with served(clone / "build") as (address, asked):
        (clone / "course.toml").write_text(f"chapters = [2]\naddress = '{address}/site'", "utf-8")
        first = publish("5")
        version, total = run(first)
        assert "+edition.5." in version and total == "3"
        assert [Path(path).suffix for path in asked] == [".txt", ".whl", ".csv"]
        assert run(first) == [version, "3"] and not asked
        assert "+edition.6." in run(publish("6"))[0]
        assert all(path.startswith("/site/") for path in asked)


def test_the_sites_wheel_never_holds_a_worked_solution(clone):
    (clone / "solutions/01-means.md").unlink()
    (clone / "course.toml").write_bytes(b"chapters = [2]\naddress = 'http://127.0.0.1/'")
    assert main(["release", "--solutions-through", "2"]) == 0
    for folder, has_solutions in [("", True), ("site", False)]:
        with zipfile.ZipFile(next((clone / "dist/course-2027" / folder).glob("*.whl"))) as wheel:
            assert any("/solutions/" in name for name in wheel.namelist()) == has_solutions
