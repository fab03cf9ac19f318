"""Files that invite a wrong guess. Each gives the clean table, or a message with the remedy."""

import gzip
import tracemalloc
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

from coursekit import OLS
from coursekit.errors import InputError, StatisticalWarning
from coursekit.tables import read_table

same = pd.testing.assert_frame_equal
RNG = np.random.default_rng(1)
DATA = pd.DataFrame(
    {"g": list("aaaaaabbbbbb"), "x": RNG.normal(9, 2, 12).round(2), "y": RNG.integers(10, 99, 12)}
)
LINES = DATA.to_csv(index=False).splitlines()


@pytest.fixture
def read(tmp_path):
    def read(lines, codec="utf-8", **options):
        (tmp_path / "t.csv").write_bytes("\n".join([*lines, ""]).encode(codec))
        return read_table(tmp_path / "t.csv", **options)

    return read


def summary(label, rows, statistic):
    return f"{label},{rows.x.agg(statistic):.2f},{rows.y.agg(statistic):.2f}"


def values(read, cells, **options):
    return read(["k,v", *(f"r{k},{cell}" for k, cell in enumerate(cells))], **options).v.tolist()


@pytest.mark.parametrize("label", ["{} Total", "Subtotal", "Summe {}"])
def test_subtotals_are_left_out(read, label):
    a, b = (summary(label.format(g), rows, "sum") for g, rows in DATA.groupby("g"))
    with pytest.warns(StatisticalWarning, match="Left out line 8, 15, 16"):
        same(read([*LINES[:7], a, *LINES[7:], b, summary("Grand Total", DATA, "sum")]), DATA)


def test_a_label_that_may_be_data_is_never_dropped(read):
    with pytest.raises(InputError, match=r"Line 4 .*reword its label"):
        read(["rating,x", "Good,5", "Poor,1", "Average,3", "Good,3"])
    with pytest.raises(InputError, match=r"Line 5 .*reword its label"):
        read(["rating,id,x", "Good,1,5", "Poor,2,1", "Good,3,3", "Average,4,3"])
    assert len(read(["rating,x", "Good,5", "Average,4", "Poor,1", "Average,7", "Good,1"])) == 5
    with pytest.warns(StatisticalWarning, match="Line 3 is kept"):
        assert len(read(["firm,x", "BP,20", "Total,20", "Shell,30"])) == 3


def test_a_note_has_words_where_numbers_belong(read):
    with pytest.warns(StatisticalWarning, match="Left out line 14"):
        same(read([*LINES, "Source: Eurostat, 2024, page 3"]), DATA)


@pytest.mark.parametrize("mark", ["", "\ufeff"])
def test_joined_files_give_the_clean_table(read, mark):
    with pytest.warns(StatisticalWarning, match="Left out line 6, 11: the header again"):
        same(read([*LINES[:5], mark + LINES[0], *LINES[5:9], mark + LINES[0], *LINES[9:]]), DATA)


def test_labels_that_spell_the_header_are_data(read):
    assert len(read(["A,B", "B,A", "A,B", "B,A"])) == 3


def test_a_second_table_is_named_as_the_cause(read):
    with pytest.raises(InputError, match=r"Line 15 .*If another table starts there"):
        read([*LINES, "", "h,u,v", *LINES[1:]])


def test_commas_between_lakhs_are_never_decimal_marks(read):
    cells = ['"1,23,456"', '"12,345"', '"13,345"']
    assert values(read, cells) == [123_456, 12_345, 13_345]
    with pytest.raises(InputError, match="Line 2 has '1,23,456'"):
        values(read, ['"1,23,456"', '"2,5"', '"3,5"'], decimal=",")


def test_a_dash_for_no_cents_is_no_minus_sign(read):
    with pytest.raises(InputError, match="Line 2 has '20,-'"):
        values(read, ['"20,-"', "3", "4"])


def test_a_total_on_top_is_left_out(read):
    with pytest.warns(StatisticalWarning, match="Left out line 2"):
        same(read([LINES[0], summary("Total", DATA, "sum"), *LINES[1:]]), DATA)


def test_subtotals_that_do_not_all_add_up_are_asked_about(read):
    lines = [*LINES[:7], summary("a Total", DATA[:6], "sum"), *LINES[7:], "b Total,1,1"]
    with pytest.raises(InputError, match=r"Line 8 .*skip=\[8, 15\]"):
        read(lines)
    same(read(lines, skip=[8, 15]), DATA)


