"""Firth's logistic regression, whose estimate is finite even when the data are separated.

It maximises the log-likelihood plus half the log-determinant of the information. That comes to the
same as giving each row h/2 more events and h/2 more non-events, where h is the row's leverage.

Source: Firth (1993); Heinze and Schemper (2002).
"""

from contextlib import suppress
from typing import NamedTuple

import numpy as np
from scipy import special
from scipy.linalg import lapack

from coursekit.errors import NotEstimable
from coursekit.models.least_squares import inverse, kept_columns, least_squares, triangle
from coursekit.models.likelihoods import Events
from coursekit.models.newton import maximum_likelihood

Array = np.ndarray

HIGH_LEVERAGE = 0.25
MAX_STEPS = 200
TOLERANCE = 1e-9  # in standard errors


class Point(NamedTuple):
    """A value of the coefficients, with all that a step from it needs."""

    beta: Array
    p: Array
    R_inv: Array  # turns the information into the identity
    Q: Array  # one column for each row of the data, whose squared length is its leverage
    leverage: Array
    score: Array  # the slope of the objective, in the coordinates of R_inv
    objective: float


def firth_estimate(X: Array, y: Array, trials: Array | float = 1.0) -> tuple[Array, Array, Array]:
    """The coefficients, which columns are not aliased, and an orthonormal basis for those.

    `y` is the share of each row's `trials` that were events.
    """
    beta, kept, basis = least_squares(X, 4 * y - 2)  # about the first step from β = 0
    if kept.any():
        Z = basis.T @ kept_columns(X, kept).T
        top = climb(Z @ (4 * y - 2), Z, y, trials)
        # An outlying row can make a second, lower top, at which it supplies much of the penalty.
        # The plain likelihood has only one top, so that is a good place from which to try again.
        if top.leverage.max() > HIGH_LEVERAGE:
            with suppress(NotEstimable):
                other = climb(maximum_likelihood(Z.T, Events(y, trials)).beta, Z, y, trials)
                top = other if other.objective > top.objective + 1e-6 else top
        beta[kept] = basis @ top.beta
    return beta, kept, basis


def climb(
    start: Array, Z: Array, y: Array, trials: Array | float, held: Array | None = None
) -> Point:
    """Find a top of the penalised likelihood, keeping `held` @ β as it is if that is given."""
    here, before = _at(start, Z, y, trials), np.inf
    for taken in range(MAX_STEPS):
        free = np.eye(len(Z))  # projects on the directions in which β may move
        if held is not None:
            across = here.R_inv.T @ held
            free -= np.outer(across, across) / (across @ across)
        step = free @ here.score
        size = float(np.linalg.norm(step))
        if size < (TOLERANCE if held is None else TOLERANCE**0.5):  # Then only the height matters.
            return here
        # Steps that ignore the penalty's curvature are cheap, but slow where the penalty matters.
        if taken > 2 and size > before / 8:
            step = free @ _newton_step(free @ _bend(here, Z) @ free, step)
        step, before = here.R_inv @ step, size
        # A row's log-odds may move by 5, or by more if it lies so far out that 5 is nothing to it.
        step /= max((np.abs(step @ Z) / np.maximum(np.abs(here.beta @ Z) / 2, 5)).max(), 1)
        floor = here.objective - 1e-11 * (1 + abs(here.objective))
        while not (there := _at(here.beta + step, Z, y, trials)).objective >= floor:
            step /= 2
        here = there
    raise NotEstimable("Firth's fit did not converge. Look for extreme values of a predictor.")


def _at(beta: Array, Z: Array, y: Array, trials: Array | float) -> Point:
    log_odds = beta @ Z
    odds = np.exp(-np.minimum(np.abs(log_odds), 300))  # of the less likely class
    weighted = Z * (np.sqrt(trials * odds) / (1 + odds))
    R, failed = lapack.dpotrf(weighted @ weighted.T)
    R_inv = inverse(R)
    # Cholesky squares the condition number, and its rounding would hide the gain of the last steps.
    if failed or np.abs(R_inv).max() * R.diagonal().max() > 100:
        R = triangle(weighted.T)
        R_inv = inverse(R)
    loglik = (trials * (y * log_odds - log_odds.clip(0) - np.log1p(odds))).sum()
    with np.errstate(divide="ignore"):
        objective = loglik + np.log(np.abs(R.diagonal())).sum()
    p = special.expit(log_odds)
    Q = R_inv.T @ weighted
    leverage = np.einsum("ji,ji->i", Q, Q)
    score = R_inv.T @ (Z @ (trials * (y - p) + leverage * (0.5 - p)))
    return Point(beta, p, R_inv, Q, leverage, score, objective)


def _bend(here: Point, Z: Array) -> Array:
    """The exact downward curvature of the objective."""
    Q, U, v = here.Q, here.R_inv.T @ Z, here.p * (1 - here.p)
    skews = np.array([((Q * (u * (1 - 2 * here.p))) @ Q.T).ravel() for u in U])
    return np.eye(len(Q)) + (skews @ skews.T - (U * (here.leverage * (1 - 6 * v))) @ U.T) / 2


def _newton_step(bend: Array, score: Array) -> Array:
    """Newton's step, with any upward bend turned downward."""
    values, vectors = np.linalg.eigh(bend)
    return vectors @ (score @ vectors / np.maximum(np.abs(values), 1e-3))
