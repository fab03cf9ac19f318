import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import optimize, special, stats

import coursekit as ck
from coursekit.models import shared_sample

BIRTHS = ck.datasets.load("birthwt")
SEPARATED = pd.DataFrame({"x": np.arange(20.0), "y": [0] * 10 + [1] * 10})


@pytest.mark.parametrize(
    ("data", "formula"),
    [
        (BIRTHS, "low ~ age + lwt + race + smoke + ht"),
        (BIRTHS.query("ht == 0 or low == 1"), "low ~ age + ht"),  # ht always means the event
        (BIRTHS.iloc[::8], "low ~ age + lwt + smoke + ui"),
        (SEPARATED, "y ~ x"),
        (SEPARATED.replace({"x": {19: 300}}), "y ~ x"),  # The outlier makes a second, lower top.
        (SEPARATED.replace({"x": {9: 10, 10: 9, 19: 300}}), "y ~ x"),
    ],
)
def test_agrees_with_brglm2(in_r, data, formula):
    script = (
        f"f <- glm({formula}, binomial, d, method=brglm2::brglmFit,"
        "type='AS_mean', epsilon=1e-11, maxit=500, slowit=0.5); coef(summary(f))"
    )
    table = ck.Logit(formula, firth=True).fit(data).table
    assert_allclose(table[["coef", "se"]], in_r(script, data).iloc[:, :2], rtol=1e-6)


@pytest.mark.parametrize(
    ("data", "formula"),
    [
        (BIRTHS.iloc[::8], "low ~ lwt + ui"),
        (SEPARATED, "y ~ x"),
        (SEPARATED.replace({"x": {19: 3000}}), "y ~ x"),
    ],
)
def test_the_profile_is_that_of_a_general_optimiser(data, formula):
    fitted = ck.Logit(formula, firth=True).fit(data)
    X, y, beta = fitted.X, fitted.sample.y, fitted.coef.to_numpy()

    def deviance(beta):
        eta = X @ beta
        information = (X.T * special.expit(eta) * special.expit(-eta)) @ X
        return 2 * np.sum(np.logaddexp(0, eta) - y * eta) - np.linalg.slogdet(information)[1]

    def chi_square(j, value):
        best = optimize.minimize(
            lambda others: deviance(np.insert(others, j, value)),
            np.delete(beta, j),
            method="Nelder-Mead",
            options={"fatol": 1e-9},
        )
        return best.fun - deviance(beta)

    for j, row in enumerate(fitted.table.itertuples()):
        assert row.lower < row.coef < row.upper
        assert_allclose([chi_square(j, row.lower), chi_square(j, row.upper)], 3.8415, atol=1e-3)
        assert row.pvalue == pytest.approx(stats.chi2.sf(chi_square(j, 0), 1), rel=1e-3)


def test_every_default_interval_of_a_separated_level_is_the_profiles():
    data = pd.DataFrame({"x": [0] * 40 + [1] * 10, "y": [0, 1] * 20 + [0] * 10})
    model = ck.Logit("y ~ x", firth=True)
    ends = model.fit(data).table.loc["x", ["lower", "upper"]]
    assert ends["lower"] < -7 and ends["upper"] < 0
    assert_allclose(np.log(model.fit(data).odds_ratios().table.loc["x", ["lower", "upper"]]), ends)
    assert_allclose(ck.bootstrap(model, data, 20, rng=1).interval().table.loc["x"], ends)


def test_a_two_by_two_table_gets_half_a_row_in_each_cell():
    data = pd.DataFrame({"x": [0] * 9 + [1] * 5, "y": [0] * 7 + [1] * 7})
    slope = ck.Logit("y ~ x", firth=True).fit(data).coef["x"]
    assert slope == pytest.approx(np.log(7.5 * 5.5 / (2.5 * 0.5)))


def test_a_level_of_one_row_without_the_event_gets_a_quarter():
    fitted = ck.Logit("low ~ age + factor(ptl)", firth=True).fit(BIRTHS)
    assert fitted.predict(BIRTHS.query("ptl == 3")).item() == pytest.approx(0.25)


def test_the_modified_score_is_zero_on_awkward_tables():
    rng = np.random.default_rng(0)
    for _ in range(150):
        n, p = rng.integers(4, 40), rng.integers(1, 7)
        X = rng.standard_t(rng.choice([1, 30]), (n, p)) * 10.0 ** rng.integers(-3, 4, p)
        data = pd.DataFrame(X).add_prefix("x").assign(y=X[:, 0] > np.quantile(X[:, 0], 0.7))
        model = ck.Logit("y ~ .", firth=True)
        fit = model.train(shared_sample([model], data))
        residuals = fit.residuals + fit.leverage * (0.5 - fit.fitted_values)
        assert np.abs(residuals.to_numpy() @ fit.X[:, fit.kept] @ fit.R_inv).max() < 1e-6


def test_extreme_leverage_leaves_no_gap_in_the_table():
    rng = np.random.default_rng(3)
    for _ in range(40):
        X = rng.standard_t(0.5, (rng.integers(20, 40), rng.integers(1, 5)))
        data = pd.DataFrame(X).add_prefix("x").assign(y=X[:, 0] > np.quantile(X[:, 0], 0.7))
        table = ck.Logit("y ~ .", firth=True).fit(data).table
        assert np.isfinite(table).all(axis=None)
        assert (
            np.minimum(table.coef - table.lower, table.upper - table.coef) > table.se / 10
        ).all()


def test_it_is_offered_wherever_separation_is_found():
    model = ck.Logit("y ~ x")
    with pytest.warns(ck.StatisticalWarning, match="firth=True"):
        fitted = model.fit(SEPARATED)
    assert "firth=True" in str(ck.diagnose(fitted))
    with pytest.warns(ck.StatisticalWarning, match="firth=True"):
        ck.cross_validate(model, SEPARATED, rng=1)
    with pytest.raises(ck.InputError, match="firth=True"):
        ck.bootstrap(model, SEPARATED, rng=1)


def test_refits_are_firth_fits_too():
    model = ck.Logit("low ~ lwt + smoke", firth=True)
    splits = list(ck.KFold(3, rng=1).split(BIRTHS))
    by_hand = [model.fit(BIRTHS.iloc[train]).predict(BIRTHS.iloc[test]) for train, test in splits]
    assert_allclose(
        ck.cross_validate(model, BIRTHS, splits).predictions.predicted, pd.concat(by_hand)
    )
    firth = ck.Logit("y ~ x", firth=True)
    assert np.isfinite(ck.bootstrap(firth, SEPARATED, 50, rng=1).standard_error).all()
    assert "Separation" not in str(ck.diagnose(firth.fit(SEPARATED)))


def test_what_needs_the_maximum_likelihood_is_refused():
    small, large = (ck.Logit(f, firth=True) for f in ("low ~ age", "low ~ age + lwt"))
    with pytest.raises(ck.InputError, match="Leave out firth"):
        ck.diagnostics.likelihood_ratio_test(small, large, BIRTHS)
    with pytest.raises(ck.InputError, match="no Firth"):
        _ = small.fit(BIRTHS).statsmodels
