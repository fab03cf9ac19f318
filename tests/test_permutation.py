import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import coursekit as ck
from coursekit.permutation.shuffles import Shuffles

A, B = np.array([0.1, 0.2, 0.7, 0.4, 0.9, 1.3]), np.array([0.3, 0.1, 0.0, 0.6, 0.2])
BIRTHS = ck.datasets.load("birthwt")


def difference(a, b, axis):
    return a.mean(axis) - b.mean(axis)


def welch(a, b, axis):
    return stats.ttest_ind(a, b, axis=axis, equal_var=False).statistic


@pytest.mark.parametrize("alternative", ["two-sided", "greater", "less"])
@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("mean_difference", difference),
        ("welch_t", welch),
        (difference, difference),
        (lambda a, b: a.mean() - b.mean(), difference),
    ],
)
def test_an_exact_test_agrees_with_scipy(ours, theirs, alternative):
    expected = stats.permutation_test((A, B), theirs, alternative=alternative)
    found = ck.permutation_test(ours, (A, B), alternative=alternative)
    assert found.exact and found.interval() == (found.pvalue, found.pvalue)
    assert_allclose([found.statistic, found.pvalue], [expected.statistic, expected.pvalue])
    assert_allclose(np.sort(found.null), np.sort(expected.null_distribution), atol=1e-12)


def test_by_default_welchs_t_counts_either_sign():
    def size(a, b, axis):
        return np.abs(welch(a, b, axis))

    expected = stats.permutation_test((A, B), size, alternative="greater").pvalue
    assert ck.permutation_test("welch_t", (A, B)).pvalue == pytest.approx(expected)
    assert ck.permutation_test("welch_t", (B, A)).pvalue == pytest.approx(expected)


def test_a_correlation_and_three_samples_agree_with_scipy():
    pairs = A[:5], B
    expected = stats.pearsonr(*pairs, method=stats.PermutationMethod())
    assert ck.permutation_test("correlation", pairs).pvalue == pytest.approx(expected.pvalue)

    def spread(*samples):
        return np.var([sample.mean() for sample in samples])

    three = A[:3], A[3:], B[:2]
    expected = stats.permutation_test(three, spread, alternative="greater").pvalue
    assert ck.permutation_test(spread, three, alternative="greater").pvalue == pytest.approx(
        expected
    )


