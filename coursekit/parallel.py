"""Run tasks in order, here or through joblib (and so on Dask)."""

import time
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from numbers import Integral
from typing import TypeVar

from coursekit.errors import InputError
from coursekit.progress import progress

Task = TypeVar("Task")
Result = TypeVar("Result")

TASKS_EACH = 16  # for each worker in a round, so that few stand idle at its end
ROUND = 0.5  # seconds


def run(
    function: Callable[[Task], Result],
    tasks: Iterable[Task],
    total: int | None,
    label: str,
    n_jobs: int | None = 1,
    size: Callable[[Task], int] = lambda task: 1,
    threads: bool = False,
) -> Iterator[Result]:
    """Yield `function(task)` for each task, with a progress bar counting `size(task)`.

    Tasks are made in this process and results keep their order, so no answer depends on `n_jobs`.
    `threads` suits tasks that spend their time inside NumPy; a backend set in joblib overrides it.
    """
    if n_jobs is not None and (not isinstance(n_jobs, Integral) or n_jobs == 0):
        raise InputError(f"n_jobs must be a number of workers, or -1 for all; got {n_jobs!r}.")

    def step(task: Task) -> tuple[int, Result]:
        return size(task), function(task)

    if n_jobs == 1:
        return progress(map(step, tasks), total, label)
    return progress(_in_rounds(step, iter(tasks), n_jobs, threads), total, label)


def _in_rounds(
    function: Callable[[Task], Result], tasks: Iterator[Task], n_jobs: int | None, threads: bool
) -> Iterator[Result]:
    """Hand out the tasks a round at a time, and start none until the last round has been used.

    Left to itself, joblib runs ahead of a slow reader and keeps every result in memory.
    """
    from joblib import Parallel, delayed, effective_n_jobs

    prefer = "threads" if threads else None
    with Parallel(n_jobs=n_jobs, return_as="generator", prefer=prefer) as workers:
        size = least = TASKS_EACH * effective_n_jobs(n_jobs)
        for first in tasks:
            started = time.monotonic()
            yield from workers(map(delayed(function), chain([first], islice(tasks, size - 1))))
            # Starting a round takes time, so quick tasks go in longer rounds.
            size = 2 * size if time.monotonic() - started < ROUND else max(size // 2, least)
