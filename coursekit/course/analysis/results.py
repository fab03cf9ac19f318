"""The figures of an analysis, gathered from the results of its steps."""

import math
from typing import Any

import numpy as np
import pandas as pd

from coursekit.course.analysis.plan import Plan

VERSION = 2
ALPHA_FOR_CHANGES = 0.005  # The changes of a noisy series are correlated, which makes F too keen.

Results = dict[str, Any]


def collect(plan: Plan, run: dict[str, Any]) -> Results:
    """What `--json` prints, and what the report's tables and sentences are made from."""
    table, diagnosis, comparison = run["table"], run["diagnosis"], run["comparison"]
    fitted, gaps = run["fitted"], table[plan.columns].isna().sum()
    gain = run["gain"]
    may_be_accident = not run.get("pvalue_of_changes", 0) < ALPHA_FOR_CHANGES
    coefficients = fitted.coef.to_frame("estimate").reindex(columns=["estimate", "low", "high"])
    variables = pd.DataFrame(np.nan, _variables(fitted), ["pvalue", "adjusted"])
    if not may_be_accident:
        coefficients = run.get("coefficients", coefficients)
        variables = run.get("variables", variables)
    results: Results = {
        "version": VERSION,
        "formula": plan.formula,
        "response": fitted.design.formula.response.text,
        "task": "classification" if plan.kind == "logistic" else "regression",
        "model": plan.kind,
        "event": plan.event,
        "groups": plan.groups,
        "time": plan.time,
        "in_order": plan.dependence.ordered,
        "seed": plan.seed,
        "rows": {"read": len(table), "used": len(run["data"])},
        "missing": gaps[gaps > 0].to_dict(),
        "merged": plan.merges,
        "diagnostics": {"fit": diagnosis.fit.to_dict(), "tests": _rows(diagnosis.tests)},
        "scores": _rows(run["scores"]),
        "cross_validation": {
            "folds": plan.folds,
            "repeats": plan.repeats,
            "scores": run["validation"].scores.to_dict(),
            "metric": comparison.metric.name,
            **comparison.scores.to_dict(),
            "gain": {"estimate": gain.difference, "low": gain.lower, "high": gain.upper},
        },
        "coefficients": _rows(coefficients),
        "variables": _rows(variables),
    }
    if plan.groups is not None:
        results["rows"]["groups"] = run["data"][plan.groups].nunique()
    if "pvalue_of_changes" in run:
        results["changes"] = {"pvalue": run["pvalue_of_changes"], "related": not may_be_accident}
    if plan.kind == "logistic":
        results |= _of_a_classifier(plan, run)
    return results | {"verdict": "not shown" if may_be_accident else _verdict(results)}


def _variables(fitted: Any) -> list[str]:
    expressions = fitted.design.formula.expressions
    return list(dict.fromkeys(name for each in expressions for name in each.columns))


def _of_a_classifier(plan: Plan, run: dict[str, Any]) -> Results:
    held, scores = run["validation"].predictions, run["validation"].scores
    calibration = run["diagnosis"].calibration
    is_event, is_flagged = held.observed == 1, held.predicted > held.cutoff
    cells = {
        "tp": is_event & is_flagged,
        "fp": ~is_event & is_flagged,
        "fn": is_event & ~is_flagged,
        "tn": ~is_event & ~is_flagged,
    }
    aim, score = "accuracy", scores["accuracy"]
    if plan.cutoff != 0.5:
        aim, score = "balanced_accuracy", (scores["recall"] + scores["specificity"]) / 2
    return {
        "cutoff": {"value": plan.cutoff, "metric": aim, "score": score},
        "calibration": {"mean_gap": calibration.mean_gap, "chance_gap": calibration.chance_gap},
        "confusion": {name: round(rows.sum() / plan.repeats) for name, rows in cells.items()},
    }


def _verdict(results: Results) -> str:
    """Whether the predictors help. It is "borderline" where a few more rows could tip it."""
    validation = results["cross_validation"]
    lead, low = validation["gain"]["estimate"], validation["gain"]["low"]
    if not validation["model"] < validation["baseline"]:
        return "not shown"
    if auc := results["scores"].get("auc"):
        lead, low = auc["estimate"] - 0.5, auc["low"] - 0.5
    if not (lead > 0 and low > -0.1 * lead):
        return "not shown"
    return "help" if low > 0.1 * lead else "borderline"


def _rows(table: pd.DataFrame) -> dict[str, dict[str, float]]:
    return {str(name): row.to_dict() for name, row in table.iterrows()}


def for_json(value: Any) -> Any:
    """JSON has no NaN and no infinity, so they become null."""
    if isinstance(value, dict):
        return {key: for_json(item) for key, item in value.items()}
    return None if isinstance(value, float) and not math.isfinite(value) else value
