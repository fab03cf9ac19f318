"""The diagnosis in plain words, and which of its concerns are problems.

Four tests at 5% would accuse one sound model in five, and with enough rows a test detects a flaw
that harms nobody. So a problem needs both strong evidence and a size that matters.
"""

from collections.abc import Iterator
from typing import Any

from scipy import stats

from coursekit.course.analysis.finding import Finding, Level

ALPHA = 0.005
ROWS = "In the notebook, `table.loc[7]` shows row 7; rows count from 0."

# What each check is about, the headline if it fails, and the advice.
WORDS = {
    "separation": (
        "Separation",
        "Some rows are predicted perfectly, so not every coefficient can be estimated",
        "Check that no predictor was recorded after the outcome. If none was, merge levels, drop "
        "the term or gather more rows; or in Python, use `ck.Logit(formula, firth=True)`. Do not "
        "trust a probability of 0% or 100%.",
    ),
    "exact fit": (
        "Exact fit",
        "The model fits every training row exactly",
        "Look for a predictor that was computed from the response, or use fewer terms.",
    ),
    "calibration": (
        "Calibration",
        "The probabilities are badly calibrated: do not take them at face value",
        "The model may still rank the rows well. Before you price a decision with its "
        "probabilities, try a log or a spline of each numeric predictor: `log(x)`, `bs(x, df=4)`.",
    ),
    "log-odds": (
        "The shape of the risk",
        "The risk does not follow the curve that the model assumes",
        "Try `log(x)`, `bs(x, df=4)` or an interaction `a * b`, and compare by cross-validation.",
    ),
    "linearity": (
        "Linearity",
        "The model misses a curve in the data",
        "It predicts too high in some ranges and too low in others. Try `log(x)`, `poly(x, 2)` or "
        "an interaction `a * b`, and compare by cross-validation.",
    ),
    "variance": (
        "Equal spread of the errors",
        "The errors are larger for some rows than for others",
        "The intervals in this report allow for that, but textbook standard errors and prediction "
        "intervals do not. If the response is positive, try its log.",
    ),
    "normality": (
        "Normality of the errors",
        "The errors do not follow a bell curve",
        "Textbook prediction intervals suffer most. Mend any curve first; then transform the "
        "response, or use jackknife+ intervals.",
    ),
    "sample size": (
        "Events per variable",
        "There are few events for so many terms",
        "The coefficients are likely to be too extreme. Use fewer terms, or gather more rows.",
    ),
    "influence": (
        "Influential rows",
        "A few rows have a large say in the fit",
        f"Check them for errors, and compare the fit with and without them. {ROWS}",
    ),
    "outliers": (
        "Outliers",
        "At least one row lies unusually far from its prediction",
        f"Check that row for an error, but do not delete it merely for being far away. {ROWS}",
    ),
    "leverage": (
        "Leverage",
        "Some rows decide a coefficient on their own",
        f"Merge rare levels, or drop the term. {ROWS}",
    ),
    "aliasing": ("Aliasing", "A term adds nothing to the others", "Drop it from the formula."),
    "collinearity": (
        "Overlap between predictors",
        "Some predictors overlap, so their separate effects are hard to tell apart",
        "If the separate effects matter, drop or combine predictors, or `center(x)` a squared one.",
    ),
}


def from_diagnosis(diagnosis: Any, grouped: bool) -> Iterator[Finding]:
    is_binary = diagnosis.fitted.model.is_classifier
    for found in diagnosis.findings:
        if found.topic == "order":  # a file's order need not be that of time
            continue
        topic = "log-odds" if is_binary and found.topic == "linearity" else found.topic
        subject, headline, advice = WORDS.get(topic, (topic, topic.capitalize(), found.advice))
        if not found.concern:
            yield Finding(topic, "nothing found", subject, found.found)
            continue
        level: Level = "problem" if _is_grave(diagnosis, topic) else "note"
        evidence = found.found
        if test := _test_of(diagnosis, topic):
            if grouped:
                evidence += " The test takes the rows as independent, so groups make it too keen."
            if test.pvalue >= ALPHA:
                level, headline = "note", f"{subject}: a hint of trouble, which may be chance"
                advice = "With several checks, one such result is common even for a sound model."
            elif not _is_large(diagnosis, topic, test):
                level, headline = "note", f"{subject}: a flaw that is detectable, but small"
                advice = "With many rows a test detects a trifle. Judge by the picture."
            else:
                level = "problem"
        yield Finding(topic, level, headline, evidence, advice)


def _is_grave(diagnosis: Any, topic: str) -> bool:
    """For the checks that are not tests."""
    if topic == "influence":
        return bool(diagnosis.influence.cooks_d.max() > 1)
    return topic in ("separation", "exact fit", "sample size")


def _test_of(diagnosis: Any, topic: str) -> Any:
    """The test on which the library rests this topic, if any."""
    label = {
        "calibration": "hosmer_lemeshow",
        "log-odds": "link",
        "linearity": "reset",
        "variance": "breusch_pagan",
        "normality": "shapiro_wilk" if len(diagnosis.fitted.X) <= 5000 else "anderson_darling",
    }.get(topic)
    return diagnosis.results.get(label)


def _is_large(diagnosis: Any, topic: str, test: Any) -> bool:
    """Rules of thumb, none of which grows with the number of rows."""
    y = diagnosis.fitted.sample.y
    if topic in ("calibration", "log-odds"):
        curve, rate = diagnosis.calibration, min(y.mean(), 1 - y.mean())
        return curve.mean_gap - curve.chance_gap > 0.05 * rate
    if topic == "normality":
        return abs(stats.skew(diagnosis.residuals)) > 0.5 or stats.kurtosis(diagnosis.residuals) > 1
    # The share that a curve explains of the residuals, or the predictors of their squares.
    explained = test.statistic * (test.df if topic == "linearity" else 1)
    return explained / len(y) > 0.01
