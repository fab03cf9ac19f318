import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.stats import binomtest

import coursekit as ck
from coursekit import diagnostics as dx

P = np.repeat([0.2, 0.4, 0.6, 0.8], 10)
Y = np.tile(np.arange(10), 4) < np.repeat([2, 4, 6, 8], 10)


@pytest.mark.parametrize("seed", range(5))
def test_ties_stay_together_in_any_order_and_despite_rounding(seed):
    rng = np.random.default_rng(seed)
    order = rng.permutation(40)
    y, p = Y[order], P[order] * (1 + 2e-16 * rng.integers(-2, 3, 40))
    test = dx.hosmer_lemeshow(y, p)
    assert (test.statistic, test.df) == (pytest.approx(0, abs=1e-20), 2)
    result = ck.calibration(y, p)
    assert result.table.rows.tolist() == [10] * 4
    assert_allclose(result.curve.observed, result.curve.predicted)
    assert_allclose(dx.binned_residuals(y, p).table.residual, 0, atol=1e-12)


@pytest.mark.parametrize("n", [11, 21, 100, 189])
def test_groups_are_the_deciles(n):
    p = np.random.default_rng(n).random(n)
    expected = pd.qcut(p, 10).value_counts().tolist()
    assert ck.calibration(p > 0.5, p).table.rows.tolist() == expected


def test_intervals_are_exact_binomial_ones():
    table = ck.calibration([0] * 10 + [1] * 10 + [*Y[20:]], P, level=0.9).table
    for row in table.itertuples():
        assert_allclose((row.lower, row.upper), binomtest(row.events, row.rows).proportion_ci(0.9))


def test_probabilities_of_zero_and_one():
    p = np.repeat([0, 0.5, 1], 4)
    assert dx.hosmer_lemeshow([0] * 6 + [1] * 6, p).pvalue == 1
    assert dx.hosmer_lemeshow([1] + [0] * 5 + [1] * 6, p).pvalue == 0


def test_the_gap_expected_by_chance():
    rng = np.random.default_rng(0)
    p = rng.uniform(0.1, 0.9, 1000)
    results = [ck.calibration(rng.binomial(1, p), p) for _ in range(100)]
    assert np.mean([r.mean_gap for r in results]) == pytest.approx(results[0].chance_gap, rel=0.08)


def test_bins_of_a_predictor_expose_a_missed_curve():
    x = pd.Series(np.linspace(-1, 1, 2000), name="dose")
    y = np.random.default_rng(0).binomial(1, x**2)
    bins = dx.binned_residuals(y, np.full(2000, y.mean()), by=x)
    assert bins.table.outside.mean() > 0.6
    assert bins.against == "dose"


@pytest.mark.parametrize("check", [ck.calibration, dx.hosmer_lemeshow, dx.binned_residuals])
def test_labels_with_an_event_give_what_zeros_and_ones_give(check):
    p = np.linspace(0.05, 0.95, 60)
    y = np.random.default_rng(1).random(60) < p
    labelled = check(np.where(y, "fraud", "good"), p, bins=4, event="fraud")
    assert labelled.table.equals(check(y, p, bins=4).table)
