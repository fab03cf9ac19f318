import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import model_selection
from sklearn.linear_model import Ridge

import coursekit as ck

seeded = settings(max_examples=60, derandomize=True, deadline=None, database=None)


def as_lists(splits):
    return [(train.tolist(), test.tolist()) for train, test in splits]


@seeded
@given(st.integers(8, 200), st.integers(2, 8), st.integers(0, 999))
def test_folds_partition_the_rows_and_each_class_evenly(n, k, seed):
    y = np.random.default_rng(seed).integers(3, size=n)
    for splitter in ck.KFold(k, 2, seed), ck.StratifiedKFold(k, 2, seed):
        splits = list(splitter.split(y, y))
        assert len(splits) == splitter.get_n_splits() == 2 * k
        assert all(sorted([*train, *test]) == list(range(n)) for train, test in splits)
        assert sorted(np.concatenate([test for _, test in splits[:k]])) == list(range(n))
        assert np.ptp([len(test) for _, test in splits]) <= 1
    assert np.ptp([np.bincount(y[test], minlength=3) for _, test in splits], axis=0).max() <= 1


@seeded
@given(st.lists(st.integers(1, 30), min_size=4, max_size=12), st.integers(2, 4), st.integers(0, 99))
def test_groups_stay_whole_and_no_fold_is_empty(sizes, k, seed):
    rng = np.random.default_rng(seed)
    groups = rng.permutation(np.repeat([f"2020-{i + 1:02}" for i in range(len(sizes))], sizes))
    y = rng.random(len(groups)) < 0.2
    kinds = ck.KFold, ck.GroupKFold, ck.StratifiedKFold
    for splitter in [
        *(kind(k, rng=seed) for kind in kinds),
        ck.LeavePOut(2),
        ck.TimeSeriesSplit(2),
    ]:
        for train, test in splitter.split(groups, y, groups):
            assert len(train) > 0
            assert len(test) > 0
            assert not set(groups[train]) & set(groups[test])
    for train, test in ck.Bootstrap(5, seed).split(groups, groups=groups):
        drawn = pd.Series(groups[train]).value_counts() / pd.Series(groups).value_counts()
        assert drawn.sum() == len(sizes)
        assert set(drawn.index[drawn.isna()]) == set(groups[test])


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (ck.LeaveOneOut(), model_selection.LeaveOneOut()),
        (ck.LeavePOut(3), model_selection.LeavePOut(3)),
        (ck.TimeSeriesSplit(3), model_selection.TimeSeriesSplit(3)),
        (
            ck.TimeSeriesSplit(3, gap=1, test_size=2, window=5),
            model_selection.TimeSeriesSplit(3, gap=1, test_size=2, max_train_size=5),
        ),
    ],
)
def test_fixed_splitters_match_scikit_learn(ours, theirs):
    X = np.zeros((14, 1))
    assert as_lists(ours.split(X)) == as_lists(theirs.split(X))
    assert ours.get_n_splits(X) == theirs.get_n_splits(X)


@pytest.mark.parametrize(
    "splitter",
    [ck.KFold(3), ck.GroupKFold(3), ck.LeaveOneGroupOut(), ck.Bootstrap(4), ck.TimeSeriesSplit(2)],
)
def test_splitters_work_in_a_scikit_learn_search(splitter):
    X, groups = np.random.default_rng(0).normal(size=(60, 2)), np.arange(60) // 3
    search = model_selection.GridSearchCV(Ridge(), {"alpha": [0.01, 1000]}, cv=splitter)
    assert search.fit(X, X.sum(axis=1), groups=groups).best_params_ == {"alpha": 0.01}


def test_a_seed_repeats_the_splits_and_none_does_not():
    for rng in 1, np.random.default_rng(1):
        splitter = ck.KFold(rng=rng)
        assert as_lists(splitter.split(range(50))) == as_lists(splitter.split(range(50)))
    assert as_lists(ck.KFold().split(range(50))) != as_lists(ck.KFold().split(range(50)))


@pytest.mark.parametrize("n", [7, 5001])
def test_resamples_are_those_of_a_plain_loop_whatever_the_batch_size(n):
    rng = np.random.default_rng(3)
    for train, test in ck.Bootstrap(120, rng=3).split(range(n)):
        assert np.array_equal(train, rng.integers(n, size=n))
        assert np.array_equal(test, np.flatnonzero(np.bincount(train, minlength=n) == 0))


def test_a_stratified_bootstrap_keeps_the_class_sizes():
    y = np.array(["a"] * 17 + ["b", " B", "b"])
    resamples = [train for train, _ in ck.Bootstrap(50, 1, stratify=True).split(y, y)]
    assert {(train >= 17).sum() for train in resamples} == {3}
    assert len({tuple(train[17:]) for train in resamples}) > 10


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: ck.KFold(1), "2 or more"),
        (lambda: ck.KFold(2.5), "whole number"),
        (lambda: ck.KFold(rng=-1), "rng must be"),
        (lambda: next(ck.KFold(5).split(range(3))), "at least 5 rows, but there are 3"),
        (lambda: next(ck.GroupKFold().split(range(9))), "Pass groups="),
        (lambda: next(ck.StratifiedKFold().split(range(9))), "class of each row"),
        (lambda: next(ck.KFold(2).split(range(3), groups=["a", None, "b"])), "missing in 1 rows"),
        (lambda: next(ck.LeavePOut(5).split(range(100))), "75,287,520 splits"),
        (lambda: next(ck.LeavePOut(500_000).split(np.zeros(10**6))), r"about 10\^301027"),
        (lambda: ck.Bootstrap(10**9), "1,000,000,000, past the limit"),
    ],
)
def test_bad_requests_are_refused(make, message):
    with pytest.raises(ck.InputError, match=message):
        make()


@seeded
@given(st.integers(40, 300), st.integers(0, 999))
def test_split_data_keeps_shares_classes_and_groups(n, seed):
    rng, shares = np.random.default_rng(seed), np.array([0.6, 0.2, 0.2])
    data = pd.DataFrame({"y": rng.random(n) < 0.3, "g": rng.permutation(n) // 3}, index=[0] * n)
    parts = ck.split_data(data.assign(row=range(n)), shares, stratify="y", rng=seed)
    assert sorted(pd.concat(parts)["row"]) == list(range(n))
    assert np.abs([len(part) for part in parts] - shares * n).max() <= 1
    assert np.abs([part["y"].sum() for part in parts] - shares * data["y"].sum()).max() <= 2
    train, test = ck.split_data(data, groups="g", stratify="y", rng=seed)
    assert not set(train["g"]) & set(test["g"])
    assert abs(len(train) - 0.7 * n) <= 2


@pytest.mark.parametrize("sizes", [(70, 30), (0.5, 0.4), 0.7, (0.99, 0.01), (1.2, -0.2)])
def test_split_data_refuses_sizes_that_cannot_be_met(sizes):
    with pytest.raises(ck.InputError, match="shares"):
        ck.split_data(pd.DataFrame({"x": range(10)}), sizes)
