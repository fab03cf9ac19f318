"""The numbers behind the diagnostic plots: trends, normal quantiles and partial regressions."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import betaincinv, ndtr, ndtri

from coursekit.diagnostics.arrays import numbers
from coursekit.diagnostics.normality import ordered_scores
from coursekit.errors import InputError, require_choice
from coursekit.models.glm import FittedGLM
from coursekit.models.linear import FittedLinear
from coursekit.report import Axes, Part, Report, number

Array = np.ndarray


@dataclass(frozen=True, eq=False, repr=False)
class Scatter(Report):
    """A point for each row. `slope`, if there is one, is that of the model's line."""

    x: Array
    y: Array
    x_label: str
    y_label: str
    index: pd.Index
    named: Array  # the positions of the rows to label
    slope: float = np.nan
    title: str = ""
    weights: Array | float = 1.0
    has_trend: bool = True
    hint: str = ""  # how to read the picture
    through: tuple[float, float] = (0, 0)  # a point on the line

    @property
    def table(self) -> pd.DataFrame:
        """The `x` and `y` of each row."""
        return pd.DataFrame({"x": self.x, "y": self.y}, self.index)

    @property
    def line(self) -> tuple[Array, Array]:
        """The two ends of the model's line, as their x and their y."""
        x, y = self.through
        ends = np.array([self.x.min(), self.x.max()])
        return ends, y + self.slope * (ends - x)

    @cached_property
    def trend(self) -> pd.DataFrame:
        """A local linear smooth (Cleveland 1979) at 60 values of x, with ±2 standard errors."""
        known = np.flatnonzero(np.isfinite(self.y))
        known = known[np.argsort(self.x[known])]
        x, y = self.x[known], self.y[known]
        precision = np.broadcast_to(self.weights, len(self.x))[known]
        if not self.has_trend or len(x) < 8 or x[-1] - x[0] <= 1e-12 * np.abs(x).max():
            return pd.DataFrame(columns=["x", "y", "lower", "upper"], dtype=float)
        # Neighbours differ mostly by noise, which gives its variance whatever the trend.
        noise = np.mean(np.diff(y) ** 2 / (1 / precision[1:] + 1 / precision[:-1]))
        neighbours = min(int(2.2 * len(x) ** 0.75), len(x) - 1)
        rows = []
        for at in np.unique(x[np.linspace(0, len(x) - 1, 60).round().astype(int)]):
            reach = 1.001 * np.partition(np.abs(x - at), neighbours)[neighbours]
            near = slice(np.searchsorted(x, at - reach), np.searchsorted(x, at + reach, "right"))
            u = (x[near] - at) / (reach or 1)
            w = precision[near] * (1 - np.abs(u) ** 3) ** 3
            w = w / w.sum()
            centred = u - w @ u
            share = w * (1 - (w @ u) * centred / (w @ centred**2 + 1e-9))
            fit, se = share @ y[near], np.sqrt(noise * (share**2 / precision[near]).sum())
            rows.append((at, fit, fit - 2 * se, fit + 2 * se))
        return pd.DataFrame(rows, columns=["x", "y", "lower", "upper"])

    def parts(self) -> list[Part]:
        return [f"{self.title}: slope {number(self.slope)}", "Draw it with .plot()."]

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the points, their trend and the model's line."""
        from coursekit.plots.residuals import scatter

        hint = self.hint or f"The dashed line is the fit: slope {self.slope:.3g}"
        line = None if np.isnan(self.slope) else self.line
        words = self.title, hint, self.x_label, self.y_label
        return scatter(self.table, self.trend, line, self.named, words, ax)


def term_column(fitted: FittedLinear, name: str) -> int:
    """The position in the design of a column that has a coefficient."""
    if not isinstance(fitted, FittedLinear):
        raise InputError(
            "This plot needs a fitted OLS, Logit or Poisson, such as ck.OLS(formula).fit(data)."
        )
    design = fitted.design
    if len(design.terms.get(name, ())) == 1:
        name = design.names[design.terms[name][0]]
    require_choice("coefficient", name, design.names[design.has_intercept :])
    if name in fitted.aliased or fitted.separated:
        raise InputError(f"{name} is aliased, or the fit is separated, so it has no slope to draw.")
    return design.names.index(name)


