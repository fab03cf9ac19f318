"""The model that was fitted to all the rows, a variable at a time."""

import math
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from coursekit.course.analysis.findings.finding import Finding, figure, series
from coursekit.course.analysis.results import Results

ALPHA = 0.05


class Effect(NamedTuple):
    """One line of the final model. It is a difference for a linear model, and otherwise a ratio."""

    change: str  # such as "higher by 10", or "red rather than blue"
    size: str
    interval: str
    is_number: bool  # and not a label
    is_plain: bool  # it can be read without regard to any other line


def find(fitted: Any, results: Results) -> Iterator[Finding]:
    tests, response = results["variables"], results["response"]
    response = "the share of events" if results["model"] == "share" else response
    if all(math.isnan(test["pvalue"]) for test in tests.values()):
        return
    clear = [name for name in by_strength(results) if tests[name]["adjusted"] < ALPHA]
    hinted = [name for name in tests if name not in clear and tests[name]["pvalue"] < ALPHA]
    untested = [name for name in tests if math.isnan(tests[name]["pvalue"])]
    unclear = [name for name in tests if name not in (*clear, *hinted, *untested)]
    if clear:
        verb = "is" if len(clear) == 1 else "are"
        headline = f"{series(clear)} {verb} clearly linked to {response}"
    elif results["verdict"] != "not shown":
        whose = f"the effect of {next(iter(tests))}" if len(tests) == 1 else "any one effect"
        headline = f"The data cannot pin down {whose} on {response}"
    elif len(tests) == 1:
        headline = f"{next(iter(tests))} is not clearly linked to {response}"
    else:
        headline = f"No single variable is clearly linked to {response}"
    lines = table(fitted, results)
    sentences = [
        _sentence(term, effect, results)
        for term, effects in lines.items()
        if term in clear[:3] and len(effects) == 1 and (effect := effects[0]).is_plain
    ]
    if clear and not sentences:
        sentences.append("Chance alone would seldom give a link as strong.")
    if hinted:
        sentences.append(f"There is a hint of a link for {series(hinted)}, which may be luck.")
    if unclear and (clear or results["verdict"] == "not shown"):
        sentences.append(f"No link shows for {series(unclear)}, though there may still be one.")
    if untested:
        sentences.append(f"The data cannot test {series(untested)}.")
    if not clear and results["verdict"] != "not shown":
        sentences.append(
            "A model can predict well while its effects stay uncertain, if its predictors overlap, "
            "or if a few extreme rows decide their size."
        )
    advice = "The final model, at the end of this report, gives the size of each effect."
    yield Finding("variables", "result", headline, " ".join(sentences), advice)


def by_strength(results: Results) -> list[str]:
    """The variables, the one with the strongest evidence first."""
    pvalues = {name: test["pvalue"] for name, test in results["variables"].items()}
    return sorted(pvalues, key=lambda name: np.nan_to_num(pvalues[name], nan=2))


def _sentence(term: str, effect: Effect, results: Results) -> str:
    change = f"When {term} is {effect.change}"
    size = f"{effect.size} ({effect.interval})"
    if results["model"] == "linear":
        return f"{change}, {results['response']} differs by {size} on average."
    what = "the expected count is" if results["model"] == "count" else "the odds of an event are"
    return f"{change}, {what} multiplied by {size}."


def table(fitted: Any, results: Results) -> dict[str, list[Effect]]:
    """The lines of each term."""
    design, is_ratio = fitted.design, results["model"] != "linear"
    uses = [name for term in design.formula.terms for part in term for name in part.columns]
    lines: dict[str, list[Effect]] = {}
    for term, (label, positions) in zip(design.formula.terms, design.terms.items(), strict=True):
        is_plain = all(uses.count(name) == 1 for part in term for name in part.columns)
        title = " with ".join(_title(part, design) for part in term)
        title = label if title in lines else title
        if any(part.is_curve for part in term):
            lines[title] = [Effect("a curve: see its picture", "", "", True, False)]
            continue
        lines[title] = []
        for position in positions:
            row = results["coefficients"][design.names[position]]
            is_number = not any(part in design.levels for part in term)
            step = _step(fitted.X[:, position]) if is_number else 1
            change = f"higher by {step:,.10g}"
            if is_number and len(term) == 1 and np.isin(fitted.X[:, position], (0, 1)).all():
                change, step = "1 rather than 0", 1
            elif not is_number:
                change = _levels(design.names[position], label, term, design)
            lines[title].append(Effect(change, *_sizes(row, step, is_ratio), is_number, is_plain))
    return lines


def _title(part: Any, design: Any) -> str:
    """The column's own name for `C(g)` or a curve, and otherwise the term as it was written."""
    is_factor = part in design.levels and re.match(r"(C|factor)\([^<>=]*$", part.text)
    is_wrapped = is_factor or part.is_curve
    return part.columns[0] if is_wrapped and len(part.columns) == 1 else part.text


def _step(values: np.ndarray) -> float:
    """A round change of a size that the rows really differ by: 1,000 grams, and not 1."""
    spread = np.ptp(np.quantile(values, [0.05, 0.95])) or np.ptp(values)
    return 1.0 if 1 <= spread < 50 or not spread else 10.0 ** math.floor(math.log10(spread / 2))


def _levels(name: str, label: str, term: tuple, design: Any) -> str:
    """Such as "red rather than blue", for `colour[T.red]`."""
    pattern = ":".join(
        re.escape(part.text) + (r"\[(T\.|S\.)?(.*)\]" if part in design.levels else "")
        for part in term
    )
    if not (found := re.fullmatch(pattern, name, re.DOTALL)):
        return name.removeprefix(label)
    chosen = list(found.groups()[1::2])
    if len(term) > 1:
        return f"extra effect for {' and '.join(chosen)}"
    labels = design.levels[term[0]].labels
    if chosen[0] not in map(str, labels):  # A contrast such as Helmert's sets no level apart.
        return f"contrast {chosen[0]}"
    if found[1] != "T.":
        return f"{chosen[0]}, against {'the average' if found[1] else 'zero'}"
    (reference, *_) = [each for each in labels if f"{label}[T.{each}]" not in design.names]
    return f"{chosen[0]} rather than {reference}"


def _sizes(row: dict[str, float], step: float, is_ratio: bool) -> tuple[str, str]:
    with np.errstate(over="ignore"):
        values = step * np.array([row["estimate"], row["low"], row["high"]])
        size, low, high = map(figure, np.exp(values) if is_ratio else values)
    if not is_ratio and row["estimate"] > 0:
        size = f"+{size}"
    return size, "no interval" if math.isnan(row["low"]) else f"{low} to {high}"
