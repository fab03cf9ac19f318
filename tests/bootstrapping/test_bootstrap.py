import json
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import coursekit as ck
from coursekit.bootstrapping.result import METHODS

AUTO = ck.datasets.load("auto")
SKEWED = np.random.default_rng(0).lognormal(size=31)


def test_five_intervals_match_r_on_the_same_resamples(rscript, tmp_path):
    data = AUTO.iloc[::10].rename(columns={"mpg": "y", "weight": "x"})
    data.to_csv(tmp_path / "data.csv")
    resamples = [train for train, _ in ck.Bootstrap(350, rng=1).split(data)]
    np.savetxt(tmp_path / "resamples.csv", resamples, fmt="%d", delimiter=",")
    script = Path(__file__).with_name("boot.R")
    r = json.loads(
        subprocess.run([rscript, script], cwd=tmp_path, capture_output=True, check=True).stdout
    )
    mean, line = (
        ck.bootstrap(np.mean, data["y"], 350, rng=1),
        ck.bootstrap(ck.OLS("y ~ x"), data, 350, rng=1),
    )
    for method in METHODS:
        assert_allclose(mean.interval(0.9, method), r["mean"][method], rtol=1e-9)
        assert_allclose(
            [end["x"] for end in line.interval(0.9, method)], r["slope"][method], rtol=1e-9
        )


@pytest.mark.parametrize("statistic", [np.mean, np.std, stats.skew])
def test_scipy_agrees(statistic):
    ours, theirs = (
        ck.bootstrap(statistic, SKEWED, rng=1),
        stats.bootstrap((SKEWED,), statistic, rng=1),
    )
    assert_allclose(ours.replicates, theirs.bootstrap_distribution)
    assert ours.standard_error == pytest.approx(theirs.standard_error)
    assert_allclose(
        ours.interval(method="bca"), theirs.confidence_interval, rtol=0.01
    )  # it interpolates otherwise


@pytest.mark.parametrize("x", [SKEWED, SKEWED[1:], np.round(4 * SKEWED[3:])])
@pytest.mark.parametrize(
    "statistic", [np.mean, np.median, np.var, np.std, np.max, pd.Series.std, pd.Series.median]
)
def test_closed_forms_equal_the_plain_loop(statistic, x):
    data = x if statistic.__module__ == "numpy" else pd.Series(x)
    fast, plain = (ck.bootstrap(statistic, data, 9, rng=1, engine=e) for e in ("auto", "refit"))
    assert (fast.engine, plain.engine) == ("vectorised", "refit")
    assert_allclose(fast.replicates, plain.replicates)
    assert_allclose(fast.study.jackknife(), plain.study.jackknife())
    assert_allclose(fast.study.standard_errors[1], plain.study.standard_errors[1], atol=1e-12)


def test_a_function_that_ignores_its_axis_is_looped():
    result = ck.bootstrap(lambda x, axis=None: x.mean(), SKEWED, 20, rng=1)
    assert_allclose(result.replicates, ck.bootstrap(np.mean, SKEWED, 20, rng=1).replicates)


def test_rows_are_resampled_whole():
    data = pd.DataFrame({"x": range(10), "y": np.arange(10) + [1, -1] * 5})
    on_array = ck.bootstrap(lambda a: np.corrcoef(a.T)[0, 1], data.to_numpy(), 1999, rng=1)
    assert_allclose(on_array.interval(method="percentile"), (0.87, 0.98), atol=0.02)
    on_frame = ck.bootstrap(lambda d: d["x"].corr(d["y"]), data, 50, rng=1)
    assert_allclose(on_frame.replicates, on_array.replicates[:50])


def test_labelled_results_are_matched_by_name():
    data = pd.DataFrame({"g": list("aaaaabbbbc")})
    result = ck.bootstrap(lambda d: d["g"].value_counts(), data, 50, rng=1)
    counts = [(train < 5).sum() for train, _ in ck.Bootstrap(50, rng=1).split(data)]
    assert result.replicates["a"].tolist() == counts


