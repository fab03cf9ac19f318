"""Four ways to the spread of a prediction. Each returns the columns of the table, by name."""

from functools import partial

import numpy as np
from scipy import special

from coursekit.bootstrapping.study import stacked
from coursekit.errors import InputError, NotEstimable
from coursekit.models import FittedOLS, Sample
from coursekit.models.linear import FittedLinear
from coursekit.models.sample import Rows
from coursekit.refit.engine import Refitter, Tally
from coursekit.refit.loop import Refits
from coursekit.splitters import Bootstrap
from coursekit.splitters.batches import Array, Batch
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
    refitter: Refitter, new: Rows, prediction: Array, level: float, n_resamples: int, tally: Tally
) -> Columns:
    """Refits show how the fitted mean varies; out-of-bag residuals show the noise around it."""
    sample, tails = refitter.sample, [(1 - level) / 2, (1 + level) / 2]
    is_regression = sample.classes is None

    def question(refits: Refits) -> tuple[Array, Array, Array]:
        rows, held_out = np.empty(0, dtype=int), np.empty(0)
        if is_regression:
            rows, held_out = refits.batch.held_out[0], refits.held_out()
        return refits.predictions(new), rows[~np.isnan(held_out)], held_out[~np.isnan(held_out)]

    parts, total, times_out = [], np.zeros(len(sample)), np.zeros(len(sample))
    batches = Bootstrap(n_resamples, sample.seed).batches(len(sample), None, sample.groups)
    for part, rows, held_out in refitter.map(question, batches, n_resamples, tally):
        parts.append(part[~np.isnan(part[:, 0])])
        total += np.bincount(rows, held_out, len(sample))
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


def plus(
    refitter: Refitter,
    new: Rows,
    prediction: Array,
    level: float,
    folds: list[Batch],
    tally: Tally,
) -> Columns:
    """Jackknife+ and CV+: order statistics of (a refit's prediction ± its held-out residual)."""
    share, weights = _plus_quantile(refitter.sample, level, folds)
    k, y = sum(map(len, folds)), refitter.sample.y

    def question(refits: Refits) -> tuple[Array, Array, Array]:
        rows, sizes = refits.batch.held_out
        return refits.predictions(new), y[rows] - refits.held_out(), sizes

    predictions, misses, sizes = zip(*refitter.map(question, folds, k, tally), strict=True)
    if tally.failures:
        fold = min(tally.failures)
        raise NotEstimable(f"In fold {fold + 1:,} of {k:,}: {tally.failures[fold]}")
    refits, residuals = stacked(predictions, k, len(new)), np.abs(np.concatenate(misses))
    by_row = refits.T.repeat(np.concatenate(sizes), axis=1)
    reached = partial(np.quantile, q=share, axis=1, method="inverted_cdf", weights=weights)
    mean_sd = np.sqrt((k - 1) * refits.var(axis=0))  # the jackknife standard error
    # Held-out residuals hold the fit's variance as well as the noise. Least squares can part the
    # two, and so let the first vary with x; for any other model it is an average over x.
    new_sd = np.full(len(new), np.sqrt(np.mean(residuals**2)))
    if isinstance(refitter.full, FittedOLS):
        new_sd = np.hypot(mean_sd, refitter.full.sigma)
    reach = special.stdtrit(k - 1, (1 + level) / 2) * mean_sd
    return {
        "mean_sd": mean_sd,
        "mean_lower": prediction - reach,
        "mean_upper": prediction + reach,
        "new_sd": new_sd,
        "lower": -reached(residuals - by_row),
        "upper": reached(residuals + by_row),
    }


def _plus_quantile(sample: Sample, level: float, folds: list[Batch]) -> tuple[float, Array | None]:
    """The quantile that gives the ⌈level (n + 1)⌉-th smallest, and each held-out row's weight.

    Where rows come in groups, it is groups that are exchangeable, so each group counts as one.
    """
    n, weights = count_units(len(sample), sample.groups), None
    if sample.groups is not None:
        group = sample.groups[np.concatenate([batch.held_out[0] for batch in folds])]
        weights = 1 / np.bincount(group)[group]
    share = level * (n + 1) / n - 1e-12  # so that rounding cannot push it on to the next rank
    if share > 1:
        needed = int(np.ceil(round(level / (1 - level), 8)))
        kind = "rows" if weights is None else "groups"
        raise InputError(
            f"A {100 * level:g}% interval by this method needs at least {needed:,} {kind}, and "
            f"there are {n:,}. Lower the level."
        )
    return share, weights
