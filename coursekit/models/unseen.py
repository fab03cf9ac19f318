"""A model that is fitted already, brought to rows that it has not seen."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from coursekit.columns import Classes
from coursekit.errors import InputError
from coursekit.models.fitted import Fitted
from coursekit.models.model import Model
from coursekit.models.sample import Array, Rows, Sample

ENOUGH_TO_TELL = 10  # rows; fewer could match the training rows by chance


@dataclass(frozen=True, repr=False)
class AsFitted(Model):
    """Stands in for a fit wherever a model is expected. Training leaves the fit as it is."""

    fitted: Fitted

    def __repr__(self) -> str:
        return f"the fitted {self.fitted.model}"

    @property
    def cutoff(self) -> float:
        return self.fitted.cutoff

    @property
    def gives_probabilities(self) -> bool:
        return self.fitted.model.gives_probabilities

    @property
    def response_kind(self) -> str:
        return self.fitted.model.response_kind

    def variables(self, names: tuple[str, ...]) -> tuple[tuple[str, ...], tuple[str, ...]]:
        return self.fitted.model.variables(self.fitted.sample.names)

    def optional(self, names: tuple[str, ...]) -> tuple[str, ...]:
        return self.fitted.model.optional(self.fitted.sample.names)

    def outcome(self, rows: Rows, names: tuple[str, ...]) -> tuple[Array, Classes | None]:
        return self.fitted.response_of(rows), self.fitted.sample.classes

    def train(self, sample: Sample) -> Any:
        """The fit, unless many of these rows are among those that it was trained on."""
        copies = _copies(self.fitted.sample, sample, self.variables(())[1])
        if copies >= len(sample) / 4 or self._has_same_labels(sample):
            which = f"{copies:,} of these" if 0 < copies < len(sample) else "these very"
            raise InputError(
                f"{self.fitted.model} was fitted to {which} rows, which would flatter it. Give it "
                "rows that it has not seen, or pass fitted.model so that it can be refitted."
            )
        return self.fitted

    def _has_same_labels(self, sample: Sample) -> bool:
        """Whether these rows are some of the training rows, or include them all."""
        seen = self.fitted.sample
        if not (seen.index.is_unique and sample.index.is_unique):
            return False
        few, many = sorted([seen, sample], key=len)
        twins = many.index.get_indexer(few.index)
        return len(few) >= ENOUGH_TO_TELL and twins.min() >= 0 and self._same(few, many.take(twins))

    def _same(self, one: Sample, other: Sample) -> bool:
        """Whether the rows match in outcome and prediction. Labels alone recur in any table."""
        predict = self.fitted.predict_rows
        return np.array_equal(one.y, other.y) and np.allclose(
            predict(one), predict(other), 1e-12, 0
        )


def _copies(seen: Sample, other: Sample, predictors: tuple[str, ...]) -> int:
    """How many of the other rows repeat a row that was seen, or 0 if that could be chance.

    It could be if the predictors seen repeat among themselves; or if some rows match in their
    predictors but not in their response, as when an experiment is run again at the same doses.
    """
    numeric = [
        name
        for name in predictors
        if all(isinstance(rows.columns.get(name), np.ndarray) for rows in (seen, other))
    ]
    if not numeric:
        return 0
    weights = dict(zip(numeric, np.random.default_rng(0).random(len(numeric)), strict=True))
    old, new = (
        pd.Index(sum(weight * rows.columns[name] for name, weight in weights.items()))
        for rows in (seen, other)
    )
    if not old.is_unique:
        return 0
    twins = old.get_indexer(new)
    responses = other.y[twins >= 0]
    are_telling = len(responses) >= 50 or len(np.unique(responses)) >= ENOUGH_TO_TELL
    return len(responses) * (are_telling and np.array_equal(responses, seen.y[twins[twins >= 0]]))