def test_shuffling_within_groups_agrees_with_coin(in_r):
    rng = np.random.default_rng(0)
    data = pd.DataFrame(
        {"block": rng.permutation(np.arange(16) // 4), "y": rng.integers(9, size=16)}
    )
    data["arm"] = np.where(data.groupby("block").cumcount() < 2, "a", "b")
    script = """coin::pvalue(coin::oneway_test(y ~ factor(arm) | factor(block), d,
        distribution='exact', alternative='greater'))[1]"""
    expected = in_r(script, data).iloc[0, 0]
    settings = {"response": "y", "shuffle": "arm", "groups": "block", "alternative": "greater"}
    exact = ck.permutation_test("mean_difference", data, **settings)
    assert len(exact.null) == 6**4 and exact.pvalue == pytest.approx(expected)
    drawn = ck.permutation_test("mean_difference", data, 1200, rng=1, **settings)
    assert not drawn.exact and drawn.interval(0.99)[0] < expected < drawn.interval(0.99)[1]


@pytest.mark.parametrize(
    ("labels", "groups"),
    [([0, 1, 0, 0, 1], None), ([0, 2, 1, 0], None), ([0, 1, 1, 0, 2], np.array([1, 0, 1, 0, 1]))],
)
def test_random_shuffles_give_each_arrangement_the_same_chance(labels, groups):
    (listed,) = Shuffles(np.array(labels), groups, 100, [0]).batches()
    drawn = [next(Shuffles(np.array(labels), groups, 9, [k]).batches()) for k in range(300)]
    seen, counts = np.unique(np.concatenate(drawn), axis=0, return_counts=True)
    assert np.array_equal(seen, np.unique(listed, axis=0)) and len(seen) == len(listed)
    assert stats.chisquare(counts).pvalue > 0.01


def test_a_label_of_whole_groups_moves_with_them():
    units = pd.DataFrame({"y": [*A, *B], "arm": ["a"] * 6 + ["b"] * 5, "ward": range(11)})
    rows = units.loc[units.index.repeat(4)]

    def gap(table):
        return table.y[table.arm == "a"].mean() - table.y[table.arm == "b"].mean()

    found = ck.permutation_test(gap, rows, shuffle="arm", groups="ward")
    assert found.pvalue == ck.permutation_test("mean_difference", (A, B)).pvalue
    assert "whole groups" in str(found)


@pytest.mark.parametrize(
    "metric", ["mse", "r2", ck.Metric("worst", function=lambda y, p: max(y - p))]
)
@pytest.mark.parametrize("groups", [None, "ftv"])
def test_the_least_squares_shortcut_gives_what_refitting_gives(metric, groups):
    model, settings = (
        ck.OLS("log(bwt) ~ ns(lwt, df=2) + race"),
        {"metric": metric, "groups": groups},
    )
    quick, plain = (
        ck.permutation_test(model, BIRTHS, 6, cv=3, rng=1, engine=engine, **settings)
        for engine in ("auto", "refit")
    )
    assert (quick.engine, plain.engine) == ("fixed design", "refit")
    assert_allclose(quick.null, plain.null)
    scores = ck.cross_validate(model, BIRTHS, 3, metric, rng=1, groups=groups).scores
    assert quick.statistic == pytest.approx(scores.iloc[0])


def test_a_custom_model_sees_the_shuffled_response():
    formula, gaps = "low ~ lwt + smoke", BIRTHS.assign(low=BIRTHS.low.where(BIRTHS.age > 16))
    with pytest.warns(ck.StatisticalWarning, match="Dropped"):
        direct, wrapped = (
            ck.permutation_test(model, gaps, 5, rng=1)
            for model in (ck.Logit(formula), ck.Custom(ck.Logit(formula).fit, "low"))
        )
    assert_allclose(direct.null, wrapped.null)
    assert direct.alternative == "less" and len(set(direct.null)) == 5


def test_p_values_are_uniform_when_the_groups_alone_matter():
    rng, pvalues = np.random.default_rng(0), {None: [], "site": []}
    for seed in range(60):
        site = np.arange(60) // 6
        data = pd.DataFrame(rng.normal(size=(60, 2)) + site[:, None], columns=["x", "y"])
        for groups, found in pvalues.items():
            settings = {"rng": seed, "groups": groups, "cv": 3}
            test = ck.permutation_test(ck.OLS("y ~ x"), data.assign(site=site), 99, **settings)
            found.append(test.pvalue)
    assert stats.kstest(pvalues["site"], "uniform").pvalue > 0.01
    assert max(pvalues[None]) == 0.01


def test_an_undefined_shuffle_counts_against_the_finding():
    def picky(a, b):
        return a.mean() if a.mean() > 0.3 else np.nan

    with pytest.warns(ck.StatisticalWarning, match="undefined for"):
        found = ck.permutation_test(picky, (A, B), alternative="greater")
    assert found.pvalue > np.isnan(found.null).mean() > 0


@pytest.mark.parametrize(
    ("arguments", "settings", "message"),
    [
        (("mean_diff", (A, B)), {}, "Did you mean 'mean_difference'"),
        (("mean_difference", (A, [1, np.nan])), {}, "none missing"),
        (("mean_difference", (A, B)), {"groups": "g"}, "groups= has no meaning"),
        (("mean_difference", BIRTHS), {}, "name the column to shuffle"),
        (("welch_t", BIRTHS), {"response": "bwt", "shuffle": "race"}, "two labels"),
        ((lambda a, b: a, (A, B)), {}, "one number"),
        ((ck.OLS("bwt ~ age").fit(BIRTHS), BIRTHS), {}, "fitted.model"),
        (("mean_difference", (A, B), 10**7), {}, "past the limit"),
    ],
)
def test_bad_input_is_refused(arguments, settings, message):
    with pytest.raises(ck.InputError, match=message):
        ck.permutation_test(*arguments, **settings)


def test_a_predictor_that_is_part_of_the_response_stays_in_its_row():
    model = ck.OLS("I(bwt - 10 * lwt) ~ lwt")
    quick, plain = (
        ck.permutation_test(model, BIRTHS, 19, rng=1, engine=engine) for engine in ("auto", "refit")
    )
    assert_allclose(quick.null, plain.null)


def test_a_test_of_scipys_gives_its_statistic():
    found = ck.permutation_test(stats.ttest_ind, (A, B))
    assert found.statistic == pytest.approx(stats.ttest_ind(A, B).statistic)


def test_rows_in_time_order_are_not_shuffled():
    with pytest.raises(ck.InputError, match="time order"):
        ck.permutation_test(ck.OLS("bwt ~ lwt"), BIRTHS, cv=ck.TimeSeriesSplit(3))