@pytest.mark.parametrize("statistics", [("mean", "std"), ("std", "mean"), ("sum", "mean")])
@pytest.mark.parametrize("has_labels", [True, False])
def test_unlabelled_summaries_are_asked_about(read, statistics, has_labels):
    lines = [*LINES, *(summary("", DATA, statistic) for statistic in statistics)]
    lines = lines if has_labels else [line.partition(",")[2] for line in lines]
    with pytest.raises(InputError, match=r"Line 14 .*skip=\[14, 15\]"):
        read(lines)
    same(read(lines, skip=[14, 15]), DATA if has_labels else DATA[["x", "y"]])


def test_what_follows_a_mean_at_the_foot_is_asked_about(read):
    with pytest.raises(InputError, match=r"skip=\[14, 15\]"):
        read([*LINES, summary("Mean", DATA, "mean"), summary("Max", DATA, "max")])


@pytest.mark.parametrize("last", ["Source: b,4,5", "# 3 seed,3,1", "Note: c,,7", "* d,1,"])
def test_a_row_with_values_is_no_note(read, last):
    assert read([*LINES, last]).g.iloc[-1] == last.split(",")[0]


@pytest.mark.parametrize("pair", [('"new', '5" disk'), ('"', '"'), ('"new', '5"'), ('"new', "ok")])
def test_stray_quotes_swallow_no_rows(read, pair):
    remarks = ["fine"] * 90
    remarks[64], remarks[84] = pair
    with pytest.raises(InputError, match="Line 66 opens a quote"):
        read(["x,remark,y", *(f"{k},{remark},{2 * k}" for k, remark in enumerate(remarks))])


def test_honest_quotes_are_kept(read):
    cells = ['5" disk', '"Main St\nBonn, DE"', '"say ""hi"""', "ok"]
    assert values(read, cells) == ['5" disk', "Main St\nBonn, DE", 'say "hi"', "ok"]


@pytest.mark.parametrize("unit", ["", "€"])
def test_a_point_beside_hundreds_is_asked_about(read, unit):
    lines = ["price,y", *(f"{unit}{price},0.5" for price in ["992", "1.023", "870", "1.100"])]
    with pytest.raises(InputError, match=r"Line 3 has '€?1\.023'.*decimal="):
        read(lines)
    assert read(lines, decimal=",").to_dict("list") == {
        "price": [992, 1023, 870, 1100],
        "y": [0.5] * 4,
    }
    assert read(lines, decimal=".").price[1] == 1.023


@pytest.mark.parametrize("cells", [["05/06/62", "19/03/88"], ["5-Jun-62", "19-Mar-88"]])
def test_a_century_is_not_guessed(read, cells):
    with pytest.raises(InputError, match=r"Line 2 .*1962 or 2062"):
        values(read, cells)
    assert [day.year for day in values(read, ["19/03/70", "19/03/05"])] == [1970, 2005]


@pytest.mark.parametrize("form", ["₹{}", "R$ {}", "{} kr", "{} zł", "CHF {}", "Rs. {}", "{}₩"])
def test_currencies(read, form):
    assert values(read, [form.format(amount) for amount in (200, 20.5, 3)]) == [200, 20.5, 3]


def test_currencies_are_not_mixed_nor_seen_in_labels(read):
    with pytest.raises(InputError, match="not all its numbers have that unit"):
        values(read, ["₹200", "20 kr"])
    assert values(read, ["A1", "B2", "R3"]) == ["A1", "B2", "R3"]


def test_letter_case(read):
    cells = ["south", "North", "South", "South"]
    with pytest.warns(StatisticalWarning, match="Line 2 has 'south'.*read as 'South'"):
        assert values(read, cells) == ["South", "North", "South", "South"]
    assert values(read, cells, text="v") == cells
    with pytest.warns(StatisticalWarning, match="read as 'South'"):
        assert values(read, ["South", "South", "South.", "Ｓｏｕｔｈ"]) == ["South"] * 4
    for genotypes in ["Aa", "aa", "AA"], ["AaBb", "aabb", "AABB"]:
        assert values(read, genotypes) == genotypes


@pytest.mark.parametrize("formula", ["y ~ g + log(x)", "y ~ .", "y ~ . - x", "y ~ C(g) * `x`"])
def test_a_formula_finds_a_header_in_capitals(read, formula):
    table = read([LINES[0].upper(), *LINES[1:]])
    found, expected = OLS(formula).fit(table), OLS(formula).fit(DATA)
    np.testing.assert_allclose(found.predict(table), expected.predict(DATA))


def test_a_name_that_fits_two_columns_is_refused():
    with pytest.raises(InputError, match="no column 'spend'"):
        OLS("y ~ spend").fit(DATA.assign(SPEND=DATA.x, Spend=-DATA.x))


