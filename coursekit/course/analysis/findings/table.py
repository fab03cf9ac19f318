"""What the inspection of the table found, and what was done about it."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from coursekit.course.analysis.findings.finding import Finding, Level, figure, percent, rows, series
from coursekit.course.analysis.inspection import names
from coursekit.course.analysis.plan import Plan
from coursekit.course.analysis.results import Results


def find(plan: Plan, run: dict[str, Any], results: Results) -> Iterator[Finding]:
    yield from _dependence(plan, results, len(run["validation"].predictions))
    yield from _drift(plan, results)
    yield from _response(plan, run["fitted"], results)
    yield from _follow_up(run["table"], run["fitted"].design.formula.response.columns)
    yield from _separation(plan)
    yield from _gaps(plan, results)
    yield from _columns(plan)


def about_reading(cautions: list[str]) -> Iterator[Finding]:
    if cautions:
        headline = "The file was tidied as it was read"
        yield Finding("reading", "note", headline, " ".join(cautions), "Check that this is right.")


def _dependence(plan: Plan, results: Results, tested: int) -> Iterator[Finding]:
    related, count = plan.dependence, results["rows"]
    undo = "If the rows are really unrelated, run this again with `--independent`."
    advice = undo if related.was_found else ""
    if related.groups is not None:
        headline = (
            f"The {count['used']:,} rows come in {count['groups']:,} groups, one for each "
            f"{related.groups}, and each group was kept whole"
        )
        evidence = (
            "The model was always tested on groups that it had not seen, and every interval counts "
            "the groups, not the rows, as the independent pieces of evidence."
        )
        yield Finding("groups", "note", headline, evidence, advice)
    elif related.ordered:
        by = "" if related.time is None else f", by {related.time}"
        headline = f"The rows are in time order{by}, so each was predicted from earlier ones only"
        evidence = "Rows that are close in time are more alike than chance would make them. "
        evidence = (evidence if related.was_found else "") + (
            f"The last {tested:,} rows were cut into {plan.folds} stretches, each predicted "
            "from all before it. The intervals treat a stretch of rows as one piece of evidence."
        )
        yield Finding("time", "note", headline, evidence, advice)


def _drift(plan: Plan, results: Results) -> Iterator[Finding]:
    if "changes" not in results:
        return
    response, is_related = results["response"], results["changes"]["related"]
    cause = (
        "The model's errors stay on one side of zero for long stretches."
        if plan.wanders
        else f"{response} rises or falls over the whole period."
    )
    changes = (
        f"From one row to the next, changes in the predictors {'do' if is_related else 'do not'} "
        f"clearly go with changes in {response}."
    )
    advice = "Make columns of the changes from each time to the next, and analyse those."
    if not is_related:
        headline = "The series drift, so a link between them may be an accident"
        evidence = f"{cause} {changes} So no effect is given an interval, or called clear."
        yield Finding("drift", "problem", headline, evidence, advice)
    elif plan.wanders:
        headline = "The model's errors drift, so the sizes of its effects cannot be trusted"
        evidence = f"{cause} {changes} So there is a link, but no interval for it would be honest."
        yield Finding("drift", "problem", headline, evidence, advice)
    else:
        yield Finding("drift", "nothing found", "A shared trend", f"{cause} {changes}")


def _response(plan: Plan, fitted: Any, results: Results) -> Iterator[Finding]:
    y, response = fitted.sample.y, results["response"]
    if plan.kind == "count":
        evidence = f"Its values run from {y.min():,.10g} to {y.max():,.10g}."
        if fitted.dispersion > 1.5:
            evidence += (
                f" They vary {figure(fitted.dispersion)} times as much as counts of independent "
                "events would, and the intervals allow for that."
            )
        advice = (
            "If it is a measurement or a rating, run this again with `--model linear`. If some "
            "rows were watched for longer than others, add `offset(log(time))` to the formula."
        )
        headline = f"The values of {response} look like counts, so the model is one for counts"
        yield Finding(
            "counts", "note", headline, evidence, "" if "offset(" in plan.formula else advice
        )
    elif plan.kind == "linear" and y.min() > 0 and y.max() > 20 * pd.Series(y).median():
        headline = f"A few huge values of {response} dominate the model"
        evidence = (
            f"Half of the rows are under {figure(pd.Series(y).median())}, yet the largest is "
            f"{figure(y.max())}."
        )
        advice = "Try `log(y) ~ ...` for `y ~ ...`, and `log(x)` for a predictor that is as uneven."
        yield Finding("scale", "problem", headline, evidence, advice)


def _follow_up(table: pd.DataFrame, response: tuple[str, ...]) -> Iterator[Finding]:
    """A duration beside a status, one of which is being predicted."""
    numbers = table.select_dtypes("number")
    times = [name for name in numbers if names.suggests(name, names.FOLLOW_UP)]
    states = [n for n in table if names.suggests(n, names.STATUS) and 1 < table[n].nunique() <= 3]
    times = [name for name in times if numbers[name].min() >= 0 and not _is_a_clock(numbers[name])]
    if times and states and any(name in response for name in (times[0], states[0])):
        headline = "These look like survival data, which need a method that this report lacks"
        evidence = (
            f"The table has a duration, {times[0]}, beside an outcome, {states[0]}. If rows were "
            "followed for different lengths of time, the figures here partly reflect who was "
            "followed for longest."
        )
        advice = (
            "Predict whether the event came by a fixed time, among the rows whose fate by then is "
            "known; or use a survival model, such as Cox's."
        )
        yield Finding("follow-up", "problem", headline, evidence, advice)


def _is_a_clock(column: pd.Series) -> bool:
    return column.is_monotonic_increasing and column.diff().nunique() <= 2


def _separation(plan: Plan) -> Iterator[Finding]:
    if not plan.separated_by:
        return
    headline = (
        f"For some rows, the outcome can be told without error from {series(plan.separated_by)}"
    )
    evidence = (
        "So the model was fitted by Firth's method, which keeps every effect finite. The direction "
        "of such an effect means more than its size."
        if plan.firth
        else "So that effect has no finite size, and no effect is given an interval."
    )
    advice = (
        "Check that no predictor was recorded after the outcome. If none was, gather more rows."
    )
    yield Finding("separation", "problem", headline, evidence, advice)


def _gaps(plan: Plan, results: Results) -> Iterator[Finding]:
    read, used = results["rows"]["read"], results["rows"]["used"]
    if used == read:
        return
    worst = sorted(results["missing"].items(), key=lambda item: -item[1])
    evidence = f"The gaps are in {series(f'{name} ({rows(n)})' for name, n in worst)}."
    for name, codes in plan.codes.items():
        evidence += f" In {name}, {series(f'{code:.10g}' for code in codes)} was read as a gap."
    level: Level = "problem" if used < 0.8 * read else "note"
    headline = (
        f"Missing values cost {read - used:,} of the {read:,} rows ({percent(1 - used / read)})"
    )
    advice = (
        "The results hold for complete rows. Ask whether those left out differ from the rest, and "
        "whether a column with many gaps is worth the rows that it costs."
    )
    yield Finding("missing values", level, headline, evidence, advice)


def _columns(plan: Plan) -> Iterator[Finding]:
    if overlooked := plan.dependence.overlooked:
        yield Finding(
            "overlooked",
            "note",
            f"The formula leaves out {series(overlooked)}, which the model's errors depend on",
            "For some values the model predicts too high, and for others too low.",
            "If it is known before a prediction is needed, try adding it to the formula.",
        )
    if unused := [name for name in plan.unused if name not in (plan.groups, plan.time)]:
        yield Finding(
            "unused",
            "note",
            f"The dot in the formula was not taken to include {series(unused)}",
            "Such a column seems only to say which row is which.",
            "To use it as a predictor, name it in the formula.",
        )
    if plan.merges:
        changes = [
            f"In {column}, {series(f'“{k}”' for k, v in into.items() if v == new)} became “{new}”."
            for column, into in plan.merges.items()
            for new in dict.fromkeys(into.values())
        ]
        yield Finding(
            "rare levels",
            "note",
            f"Rare values of {series(plan.merges)} were merged with others",
            " ".join(changes),
            "If another merger makes more sense, make it in the table or in the notebook.",
        )
