"""Four ways to the spread of a prediction. Each returns the columns of the table, by name."""

from collections.abc import Iterable
from functools import partial

import numpy as np
from scipy import special

from coursekit.errors import InputError
from coursekit.models import Fitted, FittedOLS, Sample
from coursekit.models.linear import FittedLinear
from coursekit.models.sample import Rows
from coursekit.refit.refits import Refits, Tally
from coursekit.splitters.batches import Array
from coursekit.splitters.splitter import count_units

Columns = dict[str, Array]


def normal(fitted: object, new: Rows, level: float) -> Columns:
    """The textbook formula. For a probability, the interval is made on the log-odds scale."""
    if not isinstance(fitted, FittedLinear):
        raise InputError("Only OLS and Logit have a normal formula. Use method='bootstrap'.")
    if fitted.separated:
        raise InputError(fitted.cautions[-1])
    X, t = fitted.matrix(new), fitted.critical_value(level)
    centre, sd = X @ fitted.beta, fitted.sigma * np.sqrt(fitted.unit_variance(X))
    mean = {"mean_lower": fitted.mean(centre - t * sd), "mean_upper": fitted.mean(centre + t * sd)}
    if not isinstance(fitted, FittedOLS):
        p = fitted.mean(centre)
        return mean | {"mean_sd": p * (1 - p) * sd}  # the delta method
    new_sd = np.hypot(sd, fitted.sigma)
    return mean | {
        "mean_sd": sd,
        "new_sd": new_sd,
        "lower": centre - t * new_sd,
        "upper": centre + t * new_sd,
    }


def bootstrap(
    sample: Sample, refits: Iterable[Refits], prediction: Array, level: float, tally: Tally
) -> Columns:
    """Refits show how the fitted mean varies; out-of-bag residuals show the noise around it."""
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
    low, high = np.quantile(replicates, tails, axis=0, method="weibull")
    columns = {"mean_sd": mean_sd, "mean_lower": low, "mean_upper": high}
    if not is_regression:
        return columns
    # Averaging a row's out-of-bag predictions takes out most of the refits' own variation, which
    # the replicates put back. What is left makes σ² a little high: by about p/n for least squares.
    seen = times_out > 0
    residuals = sample.y[seen] - total[seen] / times_out[seen]
    # Evenly spaced order statistics represent the residuals better than a random draw would.
    spaced = np.quantile(
        residuals, (np.arange(len(replicates)) + 0.5) / len(replicates), method="inverted_cdf"
    )
    noise = np.random.default_rng([sample.seed or 0, 1]).permutation(spaced)
    misses = noise[:, None] - (replicates - replicates.mean(axis=0))
    low, high = prediction + np.quantile(misses, tails, axis=0, method="weibull")
    return columns | {
        "new_sd": np.sqrt(mean_sd**2 + np.mean(residuals**2)),
        "lower": low,
        "upper": high,
    }


def plus(full: Fitted, refits: Iterable[Refits], prediction: Array, level: float) -> Columns:
    """Jackknife+ and CV+: order statistics of (a refit's prediction ± its held-out residual)."""
    parts = ((*some.splits.held_out, some.held_out, some.predictions) for some in refits)
    rows, sizes, held_out, predictions = map(np.concatenate, zip(*parts, strict=True))
    k, residuals = len(sizes), np.abs(full.sample.y[rows] - held_out)
    by_row, groups = predictions.T.repeat(sizes, axis=1), full.sample.groups
    # Where rows come in groups, it is groups that are exchangeable, so each group counts as one.
    weights = None if groups is None else 1 / np.bincount(groups)[groups[rows]]
    share = plus_quantile(full.sample, level)
    reached = partial(np.quantile, q=share, axis=1, method="inverted_cdf", weights=weights)
    mean_sd = np.sqrt((k - 1) * predictions.var(axis=0))  # the jackknife standard error
    # Held-out residuals hold the fit's variance as well as the noise. Least squares can part the
    # two, and so let the first vary with x; for any other model it is an average over x.
    new_sd = np.full(len(prediction), np.sqrt(np.mean(residuals**2)))
    if isinstance(full, FittedOLS):
        new_sd = np.hypot(mean_sd, full.sigma)
    reach = special.stdtrit(k - 1, (1 + level) / 2) * mean_sd
    return {
        "mean_sd": mean_sd,
        "mean_lower": prediction - reach,
        "mean_upper": prediction + reach,
        "new_sd": new_sd,
        "lower": -reached(residuals - by_row),
        "upper": reached(residuals + by_row),
    }


def plus_quantile(sample: Sample, level: float) -> float:
    """The quantile that gives the ⌈level (n + 1)⌉-th smallest of n rows or groups."""
    n = count_units(len(sample), sample.groups)
    share = level * (n + 1) / n - 1e-12  # so that rounding cannot push it on to the next rank
    if share > 1:
        needed = int(np.ceil(round(level / (1 - level), 8)))
        kind = "rows" if sample.groups is None else "groups"
        raise InputError(
            f"A {100 * level:g}% interval by this method needs at least {needed:,} {kind}, and "
            f"there are {n:,}. Lower the level."
        )
    return share
