"""Least squares by the QR decomposition, which never squares the condition number."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

Array = np.ndarray

# A column is aliased when earlier columns explain all but this share of its length.
ALIASED = 1e-10


class LeastSquares(NamedTuple):
    beta: Array  # 0 for an aliased column
    kept: Array  # False for an aliased column
    R_inv: Array  # X[:, kept] @ R_inv has orthonormal columns


def triangle(X: Array, y: Array | None = None) -> Array:
    """The square R of [X y] = QR, reduced a block of rows at a time to stay in the cache."""
    n, p = X.shape
    width = p + (y is not None)
    R = np.zeros((width, width))
    step = max(2**15 // width, 4 * width)
    for start in range(0, n, step):
        rows = slice(start, start + step)
        block = np.empty((width + min(step, n - start), width), order="F")
        block[:width] = R
        block[width:, :p] = X[rows]
        if y is not None:
            block[width:, p] = y[rows]
        R = lapack.dgeqrf(block, lwork=32 * width, overwrite_a=True)[0][:width]
    return R.copy()  # under a triangle, the reflections leave the zeros as they are


def least_squares(X: Array, y: Array) -> LeastSquares:
    """Minimise |y − Xβ|², passing over each column that earlier ones already explain."""
    R = triangle(X, y)
    lengths = np.sqrt(np.vecdot(R.T, R.T))[:-1]
    kept = np.ones(X.shape[1], dtype=bool)
    while (weak := np.abs(R.diagonal()[:-1]) <= ALIASED * lengths[kept]).any():
        first = int(weak.argmax())
        kept[np.flatnonzero(kept)[first]] = False
        R = triangle(np.delete(R, first, axis=1))
    beta = np.zeros(X.shape[1])
    if not kept.any():
        return LeastSquares(beta, kept, np.empty((0, 0)))
    beta[kept] = lapack.dtrtrs(R[:-1, :-1], R[:-1, -1])[0]
    return LeastSquares(beta, kept, inverse(R[:-1, :-1]))


def inverse(R: Array) -> Array:
    """The inverse of an upper triangular matrix."""
    return lapack.dtrtri(R)[0]


def kept_columns(X: Array, kept: Array) -> Array:
    """X without its aliased columns, copied only if it has some."""
    return X if kept.all() else X[:, kept]
