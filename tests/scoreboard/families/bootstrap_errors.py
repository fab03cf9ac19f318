"""The interval of `bootstrap_error`, against the score of the fit on 10,000 new rows."""

from dataclasses import replace

import numpy as np
from sklearn.neighbors import KNeighborsClassifier

import coursekit as ck
from tests.scoreboard.families import cv_errors
from tests.scoreboard.families.cv_errors import LOGIT, OLS, clinics, linear, log_normal, logistic

NEAREST = ck.Estimator(KNeighborsClassifier(1), "y ~ .")


def case(name, model, metric, n, population, **options):
    def resampled(data, seed, n_resamples):
        groups = "g" if "g" in data else None
        return ck.bootstrap_error(model, data, metric, n_resamples, rng=seed, groups=groups)

    def two_standard_deviations(data, seed):
        result = resampled(data, seed, 200)
        optimism = result.resamples["resample"] - result.resamples["original"]
        return result.estimates["optimism_corrected"] + optimism.std() * np.array([-2, 2])

    return replace(
        cv_errors.case(name, model, metric, n, population, **{"samples": 1000} | options),
        ours=lambda data, seed: resampled(data, seed, 10).interval(),
        peers={"corrected ± 2 SD of the optimism": two_standard_deviations},
    )


CASES = [
    case("MAE of OLS, n = 60, six predictors", OLS, "mae", 60, linear(6), quick=100),
    case("MAE of OLS, n = 40, 18 predictors", OLS, "mae", 40, linear(18)),
    case("MAE, 15 groups of six", OLS, "mae", 90, clinics),
    case("MAE, log-normal noise, n = 60", OLS, "mae", 60, linear(3, log_normal)),
    case("error rate of a Logit, n = 100", LOGIT, "error_rate", 100, logistic(5, 1)),
    case("log loss, 10% events, n = 100", LOGIT, "log_loss", 100, logistic(3, 1.5, -3)),
    case("error rate of one neighbour", NEAREST, "error_rate", 80, logistic(2, 2), samples=200),
]
