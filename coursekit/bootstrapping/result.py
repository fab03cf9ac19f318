"""What a bootstrap found."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from coursekit.bootstrapping import intervals
from coursekit.bootstrapping.study import Study
from coursekit.errors import require_choice, require_level, warn
from coursekit.refit.refits import Tally
from coursekit.report import Axes, Part, Report, number
from coursekit.splitters.batches import Array

METHODS = ("normal", "basic", "percentile", "bca", "studentized")


class Interval(tuple, Report):
    """A confidence interval, which unpacks as `(low, high)`.

    Attributes
    ----------
    level : float
        The confidence level.
    method : str
        The method that was really used.
    note : str
        Why that is not the method that was asked for, or else empty.
    """

    level: float
    method: str
    note: str

    @property
    def low(self) -> Any:
        return self[0]

    @property
    def high(self) -> Any:
        return self[1]

    @property
    def name(self) -> str:
        return f"{100 * self.level:g}% {self.method.replace('bca', 'BCa')} interval"

    @property
    def table(self) -> pd.DataFrame:
        """The `low` and `high` ends, with a row for each statistic."""
        index = self.low.index if isinstance(self.low, pd.Series) else [""]
        return pd.DataFrame({"low": self.low, "high": self.high}, index)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw each interval as a line.

        Parameters
        ----------
        $ax

        Returns
        -------
        $Axes
        """
        from coursekit.plots import estimates

        return estimates.intervals(self.table.set_axis(["lower", "upper"], axis=1), self.name, ax)

    def parts(self) -> list[Part]:
        notes: list[Part] = [self.note] if self.note else []
        if isinstance(self.low, pd.Series):
            return [self.name, self.table, *notes]
        return [f"{self.name}: ({number(self.low)}, {number(self.high)})", *notes]

    __repr__ = Report.__repr__


