"""A validation report, and the intervals in it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import special

from coursekit.errors import InputError, require_choice, require_level
from coursekit.metrics import get
from coursekit.metrics.intervals import Tested
from coursekit.metrics.metric import Array
from coursekit.models import Sample
from coursekit.report import Axes, Part, Report
from coursekit.splitters.splitter import count_units
from coursekit.validation.measures import Yardstick


@dataclass(frozen=True, eq=False, repr=False)
class Validation(Report):
    """How well a model discriminates, how well it is calibrated, and how stable it is.

    `method` is "optimism", "cv" or "external". The arrays hold the measures and then the gaps of
    the calibration curve.
    """

    title: str
    method: str
    explanation: str
    sample: Sample
    yardstick: Yardstick
    apparent: Array | None  # None for rows that the model had not seen
    estimate: Array
    spread: Array
    refits: Array | None  # how far each bootstrap refit (down) moves each row's prediction
    engine: str
    cautions: list[str]

    @property
    def estimates(self) -> pd.Series:
        """Each measure as it is expected to be on new rows."""
        names = list(self.yardstick.names)
        return pd.Series(self.estimate[: len(names)], names, name="estimate")

    def interval(self, metric: str | None = None, level: float = 0.95) -> tuple[float, float]:
        """An interval for what this fit would score on very many new rows.

        Parameters
        ----------
        metric : str, optional
            A row of the table; by default the first, which is the AUC or R².
        $level

        Returns
        -------
        lower, upper : float
            The ends. They are found on a scale that keeps them within the measure's range.
        """
        metric = self.yardstick.names[0] if metric is None else metric
        require_choice("metric", metric, self.yardstick.names)
        require_level(level)
        at = self.yardstick.names.index(metric)
        if at < 2 and self.apparent is None:  # as `fit.score(test).interval()` has it
            return self._as_if_unseen(metric, level)
        value, reach = self.estimate[at], self._reach(level)[at] * np.array([-1, 1])
        if metric == "auc" and not 1e-9 < value < 1 - 1e-9:
            # No resample varies, but each row of the rarer class is one chance to have failed.
            events = self.sample.y.sum()
            sure = ((1 - level) / 2) ** (1 / min(events, len(self.sample) - events, self._units))
            ends = np.array([sure, 1] if value > 0.5 else [0, 1 - sure])
        elif metric == "auc":
            ends = special.expit(special.logit(value) + reach / (value * (1 - value)))
        elif metric in ("brier", "rmse"):
            ends = value * np.exp((reach / (value or 1)).clip(max=50))
            ends = ends.clip(max=1 if metric == "brier" else None)
        elif metric == "r2":
            ends = 1 - (1 - value) * np.exp((-reach / (1 - value or 1)).clip(max=50))
        else:
            ends = value + reach
        if metric in ("r2", "rmse") and self.apparent is not None:
            # Resamples miss the large errors that the sample lacks. This interval allows for some.
            low, high = np.add(self._as_if_unseen(metric, level), value - self.apparent[at])
            ends = np.clip([np.fmin(ends[0], low), np.fmax(ends[1], high)], *get(metric).bounds)
        if metric == "calibration_slope" and self.method == "cv":
            # With nothing to learn, folds mislead each other: the slope falls below its true 0.
            ends[1] = np.maximum(value, 0) + reach[1]
        return float(ends[0]), float(ends[1])

    def _as_if_unseen(self, metric: str, level: float) -> tuple[float, float]:
        rows = Tested(self.sample.y, self.yardstick.typical, groups=self.sample.groups)
        return rows.interval(get(metric), level)

    @property
    def _units(self) -> int:
        return count_units(len(self.sample), self.sample.groups)

    def _reach(self, level: float) -> Array:
        units = self._units
        return (
            special.stdtrit(units - 1, (1 + level) / 2) * np.sqrt(units / (units - 1)) * self.spread
        )

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for each measure, with its 95% interval."""
        names = list(self.yardstick.names)
        columns = self._columns(slice(len(names)))
        lower, upper = zip(*map(self.interval, names), strict=True)
        return pd.DataFrame(columns | {"lower": lower, "upper": upper}, names)

    def _columns(self, part: slice) -> dict[str, Array]:
        if self.apparent is None:
            return {"estimate": self.estimate[part]}
        return {"apparent": self.apparent[part], "corrected": self.estimate[part]}

    @cached_property
    def curve(self) -> pd.DataFrame:
        """The mean outcome at each prediction, with a 95% band that holds point by point."""
        part = slice(len(self.yardstick.names), None)
        gap, reach, grid = self.estimate[part], self._reach(0.95)[part], self.yardstick.grid
        gaps = pd.DataFrame(self._columns(part) | {"lower": gap - reach, "upper": gap + reach})
        curve = gaps.add(grid, axis=0).set_axis(pd.Index(grid, name="predicted"))
        return curve if self.sample.classes is None else curve.clip(0, 1)

    @cached_property
    def instability(self) -> pd.DataFrame:
        """Each row's prediction, the middle 95% of its refits', and their mean distance from it."""
        if self.refits is None:
            raise InputError("Instability comes from refitting. Validate the model, not its fit.")
        predicted, ordered = self.yardstick.typical, np.sort(self.refits.T)
        lower, upper = np.quantile(ordered, [0.025, 0.975], axis=1, overwrite_input=True)
        columns = {"predicted": predicted, "lower": predicted + lower, "upper": predicted + upper}
        return pd.DataFrame(columns | {"mean_change": self._mean_change}, self.sample.index)

    @cached_property
    def _mean_change(self) -> Array:
        assert self.refits is not None
        return np.abs(self.refits).mean(axis=0, dtype=float)

    def parts(self) -> list[Part]:
        parts: list[Part] = [self.title, self.table, self.explanation]
        if self.refits is not None:
            change = self._mean_change.mean()
            is_risk = "brier" in self.yardstick.names
            amount = f"{100 * change:.1f} percentage points" if is_risk else f"{change:.3g}"
            parts.append(f"A refit to resampled rows moves a prediction by {amount} on average.")
        return parts + list(self.cautions)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the calibration curve with its band, against the diagonal of perfect calibration."""
        from coursekit.plots.usefulness import calibration

        if not len(self.yardstick.grid):
            raise InputError("A calibration curve needs probabilities or numbers that vary.")
        return calibration(self.curve, self.yardstick.typical, ax)

    def plot_instability(self, ax: "Axes | None" = None) -> "Axes":
        """Draw each row's prediction against those that the refits give it.

        Parameters
        ----------
        $ax

        Returns
        -------
        $Axes
        """
        from coursekit.plots.usefulness import instability

        return instability(self.instability, ax)
