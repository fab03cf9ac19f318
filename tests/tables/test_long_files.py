"""A long file, of which only a sample is looked at before it is read, gives the clean table."""

import warnings

import numpy as np
import pandas as pd
import pytest

import coursekit as ck
from coursekit.errors import InputError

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
def test_an_untidy_top_or_foot(tmp_path, text, options, said):
    (tmp_path / "long.csv").write_text(text, encoding="utf-8")
    with warnings.catch_warnings(record=True, action="always") as caught:
        pd.testing.assert_frame_equal(ck.read_table(tmp_path / "long.csv", **options), TABLE)
    for words, warning in zip(said, caught, strict=True):
        assert words in str(warning.message)


@pytest.mark.parametrize("separator, mark, other", [(",", ".", '"2,5"'), (";", ",", "2.5")])
def test_the_other_decimal_mark_is_seen_in_any_row(tmp_path, separator, mark, other):
    lines = TABLE.to_csv(index=False, sep=separator, decimal=mark).splitlines()
    lines[2000] = separator.join([other, "1", "1"])
    (tmp_path / "long.csv").write_text("\n".join(lines), encoding="utf-8")
    with pytest.raises(InputError, match="with a decimal comma, but column"):
        ck.read_table(tmp_path / "long.csv")


@pytest.mark.parametrize(
    "rows", [["1,2", "1,2,3,4"], ["1,2,3,4", "1,2"], ['"1,2",3', "1,2,3"], ["", "1,2,3,4,5"]]
)
def test_rows_whose_separators_tally_are_still_checked(tmp_path, rows):
    lines = CLEAN.splitlines()
    lines[2000], lines[2500] = rows
    (tmp_path / "long.csv").write_text("\n".join(lines), encoding="utf-8")
    with pytest.raises(InputError, match=r"Line (2001|2501) has (2 of the header's 3|more) cells"):
        ck.read_table(tmp_path / "long.csv")


@pytest.mark.parametrize("cell", ["007", '"007"', " 007", "12345678901234567"])
@pytest.mark.parametrize("column", [0, 1])
def test_a_code_is_seen_in_any_row(tmp_path, cell, column):
    rows = [["10", "10"] for _ in range(5000)]
    rows[2001][column] = cell
    (tmp_path / "long.csv").write_text("\n".join(["a,b", *map(",".join, rows)]), encoding="utf-8")
    assert ck.read_table(tmp_path / "long.csv").iloc[2001, column] == cell.strip('" ')
