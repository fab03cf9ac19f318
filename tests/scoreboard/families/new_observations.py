"""A new observation, at the worst of five x; width as a multiple of what is needed there."""

from functools import partial

import numpy as np
import pandas as pd
import statsmodels.api as sm
from scipy import stats
from sklearn.linear_model import LinearRegression
from sklearn.neighbors import KNeighborsRegressor

import coursekit as ck
from tests.scoreboard.case import Case
from tests.scoreboard.mapie_peers import mapie_normalized, mapie_quantile

NORMAL, LINE = stats.norm(), ck.OLS("y ~ a + b + c")


def case(name, sd, along="a", n=200, x=NORMAL, noise=NORMAL, model=LINE, **options):
    """y = a + b + sd × noise. The new rows run from the 5th to the 95th percentile of `along`."""
    new = pd.DataFrame(x.median(), range(5), list("abc"))
    new[along] = x.ppf([0.05, 0.25, 0.5, 0.75, 0.95])
    mean, scale = (new.a + new.b).to_numpy(), np.asarray(sd(new)) * np.ones(5)

    def draw(rng):
        d = pd.DataFrame(x.rvs((n, 3), random_state=rng), columns=list("abc"))
        return d.assign(y=d.a + d.b + sd(d) * noise.rvs(n, random_state=rng))

    def covers(data, low, high):
        return noise.cdf((high - mean) / scale) - noise.cdf((low - mean) / scale)

    def ours(data, seed):
        table = ck.prediction_uncertainty(model, data, new, rng=seed).table
        return table["lower"], table["upper"]

    def statsmodels(data, seed):
        fit = sm.OLS(data["y"].to_numpy(), np.column_stack([np.ones(n), data[new.columns]])).fit()
        return fit.get_prediction(np.column_stack([np.ones(5), new])).conf_int(obs=True).T

    peers = {
        "MAPIE, quantile": lambda data, seed: mapie_quantile(data, new, seed),
        "MAPIE, normalized": lambda d, seed: mapie_normalized(LinearRegression(), d, new, seed),
        "statsmodels": statsmodels,
    }
    needed = scale * np.ptp(noise.ppf([0.025, 0.975]))
    options = {"samples": 150, "peer_samples": 60} | options
    peers = peers if model is LINE else {}
    return Case(name, draw, None, ours, peers, covers=covers, unit=needed, **options)


CASES = [
    case("even spread, n = 200", lambda d: 1, quick=20),
    case("the spread follows a predictor", lambda d: np.exp(d.a / 2), quick=30),
    case("it follows one that does not move the mean", lambda d: np.exp(d.c / 2), "c", quick=30),
    case("it is bowl-shaped", lambda d: np.hypot(d.a, 0.5), quick=30),
    case("it is V-shaped", lambda d: 0.5 + abs(d.a)),
    case("it changes too gently to be sure of", lambda d: np.exp(0.15 * d.a)),
    case("it doubles in one step", lambda d: 1 + (d.b > 0.5), "b"),
    case("it follows a predictor, with t(3) noise", lambda d: np.exp(d.a / 2), noise=stats.t(3)),
]

afterwards = partial(case, held_back=True)
CASES += [
    afterwards("even spread, n = 30", lambda d: 1, n=30),
    afterwards("SD proportional to a log-normal x", lambda d: d.a, x=stats.lognorm(0.6)),
    afterwards("SD is the root of the mean", lambda d: np.sqrt(d.a + d.b), x=stats.uniform(0, 9)),
    afterwards(
        "a hump, with skewed noise", lambda d: 0.4 + np.exp(-(d.a**2)), noise=stats.gamma(2, -2)
    ),
    afterwards("the spread follows a predictor, n = 60", lambda d: np.exp(d.a / 2), n=60),
    afterwards(
        "it follows a predictor, and the model is ten nearest neighbours",
        lambda d: np.exp(d.c / 2),
        "c",
        model=ck.Estimator(KNeighborsRegressor(10), "y ~ a + b + c"),
        samples=20,
    ),
]
