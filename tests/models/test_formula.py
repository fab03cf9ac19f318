import pickle
from decimal import Decimal

import formulaic
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import coursekit as ck


@pytest.fixture(scope="module")
def data():
    rng = np.random.default_rng(0)
    columns = {name: rng.uniform(1, 5, 90) for name in ("x", "z", "unit price", "a.b", "y")}
    labels = {"g": rng.choice(list("abc"), 90), "h": rng.choice(list("uv"), 90)}
    return pd.DataFrame(columns | labels | {"k": rng.integers(3, size=90)})


@pytest.mark.parametrize(
    "terms",
    [
        "x * z + np.log(z)",
        "g * h + x",
        "0 + g + h",
        "x + g:x",
        "g / x",
        "(x + z + g)**2",
        "C(k) + `unit price` + np.sqrt(`unit price`)",
        "C(g, Treatment('b')) + C(k, contr.sum)",
        "poly(x, 3) + center(z):h",
        "bs(x, df=5) + scale(z)",
        "cr(x, df=3, constraints='center')",
    ],
)
def test_designs_match_formulaic(data, terms):
    theirs = formulaic.model_matrix(terms, data)
    fitted = ck.OLS(f"y ~ {terms}").fit(data)
    assert fitted.design.names == list(theirs.columns)
    assert_allclose(fitted.X, theirs.to_numpy(float), atol=1e-12)
    assert_allclose(fitted.predict(data.tail(2)), fitted.fitted_values.tail(2))


@pytest.mark.parametrize(
    ("formula", "same_as"),
    [
        ("y ~ I(k^2 + 1)", "y ~ I(k*k + 1)"),
        ("y ~ log(Q('unit price'))", "y ~ np.log(`unit price`)"),
        ("y ~ log(a.b)", "y ~ log(`a.b`)"),
        ("y ~ factor(k)", "y ~ C(k)"),
        ("y ~ I(y^2)", "y ~ I(y * y)"),  # as in the regression behind a VIF
        ("y ~ I(g == 'a')", "y ~ I(1 - (g != 'a'))"),
        ("log(y) ~ . - g - h", "log(y) ~ x + z + `unit price` + a.b + k"),
    ],
)
def test_other_spellings(data, formula, same_as):
    assert_allclose(ck.OLS(formula).fit(data).coef, ck.OLS(same_as).fit(data).coef)


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("y ~ unit_price", "no column 'unit_price'. Did you mean 'unit price'"),
        ("y ~ unit price", "backticks"),
        ("y ~ log(x", "Cannot read"),
        ("y x", "looks like"),
        ("y + z ~ x", "more than one response"),
        ("y ~ x | g", "Cannot read"),
        ("y ~ I(x - x.mean())", "cannot call x.mean"),
        ("y ~ open('file')", "cannot call open"),
        ("y ~ I(x[::-1])", "more than a formula can hold"),
        ("y ~ log(k)", r"log\(k\) is infinite or undefined in rows"),
        ("y ~ log(x, 10)", "takes 1 argument"),
        ("y ~ log(g)", "'g' holds labels"),
        ("g ~ x", "holds labels"),
        ("scale(y) ~ x", "differ by fold"),
        ("y ~ C(g, Treatment('q'))", "reference level"),
        ("y ~ 0", "no terms"),
        ("y ~ x + x^2", r"I\(x\^2\)"),
        ("y ~ log(x)**2", r"I\(log\(x\)\^2\)"),
        ("y ~ (x)^2", r"I\(x\^2\)"),
        ("y ~ z + x * z * x", r"I\(x\^2\)"),
        ("y ~ x + `unit price`:`unit price`", "I\\(`unit price`"),
        ("y ~ x - z", r"I\(a - z\)"),
        ("y ~ . - log(x)", "not there"),
        ("y ~ . - gg", "no column 'gg'. Did you mean 'g'"),
        ("y^2 ~ x", "inside I"),
        ("y - z ~ x", "inside I"),
        ("y ~ x + y", "from itself"),
        ("y ~", "Cannot read"),
        ("y ~ I(2)", "uses no column"),
        ("y ~ log(x, where=z > 2)", "takes 1 argument"),
        ("y ~ I(k == '1')", "numbers with text"),
        ("y ~ I(log(k - 1) > 0)", "undefined"),
        ("y ~ C(log(k - 1))", "undefined"),
        ("y ~ C(g, 'b')", "choose the baseline"),
        ("y ~ C(k, contr.treatment(2))", "name the baseline"),
        ("y ~ C(g, levels=['c', 'a'])", "leave out 'b'"),
        ("y ~ poly(k, 3)", "needs 4 different values"),
        ("y ~ poly(x, z)", "one whole number"),
        ("y ~ ns(k, df=5)", "Too many values are tied"),
        ("y ~ bs(x, df=2)", "df must be one whole number, from 3"),
        ("y ~ ns(x, knots=[9])", "between the ends"),
    ],
)
def test_mistakes_are_named(data, formula, message):
    unit_price = np.ones(len(data))  # noqa: F841  (a variable that the formula must not find)
    with pytest.raises(ck.InputError, match=message):
        ck.OLS(formula).fit(data)


