"""Least squares for many training sets, from the one fit to all rows.

With residuals e and weights W that count how often each row is in the training set, the shift is
δ = (QᵀWQ)⁻¹ QᵀWe. Three ways to get there suit three kinds of split.
"""

from functools import cached_property

import numpy as np

from coursekit.metrics.metric import ratio
from coursekit.refit.gram import Grams, solve
from coursekit.refit.refits import HELD_OUT, Refits, Wanted
from coursekit.refit.shortcut import Shortcut
from coursekit.splitters.batches import CELLS, Array, Batch, LeftOut, leaves_one_out


class LeastSquaresShortcut(Shortcut):
    """Exact for any training set that leaves the design well clear of losing rank."""

    @cached_property
    def Qe(self) -> Array:
        """Q with the residuals as one more row, so that one Gram matrix holds QᵀWQ and QᵀWe."""
        Qe = np.empty((self.full.rank + 1, len(self.residuals)))
        self.coordinates(self.full.X, out=Qe[:-1])
        Qe[-1] = self.residuals
        return Qe

    @cached_property
    def Q(self) -> Array:
        return self.Qe[:-1]

    @cached_property
    def grams(self) -> Grams:
        return Grams(self.Qe)

    @cached_property
    def whole(self) -> Array:
        return self.Qe @ self.Qe.T

    def name(self, batch: Batch) -> str:
        if leaves_one_out(batch):
            return "hat matrix"
        return "downdating" if isinstance(batch, LeftOut) else "count weights"

    def task_size(self, batch: Batch) -> int:
        if not isinstance(batch, LeftOut):
            return super().task_size(batch)
        return max(CELLS // self.full.rank ** (1 if leaves_one_out(batch) else 2), 1)

    def refit(self, splits: Batch, wanted: Wanted) -> tuple[Refits, Array]:
        if wanted != HELD_OUT or not leaves_one_out(splits):
            return super().refit(splits, wanted)
        refits = self.record(splits)
        refits.held_out = self.without_itself(splits.held_out[0])
        return refits, np.isnan(refits.held_out)

    def held_out(self, splits: Batch, shifts: Array) -> Array:
        if leaves_one_out(splits):
            return self.without_itself(splits.held_out[0])
        return super().held_out(splits, shifts)

    def without_itself(self, rows: Array) -> Array:
        """Each row's prediction by the fit to all the others."""
        return self.full.sample.y[rows] - self.misses(rows)

    def misses(self, rows: Array) -> Array:
        """When it alone is left out, a row of leverage h has the residual e / (1 − h)."""
        return self.residuals[rows] / self.information_without(rows)

    def shifts(self, batch: Batch) -> Array:
        if leaves_one_out(batch):  # δ = −q e / (1 − h)
            rows = batch.held_out[0]
            return (self.Q.take(rows, axis=1) * -self.misses(rows)).T
        grams = self.downdated(batch) if isinstance(batch, LeftOut) else self.grams(batch.counts)
        return solve(grams[:, :-1, :-1], grams[:, :-1, -1:])[:, :, 0]

    def downdated(self, batch: LeftOut) -> Array:
        """The Gram matrix of a training set is that of all rows, less that of the test rows."""
        left_out = self.Qe.take(batch.rows, axis=1)
        if batch.sizes.min() == batch.sizes.max():
            blocks = left_out.reshape(len(left_out), len(batch), -1).transpose(1, 0, 2)
            return self.whole - blocks @ blocks.transpose(0, 2, 1)
        return self.whole - [block @ block.T for block in np.hsplit(left_out, batch.ends[1:-1])]

    def spread(self, counts: Array, shifts: Array) -> tuple[Array, Array]:
        rss = (counts * (self.residuals - shifts @ self.Q) ** 2).sum(axis=1)
        return self.grams(counts)[:, :-1, :-1], ratio(rss, counts.sum(axis=1) - self.full.rank)
