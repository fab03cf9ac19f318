"""The guards, tried on files and a loopback server that these tests set up."""

import contextlib
import socket
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from coursekit.course.exercises.judge import Lost
from coursekit.course.grading import sandbox
from coursekit.course.grading.command import grade
from coursekit.errors import InputError
from tests.course.exercises.classroom import hand_in, solved

ROOT = Path(__file__).parents[3]
HIDDEN_WITHIN = ROOT / "coursekit" / "course" / "figures"  # stands for a course kept under /usr/lib


@pytest.fixture(scope="module", params=["forked", "spawned"])
def lane(request, bubblewrap):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("INSTRUCTORS_VARIABLE", "1")
        with contextlib.closing(sandbox.Lane(sandbox.confinement([HIDDEN_WITHIN]))) as lane:
            if request.param == "spawned":
                patch.setattr(lane, "_is_ready", lambda: False)
            yield lane


@pytest.fixture
def run(lane):
    """Run cells in one confined process, and return the error of each."""

    def run(*cells):
        with lane.start() as process:
            process.allow(120)
            return [process.ask({"cell": cell}).get("error", "") for cell in cells]

    return run


def test_only_python_and_the_package_can_be_read(run, tmp_path):
    classmate = hand_in(tmp_path / "classmate.ipynb", solved("s1"))
    private = [classmate, ROOT / "solutions" / "07-bootstrap.md", HIDDEN_WITHIN / "__init__.py"]
    assert all(path.exists() for path in private)
    *errors, data = run(
        *(f"open({str(path)!r})" for path in private),
        "import coursekit as ck; ck.datasets.load('auto')",
    )
    assert all(error.startswith("FileNotFoundError") for error in errors)
    assert data == ""


def test_only_its_own_folder_can_be_written(run, tmp_path):
    outside = [
        tmp_path / "x",
        Path(sys.prefix, "lib", "x"),
        "/x",
        "/dev/x",
        HIDDEN_WITHIN / "x",
    ]
    own, *errors = run("open('x', 'w').close()", *(f"open({str(path)!r}, 'w')" for path in outside))
    assert own == ""
    assert all(errors)
    assert not (tmp_path / "x").exists()


def test_neither_the_network_nor_the_environment_is_reached(run):
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = server.getsockname()
        socket.create_connection(address).close()
        connecting, reading = run(
            f"import socket; socket.create_connection({address!r}, 2)",
            "import os; os.environ['INSTRUCTORS_VARIABLE']",
        )
    assert connecting.startswith(("ConnectionRefusedError", "OSError"))
    assert reading.startswith("KeyError")


def test_nothing_is_left_for_the_next_submission(run):
    before = set(psutil.Process().children(recursive=True))
    sleeper = "[sys.executable, '-c', 'import time; time.sleep(60)', 'left-behind']"
    assert not any(
        run(
            "import numpy, subprocess, sys; open('note', 'w').close(); numpy.note = 1",
            "open('/dev/shm/note', 'w').close()",
            f"subprocess.Popen({sleeper}, start_new_session=True)",
        )
    )
    assert all(run("open('note')", "open('/dev/shm/note')", "import numpy; numpy.note"))
    for process in set(psutil.Process().children(recursive=True)) - before:
        with contextlib.suppress(psutil.NoSuchProcess):  # The last worker is just ending.
            assert "left-behind" not in process.cmdline()


def test_the_folder_cannot_fill_the_disk(run):
    [error] = run("for n in range(30):\n    with open(str(n), 'wb') as f: f.write(bytes(10**7))")
    assert "No space left" in error


def test_workers_are_forked_wherever_namespaces_can_be_nested(bubblewrap):
    confined = sandbox.confinement([])
    new_user_and_pids = "import ctypes; exit(ctypes.CDLL(None).unshare(0x30000000))"
    if subprocess.run([*confined, sys.executable, "-c", new_user_and_pids]).returncode:
        pytest.skip("Namespaces cannot be nested here")
    cell = "import os, sys; assert os.getpid() == 1 and 'scipy.stats' {} sys.modules"
    with contextlib.closing(sandbox.Lane(confined)) as lane:
        for has in "not in", "in":  # What one notebook imports is there for the next.
            with lane.start() as process:
                assert process.ask({"cell": f"{cell.format(has)}; import scipy.stats"}) == {}
    with contextlib.closing(sandbox.Lane(confined, "from scipy.stats import t")) as lane:
        with lane.start() as process:
            reply = process.ask({"cell": cell.format("in")})
        assert reply == {}


def test_a_process_that_overstays_is_stopped(lane, monkeypatch):
    monkeypatch.setattr("coursekit.course.exercises.process.PATIENCE", 1)
    with lane.start() as process:
        process.allow(120)
        process.ask({"cell": "import time"})
        process.allow(2)
        with pytest.raises(Lost, match="waited for over 2 seconds"):
            process.ask({"cell": "time.sleep(600)"})


def test_a_column_of_text_does_not_use_up_a_students_memory(lane):
    cell = "import numpy, pandas; pandas.Series(['a']).str.upper(); x = numpy.empty(175_000_000)"
    with lane.start() as process:
        assert process.ask({"cell": cell}) == {}


def test_without_a_sandbox_grading_stops_unless_told_to_go_on(course, monkeypatch):
    monkeypatch.setattr(sandbox.shutil, "which", lambda name: None)
    hand_in(course / "class" / "a.md", solved("s1"))
    with pytest.raises(InputError, match=r"install bubblewrap.*--no-sandbox"):
        grade([course / "class"], [], course / "out", sandbox=True)
    assert not (course / "out" / "grades.csv").exists()
    assert grade([course / "class"], [], course / "out", sandbox=False) == 0
    assert "s1,01-toy,graded,7,7" in (course / "out" / "grades.csv").read_text(encoding="utf-8")


def test_a_bubblewrap_that_lacks_the_size_option_still_confines(bubblewrap, tmp_path, monkeypatch):
    """Ubuntu 22.04 has version 0.6.1, and --size came with 0.7."""
    old = tmp_path / "bwrap"
    old.write_text(
        '#!/bin/sh\ncase " $* " in *" --size "*) echo "Unknown option --size" >&2; exit 1;; esac\n'
        f'[ "$1" = --help ] || exec {bubblewrap} "$@"\n{bubblewrap} --help | grep -v -e --size\n',
        encoding="utf-8",
    )
    old.chmod(0o755)
    monkeypatch.setattr(sandbox.shutil, "which", lambda name: str(old))
    with contextlib.closing(sandbox.Lane(sandbox.confinement([]))) as lane:
        with lane.start() as process:
            reply = process.ask({"cell": f"open({str(old)!r})"})
        assert reply["error"].startswith("FileNotFoundError")
