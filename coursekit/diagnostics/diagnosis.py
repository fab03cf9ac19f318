"""What the diagnoses of all fits share. Each part is computed when first used."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
import pandas as pd

from coursekit.columns import index_of
from coursekit.diagnostics.hypothesis import HypothesisTest
from coursekit.diagnostics.pictures import Scatter, largest
from coursekit.errors import InputError, NotEstimable, require_choice
from coursekit.models.least_squares import kept_columns
from coursekit.models.linear import FittedLinear
from coursekit.report import Axes, Part, Report

if TYPE_CHECKING:
    from coursekit.diagnostics.findings import Finding

Array = np.ndarray

# Each panel's title, how to read it, and its dashed line's slope and a point on it.
AGAINST_FITTED = {
    "observed": ("Observed and fitted", "The trend should follow the dashed line", 1, (0, 0)),
    "residuals": ("Linearity", "The trend should stay flat, at zero", 0, (0, 0)),
    "scale_location": ("Constant variance", "The trend should stay flat", np.nan, (0, 0)),
    "dispersion": ("Dispersion", "The trend should stay on the dashed line, at 1", 0, (0, 1)),
}


@dataclass(frozen=True, eq=False, repr=False)
class Diagnosis(Report):
    """The measures, tests and pictures that show how far a fit's assumptions hold."""

    fitted: FittedLinear

    panels: ClassVar[tuple[str, ...]]
    # Rules of thumb, for pointing the reader to a row or a term. Neither is a test.
    cooks_d_limit: ClassVar[float] = 0.5
    vif_limit: ClassVar[float] = 5

    @property
    def measures(self) -> dict[str, float]:
        raise NotImplementedError

    @property
    def influence(self) -> pd.DataFrame:
        raise NotImplementedError

    @property
    def dfbetas(self) -> pd.DataFrame:
        raise NotImplementedError

    @property
    def findings(self) -> "list[Finding]":
        raise NotImplementedError

    def recipes(self) -> dict[str, Callable[[], HypothesisTest]]:
        """How to run each test."""
        raise NotImplementedError

    @cached_property
    def fit(self) -> pd.Series:
        """Measures of the fit as a whole."""
        return pd.Series(self.measures, name="fit")

    @cached_property
    def results(self) -> dict[str, HypothesisTest | str]:
        """Each test's result, or the reason that it cannot be run on this fit."""
        results: dict[str, HypothesisTest | str] = {}
        for label, run in self.recipes().items():
            try:
                results[label] = run()
            except NotEstimable as reason:
                results[label] = str(reason)
        return results

    @cached_property
    def tests(self) -> pd.DataFrame:
        """A row for each test, NaN if it cannot be run. An F test's `df` is its numerator's."""
        rows = [
            [np.nan] * 3 if isinstance(test, str) else [test.statistic, test.df, test.pvalue]
            for test in self.results.values()
        ]
        columns = index_of(["statistic", "df", "pvalue"])
        return pd.DataFrame(rows, index_of(self.results), columns, dtype=float)

    @property
    def table(self) -> pd.DataFrame:
        """The same as `tests`."""
        return self.tests

    @cached_property
    def vif(self) -> pd.Series:
        """Each term's generalized VIF (Fox and Monette 1992); infinite if it is wholly aliased.

        With C the correlation matrix of the slopes, it is det(Cⱼⱼ) det((C⁻¹)ⱼⱼ) over the term's
        columns j. For a single column of a linear model that is 1 / (1 − Rⱼ²).
        """
        fitted, first = self.fitted, int(self.fitted.design.has_intercept)
        # R is triangular, so dropping the intercept's row and column centres the others.
        root = fitted.R_inv[first:, first:]
        root = root / np.linalg.norm(root, axis=1, keepdims=True)
        inverse_root = np.linalg.inv(root).T
        position = np.cumsum(fitted.kept) - 1 - first
        vif = {}
        for term, columns in fitted.design.terms.items():
            j = position[columns][fitted.kept[columns]]
            if len(j) == 1:  # Then Cⱼⱼ is 1, and no determinant is needed.
                vif[term] = inverse_root[j[0]] @ inverse_root[j[0]]
                continue
            logs = (np.linalg.slogdet(A[j] @ A[j].T)[1] for A in (root, inverse_root))
            vif[term] = np.exp(sum(logs)) if len(j) else np.inf
        return pd.Series(vif, name="vif", dtype=float)

    @cached_property
    def vif_per_column(self) -> pd.Series:
        """VIF^(1/df), which puts a factor of many columns on the scale of a single predictor."""
        df = [max(self.fitted.kept[j].sum(), 1) for j in self.fitted.design.terms.values()]
        return self.vif ** (1 / np.array(df))

    @cached_property
    def slack(self) -> Array:
        """1 − h for each row's leverage h. A row of leverage 1 is fitted exactly, and gets NaN."""
        slack = 1 - self.fitted.leverage
        return np.where(slack > 1e-10, slack, np.nan)

    @cached_property
    def influential(self) -> pd.DataFrame:
        """The rows of `influence` with leverage 1 or a Cook's D over 0.5, the largest first."""
        flagged = np.isnan(self.slack) | (self.influence.cooks_d.to_numpy() > self.cooks_d_limit)
        return self.influence[flagged].sort_values("cooks_d", ascending=False, na_position="first")

    def most_influential(self, count: int = 3) -> Array:
        """The positions of the rows with the largest Cook's D."""
        distance = self.influence.cooks_d.to_numpy()
        top = largest(distance, count)
        return top[~np.isnan(distance[top])]

    def _criteria(self, loglik: float, parameters: int) -> dict[str, float]:
        """The log-likelihood, and the two criteria that charge it for each parameter."""
        aic, bic = -2 * loglik + parameters * np.array([2, np.log(len(self.fitted.X))])
        return {"loglik": loglik, "aic": aic, "bic": bic}

    def by_row(self, columns: dict[str, Array]) -> pd.DataFrame:
        values = np.array(list(columns.values())).T
        return pd.DataFrame(values, self.fitted.sample.index, index_of(columns), copy=False)

    def coefficient_changes(self, pull: Array) -> pd.DataFrame:
        """(XᵀWX)⁻¹ xᵢ pullᵢ for every row, over the root of the diagonal of (XᵀWX)⁻¹."""
        fitted, R_inv = self.fitted, self.fitted.R_inv
        scaled = R_inv / np.linalg.norm(R_inv, axis=1, keepdims=True)
        changes = np.full(fitted.X.shape[::-1], np.nan)
        with np.errstate(invalid="ignore"):
            changes[fitted.kept] = scaled @ (R_inv.T @ kept_columns(fitted.X, fitted.kept).T) * pull
        return pd.DataFrame(changes.T, fitted.sample.index, fitted.design.names, copy=False)

    def _scatter(self, panel: str, y: Array, y_label: str, x_label: str) -> Scatter:
        fitted, (title, hint, slope, through) = self.fitted, AGAINST_FITTED[panel]
        points = fitted.fitted_values.to_numpy(), y, x_label, y_label, fitted.sample.index
        return Scatter(*points, self.most_influential(), slope, title, hint=hint, through=through)

    def parts(self) -> list[Part]:
        tests = self.tests.assign(
            df=["" if isinstance(test, str) else test.degrees for test in self.results.values()]
        )
        return [
            f"Diagnosis of {self.fitted.model} on {len(self.fitted.X):,} rows",
            self.fitted.table,
            "\nMeasures of fit:",
            self.fit.to_frame().T,
            "\nTests:",
            tests,
            "\nFindings, with (!) on those that need attention:",
            *map(str, self.findings),
            "A large p-value shows only that a test found nothing. No test here can show "
            "that the rows are independent, or that the predictors are measured without error.",
        ]

    def plot(self, ax: "Axes | None" = None, *, panel: str | None = None) -> Any:
        """Draw the six main panels, or one of `panels` alone.

        Parameters
        ----------
        $ax
        panel : str, optional
            The name of the one panel to draw.

        Returns
        -------
        Figure or Axes
            The figure that holds the six panels, or the axes of the one.
        """
        from coursekit.plots import canvas, panels

        if isinstance(ax, str):
            raise InputError(f"To draw one panel, write plot(panel={ax!r}).")
        if panel is not None:
            require_choice("panel", panel, self.panels)
            return self._draw(panel, canvas.axes(ax))
        figure, places = panels.six_panels(ax)
        last = "vif" if len(self.vif) > 1 else "leverage"  # one term has nothing to overlap
        for name, place in zip([*self.panels[:5], last], places, strict=True):
            self._draw(name, place)
        return figure

    def _draw(self, panel: str, ax: "Axes") -> "Axes":
        """Draw the VIFs or the leverages. A subclass draws the panels of its own kind of fit."""
        from coursekit.plots import marks, panels

        if panel == "vif" and len(vif := self.vif_per_column.dropna()) > 1:
            return panels.vif(vif, self.vif_limit, ax)
        if panel == "vif":
            reason = "Needs two or more terms" if len(self.vif) < 2 else "Undefined: separated"
            return marks.blank(ax, "Collinearity", reason)
        if self.fitted.separated:
            return marks.blank(ax, panel.capitalize(), "Undefined: the data are separated")
        return panels.leverage(self.fitted.fitted_values, self.fitted.leverage, ax)
