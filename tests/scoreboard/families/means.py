"""A mean."""

import numpy as np
from statsmodels.stats.weightstats import DescrStatsW

from tests.scoreboard.case import Case
from tests.scoreboard.peers import ours, scipy_bca


def student(columns, seed):
    return DescrStatsW(columns[0]).tconfint_mean()


def mean(name, draw, truth, **options):
    peers = {"SciPy, BCa": scipy_bca(np.mean), "statsmodels, t": student}
    return Case(name, lambda rng: (draw(rng),), truth, ours(np.mean), peers, **options)


CASES = [
    mean("Normal, n = 10", lambda rng: rng.normal(size=10), 0, goal=0.93, quick=400),
    mean(
        "Log-normal, n = 20", lambda rng: rng.lognormal(size=20), np.exp(0.5), goal=0.91, quick=900
    ),
    mean("Heavy tails (t, 3 df), n = 20", lambda rng: rng.standard_t(3, 20), 0),
    mean(
        "Four in five are 0, n = 40",
        lambda rng: rng.exponential(size=40) * (rng.random(40) < 0.2),
        0.2,
    ),
    mean("Pareto with shape 3, n = 50", lambda rng: rng.pareto(3, 50), 0.5, held_back=True),
    mean(
        "Overdispersed counts, n = 25",
        lambda rng: rng.negative_binomial(1, 1 / 3, 25),
        2,
        held_back=True,
    ),
    mean("A 6% event, n = 45", lambda rng: 1.0 * (rng.random(45) < 0.06), 0.06, held_back=True),
]
