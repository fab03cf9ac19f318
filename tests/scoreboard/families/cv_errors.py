"""A cross-validated score, against that of the fit to all rows on 10,000 new ones."""

from dataclasses import replace
from functools import cache, partial

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.naive_bayes import GaussianNB

import coursekit as ck
from tests.scoreboard.case import Case

OLS, LOGIT = ck.OLS("y ~ ."), ck.Logit("y ~ .")


def case(name, model, metric, n, population, **options):
    """`population(rng, n)` draws a table. A column `g` holds groups."""
    future = cache(lambda: population(np.random.default_rng(0), 10_000))

    def validated(data, seed):
        groups = "g" if "g" in data else None
        return ck.cross_validate(model, data, 5, metric, rng=seed, groups=groups)

    def two_standard_errors(data, seed):
        score, se = validated(data, seed).table.iloc[0]
        return score - 2 * se, score + 2 * se

    peers = {"± 2 SE": two_standard_errors}
    if metric in ("mse", "brier") and "group" not in name and "classes" not in name:
        peers["mlr3inferr's formula"] = lambda *given: validated(*given).interval(method="bates")
    return Case(
        name,
        lambda rng: population(rng, n),
        lambda data: (
            model.fit(data.drop(columns="g", errors="ignore")).score(future(), metric).item()
        ),
        lambda data, seed: validated(data, seed).interval(),
        peers,
        **{"samples": 300, "peer_samples": 100} | options,
    )


def table(rng, n, p):
    return pd.DataFrame(rng.normal(size=(n, p))).add_prefix("x")


def linear(p, noise=lambda rng, n: rng.normal(size=n)):
    return lambda rng, n: table(rng, n, p).assign(y=lambda d: d.x0 + d.x1 + d.x2 + noise(rng, n))


def logistic(p, slope, intercept=0):
    return lambda rng, n: table(rng, n, p).assign(
        y=lambda d: 1 * (rng.random(n) < expit(intercept + slope * d.x0))
    )


CASES = [
    case("MSE of OLS, n = 50, ten predictors", OLS, "mse", 50, linear(10), quick=60),
    case("MSE, t(5) noise, n = 100", OLS, "mse", 100, linear(5, lambda r, n: r.standard_t(5, n))),
    case("Brier score, n = 100, five predictors", LOGIT, "brier", 100, logistic(5, 1)),
    case("AUC, n = 100, five predictors", LOGIT, "auc", 100, logistic(5, 1)),
    case("AUC of pure noise, n = 100", LOGIT, "auc", 100, logistic(5, 0)),
    case("Brier score, 10% events, n = 300", LOGIT, "brier", 300, logistic(3, 1.5, -3)),
]


def clinics(rng, n):
    """Groups of six rows, which share part of each predictor and half of the noise's variance."""
    g = np.arange(n) // 6
    shared = rng.normal(size=(g[-1] + 1, 4))[g]
    d = table(rng, n, 3) + shared[:, :3]
    return d.assign(y=d.x0 + shared[:, 3] + rng.normal(size=n), g=g)


def curved(rng, n):
    return table(rng, n, 4).assign(y=lambda d: d.x0 + d.x1**2 / 2 + rng.normal(size=n))


afterwards = partial(case, held_back=True)
CASES += [
    afterwards("MSE, 20 groups of six", OLS, "mse", 120, clinics),
    afterwards("R² of a line through a curve, n = 80", OLS, "r2", 80, curved),
    afterwards("accuracy near 0.9, n = 200", LOGIT, "accuracy", 200, logistic(2, 2.5, -2)),
]


def hospitals(rng, n):
    """Groups of 25 rows, which differ in their mix of cases and in their hidden risk."""
    g = np.arange(n) // 25
    mix, hidden = rng.normal(size=(2, g[-1] + 1))[:, g]
    d = table(rng, n, 2).assign(x0=lambda d: d.x0 + mix)
    return d.assign(y=1 * (rng.random(n) < expit(d.x0 + 1.5 * hidden)), g=g)


def species(rng, n):
    y = rng.choice(3, n, p=[0.5, 0.3, 0.2])
    return (table(rng, n, 5) + 1.2 * np.eye(5)[y]).assign(y=np.array(list("abc"))[y])


BAYES = ck.Estimator(GaussianNB(), "y ~ .")
CASES += [
    case("AUC, nine groups that differ in risk", LOGIT, "auc", 225, hospitals, samples=150),
    afterwards("AUC of three classes, n = 120", BAYES, "auc", 120, species, samples=100),
    afterwards("Brier score of three classes, n = 120", BAYES, "brier", 120, species, samples=100),
]


def log_normal(rng, n):
    return rng.lognormal(size=n)


def true_mse(data):
    """Under log-normal noise, even 10,000 new rows would miss the MSE by about a tenth."""
    return np.e**2 - np.e + ((OLS.fit(data).coef - [np.e**0.5, 1, 1, 1]) ** 2).sum()


SKEWED = case("MSE, log-normal noise, n = 60", OLS, "mse", 60, linear(3, log_normal), samples=1000)
CASES += [replace(SKEWED, truth=true_mse)]
