"""What an exercise carries in place of formulas: a few data sets, each with its keys.

Grading uses data from outside the pool, so a value that is copied from a key earns nothing.
"""

import contextlib
import io
import re
import warnings
from dataclasses import replace
from functools import lru_cache

from coursekit.course.exercises.checks import Checks, Practice, Question
from coursekit.course.exercises.judge import Judge
from coursekit.course.exercises.markers import CODE, split
from coursekit.course.exercises.master import Master
from coursekit.course.exercises.plain import checksum
from coursekit.errors import InputError

SIZE = 10
MOST_TRIES = 2_000


@lru_cache(maxsize=64)
def shipped(master: Master, seed: int) -> Checks:
    """The checks that go into the student's notebook."""
    checks = master.checks(seed, hidden=False)
    if master.is_exam:
        bare = [
            Question(q.name, q.title, q.kind, q.points, q.is_function, choices=q.choices)
            for q in checks.questions
        ]
        return replace(checks, questions=bare)
    if not master.problems:
        return checks
    with warnings.catch_warnings(action="ignore"), contextlib.redirect_stdout(io.StringIO()):
        return replace(checks, pool=_pool(master, checks))


def _pool(master: Master, public: Checks) -> list[Practice]:
    """Data sets whose first draw passes the hidden tests, and which can be made without them."""
    seed, shared = public.edition, master.shared
    for region in split(shared, CODE, "HIDDEN")[1]:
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
