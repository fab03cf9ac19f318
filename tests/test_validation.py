import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit
from sklearn.ensemble import RandomForestClassifier
from sklearn.svm import LinearSVC

import coursekit as ck

COHORT = ck.datasets.load("rotterdam").dropna().iloc[::3].reset_index(drop=True)
GERMAN = ck.datasets.load("gbsg").dropna()
CLINICAL = ck.Logit("relapse_2y ~ ns(age, df=3) + size + log1p(nodes) + log1p(pgr)")
LINE = ["calibration_slope", "calibration_intercept"]


def noise(n, p, seed):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(rng.normal(size=(n, p))).add_prefix("x").assign(y=np.arange(n) % 2)


def test_the_optimism_correction_agrees_with_rms_on_the_same_resamples(in_r):
    logistic = ck.validate(CLINICAL, COHORT, 40, rng=1)
    ages = ck.OLS("age ~ ns(er, df=3) + menopause")
    linear = ck.validate(ages, COHORT, 40, rng=1)
    assert logistic.method == linear.method == "optimism"
    draws = np.array([train + 1 for train, _ in ck.Bootstrap(40, rng=1).split(COHORT)])
    columns = [
        pd.DataFrame(model.fit(COHORT).X[:, 1:]).add_prefix(prefix)
        for model, prefix in [(CLINICAL, "a"), (ages, "b")]
    ]
    grid = pd.Series(logistic.curve.index, name="grid")
    table = pd.concat([COHORT, *columns, pd.DataFrame(draws.T).add_prefix("draw"), grid], axis=1)
    script = """
        library(rms); k <- 0; ours <- function(...) d[[paste0('draw', (k <<- k + 1) %% 40)]]
        resample <- predab.resample
        environment(resample) <- list2env(list(sample=ours), parent=asNamespace('rms'))
        assignInNamespace('predab.resample', resample, 'rms')
        columns <- function(prefix) as.matrix(d[grep(paste0('^', prefix, '[0-9]'), names(d))])
        A <- columns('a'); B <- columns('b'); keep <- c('index.orig', 'index.corrected')
        f <- lrm(relapse_2y ~ A, d, x=TRUE, y=TRUE, eps=1e-9)
        rbind(validate(f, B=40)[c('Dxy', 'B', 'Slope', 'Intercept'), keep],
            validate(ols(age ~ B, d, x=TRUE, y=TRUE), B=40)[
                c('R-square', 'Slope', 'Intercept'), keep],
            calibrate(f, B=40, predy=na.omit(d$grid))[
                , c('calibrated.orig', 'calibrated.corrected')])
    """
    rms, both = in_r(script, table).to_numpy(), ["apparent", "corrected"]
    rms[0] = (rms[0] + 1) / 2  # Somers' D to the AUC
    assert_allclose(logistic.table[both], rms[:4], atol=1e-4)
    assert_allclose(linear.table[both].drop("rmse"), rms[4:7], atol=1e-6)
    assert_allclose(logistic.curve[both], rms[7:], atol=0.005)


def test_external_validation_agrees_with_rms_and_glm(in_r):
    fitted = CLINICAL.fit(COHORT)
    script = """
        c(rms::val.prob(d$p, d$relapse_2y, pl=FALSE)[c('C (ROC)', 'Brier', 'Slope', 'Intercept')],
          large=unname(coef(glm(relapse_2y ~ offset(qlogis(p)), binomial, d))))"""
    result = ck.validate(fitted, GERMAN, rng=1)
    expected = in_r(script, GERMAN.assign(p=fitted.predict(GERMAN))).iloc[:, 0]
    assert_allclose(result.estimates, expected, atol=1e-4)
    assert result.interval("brier") == fitted.score(GERMAN).interval("brier")
    assert result.method == "external" and list(result.table) == ["estimate", "lower", "upper"]
    with pytest.raises(ck.InputError, match="these very rows"):
        ck.validate(fitted, COHORT)


def test_the_engines_agree_and_a_spline_takes_the_shortcut():
    quick, plain = (ck.validate(CLINICAL, COHORT, 20, rng=1, engine=e) for e in ("auto", "refit"))
    assert (quick.engine, plain.engine) == ("batched Newton", "refit")
    for part in ("table", "curve", "instability"):
        assert_allclose(getattr(quick, part), getattr(plain, part), atol=1e-6)


def test_cross_validated_figures_are_those_of_cross_validate():
    result = ck.validate(CLINICAL, COHORT, 40, method="cv", rng=1)
    cv = ck.cross_validate(CLINICAL, COHORT, ck.StratifiedKFold(10, 2), ["auc", "brier"], rng=1)
    assert_allclose(result.estimates[:2], cv.scores)


