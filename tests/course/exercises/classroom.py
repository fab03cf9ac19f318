"""Made-up submissions. The toy's questions are worth 1, 2 and 4, so a score says it all."""

import csv
import shutil
from pathlib import Path

import jupytext
from nbformat.v4 import new_code_cell

from coursekit.course.exercises import generate, master

TOY_FILE = Path(__file__).with_name("01-toy.md")
TOY = master.read(TOY_FILE)
SOLUTIONS = {problem.name: problem.solution for problem in TOY.problems}


def solved(student, exercise=TOY, seed=2027, essay="", **answers):
    """A notebook with the solutions, except where another cell, or a list of them, is given."""
    notebook = generate.notebook(exercise, seed)
    stubs = {
        problem.stub: answers.get(problem.name, problem.solution) for problem in exercise.problems
    }
    cells = []
    for cell in notebook.cells:
        if cell.source in stubs:
            answer = stubs[cell.source]
            cells += map(new_code_cell, answer if isinstance(answer, list) else [answer])
        else:
            cell.source = cell.source.replace('STUDENT_ID = ""', f'STUDENT_ID = "{student}"')
            cell.source = cell.source.replace("*Write here.*", essay or "*Write here.*")
            cells.append(cell)
    notebook.cells = cells
    return notebook


def blank(student, exercise=TOY):
    return solved(
        student, exercise, **{problem.name: problem.stub for problem in exercise.problems}
    )


def text(notebook, suffix=".ipynb"):
    return jupytext.writes(notebook, "md:myst" if suffix == ".md" else "ipynb")


def hand_in(path, notebook):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text(notebook, path.suffix), encoding="utf-8")
    return path


def write_heights(path, first=170):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(["cm", str(first), *map(str, range(150, 200))]), encoding="utf-8")


def with_table(root, *edits, table="heights.csv"):
    """The toy's master, rewritten to draw each student's heights from a table beside it."""
    (root / "solutions").mkdir(exist_ok=True)
    write_heights(root / "solutions" / table)
    source = TOY.source
    for old, new in [
        ("import match, personal_rng", "import match, personal_rng\nimport pandas as pd"),
        (".normal(170, 8, size=30)", f'.choice(pd.read_csv("{table}")["cm"], 30)'),
        ('heights = data["heights"]', f'open("{table}").close()\nheights = data["heights"]'),
        *edits,
    ]:
        assert old in source
        source = source.replace(old, new)
    (path := root / "solutions" / TOY_FILE.name).write_text(source, encoding="utf-8")
    return master.read(path)


def toy_course(root):
    (root / "solutions").mkdir()
    shutil.copy(TOY_FILE, root / "solutions")
    return root


def table(path, key="student"):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return {row[key]: row for row in csv.DictReader(file)}
