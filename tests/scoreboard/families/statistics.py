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


def gini(x, axis=-1):
    x, n = np.sort(x, axis), np.shape(x)[axis]
    return x @ (2 * np.arange(n) - n + 1) / ((n - 1) * x.sum(axis))


def explained(x, y, axis=-1):
    return correlation(x, y, axis) ** 2


def weak_link(rng):
    x = rng.uniform(-1, 1, 40) * 3**0.5
    return x, x + 2 * rng.laplace(size=40) / 2**0.5


CASES = [
    statistic(
        "Median of a log-normal, n = 15", np.median, lambda rng: (rng.lognormal(size=15),), 1
    ),
    statistic("SD of an exponential, n = 40", np.std, lambda rng: (rng.exponential(size=40),), 1),
    statistic("Correlation, uneven spread, n = 30", correlation, bow_tie, 0.5**0.5, quick=300),
    statistic("Ratio of two skewed means, n = 20", ratio, costs, 2),
    statistic(
        "Gini index of a gamma, n = 30",
        gini,
        lambda rng: (rng.gamma(2, size=30),),
        3 / 8,
        held_back=True,
    ),
    statistic("R² of 0.2, Laplace noise, n = 40", explained, weak_link, 0.2, held_back=True),
]
