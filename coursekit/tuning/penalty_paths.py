"""Ridge and lasso coefficients at many penalties, for columns that are already standardised.

Coefficients have a row for each penalty, largest penalty first, and the intercept in column 0.
scikit-learn traces the lasso's path for a numeric response. It has no such path for a logistic
model, so that is found here, by Newton's method on several penalties at a time.
"""

import warnings
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from coursekit.errors import NotEstimable
from coursekit.models.likelihoods import probability
from coursekit.splitters.batches import CELLS

Array = np.ndarray

TOLERANCE = 1e-7  # of the last step, in log-odds per standard deviation of a column
SLIGHT = 0.25  # a move in any row's log-odds that is too small to call for a new curvature
APART = 2.0  # between two fits whose log-odds are this close, the curvature is interpolated
DAMPING = 1e-10  # keeps a step finite when columns repeat; it does not move the answer
MAX_STEPS = 200


class Path(NamedTuple):
    """A row of coefficients for each penalty, per SD of each column, with the intercept first."""

    standardised: Array
    centre: Array
    scale: Array

    @property
    def beta(self) -> Array:
        """The same coefficients, in the columns' own units."""
        slopes = self.standardised[:, 1:] / self.scale
        return np.column_stack([self.standardised[:, 0] - slopes @ self.centre, slopes])


def standardise(X: Array) -> tuple[Array, Array, Array]:
    """The columns after the intercept with mean 0 and SD 1, and their means and SDs."""
    centre = X[:, 1:].mean(axis=0)
    Z = X[:, 1:] - centre
    scale = np.sqrt(np.einsum("ij,ij->j", Z, Z) / len(Z))
    scale[scale <= 1e-13 * np.abs(centre)] = np.inf  # a constant column gets the coefficient 0
    Z *= 1 / scale
    return Z, centre, scale


def ridge_path(Z: Array, y: Array, penalties: Array) -> Array:
    """Minimise RSS / 2n + λ |β|² / 2s, where s is the SD of y. One decomposition serves every λ."""
    n, p = Z.shape
    centred, sizes = y - y.mean(), n * penalties[:, None] / (y.std() or 1)
    if p <= n:
        spread, V = np.linalg.eigh(Z.T @ Z)
        slopes = (centred @ Z @ V / (spread.clip(0) + sizes)) @ V.T
    else:
        spread, U = np.linalg.eigh(Z @ Z.T)
        slopes = (centred @ U / (spread.clip(0) + sizes)) @ (U.T @ Z)
    return np.column_stack([np.full(len(penalties), y.mean()), slopes])


