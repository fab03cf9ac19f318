"""Poisson regression and events out of trials, beside statsmodels started at the full fit."""

import numpy as np
import statsmodels.api as sm

import coursekit as ck
from tests.benchmarks.timing import best_time, table

PEER = "warm-started statsmodels"


def problems(n, p):
    """Each model with its table, and a function that refits it in statsmodels."""
    (data, formula), rng = table(n, p), np.random.default_rng(2)
    X, terms = sm.add_constant(data.drop(columns="y").to_numpy()), formula.partition("~")[2]
    eta = X[:, 1:] @ rng.normal(size=p) / (2 * np.sqrt(p))
    years, trials = rng.uniform(0.5, 3, n), rng.integers(5, 30, n)
    y, hit = rng.poisson(years * np.exp(eta)), rng.binomial(trials, 1 / (1 + np.exp(-eta)))
    offset, pair = np.log(years), np.column_stack([hit, trials - hit])
    data = data.assign(y=y, years=years, hit=hit, n=trials)

    def poisson(rows, start=None):  # several times as fast as statsmodels' GLM
        model = sm.Poisson(y[rows], X[rows], offset=offset[rows], check_rank=False)
        return model.fit(start, disp=False, skip_hessian=True).params

    def binomial(rows, start=None):
        return sm.GLM(pair[rows], X[rows], sm.families.Binomial()).fit(start).params

    yield "Poisson with an offset", ck.Poisson(f"y ~ {terms} + offset(log(years))"), data, poisson
    yield "events out of trials", ck.Logit(f"cbind(hit, n - hit) ~ {terms}"), data, binomial


def warm(refit, n, training_sets, total):
    """The time of `total` refits, from the time of the first hundred."""
    start, some = refit(np.arange(n)), [next(training_sets) for _ in range(100)]
    return best_time(lambda: [refit(rows, start) for rows in some], runs=3) * total / len(some)


def bootstrap_counts(n=2000, p=8):
    rng = np.random.default_rng(1)
    for name, model, data, refit in problems(n, p):
        ours = best_time(lambda m=model, d=data: ck.bootstrap(m, d, 1000, rng=1).standard_error)
        peer = warm(refit, n, (rng.integers(n, size=n) for _ in range(1000)), 1000)
        yield f"Bootstrap, {name}, {n:,} × {p}, B = 1,000", 10, ours, {PEER: peer}


def counts_leave_one_out(n=2000, p=8):
    for name, model, data, refit in problems(n, p):
        ours = best_time(lambda m=model, d=data: ck.cross_validate(m, d, ck.LeaveOneOut()))
        peer = warm(refit, n, (np.arange(n) != i for i in range(n)), n)
        yield f"Exact leave-one-out, {name}, {n:,} × {p}", 10, ours, {PEER: peer}