def test_stray_spaces_make_no_level_and_letter_case_is_pointed_out():
    data = pd.DataFrame({"g": ["a", " a", "b", "b ", "B", "B"], "y": [1, 2, 3, 4, 5, 7]})
    with pytest.warns(ck.StatisticalWarning, match="'B', 'b' of g differ only in letter case"):
        assert len(ck.OLS("y ~ g").fit(data).coef) == 3


def test_a_stray_mark_among_numbers_does_not_make_a_factor():
    data = pd.DataFrame({"x": [*map(str, range(20)), "?"] * 2, "y": np.arange(42)})
    with pytest.raises(ck.InputError, match=r"'x' holds numbers as text, beside '\?'"):
        ck.OLS("y ~ x").fit(data)
    assert ck.OLS("y ~ C(x)").fit(data).rank == 21
    with pytest.raises(ck.InputError, match="numbers as text"):
        ck.OLS("y ~ x").fit(data.assign(x=["1", "2", "3", "4", "5", "NA"] * 7))
    assert ck.OLS("y ~ x").fit(data.assign(x=["1", "2", "3", "4", "5", "6+"] * 7)).rank == 6


def test_decimals_are_numbers_and_no_column_is_passed_over_in_silence(data):
    decimals = data.assign(x=data["x"].map(Decimal))
    assert_allclose(ck.OLS("y ~ x").fit(decimals).coef, ck.OLS("y ~ x").fit(data).coef)
    with pytest.raises(ck.InputError, match="no column '0'"):
        ck.OLS("y ~ .").fit(data.rename(columns={"x": 0}))
    with pytest.warns(ck.StatisticalWarning, match="g has only one level"):
        ck.OLS("y ~ x + g").fit(data.assign(g="a"))


def test_an_id_column_is_refused():
    data = pd.DataFrame({"id": [f"p{i}" for i in range(3000)], "y": np.arange(3000)})
    with pytest.raises(ck.InputError, match="3,000 levels"):
        ck.OLS("y ~ id").fit(data)


# Each is written once, and means the same to R and to us.
SHARED_WITH_R = [
    *(f"ns(horsepower, df={df})" for df in (1, 2, 4, 7)),
    "ns(horsepower, knots=c(80, 120), Boundary.knots=c(60, 200))",
    "ns(year, 3, Boundary.knots=c(71, 80))",
    "bs(horsepower, df=6) + bs(year)",
    "0 + bs(year, df=5, degree=2, intercept=TRUE)",
    "bs(horsepower, knots=c(100, 100), degree=2) + bs(year, 3, degree=1)",
    "poly(cylinders, 3) + poly(year, 2, raw=TRUE)",
    "scale(year) + scale(horsepower, center=FALSE) + scale(weight, scale=FALSE)",
    "round(acceleration) + round(weight / 100, 1) + round(weight, -1) + round(-year / 40, 2)",
    "floor(acceleration) + ceiling(acceleration) + trunc(15 - acceleration) + sign(year - 76)",
    "log(weight) + log2(year) + log10(horsepower) + log1p(cylinders) + sqrt(abs(year - 76))",
    "pmin(year, 75) + pmax(horsepower, 100) + ifelse(cylinders > 4, weight, 0) + exp(year > 75)",
    "I((year > 75) + (cylinders > 4) + (weight > 3000)) + I((year > 72) - (weight > 2500))",
    "I(year > 75 & weight < 3000 | cylinders == 6) + I(!year > 75) + I(-(cylinders != 4))",
    "I(year %% 3) + I((76 - year) %/% 4) + I(cylinders %in% c(3, 5)) + I(-year^2 / 2^-1)",
    "factor(cylinders, c(8, 6, 5, 4, 3)) + as.factor(year > 75)",
    "C(factor(cylinders), contr.sum) + C(factor(year), contr.helmert)",
    "relevel(factor(year), ref='76')",
    "weight %in% factor(cylinders)",
    "factor(year > 75) / weight + (horsepower + acceleration + year)^2 - horsepower:year",
]


