"""Runs every notebook of the course through nbval, as part of plain `pytest`.

A cell fails if it raises or warns. A cell that is meant to is tagged `raises-exception` or `warns`.
With `--rerun`, each cell of a chapter then runs again, and must show what it showed before.
"""

import os
import re
from collections import defaultdict
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from unittest.mock import patch

import pytest
from jupyter_client import KernelManager
from nbval.plugin import IPyNbCell, IPyNbFile, find_metadata_tags

# Set before NumPy loads, and inherited by the kernels.
os.environ.update(COURSEKIT_OFFLINE="1", COURSEKIT_STRICT="1", TQDM_DISABLE="1")
for library in "OMP", "OPENBLAS", "MKL":
    os.environ[f"{library}_NUM_THREADS"] = "1"
os.environ.pop("MPLBACKEND", None)  # A kernel would keep it, and then show and close no figure.
os.environ["VECLIB_MAXIMUM_THREADS"] = "1"
if os.environ.get("COURSEKIT_DATA"):  # A kernel starts in its notebook's folder.
    os.environ["COURSEKIT_DATA"] = str(Path(os.environ["COURSEKIT_DATA"]).resolve())

NOTEBOOK_FOLDERS = ("chapters", "exercises", "solutions")
WARNING = re.compile(r"\b\w*Warning: ")
# Run in each kernel first. With nobody to show sliders to, it draws each at both ends.
PREPARE_KERNEL = """
def _prepare():
    import warnings
    from coursekit.course.frames import frame
    from coursekit.course.sliders import Player

    def try_the_ends(player):
        print(player.text.value, "picture", hash(bytes(player.picture.value)))
        starts = {name: slider.value for name, slider in player.sliders.items()}
        for name, slider in player.sliders.items():
            ends = getattr(slider, "options", None) or (slider.min, slider.max)
            for value in ends[0], ends[-1]:
                if value != starts[name]:  # The start has just been drawn.
                    frame(player.draw, starts | {name: value})

    Player._ipython_display_ = try_the_ends
    warnings.simplefilter("always")

_prepare()
"""

collect_ignore = ["tests/benchmarks", "tests/built"]


def pytest_addoption(parser):
    parser.addoption("--seed", type=int, help="run the notebooks with this in their SEED line")
    parser.addoption("--rerun", action="store_true", help="run each cell of a chapter again")
    parser.addoption("--built", type=Path, help="a finished build of the course, for tests/built")


def pytest_configure(config):
    import matplotlib

    matplotlib.use("Agg")
    config.option.nbval_current_env = True
    # The cells of a notebook share a kernel, so they must go to one xdist worker.
    if config.getoption("dist", "no") == "load":
        config.option.dist = "loadscope"


def pytest_collect_file(file_path, parent):
    if file_path.suffix in (".md", ".ipynb") and ".ipynb_checkpoints" not in file_path.parts:
        folders = (parent.config.rootpath / name for name in NOTEBOOK_FOLDERS)
        if any(file_path.is_relative_to(folder) for folder in folders):
            return Notebook.from_parent(parent, path=file_path)


class Notebook(IPyNbFile):
    """nbval's collector, fed by Jupytext."""

    def collect(self):
        import jupytext

        from coursekit.course.edition import with_seed

        self.nb = jupytext.read(self.path)
        if (seed := self.config.getoption("seed")) is not None:
            self.nb = with_seed(self.nb, seed)
        code_cells = (cell for cell in self.nb.cells if cell.cell_type == "code")
        items = [self.item(Cell, number, cell) for number, cell in enumerate(code_cells)]
        yield from items
        if self.config.getoption("rerun") and self.path.parent.name == "chapters":
            # Last to first, so that no cell is rescued by a fresh run of those above it.
            for first in reversed(items):
                yield self.item(Rerun, first.cell_num, first.cell, first=first)

    def item(self, kind, number, cell, **extra):
        # Stored outputs are not compared: what a notebook claims, it asserts.
        options = defaultdict(bool, find_metadata_tags(cell.metadata), check=False)
        name = f"{kind.__name__} {number}"
        return kind.from_parent(
            self, name=name, cell_num=number, cell=cell, options=options, **extra
        )

    def setup(self):
        from coursekit.course.kernel import private_channels

        stack = ExitStack()
        self.addfinalizer(stack.close)
        manager = partial(KernelManager, **stack.enter_context(private_channels()))
        with patch("nbval.kernel.KernelManager", manager):  # nbval has no option for this.
            super().setup()
        self.kernel.await_reply(self.kernel.execute_cell_input(PREPARE_KERNEL), timeout=60)


class Cell(IPyNbCell):
    """nbval's cell, which also minds warnings. They stay warnings, as a student meets them."""

    def runtest(self):
        self.output_timeout = 60  # nbval's five seconds are too few on a busy machine.
        super().runtest()
        stderr = "".join(out.text for out in self.test_outputs if out.get("name") == "stderr")
        if WARNING.search(stderr) and "warns" not in self.cell.metadata.get("tags", []):
            self.raise_cell_error(
                "Unexpected warning. If it is meant, tag the cell `warns`.", stderr
            )

    def shown(self):
        """The text and the pictures that the cell showed, without warnings and progress bars."""
        parts = []
        for out in self.test_outputs:
            data = out.get("data", {})
            parts.append(out.text if out.get("name") == "stdout" else data.get("text/plain", ""))
            if "image/png" in data:
                parts.append(f" picture {hash(data['image/png'])}\n")
        return "".join(parts)


class Rerun(Cell):
    """A cell run a second time. One that prints a timing is tagged `varies`."""

    def __init__(self, *, first, **arguments):
        super().__init__(**arguments)
        self.first = first

    def runtest(self):
        super().runtest()
        before, after = self.first.shown(), self.shown()
        if before != after and "varies" not in self.cell.metadata.get("tags", []):
            self.raise_cell_error(
                "Run again, the cell shows something else.", f"{before}\nbecame\n{after}"
            )


@pytest.fixture(autouse=True)
def doctest_names(request, doctest_namespace):
    if isinstance(request.node, pytest.DoctestItem):
        import numpy as np
        import pandas as pd

        import coursekit as ck

        doctest_namespace.update(ck=ck, np=np, pd=pd)
