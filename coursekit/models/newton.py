"""Logistic and Poisson regression by Newton's method, run until the answer stops changing."""

from typing import Any, NamedTuple

import numpy as np
from scipy.linalg import lapack

from coursekit.errors import NotEstimable
from coursekit.models.least_squares import kept_columns, least_squares, triangle
from coursekit.models.likelihoods import Events, Likelihood

Array = np.ndarray

MAX_STEPS = 200


class MaximumLikelihood(NamedTuple):
    beta: Array  # 0 for an aliased column; under separation, far along the way to infinity
    kept: Array  # False for an aliased column
    separated: bool
    basis: Array  # X[:, kept] @ basis has orthonormal columns


def maximum_likelihood(X: Array, y: Array | Likelihood, offset: Any = 0.0) -> MaximumLikelihood:
    """Maximise Σ log P(yᵢ | ηᵢ) for η = offset + Xβ, or find that there is no maximum.

    `y` is a likelihood, or just the 0s and 1s of a logistic regression. Near a maximum Newton's
    steps shrink very fast. Under separation they stay large while the likelihood stops improving,
    because it levels off on the way to infinity.
    """
    likelihood = y if isinstance(y, Likelihood) else Events(y)
    guess = likelihood.guess - offset
    beta, kept, basis = least_squares(X, guess)
    if not kept.any():
        return MaximumLikelihood(beta, kept, False, basis)
    # On orthonormal columns, units and collinearity cannot harm the steps.
    Z = basis.T @ kept_columns(X, kept).T
    gamma = Z @ guess
    eta = offset + gamma @ Z
    loss = None  # at eta, if it is known
    for _ in range(MAX_STEPS):
        scores, weights = likelihood.derivatives(eta)
        np.maximum(weights, 1e-40, out=weights)
        step = _newton_step(Z * np.sqrt(weights), Z @ scores)
        change = step @ Z
        # The gain in likelihood, and how far the step moves the rows that the gain comes from.
        gains, moves = weights * change**2, np.abs(change)
        if (gain := gains.sum()) < 1e-10:
            move = gains @ moves / gain if gain else 0
            if not 1e-6 < move < 0.1:
                beta[kept] = basis @ (gamma + step)
                return MaximumLikelihood(beta, kept, bool(move >= 0.1), basis)
        share, loss = _safe_share(likelihood, eta, change, moves.max(), loss)
        if share < 1:
            step, change = share * step, share * change
        gamma += step
        eta += change
    hint = ", or an offset that lacks its log()" if np.ndim(offset) else ""
    raise NotEstimable(f"The fit did not converge. Look for extreme values of a predictor{hint}.")


def _newton_step(weighted: Array, score: Array) -> Array:
    """Solve information × step = score, by QR where the information is nearly singular."""
    R, failed = lapack.dpotrf(weighted @ weighted.T)
    if failed or R.diagonal().min() < 1e-4 * R.diagonal().max():
        R = triangle(weighted.T)
    return lapack.dpotrs(R, score)[0]


def _safe_share(
    likelihood: Likelihood, eta: Array, change: Array, largest: float, loss: float | None
) -> tuple[float, float | None]:
    """Halve a step until it lowers the loss, as one that moves no η by over 1.75 must.

    Returns the share of the step to take, and the loss there if it had to be worked out.
    """
    share = 1.0
    while share * largest > 1.75:
        loss = likelihood.loss(eta) if loss is None else loss
        if (after := likelihood.loss(eta + share * change)) <= loss:
            return share, after
        share /= 2
    return share, None
