"""Poisson regression and events out of trials, against R and against the plain loop."""

import pickle
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import coursekit as ck

COUNT = "y ~ x * g + z + offset(log(t))"
SHARE = "cbind(hit, n - hit) ~ x * g + z + offset(t / 10)"
MODELS = {
    "poisson": ck.Poisson(COUNT, quasi=False),
    "quasipoisson": ck.Poisson(COUNT, quasi=True),
    "binomial": ck.Logit(SHARE, quasi=False),
    "quasibinomial": ck.Logit(SHARE, quasi=True),
}
BINARY = ck.Logit("b ~ x * g + z + offset(t / 10)")


def table(rows, seed=0, noise=0.0, level=0.3):
    rng = np.random.default_rng(seed)
    x, z, t = rng.normal(size=rows), rng.normal(size=rows), rng.uniform(0.5, 6, rows)
    g, n = rng.choice(list("abc"), rows), rng.integers(1, 30, rows)
    eta = level + 0.4 * x + 0.3 * (g == "b") + noise * rng.normal(size=rows)
    p = 1 / (1 + np.exp(-eta - t / 10))
    outcomes = {
        "y": rng.poisson(t * np.exp(eta)),
        "hit": rng.binomial(n, p),
        "b": rng.binomial(1, p),
    }
    return pd.DataFrame({"x": x, "z": z, "t": t, "g": g, "n": n} | outcomes)


@pytest.fixture(scope="module")
def data():
    return table(120, seed=1)


@pytest.fixture(scope="module")
def r(data, in_r):
    script = (
        "library(sandwich); exact <- glm.control(1e-14, 100); new <- tail(d, 5); d <- head(d, -5)"
    )
    for family, model in MODELS.items():
        test, nested = ("F", "F") if model.quasi else ("LR", "LRT")
        script += f"""
        f <- glm({model.formula}, {family}, d, control = exact); f <- update(f, start = coef(f))
        say <- function(name, x) found[[paste0('{family}.', name)]] <<- unlist(x)
        say('table', coef(summary(f))); say('deviance', c(f$deviance, f$null.deviance, AIC(f)))
        say('new', predict(f, new, type = 'response', se.fit = TRUE)[1:2])
        say('rows', c(hatvalues(f), resid(f), resid(f, 'pearson'), cooks.distance(f)))
        say('robust', sqrt(diag(vcovHC(f, 'HC3')))); say('ratios', exp(confint.default(f))[-1, ])
        say('terms', car::Anova(f, test.statistic = '{test}')[1:4, ])
        say('nested', rev(anova(update(f, . ~ . - x:g, start = NULL), f, test = '{nested}'))[2, 1])
        """
    script += "found$ols <- unlist(car::Anova(lm(y ~ x * g + poly(z, 3), d))[1:4, ])"
    found = in_r(
        f"found <- list(); {script}; stack(lapply(found, as.numeric))",
        pd.concat([data, table(5, seed=2)]),
    )
    return {name: rows["values"].to_numpy() for name, rows in found.groupby("ind")}


@pytest.mark.parametrize("family", MODELS)
def test_a_fit_is_that_of_r(family, data, r):
    model, new = MODELS[family], table(5, seed=2)
    fitted = model.fit(data)
    diagnosis = ck.diagnose(fitted)

    def check(name, ours):
        assert_allclose(np.asarray(ours).T.ravel(), r[f"{family}.{name}"], rtol=1e-6, err_msg=name)

    check("table", fitted.table.iloc[:, :4])
    check("deviance", diagnosis.fit[["deviance", "null_deviance", "aic"]])
    check("new", ck.prediction_uncertainty(model, data, new, "normal").table.iloc[:, :2])
    check("rows", diagnosis.influence[["leverage", "deviance", "pearson", "cooks_d"]])
    check("robust", fitted.robust("HC3").se)
    tests = ck.term_tests(fitted).table
    assert_allclose(tests.pvalue, r[f"{family}.terms"][-4:], rtol=1e-6)
    smaller = type(model)(model.formula.replace("*", "+"), quasi=model.quasi)
    check("nested", ck.diagnostics.likelihood_ratio_test(smaller, model, data).pvalue)
    if not model.quasi:
        ratios = fitted.rate_ratios() if family == "poisson" else fitted.odds_ratios()
        check("ratios", ratios.table[["lower", "upper"]])


