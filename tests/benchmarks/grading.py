"""Grading a class, beside nbgrader on the same answers and the same checks. Times are by the wall.

    uv run --isolated --group benchmark python tests/benchmarks/grading.py --students 200

nbgrader adds its own panels to JupyterLab, hence `--isolated`.
"""

import argparse
import os
import random
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell, new_notebook

from coursekit.course.exercises import generate, master
from coursekit.course.exercises.markers import CODE, split
from tests.course.exercises.classroom import hand_in, solved, table

ROOT = Path(__file__).parents[2]
KEYS = "from coursekit.course.exercises import keys"
ONE_THREAD = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


def answers_of(exercise, student):
    """Four answers in five are right, and the rest are catalogued mistakes."""
    rng = random.Random(student)
    return {
        problem.name: problem.solution if rng.random() < 0.8 else rng.choice(problem.mistakes)[2]
        for problem in exercise.problems
    }


def for_nbgrader(exercise, student, answers):
    """The same notebook, with each check as an autograded test cell that runs in the kernel."""

    def cell(source, name, **role):
        fields = {"grade": False, "solution": False, "locked": False, "schema_version": 3}
        return new_code_cell(source, metadata={"nbgrader": fields | role | {"grade_id": name}})

    preamble = exercise.preamble.replace('STUDENT_ID = ""', f'STUDENT_ID = "{student}"')
    cells = [new_code_cell(f"{preamble}VERSION = 2"), new_code_cell(exercise.shared)]
    for step in exercise.steps:
        if isinstance(step, str):
            cells.append(new_code_cell(step))
            continue
        test = f"{step.check}\nassert check({step.name}, data, np.random.default_rng(1)) is None"
        if not step.check:
            right = split(step.solution, CODE, "SOLUTION")[1][0]
            same = f"given == {step.name}"
            if parts := step.question(hidden=True).parts:
                found, wanted = (
                    f"keys.apart(given, {parts})",
                    f"keys.recorded({step.name}, {parts})",
                )
                same = f"all(keys.right_parts({found}, {wanted}, {parts}))"
            test = f"{KEYS}\ngiven = {step.name}\n{right}\nassert {same}"
        cells.append(cell(answers[step.name], step.name, solution=True))
        cells.append(cell(test, f"test_{step.name}", grade=True, points=step.settings["points"]))
    return new_notebook(cells=cells, metadata={"kernelspec": generate.METADATA["kernelspec"]})


def timed(*commands):
    """Seconds until all of these `(folder, arguments)` have finished, run side by side."""
    started, quiet = time.perf_counter(), subprocess.DEVNULL
    running = [
        subprocess.Popen(
            [sys.executable, "-m", *words], cwd=folder, env=ONE_THREAD, stdout=quiet, stderr=quiet
        )
        for folder, words in commands
    ]
    if {process.wait() for process in running} != {0}:
        sys.exit(f"One of these failed: {commands}")
    return time.perf_counter() - started


def with_coursekit(exercise, students, folder):
    for student in students:
        notebook = solved(student, exercise, **answers_of(exercise, student))
        hand_in(folder / "class" / f"{student}.ipynb", notebook)
    seconds = timed(
        (ROOT, ["coursekit.course", "grade", folder / "class", "--out", folder / "out"])
    )
    return seconds, sum(float(row["score"]) for row in table(folder / "out/grades.csv").values())


def with_nbgrader(exercise, students, folder, copies):
    """`nbgrader autograde` takes one notebook at a time, so to use two cores it is run twice."""
    courses = [folder / f"nbgrader-{copies}-{copy}" for copy in range(copies)]
    solutions = {problem.name: problem.solution for problem in exercise.problems}
    for copy, course in enumerate(courses):
        files = {course / "source": for_nbgrader(exercise, "", solutions)}
        for student in students[copy::copies]:
            notebook = for_nbgrader(exercise, student, answers_of(exercise, student))
            files[course / "submitted" / student] = notebook
        for parent, notebook in files.items():
            (parent / "ex").mkdir(parents=True)
            nbformat.write(notebook, parent / "ex" / "ex.ipynb")
        timed((course, ["nbgrader", "generate_assignment", "ex"]))
    seconds = timed(*((course, ["nbgrader", "autograde", "ex"]) for course in courses))
    points = 0
    for course in courses:
        with closing(sqlite3.connect(course / "gradebook.db")) as gradebook:
            points += gradebook.execute("select sum(auto_score) from grade").fetchone()[0]
    return seconds, points


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=200)
    parser.add_argument("--peer-students", type=int, help="fewer for nbgrader, to save time")
    parser.add_argument("--exercise", default="07-bootstrap")
    options = parser.parse_args()
    exercise = master.read(ROOT / "solutions" / f"{options.exercise}.md")
    students = [f"s{1000 + number}" for number in range(options.students)]

    def row(name, count, seconds, points):
        print(f"| {name} | {count} | {seconds:.1f} | {60 * count / seconds:.0f} | {points:g} |")
        return count / seconds

    print("| grader | notebooks | seconds | a minute | points given |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        ours = row("coursekit", len(students), *with_coursekit(exercise, students, Path(folder)))
        if not find_spec("nbgrader"):
            print(f"\nnbgrader is not installed.\n{__doc__}")
            return
        few = students[: options.peer_students]
        peers = [
            row(name, len(few), *with_nbgrader(exercise, few, Path(folder), copies))
            for name, copies in [("nbgrader", 1), ("nbgrader, two at once", 2)]
        ]
    print(
        f"\n{ours / peers[0]:.1f} times nbgrader's throughput; {ours / peers[1]:.1f} times two's."
    )


if __name__ == "__main__":
    main()
