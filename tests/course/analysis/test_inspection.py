"""Tables that mislead a careless analysis."""

import re
import shlex

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf

import coursekit as ck
from coursekit.course.analysis.inspection import codes, response
from coursekit.models.formula import parse_formula

NOISE = "y ~ x1 + x2 + x3"


def clear(results):
    return [name for name, test in results["variables"].items() if test["adjusted"] < 0.05]


@pytest.mark.parametrize("kind", ["independent", "grouped", "walks", "drifting walks", "trends"])
def test_with_nothing_to_find_at_most_one_report_in_ten_finds_something(analysed, null, kind):
    formulas = [NOISE] * 7 + [NOISE.replace("y", "b")] * 3
    known = ["x1", "x2", "x3"]
    reports = [analysed(null(kind, seed), f, known=known) for seed, f in enumerate(formulas)]
    assert sum(each["verdict"] != "not shown" for each in reports) <= 1
    assert sum(bool(clear(each)) for each in reports) <= 1


@pytest.mark.parametrize(
    ("name", "label"),
    [("patient_id", int), ("who", "p{}".format), ("k", int)],
    ids=["named", "labels", "numbers"],
)
def test_repeated_subjects_are_found_in_shuffled_rows(analysed, null, name, label):
    table = null("grouped", 3, n=300).sample(frac=1, random_state=1)
    table[name] = table.pop("patient_id").map(label)
    found = analysed(table, NOISE)
    assert (found["groups"], found["rows"]["groups"], clear(found)) == (name, 30, [])
    assert clear(analysed(table, NOISE, independent=True))


def test_a_dot_leaves_out_what_only_names_the_rows(analysed, null):
    table = null("grouped", 3).drop(columns="b").assign(tag=[f"r{k}" for k in range(120)])
    found = analysed(table, "y ~ .")
    assert (found["formula"], found["groups"]) == (NOISE, "patient_id")
    assert "tag" in found["found"]["unused"].headline


@pytest.mark.parametrize(
    ("formula", "written"),
    [
        ("y ~ . - b", "y ~ `a x` + g + k"),
        ("log(y + 9) ~ 0 + . - g - b + I(`a x`**2) - k", "log(y + 9) ~ 0 + `a x` + I(`a x` ** 2)"),
        ("y ~ . - b - g + id", "y ~ `a x` + k + id"),
    ],
)
def test_a_dot_is_written_out(analysed, sound, formula, written):
    table = sound(40).rename(columns={"x": "a x"}).assign(k=[1.5, 2.5] * 20, id=range(40))
    assert analysed(table, formula)["formula"] == written


def test_columns_that_do_not_matter_change_nothing(analysed, sound):
    plain = sound(120)
    days = pd.date_range("2020-01-01", periods=120)
    table = plain.assign(date=days, town=[f"t{k % 15}" for k in range(120)], id=range(120))
    assert analysed(table, "y ~ x + g")["found"] == analysed(plain, "y ~ x + g")["found"]


def test_unrelated_walks_are_put_in_order_and_get_no_intervals(analysed, null):
    table = null("walks", 2, n=200)
    assert analysed(table, NOISE, independent=True)["verdict"] == "help"
    found = analysed(table.sample(frac=1, random_state=1), NOISE)
    assert (found["time"], found["verdict"]) == ("date", "not shown")
    assert found["found"]["drift"].level == "problem"
    assert np.isnan(found["coefficients"]["x1"]["low"])
    assert found["scores"] == analysed(table, NOISE, in_order=True)["scores"]


def test_a_real_link_in_a_series_is_found_with_a_wider_interval(analysed):
    rng = np.random.default_rng(1)
    x, error = (np.convolve(rng.normal(size=304), np.ones(5), "valid") for _ in range(2))
    table = pd.DataFrame({"x": x, "y": 2 * x + error, "month": range(300)})
    found, shuffled = analysed(table, "y ~ x"), analysed(table, "y ~ x", independent=True)
    assert (found["time"], found["verdict"], clear(found)) == ("month", "help", ["x"])
    wide, narrow = found["coefficients"]["x"], shuffled["coefficients"]["x"]
    assert wide["low"] < 2 < wide["high"]
    assert wide["high"] - wide["low"] > 1.3 * (narrow["high"] - narrow["low"])


