"""The ways in which the log of the noise's size may change with one predictor."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from coursekit.columns import Column
from coursekit.splitters.batches import Array

MOST_LEVELS = 12  # of a factor: the rarer ones share a spread
FEWEST_ROWS = 8  # for each coefficient, and for a level to have a spread of its own


@dataclass(frozen=True, eq=False)
class Predictor:
    """A factor as dummy columns, over all rows, old and new. The fit uses only `rows` of them."""

    values: Array
    rows: Array | slice

    def centred(self, columns: Array) -> Array:
        return columns - columns[self.rows].mean(axis=0)

    @cached_property
    def shapes(self) -> list[Array]:
        """Each set of columns by which it may enter."""
        return [self.centred(self.values)]

    @cached_property
    def probe(self) -> Array:
        """A few columns that tell cheaply whether the shapes are worth trying."""
        return self.shapes[0][self.rows]

    def steps(self, left: Array) -> list[Array]:
        """The one step up or down that best explains what a fit leaves over, if any."""
        return []

    def explained(self, left: Array) -> float:
        """The score statistic for adding the probe to a fit that leaves this over."""
        Z = self.probe
        gram = Z.T @ Z + 1e-8 * np.eye(Z.shape[1])
        return float(left @ Z @ np.linalg.solve(gram, left @ Z) / (left.var() or 1))


class Number(Predictor):
    """A numeric predictor, for which the size may be a trend, a bowl, a curve or a step."""

    def standardized(self, x: Array) -> Array:
        return self.centred(x) / x[self.rows].std()

    @cached_property
    def scales(self) -> list[Array]:
        """The predictor, and its log if it is positive and wide, as when the SD is a share of x."""
        x, least = self.values, self.values[self.rows].min()
        if 0 < 3 * least < x[self.rows].max():
            return [self.standardized(x), self.standardized(np.log(np.maximum(x, least)))]
        return [self.standardized(x)]

    @cached_property
    def z(self) -> Array:
        """The less skewed of the scales."""
        return min(self.scales, key=lambda z: abs(z[self.rows] ** 2 @ z[self.rows]))

    @cached_property
    def probe(self) -> Array:
        z = self.z[self.rows]
        return np.array([z, np.abs(z) - np.abs(z).mean()]).T

    @cached_property
    def shapes(self) -> list[Array]:
        z, ordered = self.z, np.sort(self.z[self.rows])
        if np.count_nonzero(np.diff(ordered)) == 1:  # two values
            return [z[:, None]]
        # With a coefficient of 1, the sides of a bowl are nearly straight lines.
        bowls = [np.log((z - bottom) ** 2 + 0.15) / 2 for bottom in (-0.6, 0, 0.6)]
        shapes = [each[:, None] for each in self.scales + bowls]
        for shares in [0.1, 0.5, 0.9], [0.05, 0.35, 0.65, 0.95]:
            knots = ordered[np.multiply(shares, len(ordered)).astype(int)]
            if np.diff(knots).min() > 1e-6:
                shapes.append(natural_spline(z, knots))
        return [self.centred(shape) for shape in shapes]

    def steps(self, left: Array) -> list[Array]:
        order = self.z[self.rows].argsort()
        z, n, below = self.z[self.rows][order], len(order), np.arange(1, len(order))
        gain = (left[order] - left.mean()).cumsum()[:-1] ** 2 / (below * (n - below))
        gain *= (np.diff(z) > 0) & (np.minimum(below, n - below) >= max(n / 10, FEWEST_ROWS))
        if not gain.any() or len(self.shapes) == 1:
            return []
        cut = z[gain.argmax() : gain.argmax() + 2].mean()
        return [self.centred(self.z[:, None] > cut)]


def predictor_of(clue: Column, rows: Array | slice) -> Predictor | None:
    """None if the column varies too little for the spread to follow it."""
    if not isinstance(clue, np.ndarray):
        codes = clue.codes.astype(int) + 1  # A missing label is a level too.
        counts = np.bincount(codes[rows])
        common = np.argsort(-counts, kind="stable")[:MOST_LEVELS]
        common = common[counts[common] >= FEWEST_ROWS]
        levels = common if counts.sum() - counts[common].sum() >= FEWEST_ROWS else common[1:]
        return Predictor(codes[:, None] == levels, rows) if len(levels) else None
    known = np.sort(clue[rows][np.isfinite(clue[rows])])
    if len(known) < 2 * FEWEST_ROWS or known[2] == known[-3]:
        return None
    # A few far rows must not set the spread at their own x, so x is held within reach of the rest.
    low, middle, high = known[[2, len(known) // 2, -3]]
    reach = (high - low) / 4
    return Number(np.where(np.isnan(clue), middle, clue).clip(low - reach, high + reach), rows)


def natural_spline(x: Array, knots: Array) -> Array:
    """Cubic between the knots, and straight beyond them (Hastie et al., 2009, section 5.2.1)."""
    past = np.maximum(x - knots[:, None], 0)
    cubes = past * past * past
    d = (cubes[:-1] - cubes[-1]) / (knots[-1] - knots[:-1, None])
    return np.vstack([x, d[:-1] - d[-1]]).T
