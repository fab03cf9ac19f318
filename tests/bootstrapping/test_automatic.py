"""The default interval: which is chosen, how it is made, and what it costs."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.linear_model import LinearRegression
from sklearn.tree import DecisionTreeRegressor

import coursekit as ck

AUTO, BIRTHS = ck.datasets.load("auto"), ck.datasets.load("birthwt")
SKEWED = np.random.default_rng(0).lognormal(size=2000)
LINE = ck.OLS("mpg ~ weight")


@pytest.mark.parametrize(
    ("what", "data", "options", "method"),
    [
        (np.mean, SKEWED[:9], {}, "t"),
        (np.mean, SKEWED[:10], {}, "studentized"),
        (np.mean, SKEWED, {}, "expanded"),
        (np.mean, SKEWED[:50] > 1, {}, "wilson"),
        (np.mean, AUTO["cylinders"], {}, "expanded"),
        (np.mean, AUTO["mpg"], {"groups": AUTO["year"]}, "robust"),
        (np.mean, AUTO["mpg"], {"strata": AUTO["year"]}, "expanded"),
        (np.mean, AUTO["mpg"].to_numpy()[::3], {"resample": "block"}, "expanded"),
        (np.std, SKEWED[:300], {}, "expanded"),
        (LINE, AUTO[:20], {}, "expanded"),
        (LINE, AUTO[:19], {}, "robust"),
        (LINE, AUTO, {"groups": "year"}, "robust"),
        (LINE, AUTO, {"resample": "wild"}, "robust"),
        (LINE, AUTO, {"resample": "residual"}, "studentized"),
        (ck.Logit("low ~ lwt"), BIRTHS, {}, "robust"),
        (ck.Lasso("mpg ~ weight", penalty=1), AUTO[:30], {}, "expanded"),
    ],
)
def test_the_rule_is_followed_and_printed_whatever_the_engine(what, data, options, method):
    fast, plain = (
        ck.bootstrap(what, data, 60, rng=1, engine=e, **options) for e in ("auto", "refit")
    )
    interval = fast.interval()
    assert interval.method == method
    assert f"{interval.name}, chosen because {interval.reason}." in repr(fast)
    assert_allclose(fast.table[["low", "high"]], interval.table)
    assert_allclose(interval, plain.interval(), rtol=1e-7)


def test_the_formulas_are_those_of_scipy():
    x = SKEWED[:6]
    assert_allclose(
        ck.bootstrap(np.mean, x).interval(0.9), stats.ttest_1samp(x, 0).confidence_interval(0.9)
    )
    for events in 0, 7, 48:
        wilson = stats.binomtest(events, 48).proportion_ci(method="wilson")
        assert_allclose(ck.bootstrap(np.mean, np.arange(48) < events, 9).interval(), wilson)


def test_with_a_rare_level_the_interval_does_not_rest_on_the_resamples_that_have_it():
    data = pd.DataFrame({"y": SKEWED[:60], "kind": ["a"] * 57 + ["b"] * 2 + ["c"]})
    with pytest.warns(ck.StatisticalWarning, match="Skipped"):
        ends = ck.bootstrap(ck.OLS("y ~ kind"), data, 200, rng=1).interval().table
    fitted = ck.OLS("y ~ kind").fit(data)
    welch = np.hypot(stats.sem(SKEWED[:57]), stats.sem(SKEWED[57:59]))
    assert np.ptp(ends.loc["kind[T.b]"]) > 2 * 4 * welch  # two rows leave about one df
    assert_allclose(ends.loc["kind[T.c]"], fitted.table.loc["kind[T.c]", ["lower", "upper"]])


def test_the_expanded_interval_of_light_symmetric_data_is_students():
    x = np.linspace(-1, 1, 25)
    ours = ck.bootstrap(np.mean, x, 50_000, rng=1).interval(method="expanded")
    assert_allclose(ours, stats.ttest_1samp(x, 0).confidence_interval(), rtol=0.025)


def test_with_strata_it_is_welchs():
    x, first = np.r_[np.linspace(-3, 3, 12), np.linspace(-1, 1, 30)], np.arange(42) < 12
    data = pd.DataFrame({"x": x, "first": first}).to_numpy(float)
    result = ck.bootstrap(
        lambda d: d[d[:, 1] == 1, 0].mean() - d[d[:, 1] == 0, 0].mean(), data, strata=first, rng=1
    )
    welch = stats.ttest_ind(x[first], x[~first], equal_var=False)
    assert result.study.influences[0].degrees_of_freedom == pytest.approx(welch.df)
    assert_allclose(result.interval(), welch.confidence_interval(), rtol=0.06)


@pytest.mark.parametrize("order", [np.asarray, np.sort])
def test_a_long_table_costs_200_more_fits_and_gets_nearly_bca(order):
    calls = []
    result = ck.bootstrap(lambda x: calls.append(1) or x.std(), order(SKEWED), 999, rng=1)
    assert "It took 1,199 fits." in repr(result)
    interval = result.interval()
    assert len(calls) == 1 + result.n_fits  # and one for the estimate itself
    assert_allclose(interval, result.interval(method="bca"), atol=0.6 * result.standard_error)


@pytest.mark.parametrize(
    ("statistic", "x", "message"),
    [(np.max, SKEWED[:50], "only one side"), (np.median, [1] + [3] * 40 + [9], "no width")],
)
def test_an_interval_that_cannot_be_believed_says_so(statistic, x, message):
    result = ck.bootstrap(statistic, x, 999, rng=1)
    assert message in repr(result)
    with pytest.warns(ck.StatisticalWarning, match=message):
        result.interval()


def test_a_scikit_learn_model_has_its_coefficients_bootstrapped():
    result = ck.bootstrap(ck.Estimator(LinearRegression(), "mpg ~ weight"), AUTO[:40], rng=1)
    assert "It took 1,039 fits." in repr(result)
    assert_allclose(result.table, ck.bootstrap(LINE, AUTO[:40], 999, rng=1).table)
    with pytest.raises(ck.InputError, match="no coefficients"):
        ck.bootstrap(ck.Estimator(DecisionTreeRegressor(), "mpg ~ weight"), AUTO)


def test_a_rare_share_in_groups_has_an_interval_above_zero():
    events, groups = 1.0 * (np.arange(120) < 6), np.arange(120) // 6
    ours = ck.bootstrap(np.mean, events, 20, groups=groups, rng=1).interval()
    assert_allclose(ours, stats.binomtest(1, 20).proportion_ci())  # A group is worth one row.
