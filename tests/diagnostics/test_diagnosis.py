import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import coursekit as ck
from coursekit import diagnostics as dx


def concerns(diagnosis):
    return {finding.topic: str(finding) for finding in diagnosis.findings if finding.concern}


def test_a_row_of_leverage_one_is_flagged_and_has_no_cooks_d():
    data = pd.DataFrame({"g": list("aaabbbc"), "y": [1, 2, 4, 5, 7, 8, 40]}, list("tuvwxyz"))
    diagnosis = ck.diagnose(ck.OLS("y ~ g").fit(data))
    assert diagnosis.influence.cooks_d.isna().tolist() == [False] * 6 + [True]
    assert diagnosis.dfbetas.loc["z"].isna().all()
    assert diagnosis.influential.index[0] == "z"
    assert "'z'" in concerns(diagnosis)["leverage"]


def test_a_redundant_column_is_named_and_changes_nothing_else():
    data = ck.datasets.load("stackloss")
    with pytest.warns(ck.StatisticalWarning):
        redundant = ck.diagnose(ck.OLS("loss ~ air + I(2*air) + water").fit(data))
    clean = ck.diagnose(ck.OLS("loss ~ air + water").fit(data))
    for part in ("fit", "tests", "influence"):
        assert_allclose(getattr(redundant, part), getattr(clean, part))
    assert_allclose(redundant.dfbetas.dropna(axis=1), clean.dfbetas)
    assert_allclose(redundant.vif, [clean.vif["air"], np.inf, clean.vif["water"]])
    assert "I(2 * air)" in concerns(redundant)["aliasing"]


def test_separation_is_named_and_leaves_no_wald_figures():
    data = pd.DataFrame({"x": [0] * 6 + [1] * 4, "y": [0] * 4 + [1] * 6})
    with pytest.warns(ck.StatisticalWarning):
        diagnosis = ck.diagnose(ck.Logit("y ~ x").fit(data))
    assert "'x'" in concerns(diagnosis)["separation"]
    assert diagnosis.tests.pvalue.isna().tolist() == [False, True, True]
    assert diagnosis.tests.statistic["likelihood_ratio"] == pytest.approx(5.822063)
    assert diagnosis.influence.cooks_d.isna().all()
    assert diagnosis.influential.empty


@pytest.mark.parametrize(
    ("name", "model"),
    [("auto", ck.OLS("mpg ~ C(cylinders)")), ("birthwt", ck.Logit("low ~ race + smoke + ui"))],
)
def test_row_order_and_labels_do_not_matter_when_fitted_values_tie(name, model):
    data = ck.datasets.load(name)
    shuffled = data.sample(frac=1, random_state=0).set_axis(np.arange(len(data)) % 3)
    first, second = (ck.diagnose(model.fit(rows)) for rows in (data, shuffled))
    orderless = first.tests.index.difference(["breusch_godfrey"])
    assert_allclose(first.tests.loc[orderless], second.tests.loc[orderless], rtol=1e-8)
    assert concerns(first).keys() - {"order"} == concerns(second).keys() - {"order"}
    assert second.influence.index.equals(shuffled.index)


def test_units_do_not_matter():
    data = ck.datasets.load("stackloss")
    moved = data.assign(loss=1e-9 * (data.loss + 1e4), air=1e8 * data.air, water=data.water + 1e5)
    first, second = (ck.diagnose(ck.OLS("loss ~ air + water").fit(d)) for d in (data, moved))
    for part in ("tests", "vif", "influence"):
        assert_allclose(getattr(first, part), getattr(second, part), rtol=1e-6)


@pytest.mark.parametrize("y", [[0.1, 0.4, 0.7, 1.0, 1.3, 1.6, 1.9, 2.2, 2.5], [0.1] * 9])
@pytest.mark.parametrize("start", [0, 1e7])
def test_an_exact_fit_has_no_tests_of_rounding_error(y, start):
    data = pd.DataFrame({"x": start + np.arange(9), "y": y})
    diagnosis = ck.diagnose(ck.OLS("y ~ x").fit(data))
    assert diagnosis.tests.pvalue.isna().all()
    assert diagnosis.influence.cooks_d.isna().all()
    assert list(concerns(diagnosis)) == ["exact fit"]


def test_logistic_dfbetas_are_one_newton_step_without_the_row():
    fitted = ck.Logit("low ~ age + lwt + smoke").fit(ck.datasets.load("birthwt"))
    dfbetas = ck.diagnose(fitted).dfbetas
    for row in range(len(dfbetas)):
        X, y, p = (np.delete(a, row, 0) for a in (fitted.X, fitted.sample.y, fitted.fitted_values))
        step = np.linalg.solve(X.T * (p * (1 - p)) @ X, X.T @ (y - p))
        assert_allclose(dfbetas.iloc[row], -step / fitted.se, atol=1e-9)


