"""Agreement with R: the stored reference values, and further ones from a live R."""

import json
import re
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import coursekit as ck
from coursekit import diagnostics as dx

REFERENCE = Path(__file__).parents[1] / "reference"
# What each file must hold besides the coefficients, the measures of fit and the tests.
FURTHER = {
    **dict.fromkeys(["stackloss", "longley", "duncan"], ("vif", "influence", "dfbetas")),
    "birthwt": ("vif", "influence"),
    "fraud": (),
    "fraud_log": (),
    "fraud_log2": ("vif",),
}
CHECKED_ELSEWHERE = {"formula", "family", "rows", "loo_mse", "loo_brier", "first_row"}
OURS_ALONE = {"r", "events_per_variable", "overall_f", "breusch_godfrey"}  # see test_serial.py


def as_in_r(name):
    name = re.sub(r"\[T\.(.*)\]", r"\1", name).replace(" ** ", "^")
    return "(Intercept)" if name == "Intercept" else name


def check(name, data):
    r = json.loads((REFERENCE / f"{name}.json").read_text(encoding="utf-8"))
    fitted = (ck.OLS if r["family"] == "linear" else ck.Logit)(r["formula"]).fit(data)
    diagnosis = ck.diagnose(fitted)
    ours = {
        "coef": fitted.coef.rename(as_in_r),
        "se": fitted.se.rename(as_in_r),
        "fit": diagnosis.fit,
        "vif": diagnosis.vif.rename(as_in_r),
        "influence": diagnosis.influence,
        "dfbetas": diagnosis.dfbetas.rename(columns=as_in_r),
    }
    expected = {"coef", "se", "fit", "tests", *FURTHER[name]}
    assert r.keys() - CHECKED_ELSEWHERE == expected
    for part in expected - {"tests"}:
        assert set(ours[part].keys()) - OURS_ALONE == r[part].keys(), part
        for label, value in r[part].items():
            assert_allclose(ours[part][label], value, rtol=1e-6, err_msg=f"{part} {label}")
    assert set(diagnosis.tests.index) - OURS_ALONE == r["tests"].keys()
    for label, test in r["tests"].items():
        for column, value in test.items():
            assert_allclose(
                diagnosis.tests.loc[label, column], value, rtol=1e-6, atol=1e-300, err_msg=label
            )


@pytest.mark.parametrize("name", ["stackloss", "longley", "duncan", "birthwt"])
def test_small_tables(name):
    check(name, pd.read_csv(REFERENCE / f"{name}.csv"))


@pytest.mark.parametrize("name", ["fraud", "fraud_log", "fraud_log2"])
def test_fraud(name, fraud_file):
    data = pd.read_csv(fraud_file)
    check(name, data.assign(fraud=data.status == "fraud"))


def run_r(rscript, folder, data, code):
    data.to_csv(folder / "data.csv", index=False)
    script = f'd <- read.csv("data.csv"); cat(sprintf("%.15g", {{{code}}}))'
    (folder / "script.R").write_text(script, encoding="utf-8")
    run = subprocess.run([rscript, "script.R"], cwd=folder, capture_output=True, check=True)
    return np.array(run.stdout.split(), dtype=float)


def test_every_branch_of_the_normality_p_values(rscript, tmp_path):
    rng = np.random.default_rng(0)
    samples = [rng.gamma(shape, size=n) for shape in (2, 20, 900) * 15 for n in (12, 60, 150)]
    data = pd.concat(pd.DataFrame({"sample": i, "e": e}) for i, e in enumerate(samples))
    code = """library(nortest); sapply(split(d$e, d$sample), function(e) c(
        ad.test(e)$p.value, cvm.test(e)$p.value, lillie.test(e)$p.value, pearson.test(e)$p.value,
        ks.test(e, "pnorm", mean(e), sd(e), exact = TRUE)$p.value))"""
    tests = dx.anderson_darling, dx.cramer_von_mises, dx.lilliefors, dx.pearson_chi2
    ours = np.array([[t(e).pvalue for t in (*tests, dx.kolmogorov_smirnov)] for e in samples])
    theirs = run_r(rscript, tmp_path, data, code).reshape(ours.shape)
    assert_allclose(ours[:, :4], theirs[:, :4], rtol=1e-6, atol=1e-12)
    assert_allclose(ours[:, 4], theirs[:, 4], atol=1e-5)  # SciPy approximates past 140 values


def test_comparisons_pictures_and_a_model_without_intercept(rscript, tmp_path):
    data = pd.read_csv(REFERENCE / "duncan.csv")
    code = """library(lmtest); a <- lm(prestige ~ income, d); b <- update(a, ~ . + education + type)
        z <- lm(prestige ~ 0 + income + education, d); s <- summary(z)
        c(bptest(b, studentize = FALSE)$p.value, anova(a, b)$`Pr(>F)`[2], lrtest(a, b)$Chisq[2],
          extractAIC(a, scale = sigma(b)^2)[2], s$r.squared, s$adj.r.squared, s$fstatistic[1],
          resettest(z)$p.value, resid(b, "partial")[, "income"],
          resid(lm(income ~ education + type, d)), sort(qqnorm(resid(b), plot.it = FALSE)$x))"""
    a, b, z = (
        ck.OLS(f"prestige ~ {terms}").fit(data)
        for terms in ("income", "income + education + type", "0 + income + education")
    )
    ours = [
        dx.breusch_pagan(b.residuals, b.X, studentized=False).pvalue,
        dx.f_test(a, b).pvalue,
        dx.likelihood_ratio_test(a, b).statistic,
        dx.mallows_cp([a.model, b.model], data).table.cp.iloc[0],
        *ck.diagnose(z).fit[["r2", "adj_r2", "f"]],
        ck.diagnose(z).tests.pvalue["reset"],
        *dx.partial_residuals(b, "income").y,
        *dx.added_variable(b, "income").x,
        *dx.qq(b.residuals).table.expected,
    ]
    assert_allclose(ours, run_r(rscript, tmp_path, data, code), rtol=1e-6, atol=1e-12)
