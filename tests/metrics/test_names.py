import numpy as np
import pytest

import coursekit as ck


def test_a_metric_answers_to_its_everyday_names():
    fitted = ck.Logit("low ~ lwt", cutoff=0.3).fit(births := ck.datasets.load("birthwt"))
    everyday = fitted.score(births, ["sensitivity", "PPV", "ROC AUC", "log-loss"])
    usual = fitted.score(births, ["recall", "precision", "auc", "log_loss"])
    assert list(everyday.index) == ["sensitivity", "PPV", "ROC AUC", "log-loss"]
    np.testing.assert_array_equal(everyday.table, usual.table)
    assert fitted.confusion(births).interval("sensitivity") == usual.interval("recall")


def test_a_negated_name_is_refused():
    with pytest.raises(ck.InputError, match=r"never negated.*'mse'"):
        ck.metrics.get("neg_mean_squared_error")
