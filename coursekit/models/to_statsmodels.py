"""A fit's data as a statsmodels model that knows its formula, its terms and their names."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import patsy
from statsmodels.base.data import PandasData

from coursekit.models.design import Design
from coursekit.models.sample import Array, complete_rows


@dataclass(frozen=True, eq=False)
class CodedTerm:
    """One term as a patsy factor, so that statsmodels codes new rows exactly as the fit does."""

    label: str
    design: Design
    columns: list[int]

    origin = None

    def name(self) -> str:
        return self.label

    def memorize_passes_needed(self, state: dict, environment: Any) -> int:
        return 0

    def eval(self, state: dict, data: Any) -> Array:
        data = pd.DataFrame(data)
        names = [name for e in self.design.formula.expressions for name in e.columns]
        rows, values = (
            complete_rows(data, names)[0],
            np.full((len(data), len(self.columns)), np.nan),
        )
        values[rows.positions] = self.design.matrix(rows)[:, self.columns]
        return values


class FormulaData(PandasData):
    """Makes patsy's description of the design when asked, since that cannot be pickled."""

    coded_terms: list[CodedTerm]
    has_intercept: bool
    frame: pd.DataFrame

    @property
    def model_spec(self) -> Any:
        terms = [patsy.INTERCEPT] * self.has_intercept
        terms += [patsy.Term([term]) for term in self.coded_terms]
        one_row, nothing = self.frame[:1], patsy.EvalEnvironment([])
        (built,) = patsy.design_matrix_builders([terms], lambda: iter([one_row]), nothing)
        return patsy.DesignInfo(list(self.xnames), built.factor_infos, built.term_codings)

    design_info = model_spec  # its name before statsmodels 0.15


def statsmodels_model(kind: Any, fitted: Any, response: Any = None, **options: Any) -> Any:
    """A model of this statsmodels class, on the columns that are not aliased."""
    design, sample = fitted.design, fitted.sample
    if response is None:
        response = pd.Series(sample.y, sample.index, name=design.formula.response.text)
    X = pd.DataFrame(fitted.X, sample.index, design.names).loc[:, fitted.kept]
    model = kind(response, X, **options)
    kept = {label: [j for j in term if fitted.kept[j]] for label, term in design.terms.items()}
    model.data.__class__ = FormulaData
    model.data.coded_terms = [CodedTerm(label, design, js) for label, js in kept.items() if js]
    model.data.has_intercept = design.has_intercept
    model.data.frame = sample.source[list(sample.columns)].take(sample.positions)
    model.formula = model.data.formula = fitted.model.formula
    return model
