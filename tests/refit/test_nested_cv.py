"""The interval of a cross-validated score. The scoreboard tests its coverage."""

import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn import model_selection

import coursekit as ck
from coursekit.models import shared_sample
from coursekit.refit.engine import Refitter
from coursekit.refit.nested import NestedCV

HERE = Path(__file__).parent
BIRTHS = ck.datasets.load("birthwt")
WEIGHT, LOW = ck.OLS("bwt ~ age + lwt + smoke + ht + ui"), ck.Logit("low ~ lwt + smoke")


@pytest.mark.parametrize(
    ("model", "metric"), [(WEIGHT, "mse"), (WEIGHT, "mae"), (LOW, "brier"), (LOW, "error_rate")]
)
def test_the_published_interval_is_that_of_mlr3inferr(model, metric):
    theirs = json.loads((HERE / "nested.json").read_text(encoding="utf-8"))[metric]
    deals = [np.array([int(fold) for fold in deal]) for deal in theirs["folds"]]
    nested = NestedCV.fit(Refitter(model, shared_sample([model], BIRTHS), "auto", 1), deals)
    ours = nested.published_interval(ck.metrics.get(metric), 0.95)
    assert_allclose(ours, theirs["interval"], rtol=1e-7)


@pytest.mark.parametrize(("model", "metric"), [(WEIGHT, "r2"), (LOW, "auc"), (LOW, "f1")])
def test_the_shortcuts_give_the_plain_loops_interval(model, metric):
    quick, plain = (
        ck.cross_validate(model, BIRTHS, rng=1, engine=engine).interval(metric, repeats=3)
        for engine in ("auto", "refit")
    )
    assert_allclose(quick, plain, rtol=1e-7)


def counting(trained):
    def fit(train):
        trained.append(train)
        return lambda new: np.full(len(new), train["bwt"].mean())

    return ck.Custom(fit, "bwt")


def test_a_slow_model_is_refitted_only_on_request_and_as_often_as_stated():
    trained = []
    result = ck.cross_validate(counting(trained), BIRTHS, rng=1)
    assert "call .interval(), which takes 120 fits" in repr(result) and len(trained) == 5
    low, high = result.interval()
    assert low < result.scores["mse"] < high
    assert_allclose(np.square(result.interval("rmse")), (low, high), rtol=0.01)
    assert "lower" in repr(result) and len(trained) == 5 + result.interval_fits == 125


def test_a_quick_interval_is_printed_but_not_made_by_cross_validate():
    result = ck.cross_validate(WEIGHT, BIRTHS, rng=1)
    assert not result._interval.done
    assert f"{result.interval('r2')[1]:.4g}" in repr(result) and "375 more fits" in repr(result)
    assert pickle.loads(pickle.dumps(result)).interval() == result.interval()


def test_groups_stay_whole_and_copies_add_no_information():
    copies, trained = BIRTHS.loc[BIRTHS.index.repeat(4)].reset_index(names="mother"), []
    ck.cross_validate(counting(trained), copies, groups="mother").interval(repeats=2)
    assert all((train["mother"].value_counts() == 4).all() for train in trained)
    once = ck.cross_validate(WEIGHT, BIRTHS, rng=1).interval()
    grouped = ck.cross_validate(WEIGHT, copies, groups="mother", rng=1).interval()
    assert np.ptp(grouped) == pytest.approx(np.ptp(once), rel=0.2)


class GroupTimeSeriesSplit(model_selection.TimeSeriesSplit):
    """A splitter from elsewhere, whose name has a word of those that ignore order."""


@pytest.mark.parametrize(
    "cv", [ck.TimeSeriesSplit(5), model_selection.KFold(5), GroupTimeSeriesSplit(5)], ids=str
)
def test_splits_in_order_are_never_shuffled(cv):
    trained = []
    result = ck.cross_validate(counting(trained), BIRTHS, cv)
    low, high = result.interval()
    assert low < result.scores["mse"] < high and len(trained) == 5
    with pytest.raises(ck.InputError, match="not shuffled"):
        result.interval(method="bates")


def test_a_level_too_rare_to_nest_still_gets_an_interval():
    data = BIRTHS.assign(ward=["rare"] * 2 + ["usual"] * 187)
    result = ck.cross_validate(ck.OLS("bwt ~ ward"), data, ck.LeaveOneOut())
    low, high = result.interval()
    assert low < result.scores["mse"] < high and "cannot be fitted without" in repr(result)


def test_a_metric_of_your_own_gets_about_the_interval_of_its_twin():
    twin = ck.Metric("twin", function=lambda y, predicted: np.abs(y - predicted).mean())
    result = ck.cross_validate(WEIGHT, BIRTHS, metrics=[twin, "mae"], rng=1)
    assert_allclose(result.interval(), result.interval("mae"), rtol=0.04)


@pytest.mark.filterwarnings("ignore::coursekit.StatisticalWarning")
def test_a_perfect_score_has_an_interval_with_width():
    data = pd.DataFrame({"x": np.r_[0:20, 100:120], "y": np.repeat([0, 1], 20)})
    result = ck.cross_validate(ck.Logit("y ~ x"), data, rng=1)
    for metric in "accuracy", "auc":
        low, high = result.interval(metric, repeats=2)
        assert 0.85 < low < 0.96 and high == pytest.approx(1)
