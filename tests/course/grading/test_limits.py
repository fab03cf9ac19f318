"""A limit is on the work that a notebook does, however long the machine takes over it."""

import subprocess
import sys
import threading
import time

import psutil
import pytest

from coursekit.course.exercises.judge import Lost
from coursekit.course.exercises.lifeline import family
from coursekit.course.exercises.process import spawned

BURN = "import time\nend = time.process_time() + {}\nwhile time.process_time() < end: pass"


class SlowToImport:
    def __reduce__(self):
        return exec, (BURN.format(1.2), {})


@pytest.fixture
def process():
    with spawned() as process:
        process.ask({"cell": "import time"})
        yield process


def test_a_worker_that_gets_a_fifth_of_a_core_is_not_stopped(process):
    worker, done = family(process._pid)[-1], threading.Event()

    def crowd_out():
        while not done.wait(0.03):
            worker.suspend()
            time.sleep(0.12)
            worker.resume()

    crowd = threading.Thread(target=crowd_out)
    crowd.start()
    try:
        process.allow(1)
        started = time.monotonic()
        assert process.ask({"cell": BURN.format(0.5)}) == {}
        assert time.monotonic() - started > 1
    finally:
        done.set()
        crowd.join()


def test_a_check_and_its_imports_are_charged_to_nobody(process):
    process.allow(0.6)
    time.sleep(1)  # the check is at work, in the grader's process
    assert process.ask({"cell": "", "input": SlowToImport()}) == {}
    with pytest.raises(Lost, match=r"ran for over 0\.6 seconds"):
        process.ask({"cell": "while True: pass"})


def test_an_endless_loop_ends_with_the_grader_that_started_it():
    script = (
        "from coursekit.course.exercises.process import spawned\n"
        "with spawned() as process:\n"
        "    process.ask({'cell': ''}); print(flush=True)\n"
        "    process.ask({'cell': 'sum(iter(int, 1))'})"
    )
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as grader:
        grader.stdout.readline()
        time.sleep(0.3)
        started = family(grader.pid)[1:]
        grader.terminate()

    def is_alive(member):
        try:
            return member.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    for _ in range(300):
        if not (alive := list(filter(is_alive, started))):
            break
        time.sleep(0.1)
    for member in alive:
        member.kill()
    assert started and not alive
