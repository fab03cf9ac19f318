"""Marking an own-data answer against a key: the values of the solution and of known mistakes."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from coursekit.course.exercises.answers import UNRECOGNISED, Wrong, expect, numbers, resemblance

Parts = Mapping[str, float | str]  # each part's tolerance: absolute, or a percentage such as "1%"
Key = dict[str, list[Any]]  # the parts of each mistake by its name, and the right ones under RIGHT
RIGHT = ""
ANY, ANY_WRONG = "<any>", "<any wrong>"  # what `...` and `None` mean as parts of a mistake
DIGITS = 8


def apart(answer: Any, parts: Parts) -> list[Any]:
    """An answer as a list of its parts."""
    if len(parts) == 1:
        return [answer]
    if isinstance(answer, Mapping):
        answer = [answer[part] for part in parts] if set(answer) == set(parts) else answer.values()
    is_several = np.iterable(answer) and not isinstance(answer, str)
    values = list(answer) if is_several else [answer]
    expect(len(values) == len(parts), f"Give {len(parts)} things: ({', '.join(parts)}).")
    return values


def recorded(answer: Any, parts: Parts) -> list[Any]:
    """The parts of a solution or a mistake, in a form that JSON can hold."""

    def plain(part: Any) -> Any:
        if part is ... or part is None:
            return ANY if part is ... else ANY_WRONG
        if isinstance(part, str):
            return part
        return np.vectorize(lambda x: float(f"{x:.{DIGITS}g}"))(numbers(part)).tolist()

    return [plain(part) for part in apart(answer, parts)]


def right_parts(found: list[Any], wanted: list[Any], parts: Parts) -> list[bool]:
    """Whether each part is within its tolerance of the one wanted."""
    return [_agree(*three) for three in zip(found, wanted, parts.values(), strict=True)]


def mistake_in(answer: Any, key: Key, parts: Parts) -> str | None:
    """None if the answer is right, else the name of its mistake. Raises `Wrong` if it has none."""
    found = apart(answer, parts)
    is_right = right_parts(found, key[RIGHT], parts)
    if all(is_right):
        return None
    first = is_right.index(False)
    if not isinstance(key[RIGHT][first], str):
        numbers(found[first], np.shape(key[RIGHT][first]))
    fitting = {}
    for name, mistake in key.items():
        stated = [at for at, part in enumerate(mistake) if part not in (ANY, ANY_WRONG)]
        agrees = right_parts(found, mistake, parts)
        # A hint must be about a part that is wrong.
        if all(agrees[at] for at in stated) and not all(is_right[at] for at in stated):
            gaps = [_gap(found[at], mistake[at]) for at in stated]
            fitting[name] = len(stated), -sum(gaps)
    if fitting:
        return max(fitting, key=fitting.__getitem__)
    likeness = resemblance(found[first], key[RIGHT][first])
    if all(right_parts(found[::-1], key[RIGHT], parts)):
        raise Wrong(f"The values are right, but their order should be ({', '.join(parts)}).")
    for name, mistake in key.items():
        if mistake[first] == ANY_WRONG and not likeness:
            return name
    if len(parts) == 1:
        raise Wrong(likeness or UNRECOGNISED)
    names = [f"`{part}`" for part in parts]
    good = [f"{name} is right." for name, right in zip(names, is_right, strict=True) if right]
    raise Wrong(" ".join([*good, f"{names[first]} is not right.", likeness]).strip())


def _gap(found: Any, wanted: Any) -> float:
    return (
        0.0 if isinstance(wanted, str) else np.abs(numbers(found, np.shape(wanted)) - wanted).max()
    )


def _agree(found: Any, wanted: Any, tolerance: float | str) -> bool:
    if isinstance(wanted, str):
        return str(found).strip().casefold() == wanted.casefold()
    try:
        array = numbers(found, np.shape(wanted))
    except Wrong:
        return False
    if isinstance(tolerance, str):
        return np.allclose(array, wanted, rtol=float(tolerance.rstrip("%")) / 100, atol=0)
    return np.allclose(array, wanted, rtol=10.0 ** (1 - DIGITS), atol=tolerance)
