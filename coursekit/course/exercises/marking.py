"""Running a notebook cell by cell, and judging each answer at the moments when it counts.

An answer counts as it stands at its last `exercise.check`, or where it is first given if it has
none, so a name may be reused later. It also counts if it is right at the end. Of a choice, only the
last that was made counts. A cell or a function that has to be stopped costs a new process, in which
the cells that did finish are run again.
"""

import pickle
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass

from coursekit.course.exercises.checks import Question
from coursekit.course.exercises.judge import NOT_ANSWERED, Judge, Lost, Verdict
from coursekit.course.exercises.process import SECONDS, Process
from coursekit.course.exercises.submission import answers
from coursekit.errors import InputError

Start = Callable[[], AbstractContextManager[Process]]
MOST_STOPS = 10
SECONDS_TO_START = 180
BUDGET = 20  # a whole notebook gets so many times the limit of one cell
ONLY_A_CHECK = re.compile(r"exercise\.(check|summary)\([\w\"']*\)")


def mark(
    cells: Sequence[str],
    questions: list[Question],
    judge: Judge,
    start: Start,
    seconds: float = SECONDS,
    files: Mapping[str, bytes] | None = None,
) -> tuple[dict[str, Verdict], list[str]]:
    """The verdict on each question, and a line about each cell that failed.

    `files` are put where the notebook runs.
    """
    sitting = Sitting(questions, judge, start, seconds, files)
    with sitting.stack:
        # A cell that was moved above what it needs gets a second try at the end.
        early = [cell for cell in cells if sitting.take(cell).startswith("NameError")]
        for cell in early:
            sitting.take(cell)
        return sitting.finish(), list(sitting.failures.values())


@dataclass
class Sitting:
    """One run through one notebook."""

    questions: list[Question]
    judge: Judge
    start: Start
    seconds: float
    files: Mapping[str, bytes] | None

    def __post_init__(self) -> None:
        self.stack, self.stops = ExitStack(), 0
        self.process: Process | None = None
        self.processes: list[Process] = []
        self.finished: list[str] = []
        self.verdicts = {one.name: Verdict("blank", NOT_ANSWERED) for one in self.questions}
        self.judged_after: dict[str, int] = {}  # how many cells had run at the last judging
        self.excuses: dict[str, Verdict] = {}  # why an answer is missing
        self.failures: dict[str, str] = {}

    def take(self, cell: str) -> str:
        """Run a cell, and judge what it answers or checks. Returns its error, if it had one."""
        failure = None if ONLY_A_CHECK.fullmatch(cell) else self._run(cell)
        self.failures.pop(cell, None)
        if failure:
            first_line = cell.strip().partition("\n")[0][:60]
            self.failures[cell] = f"The cell that starts `{first_line}` failed. {failure.message}"
        for question in self.questions:
            name, status = question.name, self.verdicts[question.name].status
            gives = answers(cell, name)
            checks = re.search(rf"""\.check\( *["']{name}["']""", cell)
            if gives and failure:
                self.excuses[name] = Verdict(failure.status, f"Its cell failed. {failure.message}")
            is_open = status in ("blank", "stopped") or question.kind == "choose"
            if (gives and is_open) or (checks and status != "stopped"):
                self._judge(question, is_final=False)
        return failure.message if failure else ""

    def finish(self) -> dict[str, Verdict]:
        for question in self.questions:
            if self.verdicts[question.name].status != "stopped":
                self._judge(question, is_final=True)
        return {
            name: self.excuses.get(name, verdict) if verdict.status == "blank" else verdict
            for name, verdict in self.verdicts.items()
        }

    def _run(self, cell: str) -> Verdict | None:
        try:
            error = self._ready().ask({"cell": cell}).get("error")
        except Lost as lost:
            return self._stopped(lost)
        self.finished.append(cell)
        return Verdict("wrong", str(error)[:300]) if error else None

    def _judge(self, question: Question, is_final: bool) -> None:
        before = self.verdicts[question.name]
        is_settled = is_final and before.status == "right" and question.kind != "choose"
        if is_settled or self.judged_after.get(question.name) == len(self.finished):
            return
        self.judged_after[question.name] = len(self.finished)
        try:
            verdict = self.judge.verdict(question, self._ready().ask)
        except Lost as lost:
            verdict = self._stopped(lost)
        # By the end the name may mean something else, and a hint about that would mislead.
        is_news = verdict.status != "blank" and not is_final
        if question.kind == "choose":
            is_news = bool(verdict.mistake) or verdict.status == "recorded"
        if is_news or verdict.status == "right" or before.status == "blank":
            self.verdicts[question.name] = verdict

    def _stopped(self, lost: Lost) -> Verdict:
        self.stack.close()
        self.process, self.stops = None, self.stops + 1
        return Verdict("stopped", str(lost))

    def _ready(self) -> Process:
        """A process that has run every finished cell, with the clock started."""
        while self.stops <= MOST_STOPS and self._spent() < BUDGET * self.seconds:
            if self.process:
                self.process.allow(self.seconds)
                return self.process
            self.process = process = self._fresh()
            for index, cell in enumerate(self.finished):
                try:
                    process.allow(self.seconds)
                    process.ask({"cell": cell})
                except Lost as lost:
                    self._stopped(lost)
                    self.finished[index] = ""
                    break
        raise Lost("The notebook had used up its time before this was reached.")

    def _spent(self) -> float:
        return sum(process.spent for process in self.processes)

    def _fresh(self) -> Process:
        process = self.stack.enter_context(self.start())
        process.allow(SECONDS_TO_START)
        try:
            process.ask({"data": pickle.dumps(self.judge.data()), "files": self.files})
        except Lost:
            # None of the student's code has run, so this must not cost them a mark.
            raise InputError(
                "Python could not be started to run the notebook. Is the machine out of memory?"
            ) from None
        process.spent = 0.0  # starting up is not the student's doing
        self.processes.append(process)
        return process
