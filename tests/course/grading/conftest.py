from contextlib import closing
from types import SimpleNamespace

import pytest

from coursekit.course.exercises.process import spawned
from coursekit.course.grading import command, runner
from coursekit.course.grading.sandbox import Lane, confinement
from coursekit.errors import InputError
from tests.course.exercises.classroom import toy_course


@pytest.fixture(scope="session")
def sandbox():
    """Whether there is one. Tests of marking pass either way."""
    try:
        return bool(confinement([]))
    except InputError:
        return False


@pytest.fixture(scope="session")
def start(sandbox):
    """Starts a worker. One sandbox serves every test, since it takes seconds to warm up."""
    if not sandbox:
        yield spawned
        return
    with closing(Lane(confinement([]))) as lane:
        yield lane.start


@pytest.fixture
def course(tmp_path, monkeypatch):
    """The current folder, which holds a course of one small exercise."""
    monkeypatch.chdir(toy_course(tmp_path))
    return tmp_path


@pytest.fixture
def office(course, start, monkeypatch):
    """The same, with `grade` made quick by the shared sandbox."""
    monkeypatch.setattr(command, "confinement", lambda private: ["shared"])
    monkeypatch.setattr(runner, "MOST_LANES", 1)
    shared = SimpleNamespace(start=start, close=lambda: None)
    monkeypatch.setattr(runner, "Lane", lambda *args, **kwargs: shared)
    return course
