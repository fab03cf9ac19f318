"""What every notebook of the course shares: its kernel, its cells' tags, and its .ipynb form."""

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_notebook

KERNEL = {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"}


def tags(cell: NotebookNode) -> list[str]:
    return cell.metadata.get("tags", [])


def as_ipynb(cells: list[NotebookNode]) -> bytes:
    """The same cells always give the same bytes, since their random IDs are replaced."""
    for position, cell in enumerate(cells):
        cell.id = f"cell-{position}"
    metadata = {"kernelspec": KERNEL, "language_info": {"name": "python"}}
    text = nbformat.writes(new_notebook(cells=cells, metadata=metadata))
    return f"{text}\n".encode(errors="replace")
