import subprocess

import numpy as np
import pytest
from numpy.testing import assert_allclose

import coursekit as ck
from coursekit.metrics.delong import delong

BIRTHS = ck.datasets.load("birthwt")
Y, AGE, WEIGHT = (BIRTHS[name].to_numpy(float) for name in ("low", "age", "lwt"))


def test_agrees_with_proc_on_tied_scores(rscript):
    script = (
        "d <- MASS::birthwt; r <- function(x) pROC::roc(d$low, x, direction='<', quiet=TRUE);"
        "a <- r(d$age); b <- r(d$lwt); options(digits=15);"
        "cat(a$auc, b$auc, pROC::var(a), pROC::cov(a, b), pROC::var(b))"
    )
    expected = np.array(subprocess.check_output([rscript, "-e", script]).split(), float)
    aucs, covariance = delong(Y, [AGE, WEIGHT])
    assert_allclose([*aucs, *covariance[np.triu_indices(2)]], expected, rtol=1e-10)


def test_copies_within_a_group_add_no_information():
    once = delong(Y, [AGE])[1]
    thrice = delong(Y.repeat(3), [AGE.repeat(3)], np.arange(len(Y)).repeat(3))[1]
    assert_allclose(thrice, once, rtol=0.02)


def test_one_event_is_too_few():
    with pytest.raises(ck.InputError, match="two or more rows of each class"):
        delong(np.array([1.0, 0, 0]), [np.arange(3.0)])
