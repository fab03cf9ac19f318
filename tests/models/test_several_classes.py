"""Three or more classes, against scikit-learn."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn import metrics, model_selection
from sklearn.datasets import load_iris
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

import coursekit as ck

X, CODES = (part[20:] for part in load_iris(return_X_y=True))
X = pd.DataFrame(X[:, :2], columns=["a", "b"])
IRIS = X.assign(y=np.array(["setosa", "versicolor", "virginica"])[CODES])
BAYES, FOLDS = ck.Estimator(GaussianNB(), "y ~ a + b"), ck.StratifiedKFold(3, rng=1)
THEIRS = {
    "accuracy": "accuracy",
    "balanced_accuracy": "balanced_accuracy",
    "auc": "roc_auc_ovr",
    "brier": "neg_brier_score",
    "log_loss": "neg_log_loss",
}


def bayes(train):
    return GaussianNB().fit(train[["a", "b"]], train.y)


def bayes_as_function(train):
    return lambda new: bayes(train).predict_proba(new)


@pytest.mark.parametrize("y", [IRIS.y, CODES, 10 - 3 * CODES], ids=["text", "012", "backwards"])
def test_every_score_is_scikit_learns(y):
    theirs = model_selection.cross_validate(GaussianNB(), X, y, cv=FOLDS, scoring=THEIRS)
    splits = list(FOLDS.split(X, y))
    for model in (BAYES, ck.Custom(bayes), ck.Custom(bayes_as_function), ck.Custom(BAYES.fit)):
        ours = ck.cross_validate(model, X.assign(y=y), splits, list(THEIRS)).folds
        assert_allclose(ours.T, [abs(theirs[f"test_{name}"]) for name in THEIRS])


def test_a_number_of_folds_keeps_the_mix_of_classes():
    result = ck.cross_validate(BAYES, IRIS, 5, rng=1)
    assert list(result.scores.index) == ["accuracy", "auc", "brier", "log_loss"]
    held = result.predictions
    assert (pd.crosstab(held.split, held.observed) == [6, 10, 10]).all(axis=None)
    expected = metrics.confusion_matrix(held.observed, held.predicted)
    assert_allclose(result.confusion.table, expected)
    for name, score in result.scores.items():
        low, high = result.interval(name, repeats=2)
        assert low < score < high


def test_a_fit_scores_test_rows_that_lack_a_class():
    fitted, test = pickle.loads(pickle.dumps(BAYES.fit(IRIS))), IRIS[IRIS.y != "setosa"]
    p, labels = fitted.predict(test), fitted.classify(test)
    assert_allclose(p, bayes(IRIS).predict_proba(test[["a", "b"]]))
    assert labels.tolist() == bayes(IRIS).predict(test[["a", "b"]]).tolist()
    scores = fitted.score(test, list(THEIRS))
    assert_allclose(scores["log_loss"], metrics.log_loss(test.y, p, labels=list(p)))
    assert all(scores.interval(name)[0] < score for name, score in scores.items())
    assert_allclose(scores, [ck.metrics.get(name)(test.y, p.iloc[:, ::-1]) for name in THEIRS])
    assert ck.metrics.accuracy(test.y, labels) == scores["accuracy"]
    with pytest.raises(ck.InputError, match="has the class 'rose'"):
        fitted.score(test.assign(y="rose"))


def test_the_confusion_matrix_scores_each_class():
    fitted = BAYES.fit(IRIS)
    confusion, labels = fitted.confusion(IRIS), fitted.classify(IRIS)
    theirs = metrics.precision_recall_fscore_support(IRIS.y, labels)
    assert_allclose(confusion.by_class[["precision", "recall", "f1", "rows"]].T, theirs)
    assert confusion.table.equals(ck.confusion_matrix(IRIS.y, labels).table)


def test_a_classifier_without_probabilities_is_scored_by_its_classes():
    ours = ck.cross_validate(ck.Estimator(SVC(), "y ~ ."), IRIS, FOLDS).folds
    assert list(ours) == ["accuracy"]
    assert_allclose(ours.accuracy, model_selection.cross_val_score(SVC(), X, IRIS.y, cv=FOLDS))


def test_a_class_that_a_fit_never_saw_keeps_its_column():
    data = IRIS.assign(y=["aster", *IRIS.y[1:]])
    with pytest.warns(ck.StatisticalWarning, match="class 'aster' is in one fold"):
        held = ck.cross_validate(ck.Estimator(KNeighborsClassifier(), "y ~ ."), data, 3, rng=1)
    assert held.predictions.loc[0, ["P(aster)", "predicted"]].tolist() == [0, "setosa"]


def test_another_spelling_joins_its_class_with_a_warning():
    with pytest.warns(ck.StatisticalWarning, match="'Virginica' is taken for 'virginica'"):
        fitted = BAYES.fit(IRIS.assign(y=[*IRIS.y[:-1], "Virginica"]))
    assert fitted.predict(IRIS).equals(BAYES.fit(IRIS).predict(IRIS))


def test_tuning_picks_what_a_grid_search_picks():
    grid = {"n_neighbors": [1, 15, 80]}
    search = model_selection.GridSearchCV(
        KNeighborsClassifier(), grid, scoring="neg_brier_score", cv=FOLDS
    ).fit(X, IRIS.y)
    models = {k: ck.Estimator(KNeighborsClassifier(k), "y ~ .") for k in grid["n_neighbors"]}
    fitted = ck.Tuned(models, FOLDS).fit(IRIS)
    assert fitted.best == search.best_params_["n_neighbors"]
    assert_allclose(fitted.comparison.folds.mean(), -search.cv_results_["mean_test_score"])
    assert_allclose(fitted.predict(IRIS), search.predict_proba(X))
    assert (
        fitted.score(IRIS.tail(9))["accuracy"] == (search.predict(X.tail(9)) == "virginica").mean()
    )


def test_the_other_procedures_take_several_classes():
    held = ck.cross_validate(BAYES, IRIS, 10, list(THEIRS), rng=1).scores
    oob = ck.bootstrap_error(BAYES, IRIS, list(THEIRS), 20, rng=1).table.loc["oob"]
    assert_allclose(oob, held, atol=0.06)
    assert ck.permutation_test(BAYES, IRIS, 19, cv=2, rng=1).pvalue == 1 / 20
    assert ck.learning_curve(
        BAYES, IRIS, [9, 80], 3, rng=1
    ).table.validation.is_monotonic_decreasing
    fits = {f: ck.Estimator(GaussianNB(), f).fit(IRIS[::2]) for f in ("y ~ a + b", "y ~ b")}
    table = ck.compare_fitted(fits, IRIS[1::2], list(THEIRS), n_resamples=50, rng=1).table
    assert_allclose(table["y ~ b"], fits["y ~ b"].score(IRIS[1::2], list(THEIRS)))
    assert "McNemar" in table.test["accuracy"]
    assert (table.lower < table.difference).all()


def test_whole_numbers_are_classes_only_if_the_model_predicts_classes():
    data = X.assign(y=CODES)
    line = ck.Custom(lambda train: LinearRegression().fit(train[["a", "b"]], train.y))
    labels = ck.Custom(lambda train: lambda new: bayes(train).predict(new))
    assert ck.cross_validate(line, data, 2).scores.index[0] == "mse"
    assert list(ck.cross_validate(labels, data, 2).scores.index) == ["accuracy"]
    assert ck.Custom(bayes, classifier=False).fit(data).score(data).index[0] == "mse"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ck.cross_validate(BAYES, IRIS, metrics="recall"), "does not score 3 classes"),
        (lambda: ck.cross_validate(BAYES, IRIS, metrics="mse"), "does not score 3 classes"),
        (lambda: ck.TunedCutoff(BAYES).fit(IRIS), "two classes"),
        (lambda: ck.Recalibrated(BAYES).fit(IRIS), "two classes"),
        (lambda: ck.validate(BAYES, IRIS), "two classes"),
        (lambda: ck.prediction_uncertainty(BAYES, IRIS, IRIS), "two classes"),
        (lambda: ck.Lasso("y ~ a").fit(IRIS), "two classes"),
        (lambda: ck.Logit("y ~ a").fit(IRIS), "ck.Estimator"),
        (lambda: ck.Estimator(LogisticRegression(), "a ~ b").fit(IRIS), "regression model"),
        (lambda: ck.Estimator(GaussianNB(), "y ~ a", cutoff=0.2).fit(IRIS), "two classes"),
        (lambda: ck.metrics.log_loss(IRIS.y, IRIS.y), "given predicted labels"),
    ],
)
def test_what_needs_two_classes_says_so(call, message):
    with pytest.raises(ck.InputError, match=message):
        call()


def test_a_proper_score_chooses_by_default():
    rng = np.random.default_rng(3)
    x = rng.normal(size=800)
    data = pd.DataFrame({"x": x, "y": rng.random(800) < 1 / (1 + np.exp(4.2 - 1.1 * x))})
    models = {"empty": ck.Logit("y ~ 1"), "x": ck.Logit("y ~ x")}
    assert ck.compare(models, data, metric="accuracy", rng=1).best == "empty"
    assert ck.compare(models, data, rng=1).best == ck.Tuned(models, rng=1).fit(data).best == "x"
    cutoffs = {cutoff: ck.Logit("y ~ x", cutoff=cutoff) for cutoff in (0.01, 0.5)}
    assert ck.compare(cutoffs, data, rng=1).best == 0.5
