"""The procedure, written once. `analyze` calls these steps, and the notebook is made of their text.

A step's docstring is its paragraph in the notebook, and its body is its cell. Each argument is a
field of the `Plan`, or the name under which an earlier step returned its result.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit

import coursekit as ck
from coursekit.course.analysis.levels import Merges
from coursekit.course.analysis.plan import Plan
from coursekit.course.analysis.variables import variable_tests

Step = Callable[..., Any]

IMPORTS = """\
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import stdtrit

import coursekit as ck
from coursekit.course.analysis.variables import variable_tests"""


def steps(plan: Plan) -> list[Step]:
    """Those that this table needs, in order."""
    ordered, is_logistic = plan.dependence.ordered, plan.kind == "logistic"
    models: dict[str, Step] = {
        "linear": linear_model,
        "logistic": logistic_model,
        "count": count_model,
        "share": share_model,
    }
    needed: list[tuple[Step, object]] = [
        (blank_the_codes, plan.codes),
        (keep_complete_rows, True),
        (merge_rare_levels, plan.merges),
        (sort_by_time, plan.time is not None),
        (models[plan.kind], True),
        (number_the_times, ordered and not plan.is_series),
        (fold_forward, ordered),
        (fold_by_class, not ordered and is_logistic),
        (leave_one_out, plan.leaves_one_out),
        (fold_at_random, not (ordered or is_logistic or plan.leaves_one_out)),
        (cross_validate, True),
        (add_intervals, True),
        (compare_with_baseline, True),
        (gain_by_row, plan.leaves_one_out),
        (gain_by_fold, not plan.leaves_one_out),
        (fit_to_all_rows, True),
        (diagnose, True),
        (relate_the_changes, plan.wanders or plan.trends),
    ]
    is_infinite = plan.separated_by and not plan.firth
    if not (plan.wanders or is_infinite):
        needed += [
            (errors_by_stretch, ordered),
            (errors_by_penalty, not ordered and plan.firth and plan.groups is None),
            (errors_by_row, not ordered and not (plan.firth and plan.groups is None)),
            (weigh_each_variable, True),
            (resample_blocks, plan.is_series),
            (list_the_coefficients, not plan.is_series),
        ]
    return [step for step, is_needed in needed if is_needed]


def blank_the_codes(table: pd.DataFrame, codes: dict[str, list[float]]) -> pd.DataFrame:
    """## Blank the codes

    These numbers stand for a missing value.
    """
    table = table.replace(codes, np.nan)
    return table


def keep_complete_rows(table: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    """## Keep the complete rows

    Every step then sees the same ones. Rows are numbered from 1, as in the report. If you add a
    column to the formula, add it to `columns` too.
    """
    data = table[columns].set_axis(range(1, len(table) + 1)).dropna()
    return data


def merge_rare_levels(data: pd.DataFrame, merges: Merges) -> pd.DataFrame:
    """## Merge the rare labels

    A fit cannot predict a label that it never saw. If another merger makes more sense, put it in
    `merges`.
    """
    data = data.replace(merges)
    return data


def sort_by_time(data: pd.DataFrame, time: str) -> pd.DataFrame:
    """## Put the rows in time order

    The earliest comes first.
    """
    data = data.sort_values(time, kind="stable")
    return data


def linear_model(formula: str) -> Any:
    """## Describe the model

    The response is a measurement, so this is a linear regression (chapter 1).
    """
    model = ck.OLS(formula)
    return model


def logistic_model(formula: str, event: Any, cutoff: float, firth: bool) -> Any:
    """## Describe the model

    The response has two classes, so this is a logistic regression (chapter 2). A row is flagged
    when its probability is above `cutoff`. If you know what the two mistakes cost, choose it with
    `ck.TunedCutoff` and `ck.cost` (chapter 6).
    """
    model = ck.Logit(formula, event=event, cutoff=cutoff, firth=firth)
    return model


def count_model(formula: str) -> Any:
    """## Describe the model

    The response is a count, so this is a Poisson regression. `quasi=True` lets the counts vary more
    than Poisson's law says, as real ones usually do.
    """
    model = ck.Poisson(formula, quasi=True)
    return model


def share_model(formula: str) -> Any:
    """## Describe the model

    Each row counts the events in several trials, so this is a logistic regression of their share.
    """
    model = ck.Logit(formula, quasi=True)
    return model


def number_the_times(data: pd.DataFrame, time: str) -> str:
    """## Keep each time whole

    Several rows share one time, and no split may part them.
    """
    groups = "(time)"
    data[groups] = pd.factorize(data[time])[0]
    return groups


def fold_forward(folds: int, test_size: int) -> Any:
    """## Never train on the future

    Each stretch of the later rows is predicted from the rows before it (chapter 5).
    """
    cv = ck.TimeSeriesSplit(folds, test_size=test_size)
    return cv


def fold_by_class(folds: int, repeats: int, seed: int) -> Any:
    """## Deal the rows into folds

    Each fold gets its share of both classes (chapter 5). Several deals average out the luck of one.
    """
    cv = ck.StratifiedKFold(folds, repeats, rng=seed)
    return cv


def leave_one_out(groups: str | None) -> Any:
    """## Leave one out

    Each row, or each group, is a fold of its own, so no shuffle plays a part (chapter 5).
    """
    cv = ck.LeaveOneOut() if groups is None else ck.LeaveOneGroupOut()
    return cv


def fold_at_random(folds: int, repeats: int, seed: int) -> Any:
    """## Deal the rows into folds

    Several deals average out the luck of one (chapter 4).
    """
    cv = ck.KFold(folds, repeats, rng=seed)
    return cv


def cross_validate(
    model: Any, data: pd.DataFrame, cv: Any, metrics: list[str], groups: str | None, seed: int
) -> Any:
    """## Cross-validate

    Each fold is predicted by a fit that never saw it (chapter 4). If there are `groups`, each stays
    whole (chapter 5).
    """
    validation = ck.cross_validate(model, data, cv, metrics, groups=groups, rng=seed)
    return validation


def add_intervals(validation: Any, metrics: list[str]) -> pd.DataFrame:
    """Folds share training rows, so a score ± 2 SE is too short. These intervals allow for that."""
    scores = pd.DataFrame(map(validation.interval, metrics), metrics, ["low", "high"])
    scores.insert(0, "estimate", validation.scores)
    return scores


def compare_with_baseline(
    model: Any, baseline: str, data: pd.DataFrame, cv: Any, groups: str | None
) -> Any:
    """## Compare with no predictors

    The baseline gives every row the average. Both are scored on the same folds (chapter 9). To try
    another model, add it to `models`. The score of the best of many is too good, unless the choice
    is itself cross-validated, with `ck.Tuned`.
    """
    models = {"baseline": replace(model, formula=baseline), "model": model}
    error = "brier" if model.is_classifier else "mae"
    comparison = ck.compare(models, data, cv, error, groups=groups)
    return comparison


def gain_by_row(comparison: Any) -> pd.Series:
    """How much smaller is the model's error? This is the paired t interval."""
    savings = comparison.folds["baseline"] - comparison.folds["model"]
    reach = stdtrit(len(savings) - 1, 0.975) * savings.sem()
    gain = savings.mean() + pd.Series({"difference": 0, "lower": -reach, "upper": reach})
    return gain


