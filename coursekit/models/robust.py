"""Standard errors that hold when the spread is uneven or the rows come in groups."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from coursekit.errors import InputError, listing, require_choice, require_level
from coursekit.models.sandwich import Array, Sandwich
from coursekit.report import Axes, Part, Report

# The power of (I − H)⁻¹ by which each kind enlarges the residuals.
POWERS = {"0": 0.0, "1": 0.0, "2": 0.5, "3": 1.0}


@dataclass(frozen=True, eq=False, repr=False)
class RobustErrors(Report):
    """A fit's coefficients, with standard errors that do not assume an even spread.

    It has `.coef`, `.se`, `.df`, `.cov`, `.table` and `.interval()`. A standard error is NaN if the
    residuals say nothing of it, as for a level that has a single row or group.
    """

    title: str
    coef: pd.Series  # NaN for an aliased column, which the sandwich does not have
    sandwich: Sandwich
    scale: float
    fixed_df: float | None  # or else Satterthwaite's

    @cached_property
    def cov(self) -> pd.DataFrame:
        """The covariance of the coefficients that are not aliased."""
        names = self.coef.dropna().index
        return pd.DataFrame(self.scale * self.sandwich.covariance, names, names)

    @property
    def se(self) -> pd.Series:
        return self._labelled(np.sqrt(self.scale * self.sandwich.covariance.diagonal()), "se")

    @property
    def df(self) -> pd.Series:
        """The degrees of freedom of each coefficient's t statistic."""
        return self._labelled(self.fixed_df or self.sandwich.satterthwaite, "df")

    def _labelled(self, values: Array | float, name: str) -> pd.Series:
        labelled = np.full(len(self.coef), np.nan)
        labelled[~np.isnan(self.coef.to_numpy())] = values
        return pd.Series(labelled, self.coef.index, name=name)

    def interval(self, level: float = 0.95) -> tuple[pd.Series, pd.Series]:
        """Make a t interval for each coefficient.

        Parameters
        ----------
        $level

        Returns
        -------
        low, high : Series
            The two ends.
        """
        require_level(level)
        coef, names = self.coef.to_numpy(), self.coef.index
        reach = stdtrit(self.df.to_numpy(), (1 + level) / 2) * self.se.to_numpy()
        return pd.Series(coef - reach, names, name="lower"), pd.Series(
            coef + reach, names, name="upper"
        )

    @property
    def table(self) -> pd.DataFrame:
        """Each coefficient with its standard error, t test and 95% interval."""
        t = (self.coef / self.se).rename("t")
        pvalue = (2 * stdtr(self.df, -t.abs())).rename("pvalue")
        return pd.concat([self.coef, self.se, t, self.df, pvalue, *self.interval()], axis=1)

    @property
    def cautions(self) -> list[str]:
        if not self.sandwich.unseen.any():
            return []
        unseen = listing(self.coef.dropna().index[self.sandwich.unseen])
        return [
            f"There is no robust standard error for {unseen}: it depends on a single row or group, "
            "which the model fits exactly. Merge rare levels if you need one."
        ]

    def parts(self) -> list[Part]:
        return [self.title, self.table, *self.cautions]

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw each coefficient but the intercept, with its 95% interval.

        Parameters
        ----------
        $ax

        Returns
        -------
        $Axes
        """
        from coursekit.plots.estimates import intervals

        table = self.table.rename(columns={"coef": "estimate"})
        table = table.drop("Intercept", errors="ignore") if len(table) > 1 else table
        return intervals(table, "coefficient, with its robust 95% interval", ax, null=0)


def robust_errors(fitted: Any, kind: str | None, groups: Array | None, df: str) -> RobustErrors:
    """See `FittedLinear.robust`. Here the groups are numbered 0, 1, 2, ..."""
    prefix, n = "HC" if groups is None else "CR", len(fitted.X)
    kind = f"{prefix}2" if kind is None else str(kind).upper()
    require_choice("kind of standard error", kind, [a + b for a in ("HC", "CR") for b in POWERS])
    require_choice("rule for degrees of freedom", df, ["satterthwaite", "residual"])
    if not kind.startswith(prefix):
        given = "without" if groups is None else "with"
        raise InputError(f"{kind} cannot be used {given} groups. Ask for {prefix}{kind[2]}.")
    if fitted.separated:
        raise InputError(fitted.cautions[-1])
    count = n if groups is None else int(groups.max()) + 1
    spare = fitted.df_resid if groups is None else count - 1
    if min(spare, fitted.df_resid) < 1:
        raise InputError("Robust errors need two groups or more, and more rows than coefficients.")

    root = np.sqrt(np.broadcast_to(fitted.weights, n))
    sandwich = Sandwich(
        Q=(fitted.X[:, fitted.kept] * root[:, None]) @ fitted.R_inv,
        R_inv=fitted.R_inv,
        residuals=fitted.count_residuals / root,
        groups=np.arange(n) if groups is None else groups,
        power=POWERS[kind[2]],
    )
    units = f"{n:,} rows" + ("" if groups is None else f" in {count:,} groups")
    title = f"{fitted.model} on {units}, with {kind} standard errors"
    scale = count / spare if kind[2] == "1" else 1.0
    return RobustErrors(title, fitted.coef, sandwich, scale, spare if df == "residual" else None)
