import subprocess

import numpy as np
import pandas as pd
import pytest

import coursekit as ck
from coursekit.diagnostics import breusch_godfrey

LINE = ck.OLS("y ~ time")


def order(data):
    return next(each for each in ck.diagnose(LINE.fit(data)).findings if each.topic == "order")


@pytest.mark.parametrize(("formula", "lags"), [("mpg ~ weight + origin", 1), ("mpg ~ 0 + year", 3)])
def test_lmtest_agrees(rscript, tmp_path, formula, lags):
    auto = ck.datasets.load("auto")
    auto.to_csv(tmp_path / "d.csv")
    test = f"lmtest::bgtest({formula}, {lags}, data=read.csv('d.csv'))"
    code = f"cat(format({test}$statistic, digits=15))"
    r = subprocess.run([rscript, "-e", code], cwd=tmp_path, capture_output=True, check=True)
    fitted = ck.OLS(formula).fit(auto)
    test = breusch_godfrey(fitted.residuals, fitted.X, lags)
    assert (test.statistic, test.df) == (pytest.approx(float(r.stdout)), lags)


def test_it_holds_its_size_with_heavy_tails():
    rng, X = np.random.default_rng(0), np.vander(np.arange(80), 2)
    errors = rng.standard_t(4, (80, 2000))
    residuals = errors - X @ np.linalg.lstsq(X, errors)[0]
    rejected = [breusch_godfrey(e, X).pvalue < 0.05 for e in residuals.T]
    assert np.mean(rejected) == pytest.approx(0.05, abs=0.015)


def test_a_diagnosis_names_the_cure_and_is_not_fooled_by_sorting():
    series = ck.simulate.Series(0.6).sample(200, rng=1)
    assert order(series).concern and "resample='block'" in order(series).advice
    assert not order(series.sample(frac=1, random_state=0)).concern
    assert "in order of the response" in order(series.sort_values("y")).found
    assert "Not tested" in order(pd.DataFrame({"time": [1, 2, 3], "y": [1, 3, 2]})).found