def test_the_term_tests_of_least_squares_are_those_of_r(data, r):
    tests = ck.term_tests(ck.OLS("y ~ x * g + poly(z, 3)").fit(data)).table
    assert_allclose(tests[["df", "statistic", "pvalue"]].T.to_numpy().ravel(), r["ols"][4:])


def test_counts_of_events_are_the_same_as_a_row_for_each_trial():
    doses = pd.DataFrame({"dose": [1, 2, 3, 4], "hit": [2, 5, 11, 14], "n": [15, 15, 16, 16]})
    assert_allclose(
        ck.Logit("cbind(hit, n - hit) ~ dose").fit(doses).coef, [-3.2319877, 1.3108204], rtol=1e-7
    )
    each = doses.loc[doses.index.repeat(doses.n)]
    each["y"] = each.groupby("dose").cumcount() < each.hit
    for firth in False, True:
        counted = ck.Logit("cbind(hit, n - hit) ~ .", firth=firth).fit(doses)
        assert_allclose(counted.table, ck.Logit("y ~ dose", firth=firth).fit(each).table, rtol=1e-6)


@pytest.mark.parametrize("model", [*MODELS.values(), BINARY], ids=[*MODELS, "binary"])
def test_the_shortcuts_give_the_answers_of_the_plain_loop(model, data):
    def answers(engine):
        options = {"rng": 1, "engine": engine}
        boot = ck.bootstrap(model, data, 40, **options)
        spread = ck.prediction_uncertainty(model, data, data[:3], n_resamples=20, **options)
        folds = [ck.cross_validate(model, data, cv, **options) for cv in (5, ck.LeaveOneOut())]
        assert {cv.engine for cv in folds} == {"batched Newton" if engine == "auto" else "refit"}
        studentized = np.array(boot.interval(method="studentized", level=0.8))
        return boot.replicates, studentized, spread.table, *(cv.predictions for cv in folds)

    for quick, plain in zip(answers("auto"), answers("refit"), strict=True):
        assert_allclose(quick, plain, rtol=1e-7, atol=1e-8)


@pytest.mark.parametrize("model", [MODELS["poisson"], MODELS["binomial"], BINARY], ids=str)
def test_small_groups_are_left_out_exactly_and_with_no_pass_over_the_rest(model, monkeypatch):
    from coursekit.refit.newton import NewtonShortcut

    data, passes, converge = table(10_000, seed=3), [], NewtonShortcut.converge
    data["unit"] = np.random.default_rng(0).integers(2500, size=len(data))
    monkeypatch.setattr(
        NewtonShortcut,
        "converge",
        lambda self, counts, *rest: passes.append(len(counts)) or converge(self, counts, *rest),
    )
    metric = "brier" if model is BINARY else None  # Most of these folds are too small for an AUC.
    result = ck.cross_validate(model, data, ck.LeaveOneGroupOut(), metric, groups="unit")
    predicted = result.predictions
    assert sum(passes) < 500
    for unit in data.unit[[0, data.x.argmax(), data.unit.duplicated().argmax()]]:
        fitted, left_out = (
            model.train(ck.models.shared_sample([model], data[data.unit != unit])),
            data[data.unit == unit],
        )
        assert_allclose(predicted.predicted[left_out.index], fitted.predict(left_out), rtol=1e-9)


@pytest.mark.parametrize("formula", [COUNT, SHARE])
def test_overdispersion_is_found_and_cured(formula):
    kind, data = ck.Poisson if formula == COUNT else ck.Logit, table(200, noise=0.6)
    with pytest.warns(ck.StatisticalWarning, match="Overdispersion.*robust"):
        fitted = kind(formula, quasi=False).fit(data)
    cured = kind(formula, quasi=True).fit(data)
    assert_allclose(cured.se, fitted.se * np.sqrt(fitted.dispersion))
    assert {f.topic: f.concern for f in ck.diagnose(fitted).findings}["overdispersion"]


