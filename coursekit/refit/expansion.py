"""Refits that leave out so few rows that they need no pass over the others.

Without the rows g, the score is 0 at the shift that solves δ = Σ_g q (μ(δ) − y) − B(δ). Here B is
what the score of all the rows has beyond its linear term, and a power series gives it from tables
that are worked out once. That keeps leaving out each row, or each small group, from costing n².
"""

from functools import cached_property

import numpy as np

from coursekit.models.glm import FittedGLM
from coursekit.refit.gram import Grams
from coursekit.splitters.batches import CELLS, Array, LeftOut

SLIGHT = 0.05  # a move in a row's linear predictor that hardly changes its weight
# The most columns for which a series of each order costs less than it saves.
MOST_COLUMNS = {2: 60, 3: 30}


class Expansion:
    """The score of all the rows, as a power series in the shift δ."""

    def __init__(self, full: FittedGLM, Q: Array, grams: Grams) -> None:
        self.full, self.Q, self.grams = full, Q, grams
        # How far a step of length 1 can move each row's linear predictor.
        self.lengths = np.sqrt(np.einsum("ji,ji->i", Q, Q))
        self.reach = float(self.lengths.max())

    @cached_property
    def pairs(self) -> tuple[Array, ...]:
        return np.tril_indices(len(self.Q))

    @cached_property
    def slopes(self) -> list[Array]:
        """The second and the third derivative of each row's expected count."""
        mean = self.full.mean(self.full.linear_predictor)
        return [self.full.weights * ratio for ratio in self.full.likelihood.skew(mean)]

    @cached_property
    def second(self) -> Array:
        return np.array([((self.Q * (q * self.slopes[0])) @ self.Q.T).ravel() for q in self.Q])

    @cached_property
    def third(self) -> Array:
        """A row and a column for each pair of coefficients."""
        (j, k), step = self.pairs, max(CELLS // len(self.pairs[0]), 256)
        table = np.zeros((len(j), len(j)))
        for start in range(0, self.Q.shape[1], step):
            rows = slice(start, start + step)
            products = self.Q[j, rows] * self.Q[k, rows]
            table += (products * self.slopes[1][rows]) @ products.T
        return table * np.where(j == k, 1, 2)[:, None]

    @cached_property
    def remainders(self) -> dict[int, float]:
        """Times |δ|^(order + 1), each bounds what the series of that order leaves out."""
        # The fourth derivative of an expected count is never larger than the first.
        first = self.full.weights
        largest = [
            (np.abs(self.slopes[1]) + first * np.expm1(SLIGHT)) * self.lengths**2 / 6,
            first * np.exp(SLIGHT) * self.lengths**3 / 24,
        ]
        bounds = np.linalg.eigvalsh(self.grams(np.array(largest)))[:, -1]
        return dict(zip((2, 3), bounds.tolist(), strict=True))

    def bend(self, shifts: Array, order: int = 2) -> Array:
        """B(δ), where a shift is short enough to trust it."""
        pairs = (shifts[:, :, None] * shifts[:, None, :]).reshape(len(shifts), -1)
        bend = pairs @ self.second.T / 2
        if order == 3:
            (j, k), square = self.pairs, np.empty((len(shifts), len(self.Q), len(self.Q)))
            square[:, j, k] = square[:, k, j] = (shifts[:, j] * shifts[:, k]) @ self.third
            bend += np.matvec(square, shifts) / 6
        return bend * (np.vecdot(bend, bend) < np.vecdot(shifts, shifts) / 4)[:, None]

    def solve(self, batch: LeftOut, shifts: Array, order: int) -> tuple[Array, Array]:
        """Improve these shifts by the series of this order, and bound the error of each."""
        full, rows = self.full, batch.rows
        q, y, eta = self.Q.T[rows], full.sample.y[rows], full.linear_predictor[rows]
        trials = np.broadcast_to(full.likelihood.trials, batch.n)[rows]
        is_single = len(rows) == len(batch)

        def by_split(values: Array) -> Array:
            return values if is_single else np.add.reduceat(values, batch.ends[:-1])

        for _ in range(5 if order == 2 else 3):
            before, each = shifts, shifts if is_single else shifts.repeat(batch.sizes, axis=0)
            moved = eta + np.vecdot(q, each).clip(-1, 1)  # Only a slight move is vouched for.
            misses = trials * (full.likelihood.mean(moved) - y)
            shifts = by_split(q * misses[:, None]) - self.bend(shifts, order)
        size = np.linalg.norm(shifts, axis=1)
        last_step = np.linalg.norm(shifts - before, axis=1)
        error = 1.2 * (last_step + self.remainders[order] * size ** (order + 1))
        is_slight = (size * self.reach < SLIGHT) & (by_split(full.leverage[rows]) < SLIGHT)
        is_near = size * self.reach < 3
        return np.where(is_near[:, None], shifts, 0), np.where(is_slight, error, np.inf)