def working_residuals(fitted: FittedLinear) -> Array:
    """Residuals on the scale of Xβ: y − ŷ, and for a logistic fit (y − p) / (p (1 − p))."""
    return fitted.count_residuals / fitted.weights


def response_label(fitted: FittedLinear) -> str:
    return fitted.scale if isinstance(fitted, FittedGLM) else fitted.design.formula.response.text


def largest(values: Array, count: int = 3) -> Array:
    return np.argsort(-np.abs(values), kind="stable")[:count]


def can_bend(column: Array) -> bool:
    """A predictor with two values has nothing between them for a trend to follow."""
    return bool(((column > column.min()) & (column < column.max())).any())


def added_variable(fitted: FittedLinear, name: str) -> Scatter:
    """What a predictor adds to the others: the response against it, both with the others removed.

    Each axis holds residuals from a regression on the other columns. The slope through them is
    the predictor's coefficient in the full model (Mosteller and Tukey 1977). The rows that pull
    hardest on it are named. To judge a new predictor, fit the model with it.

    Parameters
    ----------
    fitted : a fitted OLS, Logit or Poisson
        The fit that holds the predictor.
    name : str
        The name of the predictor, as it appears in the fit's table.

    Returns
    -------
    Scatter
        The points as a `.table`, and the `.slope` through them. Draw it with `.plot()`.

    Examples
    --------
    >>> fitted = ck.OLS("prestige ~ income + education").fit(ck.datasets.load("duncan"))
    >>> round(ck.diagnostics.added_variable(fitted, "income").slope, 4)
    0.5987
    """
    j = term_column(fitted, name)
    # Column j of X (XᵀWX)⁻¹ is orthogonal to every other column of X, so it is x's residual.
    row = fitted.R_inv[fitted.kept[:j].sum()]
    x = fitted.X[:, fitted.kept] @ fitted.R_inv @ row / (row @ row)
    slope, e = float(fitted.beta[j]), working_residuals(fitted)
    labels = f"{name}, given the others", f"{response_label(fitted)}, given the others"
    named = largest(x * e * fitted.weights / np.maximum(1 - fitted.leverage, 1e-6))
    title = f"Added-variable plot for {name}"
    points = x, slope * x + e, *labels, fitted.sample.index
    return Scatter(*points, named, slope, title, fitted.weights, can_bend(fitted.X[:, j]))


def partial_residuals(fitted: FittedLinear, name: str) -> Scatter:
    """The shape of a predictor's effect: its part of the fit plus the residual, against it.

    The points are (x, β̂ (x − x̄) + e) (Larsen and McCleary 1972). A trend that bends away from
    the line suggests a transformation. Except for OLS, e is the working residual.

    Parameters
    ----------
    fitted : a fitted OLS, Logit or Poisson
        The fit that holds the predictor.
    name : str
        The name of the predictor, as it appears in the fit's table.

    Returns
    -------
    Scatter
        The points as a `.table`, and the `.slope` through them. Draw it with `.plot()`.

    Examples
    --------
    >>> fitted = ck.OLS("mpg ~ horsepower + weight").fit(ck.datasets.load("auto"))
    >>> round(ck.diagnostics.partial_residuals(fitted, "horsepower").slope, 4)
    -0.0473
    """
    j = term_column(fitted, name)
    x, slope, e = fitted.X[:, j], float(fitted.beta[j]), working_residuals(fitted)
    label = f"{response_label(fitted)}: component + residual"
    named, title = largest(e), f"Partial-residual plot for {name}"
    points = x, slope * (x - x.mean()) + e, name, label, fitted.sample.index
    return Scatter(*points, named, slope, title, fitted.weights, can_bend(x), through=(x.mean(), 0))


