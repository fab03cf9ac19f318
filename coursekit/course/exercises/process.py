"""Talking to the process that runs a student's code, and stopping it when it goes too far."""

import contextlib
import json
import os
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import IO, Any

import cloudpickle
import psutil

import coursekit
from coursekit.course.exercises import lifeline
from coursekit.course.exercises.judge import Lost
from coursekit.course.exercises.lifeline import family, kill_family

SECONDS = 30  # of CPU time, for one cell or for all the calls of one check
PATIENCE = 5  # code that only waits gets so many times as long, by the clock
SECONDS_TO_IMPORT = 180
GLANCE = 0.2  # seconds between two looks at a worker
RECEIVED = b"."  # a worker sends this once it has read a request
MOST_MEMORY = 2 * 2**30
MOST_OUTPUT = 10_000_000  # characters printed by one cell, or bytes in one answer
MOST_PROCESSES = 32
REASONS = {
    "time": "It ran for over {seconds:g} seconds. Is there a loop that never ends?",
    "sleep": "It waited for over {patience:g} seconds. Is it asleep, or waiting for input?",
    "memory": f"It needed over {MOST_MEMORY >> 30} GB of memory, or {MOST_PROCESSES} processes.",
    "output": f"It printed or returned over {MOST_OUTPUT:,} characters.",
    "died": "Python died while running it.",
}
# Windows needs the first three to start Python, to run a command and to find its fonts.
KEPT_VARIABLES = ("SYSTEMROOT", "COMSPEC", "WINDIR", "LD_LIBRARY_PATH")
# Ctrl-C must not reach a worker, where it would pass for the student's own error.
APART: dict[str, Any] = {
    "start_new_session": True,
    "creationflags": getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),  # on Windows
}


class Process:
    """A worker at the other end of two pipes. `kill` must end it and all that it started.

    The worker is charged for the CPU time that it uses, so a busy machine costs it nothing. Time
    spent asleep is charged at a lower rate. `spent` is all that has been charged, in seconds,
    and `stop` says why the worker was stopped, if it was.
    """

    def __init__(
        self, requests: IO[bytes], replies: IO[bytes], pid: int, kill: Callable[[], object]
    ) -> None:
        self._requests, self._replies, self._pid, self._kill = requests, replies, pid, kill
        self.spent, self._seconds, self._allowed, self._reason = 0.0, 0.0, float("inf"), "died"
        self._doing, self.stop, self._asleep = "nothing", "", 0.0
        self._closing = threading.Event()
        self._watchdog = threading.Thread(target=self._watch, daemon=True)
        self._watchdog.start()

    def allow(self, seconds: float) -> None:
        """Give the requests that follow so much CPU time between them."""
        self._seconds, self._allowed, self._asleep = seconds, self.spent + seconds, 0.0

    def ask(self, request: dict[str, Any]) -> dict[str, Any]:
        """The reply to a request. Objects go out; only JSON comes back."""
        message = cloudpickle.dumps(request)
        try:
            # Unpickling imports whatever the check's inputs need, which is not the student's doing.
            self._doing = "unpickling"
            self._requests.write(message)
            self._requests.flush()
            self._replies.read(len(RECEIVED))
            self._doing = "answering"
            line = self._replies.readline(MOST_OUTPUT)
            reply = {"lost": "output"} if len(line) == MOST_OUTPUT else dict(json.loads(line))
        except (OSError, ValueError, TypeError, RecursionError):
            reply = {"lost": self._reason}
        finally:
            self._doing = "nothing"
        if "lost" in reply:
            reason = REASONS.get(str(reply["lost"]), REASONS["died"])
            self.stop = reason.format(seconds=self._seconds, patience=PATIENCE * self._seconds)
            raise Lost(self.stop)
        return reply

    def close(self) -> None:
        self._closing.set()
        self._watchdog.join()
        for pipe in self._requests, self._replies:
            with contextlib.suppress(OSError):
                pipe.close()

    def _watch(self) -> None:
        before, was_doing, unpickling = None, "nothing", 0.0
        while not self._closing.wait(GLANCE):
            members = family(self._pid)
            now = _cpu_seconds(members)
            # The first glance only sets the meter: a forked worker's server has a past.
            used = 0.0 if before is None else max(now - before, 0.0)
            before, charge = now, used or GLANCE / PATIENCE * (not _awaits_a_core(members))
            doing = self._doing
            if "unpickling" in (was_doing, doing):  # Some of this time may have gone on imports.
                unpickling += charge
            elif doing == "answering":
                self.spent += charge
                self._asleep += 0 if used else charge
            was_doing = doing
            if self.spent > self._allowed or unpickling > SECONDS_TO_IMPORT:
                self._reason = "sleep" if self._asleep > self._seconds / 2 else "time"
                break
            if _is_too_large(members):
                self._reason = "memory"
                break
        self._kill()


