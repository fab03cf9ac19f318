"""The levels of a factor, and the columns that stand for them."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from formulaic.transforms.contrasts import TreatmentContrasts

from coursekit.errors import InputError, NotEstimable, listing
from coursekit.models.expression import Expression
from coursekit.models.functions import Factor

Array = np.ndarray

MAX_LEVELS = 2_000
MARKS_OF_A_GAP = {"?", "-", "--", "na", "n/a", "#n/a", "nan", "null"}


@dataclass(frozen=True)
class Levels:
    """The levels of a factor among the training rows."""

    labels: list
    coding: Any

    @property
    def has_baseline(self) -> bool:
        return isinstance(self.coding, TreatmentContrasts)

    def columns(self, text: str, reduced: bool) -> tuple[list[str], Array]:
        """The names of the factor's columns, and their values at each level."""
        names = self.coding.get_coding_column_names(self.labels, reduced_rank=reduced)
        pattern = self.coding.get_factor_format(self.labels, reduced_rank=reduced)
        matrix = self.coding.get_coding_matrix(self.labels, reduced_rank=reduced)
        return [pattern.format(name=text, field=name) for name in names], matrix.to_numpy(float)

    def codes(self, text: str, factor: Factor) -> Array:
        """The number of each row's level."""
        codes, labels = _labelled(factor)
        position = {label: k for k, label in enumerate(self.labels)}
        recoded = np.array([position.get(label, -1) for label in labels])[codes]
        if recoded.min() < 0:
            unseen = [labels[code] for code in np.unique(codes[recoded < 0])]
            raise NotEstimable(
                f"Column {text!r} has the level {listing(unseen)}, which no training row has. "
                "Merge rare levels, or leave the column out."
            )
        return recoded


def _labelled(factor: Factor) -> tuple[Array, list]:
    """Each row's code, and the labels that the codes point to."""
    values = factor.values
    values = values if isinstance(values, pd.Categorical) else pd.Categorical(np.asarray(values))
    if len(values) and values.codes.min() < 0:
        raise InputError("A factor is undefined in some rows, as log(-1) is. Correct or drop them.")
    labels = values.categories.tolist()
    return values.codes, [int(v) if isinstance(v, float) and v.is_integer() else v for v in labels]


def learn_levels(expression: Expression, factor: Factor) -> Levels:
    codes, labels = _labelled(factor)
    present = [labels[code] for code in np.flatnonzero(np.bincount(codes))]
    if expression.code is None and len(present) > 3:
        _refuse_numbers_as_text(expression.text, present)
    if len(present) > MAX_LEVELS:
        raise InputError(
            f"{expression.text} has {len(present):,} levels, past the limit of {MAX_LEVELS:,}. "
            "If it is an ID, leave it out; otherwise merge levels."
        )
    if factor.levels is not None:
        if unlisted := [label for label in present if label not in factor.levels]:
            raise InputError(f"The levels of {expression.text} leave out {listing(unlisted)}.")
        present = [label for label in dict.fromkeys(factor.levels) if label in present]
    coding = factor.coding or TreatmentContrasts()
    try:
        coding.get_coding_column_names(present)
    except ValueError:
        raise NotEstimable(
            f"The reference level of {expression.text} is not among {listing(present)}."
        ) from None
    return Levels(present, coding)


def _refuse_numbers_as_text(name: str, labels: list) -> None:
    """One "?" among numbers makes a column text, and would quietly make each number a level."""
    texts = [label for label in labels if isinstance(label, str)]
    strays = [text for text in texts if not re.fullmatch(r"[-+]?[\d.,]+([eE][-+]?\d+)?", text)]
    is_mostly_numbers = len(labels) > 10 and len(strays) < len(labels) / 5
    only_marks_gaps = len(strays) == 1 and strays[0].casefold() in MARKS_OF_A_GAP
    if texts and (is_mostly_numbers or only_marks_gaps):
        beside = f", beside {listing(strays)}" if strays else ""
        raise InputError(
            f"Column {name!r} holds numbers as text{beside}. "
            f"Convert it with pd.to_numeric(..., errors='coerce'), or write C({name}) for levels."
        )
