"""Real pipelines on real tables give scikit-learn's own figures."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn import model_selection
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.cluster import KMeans
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from sklearn.svm import SVC

import coursekit as ck

FOLDS, BIRTHS = ck.KFold(3, rng=1), ck.datasets.load("birthwt")


def table(n=60):
    rng = np.random.default_rng(0)
    x, kind = rng.normal(size=n), rng.choice(["a", "b", "c"], n)
    data = pd.DataFrame({"x": x, "kind": kind, "count": rng.integers(1, 9, n)}, np.arange(n)[::-1])
    data["day"] = pd.date_range("2020-01-01", periods=n)
    data["note"] = [f"case{i} was {k}{k}" for i, k in enumerate(kind)]
    data["y"] = x + (kind == "a") + rng.normal(size=n) / 2
    return data


WHOLE = table()
GAPS = WHOLE.assign(x=WHOLE.x.where(WHOLE.x < 0.5), kind=WHOLE.kind.where(WHOLE.index % 7 > 0))
GAPS["grade"] = GAPS.kind.astype("category")
NUMBERS = make_pipeline(SimpleImputer(), StandardScaler())
MIXED = make_column_transformer(
    (NUMBERS, make_column_selector(dtype_include="number")), (OneHotEncoder(), ["kind"])
)
WEEKDAY = FunctionTransformer(lambda X: X.assign(day=X["day"].dt.day_of_week))


@pytest.mark.parametrize("engine", ["auto", "refit"])
@pytest.mark.parametrize(
    ("estimator", "columns"),
    [
        (make_pipeline(SimpleImputer(), Ridge()), ["x", "count"]),
        (HistGradientBoostingRegressor(max_iter=3, min_samples_leaf=3), ["x", "grade"]),
        (make_pipeline(MIXED, Ridge()), ["x", "kind", "count"]),
        (make_pipeline(make_column_transformer((NUMBERS, ["x"])), Ridge()), ["count", "x"]),
        (make_pipeline(make_column_transformer((CountVectorizer(), "note")), Ridge()), ["note"]),
        (make_pipeline(WEEKDAY, Ridge()), ["day", "count"]),
    ],
)
def test_names_types_and_gaps_reach_the_pipeline(estimator, columns, engine):
    theirs = model_selection.cross_val_predict(estimator, GAPS[columns], GAPS.y, cv=FOLDS)
    model = ck.Estimator(estimator, "y ~ " + " + ".join(columns))
    ours = ck.cross_validate(model, GAPS, FOLDS, engine=engine).predictions
    assert_allclose(ours.sort_values("row").predicted, theirs)


def test_only_a_missing_response_drops_a_row():
    data = GAPS.assign(y=GAPS.y.where(GAPS.index > 1))
    with pytest.warns(ck.StatisticalWarning, match="Dropped 2 of 60 rows .* in 'y';"):
        fitted = ck.Estimator(make_pipeline(MIXED, Ridge()), "y ~ x + kind").fit(data)
    assert list(fitted.estimator.feature_names_in_) == ["x", "kind"]
    assert fitted.predict(data).notna().all()


def test_a_new_row_that_the_estimator_cannot_take_has_no_prediction():
    predicted = ck.Estimator(Ridge(), "y ~ x").fit(WHOLE).predict(GAPS)
    assert predicted.isna().equals(GAPS.x.isna())


def test_new_rows_with_gaps_get_an_interval():
    model = ck.Estimator(make_pipeline(MIXED, Ridge()), "y ~ x + kind")
    table = ck.prediction_uncertainty(model, GAPS, GAPS, n_resamples=20, rng=1).table
    assert table["prediction"].notna().all()


@pytest.mark.parametrize("labels", [(1, 0), (2, 1), ("ill", "well")])
def test_class_weights_go_by_label(labels):
    data = BIRTHS.assign(low=np.take(labels, 1 - BIRTHS.low))
    logit = LogisticRegression(class_weight={labels[0]: 5, labels[1]: 1}, tol=1e-10)
    theirs = logit.fit(data[["age"]], data.low).predict_proba(data[["age"]])
    ours = ck.Estimator(logit, "low ~ age", event=labels[1]).fit(data).predict(data)
    assert_allclose(ours, theirs[:, list(logit.classes_).index(labels[1])], atol=1e-6)


@pytest.mark.parametrize("cv", [model_selection.KFold(2, shuffle=True), ck.KFold(2)])
def test_a_search_inside_gives_one_answer(cv):
    model = ck.Estimator(model_selection.GridSearchCV(Ridge(), {"alpha": [1]}, cv=cv), "y ~ x")
    assert model.fit(WHOLE).estimator.best_score_ == model.fit(WHOLE).estimator.best_score_


@pytest.mark.parametrize("estimator", [KMeans(2), make_pipeline(StandardScaler())])
def test_an_estimator_must_predict_a_response(estimator):
    with pytest.raises(ck.InputError, match="does not predict a response"):
        ck.Estimator(estimator, "y ~ x")


def test_a_tuned_pipeline_keeps_the_rows_with_gaps():
    models = {a: ck.Estimator(make_pipeline(NUMBERS, Ridge(a)), "y ~ x") for a in (1, 99)}
    assert len(ck.cross_validate(ck.Tuned(models, 2), GAPS, 2, rng=1).predictions) == 60


def test_the_other_procedures_keep_the_rows_with_gaps():
    model = ck.Estimator(make_pipeline(MIXED, Ridge()), "y ~ x + kind")
    assert "60 rows" in repr(ck.validate(model, GAPS, 20, rng=1))
    assert ck.Recalibrated(model, cv=2).fit(GAPS).predict(GAPS).notna().all()
    assert ck.permutation_test(model, GAPS, 4, cv=2, rng=1).pvalue == 1 / 5


@pytest.mark.parametrize("term", ["I(x > 0)", "poly(x, 2)", "kind", "C(kind):x", "log(0.5 - x)"])
def test_a_computed_term_is_missing_just_where_its_columns_are(term):
    keep = make_pipeline(SimpleImputer(strategy="constant", fill_value=-99), Ridge())
    fitted = ck.Estimator(keep, f"y ~ {term}").fit(GAPS)
    X = fitted.features.of(fitted.sample)
    known = GAPS[[name for name in ("x", "kind") if name in term]].notna().all(axis=1)
    assert X[~known].isna().all(axis=None)
    assert_allclose(X[known], ck.OLS(f"y ~ {term}").fit(GAPS[known]).X[:, 1:], atol=1e-12)
    nothing = pd.DataFrame({"x": [None], "kind": [np.nan]})
    assert_allclose(fitted.predict(nothing), fitted.predict(GAPS[~known].head(1)))


class ForArrays(RegressorMixin, BaseEstimator):
    def fit(self, X, y):
        self.line_ = LinearRegression().fit(X, y)
        return self

    def predict(self, X):
        return self.line_.predict(X[:, :])


@pytest.mark.parametrize(
    "formula", ["y ~ x + count", "y ~ x * kind + C(count > 4) + poly(count, 2)"]
)
@pytest.mark.parametrize(
    "estimator",
    [
        make_pipeline(StandardScaler(), LinearRegression()),
        make_pipeline(FunctionTransformer(lambda X: X[:, ::-1]), LinearRegression()),
        make_pipeline(
            make_column_transformer((NUMBERS, ["x"]), remainder="passthrough"), LinearRegression()
        ),
        ForArrays(),
    ],
)
def test_an_estimator_that_cannot_read_labels_gets_dummy_columns(estimator, formula):
    ours, line = (
        ck.cross_validate(model, WHOLE, FOLDS).scores
        for model in (ck.Estimator(estimator, formula), ck.OLS(formula))
    )
    assert_allclose(ours, line)


@pytest.mark.parametrize(
    ("estimator", "formula", "message"),
    [
        (Ridge(), "y ~ count + x", "missing values in 'x'.*SimpleImputer"),
        (make_pipeline(MIXED, Ridge()), "y ~ x", "given the columns 'x'"),
        (make_pipeline(OneHotEncoder(), Ridge()), "y ~ note", "fold 1.*handle_unknown"),
        (Ridge(), "y ~ cuont", "Did you mean 'count'"),
    ],
)
def test_a_pipeline_that_cannot_use_the_table_is_explained(estimator, formula, message):
    with pytest.raises(ck.InputError, match=message):
        ck.cross_validate(ck.Estimator(estimator, formula), GAPS)


@pytest.mark.parametrize(("labels", "event"), [((0, 1), None), ((0, 1), 0), (("z", "a"), "a")])
def test_a_classifier_from_a_custom_model_is_scored_by_its_probabilities(labels, event):
    data = BIRTHS.assign(low=np.take(labels, BIRTHS.low))
    logit = LogisticRegression(tol=1e-10, max_iter=999)
    custom = ck.Custom(lambda t: logit.fit(t[["lwt", "ht"]], t.low), "low", event)
    same = ck.Estimator(logit, "low ~ lwt + ht", event)
    scores = [ck.cross_validate(model, data, 3, rng=1).scores for model in (custom, same)]
    pd.testing.assert_series_equal(*scores, atol=1e-5)


@pytest.mark.parametrize(
    "fit", [lambda t: SVC().fit(t[["lwt"]], t.low), lambda t: lambda new: 1.0 * (new.lwt < 110)]
)
def test_labels_are_never_scored_as_probabilities(fit):
    model = ck.Custom(fit, "low")
    assert list(ck.cross_validate(model, BIRTHS, 2).scores.index) == ["accuracy"]
    assert list(model.fit(BIRTHS).score(BIRTHS).index) == ["accuracy"]
    assert ck.compare({1: model, 2: ck.Logit("low ~ 1")}, BIRTHS, 2).metric.name == "accuracy"
    for metric in ("auc", "log_loss"):
        with pytest.raises(ck.InputError, match="gives only classes"):
            ck.cross_validate(model, BIRTHS, 2, metric)


@pytest.mark.parametrize(
    ("predicted", "expected"), [(1.0, 1), (True, 1), (1, 0), (2, 1), (2.0, 1), (0.3, 0.3)]
)
def test_certainty_is_not_mistaken_for_the_label_1(predicted, expected):
    model = ck.Custom(lambda train: lambda new: predicted, "low", event=2)
    assert (model.fit(BIRTHS.assign(low=BIRTHS.low + 1)).predict(BIRTHS) == expected).all()


def test_scores_outside_0_to_1_are_not_taken_for_probabilities():
    model = ck.Custom(lambda train: lambda new: 2 - new.lwt / 80, "low")
    assert list(ck.cross_validate(model, BIRTHS).scores.index) == ["accuracy", "auc"]


def test_a_custom_model_predicts_its_own_event_and_the_right_rows():
    other_event = ck.Custom(ck.Logit("low ~ lwt", event=0).fit, "low").fit(BIRTHS)
    assert_allclose(other_event.predict(BIRTHS), ck.Logit("low ~ lwt").fit(BIRTHS).predict(BIRTHS))
    reordered = ck.Custom(lambda train: lambda new: new.x.sort_values()).fit(WHOLE)
    assert_allclose(reordered.predict(WHOLE), WHOLE.x)


def by_weight(train):
    return LogisticRegression().fit(train[["lwt"]], train.low)


def test_a_pickled_fit_predicts_as_before():
    pipeline = ck.Estimator(make_pipeline(MIXED, Ridge()), "y ~ x + kind + log(count)")
    for model, data in (pipeline, GAPS), (ck.Custom(by_weight, "low"), BIRTHS):
        fitted = model.fit(data)
        assert pickle.loads(pickle.dumps(fitted)).predict(data).equals(fitted.predict(data))
