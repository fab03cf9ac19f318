"""Robust and clustered standard errors, against sandwich, clubSandwich and lmtest."""

import json
import subprocess

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import coursekit as ck

BIRTHS = ck.datasets.load("birthwt")
LINEAR, LOGISTIC = (
    ck.OLS("bwt ~ lwt + smoke").fit(BIRTHS),
    ck.Logit("low ~ lwt + smoke").fit(BIRTHS),
)
SCRIPT = """
library(sandwich); library(clubSandwich); d <- read.csv("d.csv")
m <- lm(bwt ~ lwt + smoke, d); g <- glm(low ~ lwt + smoke, binomial, d, epsilon = 1e-14)
club <- function(m, ...) with(coef_test(m, ...), cbind(SE, df_Satt, p_Satt))
out <- list()
for (k in 0:3) {
  hc <- paste0("HC", k); cr <- paste0("CR", k)
  out[[hc]] <- list(vcovHC(m, hc), vcovHC(g, hc))
  out[[cr]] <- club(m, cr, cluster = d$age)
}
out$rows <- club(m, "CR2", cluster = seq_len(nrow(d)))
out$coeftest <- unclass(lmtest::coeftest(m, vcovHC(m)))
out$logistic <- vcovCL(g, d$age, "HC0")
out$club_logistic <- club(g, "CR2", cluster = d$age)
out$within <- club(lm(bwt ~ lwt + factor(age), d), "CR2", cluster = d$age, coefs = "lwt")
cat(jsonlite::toJSON(out, digits = NA))
"""


@pytest.fixture(scope="module")
def r(rscript, tmp_path_factory):
    folder = tmp_path_factory.mktemp("robust")
    BIRTHS.to_csv(folder / "d.csv")
    (folder / "script.R").write_text(SCRIPT, encoding="utf-8")
    done = subprocess.run([rscript, "script.R"], cwd=folder, capture_output=True, check=True)
    return json.loads(done.stdout)


def as_in_club(robust):
    return robust.table[["se", "df", "pvalue"]]


@pytest.mark.parametrize("k", "0123")
def test_each_kind_matches_r(r, k):
    assert_allclose([fit.robust(f"HC{k}").cov for fit in (LINEAR, LOGISTIC)], r[f"HC{k}"], 1e-6)
    assert_allclose(as_in_club(LINEAR.robust(f"CR{k}", groups="age")), r[f"CR{k}"], 1e-8)


def test_both_rules_for_degrees_of_freedom_match_r(r):
    assert_allclose(as_in_club(LINEAR.robust()), r["rows"], 1e-8)
    table = LINEAR.robust("hc3", df="residual").table
    assert_allclose(table[["coef", "se", "t", "pvalue"]], r["coeftest"], 1e-8)


def test_a_logistic_fit_with_groups_matches_sandwich_and_is_near_clubsandwich(r):
    ours = [LOGISTIC.robust(kind, groups="age") for kind in ("CR1", "CR2")]
    assert_allclose(ours[0].cov, r["logistic"], 1e-6)
    # clubSandwich takes another square root of I − H when the rows' weights differ.
    assert_allclose(as_in_club(ours[1]).iloc[:, :2], np.array(r["club_logistic"])[:, :2], 0.03)


def test_a_slope_within_groups_has_an_error_and_the_groups_own_effects_have_none(r):
    with pytest.warns(ck.StatisticalWarning, match="no robust standard error for 'Intercept'"):
        robust = ck.OLS("bwt ~ lwt + C(age)").fit(BIRTHS).robust(groups="age")
    assert_allclose(as_in_club(robust).dropna(), r["within"], 1e-8)


def test_groups_follow_their_rows_past_gaps_and_shuffles():
    gappy = BIRTHS.assign(lwt=BIRTHS["lwt"].mask(BIRTHS.index % 7 == 0))
    with pytest.warns(ck.StatisticalWarning):
        fitted = ck.OLS("bwt ~ lwt + I(2 * lwt)").fit(gappy)
    expected = ck.OLS("bwt ~ lwt").fit(gappy.dropna()).robust(groups="age").table
    for groups in "age", gappy["age"].sort_values(), gappy["age"].to_numpy():
        pd.testing.assert_frame_equal(fitted.robust(groups=groups).table.dropna(), expected)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"kind": "HC3", "groups": "age"}, "Ask for CR3"),
        ({"kind": "CR2"}, "without groups"),
        ({"kind": "HC4"}, "Choose from"),
        ({"groups": np.zeros(189)}, "two groups"),
        ({"groups": "mother"}, "no column 'mother'"),
    ],
)
def test_bad_input_is_explained(arguments, message):
    with pytest.raises(ck.InputError, match=message):
        LINEAR.robust(**arguments)