def _cpu_seconds(members: list[psutil.Process]) -> float:
    """The CPU time of these processes, and of the children that they have waited for."""
    seconds = 0.0
    for member in members:
        with contextlib.suppress(psutil.Error):
            seconds += sum(member.cpu_times()[:4])
    return seconds


def _awaits_a_core(members: list[psutil.Process]) -> bool:
    """Whether a busy machine is holding one of them up. Only Linux tells that from sleep."""
    with contextlib.suppress(psutil.Error):
        return psutil.LINUX and any(one.status() == psutil.STATUS_RUNNING for one in members)
    return False


def _is_too_large(members: list[psutil.Process]) -> bool:
    def exceeds(size: Callable[[psutil.Process], int]) -> bool:
        total = 0
        for member in members:
            with contextlib.suppress(psutil.Error):
                total += size(member)
        return total > 1.5 * MOST_MEMORY

    def unshared(member: psutil.Process) -> int:
        try:
            memory = member.memory_full_info()
        except psutil.AccessDenied:
            return member.memory_info().rss
        return getattr(memory, "pss", memory.uss)

    # The quick measure counts pages shared after a fork once for each process.
    is_large = exceeds(lambda member: member.memory_info().rss) and exceeds(unshared)
    return is_large or len(members) > MOST_PROCESSES


def environment(home: Path) -> dict[str, str]:
    """All that a student's code learns from environment variables."""
    folders = ("HOME", "USERPROFILE", "TMPDIR", "TEMP", "TMP")
    threads = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "LOKY_MAX_CPU_COUNT")
    return {
        **{name: os.environ[name] for name in KEPT_VARIABLES if name in os.environ},
        **dict.fromkeys(folders, str(home)),
        **dict.fromkeys([*threads, "COURSEKIT_OFFLINE", "COURSEKIT_STATIC", "PYTHONUTF8"], "1"),
        "PATH": os.defpath,
        "MPLBACKEND": "agg",
        "PYTHONHASHSEED": "0",
        # Left alone, Arrow reserves half of MOST_MEMORY, and starts a thread that troubles a fork.
        "ARROW_DEFAULT_MEMORY_POOL": "system",
        "JE_ARROW_MALLOC_CONF": "background_thread:false",
    }


def python(module: str) -> list[str]:
    """The command that runs a module with the packages that this process can see."""
    paths = [*filter(None, sys.path[1:]), str(Path(coursekit.__file__).parents[1])]
    run = f"runpy.run_module({module!r}, run_name='__main__')"
    return [sys.executable, "-c", f"import runpy, sys; sys.path[:] = {paths!r}; {run}"]


@contextlib.contextmanager
def spawned(
    prefix: Sequence[str] = (), folder: Path | None = None, env: dict[str, str] | None = None
) -> Iterator[Process]:
    """A new worker, by default in an empty folder and a clean environment."""
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as empty,
        subprocess.Popen(
            [*prefix, *python("coursekit.course.exercises.worker")],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd=folder or empty,
            env=env or environment(Path(empty)),
            **APART,
        ) as child,
    ):
        assert child.stdin and child.stdout
        process = Process(child.stdin, child.stdout, child.pid, lambda: kill_family(child.pid))
        with _ending_with_us(child.pid), contextlib.closing(process):
            yield process


@contextlib.contextmanager
def _ending_with_us(pid: int) -> Iterator[None]:
    command = [sys.executable, "-P", lifeline.__file__, str(pid)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, **APART) as guard:
        try:
            yield
        finally:
            kill_family(guard.pid)
