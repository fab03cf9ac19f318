import pickle

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats
from sklearn import metrics as sk
from sklearn.linear_model import LogisticRegression

from coursekit.errors import InputError
from coursekit.models import OLS, Logit
from coursekit.simulate import Curve, Linear, Logistic, Noise, Series, Subjects

SHAPES = ["normal", "skewed", "heavy", "unequal"]
EVERY = [Linear(), Curve(), Logistic([1, 2], 0.2), Noise(20), Subjects(), Series()]


@pytest.mark.parametrize("population", EVERY, ids=lambda p: type(p).__name__)
def test_a_seed_fixes_the_sample_and_samples_share_nothing(population):
    first = population.sample(12, rng=1)
    assert first.equals(pickle.loads(pickle.dumps(population)).sample(12, np.random.default_rng(1)))
    assert not first.equals(population.sample(12, rng=2))
    first.columns.name = "edited"
    assert population.sample(12).columns.name is None


@pytest.mark.parametrize("correlation", [-0.4, 0, 0.9])
def test_least_squares_recovers_a_linear_population(correlation):
    population = Linear([2, 0, -1], intercept=3, noise=0.5, correlation=correlation)
    data = population.sample(50_000, rng=1)
    fit = smf.ols(population.formula, data).fit()
    assert ((fit.params - population.coef).abs() < 4 * fit.bse).all()
    expected = correlation + (1 - correlation) * np.eye(3)
    np.testing.assert_allclose(data[population.columns].cov(), expected, atol=0.03)


@pytest.mark.parametrize("kind", [Linear, Curve])
@pytest.mark.parametrize(
    ("errors", "law"),
    [
        ("normal", stats.norm()),
        ("skewed", stats.expon(-1)),
        ("heavy", stats.t(3, scale=3**-0.5)),
        ("unequal", stats.norm()),
    ],
)
def test_errors_follow_their_stated_law(kind, errors, law):
    population = kind(noise=2, errors=errors)
    data = population.sample(40_000, rng=2)
    mean, sd = population.mean(data), population.sd(data)
    assert (sd**2).mean() == pytest.approx(4, rel=0.03)
    assert (sd.std() > 0.5) == (errors == "unequal")
    for y in data["y"], population.respond(data, rng=3):
        assert stats.kstest((y - mean) / sd, law.cdf).pvalue > 0.001


@pytest.mark.parametrize("errors", SHAPES)
def test_true_error_of_a_wrong_line_matches_theory(errors):
    population = Linear([2, 1], noise=1.5, correlation=0.5, errors=errors)

    def wrong(rows):  # Off by 0.5 + x1 + x2, whose mean square is 0.25 + 3.
        return 0.5 + rows["x1"]

    assert population.error(wrong) == pytest.approx(2.25 + 3.25, rel=0.002)
    assert population.error(wrong, "rmse") == pytest.approx(5.5**0.5, rel=0.002)
    assert population.error(wrong, "r2") == pytest.approx(1 - 5.5 / 9.25, abs=0.002)
    data = population.sample(400_000, rng=1)
    mae = (data["y"] - wrong(data)).abs().mean()
    assert population.error(wrong, "mae") == pytest.approx(mae, rel=0.005)


def test_maximum_likelihood_recovers_a_logistic_population():
    population = Logistic([1, -0.5], prevalence=0.1, correlation=0.3, square=0.4)
    data = population.sample(100_000, rng=1)
    assert data["y"].dtype == np.int64
    assert data["y"].mean() == pytest.approx(0.1, abs=0.003)
    fit = smf.logit(population.formula + " + I(x1 ** 2)", data).fit(disp=0)
    assert ((fit.params - population.coef).abs() < 4 * fit.bse).all()


def test_true_error_of_a_classifier_matches_a_huge_test_set():
    population, rival = Logistic([1.5, 1], prevalence=0.2), Logistic([1, 0], prevalence=0.3)
    data = population.sample(400_000, rng=1)
    y, p = data["y"], rival.probability(data)
    assert population.error(rival) == pytest.approx((y != (p > 0.5)).mean(), abs=0.003)
    for name, score in {"auc": sk.roc_auc_score, "log_loss": sk.log_loss}.items():
        assert population.error(rival, name) == pytest.approx(score(y, p), abs=0.003)


def test_a_classifier_is_judged_at_its_own_cutoff():
    population = Logistic([2], prevalence=0.2)
    fitted = Logit("y ~ x", cutoff=0.1).fit(population.sample(200, rng=1))
    recall = fitted.score(population.sample(200_000, rng=2), "recall")["recall"]
    assert population.error(fitted, "recall") == pytest.approx(recall, abs=0.006)


def test_nothing_predicts_noise():
    population = Noise(30, prevalence=0.3)
    data = population.sample(20_000, rng=1)
    assert data.corr()["y"].drop("y").abs().max() < 0.03
    assert population.error(lambda rows: rows["x1"] * 0) == pytest.approx(0.3, abs=0.001)
    auc = population.error(lambda rows: stats.norm.cdf(rows["x1"]), "auc")
    assert auc == pytest.approx(0.5, abs=0.005)


