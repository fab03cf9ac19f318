"""A fit's data as a statsmodels model that knows its formula, its terms and their names."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import patsy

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


def statsmodels_model(kind: Any, fitted: Any, response: Any = None, **options: Any) -> Any:
    """A model of this statsmodels class, on the columns that are not aliased."""
    design, sample = fitted.design, fitted.sample
    kept = {label: [j for j in term if fitted.kept[j]] for label, term in design.terms.items()}
    terms = [patsy.Term([CodedTerm(label, design, js)]) for label, js in kept.items() if js]
    terms = [patsy.INTERCEPT] * design.has_intercept + terms
    frame = sample.data[list(sample.columns)]
    built = patsy.design_matrix_builders(
        [terms], lambda: iter([frame[:1]]), patsy.EvalEnvironment([])
    )[0]
    names = np.array(design.names)[fitted.kept].tolist()
    coding = patsy.DesignInfo(names, built.factor_infos, built.term_codings)

    if response is None:
        response = pd.Series(sample.y, sample.index, name=design.formula.response.text)
    model = kind(response, pd.DataFrame(fitted.X[:, fitted.kept], sample.index, names), **options)
    model.formula = model.data.formula = fitted.model.formula
    model.data.frame = frame
    model.data.model_spec = model.data.design_info = coding  # its names since and before 0.15
    return model
