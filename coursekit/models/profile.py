"""Intervals and tests for Firth's fit, from the profile of its penalised likelihood.

Hold one coefficient at some value, and fit the others again. The interval holds the values at which
the penalised log-likelihood falls by less than z² / 2. Near separation it is lopsided, as it should
be: estimate ± z × SE stops far short on the side to which the plain estimate runs.

The penalised likelihood of a tiny table can have several ridges. An interval follows the one that
leads from the estimate, so if another is higher, it is shorter than the definition's.

Source: Heinze and Schemper (2002).
"""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from scipy import special

from coursekit.errors import NotEstimable
from coursekit.models.firth import Array, Point, climb

MAX_STEPS = 200


@dataclass(frozen=True, eq=False)
class Profile:
    """The profile for the coefficient `column` @ β, where `top` is the fit to the columns Z."""

    top: Point
    column: Array
    Z: Array
    y: Array
    trials: Array | float

    def at(self, value: float, near: Point) -> Point:
        """The best fit whose coefficient has this value, starting from a fit that is near it."""
        along = near.R_inv @ (near.R_inv.T @ self.column)
        start = near.beta + along * (value - self.column @ near.beta) / (self.column @ along)
        return climb(start, self.Z, self.y, self.trials, held=self.column)

    def z(self, point: Point) -> float:
        """How far a fit has fallen from the top, on the scale of a normal deviate."""
        return float(np.sqrt(2 * max(self.top.objective - point.objective, 0)))

    def pvalue(self) -> float:
        """The penalised likelihood-ratio test that the coefficient is 0."""
        falls = []
        with suppress(NotEstimable):
            falls.append(self.z(self.at(0, self.top)))
        with suppress(NotEstimable):  # From β = 0, the climb may reach a higher ridge.
            falls.append(self.z(climb(0 * self.column, self.Z, self.y, self.trials, self.column)))
        return float(2 * special.ndtr(-min(falls, default=np.nan)))

    def limit(self, z: float) -> float:
        """Where the profile has fallen by z² / 2: below the estimate for z < 0, or else above."""
        estimate, near = self.column @ self.top.beta, self.top
        wald = z * np.linalg.norm(near.R_inv.T @ self.column)
        share, inside, outside = 1.0, 0.0, np.inf  # each as a multiple of Wald's reach
        for _ in range(MAX_STEPS):
            try:
                point = self.at(estimate + share * wald, near)
            except NotEstimable:  # Wald's reach can be so far out that every weight vanishes.
                share = (inside + share) / 2
                continue
            short = abs(z) - self.z(point)
            if abs(short) < 1e-6:
                return float(estimate + share * wald)
            # A fit outside may lie on a lower ridge, so only one inside is a start for the next.
            inside, outside, near = (share, outside, point) if short > 0 else (inside, share, near)
            if outside - inside < 1e-3 * share * short:
                outside = np.inf  # No ridge falls so steeply, so that fit was on a lower one.
            # Take Newton's step if it stays between the known sides, and else halve or double.
            across = point.R_inv.T @ self.column
            fall = -wald * (point.score @ across) / (across @ across)
            newton = share + short * self.z(point) / fall if fall > 0 else np.inf
            farthest = min(outside, 3 * share)
            share = newton if inside < newton < farthest else (inside + farthest) / 2
        return np.nan


def profiles(X: Array, beta: Array, basis: Array, y: Array, trials: Array | float) -> list[Profile]:
    """One for each column of X, given Firth's estimate and a basis that makes X orthonormal."""
    Z = basis.T @ X.T
    top = climb(Z @ (X @ beta), Z, y, trials)
    return [Profile(top, column, Z, y, trials) for column in basis]