@pytest.mark.parametrize("formula", [COUNT, SHARE])
def test_by_default_overdispersed_counts_get_robust_errors_throughout(formula):
    kind, data = ck.Poisson if formula == COUNT else ck.Logit, table(200, noise=0.6)
    fitted = kind(formula).fit(data)
    robust = fitted.robust()
    assert "robust" in str(fitted) and fitted.table.equals(robust.table)
    assert fitted.se.equals(robust.se) and fitted.cov.equals(robust.cov)
    ratios = fitted.rate_ratios if formula == COUNT else fitted.odds_ratios
    assert_allclose(ratios(0.9).table, ratios(0.9, robust=True).table)
    # With every predictor at its baseline, the prediction is the intercept.
    origin = pd.DataFrame({"x": [0], "z": 0, "g": "a", "t": 1 * (formula == COUNT)})
    ends = ck.prediction_uncertainty(fitted.model, data, origin, "normal").table
    expected = fitted.mean(robust.table.loc["Intercept", ["lower", "upper"]].to_numpy())
    assert_allclose(ends.loc[0, ["mean_lower", "mean_upper"]], expected)
    assert ck.term_tests(fitted).table.pvalue["z"] == pytest.approx(robust.table.pvalue["z"], 0.1)
    assert not {f.topic: f.concern for f in ck.diagnose(fitted).findings}["overdispersion"]


def test_a_factor_with_no_effect_on_overdispersed_counts_is_seldom_significant():
    model, pvalues = ck.Poisson("y ~ x + g"), []
    for seed in range(200):
        data = table(150, seed, level=1.5)
        noise = np.random.default_rng(seed).gamma(1, 1, 150)
        data = data.assign(y=(data.y * noise).round(), g=list("abcde") * 30)
        pvalues.append(ck.term_tests(model.fit(data)).table.pvalue["g"])
    assert 0.01 < np.mean(np.less(pvalues, 0.05)) < 0.1


@pytest.mark.parametrize(("grows", "concern"), [(False, False), (True, True)])
def test_an_excess_that_grows_with_the_mean_is_sent_to_robust_errors(grows, concern):
    rng = np.random.default_rng(0)
    x = rng.normal(size=500)
    mean = np.exp(2 + 0.6 * x)
    shape = 2 if grows else mean / 3
    data = pd.DataFrame({"x": x, "y": rng.negative_binomial(shape, shape / (shape + mean))})
    fitted = ck.Poisson("y ~ x", quasi=True).fit(data)
    finding = ck.diagnose(fitted).findings[0]
    assert finding.concern is concern and (".robust()" in finding.advice) is concern
    ratios, ends = fitted.rate_ratios(0.9, robust=True), fitted.robust().interval(0.9)
    assert_allclose(np.log(ratios.interval()), np.array(ends)[:, 1:])


@pytest.mark.parametrize("level", [-4, -1, 3])
@pytest.mark.parametrize("model", [ck.Poisson("y ~ x + g + offset(log(t))"), MODELS["binomial"]])
def test_overdispersion_is_seldom_found_where_there_is_none(model, level):
    """Rare events, where Pearson's chi-square goes wrong, are among the populations."""
    sample = ck.models.shared_sample([model], table(150 * 100, level=level))
    fits = [model.train(sample.take(rows)) for rows in np.arange(len(sample)).reshape(150, -1)]
    assert np.mean([fit.is_overdispersed for fit in fits]) < 0.09


def test_extra_zeros_are_told_from_overdispersion(data):
    def concern(rows):
        fitted = ck.Poisson(COUNT, quasi=True).fit(rows)
        return {f.topic: f.concern for f in ck.diagnose(fitted).findings}["zeros"]

    many = table(400, level=1.5)
    assert concern(many.assign(y=many.y * (many.index % 4 > 0)))
    assert not concern(table(400, noise=0.7)) and not concern(data)


def test_a_level_with_no_events_has_no_finite_rate(data):
    with pytest.warns(ck.StatisticalWarning, match="Separation: 'g'"):
        fitted = ck.Poisson("y ~ g + x + offset(log(t))").fit(
            data.assign(y=data.y * (data.g != "c"))
        )
    assert fitted.coef["g[T.c]"] == -np.inf
    others = ck.Poisson("y ~ g + x + offset(log(t))", quasi=True).fit(data[data.g != "c"])
    assert_allclose(fitted.coef.drop("g[T.c]"), others.coef)
    assert ck.term_tests(fitted).table.pvalue["g"] < 1e-10
    assert ck.diagnose(fitted).findings[0].topic == "separation"


