"""The choices that fit the procedure to one table. None is made to improve the model's score."""

import re
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from coursekit.columns import named_column
from coursekit.course.analysis.inspection import codes, dependence, giveaways, names, response
from coursekit.course.analysis.inspection.dependence import FEWEST_GROUPS, FEWEST_TIMES, Dependence
from coursekit.course.analysis.levels import Merges
from coursekit.course.analysis.request import Request
from coursekit.errors import InputError
from coursekit.models import OLS, Logit, Model, Poisson, Sample, shared_sample
from coursekit.models.expression import QUOTED, Expression
from coursekit.models.formula import Formula, parse_formula

FEWEST_ROWS, FEWEST_OF_A_CLASS = 10, 4
DOT = re.compile(rf"{QUOTED}|(?<![\w.])\.(?![\w.])")


@dataclass(frozen=True)
class Plan:
    """A step of the procedure asks for any of these by name."""

    kind: str  # "linear", "logistic", "count", or "share" for events out of trials
    formula: str
    baseline: str
    columns: list[str]
    factors: list[str]  # the columns whose levels each need rows of their own
    unused: list[str]  # IDs and dates that a dot in the formula would have brought in
    codes: dict[str, list[float]]
    event: Any
    cutoff: float | None
    separated_by: list[str]
    dependence: Dependence
    is_series: bool  # in order, with one row for each time
    wanders: bool  # the errors drift, and never settle around zero
    trends: bool  # the response rises or falls with time, which the formula leaves out
    leaves_one_out: bool  # one row, or one group
    folds: int
    test_size: int  # the times in each fold, if the rows are in order
    repeats: int
    metrics: list[str]  # the first one leads
    seed: int
    merges: Merges = field(default_factory=dict)

    @property
    def groups(self) -> str | None:
        return self.dependence.groups

    @property
    def time(self) -> str | None:
        return self.dependence.time

    @property
    def firth(self) -> bool:
        return bool(self.separated_by) and self.kind == "logistic" and "offset(" not in self.formula


