"""A slope in the table of a Poisson or a Firth fit."""

import numpy as np
import pandas as pd
from scipy.special import expit

import coursekit as ck
from tests.scoreboard.case import Case


def row(model):
    return lambda data, seed: model.fit(data).table.loc["x", ["lower", "upper"]]


def counts(name, level, variance, n=150, **options):
    """The true slope is 0.5. A variance over the mean comes from giving each row its own rate."""

    def draw(rng):
        x = rng.normal(size=n)
        mean = np.exp(level + x / 2)
        extra = variance(mean) - mean
        rate = rng.gamma(mean**2 / extra, extra / mean) if extra.any() else mean
        return pd.DataFrame({"x": x, "y": rng.poisson(rate)})

    peers = {
        "R's plain table": row(ck.Poisson("y ~ x", quasi=False)),
        "quasi-Poisson": row(ck.Poisson("y ~ x", quasi=True)),
    }
    return Case(name, draw, 0.5, row(ck.Poisson("y ~ x")), peers, **options)


def firth(name, slope, predictor, **options):
    model = ck.Logit("y ~ x", firth=True)

    def draw(rng):
        x = predictor(rng)
        return pd.DataFrame({"x": x, "y": 1 * (rng.random(len(x)) < expit(slope * x - 0.8))})

    def wald(data, seed):
        fitted = model.fit(data)
        return fitted.coef["x"] + np.array([-1.96, 1.96]) * fitted.se["x"]

    return Case(name, draw, slope, row(model), {"R's plain table": wald}, **options)


def ten_exposed(rng):
    return 1.0 * (np.arange(110) < 10)


CASES = [
    counts("Poisson counts near 0.5", -0.8, lambda mean: mean),
    counts("Poisson counts near 15", 2.6, lambda mean: mean),
    counts("The variance is 1.25 times the mean", 1, lambda mean: 1.25 * mean),
    counts("It is four times the mean", 1, lambda mean: 4 * mean),
    counts("It is the mean plus its square", 2, lambda mean: mean + mean**2, quick=150),
    counts("The same, n = 40", 2, lambda mean: mean + mean**2, 40),
    firth("Firth, a slope of 1, n = 30", 1, lambda rng: rng.normal(size=30)),
    firth("Firth, a slope of 8, n = 30", 8, lambda rng: rng.normal(size=30), quick=100),
    firth("Firth, a slope of 1, 10 of 110 are exposed", 1, ten_exposed),
    firth("The same with a slope of -5", -5, ten_exposed),
]
