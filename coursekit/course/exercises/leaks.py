"""Finding solutions and hidden checks in what is about to be given to students."""

import base64
import html
import io
import re
import tarfile
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import nbformat

from coursekit.course.cells import tags
from coursekit.course.exercises.master import EXAMS, Master

RUN = 16  # this many words in a row are no coincidence
SHORTEST = 8  # a shorter secret is looked for whole, and one shorter than this cannot be told apart
BASE64_CHECKS = re.compile(r"eyJmb3JtYXQi[\w+/=\s]+")  # how `{"format"` starts in base64
NOT_TEXT = (".png", ".jpg", ".gif", ".ico", ".woff", ".woff2", ".ttf", ".otf", ".eot", ".pyc")
Words = tuple[str, ...]


class Secrets:
    """What only the masters hold. Words are compared, so layout, HTML and JSON hide nothing.

    Masters named in `released` have no secrets. The questions of an exam are secret too, unless it
    is the `paper` that is being handed out.
    """

    def __init__(
        self, masters: list[Master], released: Sequence[str] = (), paper: str = ""
    ) -> None:
        self._runs = _secrets(masters, released, paper)
        self._lengths: dict[Words, set[int]] = {}
        for run in self._runs:
            self._lengths.setdefault(run[:SHORTEST], set()).add(len(run))

    def quoted_in(self, text: str) -> str:
        """The first secret in a text, after its master's path, or nothing."""
        words = _words(text)
        for at, start in enumerate(_runs(words, SHORTEST)):
            for length in self._lengths.get(start, ()):
                if (run := words[at : at + length]) in self._runs:
                    return f"{self._runs[run]}: “{' '.join(run)}”"
        return ""


def quotations(
    paths: Iterable[Path], masters: list[Master], released: Sequence[str] = (), paper: str = ""
) -> list[str]:
    """A line for each file that quotes a secret. Archives are opened, but no PDF or picture."""
    secrets = Secrets(masters, released, paper)
    files = (one for path in paths for one in [path, *sorted(path.rglob("*"))] if one.is_file())
    texts = (text for file in files for text in _texts(str(file), file.read_bytes()))
    return [f"{name} quotes {leak}" for name, text in texts if (leak := secrets.quoted_in(text))]


def _secrets(masters: list[Master], released: Sequence[str], paper: str) -> dict[Words, str]:
    """Runs of words that only a master holds, each with the master's path."""
    unseen = [master for master in masters if master.is_exam and master.name != paper]
    secrets = {}
    for master in (one for one in masters if one.name not in released):
        hidden, given = master.secrets, _shown(master)
        if master in unseen:
            prose = [cell.source for cell in master.cells if cell.cell_type == "markdown"]
            hidden = [*hidden, *prose]
            given = "\n".join(_shown(other) for other in masters if other not in unseen)
        given = " ".join(_words(given))
        for words in map(_words, hidden):
            for run in _runs(words, max(SHORTEST, min(RUN, len(words)))):
                if " ".join(run) not in given:
                    secrets[run] = f"solutions/{f'{EXAMS}/' * master.is_exam}{master.name}.md"
    return secrets


def _shown(master: Master) -> str:
    """What students are meant to read, though a secret repeats it: faulty code, and messages."""
    cells = [cell.source for cell in master.cells if "checks" not in tags(cell)]
    checks = "\n".join(problem.check for problem in master.problems)
    return "\n".join([*cells, *re.findall(r'"(.*?)"', checks)])


def _texts(name: str, content: bytes) -> Iterator[tuple[str, str]]:
    """The text of a file, or of each file in an archive, and of any checks packed inside."""
    if name.lower().endswith(NOT_TEXT):
        return
    if content.startswith(b"PK\3\4"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            for member in archive.namelist():
                yield from _texts(f"{name}/{member}", archive.read(member))
    elif name.endswith((".tar.gz", ".tgz", ".tar")):
        with tarfile.open(fileobj=io.BytesIO(content)) as tar:
            for entry in tar:
                if entry.isfile() and (file := tar.extractfile(entry)):
                    yield from _texts(f"{name}/{entry.name}", file.read())
    else:
        text = content.decode(errors="replace")
        if name.endswith(".ipynb"):
            with suppress(Exception):  # What is not a notebook is read as it stands.
                yield name, "\n".join(cell.source for cell in nbformat.reads(text, 4).cells)
        yield name, text
        if name.endswith((".html", ".htm", ".xml")):
            yield name, html.unescape(re.sub(r"<[^<>]*>", " ", text))
        for packed in BASE64_CHECKS.findall(text):
            letters = re.sub(r"[\s=_]", "", packed)
            whole = letters[: len(letters) // 4 * 4]
            yield f"{name} (its packed checks)", base64.b64decode(whole).decode(errors="replace")


def _words(text: str) -> Words:
    # JSON spells a new line \n and a dash \u2014. Only ASCII words count, so both sides agree.
    return tuple(re.findall(r"\w+", re.sub(r"\\+(u[0-9a-f]{4}|[nrt])", " ", text), re.ASCII))


def _runs(words: Words, length: int) -> Iterator[Words]:
    return zip(*(words[start:] for start in range(length)), strict=False)
