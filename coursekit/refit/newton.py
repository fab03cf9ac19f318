"""Logistic and Poisson regression refitted by Newton's method, for many training sets at once.

A training set is a row of count weights W. Every refit starts from the fit to all rows, and steps
by (QᵀWVQ)⁻¹ QᵀW(y − μ), where V holds the variances, until a bound on its remaining error is
negligible. The bounds rest on one fact: a move of Δη changes V by a factor of at most e^Δη.
"""

from functools import cached_property

import numpy as np

from coursekit.metrics.metric import ratio
from coursekit.models.glm import FittedGLM
from coursekit.refit.expansion import MOST_COLUMNS, SLIGHT, Expansion
from coursekit.refit.gram import combine, invert
from coursekit.refit.shortcut import Shortcut
from coursekit.splitters.batches import CELLS, Array, Batch, Drawn, LeftOut, leaves_one_out

TOLERANCE = 2e-9  # in standard errors
MAX_STEPS = 14  # a refit that needs more is separated or nearly so, and goes to the plain loop
SMALL = 0.01  # the share of the rows, up to which leaving them out is a small change


class NewtonShortcut(Shortcut):
    """Run to convergence, so it gives the maximum likelihood estimate and no approximation."""

    full: FittedGLM

    @cached_property
    def expansion(self) -> Expansion:
        return Expansion(self.full, self.Q, self.grams)

    @cached_property
    def start(self) -> Array:
        """The fit to all rows, in the coordinates of Q."""
        return np.linalg.solve(self.full.R_inv, self.full.beta[self.full.kept])

    def name(self, batch: Batch) -> str:
        return "batched Newton"

    @property
    def patience(self) -> int:
        """How many steps an information matrix must serve. A wide one costs many steps to renew."""
        return self.full.rank // 12

    def task_size(self, batch: Batch) -> int:
        if not leaves_few_out(batch):
            return super().task_size(batch)
        cells = self.full.rank * len(batch.held_out[0]) // len(batch)
        return max(super().task_size(batch), min(256, 4 * CELLS // cells))

    def shifts(self, batch: Batch) -> Array:
        if not (isinstance(batch, LeftOut) and leaves_few_out(batch)):
            return self.converge(batch.counts, *self.first_step(batch), wait=0)
        shifts, unsure = np.zeros((len(batch), self.full.rank)), np.arange(len(batch))
        for order in (2, 3):
            if len(unsure) and self.repays(order, batch):
                some = only(batch, unsure)
                shifts[unsure], error = self.expansion.solve(some, shifts[unsure], order)
                unsure = unsure[~(error < TOLERANCE)]
        size = super().task_size(batch)
        for start in range(0, len(unsure), size):
            which = unsure[start : start + size]
            rest = only(batch, which)
            inverse = self.inverse_without(rest)
            if not self.repays(2, batch):
                scores = np.add.reduceat(self.scores.T[rest.rows], rest.ends[:-1])
                shifts[which] = -np.matvec(inverse, scores)
            shifts[which] = self.converge(rest.counts, shifts[which], inverse, self.patience)
        return shifts

    def repays(self, order: int, batch: LeftOut) -> bool:
        """Whether there are splits enough for the series of this order to repay its table."""
        rank, splits = self.full.rank, batch.n * len(batch) / len(batch.rows)
        return rank <= MOST_COLUMNS[order] and max(rank**order, 800) <= 8 * splits

    def first_step(self, batch: Batch) -> tuple[Array, Array]:
        """The step and the inverse information at δ = 0, where refits share their means."""
        if isinstance(batch, LeftOut) and self.Q.size > CELLS // 8:  # Pass over the test rows only.
            inverse = self.inverse_without(batch)
        else:
            inverse = invert(self.grams(batch.counts * self.full.weights))
        step = np.matvec(inverse, combine(batch.counts, self.scores))
        # Only a bootstrap has refits enough to repay working out the third derivatives.
        bend = isinstance(batch, Drawn) and self.full.rank <= 20
        return step - self.expansion.bend(step) if bend else step, inverse

    def inverse_without(self, batch: LeftOut) -> Array:
        """The inverse information at δ = 0. Without one row, (I − vqqᵀ)⁻¹ = I + vqqᵀ / (1 − h)."""
        rows, identity = batch.rows, np.eye(len(self.Q))
        q, weights = self.Q.T[rows], self.full.weights[rows]
        if leaves_one_out(batch):
            scale = weights / self.information_without(rows)
            return identity + (scale[:, None] * q)[:, :, None] * q[:, None, :]
        blocks = np.split(q * np.sqrt(weights)[:, None], batch.ends[1:-1])
        return invert(identity - [block.T @ block for block in blocks])

    @cached_property
    def scores(self) -> Array:
        return self.Q * self.full.count_residuals

    def converge(self, counts: Array, shifts: Array, inverse: Array, wait: int) -> Array:
        """Step on from these shifts, or give NaN if they do not settle.

        `inverse` is that of the information at δ = 0, and is kept for at least `wait` steps.
        """
        solved, active = np.full_like(shifts, np.nan), np.arange(len(shifts))
        counts, reach = self.in_trials(counts), self.expansion.reach
        drift = np.linalg.norm(shifts, axis=1) * reach  # of any row's η, since `inverse`
        for taken in range(MAX_STEPS + 2 * self.patience):
            sound = np.linalg.norm(shifts, axis=1) * reach < self.full.likelihood.farthest
            if not sound.all():
                active, shifts, counts = active[sound], shifts[sound], counts[sound]
                inverse, drift = inverse[sound], drift[sound]
            if not len(active):
                break
            means = self.means(shifts)
            if taken >= wait and drift.max() > SLIGHT:
                inverse, drift = invert(self.information(counts, means)), np.zeros(len(active))
                wait = taken + self.patience
            misses = np.subtract(self.full.sample.y, means, out=means)
            step = np.matvec(inverse, combine(np.multiply(misses, counts, out=misses), self.Q))
            shifts += step
            # The step is wrong by the share by which the information has changed along it.
            size = np.linalg.norm(step, axis=1)
            done = size * np.expm1(np.minimum(drift + size * reach / 2, 100)) < TOLERANCE
            drift += size * reach
            solved[active[done]] = shifts[done]
            shifts[done] = np.nan  # and so out of the next round
        return solved

    def in_trials(self, counts: Array) -> Array:
        likelihood = self.full.likelihood
        return counts * likelihood.trials if likelihood.has_trials else counts

    def means(self, shifts: Array) -> Array:
        """Each refit's fitted value (down) for every row (across)."""
        return self.full.likelihood.means(self.start + shifts, self.Q, self.full.offset)

    def information(self, counts: Array, means: Array) -> Array:
        return self.grams(self.full.likelihood.variances(means, counts))

    def spread(self, counts: Array, shifts: Array) -> tuple[Array, Array]:
        full, trials, means = self.full, self.in_trials(counts), self.means(shifts)
        if not full.model.quasi:
            return self.information(trials, means), np.ones(len(counts))
        variances = np.maximum(full.likelihood.variances(means, 1), 1e-300)
        chi_square = np.vecdot(trials, (full.sample.y - means) ** 2 / variances)
        return self.information(trials, means), ratio(chi_square, counts.sum(axis=1) - full.rank)


def leaves_few_out(batch: Batch) -> bool:
    """Whether each split trains on all the rows but one, or all but a small share."""
    return isinstance(batch, LeftOut) and len(batch.rows) / len(batch) <= max(SMALL * batch.n, 1)


def only(batch: LeftOut, splits: Array) -> LeftOut:
    """Some of the splits, in order."""
    chosen = np.zeros(len(batch), dtype=bool)
    chosen[splits] = True
    return LeftOut(batch.n, batch.rows[chosen.repeat(batch.sizes)], batch.sizes[splits])
