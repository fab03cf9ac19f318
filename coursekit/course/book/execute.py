"""Running each chapter once, side by side, and remembering the result."""

import base64
import hashlib
import json
import os
import re
import sys
import time
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, replace
from importlib.metadata import distributions
from itertools import chain
from pathlib import Path

import joblib
import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_notebook

import coursekit
from coursekit.course import kernel
from coursekit.course.book.source import in_lecture
from coursekit.course.cells import tags
from coursekit.course.exercises import attachments
from coursekit.course.files import write_whole
from coursekit.course.frames import DISCUSSED, small
from coursekit.errors import InputError

CACHE = ".coursekit_cache"
RUNS_KEPT = 4  # of each chapter: enough for two editions, each with and without the fraud table
EVAL = re.compile(r"\{eval\}`([^`]+)`")
PROJECTOR = "coursekit.course.projection"
NOT_RUN_BY_CHAPTERS = ("book", "cli", "grading", "workspace")


@dataclass(frozen=True)
class Step:
    """A cell or an `{eval}` role, and the line of the file on which it starts."""

    line: int
    code: str
    may_fail: bool = False
    is_projected: bool = False
    in_lecture: bool = False
    discussed: str = ""  # the settings of its sliders that the text names, in JSON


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
    unused = [package / "course" / name for name in NOT_RUN_BY_CHAPTERS]
    files = [Path(__file__), *(file for file in files if set(file.parents).isdisjoint(unused))]
    installed = sorted(f"{each.name} {each.version}" for each in distributions())
    digest = hashlib.sha256(repr((sys.version, installed, real_fraud)).encode())
    for file in sorted(files):
        digest.update(file.read_bytes())
    return digest.hexdigest()


def _steps(notebook: NotebookNode) -> list[Step]:
    """All the code in reading order."""
    steps = []
    for cell, line in zip(notebook.cells, notebook.metadata.source_map, strict=True):
        if cell.cell_type == "code":
            is_projected = "slide" in tags(cell) or in_lecture(cell)
            may_fail, named = "raises-exception" in tags(cell), cell.metadata.get("discussed")
            discussed = json.dumps(named, default=str) if named else ""
            steps.append(
                Step(line, cell.source, may_fail, is_projected, in_lecture(cell), discussed)
            )
        else:
            for role in EVAL.finditer(cell.source):
                below = cell.source.count("\n", 0, role.start())
                steps.append(Step(line + below, f"print(({role[1]}), end='')"))
    return steps


def _cached(
    path: Path, notebook: NotebookNode, cache: Path, context: str, real_fraud: bool
) -> list[list[NotebookNode]]:
    """The outputs of each step. Prose is no part of the key, so rewording runs nothing."""
    steps = _steps(notebook)
    if not steps:
        return []
    key = hashlib.sha256(repr((context, [replace(step, line=0) for step in steps])).encode())
    for file in sorted(_readable_by(path)):
        key.update(file.read_bytes())
    entry = cache / path.parent.name / path.stem / f"{key.hexdigest()}.json"
    if not entry.exists():
        start = time.perf_counter()
        write_whole(entry, json.dumps(_run(path, steps, real_fraud)).encode())
        write_whole(cache / ".gitignore", b"*\n")
        ran = f"Ran {path.parent.name}/{path.name} in {time.perf_counter() - start:.0f} s\n"
        print(ran, end="", flush=True)  # in one piece, since other threads print too
    entry.touch()
    for old in sorted(entry.parent.glob("*.json"), key=os.path.getmtime)[:-RUNS_KEPT]:
        old.unlink()
    return nbformat.from_dict(json.loads(entry.read_bytes()))


def _readable_by(chapter: Path) -> set[Path]:
    """The files that it names, and those beside it, since its code may also make up a name."""
    folder = chapter.parent
    return attachments.of_chapter(chapter) | {
        file
        for file in folder.rglob("*")
        if file.is_file() and file.suffix != ".md"
        if not any(part[0] in "._" for part in file.relative_to(folder).parts)
    }


def _run(path: Path, steps: list[Step], real_fraud: bool) -> list[list[NotebookNode]]:
    groups = [_cells(step) for step in steps]
    owners = [step for step, group in zip(steps, groups, strict=True) for _ in group]
    switches = {"COURSEKIT_STRICT": "1", "COURSEKIT_FRAMES": "1"}
    switches["COURSEKIT_WITHHOLD_FRAUD"] = "" if real_fraud else "1"
    try:
        kernel.run(new_notebook(cells=[*chain(*groups)]), path.parent, **switches)
    except kernel.CellFailed as failure:
        step = owners[failure.cell]
        line, shown = step.line + failure.line, step.code.split("\n")[failure.line].strip()
        raise InputError(f"{path}, line {line}: {failure}\n    {shown}") from None
    return [[_lightened(output) for cell in group for output in cell.outputs] for group in groups]


def _lightened(output: NotebookNode) -> NotebookNode:
    """A Matplotlib figure needs few colours. Any other picture, such as a photograph, is kept."""
    forms = output.get("data", {})
    if "image/png" in forms and forms.get("text/plain", "").startswith("<Figure size"):
        forms["image/png"] = small(base64.b64decode(forms["image/png"]))
    return output


def _cells(step: Step) -> list[NotebookNode]:
    cell = new_code_cell(step.code, metadata={"tags": ["raises-exception"] * step.may_fail})
    tell = f"__import__('os').environ[{DISCUSSED!r}] = {step.discussed!r}"
    cells = [new_code_cell(tell), cell] if step.discussed else [cell]
    if not step.is_projected:
        return cells
    load = f"%load_ext {PROJECTOR}"
    if step.in_lecture:
        load += f"\n__import__('sys').modules[{PROJECTOR!r}].skip_bitmaps(get_ipython())"
    return [new_code_cell(load), *cells, new_code_cell(f"%unload_ext {PROJECTOR}")]


def _finish(notebook: NotebookNode, results: list[list[NotebookNode]]) -> NotebookNode:
    outputs = iter(results)
    for cell in notebook.cells:
        if cell.cell_type == "code":
            shown = next(outputs)
            cell.outputs = [] if "remove-output" in tags(cell) else shown
        else:
            cell.source = EVAL.sub(lambda _: _printed(next(outputs)), cell.source)
    notebook.cells = [cell for cell in notebook.cells if "remove-cell" not in tags(cell)]
    return notebook


def _printed(outputs: list[NotebookNode]) -> str:
    """A computed value, which stays text whatever it holds."""
    text = "".join(output.text for output in outputs if output.get("name") == "stdout")
    return re.sub(r"([\\`*_\[\]<$|])", r"\\\1", text)
