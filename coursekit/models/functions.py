"""The functions and constants that a formula may use. One with R's name has R's meaning."""

from typing import Any, NamedTuple

import numpy as np
from formulaic.transforms import TRANSFORMS, contrasts

from coursekit.columns import Column
from coursekit.errors import InputError
from coursekit.models import curves


class Factor(NamedTuple):
    """Values to be treated as levels, and the contrasts that code them."""

    values: Column
    coding: Any = None
    levels: Any = None


def coded(values: Column, contrasts: Any = None, levels: Any = None) -> Factor:
    """C(): the values as levels."""
    coding = contrasts() if isinstance(contrasts, type) else contrasts
    if coding is not None and not hasattr(coding, "get_coding_matrix"):
        raise InputError("To choose the baseline, write C(g, Treatment('b')).")
    if levels is not None and not isinstance(levels, list | tuple):
        raise InputError("Give the levels as a list, such as levels=['low', 'high'].")
    if isinstance(values, Factor):
        return Factor(values.values, coding or values.coding, levels or values.levels)
    return Factor(values, coding, levels)


def factor(values: Column, levels: Any = None, contrasts: Any = None) -> Factor:
    """The same as C(), but that the levels come second, as in R."""
    if levels is not None and not isinstance(levels, list | tuple):
        return coded(values, levels, contrasts)
    return coded(values, contrasts, levels)


def relevel(values: Column, ref: Any) -> Factor:
    return coded(values, contrasts.TreatmentContrasts(ref))


def cbind(*counts: Any) -> Any:
    if len(counts) != 2 or not all(isinstance(each, np.ndarray) for each in counts):
        raise InputError("It takes two columns of numbers: the events and the non-events.")
    return np.column_stack(counts)


def rounded(x: Any, digits: int = 0) -> Any:
    """The nearer of the two candidates, as in R 4. NumPy's takes 0.15 up, and R's takes it down."""
    scale = 10.0**digits
    below = np.floor(np.abs(x) * scale)
    down, up = below / scale, np.ceil(np.abs(x) * scale) / scale
    nearer = (np.abs(x) - down) - (up - np.abs(x))
    return np.copysign(np.where((nearer < 0) | ((nearer == 0) & (below % 2 == 0)), down, up), x)


def number(value: Any) -> Any:
    """A condition as 0 or 1. NumPy would take + between two conditions to mean "or"."""
    return (
        value.astype(float)
        if isinstance(value, np.ndarray) and value.dtype.kind in "biu"
        else value
    )


def truth(value: Any) -> Any:
    """A number as a condition."""
    return compared(value, 0)[0] != 0


def compared(left: Any, right: Any) -> tuple[Any, Any]:
    """Two sides of a comparison, if it has an answer in every row."""
    kinds = set()
    for side in map(np.asarray, (left, right)):
        if side.dtype.kind == "f" and np.isnan(side).any():
            raise InputError("It compares a value that is undefined, such as log(-1).")
        if side.dtype.kind != "O":
            kinds.add(side.dtype.kind == "U")
    if len(kinds) > 1:
        raise InputError("It compares numbers with text. Leave out the quotes.")
    if hasattr(left, "categories") and hasattr(right, "categories"):
        return np.asarray(left), np.asarray(right)
    return left, right


def among(values: Any, choices: Any) -> Any:
    choices = choices if isinstance(choices, list | tuple) else [choices]
    return np.logical_or.reduce([np.equal(*map(np.asarray, compared(values, c))) for c in choices])


def where(condition: Any, yes: Any, no: Any) -> Any:
    return np.where(truth(condition), yes, no)


UFUNCS = {k: f for k, f in vars(np).items() if isinstance(f, np.ufunc) and f.signature is None}
NUMPY = UFUNCS | {"where": where, "clip": np.clip, "round": np.round}
CONSTANTS = {"np.pi": np.pi, "np.e": np.e, "TRUE": True, "FALSE": False}
CONTRASTS = {
    "Treatment": contrasts.TreatmentContrasts,
    "Sum": contrasts.SumContrasts,
    "contr.treatment": contrasts.TreatmentContrasts,
    "contr.sum": contrasts.SumContrasts,
    "contr.helmert": contrasts.HelmertContrasts,
}
# A row's value depends on that row alone.
ROW_WISE: dict[str, Any] = {
    **NUMPY,
    **{f"np.{name}": function for name, function in NUMPY.items()},
    **CONTRASTS,
    "Treatment": TRANSFORMS["Treatment"],
    "I": lambda x: x,
    "C": coded,
    "factor": factor,
    "as.factor": factor,
    "relevel": relevel,
    "c": lambda *values: list(values),
    "round": rounded,
    "ceiling": np.ceil,
    "ifelse": where,
    "pmin": np.minimum,
    "pmax": np.maximum,
    "offset": lambda x: x,
    "cbind": cbind,
}
# These learn a mean, a scale or knots from the training rows, and apply them to new rows.
LEARNED: dict[str, Any] = {
    **{name: TRANSFORMS[name] for name in ("center", "scale", "standardize", "cr", "cc")},
    "poly": curves.poly,
    "bs": curves.bs,
    "ns": curves.ns,
}
FUNCTIONS = ROW_WISE | LEARNED
REBASING = {"center", "scale", "standardize", "poly"}
CURVES = {"poly", "bs", "ns", "cr", "cc"}
