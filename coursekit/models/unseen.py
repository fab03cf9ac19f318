"""A model that is fitted already, brought to rows that it has not seen."""

from dataclasses import dataclass
from typing import Any

import numpy as np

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
        """The fit, unless these rows are among those it was trained on, or include them all."""
        seen = self.fitted.sample
        if not (seen.index.is_unique and sample.index.is_unique):
            return self.fitted
        few, many = sorted([seen, sample], key=len)
        twins = many.index.get_indexer(few.index)
        if len(few) >= ENOUGH_TO_TELL and twins.min() >= 0 and self._same(few, many.take(twins)):
            raise InputError(
                f"{self.fitted.model} was fitted to these very rows, which would flatter it. Give "
                "it rows that it has not seen, or pass fitted.model so that it can be refitted."
            )
        return self.fitted

    def _same(self, one: Sample, other: Sample) -> bool:
        """Whether the rows match in outcome and prediction. Labels alone recur in any table."""
        predict = self.fitted.predict_rows
        return np.array_equal(one.y, other.y) and np.allclose(
            predict(one), predict(other), 1e-12, 0
        )
