"""From a table and a request to the figures and the findings. Nothing is drawn or written."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from coursekit.course.analysis import findings, levels, plan, results, steps
from coursekit.course.analysis.request import Request
from coursekit.errors import InputError, NotEstimable


@dataclass(frozen=True)
class Analysis:
    plan: plan.Plan
    run: dict[str, Any]  # the result of each step
    results: results.Results
    findings: list[findings.Finding]
    cautions: list[str]  # the library's warnings


def analyse(table: pd.DataFrame, request: Request) -> Analysis:
    """Raises `InputError` if the table cannot be analysed, or if there is a question to ask."""
    with steps.cautions():
        first = plan.make(table, request)
    data = table.replace(first.codes, np.nan)[first.columns].dropna()
    for merges in levels.ever_bolder(data, first.factors, first.groups):
        attempt = replace(first, merges=merges)
        try:
            with steps.cautions() as said:
                run = steps.run(attempt, table)
                figures = results.collect(attempt, run)
                found = findings.find(attempt, run, figures)
        except NotEstimable as error:
            if first.dependence.ordered:
                raise InputError(
                    "These rows are in time order, so each must be predicted from earlier ones, "
                    f"and a predictor has a value that the earlier rows lack. {error} If the "
                    "order does not matter, add --independent."
                ) from None
            failure = error
            continue
        return Analysis(attempt, run, figures, found, said)
    raise InputError(f"These rows are too few to validate that model. {failure}")
