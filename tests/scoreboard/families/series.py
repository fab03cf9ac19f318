"""A series, with `resample="block"`."""

import numpy as np
import pandas as pd
import statsmodels.api as sm
from scipy.signal import lfilter

import coursekit as ck
from tests.scoreboard.case import RESAMPLES, Case
from tests.scoreboard.peers import arch_blocks, ours, slope


def autoregression(shocks, *coefficients):
    """The first 100 steps are dropped, by which time the series has forgotten its start."""
    return lfilter([1], [1, *-np.array(coefficients)], shocks)[100:]


def ar(rng, n, *coefficients):
    return autoregression(rng.normal(size=n + 100), *coefficients)


def newey_west(columns, seed):
    *x, y = columns
    lags = int(4 * (len(y) / 100) ** (2 / 9))  # statsmodels' own rule
    fit = sm.OLS(y, np.column_stack([np.ones(len(y)), *x]))
    return fit.fit(cov_type="HAC", cov_kwds={"maxlags": lags}, use_t=True).conf_int()[-1]


def our_slope(columns, seed):
    data = pd.DataFrame(dict(zip("xy", columns, strict=True)))
    low, high = ck.bootstrap(
        ck.OLS("y ~ x"), data, RESAMPLES, resample="block", rng=seed
    ).interval()
    return low["x"], high["x"]


def case(name, draw, truth=0, statistic=np.mean, **options):
    peers = {"arch, blocks": arch_blocks(statistic)}
    if statistic in (np.mean, slope):
        peers["statsmodels, HAC"] = newey_west
    interval = our_slope if statistic is slope else ours(statistic, resample="block")
    return Case(name, draw, truth, interval, peers, goal=0.9, peer_samples=300, **options)


def trend(rng):
    time = np.arange(120.0)
    return time, time + autoregression(rng.standard_t(4, 220), 0.4, 0.25)


CASES = [
    case("Mean, AR(1) with 0.6, n = 200", lambda rng: (ar(rng, 200, 0.6),), quick=300),
    case(
        "Slope, both AR(1) with 0.6, n = 200",
        lambda rng: (ar(rng, 200, 0.6), ar(rng, 200, 0.6)),
        statistic=slope,
        quick=150,
    ),
    case("Mean, AR(1) with 0.9, n = 200", lambda rng: (ar(rng, 200, 0.9),)),
    case(
        "Mean, a slow AR(1) hidden in noise, n = 300",
        lambda rng: (ar(rng, 300, 0.85) / 2 + rng.normal(size=300),),
    ),
    case("Trend, AR(2) with heavy tails, n = 120", trend, 1, slope, held_back=True),
    case(
        "Mean of a log-normal AR(1), n = 150",
        lambda rng: (np.exp(0.8 * ar(rng, 150, 0.6)),),
        np.exp(0.5),
        held_back=True,
    ),
    case(
        "Median, AR(1) with 0.7, n = 100",
        lambda rng: (ar(rng, 100, 0.7),),
        0,
        np.median,
        held_back=True,
    ),
]