@pytest.mark.parametrize("prevalence", [0.01, 0.3])
def test_no_predictor_of_noise_is_related_to_the_labels_by_accident(prevalence):
    population = Noise(8, prevalence)
    for name in population.columns:
        for metric, true in {"auc": 0.5, "precision": prevalence}.items():
            found = population.error(lambda rows, x=name: stats.norm.cdf(rows[x]), metric)
            assert found == pytest.approx(true)


@pytest.mark.parametrize("metric", ["auc", "brier", "error_rate"])
def test_a_scikit_learn_classifier_is_judged_by_its_probabilities(metric):
    population = Logistic()
    data = population.sample(100, rng=1)
    theirs = LogisticRegression(C=1e9, tol=1e-9).fit(data[["x"]], data["y"])
    expected = population.error(Logit("y ~ x").fit(data), metric)
    assert population.error(theirs, metric) == pytest.approx(expected, abs=1e-4)


def test_predictions_are_matched_with_the_rows_by_label():
    assert Linear().error(lambda rows: 1 + 2 * rows["x"].sort_values()) == pytest.approx(1)


def test_visits_of_a_subject_are_alike():
    population = Subjects(visits=2, between=2, noise=1, likeness=0.7)
    data = population.sample(60_000, rng=1)
    errors, x = (data["y"] - population.mean(data)).to_numpy(), data["x2"].to_numpy()
    np.testing.assert_allclose(np.cov(errors[::2], errors[1::2]), [[5, 4], [4, 5]], rtol=0.04)
    np.testing.assert_allclose(np.cov(x[::2], x[1::2]), [[1, 0.7], [0.7, 1]], rtol=0.04)
    assert population.error(population) == 5


def test_a_series_is_stationary_from_its_first_step():
    population, rng = Series(0.6, trend=1, noise=2), np.random.default_rng(1)
    y = np.array([population.sample(3, rng)["y"] for _ in range(4000)])
    lags = np.abs(np.subtract.outer(range(3), range(3)))
    np.testing.assert_allclose(y.mean(axis=0), [0, 1, 2], atol=0.12)
    np.testing.assert_allclose(np.cov(y.T), 4 * 0.6**lags, atol=0.3)


def test_true_forecast_error_matches_what_the_series_goes_on_to_do():
    population, rng = Series(0.8, trend=0.1), np.random.default_rng(1)
    gaps = []
    for _ in range(600):
        data = population.sample(15, rng)
        past, last = data[:10], data["y"][9]
        true = population.error(lambda rows, y=last: rows["time"] * 0 + y, after=past, horizon=5)
        gaps.append(true - ((data["y"][10:] - last) ** 2).mean())
    assert abs(np.mean(gaps)) < 3.5 * stats.sem(gaps)


def test_truth_is_matched_by_name_and_keeps_the_index():
    data = pd.DataFrame({"x2": [1, 0], "x1": [0, 1]}, index=["b", "b"])
    assert list(Linear([10, 20], intercept=0).mean(data).items()) == [("b", 20), ("b", 10)]


def test_a_model_that_edits_its_rows_cannot_spoil_the_truth():
    population = Linear()
    population.error(lambda rows: rows.pop("x"))
    assert population.error(population) == 1


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: Linear(errors="skew"), "Did you mean 'skewed'"),
        (lambda: Linear(noise=-1), "noise must be a number, 0 or more"),
        (lambda: Linear([]), "number of slopes"),
        (lambda: Linear([1, np.nan]), "Each slope"),
        (lambda: Linear([1, 1, 1], correlation=-0.6), "from -0.5 to 1"),
        (lambda: Logistic(prevalence=20), "prevalence"),
        (lambda: Curve(low=2), "high must be"),
        (lambda: Linear().sample(0), "n must be"),
        (lambda: Noise().sample(10**6), "past the limit"),
        (lambda: Linear([1, 1]).mean(pd.DataFrame({"x1": [0]})), "'x2' not found"),
        (lambda: Linear().error(object()), r"model.fit\(data\)"),
        (lambda: Linear().error(lambda rows: [1, 2]), "2 values"),
        (lambda: Linear().error(OLS("I(2*y) ~ x").fit(Linear().sample(9, 1))), "function of y"),
        (lambda: Noise(1).error(Logit("y ~ x", event=0).fit(Noise(1).sample(50, 1))), "class 0"),
        (lambda: Logistic().error(lambda rows: rows["x"] > 0, "auc"), "gave classes"),
        (lambda: Logistic().respond(pd.DataFrame({"x": [np.nan, 1]})), "missing values"),
        (lambda: Curve(lambda x: np.where(x < 0.5, np.nan, x)).sample(20, 1), "undefined"),
        (lambda: Series().error(Series()), "after="),
    ],
)
def test_mistakes_are_named(mistake, message):
    with pytest.raises(InputError, match=message):
        mistake()
