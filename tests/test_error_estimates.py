import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import KNeighborsClassifier

import coursekit as ck

BIRTHS = ck.datasets.load("birthwt")
NEAREST = ck.Estimator(KNeighborsClassifier(1), "y ~ x")


def refits(model, data, count):
    splits = list(ck.Bootstrap(count, rng=1).split(data))
    return splits, np.array([model.fit(data.iloc[train]).predict(data) for train, _ in splits])


@pytest.mark.parametrize("metric", ["error_rate", "brier"])
def test_the_five_estimates_follow_their_definitions(metric):
    model, y = ck.Logit("low ~ age + lwt + race + smoke"), BIRTHS["low"].to_numpy()
    loss = {"error_rate": lambda y, p: y != (p > 0.5), "brier": lambda y, p: (y - p) ** 2}[metric]
    splits, predicted = refits(model, BIRTHS, 40)
    losses, full = loss(y, predicted), model.fit(BIRTHS).predict(BIRTHS).to_numpy()
    oob = np.mean([losses[[i in test for _, test in splits], i].mean() for i in range(len(y))])
    apparent, gamma = loss(y, full).mean(), loss(y[:, None], full).mean()
    weight = 0.632 / (1 - 0.368 * (oob - apparent) / (gamma - apparent))
    optimism = np.mean(
        [a.mean() - a[train].mean() for a, (train, _) in zip(losses, splits, strict=True)]
    )
    blends = [(1 - w) * apparent + w * oob for w in (0, 1, 0.632, weight)]
    result = ck.bootstrap_error(model, BIRTHS, metric, 40, rng=1)
    assert list(result.estimates.index) == [
        "apparent",
        "oob",
        ".632",
        ".632+",
        "optimism_corrected",
    ]
    assert_allclose(result.estimates, [*blends, apparent + optimism], rtol=1e-8)


def test_the_optimism_of_auc():
    model, y = ck.Logit("low ~ age + lwt"), BIRTHS["low"].to_numpy()
    splits, predicted = refits(model, BIRTHS, 15)
    pairs = zip(splits, predicted, strict=True)
    optimism = np.mean([roc_auc_score(y[t], p[t]) - roc_auc_score(y, p) for (t, _), p in pairs])
    estimates = ck.bootstrap_error(model, BIRTHS, "auc", 15, rng=1).estimates
    assert estimates["apparent"] - estimates["optimism_corrected"] == pytest.approx(optimism)


def test_a_score_and_its_error_agree():
    model = ck.Logit("low ~ age + lwt")
    right, wrong = (ck.bootstrap_error(model, BIRTHS, m, rng=1) for m in ("accuracy", "error_rate"))
    assert_allclose(right.estimates + wrong.estimates, 1)
    mse, rmse = (ck.bootstrap_error(ck.OLS("bwt ~ lwt"), BIRTHS, m, rng=1) for m in ("mse", "rmse"))
    assert rmse.estimates["oob"] == pytest.approx(np.sqrt(mse.estimates["oob"]))


@pytest.mark.parametrize("metric", ["error_rate", "accuracy", "auc"])
def test_estimates_stay_in_range_when_a_model_is_worse_than_chance(metric):
    data = pd.DataFrame({"x": range(20), "y": [0, 1] * 10})
    result = ck.bootstrap_error(NEAREST, data, metric, 50, rng=1)
    assert result.estimates.between(0, 1).all()
    assert result.overfitting_rate == 1


def test_nearest_neighbour_on_noise_gives_the_published_values():
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"x": rng.random(2000), "y": rng.random(2000) < 0.5})
    estimates = ck.bootstrap_error(NEAREST, data, n_resamples=20, rng=1).estimates
    assert_allclose(estimates, [0, 0.5, 0.316, 0.5, 0.184], atol=0.03)