@pytest.mark.parametrize(
    ("statistic", "x", "method"),
    [
        (np.median, [1, 2, 3, 3, 3, 3, 4, 9], "bca"),
        (np.mean, [0.1] * 7, "bca"),
        (np.mean, [0, 0, 0, 0, 1], "studentized"),
    ],
)
def test_an_undefined_interval_is_replaced_and_labelled(statistic, x, method):
    result = ck.bootstrap(statistic, x, 999, rng=1)
    with pytest.warns(ck.StatisticalWarning, match=f"{method} interval is undefined, because"):
        interval = result.interval(method=method)
    assert np.isfinite(interval).all()
    assert interval == result.interval(method="percentile")
    assert interval.method == "percentile"
    assert "because" in repr(interval)


def test_rounding_is_not_taken_for_a_standard_error():
    data = pd.DataFrame({"x": [1, 2, 3, 4, 5], "y": [2, 4, 5, 4, 5]})
    result = ck.bootstrap(ck.OLS("y ~ x"), data, 200, rng=1)
    with pytest.warns(ck.StatisticalWarning, match="standard error that is 0"):
        assert result.interval(method="studentized").method == "percentile"


def test_separated_resamples_are_counted_and_kept():
    data = pd.DataFrame({"x": [0] * 15 + [1] * 15, "y": [0, 0, 1] * 5 + [1] * 13 + [0] * 2})
    with pytest.warns(ck.StatisticalWarning, match=r"Separation: \d+ of 200 resamples"):
        result = ck.bootstrap(ck.Logit("y ~ x"), data, 200, rng=1)
    tables = (data.iloc[train].value_counts() for train, _ in ck.Bootstrap(200, rng=1).split(data))
    assert result.separated == sum(len(table) < 4 for table in tables) > 10
    assert result.interval(method="percentile").high["x"] == np.inf


def test_each_way_to_resample_estimates_its_own_standard_error():
    rng = np.random.default_rng(0)
    x, g = rng.uniform(0, 3, 1000), np.arange(1000) // 5
    data = pd.DataFrame(
        {"x": x, "g": g, "y": x + x**2 * rng.normal(size=1000) + 4 * rng.normal(size=200)[g]}
    )
    fit = ck.OLS("y ~ x").fit(data).statsmodels
    clustered = fit.get_robustcov_results("cluster", groups=g).bse
    for resample, groups, expected in [
        ("residual", None, fit.bse),
        ("pairs", None, fit.HC0_se),
        ("wild", None, fit.HC2_se),
        ("pairs", "g", clustered),
        ("wild", "g", clustered),
    ]:
        result = ck.bootstrap(ck.OLS("y ~ x"), data, resample=resample, groups=groups, rng=1)
        assert_allclose(result.standard_error, expected, rtol=0.03)


