import re
from pathlib import Path

import matplotlib.pyplot as plt

PAGE = Path(__file__).parents[1] / "docs" / "prediction-models.md"


def test_the_clinical_model_runs_as_printed_in_twenty_lines(capsys):
    (code,) = re.findall(r"```python\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.S)
    assert len(code.splitlines()) <= 20
    names = {}
    exec(code, names)
    plt.close("all")
    printed = capsys.readouterr().out
    plain, shrunk = map(float, re.findall(r"(?m)^calibration_slope +\S+ +(\S+)", printed)[:2])
    assert plain < 0.9 and abs(shrunk - 1) < abs(plain - 1)
    assert names["external"].interval("auc")[0] > 0.6
    assert "DeLong" in printed and "Intercept" in printed
