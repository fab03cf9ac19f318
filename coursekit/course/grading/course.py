"""The course as grading sees it: its masters, and what they make of a file."""

import ast
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from functools import cache, cached_property, lru_cache
from importlib.metadata import version
from itertools import pairwise
from pathlib import Path, PurePosixPath

import coursekit
from coursekit.course import settings
from coursekit.course.exercises import generate, leaks
from coursekit.course.exercises.attachments import quoted_in
from coursekit.course.exercises.grade import grade_notebook
from coursekit.course.exercises.handout import file_hashes
from coursekit.course.exercises.marking import Start
from coursekit.course.exercises.master import Master, read_all
from coursekit.course.exercises.process import Process
from coursekit.course.exercises.seeds import fingerprint
from coursekit.course.exercises.submission import Submission, parse
from coursekit.course.exercises.written import MARKER
from coursekit.course.fingerprints import content_hash
from coursekit.course.grading.records import Reading, Result
from coursekit.errors import InputError

RELEASE = version("coursekit")
MOST_CHARACTERS = 30_000  # of a written answer; a cell of Excel holds little more
EXPORTS = {".py": "a Python script", ".html": "a web page", ".pdf": "a PDF"}
# Jupytext's header, and how release 0.1 ended an exercise.
BOILERPLATE = """jupytext text_representation extension md format_name myst format_version
jupytext_version kernelspec display_name Python ipykernel language python name python3
Generated from solutions. Save, and hand in this file. Marking runs your code afresh, and
tries your functions on inputs that you have not seen. Prints the same summary."""
SENTENCE = 8  # words; a shorter comment is about the code


def find_root() -> Path:
    """The instructor's copy of the course: the one they are in, or that coursekit runs from."""
    for folder in Path.cwd(), *Path.cwd().parents, Path(coursekit.__file__).parents[1]:
        if any(folder.glob("solutions/[0-9]*.md")):
            return folder
    raise InputError(
        "Grading needs the masters in solutions/, which no installed package holds. "
        "Run this in your clone of the course."
    )


def last_edited(root: Path) -> list[int]:
    """Something that changes when a master, a file beside it or course.toml does."""
    paths = [*sorted(root.glob("solutions/**/[!.]*.*")), *root.glob(settings.FILE)]
    return [path.stat().st_mtime_ns for path in paths]


@lru_cache(maxsize=512)
def notebook(content: bytes) -> Submission:
    """A notebook's cells and prose. Windows' Notepad and PowerShell can save it in UTF-16."""
    return parse(content.decode(json.detect_encoding(content), "replace").encode())


