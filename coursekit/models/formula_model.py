"""Models whose columns come from a formula."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from coursekit.columns import Classes, Column, as_column, as_outcome
from coursekit.errors import InputError, listing, require_choice
from coursekit.models.design import Design, learn_design, require_finite
from coursekit.models.fitted import Fitted
from coursekit.models.formula import Formula, parse_formula
from coursekit.models.functions import Factor
from coursekit.models.model import Model
from coursekit.models.sample import Array, Rows, Sample


class FormulaModel(Model):
    """Turns rows into a design matrix, and leaves the fitting to a subclass."""

    formula: str

    takes_offset: ClassVar[bool] = False
    takes_trials: ClassVar[bool] = False

    def __post_init__(self) -> None:
        formula = parse_formula(self.formula, ("x",))
        if formula.offsets and not self.takes_offset:
            raise InputError(
                f"{type(self).__name__} takes no offset(). Use ck.Poisson or ck.Logit, or subtract "
                "it from a numeric response: I(y - z) ~ x."
            )
        if formula.counts_trials and not self.takes_trials:
            raise InputError(
                f"{type(self).__name__} takes one response. For events out of trials, use "
                "ck.Logit('cbind(events, trials - events) ~ x')."
            )

    @property
    def is_classifier(self) -> bool:
        return False

    def parsed(self, names: tuple[str, ...]) -> Formula:
        return parse_formula(self.formula, names)

    def variables(self, names: tuple[str, ...]) -> tuple[tuple[str, ...], tuple[str, ...]]:
        formula = self.parsed(names)
        return formula.response.columns, formula.predictors

    def response(self, rows: Rows, names: tuple[str, ...]) -> tuple[Column, str]:
        """The left side of the formula on these rows, as numbers or labels, and its name."""
        formula = self.parsed(names)
        for name in formula.strays:  # A misspelt name would leave its column in the model.
            require_choice("column", name, list(rows.source.columns))
        response = formula.response
        values = response.evaluate(rows.columns, {})
        values = values.values if isinstance(values, Factor) else values
        if isinstance(values, np.ndarray) and values.dtype.kind in "UO":
            values = as_column(values)
        if isinstance(values, np.ndarray):
            values = values.astype(float, copy=False)
            require_finite(values, response.text, rows)
        return values, response.text

    def outcome(self, rows: Rows, names: tuple[str, ...]) -> tuple[Array, Classes | None]:
        values, name = self.response(rows, names)
        if self.is_classifier:
            return as_outcome(values, getattr(self, "event", None), name)
        if not isinstance(values, np.ndarray):
            raise InputError(
                f"The response {name} holds labels such as {listing(values.unique(), 4)}. "
                "For two classes use ck.Logit, and for more a classifier in ck.Estimator."
            )
        return values, None

    def design(self, sample: Sample) -> tuple[Design, Array]:
        return learn_design(self.parsed(sample.names), sample)


def require_counts(values: Array, name: str, rows: Rows, remedy: str, whole: bool = True) -> Array:
    """The values, if none is negative or, beyond rounding error, a fraction."""
    counts = values.round() if whole else values
    for wrong, fault in (counts < 0, "negative"), (np.abs(values - counts) > 1e-7, "a fraction"):
        if wrong.any():
            raise InputError(
                f"{name} must be a count, but is {fault} in rows {listing(rows.index[wrong], 5)}. "
                + (remedy if fault == "a fraction" else "Correct or drop those rows.")
            )
    return counts


@dataclass(frozen=True, eq=False, repr=False)
class FittedFormula(Fitted):
    """A fit that remembers how its training rows were coded."""

    design: Design

    @property
    def cautions(self) -> list[str]:
        cautions = []
        for expression, levels in self.design.levels.items():
            if len(levels.labels) == 1:
                cautions.append(f"{expression.text} has only one level, so it explains nothing.")
            # Merging these unasked would be wrong for levels such as the genotypes AA, Aa and aa.
            spellings: dict[str, list] = {}
            for label in levels.labels:
                spellings.setdefault(str(label).casefold(), []).append(label)
            if alike := [label for same in spellings.values() if len(same) > 1 for label in same]:
                cautions.append(
                    f"The levels {listing(alike)} of {expression.text} differ only in letter case "
                    "and are kept apart. If they are the same, merge them with .str.lower()."
                )
        return cautions
