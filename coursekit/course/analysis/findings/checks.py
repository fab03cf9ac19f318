"""The diagnosis in plain words, and which of its concerns are problems.

Four tests at 5% would accuse one sound model in five, and with enough rows a test detects a flaw
that harms nobody. So a problem needs both strong evidence and a size that matters.
"""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from coursekit.course.analysis.findings.finding import Finding, Level, chance, figure, series

ALPHA = 0.005
ROWS = "Rows are counted from 1, starting under the header."
RESHAPE = (
    "Let a predictor bend, with `log(x)` or `poly(x, 2)` in place of `x`, or let two act together, "
    "with `a * b`. Run this again, and see whether the first finding improves."
)


class Seen(NamedTuple):
    """What a check saw, and whether that is enough to matter."""

    evidence: str
    is_large: bool


class Check(NamedTuple):
    subject: str
    headline: str  # if it fails
    advice: str
    look: Callable[[Any], Seen]
    tests: tuple[str, ...] = ()  # the first of these that was run decides


def find(diagnosis: Any, is_dependent: bool) -> Iterator[Finding]:
    for found in diagnosis.findings:
        is_odds = found.topic == "linearity" and diagnosis.fitted.model.is_classifier
        topic = "log-odds" if is_odds else found.topic
        if topic not in CHECKS:  # The inspection of the table has dealt with it.
            continue
        if topic == "collinearity" and _overlaps_by_design(diagnosis):
            continue
        subject, headline, advice, look, tests = CHECKS[topic]
        ran = [diagnosis.results.get(label, "") for label in tests]
        pvalue = next((test.pvalue for test in ran if not isinstance(test, str)), None)
        if tests and pvalue is None:
            continue
        evidence, is_large = look(diagnosis)
        level: Level = "problem" if is_large else "note"
        if pvalue is not None:
            evidence += f" {chance(pvalue)}"
            if is_dependent and pvalue < 0.2:
                evidence += " That is for independent rows; with these it would happen more often."
            if pvalue >= ALPHA:
                level = "nothing found"
            elif not is_large:
                headline = f"{subject}: a flaw that can be detected, but is small"
                advice = "It is probably too small to matter. Judge by the picture."
        elif not found.concern:
            level = "nothing found"
        if level == "nothing found":
            headline, advice = subject, ""
        yield Finding(topic, level, headline, evidence, advice)


def _calibration(diagnosis: Any) -> Seen:
    curve, rate = diagnosis.calibration, diagnosis.fitted.sample.y.mean()
    evidence = (
        "Among rows with like probabilities, the true rate of events differs from the predicted "
        f"one by {100 * curve.mean_gap:.2g} percentage points on average, where about "
        f"{100 * curve.chance_gap:.2g} is to be expected."
    )
    return Seen(evidence, curve.mean_gap - curve.chance_gap > 0.05 * min(rate, 1 - rate))


def _log_odds(diagnosis: Any) -> Seen:
    evidence = "The model was given the freedom to bend, and its fit was measured again."
    gain = diagnosis.results["link"].statistic / (-2 * diagnosis.fitted.loglik)
    return Seen(f"{evidence} Its misfit fell by {gain:.1%}.", _calibration(diagnosis).is_large)


def _linearity(diagnosis: Any) -> Seen:
    test = diagnosis.results.get("reset") or diagnosis.results["link"]
    gain = test.statistic * (test.df or 1)
    share = gain / (gain + diagnosis.fitted.df_resid)
    return Seen(f"Letting the model bend removes {share:.1%} of its misfit.", share > 0.02)


def _variance(diagnosis: Any) -> Seen:
    errors = np.abs(diagnosis.residuals[diagnosis.fitted.linear_predictor.argsort()])
    low, high = (half.mean() for half in np.array_split(errors, 2))
    share = diagnosis.results["breusch_pagan"].statistic / len(errors)
    evidence = (
        f"The average miss is {figure(low)} for the lower half of the predictions, and "
        f"{figure(high)} for the upper half. The predictors account for {share:.0%} of the "
        "variation in the squared misses."
    )
    return Seen(evidence, share > 0.01 and max(low, high) > 1.5 * min(low, high))


def _normality(diagnosis: Any) -> Seen:
    errors = pd.Series(diagnosis.residuals)
    skew, tails = errors.skew(), errors.kurt()
    evidence = "The errors stray a little from a bell curve."
    if abs(skew) > 0.5:
        side = "above" if skew > 0 else "below"
        evidence = f"The errors are lopsided: the largest are in rows far {side} their prediction."
    elif tails > 1:
        evidence = "Very large errors are commoner than under a bell curve."
    return Seen(evidence, abs(skew) > 1 or tails > 3)


def _sample_size(diagnosis: Any) -> Seen:
    y, each = diagnosis.fitted.sample.y, diagnosis.fit["events_per_variable"]
    rarer = min(y.sum(), len(y) - y.sum())
    return Seen(
        f"The rarer outcome is in {rarer:,.0f} rows: {each:,.1f} for each coefficient.", True
    )


