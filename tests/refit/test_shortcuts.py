"""Every shortcut against the plain loop, on designs chosen to be awkward."""

import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.linear_model import Ridge
from sklearn.model_selection import ShuffleSplit

import coursekit as ck

pytestmark = pytest.mark.filterwarnings("ignore::coursekit.StatisticalWarning")

TERMS = ["a + b", "a + b + g", "a * g", "0 + a + b", "poly(a, 3) + scale(b)", "a + I(2*a) + rare"]
SPLITTERS = [
    ck.LeaveOneOut(),
    ck.KFold(4, repeats=2),
    ck.TimeSeriesSplit(2),
    ck.Bootstrap(12),
    ShuffleSplit(3, test_size=0.2),
]
seeded = settings(max_examples=60, derandomize=True, deadline=None, phases=[Phase.generate])


@st.composite
def problems(draw, kinds=(ck.OLS, ck.Logit)):
    rng, n = np.random.default_rng(draw(st.integers(0, 9999))), draw(st.integers(24, 60))
    a, noise = rng.normal(size=(2, n))
    signal = a * draw(st.sampled_from([1, 6]))  # 6 is separated, or nearly
    a[0] *= draw(st.sampled_from([1, 30, 1e4]))  # high leverage
    b = a + noise * draw(st.sampled_from([1, 1e-2, 1e-4]))  # near-collinear
    data = pd.DataFrame({"a": a, "b": b * 1e3, "rare": np.arange(n) % 12 == 0})
    data["g"] = rng.permutation(np.resize(list("uvw"), n))
    data["subject"] = rng.integers(9, size=n)
    kind = draw(st.sampled_from(kinds))
    y = signal + rng.logistic(size=n)
    return kind(f"y ~ {draw(st.sampled_from(TERMS))}"), data.assign(
        y=y if kind is ck.OLS else y > 0
    )


def assert_engines_agree(job):
    """The same numbers to 1e-8 of their scale, or the same refusal."""
    try:
        expected = np.asarray(job(engine="refit", rng=1), dtype=float)
    except ck.InputError as refusal:
        with pytest.raises(ck.InputError, match=re.escape(str(refusal))):
            job(engine="auto", rng=1)
        return
    scale = np.abs(np.where(np.isfinite(expected), expected, 0)).max(axis=0)
    scale = np.where(scale > 0, scale, 1)
    actual = np.asarray(job(engine="auto", rng=1), dtype=float)
    assert_allclose(actual / scale, expected / scale, rtol=0, atol=1e-8)


@seeded
@given(problems(), st.sampled_from(SPLITTERS))
def test_held_out_predictions(problem, cv):
    assert_engines_agree(lambda **how: ck.cross_validate(*problem, cv, **how).predictions)


@seeded
@given(problems(), st.sampled_from([3, ck.LeaveOneGroupOut(), ck.LeavePOut(2), ck.Bootstrap(9)]))
def test_held_out_groups(problem, cv):
    assert_engines_agree(
        lambda **how: ck.cross_validate(*problem, cv, groups="subject", **how).predictions
    )


@seeded
@given(problems(), st.sampled_from([None, "subject"]))
def test_pairs_bootstrap(problem, groups):
    assert_engines_agree(lambda **how: ck.bootstrap(*problem, 15, groups=groups, **how).replicates)


@seeded
@given(problems([ck.OLS]), st.sampled_from(["residual", "wild"]))
def test_fixed_design_bootstrap(problem, resample):
    assert_engines_agree(
        lambda **how: ck.bootstrap(*problem, 9, resample=resample, **how).replicates
    )


@seeded
@given(problems())
def test_bootstrap_error(problem):
    assert_engines_agree(lambda **how: ck.bootstrap_error(*problem, "mse", 12, **how).resamples)


@seeded
@given(problems([ck.OLS]), st.sampled_from(["bootstrap", "jackknife+", "cv+"]))
def test_prediction_uncertainty(problem, method):
    new = problem[1].head(3)
    assert_engines_agree(
        lambda **how: ck.prediction_uncertainty(*problem, new, method, n_resamples=15, **how).table
    )


@pytest.mark.parametrize("method", ["bca", "studentized"])
@pytest.mark.parametrize(
    ("model", "name", "resample"),
    [
        (ck.OLS("employed ~ ."), "longley", "residual"),
        (ck.OLS("prestige ~ ."), "duncan", "pairs"),
        (ck.OLS("prestige ~ ."), "duncan", "wild"),
        (ck.Logit("low ~ age + race"), "birthwt", "pairs"),
    ],
)
def test_intervals_that_need_the_jackknife_or_standard_errors(model, name, resample, method):
    data = ck.datasets.load(name)
    assert_engines_agree(
        lambda **how: ck.bootstrap(model, data, 59, resample=resample, **how).interval(0.8, method)
    )


