"""The process in which a student's notebook runs. It is told no check and no right answer."""

import contextlib
import importlib
import io
import json
import os
import pickle
import sys
import warnings
from pathlib import Path
from typing import Any, BinaryIO, NoReturn

from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from coursekit.course import exercises
from coursekit.course.exercises.process import MOST_MEMORY, MOST_OUTPUT, RECEIVED
from coursekit.course.exercises.student import describe, reply
from coursekit.course.files import write_all


class Flood(BaseException):
    """A cell or a function printed more than anyone could read."""


class Output(io.RawIOBase):
    """What is printed, counted and thrown away."""

    written = 0

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 1

    def close(self) -> None:
        """Stay open for a notebook that has wrapped this in a stream of its own."""

    def write(self, data: Any) -> int:
        self.written += len(data)
        if self.written > MOST_OUTPUT:
            self.written = 0
            raise Flood
        return len(data)


class Shell(InteractiveShell):
    """IPython with nothing to show figures or tracebacks on."""

    def enable_matplotlib(self, gui: object = None) -> tuple[None, str]:
        return None, "agg"

    def enable_gui(self, gui: object = None) -> None:
        pass

    def showtraceback(self, *args: object, **kwargs: object) -> None:
        pass


class Unchecked:
    """Stands in for `Exercise`. It hands out the data; the checking is done in another process."""

    pickled = b""

    def __init__(self, *args: object, **kwargs: object) -> None:
        pass

    check = summary = quiz = explain = practise = __init__

    @property
    def data(self) -> object:
        return pickle.loads(self.pickled)


def make_shell() -> Shell:
    config = Config({"HistoryManager": {"enabled": False}})
    shell = Shell.instance(config=config, ast_node_interactivity="none")
    for installer in "pip", "conda", "uv":
        shell.register_magic_function(lambda line: None, magic_name=installer)
    return shell


def serve(shell: Shell, requests: BinaryIO, replies: BinaryIO) -> NoReturn:
    """Answer requests until there are no more."""
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in range(3):
        os.dup2(nowhere, descriptor)
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (MOST_MEMORY, MOST_MEMORY))
        resource.setrlimit(resource.RLIMIT_FSIZE, (MOST_OUTPUT * 10, MOST_OUTPUT * 10))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    warnings.simplefilter("ignore")
    # Bound now, so that an answer which patches `json` does not spoil the others.
    load, dump = pickle.load, json.dumps
    output: Any = Output()
    stream = io.TextIOWrapper(output, "utf-8", errors="replace", write_through=True)
    # A pool with a process for each core must fit within the limit on any machine.
    vars(os).update(cpu_count=lambda: 2, process_cpu_count=lambda: 2)
    with contextlib.suppress(EOFError, OSError):
        while True:
            request = load(requests)
            replies.write(RECEIVED)
            replies.flush()
            sys.stdout = sys.stderr = stream
            output.written = 0
            try:
                answer = _answer(shell, request)
            except MemoryError:
                answer = {"lost": "memory"}
            except Flood:
                answer = {"lost": "output"}
            replies.write(dump(answer).encode() + b"\n")
            replies.flush()
    os._exit(0)


def _answer(shell: Shell, request: dict[str, Any]) -> dict[str, Any]:
    if "data" in request:
        if request["files"]:  # Some may be a chapter's, in the folder next to this one.
            Path("exercises").mkdir()
            os.chdir("exercises")
            write_all(Path.cwd(), request["files"])
        Unchecked.pickled = request["data"]
        vars(exercises)["Exercise"] = Unchecked
        shell.user_ns.update(exercise=Unchecked(), data=Unchecked().data)
        return {}
    if "modules" in request:
        return {name: name in sys.modules for name in request["modules"]}
    if "cell" not in request:
        return reply(shell.user_ns, request)
    result = shell.run_cell(request["cell"], silent=True)
    error = result.error_before_exec or result.error_in_exec
    if isinstance(error, MemoryError | Flood):
        raise error
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")
    return {"error": describe(error)} if error else {}


if __name__ == "__main__":
    # In a new home folder this lists every font, for which no cell's time limit should pay.
    importlib.import_module("matplotlib.font_manager")
    serve(make_shell(), os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb"))
