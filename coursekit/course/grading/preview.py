"""A whole notebook as inert parts for a page: text, code, what it printed, and its pictures."""

import json
import re
from collections.abc import Iterator

PACKED_LINE = re.compile(r"(?m)(?:^[\w+/=]{200,}\n?)+")  # of the checks
MOST_SHOWN = 1_000_000


def parts(content: bytes | None) -> list[tuple[str, str]]:
    """Each part's kind and its text. A picture's text is a PNG in base64."""
    if content is None:
        return [("markdown", "Release 0.1 did not keep the notebook.")]
    text = content.decode(json.detect_encoding(content), "replace")
    try:
        return list(_cells(json.loads(text)["cells"]))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        text = re.sub(r"(?ms)\A---\n.*?^---$|^\+\+\+\n", "", text.replace("\r\n", "\n"))
        pieces = re.split(r"(?ms)^```\{code-cell\}.*?\n(.*?)^```$", text[:MOST_SHOWN])
        kinds = ("markdown", "code")
        return [(kinds[at % 2], _tidy(piece)) for at, piece in enumerate(pieces) if piece.strip()]


def _cells(cells: list[dict]) -> Iterator[tuple[str, str]]:
    for cell in cells:
        yield "code" if cell["cell_type"] == "code" else "markdown", _tidy("".join(cell["source"]))
        for output in cell.get("outputs", []):
            data = output.get("data", {})
            if "image/png" in data:
                yield "picture", re.sub(r"[^\w+/=]", "", "".join(data["image/png"]))
            elif text := output.get("text") or data.get("text/plain") or output.get("evalue"):
                yield "output", _tidy("".join(text))


def _tidy(text: str) -> str:
    return PACKED_LINE.sub("…\n", text).strip()[:MOST_SHOWN]