def test_a_rule_that_comes_in_late_is_tested_from_then_on(analysed, sound):
    table = sound(100).assign(law=np.arange(100) >= 80, y=lambda d: d.y + 3 * d.law)
    found = analysed(table, "y ~ x + law", in_order=True)
    assert found["verdict"] == "help"


def with_ages(sound):
    age = np.random.default_rng(1).integers(20, 80, 200)
    return sound(200).assign(y=lambda d: age + 2 * d.y, age=np.where(np.arange(200) % 20, age, -99))


@pytest.mark.parametrize(
    ("spoil", "formula", "named"),
    [
        (lambda sound, null: with_ages(sound), "y ~ age", "'age' is -99 in 10 of its rows"),
        (lambda sound, null: null("walks", 2).drop(columns="date"), NOISE, "the row before"),
        (lambda sound, null: sound(60).assign(z=lambda d: np.exp(d.y)), "y ~ x + z", "'z' alone"),
        (lambda sound, null: sound(60).assign(z=lambda d: 9 * d.b + d.x), "b ~ z", "'z' alone"),
        (lambda sound, null: sound(60).assign(z=lambda d: d.y - d.x), "y ~ x + b + z", "'x', 'z'"),
        (lambda sound, null: pd.concat([sound(40)] * 2), "y ~ x", "40 of the 80 rows"),
    ],
    ids=["code", "order", "a copy", "a class", "a sum", "repeated rows"],
)
def test_a_question_stops_the_run_and_each_answer_that_it_offers_works(
    analyze, sound, null, tmp_path, spoil, formula, named
):
    table = spoil(sound, null)
    status, out, question = analyze(table, formula)
    assert (status, out) == (1, "") and named in question
    assert [path.name for path in tmp_path.iterdir()] == ["table.csv"]
    answers = re.findall(r"add (--[^.,]*)", question)
    assert answers
    for answer in answers:
        if "COLUMN" not in answer:
            assert analyze(table, formula, *shlex.split(answer), "--json")[0] == 0


def test_once_the_code_is_blanked_the_slope_is_right(figures, sound):
    results = figures(with_ages(sound), "y ~ age", "--blank", "age=-99")
    assert results["coefficients"]["age"]["estimate"] == pytest.approx(1, abs=0.05)
    assert results["missing"] == {"age": 10}


def test_a_column_that_only_events_have_is_refused(analysed, sound):
    with pytest.raises(ck.InputError, match="'cause' has a value only where 'b' is 1"):
        analysed(sound().assign(cause=lambda d: d.g.where(d.b == 1)), "b ~ x + cause")


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([*range(18, 91), 999], [999]),
        ([*range(18, 91), *[99] * 6], [99]),
        ([*range(18, 100)], []),
        ([1, 2, 3, 4, 5] * 9 + [9, 9], [9]),
        ([0, 1] * 20 + [-9], [-9]),
        ([-1, 0, 1, 2] * 9, []),
        ([*np.arange(0.5, 30), -1, -1], [-1]),
        ([*range(60, 200, 2), 0, 0, 0], [0]),
        ([0] * 9 + [10, 20, 40] * 9, []),
        ([0] * 50 + [*range(5, 300, 3)], []),
        ([*range(-120, 120, 7), -99], []),
        ([*range(1, 1000, 30), 999], []),
    ],
)
def test_a_code_is_told_from_a_measurement(values, expected):
    assert codes.suspects(np.array(values, float)) == expected


