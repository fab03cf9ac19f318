"""Marking many submissions at once, and saving each result as it arrives."""

import json
import queue
import threading
import warnings
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack, closing
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path

from joblib import cpu_count
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from coursekit.course.edition import SEED_LINE
from coursekit.course.exercises.judge import Judge, Verdict
from coursekit.course.exercises.marking import Start, mark
from coursekit.course.exercises.master import Master
from coursekit.course.exercises.process import spawned
from coursekit.course.exercises.seeds import fingerprint
from coursekit.course.exercises.submission import Submission
from coursekit.course.grading.identify import Entry
from coursekit.course.grading.sandbox import Lane
from coursekit.course.grading.sheets import save

FORMAT = 1
RELEASE = version("coursekit")
MOST_LANES = 4  # the checks share one interpreter, so more would only wait
WORTH_PRELOADING = 8  # submissions


class Job:
    """One submission to mark, and the file that holds its result."""

    def __init__(self, entry: Entry, master: Master, seconds: float, folder: Path) -> None:
        submission = entry.uploads[0].submission
        assert submission
        self.entry, self.seconds, self.student = entry, seconds, submission.student_id
        self.checks = master.checks(entry.edition, hidden=True)
        self.cells = _restored(submission, master, entry.edition)
        # Whatever could change a verdict changes the name, so a saved result is never stale.
        key = fingerprint(self.cells, self.student, self.checks, seconds, RELEASE)
        self.path = folder / f"{key[:32]}.json"

    def load(self) -> bool:
        """Take the saved result, if there is one."""
        try:
            saved = json.loads(self.path.read_bytes())
            verdicts = {name: Verdict(**fields) for name, fields in saved["verdicts"].items()}
            self.entry.verdicts, self.entry.failures = verdicts, saved["failures"]
        except (FileNotFoundError, ValueError, KeyError, TypeError):
            return False
        return True

    def run(self, start: Start) -> None:
        judge = Judge(self.checks, self.student, self.checks.edition)
        result = mark(self.cells, self.checks, judge, start, self.seconds)
        self.entry.verdicts, self.entry.failures = result

    def save(self) -> None:
        verdicts = {name: asdict(verdict) for name, verdict in self.entry.verdicts.items()}
        result = {"format": FORMAT, "verdicts": verdicts, "failures": self.entry.failures}
        save(self.path, json.dumps(result))


def _restored(submission: Submission, master: Master, seed: int) -> list[str]:
    """The student's cells, after the instructor's copy of those that the exercise came with."""
    preamble = SEED_LINE.sub(f"SEED = {seed}", master.preamble)
    given = [step for step in master.steps if isinstance(step, str)]
    is_whole = set(given) <= set(submission.cells)
    return [preamble, *([] if is_whole else given), *submission.cells]


def run_all(jobs: list[Job], confined: list[str] | None) -> None:
    """Mark whatever has no saved result: in the sandbox, or with None unconfined."""
    waiting = [job for job in jobs if not job.load()]
    if done := len(jobs) - len(waiting):
        print(f"{done} of {len(jobs)} are unchanged since the last run.")
    count = min(cpu_count(), MOST_LANES, len(waiting))
    free: queue.SimpleQueue[Start] = queue.SimpleQueue()
    abandoned = threading.Event()

    def run(job: Job) -> None:
        start = free.get()
        try:
            job.run(start)
            if not abandoned.is_set():
                job.save()
        finally:
            free.put(start)

    with ExitStack() as stack:
        stack.enter_context(warnings.catch_warnings(action="ignore"))
        stack.enter_context(threadpool_limits(1))
        for _ in range(count):
            if confined:
                lane = Lane(confined, preload=len(waiting) >= WORTH_PRELOADING)
                stack.enter_context(closing(lane))
            free.put(lane.start if confined else spawned)
        # A second Ctrl-C closes the lanes under running notebooks, which must not lose marks by it.
        stack.callback(abandoned.set)
        pool = ThreadPoolExecutor(count or 1)
        # After Ctrl-C, those under way finish and are saved. The rest wait for the next run.
        stack.callback(pool.shutdown, cancel_futures=True)
        futures = as_completed([pool.submit(run, job) for job in waiting])
        bar = tqdm(
            futures, "Grading", len(jobs), initial=done, unit=" notebooks", disable=not count
        )
        for future in bar:
            future.result()
