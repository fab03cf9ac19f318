"""Slips in the use of a metric, each of which would give a plausible wrong number."""

import numpy as np
import pytest
from sklearn import metrics

import coursekit as ck

BIRTHS = ck.datasets.load("birthwt")
MODELS = {"empty": ck.OLS("bwt ~ 1"), "line": ck.OLS("bwt ~ lwt + ui")}


def test_a_score_passed_as_a_loss_is_refused():
    with pytest.raises(ck.InputError, match="pass it as function="):
        ck.Metric("mine", metrics.mean_squared_error)([1, 2, 3], [1, 2, 5])


def test_a_metric_that_points_the_wrong_way_cannot_pick_the_worst_model():
    with pytest.raises(ck.InputError, match="greater_is_better=True"):
        ck.compare(MODELS, BIRTHS, metric=ck.Metric("mine", function=metrics.r2_score))
    right = ck.Metric("mine", function=metrics.r2_score, greater_is_better=True)
    assert ck.compare(MODELS, BIRTHS, metric=right, rng=1).best == "line"


def test_a_predicted_label_that_is_neither_class_is_refused():
    with pytest.raises(ck.InputError, match="has the class 'N'"):
        ck.metrics.recall(["no", "yes"], ["N", "yes"], event="yes")


@pytest.mark.parametrize(
    ("observed", "predicted"),
    [
        ([0, 1, 1], [0, 1, 2]),
        ([1, 2, 2], [1, 2, 1]),
        (list("aab"), list("aac")),
        ([1, 2, 3], [1, 2, 2]),
    ],
)
def test_predicted_labels_count_whichever_classes_were_observed(observed, predicted):
    assert ck.metrics.accuracy(observed, predicted) == pytest.approx(2 / 3)


def test_whole_numbers_can_still_be_scores():
    assert ck.metrics.auc([0, 0, 1], [3, 7, 5]) == 0.5
    assert ck.metrics.accuracy([0, 0, 1, 1], [3, 7, 5, 9], cutoff=4) == 0.75
    with pytest.raises(ck.InputError, match="a column of probabilities"):
        ck.metrics.auc([0, 1, 2], [0.2, 0.5, 0.9])


def test_folds_without_an_auc_are_reported_by_default_too():
    data = BIRTHS.assign(rare=np.arange(len(BIRTHS)) % 60 == 0)
    with pytest.warns(ck.StatisticalWarning, match="auc is undefined in 1 of 5 folds"):
        ck.cross_validate(ck.Logit("rare ~ 1"), data, rng=1)


@pytest.mark.parametrize(
    "call",
    [
        lambda: ck.Logit("low ~ lwt", cutoff=[0.2, 0.5]),
        lambda: ck.Metric("mine", abs, needs="classes"),
        lambda: ck.learning_curve(MODELS["line"], BIRTHS, [0.5, 100]),
        lambda: ck.TunedCutoff(ck.Custom(lambda t: lambda new: new.lwt < 99, "low")).fit(BIRTHS),
    ],
)
def test_a_setting_that_makes_no_sense_is_refused(call):
    with pytest.raises(ck.InputError):
        call()
