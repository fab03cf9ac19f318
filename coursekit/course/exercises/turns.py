"""Running a master's code in one thread at a time, so that it need not be thread-safe."""

import threading
from collections.abc import Iterator
from contextlib import chdir, contextmanager, nullcontext

_TURN = threading.Lock()


@contextmanager
def turn(folder: str) -> Iterator[None]:
    """Run alone and, if a folder is given, among its files."""
    with _TURN, chdir(folder) if folder else nullcontext():
        yield
