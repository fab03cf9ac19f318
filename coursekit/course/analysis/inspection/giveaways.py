"""Predictors that give the response away, as one that was recorded afterwards would."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from coursekit.course.analysis.flags import flag
from coursekit.errors import listing
from coursekit.models import Sample
from coursekit.models.least_squares import least_squares

FEWEST_ROWS = 20  # With fewer, an honest predictor is often perfect by luck.
# The share of the response's variation past which one column is too good to be true.
TOO_GOOD_FOR_NUMBERS, TOO_GOOD_FOR_CLASSES, TOO_GOOD_TOGETHER = 0.98, 0.85, 0.999


def questions(sample: Sample, predictors: pd.DataFrame, known: Sequence[str]) -> Iterator[str]:
    """One for each predictor that alone all but settles the response, or for a few that do."""
    y, is_binary = sample.y, sample.classes is not None
    if len(y) < FEWEST_ROWS or (is_binary and min(y.sum(), (1 - y).sum()) < 5):
        return
    shares = {str(name): explained(y, column, is_binary) for name, column in predictors.items()}
    limit = TOO_GOOD_FOR_CLASSES if is_binary else TOO_GOOD_FOR_NUMBERS
    culprits = [name for name, share in shares.items() if share > limit]
    for name in culprits:
        if name not in known:
            yield _question([name], f"alone accounts for {_percent(shares[name])}")
    if not culprits and not is_binary:
        parts = _parts_of(y, predictors.select_dtypes("number"))
        if parts and not set(parts) <= set(known):
            yield _question(parts, f"together account for over {TOO_GOOD_TOGETHER:.1%}")


def by_their_gaps(response: pd.Series, predictors: pd.DataFrame) -> Iterator[str]:
    """A column that is filled in for one class only, such as a cause of death."""
    if response.nunique() != 2:
        return
    for name, column in predictors.items():
        if (classes := response[column.notna()].dropna().unique().tolist()) and len(classes) == 1:
            yield (
                f"{name!r} has a value only where {response.name!r} is {classes[0]!r}, so it gives "
                "the response away. Take it out of the formula."
            )


def explained(y: np.ndarray, column: pd.Series, is_binary: bool) -> float:
    """The share of y's variance that one column explains, by its labels, a threshold or a curve."""
    if column.nunique() < 2:
        return 0.0
    response = pd.Series(y, column.index)
    if column.dtype.kind not in "iuf":
        spare = len(y) - column.nunique()
        left = response - response.groupby(column).transform("mean")
        return 1 - (left @ left) / spare / response.var() if spare > len(y) / 2 else 0.0
    if not is_binary:
        # Ranks see through any rising curve. Without them, one huge row could pass for a copy.
        by_rank = response.rank().corr(column.rank()) ** 2
        return max(by_rank, response.corr(column) ** 2 if by_rank > 0.9 else 0)
    below = (response - y.mean()).groupby(column).agg(["sum", "size"]).cumsum()[:-1]
    between = below["sum"] ** 2 / below["size"] / (len(y) - below["size"])
    return float(between.max() / y.var())


def _parts_of(y: np.ndarray, numbers: pd.DataFrame) -> list[str]:
    """The fewest columns of which the response is a weighted sum, or none."""

    def add_up(names: list[str]) -> bool:
        X = np.column_stack([np.ones(len(y)), numbers[names].to_numpy(float)])
        left = y - X @ least_squares(X, y).beta
        return left @ left / (len(y) - X.shape[1]) < (1 - TOO_GOOD_TOGETHER) * y.var()

    parts = list(numbers.columns)
    if not 1 < len(parts) < len(y) / 2 or not add_up(parts):
        return []
    for name in numbers.columns:
        if add_up(fewer := [part for part in parts if part != name]):
            parts = fewer
    return parts if len(parts) > 1 else []


def _percent(share: float) -> str:
    return "all" if share > 0.9995 else f"{share:.1%}"


def _question(names: list[str], how_much: str) -> str:
    it = "it" if len(names) == 1 else "one of them"
    return (
        f"{listing(names)} {how_much} of the variation in the response. Was {it} worked out from "
        f"the response, or recorded after it? If so, take it out of the formula. If it is really "
        f"known before a prediction is needed, add {' '.join(flag('known', n) for n in names)}."
    )
