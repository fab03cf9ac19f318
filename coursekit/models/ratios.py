"""Odds ratios and rate ratios: coefficients on a log scale, as the factors that they stand for."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from coursekit.errors import InputError, listing, require_level
from coursekit.report import Axes, Part, Report


@dataclass(frozen=True, eq=False, repr=False)
class Ratios(Report):
    """`table` has each `ratio`, the `lower` and `upper` ends of its interval, and its `pvalue`."""

    title: str
    kind: str
    table: pd.DataFrame
    level: float
    notes: list[str]

    def interval(self) -> tuple[pd.Series, pd.Series]:
        """Give the interval of each ratio, at the level that was asked for.

        Returns
        -------
        low, high : Series
            The two ends.
        """
        return self.table["lower"], self.table["upper"]

    def parts(self) -> list[Part]:
        return [self.title, self.table, *self.notes]

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw each ratio with its interval, on a log scale.

        Parameters
        ----------
        $ax

        Returns
        -------
        $Axes
        """
        from coursekit.plots.effects import ratios

        return ratios(self.table, f"{self.kind}, with its {100 * self.level:g}% interval", ax)


def ratios(fitted: Any, kind: str, level: float, robust: bool, groups: Any) -> Ratios:
    """exp(β) and its interval, for each coefficient that is the log of a ratio."""
    require_level(level)
    design = fitted.design
    terms = dict(zip(design.terms, design.formula.terms, strict=True))
    if not design.has_intercept:
        raise InputError(f"Each {kind} is against a baseline, so the formula needs its intercept.")
    # x cannot move while its square stays, so neither has a ratio of its own.
    uses = Counter(term[0].columns for term in terms.values() if len(term) == 1)
    curves = [
        label
        for label, term in terms.items()
        if any(e.is_curve or uses[e.columns] > 1 for e in term)
    ]
    columns = [j for label in terms if label not in curves for j in design.terms[label]]
    if not columns:
        raise InputError(f"No term of {fitted.model} has one {kind}. Draw it with ck.effects.")
    if robust or groups is not None:
        errors = fitted.robust(groups=groups)
        table, limits, doubts = errors.table, errors.interval(level), errors.cautions
        method = "robust"
    else:
        table, limits, doubts = fitted.table, fitted.limits(level), fitted.doubts
        method = "robust" if fitted.is_robust else "Wald"
        method = "profile" if getattr(fitted.model, "firth", False) else method
    with np.errstate(over="ignore"):
        values = np.exp([table["coef"], *limits]).T
    found = pd.DataFrame(values, table.index, ["ratio", "lower", "upper"]).iloc[columns]
    notes = ["Each is for one more unit, or for a level against the baseline, with the rest fixed."]
    if curves:
        notes.append(f"The ratio changes along {listing(curves)}. Draw it with ck.effects.")
    if others := [e.text for e, levels in design.levels.items() if not levels.has_baseline]:
        notes.append(f"{listing(others)} has no baseline, so its ratios are against averages.")
    if products := [label for label, term in terms.items() if len(term) > 1]:
        notes.append(
            f"For {listing(products)} the figure is a ratio of ratios. The ratio of a predictor "
            "in it holds only where the others in it are at 0 or at their baseline."
        )
    title = f"{kind.capitalize()}s of {fitted.model}, with {100 * level:g}% {method} intervals"
    found["pvalue"] = table["pvalue"]
    return Ratios(title, kind, found, level, [*notes, *fitted.cautions, *doubts])