def test_structural_collinearity_is_told_apart_and_centring_mends_it():
    data = ck.datasets.load("auto")

    def finding(terms):
        return concerns(ck.diagnose(ck.OLS(f"mpg ~ {terms}").fit(data))).get("collinearity")

    assert "structural" in finding("weight + I(weight^2)")
    assert "structural" not in finding("weight + displacement")
    assert finding("center(weight) + I(center(weight)^2)") is None


def test_the_report_never_certifies_a_model():
    rng = np.random.default_rng(1)
    data = pd.DataFrame({"x": np.arange(60), "y": np.arange(60) + rng.normal(size=60)})
    diagnosis = ck.diagnose(ck.OLS("y ~ x").fit(data))
    assert not concerns(diagnosis)
    assert "did not detect" in repr(diagnosis)
    assert "OK" not in repr(diagnosis)


def test_a_test_that_cannot_be_run_gives_its_reason():
    diagnosis = ck.diagnose(ck.Logit("low ~ smoke").fit(ck.datasets.load("birthwt")))
    assert diagnosis.tests.loc["hosmer_lemeshow"].isna().all()
    assert "three or more groups" in repr(diagnosis)


def test_a_rate_for_each_group_leaves_no_curve_or_calibration_to_test():
    diagnosis = ck.diagnose(ck.Logit("low ~ race * smoke").fit(ck.datasets.load("birthwt")))
    assert diagnosis.tests.pvalue.isna().tolist() == [False, True, True]


def test_leaving_out_the_intercept_raises_no_alarm_of_collinearity():
    data = ck.datasets.load("birthwt")
    for terms in "race + age", "0 + race + age":  # one model, written in two ways
        assert "collinearity" not in concerns(ck.diagnose(ck.OLS(f"bwt ~ {terms}").fit(data)))


def test_a_log_is_advised_only_for_a_response_that_has_one():
    data = ck.datasets.load("engel")
    for response, has_log in ("food", True), ("I(food - 500)", False):
        finding = concerns(ck.diagnose(ck.OLS(f"{response} ~ income").fit(data)))["variance"]
        assert ("Try the log" in finding) == has_log


def test_an_added_variable_line_goes_through_the_origin_without_an_intercept():
    fitted = ck.OLS("loss ~ 0 + air + water").fit(ck.datasets.load("stackloss"))
    x, y = dx.added_variable(fitted, "air").line
    assert_allclose(y, fitted.coef["air"] * x)


def test_serial_correlation_is_tested_alike_with_or_without_the_column_of_ones():
    data = ck.datasets.load("stackloss")
    fitted = ck.OLS("loss ~ air").fit(data)
    given, bare = (dx.breusch_godfrey(fitted.residuals, X) for X in (fitted.X, data["air"]))
    assert bare.statistic == pytest.approx(given.statistic)


def test_effects_may_be_held_at_a_row_of_the_table():
    data = ck.datasets.load("stackloss")
    row = data.loc[0, ["air", "water"]]
    assert ck.effects(ck.OLS("loss ~ air * water").fit(data), at=row).held == row.to_dict()


def test_influence_imports_nothing_slow():
    code = (
        "import sys, coursekit as ck\n"
        "d = ck.diagnose(ck.OLS('loss ~ air').fit(ck.datasets.load('stackloss')))\n"
        "d.influence, d.dfbetas\n"
        "print(sorted({'scipy.stats', 'matplotlib', 'statsmodels'} & set(sys.modules)))"
    )
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert run.stdout.strip() == "[]"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ck.diagnose(ck.OLS("y ~ x")), "Fit the model first"),
        (lambda: ck.diagnose("y ~ x"), "cross_validate"),
        (lambda: dx.shapiro_wilk([1, 2, np.nan, 4]), "missing"),
        (lambda: dx.shapiro_wilk(np.arange(5001)), "Anderson-Darling"),
        (lambda: dx.lilliefors(["a"] * 9), "numbers"),
        (lambda: dx.anderson_darling([1, 2, 3]), "8 or more"),
        (lambda: dx.cramer_von_mises([0.1] * 9), "all equal"),
        (lambda: dx.bartlett([1, 2, 3, 4], [1, 2, 3]), "3 rows where 4"),
        (lambda: dx.breusch_pagan([1, 2, 3, 4], [7, 7, 7, 7]), "varying predictor"),
        (lambda: dx.breusch_pagan([1, 2, 4], pd.Categorical([1, 2, 3])), "dummy columns"),
        (lambda: dx.breusch_pagan([1, 2, 4], pd.to_datetime(["2020", None, "2021"])), "dates"),
        (lambda: ck.calibration([0, 1, 1], [0, 1, 0]), "holds classes"),
        (lambda: ck.calibration(["yes", "no"], [0.2, 0.4]), "event="),
        (lambda: ck.calibration(pd.array([True, None]), [0.2, 0.4]), "1 rows lack"),
        (lambda: ck.calibration([0, 1], [20, 40]), r"\[0, 1\]"),
        (lambda: ck.calibration(pd.Series([0, 1]), pd.Series([0.9, 0.1], [1, 0])), "orders"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ck.InputError, match=message):
        call()