@pytest.mark.parametrize("labels", [np.arange(60) // 3, np.repeat(list("abcdefghijklmnopqrst"), 3)])
def test_copies_of_a_group_stay_apart(labels):
    data = pd.DataFrame({"g": labels, "y": np.random.default_rng(0).normal(size=60)})
    by_group = ck.bootstrap(
        lambda d: d.groupby("g")["y"].mean().mean(), data, 30, groups="g", rng=1
    )
    means = data.groupby("g")["y"].mean()
    assert_allclose(by_group.replicates, ck.bootstrap(np.mean, means, 30, rng=1).replicates)


def test_group_labels_that_are_used_as_values_are_kept():
    result = ck.bootstrap(lambda d: d["year"].mean(), AUTO, 30, groups="year", rng=1)
    assert result.replicates.min() > 70


@pytest.mark.parametrize("resample", ["residual", "wild"])
def test_a_row_of_leverage_one_has_an_error_too(resample):
    data = pd.DataFrame({"lone": np.arange(31) == 0, "y": SKEWED})
    result = ck.bootstrap(ck.OLS("y ~ lone"), data, resample=resample, rng=1)
    assert_allclose(result.standard_error, ck.OLS("y ~ lone").fit(data).se, rtol=0.05)
    skewness = stats.skew(result.replicates)
    assert_allclose(6 * result.study.acceleration, skewness, atol=0.15)


def test_strata_match_scipys_two_samples():
    x, first = np.concatenate([SKEWED, 5 + SKEWED[:12] ** 2]), np.arange(43) < 31
    ours = ck.bootstrap(np.mean, x, 40_000, strata=first, rng=1)
    theirs = stats.bootstrap(
        (x[first], x[~first]),
        lambda a, b, axis: (a.sum(axis) + b.sum(axis)) / 43,
        n_resamples=40_000,
        rng=1,
    )
    assert ours.standard_error == pytest.approx(theirs.standard_error, rel=0.02)
    assert_allclose(
        ours.interval(method="bca"), theirs.confidence_interval, atol=0.1 * ours.standard_error
    )


@pytest.mark.parametrize("statistic", [np.mean, "slope"])
def test_every_interval_covers_where_theory_says_that_it_should(statistic):
    rng, covered = np.random.default_rng(0), []
    for _ in range(500):
        x, y = rng.normal(size=(2, 120))
        job = (
            (ck.OLS("y ~ x"), pd.DataFrame({"x": x, "y": y}))
            if statistic == "slope"
            else (np.mean, y)
        )
        result = ck.bootstrap(*job, 399, rng=rng)
        ends = np.array([result.interval(0.9, method) for method in METHODS]).reshape(5, 2, -1)[
            ..., -1
        ]
        covered.append((ends[:, 0] < 0) & (ends[:, 1] > 0))
    assert_allclose(np.mean(covered, axis=0), 0.9, atol=0.045)


def test_inner_resamples_stand_in_for_a_standard_error_formula():
    nested = ck.bootstrap(lambda x, axis=None: x.mean(axis), SKEWED, 1999, rng=1)
    formula = ck.bootstrap(np.mean, SKEWED, 1999, rng=1)
    ends = [result.interval(method="studentized") for result in (nested, formula)]
    assert_allclose(*ends, atol=0.25 * formula.standard_error)


def test_the_monte_carlo_error_is_the_spread_over_seeds():
    results = [ck.bootstrap(np.mean, SKEWED, 999, rng=seed) for seed in range(200)]
    spread = np.std([[r.standard_error, r.bias, *r.interval()] for r in results], axis=0)
    assert_allclose(np.mean([r.monte_carlo_error() for r in results[:8]], axis=0), spread, rtol=0.3)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ck.bootstrap(SKEWED, np.mean), "function such as np.mean"),
        (lambda: ck.bootstrap(np.mean, (SKEWED, SKEWED[1:])), "equally long"),
        (lambda: ck.bootstrap(np.mean, SKEWED, block_length=3), "goes with"),
        (lambda: ck.bootstrap(np.mean, SKEWED, resample="block", block_length=16), "limit of 15"),
        (lambda: ck.bootstrap(np.mean, SKEWED, resample="block", groups=SKEWED), "one series"),
        (lambda: ck.bootstrap(np.mean, [1, np.nan, 3]), "missing"),
        (lambda: ck.bootstrap(np.mean, [1]), "at least 2 rows"),
        (lambda: ck.bootstrap(np.mean, SKEWED, 10**8), "100,000,000, past the limit"),
        (lambda: ck.bootstrap(np.mean, SKEWED, resample="wild"), "needs an OLS"),
        (lambda: ck.bootstrap(np.unique, SKEWED), "changes its length"),
        (lambda: ck.bootstrap(np.mean, SKEWED, groups=[1, 2]), "label for each row"),
        (lambda: ck.bootstrap(np.mean, SKEWED, 9).interval(95), "between 0 and 1"),
        (lambda: ck.bootstrap(np.mean, SKEWED, 9).interval(method="studentised"), "'studentized'"),
        (
            lambda: ck.bootstrap(ck.OLS("mpg ~ weight"), AUTO, groups="year", strata="origin"),
            "stratum",
        ),
    ],
)
def test_bad_input_is_explained(call, message):
    with pytest.raises(ck.InputError, match=message):
        call()


def test_a_standard_error_function_is_refused_for_a_model():
    with pytest.raises(ck.InputError, match="for a statistic"):
        ck.bootstrap(ck.OLS("loss ~ air"), ck.datasets.load("stackloss"), standard_error=np.std)
