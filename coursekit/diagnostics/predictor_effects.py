"""What a fit predicts as one predictor varies and the others stay as they are."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from coursekit.columns import Column
from coursekit.docstrings import documented
from coursekit.errors import InputError, require_choice, require_level
from coursekit.models.linear import FittedLinear
from coursekit.models.sample import Array, complete_rows
from coursekit.report import Axes, Part, Report, number

POINTS = 101  # along a curve
MOST_MARKS = 500  # in the rug under it


@dataclass(frozen=True, eq=False, repr=False)
class Effects(Report):
    """`table` has a `prediction`, with `lower` and `upper`, at each `value` of each `predictor`."""

    title: str
    table: pd.DataFrame
    held: dict[str, Any]  # where each predictor stays while another varies
    seen: dict[str, Array]  # the values of each predictor that is drawn as a curve
    response: str
    notes: list[str]

    def parts(self) -> list[Part]:
        shown = self.table[
            ~self.table.predictor.isin(list(self.seen))
            | (self.table.groupby("predictor").cumcount() % (POINTS // 4) == 0)
        ]
        shown = shown.assign(value=shown.value.map(_shown)).set_index(["predictor", "value"])
        held = ", ".join(f"{name} = {_shown(value)}" for name, value in self.held.items())
        where = [f"While one varies, the others stay at {held}."] * (len(self.held) > 1)
        return [self.title, shown, *where, *self.notes]

    def plot(self, ax: "Axes | None" = None, *, predictor: str | None = None) -> Any:
        """Draw a panel for each predictor, all on one scale, or that of one predictor alone.

        Parameters
        ----------
        $ax
        predictor : str, optional
            The column whose effect is to be drawn.

        Returns
        -------
        Figure or Axes
            The figure that holds the panels, or the axes of the one.
        """
        from coursekit.plots import effects

        tables = dict(list(self.table.groupby("predictor", sort=False)))
        if predictor is not None:
            require_choice("predictor", predictor, tables)
            labels = predictor, self.response
            return effects.effect(tables[predictor], self.seen.get(predictor), labels, ax)
        figure, places = effects.panels(len(tables), ax)
        for name, place in zip(tables, places, strict=True):
            self.plot(place, predictor=str(name))
        return figure


@documented
def effects(
    fitted: FittedLinear, at: Mapping[str, Any] | None = None, level: float = 0.95
) -> Effects:
    """Show each predictor's effect: the prediction as it varies, with the others held still.

    The predictors are the table's own columns, so a spline, or x beside its square, makes one
    curve. Each other number is held at its median, and each other factor at its commonest level.
    The interval is for the mean response. It is made on the scale of the linear predictor.

    Parameters
    ----------
    fitted : a fitted OLS, Logit or Poisson
        The fit to show.
    at : dict, optional
        Other values at which to hold some predictors, such as `{"years": 1}` for a yearly rate.
        With an interaction, the shape of one predictor's effect depends on these.
    $level

    Returns
    -------
    Effects
        A `.table` of predictions, the values that were `.held`, and a `.plot()`.

    References
    ----------
    Fox and Weisberg (2019), chapter 4.

    Examples
    --------
    >>> fitted = ck.Logit("low ~ lwt + race").fit(ck.datasets.load("birthwt"))
    >>> ck.effects(fitted).table.query("predictor == 'race'").prediction.round(2).tolist()
    [0.51, 0.36, 0.26]
    """
    if not isinstance(fitted, FittedLinear) or not fitted.design.terms:
        raise InputError("effects needs a fitted OLS, Logit or Poisson that has a predictor.")
    if fitted.separated:
        raise InputError(fitted.cautions[-1])
    require_level(level)
    formula, columns = fitted.design.formula, fitted.sample.columns
    as_levels = {name for expression in fitted.design.levels for name in expression.columns}
    held = {name: _typical(columns[name], name in as_levels) for name in formula.predictors}
    for name, value in ({} if at is None else at).items():
        require_choice("predictor", name, held)
        if np.ndim(value) or pd.isna(value):
            raise InputError(f"at needs one value for {name!r}; got {value!r}.")
        held[name] = value

    tables, seen = [], {}
    for name in dict.fromkeys(name for e in formula.expressions for name in e.columns):
        values = (
            np.asarray(columns[name].unique().sort_values())
            if isinstance(columns[name], pd.Categorical)
            else np.unique(columns[name])
        )
        if isinstance(columns[name], np.ndarray) and len(values) > (20 if name in as_levels else 2):
            seen[name] = _spaced(values, min(len(values), MOST_MARKS))
            is_smooth = name not in as_levels
            values = (
                np.linspace(values[0], values[-1], POINTS) if is_smooth else _spaced(values, POINTS)
            )
        shown = values if name in seen else [_plain(value) for value in values]
        table = pd.DataFrame({"predictor": name, "value": pd.Series(shown, dtype=object)})
        tables.append(
            table.assign(**_predicted(fitted, pd.DataFrame(held | {name: values}), level))
        )

    notes = list(getattr(fitted, "doubts", []))
    if any(len({name for e in term for name in e.columns}) > 1 for term in formula.terms):
        notes.append("Some predictors interact, so their effects change with at=.")
    title = f"Predictions of {fitted.model}, with {100 * level:g}% intervals for the mean"
    return Effects(
        title, pd.concat(tables, ignore_index=True), held, seen, _response(fitted), notes
    )


def _predicted(fitted: FittedLinear, new: pd.DataFrame, level: float) -> dict[str, Array]:
    rows = complete_rows(new, new.columns)[0]
    X = fitted.matrix(rows)
    centre = X @ fitted.beta + fitted.design.offset(rows)
    reach = fitted.errors_at(X, level)[1]
    ends = {"prediction": centre, "lower": centre - reach, "upper": centre + reach}
    return {name: fitted.mean(values) for name, values in ends.items()}


def _typical(column: Column, is_factor: bool) -> Any:
    """The commonest level, or the median. Of two middle values, the lower, so that it is real."""
    if isinstance(column, np.ndarray) and not (is_factor and len(np.unique(column)) <= 20):
        return _plain(np.quantile(column, 0.5, method="lower"))
    return _plain(pd.Series(column).mode().iloc[0])


def _spaced(values: Array, count: int) -> Array:
    return values[np.linspace(0, len(values) - 1, count).round().astype(int)]


def _plain(value: Any) -> Any:
    value = value.item() if isinstance(value, np.generic) else value
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _shown(value: Any) -> str:
    return number(value) if isinstance(value, float) else str(value)


def _response(fitted: FittedLinear) -> str:
    formula, classes = fitted.design.formula, fitted.sample.classes
    if formula.counts_trials:
        return "Probability of an event"
    return f"P({formula.response.text} = {classes.event})" if classes else formula.response.text
