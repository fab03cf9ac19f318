"""The functions that checks are written with. None of their messages quotes the right value."""

from collections.abc import Mapping
from typing import Any

import numpy as np

UNRECOGNISED = "That is not right, and it is not a mistake that this check knows."


class Wrong(Exception):
    """The answer is wrong, for the reason given."""


def expect(condition: object, message: str) -> None:
    """Mark the answer wrong, with this message, unless the condition holds."""
    if not condition:
        raise Wrong(message)


def numbers(value: Any, shape: int | tuple[int, ...] | None = None) -> np.ndarray:
    """An answer as an array of finite floats, of the given length or shape."""
    if isinstance(value, Mapping):
        value = list(value.values())
    try:
        array = np.asarray(value, dtype=float)
    except (TypeError, ValueError, OverflowError):
        raise Wrong(f"The answer should be numeric, but it is a {type(value).__name__}.") from None
    if shape is not None:
        wanted = np.empty(shape, dtype=bool)
        expect(
            array.squeeze().shape == wanted.squeeze().shape,
            f"The answer should hold {_size(wanted)}, but it holds {_size(array)}.",
        )
        array = array.reshape(shape)
    expect(np.isfinite(array).all(), "The answer holds a missing or an infinite value.")
    return array


def number(value: Any) -> float:
    """An answer as one finite float."""
    return float(numbers(value, ()))


def close(value: Any, target: Any, rtol: float = 1e-6, atol: float = 1e-12) -> bool:
    """Whether a number or an array is within `atol + rtol * |target|` of the target throughout."""
    same_shape = np.shape(value) == np.shape(target)
    return same_shape and bool(np.allclose(value, target, rtol=rtol, atol=atol))


def match(
    value: Any,
    right: Any,
    mistakes: Mapping[str, Any] | None = None,
    rtol: float = 1e-6,
    atol: float = 1e-12,
) -> str | None:
    """None if the value is close to the right one, else the name of the nearest close mistake."""
    array = numbers(value, np.shape(right))
    if close(array, right, rtol, atol):
        return None
    distances = {
        name: np.abs(array - np.asarray(wrong)).max()
        for name, wrong in (mistakes or {}).items()
        if close(array, wrong, rtol, atol)
    }
    if not distances:
        raise Wrong(resemblance(array, right) or UNRECOGNISED)
    return min(distances, key=distances.__getitem__)


def resemblance(value: Any, right: Any) -> str:
    """How a wrong number or array is like the right one, if it is so in some simple way."""
    if isinstance(right, str):
        return ""
    right = np.asarray(right, dtype=float)
    found = numbers(value, right.shape)
    if np.array_equal(right, right.round()):  # A count or a position is not nearly right.
        is_one_out = np.array_equal(abs(found - right), np.ones_like(right)) and right.size > 1
        return "Every value is out by one. Where does the counting start?" * is_one_out
    with np.errstate(all="ignore"):
        likenesses = {
            "The sign is the wrong way round.": -right,
            "This looks like a percentage, where a proportion is wanted.": 100 * right,
            "This is the square of what is wanted.": right**2,
            "This is the square root of what is wanted.": np.sqrt(right),
        }
        ratios = found / right
    rounded = [right.round(places) for places in range(0 if abs(right).min() > 10 else 1, 7)]
    if any(close(found, one, rtol=1e-9) and one.all() for one in rounded):
        return "Nearly: it has been rounded. Keep all the digits."
    for message, like in likenesses.items():
        if close(found, like, rtol=1e-5):
            return message
    if right.size > 1 and close(np.sort(found, axis=None), np.sort(right, axis=None)):
        return "The values are right, but they are in another order."
    if right.size > 2 and found.any() and close(ratios, np.full(right.shape, ratios.flat[0])):
        return "Every value is off by the same factor."
    if close(found, right, rtol=0.01):
        return (
            "Nearly: within 1%. That can come from rounding on the way, a divisor that is one out, "
            "or a missing step that matters little for these data."
        )
    return ""


def _size(array: np.ndarray) -> str:
    return "one number" if array.size == 1 else " × ".join(map(str, array.shape)) + " numbers"