@dataclass(frozen=True, eq=False, repr=False)
class BootstrapResult(Report):
    """What a bootstrap found.

    For a statistic that is one number, `estimate`, `standard_error` and `bias` are numbers, and
    `replicates` is an array. For several, they are Series, and `replicates` is a DataFrame.
    """

    study: Study
    values: Array
    tally: Tally

    @property
    def estimate(self) -> Any:
        """The statistic on the data themselves."""
        return self._labelled(self.study.estimate)

    @property
    def replicates(self) -> Any:
        """The statistic on each resample: NaN where it was undefined, ±inf under separation."""
        names = self.study.names
        return (
            self.values[:, 0].copy() if names is None else pd.DataFrame(self.values, columns=names)
        )

    @property
    def standard_error(self) -> Any:
        """The standard deviation of the finite replicates."""
        return self._labelled(self._moments[:, 0])

    @property
    def bias(self) -> Any:
        """The mean of the finite replicates, less the estimate."""
        return self._labelled(self._moments[:, 1])

    @property
    def engine(self) -> str:
        return self.tally.engine

    @property
    def separated(self) -> int:
        """The number of resamples with no finite estimate."""
        return self.tally.separated

    @property
    def skipped(self) -> int:
        """The number of resamples on which the statistic is undefined."""
        return len(self.tally.failures)

    @property
    def cautions(self) -> list[str]:
        infinite = "Infinite replicates count in the intervals, but not in the SE or the bias."
        cautions = self.study.cautions + self.tally.cautions("resamples")
        return [*cautions[:-1], f"{cautions[-1]} {infinite}"] if self.separated else cautions

    @cached_property
    def _moments(self) -> Array:
        pairs = zip(self.study.estimate, self.values.T, strict=True)
        return np.array([_spread_and_bias(estimate, values) for estimate, values in pairs])

    def interval(self, level: float = 0.95, method: str = "bca") -> Interval:
        """Make a confidence interval from the replicates.

        If the interval asked for does not exist, the percentile interval is given, and labelled so.

        Parameters
        ----------
        $level
        method : {"normal", "basic", "percentile", "bca", "studentized"}
            The kind of interval.

        Returns
        -------
        Interval
            The ends `(low, high)`: two numbers, or two Series if there are several statistics.
        """
        rows = np.arange(len(self.values))
        found = [self._limits(j, rows, level, method) for j in range(self.values.shape[1])]
        interval = Interval(map(self._labelled, np.transpose([ends for ends, _ in found])))
        reasons = {j: reason for j, (_, reason) in enumerate(found) if reason}
        interval.level, interval.method, interval.note = level, method, ""
        if reasons:
            names = self.study.names
            which = "" if names is None else f" for {', '.join(str(names[j]) for j in reasons)}"
            interval.method = (
                "percentile" if len(reasons) == len(found) else f"{method} or percentile"
            )
            reason = next(iter(reasons.values()))
            interval.note = (
                f"The {method} interval is undefined{which}, because {reason}. "
                "The percentile interval is given instead."
            )
            warn(interval.note)
        return interval

    def monte_carlo_error(self, level: float = 0.95, method: str = "bca") -> Any:
        """Estimate how much another seed would change the result.

        The estimate comes from resampling the replicates. It shrinks like 1 / √n_resamples.

        Parameters
        ----------
        $level
        method : {"normal", "basic", "percentile", "bca", "studentized"}
            The kind of interval.

        Returns
        -------
        Series or DataFrame
            The SD over seeds of `standard_error`, `bias`, `low` and `high`, for each statistic.
        """
        rng, width = np.random.default_rng(0), self.values.shape[1]
        again = np.empty((200, width, 4))
        for reported in again:
            rows = rng.integers(len(self.values), size=len(self.values))
            for j, estimate in enumerate(self.study.estimate):
                reported[j, :2] = _spread_and_bias(estimate, self.values[rows, j])
                reported[j, 2:] = self._limits(j, rows, level, method)[0]
        with np.errstate(invalid="ignore"):
            errors = again.std(axis=0, ddof=1)
        table = pd.DataFrame(errors, self.study.names, ["standard_error", "bias", "low", "high"])
        return table.iloc[0].rename(None) if self.study.names is None else table

    def _limits(self, j: int, rows: Array, level: float, method: str) -> tuple[Array, str]:
        require_level(level)
        method = method.lower() if isinstance(method, str) else method
        require_choice("interval", method, METHODS)
        rows = rows[~np.isnan(self.values[rows, j])]
        estimate, values = self.study.estimate[j], self.values[rows, j]
        tails = np.array([1 - level, 1 + level]) / 2
        if len(values) < 2:
            return np.full(2, np.nan), ""
        try:
            if method == "bca":
                return intervals.bca(estimate, values, tails, self.study.acceleration[j]), ""
            if method == "studentized":
                whole, each = self.study.errors
                se = self._moments[j, 0] if whole is None else whole[j]
                return intervals.studentized(estimate, values, tails, se, each[rows, j]), ""
            return getattr(intervals, method)(estimate, values, tails), ""
        except intervals.Undefined as reason:
            return intervals.percentile(estimate, values, tails), str(reason)

    def _labelled(self, values: Array) -> Any:
        names = self.study.names
        return float(values[0]) if names is None else pd.Series(values, names)

    @property
    def table(self) -> pd.DataFrame:
        names = [self.study.label] if self.study.names is None else self.study.names
        values = np.column_stack([self.study.estimate, self._moments])
        return pd.DataFrame(values, names, ["estimate", "standard_error", "bias"])

    def parts(self) -> list[Part]:
        scheme = self.study.scheme
        drawn = f"{scheme.units:,} {'rows' if scheme.groups is None else 'groups'}"
        title = f"Bootstrap of the {self.study.label}: {len(self.values):,} resamples of {drawn}"
        return [title, self.table, *self.cautions]

    def plot(
        self,
        ax: "Axes | None" = None,
        name: Any = None,
        level: float = 0.95,
        method: str = "percentile",
    ) -> "Axes":
        """Draw a histogram of the replicates, with the estimate and an interval.

        Parameters
        ----------
        $ax
        name : str, optional
            Which statistic or coefficient to draw, if there are several. The default is the last.
        $level
        method : str
            The kind of interval, as in `interval`.

        Returns
        -------
        $Axes
        """
        from coursekit.plots.estimates import replicates

        names, interval = list(self.table.index), self.interval(level, method)
        name = names[-1] if name is None else name
        require_choice("statistic", name, names)
        j = names.index(name)
        ends = interval.table.iloc[j].tolist()
        return replicates(self.values[:, j], self.study.estimate[j], ends, name, interval.name, ax)


def _spread_and_bias(estimate: float, values: Array) -> tuple[float, float]:
    finite = values[np.isfinite(values)]
    return (finite.std(ddof=1), finite.mean() - estimate) if len(finite) > 1 else (np.nan, np.nan)
