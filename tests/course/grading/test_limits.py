"""A limit is on the work that a notebook does, however long the machine takes over it."""

import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from coursekit.course.exercises.judge import Lost
from coursekit.course.exercises.lifeline import family
from coursekit.course.exercises.process import Process, spawned

BURN = "import time\nend = time.process_time() + {}\nwhile time.process_time() < end: pass"


class SlowToImport:
    def __reduce__(self):
        return exec, (BURN.format(1.2), {})


def until(condition):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.fixture
def process():
    with spawned() as process:
        process.ask({"cell": "import time"})
        yield process


def test_a_worker_that_is_held_up_for_longer_than_its_limit_is_not_stopped(process, monkeypatch):
    monkeypatch.setattr("coursekit.course.exercises.process.PATIENCE", 1000)
    worker = family(process._pid)[-1]
    # It stops itself in mid-cell, as if a busy machine gave it no core.
    process.allow(2)
    with ThreadPoolExecutor() as pool:
        reply = pool.submit(process.ask, {"cell": "import psutil; psutil.Process().suspend()"})
        until(lambda: worker.status() == psutil.STATUS_STOPPED or reply.done())
        time.sleep(2.5)
        worker.resume()
    assert reply.result() == {}


@pytest.mark.skipif(not psutil.LINUX, reason="Only Linux tells waiting for a core from sleep")
def test_waiting_for_a_core_is_not_charged_as_sleep(process, monkeypatch):
    glances = []
    monkeypatch.setattr(f"{Process.__module__}._cpu_seconds", lambda _: glances.append(1) or 0.0)
    monkeypatch.setattr(psutil.Process, "status", lambda _: psutil.STATUS_RUNNING)
    until(lambda: glances)
    spent = process.spent
    assert process.ask({"cell": "time.sleep(1)"}) == {}
    assert process.spent == spent


def test_a_check_and_its_imports_are_charged_to_nobody(process):
    process.allow(0.6)
    time.sleep(1)  # the check is at work, in the grader's process
    assert process.ask({"cell": "", "input": SlowToImport()}) == {}
    with pytest.raises(Lost, match=r"ran for over 0\.6 seconds"):
        process.ask({"cell": "while True: pass"})


def test_an_endless_loop_ends_with_the_grader_that_started_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    script = (
        "from coursekit.course.exercises.process import spawned\n"
        "with spawned(folder='.') as process:\n"
        "    process.ask({'cell': ''}); print(flush=True)\n"
        "    process.ask({'cell': 'open(\"looping\", \"w\"); sum(iter(int, 1))'})"
    )
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as grader:
        grader.stdout.readline()
        started = family(grader.pid)[1:]
        until(Path("looping").exists)
        grader.terminate()

    def is_alive(member):
        try:
            return member.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    assert started
    try:
        until(lambda: not any(map(is_alive, started)))
    finally:
        for member in filter(is_alive, started):
            member.kill()
