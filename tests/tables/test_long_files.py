"""A long file with an untidy top or foot is still read by pandas, and gives the clean table."""

import warnings

import numpy as np
import pandas as pd
import pytest

import coursekit as ck
from coursekit.tables import delimited

TABLE = pd.DataFrame(np.random.default_rng(1).normal(size=(3000, 3)).round(4), columns=[*"abc"])
CLEAN = TABLE.to_csv(index=False, lineterminator="\n")


@pytest.mark.parametrize(
    "text, options, said",
    [
        (CLEAN + "\nSource: the office\n", {}, ["line 3003"]),
        (CLEAN + "Note: one,,\n# two", {}, ["line 3003", "line 3002"]),
        (CLEAN.replace("\n", "\nkg,m,s\n", 1), {"skip": 2}, []),
        ("A title\n\n" + CLEAN, {"header": 3}, []),
    ],
    ids=["a note", "two notes", "skip", "header"],
)
def test_the_slow_reader_is_not_needed(tmp_path, monkeypatch, text, options, said):
    monkeypatch.delattr(delimited, "_rows")
    (tmp_path / "long.csv").write_text(text, encoding="utf-8")
    with warnings.catch_warnings(record=True, action="always") as caught:
        pd.testing.assert_frame_equal(ck.read_table(tmp_path / "long.csv", **options), TABLE)
    for words, warning in zip(said, caught, strict=True):
        assert words in str(warning.message)
