"""Running each chapter once, side by side, and remembering the result."""

import asyncio
import hashlib
import json
import os
import re
import sys
import time
from concurrent.futures import ThreadPoolExecutor, as_completed
from importlib.metadata import distributions
from pathlib import Path

import joblib
import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_notebook

import coursekit
from coursekit.course.book.source import read, tags
from coursekit.course.files import write_whole
from coursekit.errors import InputError

CACHE = ".coursekit_cache"
RUNS_KEPT = 4  # of each chapter: enough for two editions, each with and without the fraud table
SECONDS_PER_CELL = 600
EVAL = re.compile(r"\{eval\}`([^`]+)`")
COLOURS = re.compile(r"\x1b\[[0-9;]*m")
WIDGET = "application/vnd.jupyter.widget-view+json"
WITHHOLD_FRAUD = """\
__import__("unittest.mock").mock.patch(
    "coursekit.datasets._fraud",
    side_effect=__import__("coursekit").datasets.Unavailable("The fraud table is not included."),
).start();"""


def execute(paths: list[Path], seed: int, root: Path, real_fraud: bool) -> list[NotebookNode]:
    """The files as readers see them: with outputs and computed numbers, without hidden cells."""
    notebooks = {path: read(path, seed) for path in paths}
    real_fraud = real_fraud and _has_fraud_table()
    context = _context(real_fraud)
    with ThreadPoolExecutor(joblib.cpu_count()) as pool:
        runs = [
            pool.submit(_cached, path, notebook, root / CACHE, context, real_fraud)
            for path, notebook in notebooks.items()
        ]
        try:
            for run in as_completed(runs):
                run.result()
        finally:
            pool.shutdown(cancel_futures=True)
    return [_finish(book, run.result()) for book, run in zip(notebooks.values(), runs, strict=True)]


def _has_fraud_table() -> bool:
    from coursekit import datasets

    try:
        return not datasets.load("fraud").empty
    except datasets.Unavailable:
        return False


def _context(real_fraud: bool) -> str:
    """A digest of all that a chapter's output depends on, apart from its own code."""
    from coursekit.datasets import FOLDER

    package = Path(coursekit.__file__).parent
    files = [*package.rglob("*.py"), *package.rglob("*.mplstyle"), *FOLDER.glob("*.*")]
    installed = sorted(f"{each.name} {each.version}" for each in distributions())
    digest = hashlib.sha256(repr((sys.version, installed, real_fraud)).encode())
    for file in sorted(files):
        digest.update(file.read_bytes())
    return digest.hexdigest()


def _steps(notebook: NotebookNode) -> list[tuple[int, str]]:
    """All the code in reading order, `{eval}` roles included, each with its line in the file."""
    steps = []
    for cell, line in zip(notebook.cells, notebook.metadata.source_map, strict=True):
        if cell.cell_type == "code":
            steps.append((line, cell.source))
        else:
            for role in EVAL.finditer(cell.source):
                below = cell.source.count("\n", 0, role.start())
                steps.append((line + below, f"print(({role[1]}), end='')"))
    return steps


def _cached(
    path: Path, notebook: NotebookNode, cache: Path, context: str, real_fraud: bool
) -> list[list[NotebookNode]]:
    """The outputs of each step. Prose is no part of the key, so rewording runs nothing."""
    steps = _steps(notebook)
    if not steps:
        return []
    allowed = ["raises-exception" in tags(c) for c in notebook.cells if c.cell_type == "code"]
    key = hashlib.sha256(repr((context, [code for _, code in steps], allowed)).encode())
    for file in sorted(path.parent.rglob("*")):  # A chapter may read what lies beside it.
        hidden = any(part[0] in "._" for part in file.relative_to(path.parent).parts)
        if file.is_file() and file.suffix != ".md" and not hidden:
            key.update(file.read_bytes())
    entry = cache / path.stem / f"{key.hexdigest()}.json"
    if not entry.exists():
        start = time.perf_counter()
        write_whole(entry, json.dumps(_run(path, notebook, real_fraud)).encode())
        write_whole(cache / path.stem / ".gitignore", b"*\n")
        print(f"Ran {path.name} in {time.perf_counter() - start:.0f} s\n", end="", flush=True)
    entry.touch()
    for old in sorted(entry.parent.glob("*.json"), key=os.path.getmtime)[:-RUNS_KEPT]:
        old.unlink()
    return nbformat.from_dict(json.loads(entry.read_bytes()))


