"""Tests of the whole course as it is built. Plain `pytest` leaves them out, since a build takes
minutes: run `pytest tests/built`, with `--built DIR` if you have one already."""

import contextlib
from pathlib import Path

import pytest

from coursekit.course.cli import main

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="session")
def built(request, tmp_path_factory):
    """The folder of a full `coursekit build`."""
    if given := request.config.getoption("built"):
        return given.resolve()
    folder = tmp_path_factory.mktemp("built")
    with contextlib.chdir(ROOT):
        assert main(["build", "--out", str(folder)]) == 0
    return folder
