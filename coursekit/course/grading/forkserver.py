"""Runs inside bubblewrap: imports the libraries once, then forks a worker for each submission.

bubblewrap keeps every worker from the instructor's machine. Namespaces nested within it keep each
worker from this server and from the next: it sees no other process, and its folder dies with it.
"""

import contextlib
import ctypes
import gc
import importlib
import os
import signal
import socket
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import coursekit
from coursekit.course.exercises import worker
from coursekit.course.exercises.process import MOST_PROCESSES
from coursekit.course.grading.sandbox import FOLDER_BYTES, HOME, PRELOADED, WRITABLE

NEW_MOUNTS, NEW_IPC, NEW_USER = 0x00020000, 0x08000000, 0x10000000  # from <sched.h>
NEW_PIDS, NEW_NETWORK = 0x20000000, 0x40000000


def succeed(status: int) -> None:
    if status:
        raise OSError(ctypes.get_errno(), "A namespace could not be made")


def isolate() -> None:
    """Move into new namespaces, with an empty folder. The next child is process 1 there."""
    libc = ctypes.CDLL(None, use_errno=True)  # os.unshare needs Python 3.12
    user, group = os.getuid(), os.getgid()
    succeed(libc.unshare(NEW_USER | NEW_MOUNTS | NEW_PIDS | NEW_IPC | NEW_NETWORK))
    maps = {"setgroups": "deny", "uid_map": f"{user} {user} 1", "gid_map": f"{group} {group} 1"}
    for name, line in maps.items():
        Path("/proc/self", name).write_text(line, encoding="ascii")
    size = f"size={FOLDER_BYTES},nr_inodes=10000".encode()
    for folder in WRITABLE:
        succeed(libc.mount(b"tmpfs", bytes(folder), b"tmpfs", ctypes.c_ulong(0), size))
    os.chdir(HOME)
    # A further user namespace gives up the right to undo that mount.
    succeed(libc.unshare(NEW_USER))


def supervise(control: socket.socket, shell: worker.Shell, requests: int, replies: int) -> None:
    """Start a worker, and end it when told to. All that it started ends with it."""
    import resource  # Windows has none, and must still be able to import this module

    isolate()
    if (child := os.fork()) == 0:
        control.close()
        os.setsid()
        resource.setrlimit(resource.RLIMIT_NPROC, (MOST_PROCESSES, MOST_PROCESSES))
        worker.serve(shell, os.fdopen(requests, "rb"), os.fdopen(replies, "wb"))
    os.close(requests)
    os.close(replies)
    control.recv(1)
    os.kill(child, signal.SIGKILL)
    os.waitpid(child, 0)


@contextlib.contextmanager
def ending_the_process() -> Iterator[None]:
    """A forked child must never return into the server's loop."""
    try:
        yield
        os._exit(0)
    finally:
        os._exit(1)


def can_isolate() -> bool:
    if (child := os.fork()) == 0:
        with ending_the_process():
            isolate()
    return os.waitpid(child, 0)[1] == 0


def warm_up() -> worker.Shell:
    """Do once the work that every notebook would begin with."""
    shell = worker.make_shell()
    shell.run_cell(
        "import matplotlib.pyplot as plt; plt.hist([0]); plt.close(); del plt", silent=True
    )
    return shell


@cache
def preload(wanted: int) -> None:
    """Import the libraries whose bits are set."""
    for place, modules in enumerate(PRELOADED.values()):
        for module in map(importlib.import_module, modules if wanted >> place & 1 else []):
            for name in module.__all__ if module is coursekit else []:
                getattr(module, name)
    gc.freeze()  # or each worker's collector would copy every page


def main() -> None:
    control = socket.socket(fileno=os.dup(0))
    if not can_isolate():
        return
    shell = warm_up()
    while control.send(b"r") and (message := socket.recv_fds(control, 1, 2))[1]:
        (wanted,), pipes = message[:2]
        preload(wanted)
        if (child := os.fork()) == 0:
            with ending_the_process():
                supervise(control, shell, *pipes)
        for pipe in pipes:
            os.close(pipe)
        if os.waitpid(child, 0)[1]:
            return


if __name__ == "__main__":
    main()
