"""A slope, in a linear or a logistic regression."""

import numpy as np
import pandas as pd
import statsmodels.api as sm
from scipy.special import expit, ndtr

import coursekit as ck
from tests.scoreboard.case import RESAMPLES, Case
from tests.scoreboard.peers import scipy_bca, slope

TEN_GROUPS = np.repeat(np.arange(10), [3, 4, 5, 6, 8, 10, 14, 20, 40, 90])


def case(name, draw, kind=ck.OLS, scipy=False, **options):
    """The true slope of x is 1. A column `g` holds groups, and any other is a further predictor."""

    def predictors(data):
        return [column for column in data if column not in ("y", "g")]

    def ours(data, seed):
        model, groups = kind("y ~ " + " + ".join(predictors(data))), "g" if "g" in data else None
        low, high = ck.bootstrap(model, data, RESAMPLES, groups=groups, rng=seed).interval()
        return low["x"], high["x"]

    def statsmodels(data, seed):
        """HC3 for rows and its cluster covariance for groups; a logistic fit's HC3 is HC0."""
        X = np.column_stack([np.ones(len(data)), data[predictors(data)]])
        model = (sm.OLS if kind is ck.OLS else sm.GLM)(
            data["y"].to_numpy(),
            X,
            **({} if kind is ck.OLS else {"family": sm.families.Binomial()}),
        )
        if "g" in data:
            fit = model.fit(cov_type="cluster", cov_kwds={"groups": data["g"]}, use_t=True)
        else:
            fit = model.fit(cov_type="HC3", use_t=True)
        return fit.conf_int()[1]

    def paired(data, seed):
        return scipy_bca(slope)((data["x"].to_numpy(), data["y"].to_numpy()), seed)

    peers = {"statsmodels, robust": statsmodels} | ({"SciPy, BCa": paired} if scipy else {})
    return Case(name, lambda rng: pd.DataFrame(draw(rng)), 1, ours, peers, **options)


def fan(rng):
    x = rng.lognormal(size=40)
    return {"x": x, "y": x + x * rng.normal(size=40)}


def skewed_fan(rng):
    x = rng.lognormal(size=40)
    return {"x": x, "y": x + x * (rng.lognormal(size=40) - np.exp(0.5))}


def textbook(rng):
    x = rng.normal(size=10)
    return {"x": x, "y": x + rng.normal(size=10)}


def grouped(rng):
    g, n = TEN_GROUPS, len(TEN_GROUPS)
    x = rng.normal(size=10)[g] + rng.normal(size=n)
    return {"x": x, "y": x + rng.normal(size=10)[g] + rng.normal(size=n), "g": g}


def logistic(rng):
    x = rng.lognormal(size=60)
    return {"x": x, "y": 1 * (rng.random(60) < expit(x - 1.5))}


def grouped_logistic(rng):
    """Each row's chance is exactly logistic in x, but the rows of a group share their luck."""
    g, n = TEN_GROUPS, len(TEN_GROUPS)
    x = 0.7 * (rng.normal(size=10)[g] + rng.normal(size=n))
    luck = ndtr(0.3**0.5 * rng.normal(size=10)[g] + 0.7**0.5 * rng.normal(size=n))
    return {"x": x, "y": 1 * (luck < expit(x)), "g": g}


def bow_tie(rng):
    x, z, w = rng.standard_t(5, (3, 60))
    z += x / 2
    return {"x": x, "z": z, "w": w, "y": x + z + (0.3 + abs(x)) * rng.normal(size=60)}


def few_treated(rng):
    g = np.repeat(np.arange(16), rng.integers(5, 30, 16))
    x, effect = 1.0 * (g < 4), rng.normal(size=16)[g]
    return {"x": x, "y": x + (1 + x) * effect + rng.normal(size=len(g)), "g": g}


def rare_exposure(rng):
    x, z = 1.0 * (np.arange(150) < 20), rng.normal(size=150)
    return {"x": x, "z": z, "y": 1 * (rng.random(150) < expit(x + z - 1.5))}


CASES = [
    case("Log-normal x, SD proportional to x, n = 40", fan, scipy=True, quick=300),
    case("The same with log-normal errors", skewed_fan, scipy=True),
    case("Every assumption holds, n = 10", textbook, scipy=True),
    case("Ten groups of 3 to 90 rows", grouped, quick=200),
    case("Logistic, log-normal x, n = 60", logistic, ck.Logit, samples=500),
    case("Logistic, ten groups of 3 to 90 rows", grouped_logistic, ck.Logit, samples=500),
    case("Three heavy-tailed predictors, a bow tie, n = 60", bow_tie, held_back=True),
    case("Four noisy groups of 16 are treated", few_treated, held_back=True),
    case("Logistic, 20 of 150 are exposed", rare_exposure, ck.Logit, samples=500, held_back=True),
]
