"""Any other statistic."""

import numpy as np

from tests.scoreboard.case import Case
from tests.scoreboard.peers import ours, scipy_bca


def statistic(name, function, draw, truth, **options):
    return Case(name, draw, truth, ours(function), {"SciPy, BCa": scipy_bca(function)}, **options)


def correlation(x, y, axis=-1):
    x, y = x - x.mean(axis, keepdims=True), y - y.mean(axis, keepdims=True)
    return (x * y).sum(axis) / np.sqrt((x * x).sum(axis) * (y * y).sum(axis))


def ratio(x, y, axis=-1):
    return y.mean(axis) / x.mean(axis)


def bow_tie(rng):
    x = rng.normal(size=30)
    return x, x + x * rng.normal(size=30)


def costs(rng):
    x = 0.2 + rng.exponential(size=20)
    return x, 2 * x * rng.exponential(size=20)


CASES = [
    statistic(
        "Median of a log-normal, n = 15", np.median, lambda rng: (rng.lognormal(size=15),), 1
    ),
    statistic("SD of an exponential, n = 40", np.std, lambda rng: (rng.exponential(size=40),), 1),
    statistic("Correlation, uneven spread, n = 30", correlation, bow_tie, 0.5**0.5, quick=300),
    statistic("Ratio of two skewed means, n = 20", ratio, costs, 2),
]
