"""Do counts vary more than a Poisson or a binomial model allows?

Pearson's χ² is the sum of each row's squared residual over its variance. It is not χ² distributed
when the counts are small, so two things are changed. The part of each square that is linear in the
residual is taken out, and rows whose counts are too small to show much are given little weight.
The sum is then referred to the shifted χ² that has its first three moments.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy import special

from coursekit.errors import NotEstimable
from coursekit.models.likelihoods import Events


class Overdispersion(NamedTuple):
    z: float
    pvalue: float  # one-sided


def overdispersion(fitted: Any) -> Overdispersion:
    """The score test of a logistic or Poisson fit."""
    likelihood = fitted.likelihood
    # The share of all pairs of a row's trials that are two different trials.
    pairs = 1 - 1 / likelihood.trials if isinstance(likelihood, Events) else 1.0
    if not np.any(pairs):
        raise NotEstimable("With one trial in each row, the mean fixes the variance.")
    if fitted.separated or not fitted.df_resid:
        raise NotEstimable("The model fits some or all rows exactly.")
    e, v, room = fitted.count_residuals, fitted.weights, 1 - fitted.leverage
    skew = likelihood.skew(fitted.mean(fitted.linear_predictor))[0]
    excess = (e * e - skew * e) / v - room
    weight = (pairs > 0) * v / (1 + v)
    variance = np.sum(weight**2 * room * 2 * pairs)
    third = np.sum(weight**3 * room * pairs * (8 * (2 * pairs - 1) + 4 * skew**2 / v))
    if variance < 1e-9:
        raise NotEstimable("The model fits exactly every row that could show it.")
    z = float(weight @ excess / np.sqrt(variance))
    df = 8 * variance**3 / max(third, 1e-3 * variance**1.5) ** 2
    return Overdispersion(z, float(special.chdtrc(df, max(df + z * np.sqrt(2 * df), 0))))
