"""What the exact shortcuts for linear models share.

They start from the fit to all rows, in coordinates Q = XR⁻¹ where its information matrix is the
identity. A refit is then a small shift δ, with β = β̂ + R⁻¹δ, and the collinearity of X never enters
the equations for δ. Where a shortcut cannot vouch for δ it gives NaN, and that split is refitted.
"""

from functools import cached_property

import numpy as np

from coursekit.models.least_squares import kept_columns
from coursekit.models.linear import FittedLinear
from coursekit.models.sample import Rows
from coursekit.refit.gram import LEAST_INFORMATION, Grams
from coursekit.refit.refits import Refits, Tally, Wanted
from coursekit.splitters.batches import CELLS, Array, Batch, batch_size

# Past this condition number, with columns scaled alike, refits themselves are good to about 1e-9.
WORST_CONDITION = 1e6

# Once it has freed a block this large, glibc keeps the memory of one batch for the next. Otherwise
# a quarter of the time can go on fetching the same pages from the system again.
np.empty(4 * CELLS)


class Shortcut:
    """Another way to the answers of the plain loop. A subclass finds the shift δ of each split."""

    def __init__(self, full: FittedLinear) -> None:
        self.full = full

    @cached_property
    def Q(self) -> Array:
        """One column for each row of the data."""
        return self.coordinates(self.full.X)

    @cached_property
    def residuals(self) -> Array:
        return self.full.sample.y - self.full.mean(self.full.linear_predictor)

    @cached_property
    def grams(self) -> Grams:
        return Grams(self.Q)

    def coordinates(self, X: Array, out: Array | None = None) -> Array:
        return np.matmul(self.full.R_inv.T, kept_columns(X, self.full.kept).T, out=out)

    def information_without(self, rows: Array) -> Array:
        """1 − h: the share of information left in each row's direction, or NaN if too little."""
        left = 1 - self.full.leverage[rows]
        return np.where(left > LEAST_INFORMATION, left, np.nan)

    @property
    def is_safe(self) -> bool:
        """Whether the fit to all rows is a sound place to start from."""
        if self.full.separated or self.full.rank == 0:
            return False
        R = np.linalg.inv(self.full.R_inv)
        lengths = np.sqrt(np.vecdot(R.T, R.T))
        # The product of two Frobenius norms is at least the condition number, and far cheaper.
        bound = np.sqrt(len(R)) * np.linalg.norm(lengths[:, None] * self.full.R_inv)
        return bool(bound < WORST_CONDITION or np.linalg.cond(R / lengths) < WORST_CONDITION)

    def task_size(self, batch: Batch) -> int:
        """How many splits to solve at a time."""
        return min(batch_size(batch.n), max(4 * CELLS // self.full.rank**2, 1))

    def refit(self, splits: Batch, wanted: Wanted) -> tuple[Refits, Array]:
        """What the plain loop would give, and which of the splits could not be solved."""
        full, shifts, refits = self.full, self.shifts(splits), self.record(splits)
        solved = ~np.isnan(shifts[:, 0])
        if wanted.held_out:
            refits.held_out = self.held_out(splits, shifts)
        if wanted.new is not None:
            refits.predictions = self.predictions(wanted.new, shifts)
        if wanted.coefficients_of is not None:
            refits.coefficients = np.tile(full.estimates, (len(splits), 1))
            refits.coefficients[:, full.kept] += shifts @ full.R_inv.T
        if wanted.standard_errors:
            information, variance = self.spread(splits.counts[solved], shifts[solved])
            unit = ((full.R_inv @ np.linalg.inv(information)) * full.R_inv).sum(axis=2)
            refits.standard_errors = np.full_like(refits.coefficients, np.nan)
            refits.standard_errors[np.ix_(solved, full.kept)] = np.sqrt(variance[:, None] * unit)
        return refits, ~solved

    def record(self, splits: Batch) -> Refits:
        tally = Tally(len(splits), engine=self.name(splits))
        return Refits(splits, tally, np.full(len(splits), self.full.cutoff))

    def held_out(self, splits: Batch, shifts: Array) -> Array:
        """Each split's predictions for its own test rows, end to end."""
        (rows, sizes), n = splits.held_out, splits.n
        if len(sizes) * n < 16 * len(rows):  # most rows are wanted, so predict them all
            change = (shifts @ self.Q).take(rows + (n * np.arange(len(sizes))).repeat(sizes))
        else:
            each = shifts.T.repeat(sizes, axis=1)
            change = np.einsum("ji,ji->i", self.Q.take(rows, axis=1), each)
        return self.full.mean(self.full.linear_predictor[rows] + change)

    def predictions(self, rows: Rows, shifts: Array) -> Array:
        """Each split's predictions (down) for the same rows (across)."""
        if rows is self.full.sample:
            return self.full.mean(self.full.linear_predictor + shifts @ self.Q)
        X = self.full.matrix(rows)
        return self.full.mean(
            X @ self.full.beta + self.full.design.offset(rows) + shifts @ self.coordinates(X)
        )

    def name(self, batch: Batch) -> str:
        raise NotImplementedError

    def shifts(self, batch: Batch) -> Array:
        raise NotImplementedError

    def spread(self, counts: Array, shifts: Array) -> tuple[Array, Array]:
        """The information matrix and the error variance of each refit."""
        raise NotImplementedError
