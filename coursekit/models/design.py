"""From a formula's terms to a matrix of numbers, coded as R codes them."""

import itertools
import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from coursekit.errors import InputError, listing
from coursekit.models.expression import Expression
from coursekit.models.factors import Levels, learn_levels
from coursekit.models.formula import Formula, Term
from coursekit.models.functions import Factor
from coursekit.models.sample import Rows, Sample

Array = np.ndarray

MAX_COLUMNS = 20_000
MAX_CELLS = 500_000_000


@dataclass(frozen=True)
class Design:
    """What was learnt from the training rows, and is needed to code new rows in the same way."""

    formula: Formula
    names: list[str]
    terms: dict[str, list[int]]  # each term's columns
    states: dict[Expression, dict]  # means, scales and knots
    levels: dict[Expression, Levels]
    codings: list[list[Array | None]]  # by term and expression: a factor's columns at each level

    @property
    def has_intercept(self) -> bool:
        return self.formula.has_intercept

    def matrix(self, rows: Rows) -> Array:
        """The design matrix of new rows."""
        return self.assemble(self.values(rows), rows)

    def offset(self, rows: Rows) -> Any:
        """The part of the linear predictor that has no coefficient."""
        total: Any = 0.0
        for expression in self.formula.offsets:
            values = expression.evaluate(rows.columns, {})
            if not isinstance(values, np.ndarray) or values.shape != (len(rows),):
                raise InputError(f"{expression.text} must give a number for each row.")
            require_finite(values, expression.text, rows)
            total = total + values
        return total

    def held_in(self, sample: Sample) -> Sample:
        """The sample, such that a fit to any part of it keeps this design's means and knots."""
        return replace(sample, basis={e: state for e, state in self.states.items() if e.learners})

    def values(self, rows: Rows) -> dict[Expression, Any]:
        """Each expression on these rows: level numbers for a factor, else named numeric columns."""
        return {
            e: _coded(e, _evaluate(e, rows, self.states[e]), self.levels.get(e))
            for e in self.formula.expressions
        }

    def assemble(self, values: dict[Expression, Any], rows: Rows) -> Array:
        X = np.empty((len(rows), len(self.names)), order="F")
        X[:, : self.has_intercept] = 1
        for term, codings, (label, positions) in zip(
            self.formula.terms, self.codings, self.terms.items(), strict=True
        ):
            blocks = [
                values[e].values() if coding is None else coding.T.take(values[e], axis=1)
                for e, coding in zip(term, codings, strict=True)
            ]
            for position, (first, *others) in zip(positions, _crossed(blocks), strict=True):
                X[:, position] = math.prod(others, start=first)
                require_finite(X[:, position], label, rows)
        return X


def learn_design(formula: Formula, rows: Sample) -> tuple[Design, Array]:
    """The design of the training rows, and their matrix."""
    states: dict[Expression, dict] = {e: rows.basis.get(e, {}) for e in formula.expressions}
    raw = {e: _evaluate(e, rows, states[e]) for e in formula.expressions}
    levels = {e: learn_levels(e, value) for e, value in raw.items() if isinstance(value, Factor)}
    values = {e: _coded(e, value, levels.get(e)) for e, value in raw.items()}

    names = ["Intercept"] * formula.has_intercept
    terms, codings = {}, []
    spanned: list[set[Expression]] = [set()] * formula.has_intercept
    for term in formula.terms:
        columns = [
            levels[e].columns(e.text, _is_reduced(e, term, spanned))
            if e in levels
            else (list(values[e]), None)
            for e in term
        ]
        width = math.prod(len(labels) for labels, _ in columns)
        _require_size(len(rows), len(names) + width)
        terms[":".join(e.text for e in term)] = list(range(len(names), len(names) + width))
        names += map(":".join, _crossed([labels for labels, _ in columns]))
        codings.append([coding for _, coding in columns])
        # A factor on its own, coded in full, stands in for a missing intercept.
        spanned += [set(term), set()] if len(term) == 1 and term[0] in levels else [set(term)]
    if not names:
        raise InputError("The formula has no terms. For a model with no predictors, write 'y ~ 1'.")
    if formula.has_intercept and "Intercept" in names[1:]:
        raise InputError("A column called Intercept would be taken for the intercept. Rename it.")
    design = Design(formula, names, terms, states, levels, codings)
    return design, design.assemble(values, rows)


def _is_reduced(factor: Expression, term: Term, spanned: list[set[Expression]]) -> bool:
    """A factor loses a column when the rest of its term is in the model already."""
    rest = set(term) - {factor}
    return any(rest <= earlier if rest else not earlier for earlier in spanned)


def _crossed(blocks: list) -> Any:
    """Every way to take one item from each block, the first block varying fastest."""
    return (items[::-1] for items in itertools.product(*blocks[::-1]))


def _evaluate(expression: Expression, rows: Rows, state: dict) -> Any:
    value = expression.evaluate(rows.columns, state)
    if isinstance(value, np.ndarray) and value.dtype.kind in "UO":
        return Factor(value)
    return Factor(value) if isinstance(value, pd.Categorical) else value


def _coded(expression: Expression, value: Any, levels: Levels | None) -> Any:
    text = expression.text
    if levels is not None:
        return levels.codes(text, value if isinstance(value, Factor) else Factor(value))
    if isinstance(value, Factor):
        raise InputError(f"{text} was numeric when the model was fitted, but now holds labels.")
    value = getattr(value, "__wrapped__", value)
    if not isinstance(value, np.ndarray | dict):
        raise InputError(f"{text} does not give a value for each row.")
    if isinstance(value, dict):
        return {f"{text}[{key}]": np.asarray(column) for key, column in value.items()}
    value = np.asarray(value, dtype=float)
    if value.ndim == 2:
        return {f"{text}[{k}]": column for k, column in enumerate(value.T, start=1)}
    return {text: value}


def require_finite(values: Array, label: str, rows: Rows) -> None:
    """Refuse an infinite value, or one such as log(−1)."""
    if np.count_nonzero(np.isfinite(values)) < values.size:
        culprits = listing(rows.index[~np.isfinite(values).reshape(len(rows), -1).all(axis=1)], 5)
        raise InputError(
            f"{label} is infinite or undefined in rows {culprits}. "
            "Correct or drop those rows, or use another transformation."
        )


def _require_size(n: int, p: int) -> None:
    if p > MAX_COLUMNS or n * p > MAX_CELLS:
        raise InputError(
            f"The formula makes {p:,} columns of {n:,} rows, past the limit of {MAX_COLUMNS:,} "
            f"columns or {MAX_CELLS:,} values. Drop an interaction or merge levels."
        )
