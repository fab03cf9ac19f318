"""Intervals for the scores of a test set."""

import pickle
import subprocess
import warnings

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.naive_bayes import GaussianNB

import coursekit as ck
from coursekit.metrics import intervals
from coursekit.metrics.confusion import RATES, Confusion
from tests.scoreboard.families.cv_errors import hospitals

BIRTHS = ck.datasets.load("birthwt")
FIT = ck.Logit("low ~ lwt + smoke + ht").fit(BIRTHS)


@pytest.mark.parametrize("caught", [0, 7, 47, 48])
def test_a_rate_has_the_exact_binomial_interval(caught):
    exact = stats.binomtest(caught, 48).proportion_ci(0.9)
    assert_allclose(Confusion(caught, 3, 48 - caught, 90).interval("recall", 0.9), exact)


def test_a_rate_is_covered_whatever_its_true_value():
    limits = np.array([Confusion(k, 0, 20 - k, 0).interval("recall") for k in range(21)])
    for p in np.linspace(0.5, 0.9999, 200):
        holds = (limits[:, 0] <= p) & (p <= limits[:, 1])
        assert stats.binom.pmf(np.arange(21), 20, p) @ holds >= 0.95


def test_delongs_interval_is_that_of_proc(rscript):
    script = (
        "d <- MASS::birthwt; options(digits=15);"
        "cat(pROC::ci.auc(d$low, -d$lwt, direction='<', quiet=TRUE, conf.level=0.9)[c(1, 3)])"
    )
    theirs = np.array(subprocess.check_output([rscript, "-e", script]).split(), float)
    curve = ck.roc_curve(BIRTHS["low"], -BIRTHS["lwt"])
    assert_allclose(curve.interval(0.9, method="delong"), theirs, rtol=1e-10)


def test_a_perfect_auc_has_an_interval_with_width():
    curve = ck.roc_curve(np.repeat([0, 1], [180, 20]), np.arange(200))
    low, high = curve.interval()
    assert 0.9 < low < 0.95 and high == 1 and f"{low:.4f}" in repr(curve)


def test_the_auc_of_two_classes_has_one_interval_however_they_are_coded():
    y, p = BIRTHS["low"].to_numpy(float), FIT.predict(BIRTHS).to_numpy()
    both = intervals.Tested(y, np.column_stack([1 - p, p])).interval(
        ck.metrics.auc.for_several, 0.95
    )
    assert_allclose(both, intervals.Tested(y, p).interval(ck.metrics.auc, 0.95))


def test_with_few_unlike_groups_an_auc_lies_well_inside_its_interval():
    for seed in range(10):
        data = hospitals(np.random.default_rng(seed), 225)
        with warnings.catch_warnings(action="ignore"):
            result = ck.cross_validate(ck.Logit("y ~ ."), data, 5, "auc", rng=seed, groups="g")
        low, high = result.interval()
        assert low + 0.03 < result.scores["auc"] < high - 0.03


def test_a_drifting_event_rate_does_not_make_noise_look_useful():
    splits, rate, misses = ck.TimeSeriesSplit(10, test_size=8), np.linspace(0.1, 0.9, 120), 0
    for rng in map(np.random.default_rng, range(30)):
        data = pd.DataFrame({"x": rng.normal(size=120), "y": rng.random(120) < rate})
        with warnings.catch_warnings(action="ignore"):
            misses += ck.cross_validate(ck.Logit("y ~ x"), data, splits, "auc").interval()[0] > 0.5
    assert misses <= 2


def test_the_three_ways_to_ask_agree():
    scores = FIT.score(BIRTHS, ["auc", *RATES])
    assert_allclose(scores.interval(), ck.roc_curve(BIRTHS["low"], FIT.predict(BIRTHS)).interval())
    for rate in RATES:
        assert_allclose(scores.interval(rate), FIT.confusion(BIRTHS).interval(rate))
    assert scores.table["score"].between(scores.table["lower"], scores.table["upper"]).all()


def test_scores_are_still_a_series():
    scores = FIT.score(BIRTHS)
    assert isinstance(scores, pd.Series) and "lower" in repr(scores)
    assert type(scores.round(2)) is type(1 - scores) is type(scores[["auc"]]) is pd.Series
    assert pd.DataFrame({"a": scores, "b": scores}).shape == (4, 2)
    assert pickle.loads(pickle.dumps(scores)).interval("auc") == scores.interval("auc")
    scores["rows"] = 189
    assert "189" in repr(scores)


@pytest.mark.parametrize("metric", ["recall", "auc", "brier", ck.cost(1, 4)], ids=str)
def test_copies_within_a_group_add_no_information(metric):
    copies = BIRTHS.loc[BIRTHS.index.repeat(4)].reset_index(names="mother")
    once = np.ptp(FIT.score(BIRTHS, metric).interval())
    grouped = np.ptp(FIT.score(copies, metric, groups="mother").interval())
    assert grouped == pytest.approx(once, rel=0.1)


def test_an_undefined_score_has_no_interval():
    table = FIT.score(BIRTHS[BIRTHS["low"] == 0], ["auc", "recall", "balanced_accuracy"]).table
    assert table.isna().all(axis=None)
    assert "mse" in repr(ck.OLS("bwt ~ lwt").fit(BIRTHS).score(BIRTHS.head(1)))


def test_perfect_scores_of_three_classes_have_intervals_with_width():
    data = pd.DataFrame({"x": np.r_[0:20, 100:120, 200:220], "y": np.repeat(list("abc"), 20)})
    fit = ck.Estimator(GaussianNB(), "y ~ x").fit(data)
    scores = fit.score(data, ["accuracy", "balanced_accuracy", "auc"])
    assert scores.table["lower"].between(0.85, 0.95).all() and (scores.table["upper"] == 1).all()
    assert_allclose(scores.interval(), stats.binomtest(60, 60).proportion_ci())
    assert scores.interval("balanced_accuracy") == fit.confusion(data).interval("balanced_accuracy")