@pytest.mark.parametrize("unit", [1e-9, 1e6, 1e12])
def test_a_quasi_fit_does_not_depend_on_the_units(data, unit):
    model = MODELS["quasipoisson"]
    scaled = model.fit(data.assign(y=data.y * unit))
    assert_allclose(scaled.table[1:], model.fit(data).table[1:], rtol=1e-6)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: ck.Poisson("I(y / t) ~ x"), r"a fraction in rows.*offset\(log"),
        (lambda: ck.Poisson("I(y - 3) ~ x"), "negative in rows"),
        (lambda: ck.Poisson("y ~ x + offset(log(b))"), "infinite or undefined"),
        (lambda: ck.Poisson("y ~ x + offset(g)"), "a number for each row"),
        (lambda: ck.Poisson("y ~ x * offset(t)"), "term of its own"),
        (lambda: ck.Poisson("y ~ x - offset(t)"), "offset"),
        (lambda: ck.Poisson("y ~ log(offset(t))"), "must stand alone"),
        (lambda: ck.Poisson("cbind(hit, n) ~ x"), "takes one response"),
        (lambda: ck.OLS("y ~ x + offset(t)"), "takes no offset"),
        (lambda: ck.Ridge("y ~ x + offset(t)"), "takes no offset"),
        (lambda: ck.Lasso("cbind(hit, n - hit) ~ x"), "takes one response"),
        (lambda: ck.Logit("cbind(n, hit - n) ~ x"), "second part .* negative"),
        (lambda: ck.Logit("cbind(hit / n, 1 - hit / n) ~ x"), "counts and not shares"),
        (lambda: ck.Logit("cbind(b, b) ~ x"), "counts no trials"),
        (lambda: ck.Logit("cbind(hit, n - hit) ~ x", event=1), "leave out event"),
        (lambda: ck.Poisson("I(0 * y) ~ x"), "nothing to explain"),
        (lambda: ck.Poisson("y ~ offset(1000 * t)"), r"lacks its log\(\)"),
        (lambda: ck.Logit("I(hit / n) ~ x"), "write cbind"),
        (lambda: ck.Logit("cbind(g, n) ~ x"), "two columns of numbers"),
        (lambda: ck.Logit("b ~ cbind(x, z)"), "belongs on the left"),
        (lambda: ck.Logit("b ~ x + (1 | g)"), "no random effects"),
        (lambda: ck.Logit("b ~ x", quasi=True), "one trial in each row"),
        (lambda: ck.Logit("b ~ offset(t)", firth=True), "cannot be used"),
    ],
)
def test_mistakes_are_named(data, make, message):
    with pytest.raises(ck.InputError, match=message):
        make().fit(data)


@pytest.mark.parametrize(
    "model",
    [ck.OLS("log(t) ~ ns(x, df=3) + g * z"), ck.Logit("b ~ g + I(x^2)"), BINARY, *MODELS.values()],
    ids=str,
)
def test_statsmodels_keeps_the_formula_and_its_names(model, data):
    fitted, new = model.fit(data), table(4, seed=5)
    theirs = pickle.loads(pickle.dumps(fitted.statsmodels))
    assert theirs.model.formula == model.formula
    assert theirs.params.index.tolist() == fitted.coef.index.tolist()
    assert_allclose(
        np.array([theirs.params, theirs.bse, theirs.pvalues]).T,
        fitted.table.iloc[:, [0, 1, 3]],
        rtol=1e-6,
    )
    offset = fitted.design.offset(fitted.new_rows(new))
    options = {"offset": offset} if np.ndim(offset) else {}
    assert_allclose(theirs.predict(new, **options), fitted.predict(new))
    assert theirs.wald_test_terms(scalar=True).table.index[1:].tolist() == list(fitted.design.terms)