@dataclass(frozen=True, eq=False, repr=False)
class QuantilePlot(Report):
    """`table` has the sorted values: `expected` and `observed`, a `line`, `lower` and `upper`."""

    table: pd.DataFrame
    title: str
    x_label: str
    y_label: str
    most_named: int = 3

    @property
    def named(self) -> Array:
        """The positions of a few rows that lie outside the band, the farthest first."""
        table = self.table
        beyond = np.maximum(table.lower - table.observed, table.observed - table.upper)
        count = min(int((beyond > 0).sum()), self.most_named)
        return largest(beyond.clip(lower=0).to_numpy(), count)

    def parts(self) -> list[Part]:
        return [self.title, self.table, "Draw it with .plot()."]

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the points, the line that normal values would follow, and a pointwise 95% band."""
        from coursekit.plots.residuals import quantiles

        return quantiles(self.table, self.named, self.title, (self.x_label, self.y_label), ax)


def uniform_order_statistics(values: ArrayLike) -> tuple[pd.Series, Array, Array, Array]:
    """The sorted values, and the expected place of each from 0 to 1, with its 95% limits."""
    labels = values.index if isinstance(values, pd.Series) else None
    ordered = pd.Series(numbers("values", values), labels).sort_values(kind="stable")
    n = len(ordered)
    rank, offset = np.arange(1, n + 1), 3 / 8 if n <= 10 else 1 / 2
    # The i-th smallest is Beta(i, n + 1 − i). The limits are smooth, so 400 ranks trace them.
    half = np.geomspace(1, (n + 1) / 2, 200).round()
    knots = np.union1d(half, n + 1 - half)
    lower = np.interp(rank, knots, betaincinv(knots, n + 1 - knots, 0.025))
    return ordered, (rank - offset) / (n + 1 - 2 * offset), lower, 1 - lower[::-1]


def qq(values: ArrayLike) -> QuantilePlot:
    """The normal QQ plot, which shows the tails best (Wilk and Gnanadesikan 1968).

    The i-th smallest value is set against Φ⁻¹((i − ½) / n), or for ten values or fewer against
    Φ⁻¹((i − ⅜) / (n + ¼)). The line goes through the quartiles. Both are as in R's `qqnorm`.

    Parameters
    ----------
    values : array or Series
        The values to compare with a normal curve, such as residuals.

    Returns
    -------
    QuantilePlot
        The points and a 95% band as a `.table`. Draw it with `.plot()`.

    Examples
    --------
    >>> ck.diagnostics.qq([3, 1, 2]).table.expected.round(3).tolist()
    [-0.869, 0.0, 0.869]
    """
    ordered, position, lower, upper = uniform_order_statistics(values)
    first, third = np.quantile(ordered, [0.25, 0.75])
    middle, spread = (first + third) / 2, (third - first) / (2 * ndtri(0.75))
    limits = {"line": position, "lower": lower, "upper": upper}
    table = pd.DataFrame(
        {"expected": ndtri(position), "observed": ordered.to_numpy()}
        | {name: middle + spread * ndtri(u) for name, u in limits.items()},
        ordered.index,
    )
    label = str(getattr(values, "name", None) or "Sample quantile")
    return QuantilePlot(table, "Normal QQ plot", "Normal quantile", label)


def pp(values: ArrayLike) -> QuantilePlot:
    """The normal probability (PP) plot, which shows the middle best (Wilk and Gnanadesikan 1968).

    Φ((value − mean) / SD) of the i-th smallest value is set against the positions used by `qq`.

    Parameters
    ----------
    values : array or Series
        The values to compare with a normal curve, such as residuals.

    Returns
    -------
    QuantilePlot
        The points and a 95% band as a `.table`. Draw it with `.plot()`.

    Examples
    --------
    >>> ck.diagnostics.pp([3, 1, 2]).table.observed.round(3).tolist()
    [0.159, 0.5, 0.841]
    """
    ordered, position, lower, upper = uniform_order_statistics(values)
    observed = ndtr(ordered_scores(ordered, "PP", least=2))
    columns = {"expected": position, "observed": observed, "line": position}
    table = pd.DataFrame(columns | {"lower": lower, "upper": upper}, ordered.index)
    labels = "Share of values below", "Share that a normal curve predicts"
    # Extreme rows are squeezed into the corners, where their names would pile up.
    return QuantilePlot(table, "Normal probability plot", *labels, most_named=0)
