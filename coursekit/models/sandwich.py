"""The sandwich covariance of a fit's coefficients, and its degrees of freedom.

With rows scaled by the root of their weights, X = QR and the residuals are e. A coefficient's error
is a sum with one term from each group, and its variance is estimated by the sum of their squares,
Σ (aᵀe)². A fit leans towards its own rows, so the better kinds first enlarge each group's residuals
by (I − H)^−power, where H is that group's block of the hat matrix. A row is a group of one.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

Array = np.ndarray

NO_ROOM = 1e-8  # a direction with 1 − leverage under this is fitted exactly


@dataclass(frozen=True, eq=False)
class Sandwich:
    Q: Array
    R_inv: Array
    residuals: Array
    groups: Array  # numbered 0, 1, 2, ...
    power: float

    @cached_property
    def order(self) -> Array:
        return self.groups.argsort(kind="stable")

    @cached_property
    def sizes(self) -> Array:
        return np.bincount(self.groups)

    def by_group(self, values: Array) -> Array:
        """The sum over the rows of each group."""
        if len(self.sizes) == len(self.groups):
            return values
        return np.add.reduceat(values[self.order], self.sizes.cumsum() - self.sizes)

    @cached_property
    def adjusted(self) -> tuple[Array, Array]:
        """(I − H)^−power Q, and the directions in which some group is fitted exactly."""
        adjusted, exact = np.empty_like(self.Q), []
        sizes = self.sizes.repeat(self.sizes)
        for size in np.unique(sizes):  # groups of one size are decomposed together
            rows = self.order[sizes == size].reshape(-1, size)
            U, root, Vt = _decomposed(self.Q[rows])
            room = 1 - root**2
            factor = np.where(room > NO_ROOM, np.maximum(room, NO_ROOM) ** -self.power, 0)
            adjusted[rows] = (U * (root * factor)[:, None]) @ Vt
            exact.append(Vt[room <= NO_ROOM])
        return adjusted, np.concatenate(exact)

    @cached_property
    def weights(self) -> Array:
        """The a of each row (down) for each coefficient (across)."""
        return self.adjusted[0] @ self.R_inv.T

    @cached_property
    def unseen(self) -> Array:
        """Which coefficients depend on errors that leave no trace in the residuals."""
        reach = np.linalg.norm(self.adjusted[1] @ self.R_inv.T, axis=0)
        return reach > 1e-6 * np.linalg.norm(self.R_inv, axis=1)

    @cached_property
    def covariance(self) -> Array:
        terms = self.by_group(self.weights * self.residuals[:, None])
        return np.where(self.unseen | self.unseen[:, None], np.nan, terms.T @ terms)

    @cached_property
    def satterthwaite(self) -> Array:
        """The degrees of freedom of the χ² that each variance estimate most resembles.

        If the errors were alike and independent, the groups' terms would have the covariance
        M = diag(aᵀa) − BBᵀ, where B has a row aᵀQ for each group. The answer is tr(M)² / tr(M²).
        """
        df = np.full(len(self.R_inv), np.nan)
        for j in np.flatnonzero(~self.unseen):
            a = self.weights[:, j]
            B = self.by_group(a[:, None] * self.Q)
            lengths = np.vecdot(B, B)
            diagonal = self.by_group(a * a) - lengths
            products = B.T @ B if len(B) > len(B.T) else B @ B.T
            off_diagonal = max(np.sum(products**2) - lengths @ lengths, 0)
            df[j] = diagonal.sum() ** 2 / (diagonal @ diagonal + off_diagonal)
        return df

    def errors_of(self, X: Array) -> tuple[Array, Array]:
        """The standard error of xᵀβ̂ for each row x, and its degrees of freedom."""
        found = []
        for start in range(0, len(X), 32):  # A few rows at a time keep the weights small.
            some = replace(self, R_inv=X[start : start + 32] @ self.R_inv)
            found.append([np.sqrt(some.covariance.diagonal()), some.satterthwaite])
        se, df = np.hstack(found)
        return se, df


def _decomposed(blocks: Array) -> tuple[Array, Array, Array]:
    """The singular value decomposition of each block. That of one row needs no search."""
    if blocks.shape[1] > 1:
        return np.linalg.svd(blocks, full_matrices=False)
    length = np.linalg.norm(blocks, axis=2)
    return np.ones((len(blocks), 1, 1)), length, blocks / np.where(length, length, 1)[:, :, None]
