"""Hashes by which to know a value or a file again, even after Git or Jupyter has rewritten it."""

import hashlib
import json
import warnings
from collections.abc import Iterator
from pathlib import PurePosixPath

NOTEBOOK_SUFFIXES = (".md", ".ipynb")
# Metadata that records how a notebook was shown, run and saved.
AUTOMATIC = {
    *("collapsed", "editable", "jp-MarkdownHeadingCollapsed", "scrolled", "slideshow", "vscode"),
    *("ExecuteTime", "execution", "trusted", "user_expressions", "widgets"),
    *("jupyter", "jupytext", "kernelspec", "language_info"),
}


def fingerprint(*parts: object) -> str:
    """A short text that stands for these parts, and is the same on every machine."""
    return hashlib.sha256("\0".join(map(str, parts)).encode(errors="replace")).hexdigest()


def hashes_of(name: str, content: bytes) -> Iterator[str]:
    """Hashes of a file. Two files that share one hold the same work.

    The first is of the bytes. A notebook has a second, of only what a person writes in it, so that
    running and saving it is no edit. That one is slower, and is computed only if it is asked for.
    """
    yield content_hash(content)
    suffix = PurePosixPath(name).suffix
    if suffix in NOTEBOOK_SUFFIXES and (substance := _substance(content, suffix)):
        yield content_hash(json.dumps(substance, sort_keys=True, default=str).encode())


def content_hash(content: bytes) -> str:
    """A hash that a change of line endings, as Git makes on Windows, leaves alone."""
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()


def _substance(content: bytes, suffix: str) -> list[object] | None:
    """What a person wrote in a notebook, or None if it cannot be read as one."""
    import jupytext  # slow to load

    try:
        with warnings.catch_warnings(action="error", category=UserWarning):
            text = content.decode("utf-8-sig").replace("\r\n", "\n")
            notebook = jupytext.reads(text, suffix.removeprefix("."))
    except Exception:  # Jupytext passes on whatever its JSON, YAML and Markdown parsers raise.
        return None
    cells = [
        (cell.cell_type, source, _written(cell.metadata), cell.get("attachments") or {})
        for cell in notebook.cells
        if (source := cell.source.strip())
    ]
    return [_written(notebook.metadata), cells]


def _written(metadata: dict) -> dict:
    return {key: value for key, value in metadata.items() if value and key not in AUTOMATIC}