def _run(path: Path, notebook: NotebookNode, real_fraud: bool) -> list[list[NotebookNode]]:
    from jupyter_client.kernelspec import KernelSpecManager
    from jupyter_client.manager import AsyncKernelManager
    from nbclient import NotebookClient
    from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError

    steps = [(1, "" if real_fraud else WITHHOLD_FRAUD), *_steps(notebook)]
    may_fail = {cell.source for cell in notebook.cells if "raises-exception" in tags(cell)}
    cells = [
        new_code_cell(code, metadata={"tags": ["raises-exception"] if code in may_fail else []})
        for _, code in steps
    ]
    started: list[int] = []
    client = NotebookClient(
        new_notebook(cells=cells),
        # With no folder of kernels to search, the kernel is this very Python.
        AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[])),
        timeout=SECONDS_PER_CELL,
        coalesce_streams=True,
        extra_arguments=["--IPKernelApp.log_level=ERROR"],
        on_cell_start=lambda cell_index, **_: started.append(cell_index),
    )
    try:
        asyncio.run(client.async_execute(cleanup_kc=True, cwd=path.parent, env=_environment()))
    except CellExecutionError as error:
        within = re.search(r"Cell In\[\d+\], line (\d+)", COLOURS.sub("", error.traceback))
        line, code = steps[started[-1]]
        below = int(within[1]) - 1 if within else 0
        cause = f"{error.ename}: {error.evalue}".strip(": ").partition("\n")[0]
        shown = code.split("\n")[below].strip()
        raise InputError(f"{path}, line {line + below}: {cause}\n    {shown}") from None
    except CellTimeoutError:
        cause = f"the cell ran for over {SECONDS_PER_CELL} s"
    except DeadKernelError:
        cause = "Python died in this cell, perhaps for lack of memory"
    else:
        # A widget needs a live kernel. In Jupyter, tqdm draws one in spite of TQDM_DISABLE.
        return [[o for o in cell.outputs if WIDGET not in o.get("data", {})] for cell in cells[1:]]
    raise InputError(f"{path}, line {steps[started[-1]][0]}: {cause}.")


def _environment() -> dict[str, str]:
    """Still pictures, no progress bars, and nothing that varies from run to run."""
    one_thread = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
    switches = dict.fromkeys(
        ("COURSEKIT_STATIC", "COURSEKIT_STRICT", "TQDM_DISABLE", *one_thread), "1"
    )
    switches |= {"PYTHONHASHSEED": "0", "MPLBACKEND": "module://matplotlib_inline.backend_inline"}
    if data := os.environ.get("COURSEKIT_DATA"):  # The kernel starts in another folder.
        switches["COURSEKIT_DATA"] = str(Path(data).expanduser().resolve())
    return dict(os.environ) | switches


def _finish(notebook: NotebookNode, results: list[list[NotebookNode]]) -> NotebookNode:
    outputs = iter(results)
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs = next(outputs)
            if "remove-output" in tags(cell):
                cell.outputs = []
        else:
            cell.source = EVAL.sub(lambda _: _printed(next(outputs)), cell.source)
    notebook.cells = [cell for cell in notebook.cells if "remove-cell" not in tags(cell)]
    return notebook


def _printed(outputs: list[NotebookNode]) -> str:
    """A computed value, which stays text whatever it holds."""
    text = "".join(output.text for output in outputs if output.get("name") == "stdout")
    return re.sub(r"([\\`*_\[\]<$|])", r"\\\1", text)
