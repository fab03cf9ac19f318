"""What a bootstrap found."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from coursekit.bootstrapping import intervals
from coursekit.bootstrapping.automatic import Choice, choose, doubts, expanded_limits
from coursekit.bootstrapping.coefficients import PairsStudy
from coursekit.bootstrapping.confidence import Interval
from coursekit.bootstrapping.statistic import StatisticStudy
from coursekit.bootstrapping.study import Study
from coursekit.errors import require_choice, require_level, warn
from coursekit.metrics.limits import share_limits
from coursekit.refit.refits import Tally
from coursekit.report import Axes, Part, Report
from coursekit.splitters.batches import Array

METHODS = ("normal", "basic", "percentile", "bca", "studentized")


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
    def block_length(self) -> int | None:
        """The number of rows in a block, with `resample="block"`."""
        return self.study.scheme.block_length

    @property
    def n_fits(self) -> int:
        """How often the statistic or model is worked out again, for the default interval."""
        needs_jackknife = self._choice("auto").method == "expanded"
        return len(self.values) + (len(self.study.scheme.parts()[1]) if needs_jackknife else 0)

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

    def interval(self, level: float = 0.95, method: str = "auto") -> Interval:
        """Make a confidence interval.

        "auto" looks at what was bootstrapped, and never at the clock. It uses the first of these:

        - A series, with `resample="block"`: expanded BCa.
        - Coefficients with groups, with wild resampling, of a logistic or Poisson regression, with
          under 10 rows each, or with a level that over 1% of resamples lack: the robust t interval
          of the fit's `.robust()`. With residual resampling: studentized. Of Firth's fit, without
          groups: the profile interval of the fit's table.
        - `np.mean` of 0s and 1s: Wilson's, or with groups Korn and Graubard's. Of other values with
          groups: robust t. Of under 10 rows: Student's t. Of up to 1,000 rows, with 10 or more
          different values: studentized.
        - Anything else, and whatever has strata: expanded BCa.

        The expanded BCa interval is BCa with Student's t in place of the normal quantile. It costs
        at most 200 more fits, or 1,000 for a series. "bca" costs one for each row, and
        "studentized" 50 for each resample if there is no formula for the standard error.

        If the interval asked for does not exist, the percentile interval is given, and labelled so.

        Parameters
        ----------
        $level
        method : {"auto", "normal", "basic", "percentile", "bca", "studentized", "expanded"}
            The kind of interval. The five that R's `boot.ci` has are equal to its own.

        Returns
        -------
        Interval
            The ends `(low, high)`: two numbers, or two Series if there are several statistics.
        """
        interval = self._interval(level, method)
        if interval.note:
            warn(interval.note)
        return interval

    def _choice(self, method: str) -> Choice:
        method = method.lower() if isinstance(method, str) else method
        require_choice("interval", method, ("auto", *METHODS, "expanded"))
        return choose(self.study, self.tally) if method == "auto" else Choice(method, "")

    def _interval(self, level: float, method: str) -> Interval:
        (method, reason), rows = self._choice(method), np.arange(len(self.values))
        found = [self._limits(j, rows, level, method) for j in range(self.values.shape[1])]
        limits = np.array([ends for ends, _ in found])
        interval = Interval(map(self._labelled, limits.T))
        interval.level, interval.method, interval.reason = level, method, reason
        notes = list(doubts(self.study, self.values, limits, method)) if reason else []
        if undefined := {j: why for j, (_, why) in enumerate(found) if why}:
            everywhere = len(undefined) == len(found)
            interval.method = "percentile" if everywhere else f"{method} or percentile"
            interval.reason = "" if everywhere else reason
            notes.append(
                f"The {method} interval is undefined{self.study.naming(list(undefined))}, because "
                f"{next(iter(undefined.values()))}. The percentile interval is given instead."
            )
        interval.note = " ".join(notes)
        return interval

    def monte_carlo_error(self, level: float = 0.95, method: str = "auto") -> Any:
        """Estimate how much another seed would change the result.

        The estimate comes from resampling the replicates. It shrinks like 1 / √n_resamples.

        Parameters
        ----------
        $level
        method : str
            The kind of interval, as in `interval`.

        Returns
        -------
        Series or DataFrame
            The SD over seeds of `standard_error`, `bias`, `low` and `high`, for each statistic.
        """
        rng, width = np.random.default_rng(0), self.values.shape[1]
        again, method = np.empty((200, width, 4)), self._choice(method).method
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
        """The ends for statistic j from these resamples, and why, if the method is undefined."""
        require_level(level)
        study, rows = self.study, rows[~np.isnan(self.values[rows, j])]
        estimate, values = study.estimate[j], self.values[rows, j]
        tails = np.array([1 - level, 1 + level]) / 2
        if method == "wilson":
            return intervals.wilson(estimate, study.scheme.n, tails), ""
        if method == "grouped share" and isinstance(study, StatisticStudy):
            groups = np.asarray(study.scheme.groups)
            hits, tries = np.bincount(groups, study.columns[0]), np.bincount(groups)
            return np.array(share_limits(hits, tries, level)), ""
        if method == "profile" and isinstance(study, PairsStudy):
            return study.full.limits(level)[:, j], ""
        if method in ("robust", "t"):
            se, df = study.robust_errors
            return estimate + se[j] * stdtrit(df[j], tails), ""
        if len(values) < 2:
            return np.full(2, np.nan), ""
        try:
            if method == "bca":
                return intervals.bca(estimate, values, tails, study.acceleration[j]), ""
            if method == "expanded":
                pull = study.influences[j]
                return expanded_limits(estimate, values, tails, pull, study.scheme), ""
            if method == "studentized":
                if study.scheme.block_length:
                    raise intervals.Undefined(
                        "a resample's own standard error would ignore the order of its rows"
                    )
                whole, each = study.standard_errors
                se = self._moments[j, 0] if whole is None else whole[j]
                return intervals.studentized(estimate, values, tails, se, each[rows, j]), ""
            return getattr(intervals, method)(estimate, values, tails), ""
        except intervals.Undefined as reason:
            return intervals.percentile(estimate, values, tails), str(reason)

    def _labelled(self, values: Array) -> Any:
        names = self.study.names
        return float(values[0]) if names is None else pd.Series(values, names)

    @property
    def _names(self) -> list:
        return [self.study.label] if self.study.names is None else list(self.study.names)

    @cached_property
    def _default(self) -> Interval:
        return self._interval(0.95, "auto")

    @property
    def table(self) -> pd.DataFrame:
        """Each `estimate`, its `standard_error` and `bias`, and the default 95% interval."""
        names = self._names if self.study.names is None else self.study.names
        values = np.column_stack([self.study.estimate, self._moments, self._default.table])
        return pd.DataFrame(values, names, ["estimate", "standard_error", "bias", "low", "high"])

    def parts(self) -> list[Part]:
        scheme, interval = self.study.scheme, self._default
        drawn = f"{scheme.units:,} {'rows' if scheme.groups is None else 'groups'}"
        if scheme.block_length:
            drawn += f", in blocks of {scheme.block_length:,}"
        title = f"Bootstrap of the {self.study.label}: {len(self.values):,} resamples of {drawn}"
        because = interval.reason and f", chosen because {interval.reason}"
        cost = f" It took {self.n_fits:,} fits." if self.engine == "refit" else ""
        ends = f"From low to high is the {interval.name}{because}.{cost}"
        return [title, self.table, ends, *filter(None, [interval.note]), *self.cautions]

    def plot(
        self,
        ax: "Axes | None" = None,
        name: Any = None,
        level: float = 0.95,
        method: str = "auto",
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

        names, interval = self._names, self.interval(level, method)
        name = names[-1] if name is None else name
        require_choice("statistic", name, names)
        j = names.index(name)
        ends = interval.table.iloc[j].tolist()
        return replicates(self.values[:, j], self.study.estimate[j], ends, name, interval.name, ax)


def _spread_and_bias(estimate: float, values: Array) -> tuple[float, float]:
    finite = values[np.isfinite(values)]
    return (finite.std(ddof=1), finite.mean() - estimate) if len(finite) > 1 else (np.nan, np.nan)
