"""The markers that fence off what students must not get. Anything like one must be exact."""

import difflib
import re

from coursekit.errors import InputError

CODE, TEXT = "### {} {}", "<!-- {} {} -->"
MARKERS = [f"{edge} {kind}" for edge in ("BEGIN", "END") for kind in ("SOLUTION", "HIDDEN")]


def split(source: str, form: str, kind: str, stub: str = "") -> tuple[str, list[str]]:
    """The source with `stub` in place of each marked region, and the regions."""
    begin, end = form.format("BEGIN", kind), form.format("END", kind)
    kept: list[str] = []
    regions: list[str] = []
    region: list[str] | None = None
    for line in source.splitlines():
        if line.strip() == begin and region is None:
            region = []
        elif line.strip() == end and region is not None:
            regions.append("\n".join(region))
            region = None
            if stub:
                kept.append(line.removesuffix(line.lstrip()) + stub)
        elif line.strip() in (begin, end) or _resembles_marker(line):
            raise InputError(
                f"The marker {line.strip()!r} is misspelt, unbalanced or out of place. "
                f"This cell takes {begin!r} and then {end!r}, each on a line of its own."
            )
        else:
            (kept if region is None else region).append(line)
    if region is not None:
        raise InputError(f"{begin!r} has no {end!r} in its cell. Add one.")
    return "\n".join(kept).strip(), regions


def without_hidden(code: str, stub: str = "pass") -> str:
    """A check as a student's notebook has it."""
    return split(code, CODE, "HIDDEN", stub)[0]


def hidden_in(code: str) -> list[str]:
    """The regions of a check that only the grader has."""
    return split(code, CODE, "HIDDEN")[1]


def _resembles_marker(line: str) -> bool:
    comment = re.search(r"(?:^\W*|#|<!--)([^#<]*)$", line)
    words = " ".join(re.findall(r"[A-Z]+", comment[1].upper())) if comment else ""
    shouted = re.search(r"\b(SOLUTIONS?|HIDDEN)\b", line)
    return bool(shouted or difflib.get_close_matches(words, MARKERS, cutoff=0.8))
