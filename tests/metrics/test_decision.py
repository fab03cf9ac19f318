import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import coursekit as ck

BIRTHS = ck.datasets.load("birthwt")
RISK = 40 / BIRTHS["lwt"]  # many rows tie, some of them with the thresholds 0.25 and 0.4
THRESHOLDS = [0.1, 0.25, 0.33, 0.4, 0.6]
# From dcurves 1.1.7: dca(data, outcome="low", modelnames=["risk"], thresholds=THRESHOLDS).
DCURVES = [
    [0.2357436802, 0.0934744268, 0.0262181158, 0.012345679, 0.0],
    [0.2357436802, 0.0828924162, -0.0266129669, -0.1463844797, -0.7195767196],
    [0.0, 0.0, 0.0, 0.0, 0.0],
]


def test_agrees_with_dcurves():
    table = ck.decision_curve(BIRTHS["low"], RISK, THRESHOLDS).table
    assert_allclose(table.T, DCURVES, atol=1e-9)
    by_metric = [ck.metrics.net_benefit(risk)(BIRTHS["low"], RISK) for risk in THRESHOLDS]
    assert_allclose(by_metric, DCURVES[0], atol=1e-9)


def test_net_benefit_can_be_cross_validated():
    result = ck.cross_validate(ck.Logit("low ~ lwt"), BIRTHS, 5, ck.metrics.net_benefit(0.3), rng=1)
    curve = ck.decision_curve(result.predictions.observed, result.predictions.predicted, 0.3)
    assert result.scores.iloc[0] == pytest.approx(curve.table.loc[0.3, "model"])


@pytest.mark.parametrize("copies", [1, 4])
def test_the_interval_covers_the_true_gain_over_treating_all(copies):
    rng, t, covered = np.random.default_rng(0), np.array([0.1, 0.5, 0.9]), []
    truth = t**2 / (2 * (1 - t))  # for calibrated risks that are uniform from 0 to 1
    for _ in range(200):
        risk = rng.random(150)
        y, p, who = (v.repeat(copies) for v in (rng.random(150) < risk, risk, np.arange(150)))
        lower, upper = ck.decision_curve(y, p, t, groups=who).interval(against="treat all")
        covered.append((lower < truth) & (truth < upper))
    assert np.mean(covered, axis=0).min() > 0.9


def test_several_models_and_labels():
    labels = BIRTHS["low"].map({0: "no", 1: "yes"})
    curve = ck.decision_curve(labels, pd.DataFrame({"a": RISK, "b": RISK / 2}), event="yes")
    assert list(curve.table) == ["a", "b", "treat all", "treat none"]
    assert curve.table.loc[0.25, "a"] == pytest.approx(DCURVES[0][1])


@pytest.mark.parametrize(
    ("risk", "thresholds", "message"),
    [(RISK * 100, None, "risks from 0 to 1"), (RISK, [10, 20], "thresholds"), ({}, None, "one or")],
)
def test_bad_input_is_refused(risk, thresholds, message):
    with pytest.raises(ck.InputError, match=message):
        ck.decision_curve(BIRTHS["low"], risk, thresholds)