def test_every_function_means_what_it_does_in_r_on_tied_data(in_r):
    auto = ck.datasets.load("auto").select_dtypes("number")
    # The last rows are new, and lie outside the others.
    both = pd.concat([auto, auto.head(2).assign(horsepower=[20, 300])], ignore_index=True)
    matrices = (
        f"model.matrix(terms(lm(mpg ~ {terms}, head(d, -2))), d)" for terms in SHARED_WITH_R
    )
    script = f"library(splines); m <- suppressWarnings(list({', '.join(matrices)}))"
    theirs = in_r(f"{script}; names(m) <- seq_along(m); stack(lapply(m, as.numeric))", both)
    for k, terms in enumerate(SHARED_WITH_R, start=1):
        fitted = ck.OLS("mpg ~ " + terms.replace("'76'", "76")).train(
            ck.models.shared_sample([ck.OLS("mpg ~ .")], auto)
        )
        ours = fitted.design.matrix(fitted.new_rows(both))
        expected = theirs["values"][theirs["ind"] == k].to_numpy().reshape(-1, len(both)).T
        assert_allclose(ours, expected, rtol=1e-9, atol=1e-9, err_msg=terms)


def test_published_figures():
    spline = ck.OLS("mpg ~ ns(horsepower, df=4)").fit(ck.datasets.load("auto"))
    assert_allclose(spline.loglik, -1128.0149, atol=1e-4)
    risks = ck.OLS("bwt ~ I((smoke > 0) + (ht > 0) + (ui > 0))").fit(ck.datasets.load("birthwt"))
    assert_allclose(risks.coef.iloc[1], -388.17937)


@pytest.mark.parametrize(
    "name", ["lambda", "class", "None", "is.it", "x.1", "2nd", "µg", "Sum", "log", "in", "_0_"]
)
def test_any_word_can_name_a_column(data, name):
    renamed, expected = data.rename(columns={"x": name}), ck.OLS("y ~ x + log(x)").fit(data).coef
    for written in name, f"`{name}`":
        assert_allclose(ck.OLS(f"y ~ {written} + log({written})").fit(renamed).coef, expected)
    assert name not in ck.OLS(f"y ~ . - {name}").fit(renamed).coef
    assert name not in ck.OLS(f"log({name}) ~ (.)").fit(renamed).coef


def test_a_dot_may_stand_for_nothing_and_may_be_told_to_leave_out_the_groups(data):
    assert ck.OLS("x ~ .").fit(data[["x"]]).coef.index.tolist() == ["Intercept"]
    told, untold = (
        ck.cross_validate(ck.OLS(formula), data, 3, groups="g", rng=1).scores
        for formula in ("y ~ . - g", "y ~ .")
    )
    assert_allclose(told, untold)


def test_a_pickled_fit_holds_only_the_columns_that_it_uses(data):
    from sklearn.tree import DecisionTreeRegressor

    table = data[["x", "g", "y"]].assign(patient="Unused label", b=data["z"] > 3)
    line, dot = ck.OLS("y ~ x + g"), ck.OLS("y ~ . - patient")
    models = [
        line,
        ck.Logit("b ~ x"),
        ck.Ridge("y ~ x + g", [0.1, 1], cv=3),
        ck.Estimator(DecisionTreeRegressor(), "y ~ x + g"),
        ck.TunedCutoff(ck.Logit("b ~ x")),
        ck.Recalibrated(line),
        dot,
        ck.Tuned({"line": line, "dot": dot}),
    ]
    for k, model in enumerate(models):
        fitted = model.fit(table)
        shown, _ = repr(fitted), fitted.sample.data
        stored = pickle.dumps(fitted)
        assert b"Unused label" not in stored and (b"patient" in stored) == (k >= 6)
        restored, new = pickle.loads(stored), table.drop(columns="patient")
        assert repr(restored) == shown
        assert_allclose(restored.score(new), fitted.score(new))


@pytest.mark.parametrize(
    "model",
    [ck.OLS("y ~ ns(x, 3) + g"), ck.Poisson("k ~ g + offset(log(x))"), ck.Logit("I(k > 0) ~ x")],
    ids=str,
)
def test_an_equation_predicts_without_any_row(model, data):
    many = pd.concat([data] * 100)
    fitted, new = model.fit(many), data.head(3).assign(x=[1, np.nan, 9])
    stored = pickle.dumps(fitted.equation())
    assert len(stored) < 4000
    pd.testing.assert_series_equal(pickle.loads(stored).predict(new), fitted.predict(new))
