"""Marking many submissions at once, and saving each result as it arrives."""

import queue
import sys
import threading
import warnings
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import AbstractContextManager, ExitStack, closing

from joblib import cpu_count
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from coursekit.course.exercises.marking import Start
from coursekit.course.exercises.process import Process, spawned
from coursekit.course.grading.course import Course
from coursekit.course.grading.gradebook import Gradebook
from coursekit.course.grading.records import File, Result
from coursekit.course.grading.sandbox import Lane
from coursekit.errors import InputError

MOST_LANES = 4  # the checks share one interpreter, so more would only wait


def unmarked(book: Gradebook, course: Course, seconds: float) -> list[tuple[File, float]]:
    """The files to run, each with its time limit, which is never less than it has had before.

    Whose a file is does not matter here, so no decision ever has to wait for a notebook to run.
    """
    results, waiting = book.results(), {}
    for file in book.files():
        exercise, result = file.reading.exercise, results.get(file.reading.work)
        if file.sender.kind == "earlier" or exercise not in course.masters:
            continue
        if not result:
            waiting[file.reading.work] = file, seconds
        elif result.checks != course.checks[exercise] or (
            result.stops and seconds > result.seconds
        ):
            waiting[file.reading.work] = file, max(seconds, result.seconds)
    return list(waiting.values())


def run_all(
    book: Gradebook, course: Course, seconds: float, confine: Callable[[], list[str]] | None
) -> None:
    """Mark whatever has no result under today's checks: in a sandbox, or with None unconfined."""
    if not (waiting := unmarked(book, course, seconds)):
        return
    confined, count = confine and confine(), min(cpu_count(), MOST_LANES, len(waiting))
    free: queue.SimpleQueue[Start] = queue.SimpleQueue()
    abandoned = threading.Event()

    def run(file: File, seconds: float) -> Result:
        def start_unless_abandoned() -> AbstractContextManager[Process]:
            if abandoned.is_set():
                raise KeyboardInterrupt
            return start()

        start, content = free.get(), book.content(file.digest) or b""
        try:
            return course.mark(content, file.reading, start_unless_abandoned, seconds)
        finally:
            free.put(start)

    with ExitStack() as stack:
        stack.enter_context(warnings.catch_warnings(action="ignore"))
        stack.enter_context(threadpool_limits(1))
        code = "\n".join(cell for file, _ in waiting for cell in file.reading.code.values())
        for _ in range(count):
            lane = confined and stack.enter_context(closing(Lane(confined, code)))
            free.put(lane.start if lane else spawned)
        pool = ThreadPoolExecutor(count)
        stack.callback(pool.shutdown, cancel_futures=True)
        stack.callback(abandoned.set)
        futures = {pool.submit(run, *job): job[0] for job in waiting}
        # Only this thread saves, so a notebook cut short by Ctrl-C never loses marks by it.
        for future in tqdm(as_completed(futures), "Grading", len(futures), unit=" notebooks"):
            try:
                result = future.result()
            except InputError:
                raise
            except Exception as error:  # the file is in for good, and must not block every run
                tqdm.write(f"{futures[future].path} could not be run: {error!r}", sys.stderr)
            else:
                book.add_result(futures[future].reading.work, result)