@pytest.mark.parametrize(("city", "codec"), [("Łódź", "cp1250"), ("Київ", "cp1251")])
def test_an_encoding_is_not_guessed(read, city, codec):
    with pytest.raises(InputError, match=r"Line 2 .*encoding="):
        values(read, [city], codec=codec)
    assert values(read, [city], codec=codec, encoding=codec) == [city]


def test_gzip_and_stata(tmp_path):
    (tmp_path / "t.csv.gz").write_bytes(gzip.compress("\n".join(LINES).encode()))
    same(read_table(tmp_path / "t.csv.gz"), DATA)
    table = DATA.assign(x=DATA.x.where(DATA.index != 3))
    table.astype({"g": "category"}).to_stata(tmp_path / "t.dta", write_index=False)
    same(read_table(tmp_path / "t.dta"), table)
    for name in "t.csv.gz", "t.dta":
        (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:40])
        with pytest.raises(InputError, match="damaged"):
            read_table(tmp_path / name)


@pytest.mark.parametrize("name", ["trial.xls", "trial.ods"])
def test_other_workbooks(name):
    expected = {"g": ["a", "b"], "x": [1.5, 2], "day": list(pd.date_range("2024-01-31", periods=2))}
    assert read_table(Path(__file__).with_name(name)).to_dict("list") == expected


def test_merged_cells_in_an_ods_file_are_refused(tmp_path):
    with (
        zipfile.ZipFile(Path(__file__).with_name("trial.ods")) as old,
        zipfile.ZipFile(tmp_path / "t.ods", "w") as new,
    ):
        for name in old.namelist():
            merged = b'<table:table-cell table:number-rows-spanned="2" '
            new.writestr(name, old.read(name).replace(b"<table:table-cell ", merged, 1))
    with pytest.raises(InputError, match="merged"):
        read_table(tmp_path / "t.ods")


def sheet_of(rows):
    sheet = openpyxl.Workbook().active
    for row in rows:
        sheet.append(row)
    return sheet


def test_a_merged_label_is_in_each_of_its_rows(tmp_path):
    sheet = sheet_of([["Trial 7"], list(DATA), *DATA.to_numpy().tolist()])
    for cells in "A1:C1", "A3:A8", "A9:A14":
        sheet.merge_cells(cells)
    sheet.parent.save(tmp_path / "t.xlsx")
    same(read_table(tmp_path / "t.xlsx"), DATA)


def test_the_numbers_of_a_workbook_raise_no_doubt(tmp_path):
    sheet_of([["x", "y"], [992, 1], [1.023, "#N/A"], ["NA", 3]]).parent.save(tmp_path / "t.xlsx")
    expected = pd.DataFrame({"x": [992, 1.023, np.nan], "y": [1, np.nan, 3]})
    same(read_table(tmp_path / "t.xlsx"), expected)


def test_a_total_under_the_numbers_of_a_workbook_raises_no_doubt(tmp_path):
    sheet_of([["x", "y"], [992, 1], [1.023, 3], ["Total", 4]]).parent.save(tmp_path / "t.xlsx")
    with pytest.warns(StatisticalWarning, match="Left out line 4"):
        same(read_table(tmp_path / "t.xlsx"), pd.DataFrame({"x": [992, 1.023], "y": [1, 3]}))


def test_empty_styled_cells_cost_nothing(tmp_path):
    sheet = sheet_of([list(DATA), *DATA.to_numpy().tolist()])
    for row in range(1, 201):
        sheet[f"XFD{row}"].number_format = "000"
    sheet.parent.save(tmp_path / "t.xlsx")
    tracemalloc.start()
    found = read_table(tmp_path / "t.xlsx")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    same(found, DATA)
    assert peak < 5e6


@pytest.mark.parametrize("last", ["0,0", "3,3"])
def test_a_last_row_of_common_values_is_not_taken_for_the_means(read, last):
    middle = int(last[0])
    rows = [f"{middle + k},{middle - k}" for k in [-2, -1, 0, 1, 2] * 8]
    assert len(read(["x,y", *rows, last])) == 41


def test_three_decimals_throughout(read):
    lines = ["x,y", *(f"{k}.250,{k}" for k in range(30, 0, -1))]
    assert read(lines).x[0] == 30.25
    assert read(lines, decimal=",").x[0] == read([*lines, '1.000,"0,5"']).x[0] == 30250
    with pytest.raises(InputError, match=r"Line 2 has '30\.250'.*decimal="):
        read([*lines, "992,3"])
