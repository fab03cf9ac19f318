"""The interval for a new observation when the noise changes with x."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.neighbors import KNeighborsRegressor
from sklearn.tree import DecisionTreeRegressor

import coursekit as ck
from coursekit.prediction import plus, uncertainty

MODEL = ck.OLS("y ~ a + b")
NEW = pd.DataFrame({"a": 0.0, "b": [-1.0, 0.0, 1.0]})


def fan(n=1500, seed=0):
    a, b, noise = np.random.default_rng(seed).normal(size=(3, n))
    return pd.DataFrame({"a": a, "b": b, "y": a + np.exp(b / 2) * noise})


@pytest.mark.parametrize(
    ("model", "method"),
    [
        *((MODEL, method) for method in ("auto", *uncertainty.METHODS)),
        (ck.Estimator(KNeighborsRegressor(40), "y ~ a + b"), "cv+"),
        (ck.Custom(MODEL.fit), "cv+"),
    ],
    ids=str,
)
def test_every_method_and_model_can_give_the_sd_at_x(model, method):
    result = ck.prediction_uncertainty(model, fan(), NEW, method, spread="auto", rng=1)
    table, sd = result.table, np.exp(NEW["b"] / 2)
    assert_allclose(table["new_sd"], sd, rtol=0.1)
    assert_allclose(table["upper"] - table["lower"], 2 * 1.96 * sd, rtol=0.12)
    assert result.follows == ("b",) and "changes with b" in repr(result)


def test_only_a_named_method_or_a_constant_spread_pools():
    def table(*method, **options):
        return ck.prediction_uncertainty(MODEL, fan(300), NEW, *method, rng=1, **options).table

    assert_allclose(table(spread="constant"), table("bootstrap"))
    assert np.ptp(table("bootstrap")["new_sd"]) < 0.02
    assert np.ptp(table()["new_sd"]) > 0.7 and np.ptp(table(n_resamples=99)["new_sd"]) > 0.7


def test_the_robust_sd_of_the_mean_is_statsmodels_hc3():
    data = fan(60)
    theirs = MODEL.fit(data).statsmodels.get_robustcov_results("HC3").cov_params()
    X = np.column_stack([np.ones(3), NEW])
    ours = ck.prediction_uncertainty(MODEL, data, NEW).table["mean_sd"]
    assert_allclose(ours**2, np.diag(X @ theirs @ X.T))


def test_the_spread_may_follow_a_factor_with_a_rare_level():
    rng, kind = np.random.default_rng(0), np.array(["calm"] * 300 + ["wild"] * 300 + ["lone"])
    data = pd.DataFrame({"k": kind, "y": np.where(kind == "wild", 3, 1) * rng.normal(size=601)})
    new = pd.DataFrame({"k": ["wild", "calm", "lone"]})
    sd = ck.prediction_uncertainty(ck.OLS("y ~ k"), data, new).table["new_sd"]
    assert_allclose(sd[:2], [3, 1], rtol=0.1)
    assert np.isfinite(sd[2]) and sd[2] > 1


@pytest.mark.parametrize("method", ["auto", "bootstrap", "jackknife+"])
def test_a_constant_prediction_does_not_seem_to_foretell_its_residuals(method):
    data = fan(200).assign(y=lambda d: d["a"])
    result = ck.prediction_uncertainty(ck.OLS("y ~ 1"), data, NEW, method, spread="auto", rng=1)
    assert_allclose(result.table["new_sd"], data["y"].std(), rtol=0.03)


def test_units_and_the_other_new_rows_change_nothing():
    data = fan(200)
    table = ck.prediction_uncertainty(MODEL, data, NEW).table
    assert_allclose(ck.prediction_uncertainty(MODEL, data, NEW.tail(1)).table, table.tail(1))
    scaled = ck.prediction_uncertainty(MODEL, data * [1e6, 1e-6, 1e3], NEW * [1e6, 1e-6]).table
    assert_allclose(scaled, table * 1e3, rtol=1e-5)


def test_a_fit_without_noise_has_no_width():
    data = fan(50).assign(y=lambda d: 0 * d["a"])
    assert_allclose(ck.prediction_uncertainty(MODEL, data, NEW).table, 0, atol=1e-12)


def test_new_rows_outside_the_data_are_named():
    data = fan(200).assign(b=lambda d: d["a"] + d["b"] / 10)
    new = pd.DataFrame({"a": [1, 9, 1, None], "b": [1, 1, -1, 0]}, ["in", "far", "odd", "gap"])
    result = ck.prediction_uncertainty(MODEL, data, new)
    assert result.outside.tolist() == [False, True, True, False]
    assert "2 new rows lie outside the data ('far', 'odd'): a runs only from" in repr(result)
    assert "outside" not in repr(ck.prediction_uncertainty(MODEL, data, data))


@pytest.mark.parametrize("groups", [None, "g"])
def test_the_search_for_cv_plus_finds_the_order_statistic(groups, monkeypatch):
    data = fan(1200).round(1).assign(g=np.arange(1200) ** 2 // 20_000)

    def table():
        options = {"cv": 5, "rng": 1, "groups": groups, "spread": "auto"}
        return ck.prediction_uncertainty(MODEL, data, data.head(20), "cv+", **options).table

    in_full = table()
    monkeypatch.setattr(plus, "CELLS", 1)
    assert_allclose(table(), in_full, atol=1e-9)


@pytest.mark.parametrize(("method", "rows"), [("bootstrap", 50), ("jackknife+", 100_000)])
def test_too_many_predictions_are_refused_before_any_fit(method, rows):
    never = ck.Custom(lambda train: pytest.fail("A model was fitted."))
    with pytest.raises(ck.InputError, match="past the limit of 100,000,000"):
        ck.prediction_uncertainty(never, fan(rows), fan(1200), method, n_resamples=100_000)


def test_a_model_that_takes_gaps_gets_an_interval_at_a_row_with_one():
    data = fan(300).assign(a=lambda d: d["a"].where(d.index % 5 > 0))
    tree = ck.Estimator(DecisionTreeRegressor(max_depth=2), "y ~ a + b")
    table = ck.prediction_uncertainty(tree, data, data.head(2), n_resamples=20, rng=1).table
    assert np.isnan(data["a"][0]) and np.isfinite(table).all(axis=None)


def test_a_count_over_a_long_exposure_has_the_noise_of_a_count():
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"t": rng.uniform(1, 5, 400)}).assign(y=lambda d: rng.poisson(d.t))
    model, new = ck.Poisson("y ~ offset(log(t))"), pd.DataFrame({"t": [100]})
    row = ck.prediction_uncertainty(model, data, new, n_resamples=200, rng=1).table.iloc[0]
    assert row.new_sd == pytest.approx(np.hypot(row.prediction**0.5, row.mean_sd), rel=0.15)
