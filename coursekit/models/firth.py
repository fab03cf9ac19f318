"""Firth's logistic regression, whose estimate is finite even when the data are separated.

It maximises the log-likelihood plus half the log-determinant of the information. That comes to the
same as giving each row h/2 more events and h/2 more non-events, where h is the row's leverage.

Source: Firth (1993); Heinze and Schemper (2002).
"""

from typing import NamedTuple

import numpy as np
from scipy import special
from scipy.linalg import lapack

from coursekit.errors import NotEstimable
from coursekit.models.least_squares import inverse, kept_columns, least_squares, triangle

Array = np.ndarray

MAX_STEPS = 200
TOLERANCE = 1e-9  # in standard errors


class _Point(NamedTuple):
    """A value of the coefficients, with all that a step from it needs."""

    beta: Array
    p: Array
    R_inv: Array  # turns the information into the identity
    Q: Array  # one column for each row of the data, whose squared length is its leverage
    objective: float


def firth_estimate(X: Array, y: Array, trials: Array | float = 1.0) -> tuple[Array, Array, Array]:
    """The coefficients, which columns are not aliased, and an orthonormal basis for those.

    `y` is the share of each row's `trials` that were events.
    """
    beta, kept, basis = least_squares(X, 4 * y - 2)  # about the first step from β = 0
    if not kept.any():
        return beta, kept, basis
    Z = basis.T @ kept_columns(X, kept).T
    here, before = _at(Z @ (4 * y - 2), Z, y, trials), np.inf
    for taken in range(MAX_STEPS):
        leverage = np.einsum("ji,ji->i", here.Q, here.Q)
        step = here.R_inv.T @ (Z @ (trials * (y - here.p) + leverage * (0.5 - here.p)))
        size = float(np.linalg.norm(step))
        if size < TOLERANCE:
            beta[kept] = basis @ here.beta
            return beta, kept, basis
        # Steps that ignore the penalty's curvature are cheap, but slow where the penalty matters.
        if taken > 2 and size > before / 8:
            step = _newton_step(here, Z, leverage, step)
        step, before = here.R_inv @ step, size
        step /= max(np.abs(step @ Z).max() / 5, 1)
        floor = here.objective - 1e-11 * (1 + abs(here.objective))
        while not (there := _at(here.beta + step, Z, y, trials)).objective >= floor:
            step /= 2
        here = there
    raise NotEstimable("Firth's fit did not converge. Look for extreme values of a predictor.")


def _at(beta: Array, Z: Array, y: Array, trials: Array | float) -> _Point:
    log_odds = beta @ Z
    odds = np.exp(-np.minimum(np.abs(log_odds), 300))  # of the less likely class
    weighted = Z * (np.sqrt(trials * odds) / (1 + odds))
    R, failed = lapack.dpotrf(weighted @ weighted.T)
    if failed or R.diagonal().min() < 1e-3 * R.diagonal().max():
        R = triangle(weighted.T)
    loglik = (trials * (y * log_odds - log_odds.clip(0) - np.log1p(odds))).sum()
    with np.errstate(divide="ignore"):
        objective = loglik + np.log(np.abs(R.diagonal())).sum()
    R_inv = inverse(R)
    return _Point(beta, special.expit(log_odds), R_inv, R_inv.T @ weighted, objective)


def _newton_step(here: _Point, Z: Array, leverage: Array, score: Array) -> Array:
    """The step by the objective's exact curvature, with any upward bend turned downward."""
    Q, v = here.Q, here.p * (1 - here.p)
    U = here.R_inv.T @ Z
    skews = np.array([((Q * (u * (1 - 2 * here.p))) @ Q.T).ravel() for u in U])
    bend = np.eye(len(Q)) + (skews @ skews.T - (U * (leverage * (1 - 6 * v))) @ U.T) / 2
    values, vectors = np.linalg.eigh(bend)
    return vectors @ (score @ vectors / np.maximum(np.abs(values), 1e-3))
