"""Closing a code fence or a comment that was left open in a written answer.

In a Markdown notebook, either would otherwise swallow the cells that follow it.
"""

import re
from typing import Any

FENCE = re.compile(r" {0,3}(`{3,}(?=[^`]*$)|~{3,})")
CELL = re.compile(r"`{3,}\{(code|raw)-cell\}")
BREAK = re.compile(r"\+\+\+( \{.*\})?\s*$")


def mend(text: str) -> str:
    """The notebook's text, with whatever is still open at the end of a text cell closed there."""
    lines: list[str] = []
    closer, is_code = "", False
    for line in text.splitlines():
        if closer and not is_code and (CELL.match(line) or BREAK.match(line)):
            lines += [closer, ""]
            closer = ""
        lines.append(line)
        if closer:
            closer = "" if _closes(line, closer) else closer
        elif fence := FENCE.match(line):
            closer, is_code = fence[1], bool(CELL.match(line))
        elif line.lstrip().startswith("<!--") and "-->" not in line:
            closer, is_code = "-->", False
    return "\n".join([*lines, closer] if closer else lines) + "\n"


def _closes(line: str, closer: str) -> bool:
    if closer == "-->":
        return closer in line
    return bool(re.fullmatch(rf" {{0,3}}{closer}+\s*", line))


def mend_on_save(model: dict[str, Any], **_: object) -> None:
    """A `pre_save_hook` for JupyterLab, so that an exercise reopens with all of its cells."""
    content = model.get("content")
    if isinstance(content, str) and "{code-cell}" in content and "= Exercise(" in content:
        model["content"] = mend(content)
