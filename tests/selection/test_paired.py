import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import coursekit as ck
from coursekit.selection.paired import mcnemar

TRAIN, TEST = (ck.datasets.load(name).dropna() for name in ("rotterdam", "gbsg"))
FITS = {
    "size": ck.Logit("relapse_2y ~ size", cutoff=0.3).fit(TRAIN),
    "more": ck.Logit("relapse_2y ~ size + log1p(nodes)").fit(TRAIN),
}
RISKS = TEST.assign(a=FITS["size"].predict(TEST), b=FITS["more"].predict(TEST))


def test_delong_and_mcnemar_agree_with_r(in_r):
    script = """
        r <- function(p) pROC::roc(d$relapse_2y, p, direction='<')
        t <- pROC::roc.test(r(d$a), r(d$b))
        a <- (d$a > 0.3) == d$relapse_2y; b <- (d$b > 0.5) == d$relapse_2y
        unname(c(t$estimate, t$conf.int, t$p.value,
            binom.test(sum(a & !b), sum(a != b))$p.value))"""
    expected, table = in_r(script, RISKS).iloc[:, 0], ck.compare_fitted(FITS, TEST, rng=1).table
    found = table.loc["auc", ["size", "more", "lower", "upper", "pvalue"]]
    assert_allclose([*found, table.loc["accuracy", "pvalue"]], expected, rtol=1e-9)
    assert list(table["test"]) == ["McNemar", "DeLong", *["paired bootstrap"] * 2]


def test_mcnemars_interval_is_the_one_that_statpsych_publishes():
    found = mcnemar(np.repeat([1, -1, 0], [26, 4, 18]))  # ci.prop.ps(.05, 12, 4, 26, 6)
    assert_allclose([found.centre, found.se], [0.44, 0.09448809], rtol=1e-7)


def test_the_paired_bootstrap_comes_close_to_the_formulas():
    metrics = ["error_rate", "auc", "brier"]
    exact = ck.compare_fitted(FITS, TEST, metrics, rng=1).table
    drawn = ck.compare_fitted(FITS, TEST, metrics, method="bootstrap", rng=1).table
    assert_allclose(drawn[["lower", "upper"]], exact[["lower", "upper"]], atol=0.003)
    losses = [(RISKS.relapse_2y - RISKS[name]) ** 2 for name in "ab"]
    expected = stats.ttest_rel(*losses).confidence_interval()
    assert_allclose(drawn.loc["brier", ["lower", "upper"]].astype(float), expected, atol=6e-4)


def test_copies_within_a_group_add_no_evidence():
    visits = TEST.assign(who=TEST.index).loc[TEST.index.repeat(3)]
    once = ck.compare_fitted(FITS, TEST, rng=1).table
    thrice = ck.compare_fitted(FITS, visits, rng=1, groups="who").table
    assert_allclose(thrice.upper - thrice.lower, once.upper - once.lower, rtol=0.06)


def test_a_model_does_not_differ_from_itself():
    table = ck.compare_fitted({"a": FITS["more"], "b": FITS["more"]}, TEST, rng=1).table
    assert (table.pvalue == 1).all() and (table.difference == 0).all()


def test_both_are_scored_on_the_same_rows():
    gaps = TEST.assign(nodes=TEST.nodes.where(TEST.age > 45, np.nan))
    with pytest.warns(ck.StatisticalWarning, match="for all the models alike"):
        found = ck.compare_fitted(FITS, gaps, "auc").table.loc["auc", "size"]
    assert found == FITS["size"].score(gaps.dropna())["auc"]


@pytest.mark.parametrize(
    ("fits", "data", "message"),
    [
        (FITS, TRAIN, "these very rows"),
        ({name: fitted.model for name, fitted in FITS.items()}, TEST, "use ck.compare"),
        ({"a": FITS["size"], "b": ck.OLS("age ~ size").fit(TRAIN)}, TEST, "different things"),
    ],
)
def test_bad_input_is_refused(fits, data, message):
    with pytest.raises(ck.InputError, match=message):
        ck.compare_fitted(fits, data)
