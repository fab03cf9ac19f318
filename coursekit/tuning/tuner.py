"""What the tuners share."""

from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from coursekit.columns import Classes, label_codes, named_column
from coursekit.errors import require_choice
from coursekit.models import Fitted, Model, Sample
from coursekit.models.model import required, shared_kind, shared_outcome
from coursekit.models.sample import Array, Rows
from coursekit.refit.engine import ENGINES
from coursekit.refit.folds import seed_for
from coursekit.seeds import Seed, fixed


@dataclass(frozen=True, kw_only=True)
class Tuner(Model):
    """A model that cross-validates its own training rows before it is fitted to them."""

    rng: Seed = None
    groups: str | None = None
    engine: str = "auto"
    n_jobs: int = 1

    def __post_init__(self) -> None:
        require_choice("engine", self.engine, ENGINES)
        if self.rng is not None:
            object.__setattr__(self, "rng", fixed(self.rng))

    @property
    def candidates(self) -> list[Model]:
        raise NotImplementedError

    @property
    def gives_probabilities(self) -> bool:
        return all(model.gives_probabilities for model in self.candidates)

    @property
    def response_kind(self) -> str:
        return shared_kind(self.candidates)

    def variables(self, names: tuple[str, ...]) -> tuple[tuple[str, ...], tuple[str, ...]]:
        each = [model.variables(self._without_groups(names)) for model in self.candidates]
        responses, predictors = (
            tuple(dict.fromkeys(sum(part, ()))) for part in zip(*each, strict=True)
        )
        return responses, predictors

    def optional(self, names: tuple[str, ...]) -> tuple[str, ...]:
        names = self._without_groups(names)
        needed = {name for model in self.candidates for name in required(model, names)}
        return tuple(
            n for model in self.candidates for n in model.optional(names) if n not in needed
        )

    def outcome(self, rows: Rows, names: tuple[str, ...]) -> tuple[Array, Classes | None]:
        return shared_outcome(self.candidates, rows, self._without_groups(names))

    def _own_sample(self, sample: Sample, cv: Any) -> Sample:
        """The sample, with its seed and its groups replaced by any that this tuner was given."""
        seed = seed_for(sample.seed if self.rng is None else self.rng, cv)
        if self.groups is None:
            return replace(sample, seed=seed)
        column = named_column(sample.source, self.groups).take(sample.positions)
        groups = label_codes(column, f"The group {self.groups!r}")
        names = self._without_groups(sample.names)
        return replace(sample, seed=seed, groups=groups, names=names, grouped_by=self.groups)

    def _without_groups(self, names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(name for name in names if name != self.groups)


@dataclass(frozen=True, eq=False, repr=False)
class FittedTuner(Fitted):
    """Predicts with `.fitted`, the chosen model refitted to all the training rows."""

    fitted: Any

    def new_rows(self, data: pd.DataFrame) -> Rows:
        return self.fitted.new_rows(data)

    def response_of(self, rows: Rows) -> Array:
        return self.fitted.response_of(rows)

    def predict_rows(self, rows: Rows) -> Array:
        return self.fitted.predict_rows(rows)

    @property
    def separated(self) -> bool:
        return self.fitted.separated
