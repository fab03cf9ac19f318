"""An edition of the course is the same text under another seed."""

import copy
import re

from nbformat import NotebookNode

SEED_LINE = re.compile(r"^(SEED *= *)\d[\d_]*(?=[ \t]*(#.*)?\r?$)", re.MULTILINE)


def reseeded(code: str, seed: int) -> str:
    """The code, with this seed in its line `SEED = N`."""
    return SEED_LINE.sub(rf"\g<1>{seed}", code)


def with_seed(notebook: NotebookNode, seed: int) -> NotebookNode:
    """A copy of the notebook with this seed in its code."""
    edition = copy.deepcopy(notebook)
    for cell in edition.cells:
        if cell.cell_type == "code":
            cell.source = reseeded(cell.source, seed)
    return edition
