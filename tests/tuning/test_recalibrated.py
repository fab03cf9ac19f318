from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy.special import logit
from sklearn.calibration import CalibratedClassifierCV
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

import coursekit as ck

BIRTHS = ck.datasets.load("birthwt").assign(lwt=lambda d: d.lwt / 100, age=lambda d: d.age / 10)
COLUMNS = ["age", "lwt", "smoke", "ht", "ui", "ptl"]
FORMULA = "low ~ " + " + ".join(COLUMNS)
CV = StratifiedKFold(5, shuffle=True, random_state=0)


@pytest.mark.parametrize(
    ("estimator", "ours", "theirs"),
    [
        (LogisticRegression(), "line", "sigmoid"),
        (LinearSVC(), "line", "sigmoid"),
        (GaussianNB(), "isotonic", "isotonic"),
    ],
)
def test_agrees_with_scikit_learn(estimator, ours, theirs):
    X, y = BIRTHS[COLUMNS].to_numpy(), BIRTHS["low"]
    peer = CalibratedClassifierCV(estimator, method=theirs, cv=CV, ensemble=False).fit(X, y)
    fitted = ck.Recalibrated(ck.Estimator(estimator, FORMULA), ours, CV).fit(BIRTHS)
    assert_allclose(fitted.predict(BIRTHS), peer.predict_proba(X)[:, 1], atol=1e-5)
    assert "log_loss" in fitted.score(BIRTHS)


def test_a_regression_is_shrunk_by_the_slope_of_its_held_out_predictions():
    model = ck.OLS("bwt ~ age + lwt + smoke + ftv")
    held = ck.cross_validate(model, BIRTHS, 10, rng=1).predictions
    fitted = ck.Recalibrated(model, rng=1).fit(BIRTHS)
    assert_allclose(fitted.table["coef"], np.polyfit(held.predicted, held.observed, 1)[::-1])
    assert_allclose(fitted.fitted.X @ fitted.coef, fitted.predict(BIRTHS))


def test_a_fitted_model_is_updated_on_new_rows_and_never_on_its_own():
    old, new = BIRTHS.iloc[::2], BIRTHS.iloc[1::2]
    fitted = ck.Logit("low ~ lwt + smoke").fit(old)
    events, others = new.low.sum(), (1 - new.low).sum()
    targets = np.where(new.low, (events + 1) / (events + 2), 1 / (others + 2))
    offset = logit(fitted.predict(new))
    shift = sm.GLM(targets, np.ones(len(new)), sm.families.Binomial(), offset=offset).fit().params
    update = ck.Recalibrated(fitted, "intercept")
    assert_allclose(update.fit(new).table["coef"], [shift[0], 1], atol=1e-7)
    assert ck.cross_validate(update, new, rng=1).scores["auc"] > 0.5
    for seen in old, BIRTHS:
        with pytest.raises(ck.InputError, match="these very rows"):
            update.fit(seen)


def test_a_tree_that_is_certain_of_noise_is_brought_back_to_the_base_rate():
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"x": rng.random(100), "y": rng.random(100) < 0.3, "who": range(100)})
    visits = data.loc[data.index.repeat(3)]
    model = ck.Recalibrated(ck.Estimator(DecisionTreeClassifier(), "y ~ x"), cv=3)
    scores = ck.cross_validate(model, visits, 3, rng=1, groups="who").scores
    assert scores["log_loss"] < 0.7


def test_predictions_that_point_the_wrong_way_are_not_turned_round():
    backwards = ck.Custom(lambda train: lambda new: new["bwt"] / 5000, "low")
    assert ck.Recalibrated(backwards, rng=1).fit(BIRTHS).predict(BIRTHS).nunique() == 1


@pytest.mark.parametrize(
    "model", [ck.Recalibrated(ck.Logit("low ~ lwt"), cv=3), ck.Ridge("bwt ~ lwt", [1, 900], cv=3)]
)
def test_mended_coefficients_can_be_bootstrapped(model):
    result = ck.bootstrap(model, BIRTHS, 20, rng=1)
    assert_allclose(result.estimate, replace(model, rng=1).fit(BIRTHS).coef)
    assert (result.standard_error > 0).all()
