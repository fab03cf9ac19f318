"""Running each chapter once, side by side, and remembering the result."""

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
from coursekit.course import kernel
from coursekit.course.book.source import tags
from coursekit.course.files import write_whole
from coursekit.errors import InputError

CACHE = ".coursekit_cache"
RUNS_KEPT = 4  # of each chapter: enough for two editions, each with and without the fraud table
EVAL = re.compile(r"\{eval\}`([^`]+)`")


def execute(
    notebooks: dict[Path, NotebookNode], root: Path, real_fraud: bool
) -> list[NotebookNode]:
    """The notebooks as readers see them: with outputs and computed numbers, and no hidden cell."""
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
    entry = cache / path.parent.name / path.stem / f"{key.hexdigest()}.json"
    if not entry.exists():
        start = time.perf_counter()
        write_whole(entry, json.dumps(_run(path, notebook, real_fraud)).encode())
        write_whole(cache / ".gitignore", b"*\n")
        print(
            f"Ran {path.parent.name}/{path.name} in {time.perf_counter() - start:.0f} s\n",
            end="",
            flush=True,
        )
    entry.touch()
    for old in sorted(entry.parent.glob("*.json"), key=os.path.getmtime)[:-RUNS_KEPT]:
        old.unlink()
    return nbformat.from_dict(json.loads(entry.read_bytes()))


def _run(path: Path, notebook: NotebookNode, real_fraud: bool) -> list[list[NotebookNode]]:
    steps = _steps(notebook)
    may_fail = {cell.source for cell in notebook.cells if "raises-exception" in tags(cell)}
    cells = [
        new_code_cell(code, metadata={"tags": ["raises-exception"] if code in may_fail else []})
        for _, code in steps
    ]
    switches = {"COURSEKIT_STRICT": "1", "COURSEKIT_FRAMES": "1"}
    switches["COURSEKIT_WITHHOLD_FRAUD"] = "" if real_fraud else "1"
    try:
        kernel.run(new_notebook(cells=cells), path.parent, **switches)
    except kernel.CellFailed as failure:
        line, code = steps[failure.cell]
        shown = code.split("\n")[failure.line].strip()
        raise InputError(f"{path}, line {line + failure.line}: {failure}\n    {shown}") from None
    return [cell.outputs for cell in cells]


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
