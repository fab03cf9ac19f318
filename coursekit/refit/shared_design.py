"""A scikit-learn estimator is always really refitted, but its columns need coding only once."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from coursekit.models import Estimator, Fitted, Model, Sample
from coursekit.models.features import Features, Form, gaps_in, learn_features, with_columns
from coursekit.models.sample import Rows
from coursekit.splitters.batches import Array


class SharedDesign(Model):
    """Exact when no term learns from the data and a training set has every level."""

    def __init__(self, model: Estimator, sample: Sample) -> None:
        self.model, self.sample, self.formula = model, sample, model.parsed(sample.names)
        # Where names can make no difference, an array spares scikit-learn the checking of them.
        self.forms: tuple[Form, ...] = ("array",) if model._forms == ("coded",) else model._forms
        self.coded = {self.forms[0]: CodedOnce.of_all(self.formula, sample, self.forms[0])}

    def __repr__(self) -> str:
        return repr(self.model)

    def train(self, sample: Sample) -> Fitted:
        def learn(form: Form) -> tuple[Features, Any]:
            if form not in self.coded:
                self.coded[form] = CodedOnce.of_all(self.formula, self.sample, form)
            if self.coded[form].has_every_level(sample):
                return self.coded[form], self.coded[form].of(sample)
            return learn_features(self.formula, sample, form)

        return self.model._train_on(sample, learn, self.forms)


@dataclass(frozen=True)
class CodedOnce(Features):
    """The features of a whole sample, from which those of any part of it are looked up."""

    source: Any
    X: Any
    slot: Array  # from a position in the source to its row of X, or −1
    factors: list[
        tuple[Array, int]
    ]  # each row's level, or k for a gap; and k, the number of levels

    @classmethod
    def of_all(cls, formula: Any, sample: Sample, form: Form) -> "CodedOnce":
        features, X = learn_features(formula, sample, form)
        design, factors = features.design, []
        if design.levels:
            rows = with_columns(sample, design.formula.predictors)
            values = design.values(rows)
            for e, levels in design.levels.items():
                k = len(levels.labels)
                factors.append((np.where(gaps_in((e,), rows.columns), k, values[e]), k))
        slot = np.full(len(sample.source), -1)
        slot[sample.positions] = np.arange(len(sample))
        return cls(form, features.terms, design, sample.source, X, slot, factors)

    def has_every_level(self, rows: Rows) -> bool:
        slots = self.slot[rows.positions]
        return all(np.bincount(codes[slots], minlength=k)[:k].all() for codes, k in self.factors)

    def of(self, rows: Rows) -> Any:
        if rows.source is not self.source or (slots := self.slot[rows.positions]).min() < 0:
            return super().of(rows)
        return self.X.take(slots, axis=0)
