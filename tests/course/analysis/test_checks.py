import numpy as np
import pytest

import coursekit as ck
from coursekit.course.analysis.findings import checks


def levels(model, data):
    return {f.topic: f.level for f in checks.find(ck.diagnose(model.fit(data)), False)}


@pytest.mark.parametrize("model", [ck.OLS("y ~ x + g"), ck.Logit("b ~ x")], ids=repr)
def test_a_true_model_is_seldom_accused(sound, model):
    found = [set(levels(model, sound(seed=seed)).values()) for seed in range(100)]
    assert sum("problem" in each for each in found) <= 4


@pytest.mark.parametrize(
    ("topic", "response"),
    [
        ("linearity", lambda x, e: x + 0.5 * x**2 + e),
        ("variance", lambda x, e: x + np.exp(x / 2) * e),
        ("normality", lambda x, e: x + np.exp(e)),
    ],
)
def test_a_real_fault_is_a_problem(sound, topic, response):
    data = sound()
    data["y"] = response(data.x, np.random.default_rng(2).normal(size=len(data)))
    assert levels(ck.OLS("y ~ x"), data)[topic] == "problem"


def test_a_trifle_that_many_rows_detect_is_a_note(sound):
    data = sound(50_000).assign(y=lambda d: d.y + 0.03 * d.x**2)
    assert ck.diagnose(ck.OLS("y ~ x + g").fit(data)).tests.pvalue["reset"] < 1e-6
    assert levels(ck.OLS("y ~ x + g"), data)["linearity"] == "note"


def test_a_rare_indicator_has_the_effect_of_its_coefficient(sound, analysed):
    table = sound(100).assign(treated=(np.arange(100) % 20 == 3) * 1)
    results = analysed(table.assign(y=table.y + 20 * table.treated), "y ~ x + g + treated")
    size = results["coefficients"]["treated"]["estimate"]
    assert f"1 rather than 0, y differs by +{size:.1f} " in results["found"]["variables"].evidence
