import numpy as np
import pandas as pd
import pytest
from scipy import stats

from coursekit.errors import InputError, StatisticalWarning
from coursekit.simulate import Simulation, repeat


def mixed(rng):
    z = rng.normal()
    return {"z": z, "big": z > 1, "ci": (z - 1, z + 2), "side": "up" if z > 0 else "down"}


def test_one_seed_gives_one_answer_for_any_number_of_workers():
    alone = repeat(lambda rng: rng.random(), 40, rng=1).runs
    assert alone["value"].nunique() == 40
    assert alone.equals(repeat(lambda rng: rng.random(), 40, rng=1, n_jobs=2).runs)
    assert alone[:10].equals(repeat(lambda rng: rng.random(), 10, rng=1).runs)


def test_a_generator_moves_on_between_calls():
    rng = np.random.default_rng(1)
    assert not repeat(mixed, 5, rng).runs.equals(repeat(mixed, 5, rng).runs)


def test_every_kind_of_outcome_is_kept_and_shown():
    result = repeat(mixed, 20, rng=1)
    assert list(result.runs) == ["z", "big", "ci_low", "ci_high", "side"]
    assert result.runs["big"].dtype == bool
    assert list(result.summary().index) == ["z", "big"]
    assert all(word in repr(result) for word in ["20 runs", "mean_mcse", "down", "mean_low"])


def test_a_series_and_its_truth_are_matched_by_name():
    result = repeat(lambda rng: pd.Series({"a": 1.0, 2: 5.0, "c": 0.0}), 3)
    bias = result.summary(pd.Series({2: 4.0, "a": 3.0}))["bias"]
    np.testing.assert_array_equal(bias, [-2, 1, np.nan])


def test_the_result_of_a_test_is_not_taken_for_an_interval():
    result = repeat(lambda rng: stats.ttest_1samp(rng.normal(-3, size=5), 0), 3, rng=1)
    assert list(result.runs) == ["statistic", "pvalue"] and not result.intervals


def test_the_shares_of_a_label_count_the_runs_that_lack_one():
    labels = iter(["1", None, "1", "1"])
    result = repeat(lambda rng: {"chosen": next(labels)}, 4)
    assert result.parts()[1]["share"].tolist() == [0.75, 0.25]


def test_coverage_and_its_misses_match_theory():
    found = repeat(mixed, 10_000, rng=1).coverage(0).loc["ci"]
    too_low, too_high = stats.norm.cdf([-2, -1])
    assert abs(found["coverage"] - (1 - too_low - too_high)) < 3 * found["coverage_mcse"]
    assert found[["too_low", "too_high", "width"]].tolist() == pytest.approx(
        [too_low, too_high, 3], abs=0.01
    )


def test_each_monte_carlo_error_is_the_spread_between_simulations():
    draws = np.random.default_rng(1).exponential(size=(1000, 600))
    summary = Simulation(pd.DataFrame(draws)).summary(truth=0.5)
    for name, true in {"mean": 1, "sd": 1, "bias": 0.5, "rmse": 1.25**0.5}.items():
        assert summary[name].mean() == pytest.approx(true, abs=0.01)
        assert summary[f"{name}_mcse"].mean() == pytest.approx(summary[name].std(), rel=0.1)


def test_each_run_may_have_a_truth_of_its_own():
    result = repeat(mixed, 50, rng=1)
    assert result.coverage("z").loc["ci", "coverage"] == 1
    assert result.summary("z").loc["z", ["bias", "bias_mcse", "rmse"]].tolist() == [0, 0, 0]


def test_undefined_runs_are_counted_and_never_flatter():
    outcomes = iter([(1, (0, 2)), (np.nan, (np.nan, 0)), (3, (0, 2)), (None, (0, 2))])
    result = repeat(lambda rng: dict(zip(["v", "ci"], next(outcomes), strict=True)), 4)
    with pytest.warns(StatisticalWarning, match="in 2 of 4 runs"):
        assert result.summary().loc["v", "mean"] == 2
    found = result.coverage(1).loc["ci", ["coverage", "too_low", "undefined"]]
    assert found.tolist() == [0.75, 0, 0.25]


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: repeat(1.5, 10), "without calling it"),
        (lambda: repeat(mixed, 10**9), "past the limit"),
        (lambda: repeat(lambda rng: None, 3), "return statement"),
        (lambda: repeat(lambda rng: (1, 2, 3), 3), "name them in a dict"),
        (lambda: repeat(lambda rng: (2, 1), 3), "low ≤ high"),
        (lambda: repeat(lambda rng: {rng.random(): 1}, 3), "same names"),
        (lambda: repeat(lambda rng: {"a": (0, 1), "a_low": 1}, 3), "Rename"),
        (lambda: repeat(lambda rng: pd.Series([1, 2], ["a", "a"]), 3), "labels repeat"),
        (lambda: repeat(lambda rng: 1, 3).coverage(0), "no interval"),
        (lambda: repeat(lambda rng: (0, 1), 3).summary(), "coverage"),
        (lambda: repeat(mixed, 3).summary({"zz": 0}), "names none of"),
        (lambda: repeat(mixed, 3).summary("zz"), "Did you mean 'z'"),
    ],
)
def test_mistakes_are_named(mistake, message):
    with pytest.raises(InputError, match=message):
        mistake()