def make(table: pd.DataFrame, request: Request) -> Plan:
    """Inspect the table, ask about what is in doubt, and size each step to it."""
    said = [name for name in (request.groups, request.time) if name is not None]
    for name in *said, *request.real, *request.known:
        named_column(table, name)
    text, unused = _without_a_dot(request.formula, table, said)
    formula = parse_formula(text, tuple(table.columns))
    if not formula.terms:
        raise InputError(f"{text!r} has no predictor. Name one or more, as in 'y ~ a + b'.")
    used = list(dict.fromkeys([*formula.response.columns, *formula.predictors]))
    for name in used:
        named_column(table, name)

    if table.index.dtype.kind == "M" and not request.relations:
        _ask(
            "The first column holds dates but has no name. Give it one. Or add --in-order if the "
            "rows are in time order, earliest first, or --independent if time plays no part."
        )
    blanks = codes.declared(table, request.blank)
    table = table.replace(blanks, np.nan).set_axis(range(1, len(table) + 1))
    predictors = list(formula.predictors)
    doubtful = [name for name in used if name not in request.real]
    _ask(*codes.questions(table[[name for name in doubtful if not names.names_a_subject(name)]]))
    if formula.response.code is None:
        _ask(*giveaways.by_their_gaps(table[formula.response.text], table[predictors]))
    rows = _complete(table, [*used, *said])

    kind = _kind(formula, rows, request)
    model = _model(kind, text, request.event)
    sample = shared_sample([model], rows)
    if sample.y.min() == sample.y.max():
        name = formula.response.text
        raise InputError(f"{name} is the same in every row: there is nothing to predict.")
    given = {name for expression in formula.expressions for name in expression.columns}
    if kind != "share":  # A share of many trials has little noise, and is often predicted well.
        suspects = rows[[name for name in predictors if name in given]]
        _ask(*giveaways.questions(sample, suspects, request.known))

    fitted = model.train(sample)
    factors = [e.columns[0] for e in fitted.design.levels if _is_whole_column(e)]
    if request.groups in factors:
        raise InputError(
            f"{request.groups!r} cannot be both the groups and a predictor: a group that is held "
            "out has no coefficient. Take it out of the formula."
        )
    factors = list(dict.fromkeys(factors + [n for n in predictors if rows[n].nunique() == 2]))
    residuals = fitted.residuals.to_numpy()
    first = dependence.FirstFit(
        rows,
        sample.y,
        residuals,
        formula.response.columns,
        formula.predictors,
        factors,
        kind == "linear",
    )
    related = dependence.find(first, request)
    relating = [name for name in (related.groups, related.time) if name is not None]
    columns = list(dict.fromkeys([*used, *relating]))
    wanders, trends = dependence.drift(first, related) if related.ordered else (False, False)

    data = _complete(rows, columns)
    sample = shared_sample([model], data, related.groups)
    tested = _times_to_test(data, related.time, factors) if related.ordered else len(data)
    folds = min(_folds(sample, related), tested)
    units = len(data) if related.groups is None else data[related.groups].nunique()
    # With no shuffle, no seed can tip the verdict. But an AUC needs several rows in each fold.
    leaves_one_out = not related.ordered and kind != "logistic" and units * len(data) <= 1000**2
    offsets = "".join(f" + {offset.text}" for offset in formula.offsets)
    return Plan(
        kind=kind,
        formula=text,
        baseline=f"{_written(formula.response)} ~ 1{offsets}",
        columns=columns,
        factors=factors,
        unused=unused,
        codes=blanks,
        event=sample.classes.event if sample.classes else None,
        cutoff=_cutoff(sample.y) if kind == "logistic" else None,
        separated_by=fitted.separated_by if fitted.separated else [],
        dependence=related,
        is_series=related.ordered and (related.time is None or data[related.time].is_unique),
        wanders=wanders,
        trends=trends,
        leaves_one_out=leaves_one_out,
        folds=units if leaves_one_out else folds,
        test_size=tested // folds,
        # Repeats take the luck of the shuffle out of a small table. A long one has little.
        repeats=1
        if related.ordered or leaves_one_out
        else int(np.clip(20_000 // len(data), 1, 20)),
        metrics=_metrics(sample.y, kind, related.ordered),
        seed=request.seed,
    )


def _ask(*questions: str) -> None:
    if questions:
        raise InputError("\n".join(questions))


def _without_a_dot(text: str, table: pd.DataFrame, said: list[str]) -> tuple[str, list[str]]:
    """The formula with its dot written out, and the columns that were no use as predictors."""
    if "." not in DOT.findall(text):
        return text, []
    formula = parse_formula(text, tuple(table.columns))
    brought = [
        n for n in formula.predictors if not re.search(rf"(?<!\w){re.escape(n)}(?!\w)", text)
    ]
    unused = [name for name in brought if name in said or _only_names_rows(table[name])]
    terms = [
        ":".join(map(_written, term))
        for term in (*formula.terms, *zip(formula.offsets, strict=True))
        if not any(name in unused for part in term for name in part.columns)
    ]
    terms = terms if formula.has_intercept else ["0", *terms]
    return f"{_written(formula.response)} ~ {' + '.join(terms) or 1}", unused


def _written(part: Expression) -> str:
    is_plain = part.code is not None or re.fullmatch(r"[^\W\d][\w.]*", part.text)
    return part.text if is_plain else f"`{part.text}`"


def _only_names_rows(column: pd.Series) -> bool:
    """An ID, a date, a label that is nearly always new, or the number of the row."""
    if names.names_a_subject(str(column.name)) or column.dtype.kind == "M":
        return True
    if column.dtype.kind in "iuf":
        is_numbering = column.iloc[0] in (0, 1) and (column.diff().iloc[1:] == 1).all()
        return is_numbering and not names.suggests(str(column.name), names.TIME)
    return column.nunique() > max(column.count() / 2, 5)


def _is_whole_column(factor: Expression) -> bool:
    """True of `g` and `C(g)`, but not of `C(x > 3)`, whose levels are not the column's values."""
    return factor.code is None or bool(re.match(rf"(C|factor)\(({QUOTED}|[\w.]+)[,)]", factor.text))


def _complete(table: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    gaps = table[list(dict.fromkeys(columns))].isna().sum()
    data = table.dropna(subset=columns)
    if len(data) < FEWEST_ROWS:
        cause = f" with no missing value ({gaps.idxmax()!r} lacks the most)" if gaps.any() else ""
        raise InputError(
            f"The table has {len(data)} rows{cause}, and to validate a model needs "
            f"{FEWEST_ROWS} at the very least. For fewer, use ck.LeaveOneOut() in a notebook."
        )
    return data


def _kind(formula: Formula, data: pd.DataFrame, request: Request) -> str:
    if formula.counts_trials:
        return "share"
    if request.event is not None and request.model not in (None, "logistic"):
        raise InputError(f"A {request.model} model has no event. Leave out --event or --model.")
    if request.event is not None:
        return "logistic"
    return request.model or ("count" if formula.offsets else response.model_for(formula, data))


def _model(kind: str, formula: str, event: str | None) -> Model:
    if kind == "linear":
        return OLS(formula)
    return Poisson(formula, quasi=True) if kind == "count" else Logit(formula, event)


def _folds(sample: Sample, related: Dependence) -> int:
    """Ten, unless there are too few groups or members of a class to go round."""
    unit = np.arange(len(sample)) if sample.groups is None else sample.groups
    scarcest = len(np.unique(unit))
    if related.groups is not None and scarcest < FEWEST_GROUPS:
        remedy = (
            "If it names a subject, the data say little about new subjects: to study just these, "
            f"add + C(`{related.groups}`) to the formula. If it does not, add --independent."
            if related.was_found
            else "If it is a property of the rows, such as a treatment, make it a predictor."
        )
        raise InputError(
            f"{related.groups!r} has {scarcest} groups, and to test on whole groups needs "
            f"{FEWEST_GROUPS}. {remedy}"
        )
    for code, label in enumerate(sample.classes or ()):
        scarcest = min(scarcest, len(np.unique(unit[sample.y == code])))
        if scarcest < FEWEST_OF_A_CLASS:
            raise InputError(
                f"The class {label!r} is in {scarcest} of the "
                f"{'groups' if related.groups else 'rows'}, too few to both train and test on. "
                f"Gather {FEWEST_OF_A_CLASS} at the very least."
            )
    return min(10, scarcest)


def _times_to_test(data: pd.DataFrame, time: str | None, factors: list[str]) -> int:
    """The last half or two thirds, but none before each common level has been seen once."""
    when = pd.Series(range(1, len(data) + 1), data.index)
    when = when if time is None else data[time].rank(method="dense")
    if (times := int(when.max())) < FEWEST_TIMES:
        raise InputError(
            f"{time!r} has {times} different values, and to test on later ones needs "
            f"{FEWEST_TIMES}. Make it a predictor instead."
        )
    tested = times // 2 if times < 60 else 2 * times // 3
    for name in factors:
        firsts = when.groupby(data[name]).agg(["min", "size"]).query("size >= 5")["min"]
        if len(firsts) and (left := times - int(firsts.max())) >= FEWEST_TIMES // 2:
            tested = min(tested, left)
    return tested


def _metrics(y: np.ndarray, kind: str, ordered: bool) -> list[str]:
    """The MAE leads for numbers, since one wild row cannot swing it as it does the RMSE."""
    if kind == "logistic":
        return ["auc", "brier", "accuracy", "recall", "specificity"]
    # R² divides by the spread around the test rows' own mean, which in a series is hindsight.
    has_r2 = not ordered and (y != np.median(y)).sum() >= 20
    return ["mae", "rmse", "r2"] if has_r2 else ["mae", "rmse"]


def _cutoff(y: np.ndarray) -> float:
    """Where one class is rare, one half is seldom passed, so the rate of the event takes its place.

    For sound probabilities these are best by accuracy and by balanced accuracy. A cut-off that is
    tuned on a small table is mostly luck.
    """
    rate, rarer = y.mean(), min(y.mean(), 1 - y.mean())
    return 0.5 if rarer >= 0.2 else round(float(rate), 1 - int(np.floor(np.log10(rarer))))
