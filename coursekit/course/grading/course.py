"""The course as grading sees it: its masters, and what they make of a file."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from functools import cached_property, lru_cache
from importlib.metadata import version
from pathlib import Path, PurePosixPath

import coursekit
from coursekit.course import settings
from coursekit.course.exercises import leaks
from coursekit.course.exercises.attachments import quoted_in
from coursekit.course.exercises.grade import grade_notebook
from coursekit.course.exercises.handout import file_hashes
from coursekit.course.exercises.marking import Start
from coursekit.course.exercises.master import Master, read_all
from coursekit.course.exercises.process import Process
from coursekit.course.exercises.submission import Submission, parse
from coursekit.course.fingerprints import content_hash, fingerprint
from coursekit.course.grading.misplaced import MOST_CHARACTERS, misplaced
from coursekit.course.grading.records import Reading, Result
from coursekit.errors import InputError

RELEASE = version("coursekit")
EXPORTS = {".py": "a Python script", ".html": "a web page", ".pdf": "a PDF"}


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

    def up_to_date(self) -> "Course":
        """This course, read again if any of its files has been edited since."""
        return self if last_edited(self.root) == self.edited else Course(self.root)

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
            elsewhere=misplaced(submission, master, self.root, written.values()) if written else "",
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
        """Whether the data have changed since this copy was made, in an exam or an exercise with
        files. Only there can a number that a student typed in earn a mark."""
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


def _with_files(wording: dict[str, str], files: dict[str, str]) -> dict[str, str]:
    """An exercise's fingerprints, where that of the data also covers these files."""
    return {name: one if name else fingerprint(one, files) for name, one in wording.items()}


def _checks_of(master: Master) -> str:
    """A fingerprint of all that could change a verdict, by which a stale result is known."""
    problems = json.dumps([asdict(problem) for problem in master.problems], default=sorted)
    named = sorted(quoted_in(master.source, master.folder))  # those of hidden checks too
    tables = file_hashes(master), [content_hash((master.folder / n).read_bytes()) for n in named]
    return fingerprint(master.preamble, master.shared, master.given, problems, tables, RELEASE)
