"""The ways to the spread of a prediction. Each returns the columns of the table, by name."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
from scipy import special

from coursekit.columns import Column
from coursekit.errors import InputError
from coursekit.metrics.limits import few_groups
from coursekit.models import Fitted, FittedOLS, Sample
from coursekit.models.glm import FittedGLM
from coursekit.models.linear import FittedLinear
from coursekit.models.sample import Rows
from coursekit.prediction.noise import Columns, Residuals
from coursekit.prediction.plus import plus_share, reached
from coursekit.prediction.spread import Spread
from coursekit.refit.refits import Refits, Tally
from coursekit.splitters.batches import Array
from coursekit.splitters.splitter import count_units


@dataclass(eq=False)
class Question:
    """What every method is asked: how far to trust these predictions at these new rows."""

    sample: Sample
    new: Rows
    prediction: Array
    level: float
    clues: dict[str, Column] | None  # what the spread may follow, or None if it is constant
    is_count: bool
    follows: tuple[str, ...] = field(default=(), init=False)  # what it was found to follow

    def spread(self, noise: Residuals) -> Spread:
        if self.clues is None:
            ones = np.ones(len(self.new))
            return Spread(np.ones(len(noise.rows)), ones, 0 * ones)
        spread = noise.spread(self.sample, self.clues, self.prediction, self.is_count)
        self.follows = spread.follows
        return spread

    def new_observation(self, noise: Residuals, mean_sd: Array, normal: bool = False) -> Columns:
        spread = self.spread(noise)
        return noise.around(self.sample, self.prediction, mean_sd, spread, self.level, normal)

    def mean(self, sd: Array, df: int) -> Columns:
        """A t interval for the mean."""
        reach = special.stdtrit(df, (1 + self.level) / 2) * sd
        lower, upper = self.prediction - reach, self.prediction + reach
        return {"mean_sd": sd, "mean_lower": lower, "mean_upper": upper}


def normal(fitted: object, asked: Question) -> Columns:
    """The textbook formula. For a probability or a count, the interval is made for Xβ."""
    if not isinstance(fitted, FittedLinear):
        raise InputError(
            "Only OLS, Logit and Poisson have a normal formula. Use method='bootstrap'."
        )
    if fitted.separated:
        raise InputError(fitted.cautions[-1])
    if isinstance(fitted, FittedOLS) and asked.clues is not None:
        return robust(fitted, asked, normal=True)
    X = fitted.matrix(asked.new)
    centre = X @ fitted.beta + fitted.design.offset(asked.new)
    sd, reach = fitted.errors_at(X, asked.level)
    mean = {"mean_lower": fitted.mean(centre - reach), "mean_upper": fitted.mean(centre + reach)}
    if isinstance(fitted, FittedGLM):
        slope = fitted.likelihood.variances(fitted.mean(centre), 1)
        return mean | {"mean_sd": slope * sd}  # the delta method
    new_sd, t = np.hypot(sd, fitted.sigma), fitted.critical_value(asked.level)
    return mean | {
        "mean_sd": sd,
        "new_sd": new_sd,
        "lower": centre - t * new_sd,
        "upper": centre + t * new_sd,
    }


def robust(fitted: object, asked: Question, normal: bool = False) -> Columns:
    """Least squares with no refit, and without assuming that the noise is even or normal."""
    if not isinstance(fitted, FittedOLS):
        raise InputError("Only OLS has the robust formula. Use method='auto'.")
    if fitted.df_resid < 1:
        raise InputError("The model fits every row exactly, so the noise is unknown. Add rows.")
    e, left = fitted.residuals.to_numpy(), 1 - fitted.leverage
    rows = np.flatnonzero(left > 1e-8)  # A row that is fitted exactly says nothing of its noise.
    misses = np.full(len(e), fitted.sigma)
    misses[rows] = e[rows] / left[rows]
    # Leaving out a row moves the fit by its coordinates times its miss: the jackknife, or HC3.
    moves = (fitted.X[:, fitted.kept] @ fitted.R_inv) * misses[:, None]
    at = fitted.matrix(asked.new)[:, fitted.kept] @ fitted.R_inv
    mean_sd = np.sqrt(np.maximum(np.vecdot(at @ (moves.T @ moves), at), 0))
    noise = Residuals(rows, e[rows] / np.sqrt(left[rows]))  # These have the variance of the noise.
    return asked.mean(mean_sd, fitted.df_resid) | asked.new_observation(noise, mean_sd, normal)


def bootstrap(refits: Iterable[Refits], asked: Question, tally: Tally) -> Columns:
    """Refits show how the fitted mean varies; out-of-bag residuals show the noise around it."""
    sample, level = asked.sample, asked.level
    is_regression, tails = sample.classes is None, [(1 - level) / 2, (1 + level) / 2]
    parts, total, times_out = [], np.zeros(len(sample)), np.zeros(len(sample))
    for some in tally.counting(refits):
        parts.append(some.predictions[~np.isnan(some.predictions[:, 0])])
        if is_regression:
            answered = ~np.isnan(some.held_out)
            rows = some.splits.held_out[0][answered]
            total += np.bincount(rows, some.held_out[answered], len(sample))
            times_out += np.bincount(rows, minlength=len(sample))
    tally.require_some()
    replicates = np.concatenate(parts)
    if len(replicates) < 2 or (is_regression and not times_out.any()):
        raise InputError("Too few resamples could be used. Ask for more.")

    mean_sd = replicates.std(axis=0, ddof=1)
    ends = wider_tails(tails, sample, level) if asked.clues is not None else tails
    low, high = np.quantile(replicates, ends, axis=0, method="weibull")
    columns = {"mean_sd": mean_sd, "mean_lower": low, "mean_upper": high}
    if not is_regression:
        return columns
    # Averaging a row's out-of-bag predictions takes out most of the refits' own variation, which
    # the replicates put back. What is left makes σ² a little high: by about p/n for least squares.
    seen = np.flatnonzero(times_out)
    residuals = sample.y[seen] - total[seen] / times_out[seen]
    if asked.clues is not None:
        return columns | asked.new_observation(Residuals(seen, residuals), mean_sd)
    # Evenly spaced order statistics represent the residuals better than a random draw would.
    spaced = np.quantile(
        residuals, (np.arange(len(replicates)) + 0.5) / len(replicates), method="inverted_cdf"
    )
    noise = np.random.default_rng([sample.seed or 0, 1]).permutation(spaced)
    misses = noise[:, None] - (replicates - replicates.mean(axis=0))
    low, high = asked.prediction + np.quantile(misses, tails, axis=0, method="weibull")
    return columns | {
        "new_sd": np.sqrt(mean_sd**2 + np.mean(residuals**2)),
        "lower": low,
        "upper": high,
    }


def wider_tails(tails: list[float], sample: Sample, level: float) -> Array:
    """Percentiles moved out as far as a t interval would, for a few dozen rows or groups."""
    count = max(count_units(len(sample), sample.groups), 2)
    stretch = np.sqrt(few_groups(count, level) * count / (count - 1))
    return special.ndtr(stretch * special.ndtri(tails))


def plus(full: Fitted, refits: Iterable[Refits], asked: Question) -> Columns:
    """Jackknife+ and CV+: order statistics of (a refit's prediction ± its held-out residual)."""
    parts = ((*some.splits.held_out, some.held_out, some.predictions) for some in refits)
    rows, sizes, held_out, predictions = map(np.concatenate, zip(*parts, strict=True))
    k, residuals, groups = len(sizes), full.sample.y[rows] - held_out, full.sample.groups
    spread = asked.spread(Residuals(rows, residuals))
    misses, scale = np.abs(residuals) / spread.at_rows, spread.at_new
    # Where rows come in groups, it is groups that are exchangeable, so each group counts as one.
    weights = None if groups is None else 1 / np.bincount(groups)[groups[rows]]
    share = plus_share(full.sample, asked.level)
    mean_sd = np.sqrt((k - 1) * predictions.var(axis=0))  # the jackknife standard error
    # Held-out residuals hold the fit's variance as well as the noise. Least squares can part the
    # two, and so let the first vary with x; for any other model it is an average over x.
    new_sd = scale * np.sqrt(np.mean(misses**2))
    if isinstance(full, FittedOLS):
        new_sd = np.hypot(mean_sd, new_sd * full.sigma / (np.sqrt(np.mean(residuals**2)) or 1))
    return asked.mean(mean_sd, k - 1) | {
        "new_sd": new_sd,
        "lower": -scale * reached(-predictions / scale, misses, sizes, weights, share),
        "upper": scale * reached(predictions / scale, misses, sizes, weights, share),
    }
