"""What an exercise carries in place of formulas: a few data sets, each with its keys.

Grading uses data from outside the pool, so a value that is copied from a key earns nothing.
"""

import contextlib
import io
import re
import warnings
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from coursekit.course.exercises.checks import Checks, Practice, Question
from coursekit.course.exercises.handout import as_handed_out, file_hashes
from coursekit.course.exercises.judge import Judge
from coursekit.course.exercises.keys import RIGHT, right_parts
from coursekit.course.exercises.markers import hidden_in
from coursekit.course.exercises.master import Master
from coursekit.course.exercises.plain import checksum
from coursekit.errors import InputError

SIZE = 10
MOST_TRIES = 2_000


@contextlib.contextmanager
def rehearsing(master: Master) -> Iterator[None]:
    """Run a master's code quietly, and with only the files that its students have."""
    silence = contextlib.redirect_stdout(io.StringIO())
    with warnings.catch_warnings(action="ignore"), silence, as_handed_out(master):
        yield


@lru_cache(maxsize=64)
def shipped(master: Master, seed: int) -> Checks:
    """The checks that go into the student's notebook."""
    checks = replace(master.checks(seed, hidden=False), files=file_hashes(master))
    if master.is_exam:
        bare = [
            Question(q.name, q.title, q.kind, q.points, q.is_function, choices=q.choices)
            for q in checks.questions
        ]
        return replace(checks, questions=bare)
    if not master.problems:
        return checks
    with rehearsing(master):
        pool = _pool(master, checks)
    for question in checks.questions:
        if question.parts and _hardly_varies(question, pool):
            for practice in pool:
                del practice.keys[question.name]
    return replace(checks, pool=pool)


def _hardly_varies(question: Question, pool: list[Practice]) -> bool:
    """Whether one answer fits every data set, so that its key would earn anyone the mark."""
    answers = [practice.keys[question.name][RIGHT] for practice in pool]
    return any(
        all(all(right_parts(one, other, question.parts)) for other in answers) for one in answers
    )


def _pool(master: Master, public: Checks) -> list[Practice]:
    """Data sets that pass the hidden tests at the first draw, so a notebook can make them alone."""
    seed, shared = public.edition, master.shared
    for region in hidden_in(shared):
        shared = shared.replace(region, re.sub(r"(?m)continue$", "raise StopIteration", region))
    first_draw = replace(master.checks(seed, hidden=True), shared=shared, secret="")
    own_data = [question for question in first_draw.questions if question.parts]
    pool: list[Practice] = []
    for label in (f"practice-{count}" for count in range(MOST_TRIES)):
        with contextlib.suppress(StopIteration):
            judge = Judge(first_draw, label, seed)
            if (total := checksum(Judge(public, label, seed).data())) != checksum(judge.data()):
                raise InputError(
                    f"{master.name}: the hidden lines of the checks cell change the data. They "
                    "may only reject a draw, with `continue`."
                )
            keys = {question.name: judge.key(question) for question in own_data}
            pool.append(Practice(label, float(f"{total:.10g}"), keys))
        if len(pool) == SIZE:
            return pool
    raise InputError(f"{master.name}: the hidden tests of the data reject nearly every draw.")