def test_leave_p_out_and_longley():
    model, data = ck.OLS("employed ~ ."), ck.datasets.load("longley")
    for cv in ck.LeavePOut(2), ck.LeaveOneOut():
        fast, plain = (ck.cross_validate(model, data, cv, engine=e) for e in ("auto", "refit"))
        assert fast.engine != "refit"
        assert_allclose(fast.predictions, plain.predictions, rtol=1e-11)


@pytest.mark.parametrize(
    "model",
    [
        ck.Logit("I(k > 1) ~ a + b + rare"),
        ck.Logit("cbind(k, m - k) ~ a + b"),
        ck.Poisson("k ~ a + b + offset(log(m))"),
    ],
)
def test_folds_of_a_long_table(model):
    rng, n = np.random.default_rng(0), 12_000
    data = pd.DataFrame({"a": rng.normal(size=n), "b": rng.lognormal(size=n)})
    data = data.assign(m=rng.integers(1, 9, n), rare=np.arange(n) < 3)
    data["k"] = rng.binomial(data.m, 1 / (1 + np.exp(-data.a)))
    data.loc[:2, ["k", "m"]] = [[0, 4], [3, 4], [0, 4]]
    assert_engines_agree(lambda **how: ck.cross_validate(model, data, **how).predictions)


def test_logistic_leave_one_out_on_a_long_table():
    data, model = ck.datasets.load("fraud_simulated"), ck.Logit("status ~ log(index)", "fraud")
    predicted = ck.cross_validate(model, data, ck.LeaveOneOut()).predictions["predicted"]
    by_influence = ck.diagnose(model.fit(data)).influence["cooks_d"].sort_values().index
    for row in by_influence[[0, 15_000, -3000, -1000, -300, -100, -30, -1]]:
        refitted = model.fit(data.drop(row)).predict(data.loc[[row]]).item()
        assert predicted[row] == pytest.approx(refitted, rel=1e-9)


@pytest.mark.parametrize("kind", [ck.OLS, ck.Logit])
def test_a_wide_design(kind):
    rng = np.random.default_rng(0)
    data = (
        pd.DataFrame(rng.normal(size=(1500, 120))).add_prefix("x").assign(y=rng.random(1500) < 0.5)
    )
    assert_engines_agree(lambda **how: ck.bootstrap(kind("y ~ ."), data, 3, **how).replicates)


@pytest.mark.parametrize("columns", [26, 64])
@pytest.mark.parametrize("cv", [ck.LeaveOneOut(), ck.KFold(5)])
def test_a_wide_logistic_design_with_a_remote_row_and_a_rare_flag(columns, cv):
    rng = np.random.default_rng(columns)
    X = rng.normal(size=(6 * columns, columns))
    X[0] *= 8
    data = pd.DataFrame(X).add_prefix("x").assign(y=X[:, 0] > rng.logistic(size=len(X)))
    data["flag"] = data.index.isin([*data.index[data["y"]][:1], *data.index[~data["y"]][:4]])
    model = ck.Logit("y ~ .")
    assert ck.cross_validate(model, data, cv, rng=1).engine == "batched Newton"
    assert_engines_agree(lambda **how: ck.cross_validate(model, data, cv, **how).predictions)


@pytest.mark.parametrize(
    ("model", "cv", "engine"),
    [
        (ck.OLS("mpg ~ poly(weight, 2)"), ck.LeaveOneOut(), "hat matrix"),
        (ck.OLS("mpg ~ weight"), 5, "downdating"),
        (ck.OLS("mpg ~ weight"), ck.Bootstrap(5), "count weights"),
        (ck.Logit("I(mpg > 20) ~ weight"), 5, "batched Newton"),
        (ck.OLS("mpg ~ 0 + center(weight)"), 5, "refit"),
        (ck.OLS("mpg ~ center(weight):year"), 5, "refit"),
        (ck.OLS("mpg ~ I(center(weight)**2)"), 5, "refit"),
        (ck.Estimator(Ridge(), "mpg ~ weight"), 5, "refit"),
    ],
)
def test_a_shortcut_is_taken_just_where_it_is_exact(model, cv, engine):
    assert ck.cross_validate(model, ck.datasets.load("auto"), cv, rng=1).engine == engine


def test_a_spline_learns_its_knots_in_every_fold():
    data, model = ck.datasets.load("auto").head(40), ck.OLS("mpg ~ bs(weight, df=6)")
    by_hand = [model.fit(data.drop(i)).predict(data.loc[[i]]).item() for i in data.index]
    held_out = ck.cross_validate(model, data, ck.LeaveOneOut()).predictions["predicted"]
    assert_allclose(held_out, by_hand)
    fitted = model.fit(data)
    assert not np.allclose(data["mpg"] - fitted.residuals / (1 - fitted.leverage), by_hand)
