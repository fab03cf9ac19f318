"""Decision curves: is acting on a model better than treating everyone, or no one?"""

from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from coursekit.columns import label_codes
from coursekit.docstrings import documented
from coursekit.errors import InputError, require_choice, require_level
from coursekit.metrics.metric import Array, Metric, paired
from coursekit.report import Axes, Part, Report

EVERYONE, NO_ONE = "treat all", "treat none"


def gains(y: Array, probability: Array, threshold: float) -> Array:
    """What each row adds to the net benefit: 1, or minus the threshold's odds, if it is treated."""
    return (probability >= threshold) * (y - (1 - y) * threshold / (1 - threshold))


def net_benefit(risk: float) -> Metric:
    """The net benefit at one threshold of risk, as a metric to cross-validate or compare by.

    Parameters
    ----------
    risk : float
        The threshold of `decision_curve`, at which treating and not treating are equally good.

    Returns
    -------
    Metric
        TP / n − FP / n × risk / (1 − risk). Higher is better.

    Examples
    --------
    >>> ck.metrics.net_benefit(0.2)([0, 0, 1, 1], [0.1, 0.6, 0.4, 0.9])
    0.4375
    """
    if not isinstance(risk, Real) or not 0 <= risk < 1:
        raise InputError(f"risk must be from 0 to under 1, such as 0.2; got {risk!r}.")
    return Metric(
        f"net_benefit({risk:g})",
        lambda y, probability: gains(y, probability, risk),
        greater_is_better=True,
        needs="probability",
    )


@dataclass(frozen=True, eq=False, repr=False)
class DecisionCurve(Report):
    """`.table` has the net benefit at each threshold (down) of each policy (across)."""

    table: pd.DataFrame
    observed: Array
    probabilities: dict[Any, Array]
    groups: Array | None

    def interval(
        self, model: Any = None, against: Any = NO_ONE, level: float = 0.95
    ) -> tuple[pd.Series, pd.Series]:
        """An interval, at each threshold, for the net benefit that one policy has over another.

        Parameters
        ----------
        model : str, optional
            A column of the table; by default the first.
        against : str
            Another column, such as "treat all". The two are paired row by row.
        level : float
            The confidence level, which holds for one threshold at a time.

        Returns
        -------
        lower, upper : Series
            The ends, by threshold.
        """
        require_level(level)
        model = self.table.columns[0] if model is None else model
        for name in (model, against):
            require_choice("policy", name, list(self.table))
        y, thresholds = self.observed, self.table.index.to_numpy()
        risks = {EVERYONE: np.ones(len(y)), NO_ONE: -np.ones(len(y)), **self.probabilities}
        units = np.arange(len(y)) if self.groups is None else self.groups
        count, squares = units.max() + 1, np.empty(len(thresholds))
        for k, threshold in enumerate(thresholds):
            gap = gains(y, risks[model], threshold) - gains(y, risks[against], threshold)
            squares[k] = np.square(np.bincount(units, gap - gap.mean())).sum()
        # Add a true and a false positive (row or group), lest a few treated make it look exact.
        squares += (1 + (thresholds / (1 - thresholds)) ** 2) * (len(y) / count) ** 2
        se = np.sqrt(squares * count / max(count - 1, 1)) / len(y)
        reach = special.stdtrit(count - 1, (1 + level) / 2) * se
        difference = self.table[model] - self.table[against]
        return (difference - reach).rename("lower"), (difference + reach).rename("upper")

    def parts(self) -> list[Part]:
        rows, events = len(self.observed), int(self.observed.sum())
        shown = self.table.iloc[9::10] if len(self.table) > 30 else self.table
        return [
            f"Net benefit for {rows:,} rows, {events:,} of them events",
            shown,
            "A net benefit of 0.05 is worth as much as treating 5 more true cases in 100 rows, "
            "and no one needlessly.",
        ]

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw each policy's net benefit against the threshold.

        Parameters
        ----------
        $ax

        Returns
        -------
        $Axes
        """
        from coursekit.plots.usefulness import decision

        return decision(self.table, ax)


@documented
def decision_curve(
    observed: Any,
    probability: Any,
    thresholds: Any = None,
    *,
    event: object = None,
    groups: Any = None,
) -> DecisionCurve:
    """The net benefit of treating every row whose risk is at or above a threshold t.

    Someone who would treat at a risk of t holds one needless treatment to be worth t / (1 − t) of
    a needed one. So net benefit = TP / n − FP / n × t / (1 − t). A model is of use where it beats
    both "treat all" and "treat none".

    Parameters
    ----------
    observed : array_like
        What happened to each row.
    probability : array_like or dict
        Each row's predicted risk, from a model that was not fitted to it; or several such
        columns by name, in a dictionary or a DataFrame.
    thresholds : array_like, optional
        The risks at which to treat; by default 0.01, 0.02, ..., 0.99.
    $event
    groups : array_like, optional
        Each row's group, such as its patient, which the interval then allows for.

    Returns
    -------
    DecisionCurve
        With `.table`, `.interval()` and `.plot()`.

    References
    ----------
    Vickers and Elkin (2006).

    Examples
    --------
    >>> curve = ck.decision_curve([0, 0, 1, 1], [0.1, 0.6, 0.4, 0.9], thresholds=[0.2])
    >>> curve.table.loc[0.2].to_dict()
    {'model': 0.4375, 'treat all': 0.375, 'treat none': 0.0}
    """
    named = (
        probability if isinstance(probability, Mapping | pd.DataFrame) else {"model": probability}
    )
    if not len(named.keys()) or EVERYONE in named or NO_ONE in named:
        raise InputError(f"Give one or more models, not named {EVERYONE!r} or {NO_ONE!r}.")
    t = _thresholds(thresholds)
    odds, benefits, risks = t / (1 - t), {}, {}
    for name, column in named.items():
        y, p = paired(observed, column, True, event)
        if p.min() < 0 or p.max() > 1:
            raise InputError(f"{name} must hold risks from 0 to 1, not {p.min():g} to {p.max():g}.")
        true, false = (len(risk) - np.sort(risk).searchsorted(t) for risk in (p[y == 1], p[y == 0]))
        benefits[name], risks[name] = (true - false * odds) / len(y), p
    benefits |= {EVERYONE: y.mean() - (1 - y.mean()) * odds, NO_ONE: np.zeros(len(t))}
    table = pd.DataFrame(benefits, pd.Index(t, name="threshold"))
    return DecisionCurve(table, y, risks, None if groups is None else _groups(groups, observed))


def _thresholds(thresholds: Any) -> Array:
    values = np.arange(1, 100) / 100 if thresholds is None else np.ravel(thresholds)
    if (
        not values.size
        or values.dtype.kind not in "iuf"
        or not ((values >= 0) & (values < 1)).all()
    ):
        raise InputError("thresholds must be risks from 0 to under 1, such as [0.1, 0.2].")
    return np.unique(values.astype(float))


def _groups(groups: Any, observed: Any) -> Array:
    if isinstance(groups, str) or np.shape(groups) != np.shape(observed):
        raise InputError("groups must be a column, with a value for each row of observed.")
    labelled = isinstance(groups, pd.Series) and isinstance(observed, pd.Series)
    if labelled and not groups.index.equals(observed.index):
        raise InputError("groups and observed have different row labels. Line them up with .loc.")
    return label_codes(groups, "groups")
