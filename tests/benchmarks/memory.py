"""Peak memory beyond the data themselves, as NumPy reports its arrays to tracemalloc."""

import time
import tracemalloc

import numpy as np

import coursekit as ck
from tests.benchmarks.timing import print_header, print_row, seconds, table


def measure(name, job, target=""):
    tracemalloc.start()
    started = time.process_time()
    job()
    took, peak = time.process_time() - started, tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    print_row(name, f"{peak / 1e6:,.0f} MB", target, seconds(took))


def main():
    small, formula = table(100, 10)
    model = ck.OLS(formula)
    (
        ck.bootstrap(model, small, 9),
        ck.bootstrap_error(model, small),
    )  # so that imports are not counted
    print_header("job", "extra memory", "target", "time")
    for n, target in (10_000, "200 MB"), (100_000, ""):
        x = np.random.default_rng(0).lognormal(size=n)
        measure(
            f"BCa for a median, n = {n:,}, B = 9,999",
            lambda x=x: ck.bootstrap(np.median, x, rng=1).interval(method="bca"),
            target,
        )
    for n, target in (100_000, ""), (1_000_000, "1,000 MB"):
        data, _ = table(n, 10)
        measure(
            f"Bootstrap OLS, {n:,} × 10, B = 1,000",
            lambda d=data: ck.bootstrap(model, d, 1000, rng=1),
            target,
        )
        measure(
            f"`bootstrap_error`, {n:,} × 10, B = 200",
            lambda d=data: ck.bootstrap_error(model, d, rng=1),
        )
        measure(
            f"Leave-one-out, {n:,} × 10",
            lambda d=data: ck.cross_validate(model, d, ck.LeaveOneOut()),
        )
