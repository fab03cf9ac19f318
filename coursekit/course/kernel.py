"""Running a notebook in a Jupyter kernel, so that its outputs are those that a reader would get."""

import asyncio
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from nbformat import NotebookNode

from coursekit.course.material import data_variable

SECONDS_PER_CELL = 600
COLOURS = re.compile(r"\x1b\[[0-9;]*m")
WIDGET = "application/vnd.jupyter.widget-view+json"


class CellFailed(Exception):
    """A cell raised an error, or had to be stopped. Both positions count from 0."""

    def __init__(self, cause: str, cell: int, line: int = 0) -> None:
        super().__init__(cause)
        self.cell, self.line = cell, line


def run(notebook: NotebookNode, folder: Path, **variables: str) -> None:
    """Fill in the notebook's outputs. It runs in `folder`, with these environment variables."""
    with private_channels() as channels:
        # With no folder of kernels to search, the kernel is this very Python.
        this_python = KernelSpecManager(kernel_dirs=[])
        manager = AsyncKernelManager(kernel_spec_manager=this_python, **channels)
        _execute(notebook, manager, folder, _environment() | variables)
    # A widget needs a live kernel. In Jupyter, tqdm draws one in spite of TQDM_DISABLE.
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs = [each for each in cell.outputs if WIDGET not in each.get("data", {})]


@contextmanager
def private_channels() -> Iterator[dict[str, str]]:
    """Settings that make a kernel listen on files of its own. On Windows it must use TCP ports.

    Jupyter picks free ports a second before the kernel binds them. Meanwhile another program can
    take one, and then the kernel dies.
    """
    if os.name == "nt":
        yield {}
    else:
        # Not in TMPDIR, which can be long: a socket's path holds only about 100 bytes.
        with TemporaryDirectory(prefix="coursekit-", dir="/tmp") as folder:
            yield {"transport": "ipc", "ip": str(Path(folder, "kernel"))}


def _execute(
    notebook: NotebookNode, manager: AsyncKernelManager, folder: Path, environment: dict[str, str]
) -> None:
    started: list[int] = []
    client = NotebookClient(
        notebook,
        manager,
        timeout=SECONDS_PER_CELL,
        coalesce_streams=True,
        record_timing=False,
        extra_arguments=["--IPKernelApp.log_level=ERROR"],
        on_cell_start=lambda cell_index, **_: started.append(cell_index),
    )
    try:
        # ZeroMQ cannot work with the event loop that Windows has by default.
        with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
            runner.run(client.async_execute(cleanup_kc=True, cwd=folder, env=environment))
    except CellExecutionError as error:
        within = re.search(r"Cell In\[\d+\], line (\d+)", COLOURS.sub("", error.traceback))
        cause = f"{error.ename}: {error.evalue}".strip(": ").partition("\n")[0]
        raise CellFailed(cause, started[-1], int(within[1]) - 1 if within else 0) from None
    except CellTimeoutError:
        raise CellFailed(f"The cell ran for over {SECONDS_PER_CELL} s", started[-1]) from None
    except DeadKernelError:
        raise CellFailed("Python died, perhaps for lack of memory", started[-1]) from None


def _environment() -> dict[str, str]:
    """Still pictures, no progress bars, and nothing that varies from run to run."""
    one_thread = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
    switches = dict.fromkeys(("COURSEKIT_STATIC", "TQDM_DISABLE", *one_thread), "1")
    switches |= {"PYTHONHASHSEED": "0", "MPLBACKEND": "module://matplotlib_inline.backend_inline"}
    return dict(os.environ) | switches | data_variable()