def test_48_events_caught_of_48_is_not_certainty(analysed):
    x = np.r_[np.linspace(2, 3, 48), np.linspace(-3, 1, 140), np.linspace(2.1, 2.9, 12)]
    table = pd.DataFrame({"x": x > 1.5, "b": np.arange(200) < 48})
    recall = analysed(table, "b ~ x")["scores"]["recall"]
    assert (recall["estimate"], recall["high"]) == pytest.approx((1, 1))
    assert recall["low"] == pytest.approx(0.025 ** (1 / 48), abs=0.005)


def test_other_seeds_do_not_overturn_a_table_with_a_few_giants(analysed):
    rng = np.random.default_rng(4)
    size = rng.normal(1.3, 3, 62)
    table = pd.DataFrame(
        {"body": np.exp(size), "brain": np.exp(2 + 0.75 * size + rng.normal(0, 0.7, 62))}
    )
    reports = [analysed(table, "brain ~ body", seed=seed) for seed in range(4)]
    assert len({each["verdict"] for each in reports}) == 1
    errors = [each["scores"]["mae"] for each in reports]
    assert all(a["low"] < b["estimate"] < a["high"] for a in errors for b in errors)
    assert errors[0]["estimate"] == errors[1]["estimate"]
    assert reports[0]["found"]["scale"].level == "problem"


def test_the_cut_off_owes_nothing_to_the_seed(analysed, sound):
    table = sound(100)
    assert {analysed(table, "b ~ x", seed=seed)["cutoff"]["value"] for seed in (1, 2)} == {0.5}
    rare = table.assign(b=table.y > table.y.quantile(0.88))
    assert analysed(rare, "b ~ x")["cutoff"]["value"] == 0.12


def test_days_of_absence_get_a_count_model(analysed):
    quine = ck.datasets.load("quine")
    found = analysed(quine, formula := "days ~ ethnicity")
    assert found["model"] == "count" and "normality" not in found["found"]
    expected = smf.glm(formula, quine, family=sm.families.Poisson()).fit(cov_type="HC0")
    slope = list(found["coefficients"].values())[1]
    assert slope["estimate"] == pytest.approx(expected.params.iloc[1])
    assert slope["high"] - slope["low"] == pytest.approx(4 * expected.bse.iloc[1], rel=0.05)
    assert analysed(quine, formula, model="linear")["model"] == "linear"


@pytest.mark.parametrize(
    ("name", "draw", "expected"),
    [
        ("y", lambda rng: rng.poisson(2, 200), "count"),
        ("n_visits", lambda rng: rng.poisson(200, 200), "count"),
        ("age", lambda rng: rng.integers(18, 80, 200), "linear"),
        ("rating", lambda rng: rng.integers(1, 6, 200), "linear"),
        ("price", lambda rng: rng.lognormal(10, 1, 200).round(), "linear"),
    ],
)
def test_whole_numbers_are_not_always_counts(name, draw, expected):
    table = pd.DataFrame({name: draw(np.random.default_rng(1))})
    assert response.model_for(parse_formula(f"{name} ~ 1"), table) == expected


def test_the_dates_of_a_monthly_series_are_not_passed_over(analyze, figures, null):
    months = pd.date_range("2010-01-01", periods=120, freq="MS")
    table = null("trends", 1).assign(date=months.strftime("%d/%m/%Y"))
    status, _, err = analyze(table, "y ~ x1")
    assert status == 1 and "--day-first or --month-first" in err
    results = figures(table, "y ~ x1", "--day-first")
    assert (results["time"], results["verdict"]) == ("date", "not shown")
    assert figures(table, "y ~ x1", "--in-order")["verdict"] == "not shown"


def test_dates_with_no_name_are_not_passed_over(analyze, figures, null):
    text = null("trends", 1).set_index("date").rename_axis(None).to_csv()
    status, _, err = analyze(text, "y ~ x1")
    assert status == 1 and "holds dates but has no name" in err
    assert figures(text, "y ~ x1", "--in-order")["verdict"] == "not shown"
