"""Finding a written answer that a student typed outside the place meant for it."""

import ast
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from itertools import pairwise
from pathlib import Path

from coursekit.course.exercises import generate
from coursekit.course.exercises.master import Master
from coursekit.course.exercises.submission import Submission
from coursekit.course.exercises.written import MARKER

MOST_CHARACTERS = 30_000  # of a written answer; a cell of Excel holds little more
# Jupytext's header, and how release 0.1 ended an exercise.
BOILERPLATE = """jupytext text_representation extension md format_name myst format_version
jupytext_version kernelspec display_name Python ipykernel language python name python3
Generated from solutions. Save, and hand in this file. Marking runs your code afresh, and
tries your functions on inputs that you have not seen. Prints the same summary."""
SENTENCE = 8  # words; a shorter comment is about the code


def misplaced(submission: Submission, master: Master, root: Path, answers: Iterable[str]) -> str:
    """The prose that a student added outside the places meant for it, code cells included."""
    ours, answered = _our_phrases(master, root), "\n".join(answers)

    def is_theirs(line: str) -> bool:
        phrases = _phrases(line)
        return 2 * len(phrases - ours) > len(phrases) and line.strip() not in answered

    # The prose of release 0.1 has been rewritten since, and would pass for the student's.
    marker = MARKER.search(submission.text) if submission.version == 1 else None
    lines = MARKER.sub("", submission.text[marker.start() if marker else 0 :]).splitlines()
    lines += (line for cell in submission.cells for line in _prose_in(cell).splitlines())
    return "\n".join(filter(is_theirs, lines))[:MOST_CHARACTERS]


@lru_cache(maxsize=64)
def _our_phrases(master: Master, root: Path) -> frozenset[tuple[str, str]]:
    """The pairs of words that an exercise comes with. Most outlast a small rewording."""
    handed_out = (root / "exercises").glob(f"{master.name}.md")
    texts = [cell.source for cell in master.cells]
    texts += [problem.stub for problem in master.problems]
    texts += [path.read_text(encoding="utf-8", errors="replace") for path in handed_out]
    texts += [BOILERPLATE] + [
        text.replace("{name}", master.name)
        for text in vars(generate).values()
        if isinstance(text, str)
    ]
    return _phrases("\n".join(texts))


@lru_cache(maxsize=4096)
def _phrases(text: str) -> frozenset[tuple[str, str]]:
    return frozenset(pairwise(re.findall(r"\b[^\W\d_]+\b", text.casefold())))


@lru_cache(maxsize=4096)
def _prose_in(cell: str) -> str:
    """The prose in a code cell: long comments and texts, or all of it if it is not Python."""
    if len(cell) > MOST_CHARACTERS or cell.startswith(generate.LOADER[:20]):
        return ""
    passages = re.findall(r"(?m)(?:^#.*\n?)+", cell)
    try:
        with suppress(RecursionError, MemoryError):
            for statement in ast.parse(re.sub(r"(?m)^\s*[%!].*", "", cell)).body:
                match getattr(statement, "value", None):
                    case ast.Constant(str(text)) | ast.Call(args=[ast.Constant(str(text))]):
                        passages.append(text)
            if not re.search(r"(?m)^[^#\n]", cell):
                return cell
    except (SyntaxError, ValueError):
        return cell if re.search(r"[^\W\d]+,? [^\W\d]+,? [^\W\d]+", cell) else ""
    return "\n".join(passage for passage in passages if len(passage.split()) >= SENTENCE)
