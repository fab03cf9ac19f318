"""An instructor at work on the toy course, in the current folder."""

import csv
import zipfile
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path

from coursekit.course.exercises import master
from coursekit.course.grading.command import grade
from coursekit.course.grading.course import Course
from coursekit.course.grading.desk import Desk
from coursekit.course.grading.gradebook import Gradebook
from tests.course.exercises.classroom import TOY_FILE, solved, table, text

TOY, GRADES = "01-toy", Path("grades")
WRONG_CENTRE = "centre = heights.sum()"


@cache
def notebook(student, suffix=".ipynb", **answers):
    return text(solved(student, **answers), suffix).encode()


def download(name, files, day=1):
    """A zip that holds, under each name, a notebook with that ID or those bytes."""
    with zipfile.ZipFile(name, "w") as archive:
        for path, content in files.items():
            suffix = ".md" if path.endswith(".md") else ".ipynb"
            content = notebook(content, suffix) if isinstance(content, str) else content
            archive.writestr(zipfile.ZipInfo(path, (2027, 1, day, 0, 0, 0)), content)
    return Path(name)


def write(name, content):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return Path(name)


def edit(name, old, new):
    before = Path(name).read_text(encoding="utf-8")
    assert old in before
    write(name, before.replace(old, new))


def add_second_exercise():
    """Another master, and the means to make its notebooks."""
    source = TOY_FILE.read_text(encoding="utf-8").replace("Exercise 1: A toy", "Exercise 2: More")
    second = master.read(write("solutions/02-more.md", source))
    return lambda student, **answers: text(solved(student, second, **answers)).encode()


def rows(exercise=TOY, folder=GRADES):
    with (folder / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
        return {one["student"]: one for one in csv.DictReader(file) if one["exercise"] == exercise}


def results(exercise=TOY):
    """Each student's score or, if they have no final one, their status."""
    return {
        student: row["score"] if row["status"] == "graded" else row["status"]
        for student, row in rows(exercise).items()
    }


def enter(sheet, student, /, delimiter=",", **cells):
    """Type into a sheet, and save it."""
    found = table(sheet := GRADES / sheet)
    found[student] |= cells
    with sheet.open("w", encoding="utf-8", newline="") as file:
        columns = list(dict.fromkeys(name for row in found.values() for name in row))
        writer = csv.DictWriter(file, columns, delimiter=delimiter)
        writer.writeheader()
        writer.writerows(found.values())
    return sheet


@contextmanager
def at_desk():
    with closing(Gradebook(GRADES)) as book:
        desk = Desk(book, Course(Path.cwd()))
        yield desk
        desk.publish()


def grade_of(desk, student, exercise=TOY):
    return next(one for one in desk.term().grades(exercise) if one.person.id == student)


def decide(student, kind, exercise=TOY, path=None, **fields):
    """Send a form of the student's page, about their newest file or the one at `path`."""
    with at_desk() as desk:
        files = [one for one in grade_of(desk, student, exercise).files if path in (None, one.path)]
        form = {"kind": kind, "exercise": exercise, "student": student}
        form |= {"seen": str(desk.term().revision), "file": str(files[-1].id) if files else ""}
        desk.decide(form | fields)


def tick(student, *places, comment="", exercise=TOY):
    """Mark the written answer by the lines of its rubric, counted from 0."""
    with at_desk() as desk:
        rubric = desk.answers(exercise, "why")["rubric"]
        sent = {"file": grade_of(desk, student, exercise).file.id, "typed": "", "comment": comment}
        sent |= {"ticked": [rubric[place]["name"] for place in places]}
        revision = desk.term().revision
        desk.save_mark("why", sent | {"seen": revision, "tab": "a", "count": revision + 1})


def alerts(student, exercise=TOY):
    with at_desk() as desk:
        return " ".join(grade_of(desk, student, exercise).alerts)


def feedback(student, exercise=TOY):
    return (GRADES / "feedback" / exercise / f"{student}.html").read_text(encoding="utf-8")


def run(*sources, roster=None, **options):
    """`coursekit grade`. A roster is given as its text."""
    rosters = [write("roster.csv", roster)] if roster else []
    assert grade(list(map(Path, sources)), rosters, **options) == 0
    return results()