def test_statsmodels_tests_the_terms_and_predicts_with_intervals(data):
    from statsmodels.stats.anova import anova_lm

    fitted = ck.OLS("y ~ g + poly(x, 2)").fit(data)
    theirs = anova_lm(fitted.statsmodels, typ=2)["PR(>F)"].dropna()
    assert_allclose(theirs, ck.term_tests(fitted).table.pvalue[theirs.index])
    shown = ck.effects(fitted)
    curve = shown.table.query("predictor == 'x'")
    new = pd.DataFrame({"x": curve.value.astype(float), "g": shown.held["g"]})
    assert_allclose(fitted.statsmodels.get_prediction(new).conf_int(), curve[["lower", "upper"]])


def test_effects_are_predictions_with_the_rest_held(data):
    fitted = ck.Poisson("y ~ C(b) * g + ns(x, df=2) + offset(log(t))", quasi=True).fit(data)
    shown = ck.effects(fitted, at={"t": 1, "g": "c"})
    assert shown.table.predictor.unique().tolist() == ["b", "g", "x"]
    rows = pd.DataFrame({"b": [0, 1], "g": "c", "t": 1, "x": shown.held["x"]})
    assert_allclose(shown.table.prediction[:2], fitted.predict(rows))
    with pytest.raises(ck.InputError, match="no predictor 'years'"):
        ck.effects(fitted, at={"years": 1})
    assert not fitted.rate_ratios().table.index.str.contains("ns").any()


@pytest.mark.parametrize(
    ("family", "metric"), [("poisson", "deviance"), ("binomial", "deviance_per_trial")]
)
def test_every_procedure_takes_these_models_or_refuses_them(family, metric, data):
    model = MODELS[family]
    empty = type(model)(model.formula.replace("x * g + z", "1"))
    result = ck.cross_validate(model, data, rng=1)
    low, high = result.interval()
    assert result.scores.index[0] == metric and 0 < low < result.scores[metric] < high
    both = {"empty": empty, "full": model}
    assert ck.compare(both, data, rng=1).best == "full"
    assert ck.cross_validate(ck.Tuned(both, cv=3), data, 3, rng=1).scores.index[0] == metric
    assert 0.8 < ck.validate(model, data, rng=1).estimates["calibration_slope"] < 1.1
    estimates = ck.bootstrap_error(model, data, metric, rng=1).estimates
    assert estimates["apparent"] < estimates["oob"]
    assert ck.bootstrap(model, data, 50, rng=1).interval().method == "robust"
    with pytest.raises(ck.InputError, match="counts or shares"):
        ck.Recalibrated(model).fit(data)
    with pytest.raises(ck.InputError, match="offset"):
        ck.permutation_test(model, data, 19)
    with pytest.raises(ck.InputError):
        ck.TunedCutoff(model).fit(data)


def test_the_deviance_metrics_are_the_deviance_of_the_fit(data):
    fitted = MODELS["poisson"].fit(data)
    assert_allclose(fitted.score(data)["deviance"] * len(data), fitted.deviance)
    even = data.assign(n=30)
    with warnings.catch_warnings(action="ignore"):
        fitted = MODELS["binomial"].fit(even)
    assert_allclose(fitted.score(even)["deviance_per_trial"] * 30 * len(even), fitted.deviance)
    with pytest.raises(ck.InputError, match="deviance_per_trial"):
        fitted.score(even, "deviance")


def test_trials_given_in_place_of_non_events_are_pointed_out(data):
    with pytest.warns(ck.StatisticalWarning, match=r"write cbind\(hit, n - hit\)"):
        ck.Logit("cbind(hit, n) ~ x").fit(data)


def test_a_predictor_beside_its_own_square_has_no_ratio(data):
    ratios = ck.Logit("b ~ x + I(x^2) + z").fit(data).odds_ratios()
    assert ratios.table.index.tolist() == ["z"] and "changes along 'x'" in repr(ratios)


def test_the_overall_test_of_firths_fit_compares_maximised_likelihoods(data):
    plain, firth = (ck.diagnose(ck.Logit("b ~ x + g", firth=f).fit(data)) for f in (False, True))
    assert_allclose(firth.tests.loc["likelihood_ratio"], plain.tests.loc["likelihood_ratio"])


def test_the_example_in_the_manual_runs(capsys):
    page = (Path(__file__).parents[2] / "docs" / "regression.md").read_text(encoding="utf-8")
    exec(page.partition("```python")[2].partition("```")[0], {})
    assert "robust intervals" in capsys.readouterr().out
