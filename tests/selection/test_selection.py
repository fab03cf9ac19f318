import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.model_selection import ShuffleSplit

import coursekit as ck

AUTO = ck.datasets.load("auto")
DEGREES = {d: ck.OLS(f"mpg ~ poly(horsepower, {d})") for d in range(1, 6)}


def test_models_are_compared_on_the_rows_that_all_can_use():
    z = [1, None, 0, None, 0, None, 1, None]
    data = pd.DataFrame({"y": [1, 9, 3, 0, 4, 12, 7, 2], "x": range(8), "z": z})
    with pytest.warns(ck.StatisticalWarning, match="Dropped 4 of 8 rows.*all the models"):
        result = ck.compare({"x": ck.OLS("y ~ x"), "z": ck.OLS("y ~ z")}, data, ck.LeaveOneOut())
    alone = ck.cross_validate(ck.OLS("y ~ x"), data.dropna(), ck.LeaveOneOut())
    assert result.scores["x"] == pytest.approx(alone.scores["mse"])


@pytest.mark.parametrize("cv", [5, ck.KFold(), ShuffleSplit(4)])
def test_unseeded_folds_are_still_shared(cv):
    result = ck.compare({"a": DEGREES[1], "b": ck.OLS("mpg ~ horsepower")}, AUTO, cv)
    assert_allclose(result.folds["a"], result.folds["b"])
    assert result.best == "a"


def test_models_of_different_things_are_not_compared():
    with pytest.raises(ValueError, match="predict different things"):
        ck.compare({"a": DEGREES[1], "b": ck.OLS("log(mpg) ~ weight")}, AUTO)


def test_the_correction_widens_a_paired_t_test_by_the_published_factor():
    result = ck.compare(DEGREES, AUTO, ck.KFold(8, repeats=3), rng=1)
    naive = stats.ttest_rel(result.folds[1], result.folds[2])
    t = naive.statistic / np.sqrt(1 + 24 / 7)
    assert result.difference(1, 2)["pvalue"] == pytest.approx(2 * stats.t.sf(abs(t), 23))


def test_the_uncertainty_of_rmse_is_not_that_of_mae_under_leave_one_out():
    mse, rmse = (ck.compare(DEGREES, AUTO, ck.LeaveOneOut(), metric) for metric in ("mse", "rmse"))
    assert_allclose(rmse.table["difference"], rmse.scores - rmse.scores.min(), atol=1e-12)
    assert_allclose(rmse.standard_errors, mse.standard_errors / (2 * rmse.scores), rtol=0.01)


def test_the_corrected_test_keeps_near_its_size_where_the_naive_one_does_not():
    rng, rejected = np.random.default_rng(0), []
    models = {name: ck.OLS(f"y ~ {name}") for name in "ab"}  # equally good, by symmetry
    for _ in range(400):
        a, b, noise = rng.normal(size=(3, 60))
        data = pd.DataFrame({"a": a, "b": b, "y": a + b + noise})
        result = ck.compare(models, data, ck.KFold(5, repeats=6), rng=rng)
        gaps = result.folds["a"] - result.folds["b"]
        rejected.append(
            [result.difference("a", "b")["pvalue"] < 0.05, abs(gaps.mean()) > 2 * gaps.sem()]
        )
    corrected, naive = np.mean(rejected, axis=0)
    assert corrected < 0.12 < 0.3 < naive


def test_the_learning_curve_of_least_squares_follows_theory():
    rng, sizes = np.random.default_rng(0), np.array([12, 30])
    data = pd.DataFrame(rng.normal(size=(4000, 4)), columns=list("abcy"))
    table = ck.learning_curve(ck.OLS("y ~ ."), data, sizes, ck.KFold(5, 120), rng=1).table
    assert_allclose(table["training"] / data["y"].var(), 1 - 4 / sizes, rtol=0.06)
    expected = (1 + 1 / sizes) * (sizes - 2) / (sizes - 5)
    assert_allclose(table["validation"] / data["y"].var(), expected, rtol=0.06)


def test_the_validation_curve_pairs_the_fit_with_its_cross_validation():
    table = ck.validation_curve(DEGREES, AUTO, rng=1).table
    assert_allclose(table["validation"], ck.compare(DEGREES, AUTO, rng=1).scores)
    assert_allclose(table["training"], [m.fit(AUTO).rss / len(AUTO) for m in DEGREES.values()])


def test_the_printout_says_when_a_difference_is_not_the_gap_between_two_scores():
    auto = ck.datasets.load("auto")
    models = {"line": ck.OLS("mpg ~ horsepower"), "curve": ck.OLS("mpg ~ poly(horsepower, 2)")}
    assert "not quite the gap" not in str(ck.compare(models, auto, 8, rng=1))  # 49 rows in each
    assert "not quite the gap" in str(ck.compare(models, auto, 5, rng=1, groups="cylinders"))
