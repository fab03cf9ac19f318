"""What a scikit-learn estimator is given: the formula's columns, with their gaps left in."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, Literal

import numpy as np
import pandas as pd

from coursekit.columns import Column, as_column, is_missing, named_column
from coursekit.errors import NotEstimable
from coursekit.models.design import Design, learn_design
from coursekit.models.expression import Expression
from coursekit.models.formula import Formula, Term
from coursekit.models.sample import Array, Rows, Sample

# "table" is a DataFrame in which each plain column is as the user has it. "coded" is a DataFrame of
# numbers, with labels as dummy columns. "array" is the same numbers without names.
Form = Literal["table", "coded", "array"]


@dataclass(frozen=True)
class Features:
    """How rows are turned into an estimator's input, as learnt from the training rows."""

    form: Form
    terms: tuple[Term, ...]
    design: Design  # of all the terms but the columns of labels or dates that a table keeps

    def of(self, rows: Rows) -> Any:
        """The input for these rows."""
        rows = with_columns(rows, self.design.formula.predictors)
        return self.arrange(self.design.matrix(rows), rows)

    def arrange(self, X: Array, rows: Rows) -> Any:
        """From the design matrix to the input, with NaN in each term that lacks a value."""
        design = self.design
        places = dict(zip(design.formula.terms, design.terms.values(), strict=True))
        for term, place in places.items():
            if (gap := gaps_in(term, rows.columns)).any():
                X[np.ix_(gap, np.array(place, int))] = np.nan
        if self.form == "table" and self.terms:
            columns = {}
            for term in self.terms:
                if name := plain_column(term):
                    columns[name] = named_column(rows.source, name).array.take(rows.positions)
                else:
                    columns |= {design.names[j]: X[:, j] for j in places[term]}
            return pd.DataFrame(columns, rows.index)
        first = int(design.has_intercept and bool(design.terms))  # estimators add an intercept
        X = np.ascontiguousarray(X[:, first:])
        if self.form == "array":
            return X
        return pd.DataFrame(X, rows.index, design.names[first:], copy=False)


def learn_features(formula: Formula, sample: Sample, form: Form) -> tuple[Features, Any]:
    """The features of the training rows, and their values there."""
    formula = _bridging_gaps(formula)
    coded = formula
    if form == "table":
        terms = tuple(term for term in formula.terms if not _is_left_alone(term, sample.source))
        coded = replace(formula, terms=terms, has_intercept=formula.has_intercept or not terms)
    sample = with_columns(sample, coded.predictors)
    design, X = learn_design(coded, sample)
    features = Features(form, formula.terms, design)
    return features, features.arrange(X, sample)


def plain_column(term: Term) -> str | None:
    """The name of the column, if the term is nothing more than that."""
    return term[0].text if len(term) == 1 and term[0].code is None else None


def _is_left_alone(term: Term, data: pd.DataFrame) -> bool:
    name = plain_column(term)
    return name is not None and named_column(data, name).dtype.kind not in "biuf"


def with_columns(rows: Any, names: tuple[str, ...]) -> Any:
    """The rows, with these columns at hand whether or not they have gaps."""
    lacking = [name for name in names if name not in rows.columns]
    more = {name: as_column(named_column(rows.source, name))[rows.positions] for name in lacking}
    return replace(rows, columns=rows.columns | more) if more else rows


def gaps_in(term: Term, columns: Mapping[str, Column]) -> Array:
    """Which rows lack a value that the term needs."""
    return np.logical_or.reduce([is_missing(columns[name]) for e in term for name in e.columns])


class Bridged(Expression):
    """An expression that can be worked out over gaps, which `Features.arrange` then puts back.

    A training row stands in for each row with a gap. Means and knots are learnt without them.
    """

    def evaluate(self, columns: Mapping[str, Column], state: dict) -> Any:
        gap = gaps_in((self,), columns)
        if "stand-in" not in state:
            known = np.flatnonzero(~gap)
            if len(known):
                state["stand-in"] = {name: columns[name][known[0]] for name in self.columns}
            elif self.code is None and isinstance(columns[self.text], np.ndarray):
                state["stand-in"] = {self.text: 0.0}
            else:
                raise NotEstimable(f"No training row has a value for {self.text}. Leave it out.")
            if self.learners and gap.any():
                super().evaluate({name: columns[name][known] for name in self.columns}, state)
        if gap.any():
            stand_in = state["stand-in"]
            columns = {name: _filled(columns[name], gap, stand_in[name]) for name in self.columns}
        return super().evaluate(columns, state)


def _filled(column: Column, gap: Array, value: Any) -> Column:
    if gap.all():  # an empty column has no type to go by
        return as_column([value] * len(gap))
    if isinstance(column, np.ndarray):
        return np.where(gap, value, column)
    column = column.copy() if value in column.categories else column.add_categories([value])
    column[gap] = value
    return column


@lru_cache(maxsize=1024)
def _bridging_gaps(formula: Formula) -> Formula:
    terms = tuple(tuple(Bridged(**vars(e)) for e in term) for term in formula.terms)
    return replace(formula, terms=terms)


def forms_for(estimator: Any) -> tuple[Form, ...]:
    """The forms of input to offer an estimator, of which it gets the first that it accepts."""
    settings = estimator.get_params()
    parts = [type(part) for part in (estimator, *settings.values()) if hasattr(part, "fit")]
    names = {part.__name__ for part in parts}
    if any(name.endswith(("Encoder", "Vectorizer")) for name in names):
        return ("table",)
    # Nothing says what someone's own code expects.
    if "FunctionTransformer" in names or any(
        p.__module__.split(".")[0] != "sklearn" for p in parts
    ):
        return "table", "coded", "array"
    if "ColumnTransformer" in names or any(s.endswith("categorical_features") for s in settings):
        return "table", "coded"
    return ("coded",)
