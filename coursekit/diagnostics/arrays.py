"""The columns that a test is given, as checked arrays."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import linalg

from coursekit.columns import as_pandas
from coursekit.errors import InputError
from coursekit.metrics.metric import paired

# Differences below this share of a number's size are rounding error, not data.
ROUNDING = 1e-12


def numbers(name: str, values: ArrayLike, rows: int | None = None, ndim: int = 1) -> np.ndarray:
    """A column (or with `ndim=2` a table) of finite numbers, with the given number of rows."""
    values = as_pandas(values)
    dtypes = values.dtypes if isinstance(values, pd.DataFrame) else [getattr(values, "dtype", None)]
    for dtype in dtypes:
        is_factor = ndim == 2 and isinstance(dtype, pd.CategoricalDtype)
        if is_factor or getattr(dtype, "kind", "") in ("m", "M"):
            raise InputError(
                f"{name} holds dates or categories. Turn dates into numbers, such as days since "
                "the first, and categories into dummy columns, as in a fit's .X."
            )
    try:
        array = np.asarray(values, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must hold numbers only ({error}).") from None
    if not 1 <= array.ndim <= ndim or not len(array):
        raise InputError(f"{name} must have one entry for each row; its shape is {array.shape}.")
    if rows is not None and len(array) != rows:
        raise InputError(f"{name} has {len(array):,} rows where {rows:,} are needed.")
    if np.count_nonzero(np.isfinite(array)) < array.size:
        raise InputError(f"{name} has missing or infinite values. Drop those rows first.")
    return array if ndim == 1 else array.reshape(len(array), -1)


def with_probabilities(
    observed: ArrayLike, probability: ArrayLike, event: object
) -> tuple[np.ndarray, np.ndarray]:
    """Outcomes coded 0 and 1, and the probability of the event in each row."""
    y, p = paired(observed, probability, True, event)
    if p.min() < 0 or p.max() > 1:
        raise InputError(f"probability must lie in [0, 1]; it spans {p.min():g} to {p.max():g}.")
    if np.asarray(probability).dtype.kind != "f" and np.isin(p, (0, 1)).all():
        raise InputError("probability holds classes. Give the probability of the event instead.")
    return y, p


def basis(X: np.ndarray, centre: bool = False) -> np.ndarray:
    """Orthonormal columns that span those of X, less their means if `centre`."""
    lengths = np.sqrt(np.einsum("ij,ij->j", X, X))
    scaled = X / np.where(lengths > 0, lengths, 1)
    if centre:
        scaled -= scaled.sum(axis=0) / len(X)
    # Pivoting takes the column with most left to give, so those that add nothing come last.
    Q, R, _ = linalg.qr(
        scaled, overwrite_a=True, mode="economic", pivoting=True, check_finite=False
    )
    return Q[:, : np.count_nonzero(np.abs(R.diagonal()) > 10 * ROUNDING)]
