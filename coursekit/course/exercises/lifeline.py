"""Ending a worker with all that it started, even if the grader itself is killed first.

Run as a script, this waits for its standard input to close, which the system does when the grader
dies, and then ends the process that it was told of. It imports nothing of coursekit, to be quick.
"""

import contextlib
import os
import signal
import sys

import psutil


def family(pid: int) -> list[psutil.Process]:
    """A process and all of its descendants."""
    try:
        parent = psutil.Process(pid)
        return [parent, *parent.children(recursive=True)]
    except psutil.Error:
        return []


def kill_family(pid: int) -> None:
    """End a process that leads its own group, with all of its descendants."""
    for member in family(pid):
        with contextlib.suppress(psutil.Error):
            member.kill()
    if sys.platform != "win32":
        with contextlib.suppress(OSError):
            os.killpg(pid, signal.SIGKILL)


if __name__ == "__main__":
    sys.stdin.buffer.read()
    kill_family(int(sys.argv[1]))
