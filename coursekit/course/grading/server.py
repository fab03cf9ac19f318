"""`coursekit mark`: the gradebook in a browser, on this computer only.

Every address starts with a secret token, so no other user or web page can reach it.
"""

import asyncio
import secrets
import signal
import sqlite3
import sys
import threading
import webbrowser
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path

from tornado import httpserver, netutil

from coursekit.course.grading.command import gradebook_folder, open_gradebook
from coursekit.course.grading.course import Course, find_root
from coursekit.course.grading.desk import Desk
from coursekit.course.grading.handlers import application
from coursekit.errors import InputError, require_count

LOOPBACK = "127.0.0.1"
TICK = 2  # seconds between two looks for changes made elsewhere
QUIET_TICKS = 3  # the files are written once nothing has changed for so long


def mark(out: Path | None = None, browser: bool = True, port: int | None = None) -> int:
    """Serve the gradebook in `out` until Ctrl-C."""
    if port is not None:
        require_count("--port", port, least=0, most=65535)
    course = Course(find_root())
    with closing(open_gradebook(out or gradebook_folder(course), course, must_exist=True)) as book:
        desk, writer = Desk(book, course), ThreadPoolExecutor(1)
        for stop in signal.SIGINT, signal.SIGTERM:
            signal.signal(stop, signal.default_int_handler)
        with writer, suppress(KeyboardInterrupt):
            asyncio.run(_serve(desk, writer, browser, port))
        desk.publish()
        print(
            *desk.notices, f"All is saved, and the files in {book.folder} are up to date.", sep="\n"
        )
    return 0


async def _serve(desk: Desk, writer: ThreadPoolExecutor, browser: bool, port: int | None) -> None:
    # The address stays the same from run to run, so a tab left open can finish saving.
    token, last_port = desk.book.recall("address") or (secrets.token_urlsafe(24), 0)
    try:
        sockets = netutil.bind_sockets(last_port if port is None else port, LOOPBACK)
    except OSError:
        if port is not None:
            raise InputError(
                f"Port {port} is in use. Leave out --port to get a free one."
            ) from None
        sockets = netutil.bind_sockets(0, LOOPBACK)
    port = sockets[0].getsockname()[1]
    desk.book.remember({"address": [token, port]})
    httpserver.HTTPServer(application(desk, writer, f"/{token}/")).add_sockets(sockets)
    _warm_up(desk)
    address = f"http://{LOOPBACK}:{port}/{token}/"
    print(f"The gradebook is at {address}\nEach change is saved at once. Stop with Ctrl-C.")
    sys.stdout.flush()
    if browser:
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
    await _keep_up(desk, writer)


def _warm_up(desk: Desk) -> None:
    with suppress(InputError, OSError):  # a master that is half edited; the pages say so
        desk.term().standings()


async def _keep_up(desk: Desk, writer: ThreadPoolExecutor) -> None:
    """Have the grades ready before a page needs them, and write the files in quiet moments."""
    before, quiet = None, 0
    while True:
        await asyncio.sleep(TICK)
        with suppress(InputError, OSError, sqlite3.OperationalError):
            now = desk.state()
            before, quiet = now, quiet + 1 if now == before else 0
            if quiet == 1:
                _warm_up(desk)
            if quiet == QUIET_TICKS:
                await asyncio.wrap_future(writer.submit(desk.publish))
