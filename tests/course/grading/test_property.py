"""Random terms: whatever is done in whatever order, and wherever it is killed, decisions hold."""

import itertools
import os
import random
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from coursekit.course.grading.course import Course
from coursekit.course.grading.gradebook import Gradebook
from coursekit.course.grading.records import Result
from tests.course.exercises.classroom import table
from tests.course.grading import office
from tests.course.grading.office import GRADES, WRONG_CENTRE, download, notebook, run, write

MASTER, SHEET = Path("solutions/01-toy.md"), "written/01-toy.csv"
EMAILS = [f"student{number}@example.org" for number in range(3)]
ESSAYS, CENTRES = ["One thought.", "Another."], ["centre = heights.mean()", WRONG_CENTRE]


def marked_by_eye(course, content, reading, start, seconds):
    """Stands in for running the notebook, so that hundreds of steps take seconds."""
    verdicts = {name: ["right", "", ""] for name in reading.code}
    verdicts["centre"][0] = "wrong" if reading.code["centre"] == WRONG_CENTRE else "right"
    return Result(course.checks[reading.exercise], seconds, verdicts, [], [])


def killed(action, after):
    """Do it in a copy of this process, which dies without tidying up at its `after`th write."""
    if child := os.fork():
        return os.waitpid(child, 0)
    count, connect, replace = itertools.count(), sqlite3.connect, Path.replace

    def step(statement="INSERT"):
        if statement.startswith(("INSERT", "COMMIT")) and next(count) == after:
            os._exit(9)

    def traced(*args, **kwargs):
        connection = connect(*args, **kwargs)
        connection.execute("PRAGMA cache_size = 1")  # so that half a transaction reaches the file
        connection.set_trace_callback(step)
        return connection

    try:
        sqlite3.connect, Path.replace = traced, lambda *paths: step() or replace(*paths)
        action()
    finally:
        os._exit(0)


class Simulation:
    """Each method plans one step, and notes in plain dictionaries what must be true after it."""

    def __init__(self, rng):
        self.rng, self.serial, self.downloads = rng, itertools.count(1), []
        self.shown = dict(zip(EMAILS, EMAILS, strict=True))
        self.work, self.written, self.credit, self.excused = {}, {}, {}, set()

    def hand_in(self, emails=None):
        serial, files = next(self.serial), {}
        for email in emails or self.rng.sample(EMAILS, self.rng.randint(1, 3)):
            essay, centre = self.work[email] = self.rng.choice(ESSAYS), self.rng.choice(CENTRES)
            user = EMAILS.index(email)
            name = f"name_{user}_{serial}{user}_ex.ipynb"
            files[name] = notebook(email, essay=essay, centre=centre)
        self.downloads.append(files)
        return self.regrade(files)

    def regrade(self, files=None):
        name = self.rng.choice(["submissions.zip", "submissions (1).zip"])
        source = download(name, files or self.rng.choice(self.downloads), self.rng.randint(1, 28))
        return lambda: run(source)

    def reword(self):
        old = self.rng.choice(["## 4. Why", "Says why", "Says it", "That is a total"])
        office.edit(MASTER, old, f"{old} {next(self.serial)}")
        return run

    def add_roster(self):
        serial = next(self.serial)
        listed = (
            self.shown.keys() if self.shown[EMAILS[0]] == EMAILS[0] else self.rng.sample(EMAILS, 2)
        )
        self.shown |= {email: f"r{serial}-{EMAILS.index(email)}" for email in list(listed)}
        roster = "".join(f"{self.shown[email]},{email}\n" for email in listed)
        return lambda: run(roster=f"student id,email\n{roster}")

    def tick(self):
        email, places = self.rng.choice(EMAILS), self.rng.choice([(), (0,), (1,), (0, 1)])
        comment = f"Comment {next(self.serial)}"
        self.written[email, self.work[email][0]] = sum(place + 1 for place in places), comment
        return lambda: office.tick(self.shown[email], *places, comment=comment)

    def type_in_the_sheet(self):
        email, mark = self.rng.choice(EMAILS), self.rng.choice([0.5, 1.5, 2.5])
        comment = f"Comment {next(self.serial)}"
        self.written[email, self.work[email][0]] = mark, comment
        office.enter(SHEET, self.shown[email], mark=mark, comment=comment)
        return run

    def give_credit(self):
        email, mark = self.rng.choice(EMAILS), self.rng.choice(["0.5", "1", "1.5"])
        self.credit[email, self.work[email][1]] = mark
        return lambda: office.decide(self.shown[email], "mark", question="centre", mark=mark)

    def excuse(self):
        email = self.rng.choice(EMAILS)
        self.excused ^= {email}
        undo = {} if email in self.excused else {"withdraw": ""}
        return lambda: office.decide(self.shown[email], "excuse", **undo)

    def check(self):
        grades, sheet = office.rows(), table(GRADES / SHEET)
        assert grades.keys() == set(self.shown.values())
        for email, (essay, centre) in self.work.items():
            row, answer = grades[self.shown[email]], sheet[self.shown[email]]
            mark, comment = self.written.get((email, essay), (None, ""))
            assert (answer["answer"], answer["comment"]) == (essay, comment)
            assert answer["mark"] == ("" if mark is None else f"{mark:g}")
            automatic = "0" if centre == WRONG_CENTRE else "2"
            assert row["centre"] == self.credit.get((email, centre), automatic)
            assert (row["status"] == "excused") == (email in self.excused)


def history():
    with closing(Gradebook(GRADES)) as book:
        return book.decisions()


@pytest.mark.skipif(not hasattr(os, "fork"), reason="A killed run is made by forking")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("seed", range(int(os.environ.get("COURSEKIT_TERMS", 4))))
def test_no_decision_is_ever_lost(course, monkeypatch, seed):
    monkeypatch.setattr(Course, "mark", marked_by_eye)
    monkeypatch.setattr("coursekit.course.grading.command.confinement", lambda private: [])
    write("course.toml", "")
    term = Simulation(rng := random.Random(seed))
    term.hand_in(EMAILS)()
    steps = [term.hand_in, term.regrade, term.reword, term.add_roster, term.tick]
    steps += [term.type_in_the_sheet, term.give_credit, term.excuse]
    for _ in range(20):
        before, action = history(), rng.choice(steps)()
        if rng.random() < 0.4:
            killed(action, after=rng.randrange(rng.choice([3, 20])))
            assert history()[: len(before)] == before
        action()  # after a kill, the instructor does it again
        assert history()[: len(before)] == before
        term.check()
