"""A diagnosis in words: what was found, how large it is, and what to try next.

Each topic rests on a test chosen in advance. Taking the smallest of five normality p-values would
raise the alarm far more often than one time in twenty.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from scipy.special import stdtr

from coursekit.diagnostics.hypothesis import p_text
from coursekit.diagnostics.variance import halves
from coursekit.errors import listing

if TYPE_CHECKING:
    from coursekit.diagnostics.diagnosis import Diagnosis
    from coursekit.diagnostics.linear import LinearDiagnosis
    from coursekit.diagnostics.logistic import LogisticDiagnosis

ALPHA = 0.05


@dataclass(frozen=True)
class Finding:
    """One conclusion of a diagnosis, in words.

    Parameters
    ----------
    topic : str
        What was checked, such as "linearity".
    concern : bool
        Whether it needs attention.
    found : str
        What was found, in a sentence or two.
    advice : str
        What to try next.
    """

    topic: str
    concern: bool
    found: str
    advice: str = ""

    def __str__(self) -> str:
        mark = " (!)" if self.concern else ""
        return f"{self.topic.capitalize()}{mark}: {self.found} {self.advice}".rstrip()


def from_test(
    diagnosis: "Diagnosis",
    topic: str,
    label: str,
    fault: str,
    remedy: str,
    panel: str | None,
    size: str = "",
) -> Finding:
    """A test in words. `size` says how large the departure is, which a p-value does not."""
    test, look = diagnosis.results[label], f"Look at .plot(panel={panel!r})." if panel else ""
    if isinstance(test, str):
        return Finding(topic, False, f"Not tested. {test}", look)
    evidence = f"({p_text(test.pvalue)}). {size}".rstrip()
    if test.pvalue >= ALPHA:
        return Finding(
            topic, False, f"The {test.name} test did not detect {fault} {evidence}", look
        )
    if len(diagnosis.fitted.X) >= 1000:
        warning = f"With this many rows even a trifle is detected. {look}".rstrip()
        remedy = f"{warning} {remedy}"
    return Finding(topic, True, f"The {test.name} test points to {fault} {evidence}", remedy)


def about_the_design(diagnosis: "Diagnosis") -> Iterator[Finding]:
    fitted = diagnosis.fitted
    if dropped := fitted.sample.dropped:
        found = f"Missing values cost {dropped:,} of {dropped + len(fitted.X):,} rows."
        yield Finding("missing values", True, found, "Ask whether those rows differ from the rest.")
    if fitted.aliased:
        found = (
            f"{listing(fitted.aliased)} can be computed from earlier terms. Degrees of freedom "
            f"come from the rank, {fitted.rank}."
        )
        yield Finding("aliasing", True, found, "Drop what is redundant from the formula.")


def collinearity(diagnosis: "Diagnosis") -> Iterator[Finding]:
    vif = diagnosis.vif_per_column
    vif = vif[np.isfinite(vif)].sort_values(ascending=False)
    if len(vif) < 2:
        return
    if not diagnosis.fitted.design.has_intercept:
        found = "Not judged. Without an intercept, a VIF is large for any predictor far from 0."
        yield Finding("collinearity", False, found)
        return
    has_wide_term = not np.allclose(vif, diagnosis.vif[vif.index])
    name = "VIF per column" if has_wide_term else "VIF"
    large = vif[vif > diagnosis.vif_limit]
    if large.empty:
        found = (
            f"The largest {name} is {vif.iloc[0]:.1f}, for {vif.index[0]}. "
            f"Concern starts at {diagnosis.vif_limit:g}."
        )
        yield Finding("collinearity", False, found)
        return
    # Terms built from one column, such as x and x², overlap by construction.
    design = diagnosis.fitted.design
    columns = {
        label: {name for expression in term for name in expression.columns}
        for label, term in zip(design.terms, design.formula.terms, strict=True)
    }
    uses = Counter(name for term in large.index for name in columns[term])
    shared = [name for name, count in uses.items() if count > 1]
    advice = (
        f"Several terms are built from {listing(shared)}, so this may be structural: try center() "
        "or poly() on what is numeric."
        if shared
        else "Drop or combine overlapping predictors if their separate effects matter."
    )
    values = ", ".join(f"{term} ({value:,.1f})" for term, value in large[:6].items())
    more = f" and {len(large) - 6} more" if len(large) > 6 else ""
    found = (
        f"The {name} is over {diagnosis.vif_limit:g} for {values}{more}. That widens "
        "the coefficients' intervals, but does little harm to predictions within the data."
    )
    yield Finding("collinearity", True, found, advice)


def influence(diagnosis: "Diagnosis") -> Iterator[Finding]:
    index, distance = diagnosis.fitted.sample.index, diagnosis.influence.cooks_d.to_numpy()
    if (alone := np.isnan(diagnosis.slack)).any():
        found = (
            f"Leverage is 1 in row {listing(index[alone])}. The model fits such a row exactly, "
            "whatever its response, so it has no scaled residual and no Cook's D."
        )
        yield Finding(
            "leverage", True, found, "Merge rare levels, or drop the term that it decides."
        )
    if len(top := diagnosis.most_influential()):
        rows = ", ".join(f"{listing(index[[i]])} ({distance[i]:.2g})" for i in top)
        found = f"Cook's D is largest in rows {rows}."
        if large := int((distance > diagnosis.cooks_d_limit).sum()):
            found += f" It is over {diagnosis.cooks_d_limit} in {large:,} of {len(index):,}."
        else:
            found += f" None is over {diagnosis.cooks_d_limit}."
        advice = "Check the rows in .influential for errors, and report the fit with and without."
        yield Finding("influence", bool(large), found, advice if large else "")


def outliers(diagnosis: "LinearDiagnosis") -> Iterator[Finding]:
    t = np.abs(diagnosis.studentized)
    if np.isnan(t).all():
        return
    worst = int(np.nanargmax(t))
    pvalue = min(2 * stdtr(diagnosis.fitted.df_resid - 1, -t[worst]) * (~np.isnan(t)).sum(), 1)
    found = (
        f"The largest studentized residual is {diagnosis.studentized[worst]:.2f}, in row "
        f"{listing(diagnosis.fitted.sample.index[[worst]])} ({p_text(pvalue)}, with Bonferroni's "
        "allowance for picking the worst row)."
    )
    advice = "Check that row. Delete it only for a reason other than its residual."
    yield Finding("outliers", bool(pvalue < ALPHA), found, advice if pvalue < ALPHA else "")


def constant_variance(diagnosis: "LinearDiagnosis") -> Finding:
    size = ""
    if not isinstance(diagnosis.results["variance_f"], str):
        lower, upper = halves(diagnosis.residuals, diagnosis.fitted.linear_predictor, "")
        size = (
            f"The residual SD is {lower.std(ddof=1):.3g} at low fitted values and "
            f"{upper.std(ddof=1):.3g} at high ones."
        )
    has_log = diagnosis.fitted.sample.y.min() > 0
    start = "Try the log of the response, or take" if has_log else "Take"
    remedy = f"{start} standard errors from the fit's .robust()."
    return from_test(
        diagnosis, "variance", "breusch_pagan", "unequal variance", remedy, "scale_location", size
    )


def serial_correlation(diagnosis: "LinearDiagnosis") -> Finding:
    e = diagnosis.residuals
    size = f"Their correlation is {e[1:] @ e[:-1] / (e @ e or 1):.2f}."
    fault = "a link between neighbouring errors"
    advice = (
        "If the rows are in time order, use ck.bootstrap with resample='block'; if they come in "
        "groups, use .robust(groups=...). If they are sorted by something else, the model may "
        "lack it."
    )
    return from_test(diagnosis, "order", "breusch_godfrey", fault, advice, None, size)


def normality(diagnosis: "LinearDiagnosis") -> Finding:
    e = diagnosis.residuals - diagnosis.residuals.mean()
    z = e / (e.std() or 1)
    size = (
        f"Skewness is {np.mean(z**3):.2f} and excess kurtosis (tail weight) "
        f"{np.mean(z**4) - 3:.2f}; both are 0 for a normal curve."
    )
    label = "shapiro_wilk" if len(e) <= 5000 else "anderson_darling"
    remedy = (
        "Prediction intervals suffer most. Mend any curve or outlier first; then transform the "
        "response, or use jackknife+ intervals."
    )
    return from_test(diagnosis, "normality", label, "non-normal errors", remedy, "qq", size)


def linear_findings(diagnosis: "LinearDiagnosis") -> list[Finding]:
    findings = list(about_the_design(diagnosis))
    if not diagnosis.rss:
        found = "The model fits every row exactly, so there are no residuals to examine."
        advice = "Use more rows, or look for a predictor that was computed from the response."
        return [*findings, Finding("exact fit", True, found, advice)]
    remedy = "Locate it with ck.diagnostics.partial_residuals; try a log, square or interaction."
    return [
        *findings,
        from_test(diagnosis, "linearity", "reset", "a missed curve", remedy, "residuals"),
        constant_variance(diagnosis),
        normality(diagnosis),
        serial_correlation(diagnosis),
        *outliers(diagnosis),
        *influence(diagnosis),
        *collinearity(diagnosis),
    ]


def sample_size(diagnosis: "LogisticDiagnosis") -> Iterator[Finding]:
    ratio = diagnosis.fit["events_per_variable"]
    if np.isfinite(ratio):
        found = f"There are {round(ratio, 1):,g} events per variable, counting the rarer class."
        advice = "The slopes may be exaggerated" if ratio < 10 else "Ten is no guarantee"
        advice += "; ck.bootstrap_error shows how much worse the model does on new rows."
        yield Finding("sample size", bool(ratio < 10), found, advice if ratio < 50 else "")


def logistic_findings(diagnosis: "LogisticDiagnosis") -> list[Finding]:
    findings = [*about_the_design(diagnosis), *sample_size(diagnosis)]
    if diagnosis.fitted.separated:
        found = (
            f"{listing(diagnosis.fitted.separated_by)} can predict some rows' class without error, "
            "so there is no finite estimate, and no Wald test, VIF or influence to report."
        )
        advice = "Check for a leak of the response; merge rare levels; or pass firth=True."
        return [Finding("separation", True, found, advice), *findings]
    calibration = diagnosis.calibration
    bend = "Try a log, a square, a spline or an interaction, and compare by AIC."
    gap = (
        "By group of risk, observed and predicted rates are "
        f"{100 * calibration.mean_gap:.1f} percentage points apart on average; chance alone would "
        f"give about {100 * calibration.chance_gap:.1f}."
    )
    mend = "Mend the form of the model before you use its probabilities to price a decision."
    return [
        *findings,
        from_test(diagnosis, "linearity", "link", "curved log-odds", bend, "binned_residuals"),
        from_test(
            diagnosis, "calibration", "hosmer_lemeshow", "miscalibration", mend, "calibration", gap
        ),
        *influence(diagnosis),
        *collinearity(diagnosis),
    ]
