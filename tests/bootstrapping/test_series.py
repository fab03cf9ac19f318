import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import coursekit as ck
from coursekit.bootstrapping import series


def ar(rho, n, seed=1):
    return ck.simulate.Series(rho).sample(n, seed)["y"].to_numpy()


@pytest.mark.parametrize(
    ("rho", "n", "length"),
    [(0.0, 50, 1.2137), (0.6, 200, 4.8894), (0.9, 1000, 49.4518), (-0.5, 300, 19.2748)],
)
def test_the_block_length_is_that_of_arch(rho, n, length):
    """The lengths are from arch 9.0's optimal_block_length, for circular blocks."""
    assert series.block_length(ar(rho, n)) == pytest.approx(length, abs=1e-4)
    assert ck.bootstrap(np.mean, ar(rho, n), 2, resample="block").block_length == np.ceil(length)


def test_a_resample_is_made_of_runs_that_wrap_round():
    rows = ck.bootstrap(lambda x: x, np.arange(10), 500, resample="block", block_length=4, rng=1)
    steps = np.diff(rows.replicates, axis=1) % 10
    assert (np.delete(steps, [3, 7], axis=1) == 1).all()
    assert (steps[:, [3, 7]] != 1).mean() > 0.8
    assert_allclose(np.bincount(rows.values.astype(int).ravel()), 500, rtol=0.15)


def test_the_variance_of_a_mean_is_bartletts_estimate():
    x, lags = ar(0.6, 200), np.arange(-9, 10)
    circular = [np.mean((x - x.mean()) * np.roll(x - x.mean(), lag)) for lag in lags]
    result = ck.bootstrap(np.mean, x, 40_000, resample="block", block_length=10, rng=1)
    assert result.standard_error**2 == pytest.approx((1 - abs(lags) / 10) @ circular / 200, 0.02)


@pytest.mark.parametrize(("rho", "n"), [(0.0, 20_000), (0.95, 20_000), (0.8, 2500)])
def test_a_long_series_gets_the_width_that_theory_gives(rho, n):
    low, high = ck.bootstrap(np.mean, ar(rho, n), 999, resample="block", rng=1).interval()
    assert high - low == pytest.approx(2 * 1.96 * np.sqrt((1 + rho) / (1 - rho) / n), rel=0.2)


def test_a_random_walk_is_called_too_short():
    result = ck.bootstrap(np.mean, ar(0, 200).cumsum(), 199, resample="block", rng=1)
    with pytest.warns(ck.StatisticalWarning, match="too short for its memory"):
        result.interval()


def test_a_studentized_interval_is_not_made_from_errors_that_ignore_order():
    result = ck.bootstrap(np.mean, ar(0.6, 100), 199, resample="block", rng=1)
    with pytest.warns(ck.StatisticalWarning, match="ignore the order"):
        assert result.interval(method="studentized").method == "percentile"


def test_blocks_need_the_rows_in_the_order_of_their_dates():
    days = pd.Series(np.random.default_rng(0).normal(size=40), pd.date_range("2020", periods=40))
    assert ck.bootstrap(np.mean, days[::-1], 20, resample="block").block_length
    with pytest.raises(ck.InputError, match="Sort the rows"):
        ck.bootstrap(np.mean, days.sort_values(), 20, resample="block")
