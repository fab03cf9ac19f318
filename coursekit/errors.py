"""What the library raises on bad input, and how it cautions about a doubtful result."""

import difflib
import inspect
import warnings
from collections.abc import Collection, Iterable
from numbers import Integral, Real


class InputError(ValueError):
    """Bad input. The message names the cause and the remedy."""


class NotEstimable(InputError):
    """The training rows say nothing about something that the model was asked for."""


class StatisticalWarning(UserWarning):
    """The result stands, but something about it should be known before it is used."""


def warn(*messages: str) -> None:
    """Issue each as a `StatisticalWarning` that points at the user's line, not at ours."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").startswith("coursekit."):
        frame, level = frame.f_back, level + 1
    for message in messages:
        warnings.warn(message, StatisticalWarning, stacklevel=level)


def listing(values: Iterable[object], most: int = 8) -> str:
    """Values for a message, cut short when there are many."""
    shown = [repr(str(value)) if isinstance(value, str) else str(value) for value in values]
    more = f" and {len(shown) - most:,} more" if len(shown) > most else ""
    return ", ".join(shown[:most]) + more


def require_choice(what: str, value: object, choices: Collection[object]) -> None:
    """Refuse a value that is not among the choices, and suggest the nearest."""
    if any(value == choice for choice in choices):
        return
    folded = {str(choice).casefold(): choice for choice in choices}
    nearest = difflib.get_close_matches(str(value).casefold(), folded, n=1, cutoff=0.5)
    hint = f"Did you mean {folded[nearest[0]]!r}? " if nearest else ""
    raise InputError(f"There is no {what} {value!r}. {hint}Choose from {listing(choices, 16)}.")


def require_count(name: str, value: object, least: int = 1, most: int | None = None) -> None:
    """Refuse anything but a whole number within the limits."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number, {least} or more; got {value!r}.")
    if most is not None and int(value) > most:
        raise InputError(f"{name} is {int(value):,}, past the limit of {most:,}. Ask for fewer.")


def require_level(level: object) -> None:
    """Refuse a confidence level that is not a proportion."""
    if not isinstance(level, Real) or not 0 < float(level) < 1:
        raise InputError(f"level must lie between 0 and 1, such as 0.95; got {level!r}.")
