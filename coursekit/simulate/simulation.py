"""What a repeated experiment found, with the Monte Carlo error of each figure.

The measures are those of Morris, White and Crowther (2019), "Using simulation studies to evaluate
statistical methods", Statistics in Medicine 38. A column ending in `_mcse` is a Monte Carlo
standard error: how much the figure beside it would vary under another seed.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from coursekit.errors import InputError, listing, require_choice, warn
from coursekit.report import Axes, Part, Report

# One number for everything, the name of a column of `.runs`, or a dict or Series of these by name.
Truth: TypeAlias = float | str | Mapping[Any, float | str] | pd.Series


def ends(name: Any) -> list[str]:
    """The columns that hold an interval."""
    return ["low", "high"] if name == "interval" else [f"{name}_low", f"{name}_high"]


@dataclass(frozen=True, repr=False, eq=False)
class Simulation(Report):
    """The outcomes of `repeat`: `runs` has a row for each run.

    A lone number is the column `value`, and a lone interval the columns `low` and `high`. In a
    dict, a number keeps its name and an interval becomes `name_low` and `name_high`.

    Parameters
    ----------
    runs : DataFrame
        A row for each run, and a column for each outcome.
    intervals : tuple
        The names of the outcomes that are intervals.

    Examples
    --------
    >>> result = ck.simulate.repeat(lambda rng: {"n": 5, "ci": (0, 1)}, runs=2)
    >>> list(result.runs)
    ['n', 'ci_low', 'ci_high']
    """

    runs: pd.DataFrame
    intervals: tuple[Any, ...] = ()

    @property
    def numbers(self) -> list[Any]:
        """The names of the outcomes that are numbers or bools."""
        limits = [end for name in self.intervals for end in ends(name)]
        return [name for name in self.runs.select_dtypes(["number", "bool"]) if name not in limits]

    @property
    def table(self) -> pd.DataFrame:
        """The same as `runs`."""
        return self.runs

    def summary(self, truth: Truth | None = None) -> pd.DataFrame:
        """Mean and SD of each number and, given the truth θ, its bias and RMSE.

        bias = mean(estimate − θ) and RMSE = √mean((estimate − θ)²). The mean of a bool is how often
        it was true.

        Parameters
        ----------
        truth : float, str, dict or Series, optional
            The true value: one number, or a number for each outcome by name. It may also name an
            outcome that holds each run's own truth, such as the true error of that run's fit.

        Returns
        -------
        DataFrame
            A row for each number. Each figure has its Monte Carlo error beside it, as `_mcse`.

        Examples
        --------
        >>> result = ck.simulate.repeat(lambda rng: rng.normal(size=5).var(), 5000, rng=1)
        >>> round(float(result.summary(truth=1).loc["value", "bias"]), 1)  # −1/n
        -0.2
        """
        if not self.numbers:
            raise InputError("The experiment returned no number. For intervals, use .coverage().")
        truths = self.truths(truth, self.numbers)
        rows = {}
        for name in self.numbers:
            values = self.runs[name].to_numpy(float)
            errors = values - truths[name] if name in truths else values
            defined = np.isfinite(errors)
            if not defined.all():
                warn(
                    f"{name!r} is undefined or infinite in {(~defined).sum():,} of "
                    f"{len(values):,} runs. Its summary describes the other runs only."
                )
            rows[name] = _spread(values[defined]) if defined.sum() > 1 else {"mean": np.nan}
            if name in truths and defined.sum() > 1:
                rows[name] |= _accuracy(errors[defined])
        return pd.DataFrame(list(rows.values()), index=self.numbers)

    def coverage(self, truth: Truth) -> pd.DataFrame:
        """How often each interval held the truth, with Monte Carlo error √(c(1 − c) / runs).

        Parameters
        ----------
        truth : float, str, dict or Series
            The true value: one number, or a number for each outcome by name. It may also name an
            outcome that holds each run's own truth, such as the true error of that run's fit.

        Returns
        -------
        DataFrame
            A row for each interval, with its `coverage` and mean `width`. `too_low` is the share
            that lay wholly below the truth, and `too_high` wholly above. An interval with a NaN end
            covers nothing; if there are any, `undefined` is their share.

        Examples
        --------
        >>> result = ck.simulate.repeat(lambda rng: (0, 1), runs=10)
        >>> result.coverage(truth=2).loc["interval", ["coverage", "too_low"]].tolist()
        [0.0, 1.0]
        """
        if not self.intervals:
            raise InputError("The experiment returned no interval. Return a pair (low, high).")
        if truth is None:
            raise InputError("Coverage needs the true value: pass truth=.")
        rows = {}
        for name, true in self.truths(truth, list(self.intervals)).items():
            low, high = self.runs[ends(name)].to_numpy().T
            defined = ~(np.isnan(low) | np.isnan(high) | np.isnan(true))
            covered = np.mean((low <= true) & (true <= high))
            rows[name] = {
                "coverage": covered,
                "coverage_mcse": np.sqrt(covered * (1 - covered) / len(low)),
                "too_low": np.mean(defined & (high < true)),
                "too_high": np.mean(defined & (low > true)),
                "width": np.mean((high - low)[defined]) if defined.any() else np.nan,
                "undefined": np.mean(~defined),
            }
        table = pd.DataFrame(list(rows.values()), index=list(rows))
        return table if table["undefined"].any() else table.drop(columns="undefined")

    def truths(self, truth: Truth | None, names: list[Any]) -> dict[Any, np.ndarray]:
        """The truth in every run, for each of `names` that has one."""
        if truth is None:
            return {}
        if not isinstance(truth, Mapping | pd.Series):
            return dict.fromkeys(names, self._truth(truth))
        if not any(name in truth for name in names):
            raise InputError(f"truth names none of {listing(names)}. Give a value for one.")
        return {name: self._truth(truth[name]) for name in names if name in truth}

    def _truth(self, truth: Any) -> np.ndarray:
        if isinstance(truth, str):
            require_choice("outcome", truth, self.numbers)
            return self.runs[truth].to_numpy(float)
        if np.ndim(truth) or np.asarray(truth).dtype.kind not in "biuf":
            raise InputError("truth must be a number, an outcome's name, or a dict of these.")
        return np.full(len(self.runs), float(truth))

    def plot(
        self, ax: "Axes | None" = None, truth: Truth | None = None, name: Any = None
    ) -> "Axes":
        """Draw the first interval in 100 runs, or else the spread of the numbers.

        Parameters
        ----------
        $ax
        truth : float, str or dict, optional
            As in `summary`. It is drawn as a dashed line, and intervals that miss it stand out.
        name : str or list of str, optional
            The outcome to draw, or several outcomes that are numbers.

        Returns
        -------
        $Axes
        """
        from coursekit.plots import simulation

        name = (list(self.intervals[:1]) or self.numbers) if name is None else name
        names = name if isinstance(name, list) else [name]
        for each in names:
            require_choice("outcome", each, [*self.numbers, *self.intervals])
        if not names or (len(names) > 1 and set(names) & set(self.intervals)):
            raise InputError("Only numbers, or one interval, can be drawn. Pick with name=.")
        truths, first = self.truths(truth, names), names[0]
        if first in self.intervals:
            return simulation.intervals(
                self.runs[ends(first)].to_numpy(), first, truths.get(first), ax
            )
        if (self.runs[names].dtypes == "bool").all():
            return simulation.rates(Simulation(self.runs[names]).summary(), truths, ax)
        return simulation.numbers(self.runs[names], truths, ax)

    def parts(self) -> list[Part]:
        parts: list[Part] = [f"{len(self.runs):,} runs of the experiment"]
        if self.numbers:
            parts.append(self.summary())
        for name in self.runs.select_dtypes(exclude=["number", "bool"]):
            shares = self.runs[name].value_counts(normalize=True, dropna=False)
            parts.append(shares.to_frame("share"))
        if self.intervals:
            means = [self.runs[ends(name)].mean().tolist() for name in self.intervals]
            parts.append(pd.DataFrame(means, list(self.intervals), ["mean_low", "mean_high"]))
            parts.append("Call .coverage(truth) to see how often the intervals hold the truth.")
        return parts


def _mcse(values: np.ndarray) -> float:
    """The standard error of a mean over runs."""
    return float(values.std(ddof=1) / np.sqrt(len(values)))


def _root_mean(name: str, squares: np.ndarray, root: float) -> dict[str, float]:
    """The root of a mean square and its error, by the delta method: no normality is assumed."""
    return {name: root, f"{name}_mcse": _mcse(squares) / (2 * root) if root else 0.0}


def _spread(values: np.ndarray) -> dict[str, float]:
    sd = _root_mean("sd", (values - values.mean()) ** 2, values.std(ddof=1))
    return {"mean": values.mean(), "mean_mcse": _mcse(values)} | sd


def _accuracy(errors: np.ndarray) -> dict[str, float]:
    rmse = _root_mean("rmse", errors**2, np.sqrt(np.mean(errors**2)))
    return {"bias": errors.mean(), "bias_mcse": _mcse(errors)} | rmse
