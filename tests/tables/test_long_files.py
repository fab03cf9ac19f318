"""What shows only far down a long file counts as it would at the top."""

import warnings

import numpy as np
import pandas as pd
import pytest

import coursekit as ck
from coursekit.errors import InputError, StatisticalWarning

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


@pytest.mark.parametrize("ending", ["", "\n"])
def test_a_file_that_is_cut_off_inside_a_quote_is_refused(tmp_path, ending):
    (tmp_path / "long.csv").write_text(CLEAN + '1,2,"14' + ending, encoding="utf-8")
    with pytest.raises(InputError, match="Line 3002 opens a quote"):
        ck.read_table(tmp_path / "long.csv")


def test_a_quote_may_swallow_more_than_a_megabyte(tmp_path):
    text = CLEAN + '1,2,"3\n' + CLEAN.partition("\n")[2] * 40
    (tmp_path / "long.csv").write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match="Line 3002 opens a quote"):
        ck.read_table(tmp_path / "long.csv")


def test_a_note_may_be_wider_than_the_table(tmp_path):
    (tmp_path / "long.csv").write_text(CLEAN + "Source: a, b, c, d, e\n", encoding="utf-8")
    with pytest.warns(StatisticalWarning, match="Left out line 3002"):
        pd.testing.assert_frame_equal(ck.read_table(tmp_path / "long.csv"), TABLE)


def test_one_very_wide_line_cannot_fill_the_memory(tmp_path):
    (tmp_path / "long.csv").write_text("a,b\n" + "1,2\n" * 20_000 + "," * 9000, encoding="utf-8")
    with pytest.raises(InputError, match="past the limit"):
        ck.read_table(tmp_path / "long.csv")


def test_the_line_of_a_foreign_letter_is_counted_from_the_top(tmp_path):
    (tmp_path / "long.csv").write_bytes((CLEAN * 3 + "é,1,2\n").encode("cp1252"))
    with pytest.raises(InputError, match="Line 9004 has a letter that is not in UTF-8"):
        ck.read_table(tmp_path / "long.csv")


@pytest.mark.parametrize("decimal", ".,")
def test_every_digit_of_a_number_is_kept(tmp_path, decimal):
    rng = np.random.default_rng(2)
    table = pd.DataFrame({"x": rng.normal(size=3000) * 10.0 ** rng.integers(-9, 9, 3000), "k": 7})
    table.to_csv(tmp_path / "long.csv", sep=";", decimal=decimal, index=False)
    pd.testing.assert_frame_equal(ck.read_table(tmp_path / "long.csv"), table, check_exact=True)


def test_the_table_can_be_edited(tmp_path):
    (tmp_path / "t.csv").write_text("x,k,g\n0.5,1,a\n1.5,2,b\n", encoding="utf-8")
    table = ck.read_table(tmp_path / "t.csv")
    table.loc[0] = [2.5, 3, "c"]
    assert table.to_dict("list") == {"x": [2.5, 1.5], "k": [3, 2], "g": ["c", "b"]}