def test_an_empty_out_of_bag_set_is_passed_over():
    result = ck.bootstrap_error(ck.OLS("y ~ 1"), pd.DataFrame({"y": [0.0, 2.0]}), rng=1)
    assert result.resamples["oob"].isna().any()
    assert result.estimates["oob"] == pytest.approx(4)


def test_a_rare_level_is_counted_and_stops_nothing():
    data = pd.DataFrame({"g": ["a"] * 15 + ["b"] * 14 + ["c"], "y": np.arange(30.0)})
    lacking = sum(29 not in train for train, _ in ck.Bootstrap(200, rng=1).split(data))
    for job in ck.bootstrap_error, ck.bootstrap:
        with pytest.warns(ck.StatisticalWarning, match=f"Skipped {lacking} of 200.*'g'.*'c'"):
            job(ck.OLS("y ~ g"), data, n_resamples=200, rng=1)


def test_several_metrics_share_the_refits_and_each_gets_its_own_answer():
    model, names = ck.Logit("low ~ age + lwt"), ["brier", "auc", "recall"]
    together = ck.bootstrap_error(model, BIRTHS, names, 30, rng=1)
    assert list(together.table) == names
    for name in names:
        alone = ck.bootstrap_error(model, BIRTHS, name, 30, rng=1)
        assert_allclose(together.table[name], alone.estimates)


def noise(n, p, seed):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(rng.normal(size=(n, p))).add_prefix("x").assign(y=np.arange(n) % 2)


def test_the_figure_put_forward_for_a_forest_on_noise_is_near_a_half():
    forest = ck.Estimator(RandomForestClassifier(20), "y ~ .")
    result = ck.bootstrap_error(forest, noise(300, 5, 0), "auc", 10, rng=1)
    assert result.estimates["optimism_corrected"] > 0.85 and abs(result.estimate - 0.5) < 0.07
    assert str(result).splitlines()[1].startswith(f"For auc, quote oob: {result.estimate:.4g}.")


def test_the_auc_put_forward_for_a_regression_on_noise_is_near_a_half():
    model = ck.Logit("y ~ .")
    results = [ck.bootstrap_error(model, noise(100, 10, k), "auc", 20, rng=k) for k in range(60)]
    assert np.mean([result.estimates["optimism_corrected"] for result in results]) > 0.54
    assert abs(np.mean([result.estimate for result in results]) - 0.5) < 0.025


def test_a_roomy_regression_gets_the_optimism_correction_and_a_crowded_one_nothing():
    roomy = ck.bootstrap_error(ck.OLS("mpg ~ weight"), ck.datasets.load("auto"), rng=1)
    assert roomy.estimate == roomy.estimates["optimism_corrected"]
    crowded = ck.bootstrap_error(ck.OLS("x0 ~ ."), noise(40, 18, 0), n_resamples=20, rng=1)
    assert np.isnan(crowded.estimate) and "cross_validate" in str(crowded)


@pytest.mark.parametrize("groups", [None, "lwt"])
def test_the_interval_is_that_of_nested_cross_validation(groups):
    model, data = ck.Logit("low ~ age + smoke"), BIRTHS.copy()
    result = ck.bootstrap_error(model, data, ["auc", "brier"], 20, rng=1, groups=groups)
    validated = ck.cross_validate(model, BIRTHS, rng=1, groups=groups)
    data["low"] = 0  # The interval is made later, and must not see this.
    assert result.interval() == validated.interval("auc")
    assert result.interval("brier", 0.8) == validated.interval("brier", 0.8)
    assert result.interval()[0] < result.estimate < result.interval()[1]


@pytest.mark.parametrize("metric", ["mse", "mae"])
def test_a_numeric_response_has_that_interval_too(metric):
    model = ck.OLS("bwt ~ lwt")
    result = ck.bootstrap_error(model, BIRTHS, metric, rng=1)
    low, high = result.interval()
    assert (low, high) == ck.cross_validate(model, BIRTHS, rng=1).interval(metric)
    assert low < result.estimate < high