class Course:
    """The masters in `root`, and the rules of its course.toml."""

    def __init__(self, root: Path, masters: list[Master] | None = None) -> None:
        self.root, self.edited, self.settings = root, last_edited(root), settings.load(root)
        masters = masters or read_all(root / "solutions")
        self.masters = {master.name: master for master in masters}
        self.rules = settings.load_rules(root, list(self.masters))
        self.checks = {master.name: _checks_of(master) for master in masters}
        self._phrases = cache(self._phrases_of)

    def read(self, content: bytes, path: str) -> Reading:
        """Recognise a file by its content, and take out its answers."""
        try:
            submission = notebook(content)
        except InputError as error:
            kind = EXPORTS.get(PurePosixPath(path).suffix.lower())
            return Reading(
                problem=f"It is {kind}, not the notebook itself." if kind else str(error)
            )
        try:
            checks = submission.checks()
            exercise, edition = str(checks.exercise), checks.edition
            asked = [str(question.name) for question in checks.questions]
            wording = _with_files(checks.wording, checks.files)
        except (InputError, AttributeError):
            exercise, edition, asked, wording = self._likeliest(submission), None, None, {}
        if exercise not in self.masters:
            return Reading(problem="It is a notebook, but not an exercise of this course.")
        master, generated = self.masters[exercise], edition if isinstance(edition, int) else None
        seeds = submission.seed, generated, self.settings.seed
        seed = next(seed for seed in seeds if seed is not None)
        written = {one.name: submission.written(one)[:MOST_CHARACTERS] for one in master.written}
        code = {one.name: submission.answer(one.name)[:MOST_CHARACTERS] for one in master.problems}
        return Reading(
            exercise,
            typed=submission.student_id,
            seed=seed,
            edition=generated,
            work=fingerprint(exercise, seed, submission.version, submission.cells),
            answers=written,
            code=code,
            asked=asked,
            version=submission.version,
            wording=wording,
            elsewhere=self._elsewhere(submission, exercise, written.values()) if written else "",
        )

    def mark(self, content: bytes, reading: Reading, start: Start, seconds: float) -> Result:
        """Run a notebook on the data that its student worked on."""
        started: list[Process] = []

        @contextmanager
        def start_and_note() -> Iterator[Process]:
            with start() as process:
                started.append(process)
                yield process

        seeds = reading.seed, reading.edition, self.settings.seed
        seed = next(one for one in seeds if one is not None and 0 <= one <= settings.LARGEST_SEED)
        verdicts, failures = grade_notebook(
            self.masters[reading.exercise], notebook(content), seed, start_and_note, seconds
        )
        return Result(
            self.checks[reading.exercise],
            seconds,
            {name: [one.status, one.message, one.mistake] for name, one in verdicts.items()},
            failures,
            [process.stop for process in started if process.stop],
        )

    def has_other_data(self, reading: Reading) -> bool:
        """Whether a master's data have changed since this copy, where typed numbers can count."""
        master = self.masters[reading.exercise]
        if "" not in reading.wording or not (master.is_exam or file_hashes(master)):
            return False
        return reading.wording[""] != _with_files(master.wording, file_hashes(master))[""]

    def is_reworded(self, reading: Reading, question: str) -> bool:
        """Whether a question has changed since this copy was made."""
        now = self.masters[reading.exercise].wording[question]
        return reading.wording.get(question, now) != now

    @cached_property
    def secrets(self) -> leaks.Secrets:
        return leaks.Secrets(list(self.masters.values()))

    def _likeliest(self, submission: Submission) -> str:
        """The exercise of a notebook that has lost its checks, by its title and its answers."""
        names = set(re.findall(r"(?m)^(?:def )?(\w+) *[=(]", submission.code))

        def likeness(master: Master) -> float:
            answered = sum(problem.name in names for problem in master.problems)
            return answered / (len(master.problems) or 1) + (master.title in submission.text) / 2

        best = max(self.masters.values(), key=likeness)
        return best.name if likeness(best) >= 0.5 else ""

    def _elsewhere(self, submission: Submission, exercise: str, answers: Iterable[str]) -> str:
        """The prose that a student added outside the places meant for it, code cells included."""
        ours, answered = self._phrases(exercise), "\n".join(answers)

        def is_theirs(line: str) -> bool:
            phrases = _phrases(line)
            return 2 * len(phrases - ours) > len(phrases) and line.strip() not in answered

        # The prose of release 0.1 has been rewritten since, and would pass for the student's.
        marker = MARKER.search(submission.text) if submission.version == 1 else None
        lines = MARKER.sub("", submission.text[marker.start() if marker else 0 :]).splitlines()
        lines += (line for cell in submission.cells for line in _prose_in(cell).splitlines())
        return "\n".join(filter(is_theirs, lines))[:MOST_CHARACTERS]

    def _phrases_of(self, exercise: str) -> frozenset[tuple[str, str]]:
        """The pairs of words that an exercise comes with. They outlast a corrected word."""
        master = self.masters[exercise]
        handed_out = (self.root / "exercises").glob(f"{exercise}.md")
        texts = [cell.source for cell in master.cells]
        texts += [problem.stub for problem in master.problems]
        texts += [path.read_text(encoding="utf-8", errors="replace") for path in handed_out]
        texts += [BOILERPLATE] + [
            text.replace("{name}", exercise)
            for text in vars(generate).values()
            if isinstance(text, str)
        ]
        return _phrases("\n".join(texts))


def _with_files(wording: dict[str, str], files: dict[str, str]) -> dict[str, str]:
    """An exercise's fingerprints, with its files in that of its data, which has no name."""
    return {name: one if name else fingerprint(one, files) for name, one in wording.items()}


def _checks_of(master: Master) -> str:
    """Whatever could change a verdict changes this, so a saved result is never taken for fresh."""
    problems = json.dumps([asdict(problem) for problem in master.problems], default=sorted)
    named = sorted(quoted_in(master.source, master.folder))  # those of hidden checks too
    tables = file_hashes(master), [content_hash((master.folder / n).read_bytes()) for n in named]
    return fingerprint(master.preamble, master.shared, master.given, problems, tables, RELEASE)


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
