"""Excel's plain CSV, saved on Windows, is refused with a remedy that works where it is offered."""

import json
import re

import numpy as np
import pandas as pd
import pytest

from coursekit.course.cli import main
from coursekit.course.grading.roster import read_roster
from coursekit.errors import InputError


def test_analyze(tmp_path, capsys):
    x, y = np.random.default_rng(1).normal(size=(2, 30))
    path = tmp_path / "t.csv"
    pd.DataFrame({"größe": x, "y": y}).to_csv(path, index=False, encoding="cp1252")
    command = ["analyze", str(path), "y ~ größe", "--json"]
    assert main(command) == 1
    remedy = re.search(r"Line 1 .* not in UTF-8.*(--encoding) (cp1252)", capsys.readouterr().err)
    assert main([*command, *remedy.groups()]) == 0
    assert "größe" in json.loads(capsys.readouterr().out)["coefficients"]


def test_a_roster(tmp_path):
    path, text = tmp_path / "roster.csv", "id;name\r\n007;José\r\n"
    path.write_bytes(text.encode("cp1252"))
    with pytest.raises(InputError, match=r"Line 2 .* Save the file as CSV UTF-8 or xlsx\.$"):
        read_roster(path)
    path.write_bytes(text.encode("utf-8-sig"))
    assert [person.name for person in read_roster(path).people] == ["José"]
