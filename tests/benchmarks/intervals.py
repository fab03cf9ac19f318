"""Default intervals beside their peers, and what each default call costs."""

import numpy as np
import pandas as pd
from scipy import stats

import coursekit as ck
from tests.benchmarks import resampling
from tests.benchmarks.timing import best_time, print_header, print_row, r_time, seconds, table
from tests.scoreboard.families import series, slopes
from tests.scoreboard.families.statistics import correlation, ratio


def blocks():
    from arch.bootstrap import CircularBlockBootstrap, optimal_block_length

    def peer(x):
        length = round(optimal_block_length(x)["circular"].iloc[0])
        return CircularBlockBootstrap(length, x, seed=1).conf_int(np.mean, 9999, "percentile")

    for n in 200, 10_000:
        x = series.ar(np.random.default_rng(0), n, 0.6)
        ours = best_time(lambda x=x: ck.bootstrap(np.mean, x, resample="block", rng=1).interval())
        name = f"Block bootstrap of a mean, n = {n:,}, B = 9,999"
        yield name, 2, ours, {"arch": best_time(lambda x=x: peer(x))}


def two_columns():
    for n in 100, 2000:
        pair = tuple(np.random.default_rng(0).lognormal(size=(2, n)))
        for name, ours, theirs in (
            ("correlation", stats.pearsonr, correlation),
            ("ratio", ratio, ratio),
        ):
            time = best_time(lambda f=ours, d=pair: ck.bootstrap(f, d, rng=1).interval())
            peer = best_time(
                lambda f=theirs, d=pair: stats.bootstrap(d, f, paired=True, batch=200, rng=1)
            )
            title = f"Interval for a {name} of two columns, n = {n:,}, B = 9,999"
            yield title, 2, time, {"SciPy, paired, `batch=200`": peer}


def clustered():
    data, formula = table(5000, 10)
    data["g"] = np.arange(5000) // 50
    ours = best_time(lambda: ck.OLS(formula).fit(data).robust(groups="g").table)
    peer = r_time(
        data, "library(clubSandwich)", f"coef_test(lm({formula}, d), 'CR2', cluster = d$g)"
    )
    yield "CR2 table, 5,000 × 10 in 100 groups", 2, ours, {"R clubSandwich": peer}


def main():
    resampling.main([blocks, two_columns, clustered])
    rng, line = np.random.default_rng(0), ck.OLS("y ~ x")
    in_time = pd.DataFrame({name: series.ar(rng, 200, 0.6) for name in "xy"})
    calls = {
        "A mean, n = 20": (np.mean, rng.lognormal(size=20), {}),
        "A slope, n = 40": (line, pd.DataFrame(slopes.fan(rng)), {}),
        "A slope, ten groups": (line, pd.DataFrame(slopes.grouped(rng)), {"groups": "g"}),
        "A logistic slope, n = 60": (ck.Logit("y ~ x"), pd.DataFrame(slopes.logistic(rng)), {}),
        "A slope of a series, n = 200": (line, in_time, {"resample": "block"}),
        "A statistic in plain Python, n = 200": (lambda x: x.max() / x.sum(), rng.random(200), {}),
    }
    print()
    print_header("default interval", "time")
    for name, call in calls.items():
        time = best_time(lambda c=call: ck.bootstrap(c[0], c[1], rng=1, **c[2]).interval())
        print_row(name, seconds(time))
