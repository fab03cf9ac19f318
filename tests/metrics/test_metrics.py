from functools import partial

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn import metrics as peer

import coursekit as ck

rng = np.random.default_rng(0)
P = rng.integers(1, 10, 200) / 10  # with ties, some of them at the cut-off
Y = (rng.random(200) < P).astype(int)
OF_NUMBERS = {
    "mse": peer.mean_squared_error,
    "rmse": peer.root_mean_squared_error,
    "mae": peer.mean_absolute_error,
    "r2": peer.r2_score,
    "auc": peer.roc_auc_score,
    "brier": peer.brier_score_loss,
    "log_loss": peer.log_loss,
    "deviance": peer.mean_poisson_deviance,
    "deviance_per_trial": lambda y, p: 2 * peer.log_loss(y, p),
}
OF_CLASSES = {
    "accuracy": peer.accuracy_score,
    "error_rate": peer.zero_one_loss,
    "balanced_accuracy": peer.balanced_accuracy_score,
    "recall": peer.recall_score,
    "specificity": partial(peer.recall_score, pos_label=0),
    "precision": peer.precision_score,
    "npv": partial(peer.precision_score, pos_label=0),
    "f1": peer.f1_score,
}


@pytest.mark.parametrize("name", ck.metrics.BY_NAME)
def test_metrics_match_scikit_learn(name):
    expected = OF_NUMBERS[name](Y, P) if name in OF_NUMBERS else OF_CLASSES[name](Y, P > 0.3)
    metric = ck.metrics.get(name)
    assert metric(Y, P, cutoff=0.3) == pytest.approx(expected)
    assert metric(np.where(Y, "bad", "good"), P, 0.3, event="bad") == pytest.approx(expected)
    assert metric.badness(metric(Y, Y)) < metric.badness(metric(Y, P))


@pytest.mark.parametrize("name", ["mse", "mae", "log_loss", "recall"])
def test_the_loss_against_all_predictions_is_the_mean_over_pairs(name):
    metric, y = ck.metrics.get(name), Y.astype(float)
    pairs = metric.losses(y[:, None] + 0 * P, P + 0 * y[:, None])
    assert_allclose(metric.loss_against_all(y, P, 0.5), pairs.mean(axis=1))


def test_curves_match_scikit_learn():
    roc, (fpr, tpr, _) = ck.roc_curve(Y, P), peer.roc_curve(Y, P, drop_intermediate=False)
    assert_allclose(roc.table[["false_positive_rate", "recall"]], np.column_stack([fpr, tpr]))
    assert roc.area == pytest.approx(peer.roc_auc_score(Y, P))
    curve = ck.precision_recall_curve(Y, P)
    assert curve.area == pytest.approx(peer.average_precision_score(Y, P))
    for cutoff, recall, precision in curve.table.to_numpy():
        assert recall == pytest.approx(peer.recall_score(Y, cutoff < P))
        assert precision == pytest.approx(peer.precision_score(Y, cutoff < P))


@pytest.mark.parametrize("labels", [("good", "bad"), (1, 2), (2, 1), (1, 0), (False, True)])
def test_the_confusion_matrix_takes_predicted_labels(labels):
    named = np.array(labels)
    matrix = ck.confusion_matrix(named[Y], named[(P > 0.5).astype(int)], event=labels[1])
    assert [matrix.tn, matrix.fp, matrix.fn, matrix.tp] == list(
        peer.confusion_matrix(Y, P > 0.5).flat
    )


def test_an_undefined_score_is_not_zero():
    assert np.isnan(ck.metrics.precision([0, 1], [0.1, 0.2]))
    assert np.isnan(ck.metrics.auc([1, 1], [0.1, 0.2]))
    assert np.isnan(ck.metrics.r2([0.1] * 3, [1, 2, 3]))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ck.metrics.get("acuracy"), "Did you mean 'accuracy'"),
        (lambda: ck.metrics.mse([1, 2], [1]), "one length"),
        (lambda: ck.metrics.mse([1, np.nan], [1, 2]), "1 rows lack"),
        (lambda: ck.metrics.mse(pd.Series([1, 2]), pd.Series([2, 1], [1, 0])), "different orders"),
        (lambda: ck.metrics.brier([0, 1], [-1, 3]), "needs probabilities"),
        (lambda: ck.metrics.accuracy(["a", "b"], [0.1, 0.9]), "event="),
        (lambda: ck.confusion_matrix([0, 1], [0.1, 0.9], cutoff=50), "from 0 to 1"),
        (lambda: ck.cost(-1, 1), "0 or more"),
    ],
)
def test_bad_input_is_refused(call, message):
    with pytest.raises(ck.InputError, match=message):
        call()
