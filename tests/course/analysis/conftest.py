import json

import numpy as np
import pandas as pd
import pytest

from coursekit.course.analysis.analysis import analyse
from coursekit.course.analysis.request import Request
from coursekit.course.cli import main


@pytest.fixture(scope="session")
def sound():
    """Rows for which `y ~ x + g` and `b ~ x` are the true models."""

    def make(n=300, seed=1):
        rng = np.random.default_rng(seed)
        x, g = rng.normal(size=n), rng.choice(["a", "b", "c"], n)
        y = 1 + 2 * x + (g == "b") + rng.normal(size=n)
        b = (rng.random(n) < 1 / (1 + np.exp(-2 * x))).astype(int)
        return pd.DataFrame({"x": x, "g": g, "y": y, "b": b})

    return make


@pytest.fixture(scope="session")
def null():
    """Tables in which x1, x2 and x3 have nothing to do with y, or with b."""

    def make(kind, seed, n=120):
        rng = np.random.default_rng(seed)
        values, extra = rng.normal(size=(n, 4)), {}
        if kind == "grouped":
            patient = np.arange(n) // 10
            values = 0.3 * values + rng.normal(size=(n // 10, 4))[patient]
            extra = {"patient_id": patient + 101}
        elif kind != "independent":
            slope = {"walks": 0, "drifting walks": 0.5, "trends": 0.04}[kind]
            values = values.cumsum(axis=0) if "walks" in kind else values
            values += slope * np.arange(n)[:, None]
            extra = {"date": pd.date_range("2020-01-01", periods=n)}
        table = pd.DataFrame(values, columns=["y", "x1", "x2", "x3"])
        return table.assign(b=(table.y > table.y.median()).astype(int), **extra)

    return make


@pytest.fixture(scope="session")
def analysed():
    """The results of a frame, with `found` added: each topic's finding."""

    def run(table, formula, **options):
        analysis = analyse(table, Request(formula, **options))
        return analysis.results | {"found": {each.topic: each for each in analysis.findings}}

    return run


@pytest.fixture
def analyze(tmp_path, monkeypatch, capsys):
    """Run the command on a frame or a file's text; return its status, output and messages."""
    monkeypatch.chdir(tmp_path)

    def run(table, *arguments):
        text = table if isinstance(table, str) else table.to_csv(index=False)
        (tmp_path / "table.csv").write_bytes(text.encode())
        return main(["analyze", "table.csv", *arguments]), *capsys.readouterr()

    return run


@pytest.fixture
def figures(analyze):
    """The JSON, which must be strict, with `levels` added: each topic's level."""

    def run(table, *arguments):
        status, out, err = analyze(table, *arguments, "--json")
        assert status == 0, err
        results = json.loads(out, parse_constant=pytest.fail)
        return results | {"levels": {f["topic"]: f["level"] for f in results["findings"]}}

    return run