def gain_by_fold(comparison: Any) -> pd.Series:
    """How much smaller is the model's error? The interval allows for the folds' shared rows."""
    gain = comparison.difference("baseline", "model")
    return gain


def fit_to_all_rows(model: Any, data: pd.DataFrame) -> Any:
    """## Fit to all the rows

    The scores above are those of this fit. `fitted.predict(new)` predicts a table of new rows. The
    standard errors printed here are the textbook's; the report's come further down.
    """
    fitted = model.fit(data)
    return fitted


def diagnose(fitted: Any) -> Any:
    """## Check the assumptions

    A mark (!) is for one test alone. The report asks for more before it calls that a problem, since
    it runs several. `diagnosis.plot()` draws the pictures (chapters 1 and 2).
    """
    diagnosis = ck.diagnose(fitted)
    return diagnosis


def relate_the_changes(fitted: Any) -> float:
    """## Do the changes go together?

    Series that drift can seem related by accident. If the link is real, it also shows in their
    changes from one row to the next. This is the p-value of the F test for that.
    """
    changes = pd.DataFrame(fitted.X).add_prefix("x").assign(y=fitted.sample.y).diff().dropna()
    changes = changes.loc[
        :, (changes.std() > 1e-9 * changes.abs().max()) | (changes.columns == "y")
    ]
    of_changes = ck.OLS("y ~ ." if changes.shape[1] > 1 else "y ~ 1").fit(changes)
    pvalue_of_changes = ck.diagnose(of_changes).tests.pvalue["overall_f"]
    return pvalue_of_changes


def errors_by_row(fitted: Any, groups: str | None) -> Any:
    """## How sure are the coefficients?

    These standard errors hold even if the spread is uneven, or the rows come in groups (chapter 7).
    """
    errors = fitted.robust(groups=groups)
    return errors


def errors_by_penalty(fitted: Any) -> Any:
    """## How sure are the coefficients?

    Rows that are predicted perfectly leave no residuals to measure, so Firth's fit keeps its own
    standard errors.
    """
    errors = fitted
    return errors


def errors_by_stretch(fitted: Any, data: pd.DataFrame, groups: str | None) -> Any:
    """## How sure are the coefficients?

    Neighbouring rows are alike, but long stretches of time are nearly independent. So each of a
    dozen stretches counts as one group (chapter 7).
    """
    times = np.arange(len(data)) if groups is None else data[groups].to_numpy()
    errors = fitted.robust(groups=12 * times // (times.max() + 1))
    return errors


def weigh_each_variable(fitted: Any, errors: Any) -> pd.DataFrame:
    """Each variable gets one test, of all its coefficients together. `adjusted` allows for there
    being several variables, by Holm's method.
    """
    variables = variable_tests(fitted, errors)
    return variables


def resample_blocks(model: Any, data: pd.DataFrame, seed: int) -> pd.DataFrame:
    """The intervals come from resampling blocks of neighbouring rows (chapter 7)."""
    resamples = 2000 if len(data) <= 5000 else 400
    resampled = ck.bootstrap(model, data, resamples, resample="block", rng=seed)
    coefficients = resampled.table[["estimate", "low", "high"]]
    return coefficients


def list_the_coefficients(errors: Any) -> pd.DataFrame:
    """Each coefficient, with its 95% interval."""
    names = {"coef": "estimate", "lower": "low", "upper": "high"}
    coefficients = errors.table[list(names)].rename(columns=names)
    return coefficients
