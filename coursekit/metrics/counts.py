"""Deviances: twice the log-likelihood by which a prediction falls short of the outcome itself."""

import numpy as np
from scipy import special

from coursekit.errors import InputError
from coursekit.metrics.metric import Array, Metric

LEAST = np.finfo(float).eps  # stands for a prediction of 0, to keep the loss finite


def poisson_deviance(y: Array, predicted: Array) -> Array:
    """2 (y log(y / ŷ) − y + ŷ)."""
    if (y < 0).any() or (predicted < 0).any():
        raise InputError(
            "deviance is for counts, but an outcome or a prediction is negative. Use mse."
        )
    return 2 * np.maximum(special.kl_div(y, np.maximum(predicted, LEAST)), 0)


def binomial_deviance(y: Array, predicted: Array) -> Array:
    """2 (y log(y / p) + (1 − y) log((1 − y) / (1 − p))), for the share y of a row's trials."""
    if (np.abs(y - 0.5) > 0.5).any() or (np.abs(predicted - 0.5) > 0.5).any():
        raise InputError(
            "deviance_per_trial is for shares, but an outcome or a prediction lies outside 0 to 1. "
            "Use mse."
        )
    return poisson_deviance(y, predicted) + poisson_deviance(1 - y, 1 - predicted)


def poisson_deviance_against_all(y: Array, predicted: Array) -> Array:
    logs = np.log(np.maximum(predicted, LEAST))
    return 2 * (special.xlogy(y, y) - y * logs.mean() - y + predicted.mean())


def binomial_deviance_against_all(y: Array, predicted: Array) -> Array:
    against_all = poisson_deviance_against_all
    return against_all(y, predicted) + against_all(1 - y, 1 - predicted)


deviance = Metric(
    "deviance", poisson_deviance, bounds=(0, np.inf), pair_loss=poisson_deviance_against_all
)
deviance_per_trial = Metric(
    "deviance_per_trial",
    binomial_deviance,
    bounds=(0, np.inf),
    pair_loss=binomial_deviance_against_all,
)