def lasso_path(Z: Array, y: Array, penalties: Array) -> Array:
    """Minimise RSS / 2n + λ Σ |βⱼ|. The path is straight between the bends that LARS finds."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import lars_path_gram

    unit = y.std() or 1  # LARS has fixed tolerances
    gram, pull, weights = Z.T @ Z / len(y), (y - y.mean()) @ Z / len(y) / unit, penalties / unit
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        bends, _, at_bends = lars_path_gram(
            pull, gram, n_samples=1, alpha_min=weights[-1], method="lasso", max_iter=20 * len(gram)
        )
    slopes = np.column_stack([np.interp(-weights, -bends, column) for column in at_bends])
    slopes[np.abs(slopes) < 1e-14] = 0
    # LARS can go astray when columns tie, so check each answer and finish those that are not.
    gradient = slopes @ gram - pull
    miss = np.abs(gradient + weights[:, None] * np.sign(slopes)) - weights[:, None] * (slopes == 0)
    damped = (gram + DAMPING * np.eye(len(gram)))[None]
    for k in np.flatnonzero(~(miss.max(axis=1) < 1e-9)):
        start = slopes[k - 1 : k] if k else np.zeros((1, len(gram)))
        slopes[k] = lasso_target(
            damped, start @ gram - pull, start, np.full_like(start, weights[k])
        )
    return np.column_stack([np.full(len(penalties), y.mean()), slopes * unit])


def logistic_path(
    Z: Array, y: Array, penalties: Array, lasso: bool, near: Array | None = None
) -> Array:
    """Minimise the mean log loss plus λ Σ |βⱼ|, or plus λ |β|² / 2.

    `near` is the path of similar rows. Starting from it saves steps and changes no answer.
    """
    n, p = Z.shape
    if p > n and not lasso:  # ridge is the same in any rotation, and n columns hold all there is
        U, lengths, Vt = np.linalg.svd(Z, full_matrices=False)
        path = logistic_path(U * lengths, y, penalties, lasso)
        return np.column_stack([path[:, 0], path[:, 1:] @ Vt])
    problem = _Logistic(np.vstack([np.ones(n), Z.T]), y, lasso)
    size = max(CELLS // max(n, p * p), 1)  # penalties at a time
    weights = penalties[:, None] * (np.arange(p + 1) > 0)  # The intercept has no penalty.
    if lasso and 2 * p > n:  # with so few rows, the last penalty's answer is the better start
        return problem.follow(problem.solve_screened, weights, None, 4)
    if len(penalties) > 40:
        return problem.solve_coarse_then_fine(weights, near, size)
    return problem.follow(problem.solve, weights, near, size)


class _Logistic:
    """A penalised logistic fit. `A` has a column for each row of the data."""

    def __init__(self, A: Array, y: Array, lasso: bool) -> None:
        self.A, self.y, self.lasso = A, y, lasso

    def solve(self, weights: Array, beta: Array) -> Array:
        """Newton's method, for each row of penalty weights from its own start."""
        solved, todo = np.empty_like(beta), np.arange(len(beta))
        log_odds, drift = beta @ self.A, np.full(len(beta), np.inf)
        curvature = np.empty((*beta.shape, beta.shape[1]))
        for _ in range(MAX_STEPS):
            p = probability(log_odds)
            if (stale := drift > SLIGHT).any():
                curvature[stale], drift[stale] = self.curvature(log_odds[stale], p[stale]), 0
            p -= self.y
            target = self.target(curvature, p @ self.A.T / len(self.y), beta, weights)
            step = target - beta
            # Between columns that repeat, rounding alone makes steps, which gain nothing.
            gain = np.vecdot(step, np.matvec(curvature, step))
            going = (np.abs(step).max(axis=1) > TOLERANCE) & (gain > 1e-19)
            solved[todo] = target
            if not going.any():
                return solved
            if not going.all():
                todo, beta, target, weights = (
                    todo[going],
                    beta[going],
                    target[going],
                    weights[going],
                )
                log_odds, curvature, drift = log_odds[going], curvature[going], drift[going]
            beta, log_odds, moved = self.advance(beta, target, log_odds, weights)
            drift += moved
        raise NotEstimable("The penalised fit did not converge. Use a larger penalty.")

    def follow(self, solve: Callable, weights: Array, starts: Array | None, size: int) -> Array:
        """Solve `size` penalties at a time, from their starts or else from the last answer."""
        path, last = np.empty_like(weights), np.zeros(len(self.A))
        last[0] = np.log(self.y.mean() / (1 - self.y.mean()))
        if starts is None:  # The last answer is a poor start for a penalty far below it.
            size = min(size, max(200 // len(last), 4))
        for first in range(0, len(weights), size):
            some = slice(first, first + size)
            path[some] = last if starts is None else starts[some]
            path[some] = solve(weights[some], path[some])
            last = path[some][-1]
        return path

    def solve_coarse_then_fine(self, weights: Array, near: Array | None, size: int) -> Array:
        """Solve at every fourth penalty. How those differ from `near` says where the rest are."""
        from scipy.interpolate import make_interp_spline

        path, places = np.empty_like(weights), np.arange(len(weights))
        coarse = (places % 4 == 0) | (places == places[-1])
        starts, near = (None, np.zeros_like(path)) if near is None else (near[coarse], near)
        path[coarse] = self.follow(self.solve, weights[coarse], starts, size)
        degree = 1 if self.lasso else 7  # The lasso's path has corners, and ridge's has none.
        start = near + make_interp_spline(places[coarse], (path - near)[coarse], degree)(places)
        if self.lasso:  # A slope that is 0 at the penalties on either side should start at 0.
            start[start * make_interp_spline(places[coarse], path[coarse], 1)(places) <= 0] = 0
        path[~coarse] = self.follow(self.solve, weights[~coarse], start[~coarse], size)
        return path

    def solve_screened(self, weights: Array, beta: Array) -> Array:
        """The lasso on the few columns that may enter, until no other's pull beats its penalty."""

        def pull() -> Array:
            return np.abs((probability(beta @ self.A) - self.y) @ self.A.T) / len(self.y)

        tried = ((beta != 0) | (pull() >= 0.9 * weights)).any(axis=0)
        while True:
            part = _Logistic(self.A[tried], self.y, lasso=True)
            beta[:, tried] = part.solve(weights[:, tried], beta[:, tried])
            missed = (pull() > weights).any(axis=0) & ~tried
            if not missed.any():
                return beta
            tried |= missed

    def curvature(self, log_odds: Array, p: Array) -> Array:
        """The second derivatives of the loss: exact at a few fits, and interpolated between."""
        along = np.append(0, np.abs(np.diff(log_odds, axis=0)).max(axis=1).cumsum())
        exact = [0]  # and then the last fit that is within reach of the one before
        for k in range(1, len(along)):
            if k == len(along) - 1 or along[k + 1] - along[exact[-1]] > APART:
                exact.append(k)
        roots = np.sqrt(p[exact] * (1 - p[exact]) / len(self.y))
        known = np.array([(B := self.A * root) @ B.T for root in roots])
        known += DAMPING * np.eye(len(self.A))
        shares = [np.interp(along, along[exact], one) for one in np.eye(len(exact))]
        return np.tensordot(shares, known, axes=(0, 0))

    def target(self, curvature: Array, gradient: Array, beta: Array, weights: Array) -> Array:
        """Where the penalised objective would be least if the loss were quadratic."""
        if self.lasso:
            return lasso_target(curvature, gradient, beta, weights)
        stiffer, diagonal = curvature.copy(), np.arange(len(self.A))
        stiffer[:, diagonal, diagonal] += weights
        return beta - np.array(list(map(_solve, stiffer, gradient + weights * beta)))

    def advance(
        self, beta: Array, target: Array, log_odds: Array, weights: Array
    ) -> tuple[Array, Array, Array]:
        """Move to the target, halving any long step until it lowers the objective."""
        change = (target - beta) @ self.A
        moved = np.abs(change).max(axis=1)
        long = np.flatnonzero(moved > 1)
        while len(long):
            before = self.objective(beta[long], log_odds[long], weights[long])
            after = self.objective(target[long], log_odds[long] + change[long], weights[long])
            long = long[(after > before) & (moved[long] > SLIGHT)]
            target[long] = (beta[long] + target[long]) / 2
            change[long] /= 2
            moved[long] /= 2
        return target, np.add(log_odds, change, out=change), moved

    def objective(self, beta: Array, log_odds: Array, weights: Array) -> Array:
        loss = np.log1p(np.exp(-np.abs(log_odds))) + log_odds.clip(0) - self.y * log_odds
        return loss.mean(axis=1) + np.vecdot(weights, np.abs(beta) if self.lasso else beta**2 / 2)


def lasso_target(curvature: Array, gradient: Array, start: Array, weights: Array) -> Array:
    """The β = start + d that minimises gᵀd + dᵀHd / 2 + Σ wⱼ |βⱼ|, for each of many problems.

    Once the signs of the answer are known it solves a linear system. So head for the solution that
    the present signs give, stop where a coefficient reaches 0, and on arrival free every
    coefficient whose pull outweighs its penalty. No round raises the objective.
    """
    solved, todo = np.empty_like(start), np.arange(len(start))
    beta, pull, margin = start, -gradient, weights * (1 + 1e-9)
    signs = np.where(start != 0, np.sign(start), np.sign(pull) * (np.abs(pull) > margin))
    for _ in range(MAX_STEPS + 20 * start.shape[1]):
        penalised = weights > 0
        step = _solve_for((signs != 0) | ~penalised, curvature, pull - weights * signs)
        crosses = penalised & ((beta + step) * signs < 0)
        room = np.divide(-beta, step, out=np.ones_like(beta), where=crosses)
        share = room.min(axis=1, keepdims=True)
        stopped = crosses & (room == share)
        solved[todo] = beta = np.where(stopped, 0, beta + share * step)
        pull = pull - np.matvec(curvature, share * step)
        freed = (share == 1) & penalised & (signs == 0) & (np.abs(pull) > margin)
        signs = np.where(freed, np.sign(pull), signs * ~stopped)
        going = (stopped | freed).any(axis=1)
        if not going.any():
            return solved
        if not going.all():
            todo, beta, pull, signs = todo[going], beta[going], pull[going], signs[going]
            curvature, weights, margin = curvature[going], weights[going], margin[going]
    raise NotEstimable("The lasso did not converge. Use a larger penalty.")


def _solve_for(free: Array, matrices: Array, right: Array) -> Array:
    """Solve each linear system for its free unknowns, with the others held at 0."""
    solution = np.zeros_like(right)
    for k in np.flatnonzero(free.any(axis=1)).tolist():
        used = free[k].nonzero()[0]
        solution[k][used] = _solve(matrices[k].take(used, 0).take(used, 1), right[k][used])
    return solution


def _solve(matrix: Array, right: Array) -> Array:
    """Solve a positive definite system by Cholesky's method, which overwrites the matrix."""
    return lapack.dposv(matrix.T, right, lower=True, overwrite_a=True)[1]