def _influence(diagnosis: Any) -> Seen:
    pulls = diagnosis.influence.cooks_d.nlargest(3)
    named = series(f"{row} ({figure(pull)})" for row, pull in pulls.items())
    return Seen(
        f"The rows that pull hardest, with their Cook's distance, are {named}.", pulls.max() > 1
    )


def _outliers(diagnosis: Any) -> Seen:
    fitted, worst = diagnosis.fitted, int(np.nanargmax(np.abs(diagnosis.studentized)))
    evidence = (
        f"Row {fitted.sample.index[worst]} is the furthest: its value is "
        f"{figure(fitted.sample.y[worst])}, where the model gives "
        f"{figure(fitted.linear_predictor[worst])}."
    )
    return Seen(evidence, False)


def _leverage(diagnosis: Any) -> Seen:
    alone = diagnosis.fitted.sample.index[np.isnan(diagnosis.slack)]
    return Seen(f"This is so for row {series(alone)}.", False)


def _aliasing(diagnosis: Any) -> Seen:
    design, kept = diagnosis.fitted.design, diagnosis.fitted.kept
    terms = [term for term, columns in design.terms.items() if not kept[columns].all()]
    return Seen(f"All or part of {series(terms)} follows from the terms before it.", False)


def _overlaps_by_design(diagnosis: Any) -> bool:
    """Terms that are made from one column, such as a and a:b, overlap whatever the data."""
    design, vif = diagnosis.fitted.design, diagnosis.vif_per_column
    columns = [{name for part in term for name in part.columns} for term in design.formula.terms]
    large = [own for own, value in zip(columns, vif, strict=True) if value > diagnosis.vif_limit]
    return bool(large) and all(sum(bool(own & other) for other in columns) > 1 for own in large)


def _collinearity(diagnosis: Any) -> Seen:
    vif = diagnosis.vif_per_column
    vif = vif[np.isfinite(vif)].sort_values(ascending=False)
    evidence = (
        f"It is worst for {vif.index[0]}, whose interval is {np.sqrt(vif.iloc[0]):.1f} times as "
        "wide as it would be with no overlap."
    )
    if len(others := vif.index[1:][vif.iloc[1:] > diagnosis.vif_limit]):
        evidence += f" It is also large for {series(others)}."
    return Seen(evidence, False)


def _zeros(diagnosis: Any) -> Seen:
    y = diagnosis.fitted.sample.y
    return Seen(f"The count is 0 in {(y == 0).sum():,} of the {len(y):,} rows.", False)


CHECKS = {
    "exact fit": Check(
        "Exact fit",
        "The model fits every row exactly",
        "Look for a predictor that was worked out from the response, or use fewer.",
        lambda _: Seen("No row has any error.", True),
    ),
    "calibration": Check(
        "The honesty of the probabilities",
        "The probabilities are badly calibrated: do not take them at face value",
        f"The model may still rank the rows well. {RESHAPE}",
        _calibration,
        ("hosmer_lemeshow",),
    ),
    "log-odds": Check(
        "The shape of the risk",
        "The risk does not follow the curve that the model assumes",
        RESHAPE,
        _log_odds,
        ("link",),
    ),
    "linearity": Check(
        "The shape of the model",
        "The model misses a curve in the data",
        RESHAPE,
        _linearity,
        ("reset", "link"),
    ),
    "variance": Check(
        "The evenness of the errors",
        "The errors are larger for some rows than for others",
        "The intervals in this report allow for that. If the response is positive, `log(y)` in "
        "place of `y` often evens the errors out.",
        _variance,
        ("breusch_pagan",),
    ),
    "normality": Check(
        "The bell curve of the errors",
        "The errors do not follow a bell curve",
        "No figure in this report relies on one. Mend any missed curve first. If the response is "
        "positive, try `log(y)` in place of `y`.",
        _normality,
        ("shapiro_wilk", "anderson_darling"),
    ),
    "sample size": Check(
        "The number of events",
        "There are few events for so many predictors",
        "The effects are likely to be overstated. Use fewer predictors, or gather more rows.",
        _sample_size,
    ),
    "influence": Check(
        "Rows that steer the model",
        "A few rows have a large say in the model",
        f"Check them for mistakes, and run this again without them to see what changes. {ROWS}",
        _influence,
    ),
    "outliers": Check(
        "Rows far from their prediction",
        "At least one row lies unusually far from its prediction",
        f"Check that row for a mistake, but do not delete it merely for being far away. {ROWS}",
        _outliers,
    ),
    "zeros": Check(
        "The number of zeros",
        "There are more zeros than the model expects",
        "Look for a column that says which rows could have had an event, and add it.",
        _zeros,
    ),
    "leverage": Check(
        "Rows that stand alone",
        "Some rows decide a coefficient on their own",
        f"Use fewer terms, or merge rare labels. {ROWS}",
        _leverage,
    ),
    "aliasing": Check(
        "Redundant terms",
        "A term adds nothing to the others",
        "Take it out of the formula.",
        _aliasing,
    ),
    "collinearity": Check(
        "Overlap between predictors",
        "Some predictors overlap, so their separate effects are hard to tell apart",
        "If the separate effects matter to you, keep one predictor of each overlapping set.",
        _collinearity,
    ),
}
