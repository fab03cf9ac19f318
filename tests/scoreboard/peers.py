"""Bootstrap intervals of a statistic of one or more columns: ours, SciPy's and arch's.

The statistic takes the columns and an `axis`, and a sample is a tuple of columns.
"""

from scipy import stats

import coursekit as ck
from tests.scoreboard.case import RESAMPLES


def ours(statistic, **options):
    def interval(columns, seed):
        data = columns[0] if len(columns) == 1 else columns
        return ck.bootstrap(statistic, data, RESAMPLES, rng=seed, **options).interval()

    return interval


def scipy_bca(statistic):
    """SciPy's default."""

    def interval(columns, seed):
        found = stats.bootstrap(columns, statistic, n_resamples=RESAMPLES, paired=True, rng=seed)
        return found.confidence_interval

    return interval


def arch_blocks(statistic):
    """Circular blocks of the length that arch advises, and its percentile interval."""

    def interval(columns, seed):
        from arch.bootstrap import CircularBlockBootstrap, optimal_block_length

        length = max(round(optimal_block_length(columns[-1])["circular"].iloc[0]), 1)
        blocks = CircularBlockBootstrap(length, *columns, seed=seed)
        return blocks.conf_int(statistic, 399, method="percentile")[:, 0]

    return interval


def slope(x, y, axis=-1):
    x = x - x.mean(axis, keepdims=True)
    return (x * y).sum(axis) / (x * x).sum(axis)
