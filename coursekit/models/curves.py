"""The formula functions that learn from the training rows, each as R defines it.

Each keeps what it learnt in `_state`, and uses that on new rows.
"""

from numbers import Real
from typing import Any

import numpy as np
from formulaic.transforms import TRANSFORMS

from coursekit.errors import InputError, NotEstimable

Array = np.ndarray


def poly(x: Array, degree: int = 1, raw: bool = False, *, _state: dict) -> Any:
    """Orthonormal polynomials in x, or with `raw` its plain powers."""
    degree = _whole("degree", degree, 1)
    x = _numbers(x)
    if not (raw or _state or _has_values(x, degree + 1)):
        raise NotEstimable(
            f"A polynomial of degree {degree} needs {degree + 1} different values, and the "
            f"training rows have {len(np.unique(x))}. Lower the degree."
        )
    return TRANSFORMS["poly"](x, degree, raw, _state=_state)


def _has_values(x: Array, count: int) -> bool:
    return len(set(x[: 4 * count].tolist())) >= count or len(np.unique(x)) >= count


def bs(
    x: Array, df: Any = None, knots: Any = None, degree: int = 3, *, _state: dict, **options: Any
) -> dict[int, Array]:
    """B-splines, with knots at the quantiles of x. Past the ends, the last cubic carries on."""
    degree, x = _whole("degree", degree, 0), _numbers(x)
    first = int(not (options.pop("include_intercept", False) | options.pop("intercept", False)))
    if not _state:
        _state["knots"] = _knots(x, df, knots, degree + 1 - first, **options)
    return _numbered(_b_splines(_state["knots"], degree)(x)[:, first:], first)


def ns(
    x: Array, df: Any = None, knots: Any = None, *, _state: dict, **options: Any
) -> dict[int, Array]:
    """Natural cubic splines, with knots at the quantiles of x. Past the ends they are straight."""
    x = _numbers(x)
    if not _state:
        _state["knots"] = _knots(x, df, knots, 1, **options)
    splines, ends = _b_splines(_state["knots"], 3), _state["knots"][[0, -1]]
    inside = x.clip(*ends)
    values = splines(inside)
    if (beyond := x != inside).any():
        values[beyond] += (x - inside)[beyond, None] * splines(inside[beyond], 1)
    # The combinations of the B-splines that have no curvature at either end.
    straight = np.linalg.qr(splines(ends, 2)[:, 1:].T, mode="complete")[0][:, 2:]
    return _numbered(values[:, 1:] @ straight, 1)


def _knots(
    x: Array,
    df: Any,
    knots: Any,
    least: int,
    lower_bound: Any = None,
    upper_bound: Any = None,
    Boundary_knots: Any = None,
) -> Array:
    """The two ends and the knots between. With none between, a spline has `least` columns."""
    if df is not None and knots is not None:
        raise InputError("Give a spline either df= or knots=.")
    if Boundary_knots is not None:
        lower_bound, upper_bound = sorted(Boundary_knots)
    low = x.min() if lower_bound is None else lower_bound
    high = x.max() if upper_bound is None else upper_bound
    if knots is None:
        count = 0 if df is None else _whole("df", df, least) - least
        knots = np.quantile(x[(low <= x) & (x <= high)], np.arange(1, count + 1) / (count + 1))
        remedy = "Too many values are tied there. Lower df, or give knots=."
    else:
        remedy = "Move the knots inwards, or give Boundary.knots=."
    knots = np.sort(np.atleast_1d(knots).astype(float))
    if not (low < knots.min(initial=high) and knots.max(initial=low) < high):
        raise NotEstimable(
            f"The knots of a spline must lie between the ends of its values, {low:g} and "
            f"{high:g}, and one is at an end or past it. {remedy}"
        )
    return np.concatenate([[low], knots, [high]])


def _b_splines(knots: Array, degree: int) -> Any:
    from scipy.interpolate import BSpline

    padded = np.concatenate([knots[:1].repeat(degree), knots, knots[-1:].repeat(degree)])
    return BSpline.construct_fast(padded, np.eye(len(padded) - degree - 1), degree)


def _numbered(values: Array, first: int) -> dict[int, Array]:
    return dict(enumerate(values.T, start=first))


def _numbers(x: Any) -> Array:
    if not isinstance(x, np.ndarray) or x.ndim != 1:
        raise TypeError("it takes one column of numbers")
    if not np.isfinite(x).all():
        raise ValueError("some of its values are infinite or undefined")
    return x.astype(float, copy=False)


def _whole(name: str, value: Any, least: int) -> int:
    if not isinstance(value, Real) or not least <= float(value) <= 1000 or value % 1:
        raise ValueError(f"{name} must be one whole number, from {least} to 1,000")
    return int(float(value))
