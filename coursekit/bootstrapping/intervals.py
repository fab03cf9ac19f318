"""The bootstrap intervals. The first five are those of Davison and Hinkley (1997) and R's boot.ci.

Each takes the estimate, its replicates and the two tail probabilities, such as (0.025, 0.975).
"""

import numpy as np
from scipy.special import ndtr, ndtri, stdtrit

Array = np.ndarray

# No end lies farther out than this share of its tail, since there it would depend on the seed.
FARTHEST = 1 / 25


class Undefined(Exception):
    """This interval does not exist for these replicates. The message says why."""


def quantiles(replicates: Array, tails: Array) -> Array:
    """The (B + 1)α-th smallest of B replicates, interpolated on the normal scale."""
    ordered, B = np.sort(replicates), len(replicates)
    rank = np.clip(np.round((B + 1) * tails, 8), 1, B)
    below, above = np.floor(rank).astype(int), np.ceil(rank).astype(int)
    low, high = ordered[below - 1], ordered[above - 1]
    z, z_low, z_high = ndtri(np.array([rank, below, above]) / (B + 1))
    with np.errstate(invalid="ignore"):
        between = low + (z - z_low) / (z_high - z_low) * (high - low)
    return np.where((low == high) | np.isinf(low), low, between)


def normal(estimate: float, replicates: Array, tails: Array) -> Array:
    """estimate − bias ± z × standard error."""
    if np.isinf(replicates).any():
        raise Undefined("some replicates are infinite")
    return 2 * estimate - replicates.mean() + ndtri(tails) * replicates.std(ddof=1)


def percentile(estimate: float, replicates: Array, tails: Array) -> Array:
    """The quantiles of the replicates."""
    return quantiles(replicates, tails)


def basic(estimate: float, replicates: Array, tails: Array) -> Array:
    """The percentile interval, reflected about the estimate."""
    return 2 * estimate - quantiles(replicates, tails[::-1])


def studentized(
    estimate: float, replicates: Array, tails: Array, se: float, errors: Array
) -> Array:
    """estimate − se × quantiles of t* = (replicate − estimate) / its own standard error."""
    errors = np.where(errors < 1e-9 * se, 0, errors)  # a perfect fit leaves only rounding
    with np.errstate(all="ignore"):
        t = np.where(replicates == estimate, 0, (replicates - estimate) / errors)
        limits = estimate - se * quantiles(t, tails[::-1])
    if np.isnan(t).any() or not np.isfinite(limits).all():
        raise Undefined("some resamples have a standard error that is 0 or does not exist")
    return limits


def bca(estimate: float, replicates: Array, tails: Array, acceleration: float) -> Array:
    """The quantiles at Φ(z₀ + (z₀ + z) / (1 − a(z₀ + z))), for bias z₀ and acceleration a."""
    if np.isnan(acceleration):
        raise Undefined(
            "the jackknife gives no acceleration: its estimates are all equal, or one is missing"
        )
    z0 = bias_correction(estimate, replicates)
    if (acceleration * (z0 + ndtri(tails)) >= 1).any():
        raise Undefined("the acceleration is too large for this level")
    return quantiles(replicates, bca_levels(ndtri(tails), z0, acceleration))


def expanded(
    replicates: Array, tails: Array, z0: float, acceleration: float, df: float, shortfall: float
) -> Array:
    """BCa with shortfall × Student's t in place of the normal quantile z.

    BCa treats the spread of the replicates as if it were known, which is the mistake that Student
    mended. Hesterberg (2015) expands the percentile interval in this way, with df = n − 1.
    """
    plain = bca_levels(ndtri(tails), z0, acceleration)
    wider = bca_levels(shortfall * stdtrit(df, tails), z0, acceleration)
    edge = FARTHEST * tails[0]
    return quantiles(replicates, wider.clip(min(edge, plain[0]), max(1 - edge, plain[1])))


def stretched(estimate: float, limits: Array, tails: Array, df: float, shortfall: float) -> Array:
    """Limits moved out from the estimate by shortfall × t / z, if need be past every replicate."""
    return estimate + (limits - estimate) * shortfall * stdtrit(df, tails) / ndtri(tails)


def wilson(share: float, n: int, tails: Array) -> Array:
    """The proportions p that lie within z √(p (1 − p) / n) of the share seen (Wilson 1927)."""
    z = ndtri(tails)
    ends = share + z**2 / (2 * n) + z * np.sqrt(share * (1 - share) / n + (z / (2 * n)) ** 2)
    return (ends / (1 + z**2 / n)).clip([0, share], [share, 1]).round(15)


def bca_levels(z: Array, z0: float, acceleration: float) -> Array:
    return ndtr(z0 + (z0 + z) / np.maximum(1 - acceleration * (z0 + z), 1e-12))


def bias_correction(estimate: float, replicates: Array) -> float:
    """z₀, for which Φ(z₀) is the share of the replicates that lie below the estimate."""
    # A tie counts half. It is judged with an allowance, so that rounding cannot break it.
    finite = replicates[np.isfinite(replicates)]
    allowance = 1e-10 * np.ptp(finite) if len(finite) else 0
    below = (
        (replicates < estimate - allowance).mean() + (replicates <= estimate + allowance).mean()
    ) / 2
    if not 0 < below < 1:
        raise Undefined("every replicate lies on one side of the estimate")
    return float(ndtri(below))
