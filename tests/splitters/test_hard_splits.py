"""Tables on which a careless split goes wrong in silence."""

import numpy as np
import pandas as pd
import pytest
from sklearn import model_selection

import coursekit as ck

AUTO = ck.datasets.load("auto")


@pytest.mark.parametrize("column", ["mpg", "name", "cylinders"])
def test_every_row_has_its_chance_whatever_the_strata(column):
    tests = [ck.split_data(AUTO, stratify=column, rng=seed)[1].index for seed in range(100)]
    share = np.bincount(np.concatenate(tests), minlength=len(AUTO)) / 100
    assert 0.1 < share.min() < share.max() < 0.5


def test_a_measurement_is_stratified_by_its_quantiles():
    means = [ck.split_data(AUTO, stratify="mpg", rng=seed)[1].mpg.mean() for seed in range(30)]
    assert np.std(means) < 0.25  # 0.6 without strata
    assert abs(np.mean(means) - AUTO.mpg.mean()) < 0.1
    y = np.random.default_rng(0).normal(size=200)
    tests = [test for _, test in ck.StratifiedKFold(5, 2, rng=1).split(y, y)]
    assert np.std([y[test].mean() for test in tests]) < 0.06  # 0.14 without strata
    assert len({tuple(test) for test in tests}) == 10


def test_a_bootstrap_refuses_strata_that_hold_it_still():
    with pytest.raises(ck.InputError, match="single row"):
        ck.bootstrap(lambda d: d.mpg.mean(), AUTO, 20, strata="weight")


def grouped(sizes):
    return pd.DataFrame({"g": np.arange(len(sizes)).repeat(sizes)})


@pytest.mark.parametrize(
    ("sizes", "shares"),
    [
        ([40, 35, 45, 50, 19], (0.9, 0.1)),
        ([675] + [25] * 13, (0.7, 0.3)),
        ([500, 300, 100, 50, 30, 20], (0.6, 0.3, 0.1)),
    ],
)
def test_unequal_groups_are_split_near_the_shares_for_every_seed(sizes, shares):
    for seed in range(40):
        parts = ck.split_data(grouped(sizes), shares, groups="g", rng=seed)
        assert sum(part.g.nunique() for part in parts) == len(sizes)
        np.testing.assert_allclose([len(p) / sum(sizes) for p in parts], shares, rtol=0.1001)


def test_shares_that_the_groups_rule_out_are_not_passed_over():
    with pytest.raises(ck.InputError, match="950 and 50 rows"):
        ck.split_data(grouped([950, 25, 25]), groups="g")
    with pytest.warns(ck.StatisticalWarning, match="40 and 10 rows"):
        ck.split_data(grouped([10] * 5), (0.9, 0.1), groups="g")


def test_a_large_group_does_not_swell_its_fold():
    g = grouped([100] + [10] * 40).g
    assert max(len(test) for _, test in ck.GroupKFold(5, 30, 1).split(g, groups=g)) <= 130


DAYS = pd.Series(pd.date_range("2021-12-20", periods=24).repeat(2))
SERIES = pd.DataFrame({"t": np.arange(48) // 2, "y": np.random.default_rng(0).normal(size=48)})
ORDERS = {"newest first": np.arange(48)[::-1], "shuffled": np.random.default_rng(1).permutation(48)}
TIMES = {
    "dates": DAYS,
    "date objects": DAYS.dt.date,
    "periods": DAYS.dt.to_period("D"),
    "text": DAYS.astype(str),
    "categories": DAYS.astype("category"),
    "numbers": SERIES.t,
    "weeks": "week " + SERIES.t.astype(str),
}


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize("kind", TIMES)
def test_time_goes_by_the_groups_and_not_by_the_rows(kind, order):
    data, cv, line = SERIES.assign(when=TIMES[kind]), ck.TimeSeriesSplit(3), ck.OLS("y ~ t")
    mixed = data.take(ORDERS[order])
    for train, test in cv.split(mixed, groups=mixed.when):
        assert mixed.t.iloc[train].max() + 1 == mixed.t.iloc[test].min()
    tuned = ck.Tuned({1: ck.OLS("y ~ 1"), 2: line}, ck.TimeSeriesSplit(2))
    for model in (line, tuned):
        ours, right = (ck.cross_validate(model, d, cv, groups="when") for d in (mixed, data))
        np.testing.assert_allclose(ours.folds, right.folds)


@pytest.mark.parametrize(
    "when", [DAYS.dt.strftime("%d/%m/%Y")[::-1], DAYS.dt.day, DAYS.dt.day_name()]
)
def test_times_whose_order_is_in_doubt_are_refused(when):
    with pytest.raises(ck.InputError, match="order in time is not clear"):
        next(ck.TimeSeriesSplit(2).split(range(48), groups=when))


def test_labels_that_tell_no_time_keep_the_order_of_the_rows():
    for when in (DAYS.dt.strftime("%d/%m/%Y"), np.repeat(["spring", "summer", "autumn"], 16)):
        assert next(ck.TimeSeriesSplit(2).split(range(48), groups=when))[0].tolist() == [*range(16)]


@pytest.mark.parametrize("cv", [ck.TimeSeriesSplit(), model_selection.TimeSeriesSplit()])
def test_rows_against_the_order_of_their_dates_are_refused(cv):
    for data in (SERIES.assign(d=DAYS), SERIES.set_index(DAYS), SERIES.assign(d=TIMES["text"])):
        ck.cross_validate(ck.OLS("y ~ t"), data, cv)
        with pytest.raises(ck.InputError, match="train on the future"):
            ck.cross_validate(ck.OLS("y ~ t"), data[::-1], cv)


A, B = AUTO.mpg, AUTO.weight.sort_values()


@pytest.mark.parametrize(
    "call",
    [
        lambda: next(ck.KFold().split(AUTO, groups=B)),
        lambda: next(ck.StratifiedKFold().split(AUTO, B > 3000)),
        lambda: ck.cross_validate(ck.OLS("mpg ~ 1"), AUTO, [(B > 3000, B <= 3000)]),
        lambda: ck.metrics.mse(A, B),
        lambda: ck.metrics.mse(A[1:-1], A[2:]),
        lambda: ck.permutation_test("correlation", (A, B)),
        lambda: ck.diagnostics.breusch_pagan(A, B),
        lambda: ck.diagnostics.breusch_godfrey(A, B.to_frame()),
        lambda: ck.diagnostics.reset(A, B),
        lambda: ck.diagnostics.binned_residuals(A > 20, A / 50, by=B),
    ],
)
def test_columns_in_different_orders_are_never_paired_by_position(call):
    with pytest.raises(ck.InputError, match="different orders"):
        call()


def test_row_labels_are_not_taken_for_positions():
    data = AUTO.sort_values("weight")
    with pytest.raises(ck.InputError, match="row labels"):
        ck.cross_validate(ck.OLS("mpg ~ 1"), data, [(data.index[:300], data.index[300:])])