def test_instability_is_how_far_the_refits_move_each_row():
    model, data = ck.OLS("mpg ~ horsepower"), ck.datasets.load("auto")
    splits = ck.Bootstrap(30, rng=1).split(data)
    refits = np.array([model.fit(data.iloc[train]).predict(data) for train, _ in splits])
    found = ck.validate(model, data, 30, rng=1).instability
    assert_allclose(found[["lower", "upper"]].T, np.quantile(refits, [0.025, 0.975], axis=0), 1e-6)
    assert_allclose(found.mean_change, np.abs(refits - found.predicted.to_numpy()).mean(0), 1e-5)


def test_a_regression_on_noise_is_not_flattered():
    aucs = {
        method: [
            ck.validate(
                ck.Logit("y ~ ."), noise(100, 10, seed), 20, method=method, rng=1
            ).estimates["auc"]
            for seed in range(40)
        ]
        for method in ("auto", "optimism")
    }
    assert abs(np.mean(aucs["auto"]) - 0.5) < 0.03 < np.mean(aucs["optimism"]) - 0.5


def test_a_forest_on_noise_is_not_flattered():
    forest = ck.Estimator(RandomForestClassifier(10), "y ~ .")
    result = ck.validate(forest, noise(300, 5, 0), 20, rng=1)
    assert result.table.loc["auc", "apparent"] > 0.95 and "memorise" in str(result)
    assert result.interval()[0] < 0.5 < result.interval()[1] < 0.7


def test_copies_within_a_group_neither_help_the_model_nor_narrow_the_interval():
    data = noise(150, 3, 0).assign(who=range(150), y=lambda d: d.x0 + d.x1 * d.x2 > 0)
    model, visits = ck.Logit("y ~ x0 + x1"), data.loc[data.index.repeat(5)]
    once = ck.validate(model, data, method="cv", rng=1)
    assert_allclose(
        ck.validate(model, visits, rng=1, groups="who").interval(), once.interval(), 0.02
    )


def test_a_bent_relation_shows_in_the_curve():
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"x": rng.uniform(0.05, 0.95, 20_000)})
    data["y"] = rng.random(len(data)) < data.x**2
    fitted = ck.Custom(lambda train: lambda new: new.x).fit(data.head(50))
    curve = ck.validate(fitted, data.iloc[50:], 20, rng=1).curve
    assert_allclose(curve["estimate"], curve.index**2, atol=0.035)


@pytest.mark.parametrize("slope", [-1, 0.02, 6])
def test_a_calibration_line_far_from_the_diagonal_is_found(slope):
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"x": rng.normal(0, 3, 600)})
    data["y"] = rng.random(600) < expit(1 + slope * data.x)
    fitted, test = ck.Custom(lambda train: lambda new: expit(new.x)).fit(data[:50]), data[50:]
    found = ck.validate(fitted, test, 20, rng=1).estimates[LINE]
    assert_allclose(found, ck.Logit("y ~ x").fit(test).coef[::-1], rtol=1e-6)


def test_a_perfect_score_has_an_interval_and_no_slope():
    data = pd.DataFrame({"x": np.linspace(0.1, 0.9, 40), "y": [0] * 20 + [1] * 20})
    model = ck.Custom(lambda train: lambda new: new.x)
    with pytest.warns(ck.StatisticalWarning, match="No value for calibration_slope"):
        assert_allclose(ck.validate(model, data, 20, rng=1).interval(), (0.025 ** (1 / 20), 1))


def test_a_model_that_only_ranks_gets_only_its_auc():
    result = ck.validate(ck.Estimator(LinearSVC(), "y ~ ."), noise(60, 2, 0), 20, rng=1)
    assert list(result.table.index) == ["auc"]
    with pytest.raises(ck.InputError, match="needs probabilities"):
        result.plot()


def test_new_rows_with_the_same_labels_and_outcomes_are_not_taken_for_the_old():
    old, new = noise(60, 2, 0), noise(60, 2, 1)
    for model in ck.Custom(ck.Logit("y ~ x0").fit), ck.Estimator(LinearSVC(), "y ~ ."):
        assert ck.validate(model.fit(old), new, 20, rng=1).method == "external"
        with pytest.raises(ck.InputError, match="these very rows"):
            ck.validate(model.fit(old), old)


def test_training_rows_are_recognised_under_other_labels_and_among_new_rows():
    data = ck.simulate.Linear([1, 0]).sample(120, rng=1)
    fitted = ck.OLS("y ~ .").fit(data[20:80])
    with pytest.raises(ck.InputError, match="these very rows"):
        ck.validate(fitted, data[20:80].reset_index(drop=True))
    with pytest.raises(ck.InputError, match="30 of these rows"):
        ck.validate(fitted, data[50:])


def test_an_experiment_that_is_run_again_at_the_same_doses_is_new():
    rng, doses = np.random.default_rng(0), np.linspace(-3, 3, 80)
    first, second = (pd.DataFrame({"x": doses, "y": doses > rng.logistic(size=80)}) for _ in "12")
    assert ck.validate(ck.Logit("y ~ x").fit(first), second, 20).method == "external"
