"""What a validation report measures, for many sets of predictions and row weights at once."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from coursekit.metrics.calibration_line import log_odds, logistic_line, straight_line
from coursekit.metrics.metric import Array, ratio

BINS = 200  # of predictions, so fine that smoothing them is like smoothing the rows
POINTS = 50  # along a calibration curve
SPAN = 2 / 3  # the share of the rows that bear on each point, as in R's lowess


@dataclass(frozen=True, eq=False)
class Yardstick:
    """The outcomes, and the scale on which to judge predictions of them."""

    y: Array
    names: tuple[str, ...]  # of the measures
    bound: float | None  # the log-odds that stand for certainty; None for a numeric response
    typical: Array  # the predictions that set the range of the calibration curve

    def linear(self, predicted: Array) -> Array:
        """Predictions on the scale of the calibration line."""
        return predicted if self.bound is None else log_odds(predicted, self.bound)

    @cached_property
    def grid(self) -> Array:
        """Where the calibration curve is worked out: all but the outermost predictions."""
        if "calibration_slope" not in self.names or np.ptp(self.typical) == 0:
            return np.empty(0)
        low, high = np.quantile(self.typical, [0.01, 0.99])
        return np.linspace(low, high, POINTS)

    @cached_property
    def edges(self) -> Array:
        low, high = self.linear(np.quantile(self.typical, [0.001, 0.999]))
        margin = (high - low) / 4 or 1
        return np.linspace(low - margin, high + margin, BINS + 1)

    @cached_property
    def windows(self) -> tuple[Array, Array]:
        """How far each bin (across) is from each point of the curve (down), and its weight."""
        middles = (self.edges[:-1] + self.edges[1:]) / 2
        middles = middles if self.bound is None else special.expit(middles)
        some = np.sort(self.typical)[:: len(self.typical) // 2000 + 1]
        reach = np.quantile(np.abs(some - self.grid[:, None]), SPAN, axis=1, keepdims=True)
        distance = (middles - self.grid[:, None]) / np.maximum(reach, np.ptp(some) / 20)
        return distance, (1 - np.minimum(np.abs(distance), 1) ** 3) ** 3


@dataclass(frozen=True, eq=False)
class Judged:
    """One or more sets of predictions (down) for the yardstick's rows (across)."""

    yardstick: Yardstick
    predicted: Array

    def measure(self, weights: Array) -> Array:
        """For each row of weights: the measures, then the calibration curve's gaps."""
        y, names, total = self.yardstick.y, self.yardstick.names, weights.sum(axis=1)
        mse = ratio(np.vecdot(weights, self.squared_errors), total)
        if "auc" in names:
            found = {"auc": self.auc(weights), "brier": mse}
        else:
            centred = y - y.mean()
            variance = ratio(weights @ centred**2, total) - ratio(weights @ centred, total) ** 2
            found = {"r2": 1 - ratio(mse, variance), "rmse": np.sqrt(mse)}
        if "calibration_slope" in names:
            line = straight_line if self.yardstick.bound is None else logistic_line
            intercept, slope = line(y, self.linear, weights)
            found |= {"calibration_slope": slope, "calibration_intercept": intercept}
        if "calibration_in_the_large" in names:
            found["calibration_in_the_large"] = (
                ratio(np.vecdot(weights, self.errors), total)
                if self.yardstick.bound is None
                else logistic_line(y, self.linear, weights, slope=False)[0]
            )
        return np.column_stack([*(found[name] for name in names), self.gaps(weights)])

    @cached_property
    def errors(self) -> Array:
        return self.yardstick.y - self.predicted

    @cached_property
    def squared_errors(self) -> Array:
        return self.errors**2

    @cached_property
    def linear(self) -> Array:
        return self.yardstick.linear(self.predicted)

    @cached_property
    def slots(self) -> Array:
        """Twice each prediction's rank, plus 1 for an event. Rounding does not break a tie."""
        order = self.predicted.argsort(axis=1)
        order += order.shape[1] * np.arange(len(order))[:, None]
        ordered, ranks = self.predicted.take(order), np.zeros_like(order)
        np.cumsum(ordered[:, 1:] > ordered[:, :-1] * (1 + 1e-14), axis=1, out=ranks[:, 1:])
        slots = np.empty(order.size, dtype=int)
        slots[order] = 2 * ranks
        return slots.reshape(order.shape) + self.yardstick.y.astype(int)

    def auc(self, weights: Array) -> Array:
        totals = _totals(self.slots, weights, 2 * weights.shape[1])
        others, events = totals[:, ::2], totals[:, 1::2]
        below = others.cumsum(axis=1)
        beaten = np.vecdot(events, below) - np.vecdot(events, others) / 2
        return ratio(beaten, below[:, -1] * (weights @ self.yardstick.y))

    @cached_property
    def bins(self) -> Array:
        edges = self.yardstick.edges
        return ((self.linear - edges[0]) / (edges[1] - edges[0])).clip(0, BINS - 1).astype(int)

    def gaps(self, weights: Array) -> Array:
        """Observed less predicted along the curve, by a straight line through the nearby rows."""
        if not len(self.yardstick.grid):
            return np.empty((len(weights), 0))
        rows, errors = (_totals(self.bins, w, BINS) for w in (weights, weights * self.errors))
        distance, nearness = self.yardstick.windows
        n, x, xx = (rows @ (nearness * distance**power).T for power in range(3))
        e, xe = (errors @ (nearness * distance**power).T for power in range(2))
        xx += 1e-4 * n  # where the predictions nearby are all alike, the line is level
        return ratio(xx * e - x * xe, n * xx - x**2)


def _totals(labels: Array, weights: Array, count: int) -> Array:
    """For each row of weights, the total weight of each label."""
    shifted = labels + count * np.arange(len(weights))[:, None]
    return np.bincount(shifted.ravel(), weights.ravel(), count * len(weights)).reshape(-1, count)
