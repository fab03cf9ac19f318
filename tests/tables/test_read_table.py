import datetime
import re
import subprocess
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from coursekit import datasets
from coursekit.errors import InputError, StatisticalWarning
from coursekit.tables import options as limits
from coursekit.tables import read_table

CLEAN = "age,dose,drug\n34,1.5,None\n51,1250.25,café\n28,-0.5,None\n"
TABLE = pd.DataFrame(
    {"age": [34, 51, 28], "dose": [1.5, 1250.25, -0.5], "drug": ["None", "café", "None"]}
)
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
same = pd.testing.assert_frame_equal


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "table.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path, **options)

    return read


SAVED = {
    "clean": CLEAN,
    "rows end in a comma": CLEAN.replace("\n", ",\n").replace("drug,", "drug"),
    "all lines end in commas": CLEAN.replace("\n", ",,\n"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "spaces": CLEAN.replace(",", "  "),
    "padded": CLEAN.replace(",", " , "),
    "decimal commas": GERMAN,
    "quoted decimal commas": 'age,dose,drug\n34,"1,5",None\n51,"1.250,25",café\n28,"-0,5",None',
    "thousands commas": CLEAN.replace("1250.25", '"1,250.25"'),
    "thousands spaces": GERMAN.replace("1250", "1\u202f250"),
    "swiss": CLEAN.replace("1250", "1’250"),
    "accounts": CLEAN.replace("-0.5", "(0.5)"),
    "minus sign": CLEAN.replace("-", "−"),
    "declared separator": "sep=;\n" + GERMAN,
    "title": "Trial 7\n\n" + CLEAN,
    "title with a comma": "Trial 7, spring\n" + CLEAN,
    "title with commas over semicolons": "Trial 7, spring, Bonn\n" + GERMAN,
    "title of two lines": '"Trial\n7",,\n,,\n' + CLEAN,
    "title with a stray quote": 'The 5" tubes\n' + CLEAN,
    "export details": "Exported:,2024-01-31\nBy:,Jo\n\n" + CLEAN,
    "details with a figure": "Site,Bonn\nYear,2024\n\n" + CLEAN,
    "group names": ",Treatment,\n" + CLEAN,
    "blank rows": "\n\n" + CLEAN.replace("\n", "\n\n,,\n  \n"),
    "blank columns": "".join(f",{line}\n" for line in CLEAN.replace(",", ",,").splitlines()),
    "rule under the header": CLEAN.replace("drug\n", "drug\n-,-,-\n"),
    "markdown": "".join(
        f"| {line} |\n"
        for line in CLEAN.replace("drug", "drug\n---,--:,---").replace(",", " | ").splitlines()
    ),
    "code fence": f"```csv\n{CLEAN}```\n",
    "windows": CLEAN.replace("\n", "\r\n"),
    "old mac": ("Trial\n\n" + CLEAN).replace("\n", "\r"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "separate accents": CLEAN.replace("é", "e\u0301"),
    "row numbers": TABLE.to_csv(),
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_however_it_was_saved_it_is_the_same_table(read, content):
    same(read(content), TABLE)


@pytest.mark.parametrize(
    "footer",
    [
        "Total,1251.25,",
        "Mean,417.1,\nSum,1251.25,",
        "\nSource: the clinic, 2024, page 3, table 1",
        "Exported by Jo",
        "(3 rows)",
        "Total,1251.25",
    ],
)
def test_notes_and_totals_are_left_out_aloud(read, footer):
    with pytest.warns(StatisticalWarning, match="Left out line [56]"):
        same(read(CLEAN + footer), TABLE)


def test_a_total_without_a_label(read):
    with pytest.warns(StatisticalWarning, match="Left out line 6"):
        assert read("g,y\na,1\nb,2\nc,4\nd,8\n,15\n")["y"].tolist() == [1, 2, 4, 8]


def test_rows_that_only_resemble_a_footer_are_kept(read):
    assert len(read("name,mark\nAnn Lee,3\n\nJo Ann Smith,\n")) == 2
    assert len(read("g,y\na,1\nb,2\nc,4\nd,8\n,14\n")) == 5
    with pytest.warns(StatisticalWarning, match="Line 4 is kept"):
        assert len(read("firm,sales\nShell,30\nBP,20\nTotal,18\n")) == 3


def test_windows_encodings(read):
    with pytest.raises(InputError, match=r"Line 3 .*encoding='cp1252'"):
        read(CLEAN.encode("cp1252"))
    same(read(CLEAN.encode("cp1252"), encoding="cp1252"), TABLE)
    assert read("name\nŁucja\n".encode("cp1250"), encoding="cp1250")["name"][0] == "Łucja"


def column(read, cells, **options):
    lines = [f"{k};{cell}" for k, cell in enumerate(cells)]
    found = read("\n".join(["k;v", *lines]), **options)["v"]
    return [None if pd.isna(value) else value for value in found]


JAN_31, FEB_1 = pd.Timestamp("2024-01-31"), pd.Timestamp("2024-02-01")


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1", "NA", "", "n/a", ".", "#DIV/0!", "2"], [1, None, None, None, None, None, 2]),
        (["None", "Mild", "", "null", "NaN"], ["None", "Mild", None, "null", None]),
        (["EU", "NA", "AS"], ["EU", "NA", "AS"]),
        (["007", "120", ""], ["007", "120", None]),
        (["12345678901234567891", "", "5"], ["12345678901234567891", None, "5"]),
        (["9007199254740993", "", "5"], ["9007199254740993", None, "5"]),
        (["12%", "7,5 %"], [0.12, 0.075]),
        (["$1,200.50", "-$3", "($4)"], [1200.5, -3, -4]),
        (["1,234,567", "1,250"], [1234567, 1250]),
        (["0,125", "1,250"], [0.125, 1.25]),
        (["1e-3", "inf"], [0.001, np.inf]),
        (["TRUE", "false", ""], [True, False, None]),
        (["2024-01-31", "NA", "2024-02-01"], [JAN_31, None, FEB_1]),
        (["31/01/2024", "01/02/2024"], [JAN_31, FEB_1]),
        (["1/31/24", "2/1/24"], [JAN_31, FEB_1]),
        (["01.02.2024"], [FEB_1]),
        (["31 Jan 2024", "February 1, 2024", "2024/02/01"], [JAN_31, FEB_1, FEB_1]),
        (["1.2.10", "1.3.11"], ["1.2.10", "1.3.11"]),
    ],
)
def test_what_cells_mean(read, cells, expected):
    assert column(read, cells) == expected


@pytest.mark.parametrize(
    ("cells", "message", "options", "expected"),
    [
        (["980", "1.250"], "Line 3 has '1.250'.*decimal=", {"decimal": ","}, [980, 1250]),
        (["1,250", "2,500"], "Line 2 has '1,250'.*decimal=", {"decimal": ","}, [1.25, 2.5]),
        (["1,5", "2.5"], "Line 2 has '1,5'.*text=", {"text": "v"}, ["1,5", "2.5"]),
        (["01/02/2024"], "Line 2 has '01/02/2024'.*dayfirst=", {"dayfirst": True}, [FEB_1]),
        (["low", "NA"], "Line 3 has 'NA'.*missing=", {"missing": "NA"}, ["low", None]),
        (["low", "NA"], "text='v'", {"text": "v"}, ["low", "NA"]),
        (["1", "2", "<5"], "Line 4 has '<5'.*missing=", {"missing": ["<5"]}, [1, 2, None]),
        (["5%", "7"], "Line 2 has '5%'.*text=", {"text": ["v"]}, ["5%", "7"]),
    ],
)
def test_a_doubt_is_named_with_the_option_that_settles_it(read, cells, message, options, expected):
    with pytest.raises(InputError, match=message):
        column(read, cells)
    assert column(read, cells, **options) == expected


def test_other_columns_settle_a_doubt(read):
    assert read("a;b\n1.250;0,5\n")["a"][0] == 1250
    assert read("a;b\n1.250;0.5\n")["a"][0] == 1.25
    assert read("a,b\n1,low\nNA,NA\n")["b"].isna().tolist() == [False, True]


def test_a_stated_day_order_is_never_swapped(read):
    with pytest.raises(InputError, match=r"Line 4 has '01/31/2024'.*not a date"):
        column(read, ["01/02/2024", "02/02/2024", "01/31/2024"], dayfirst=True)


def test_what_shows_only_far_down_the_file_still_counts(read):
    assert column(read, ["10"] * 30_000 + ["007"])[-2:] == ["10", "007"]
    assert column(read, ["10"] * 3000 + ["1,5", "NA"])[-3:] == [10, 1.5, None]
    with pytest.raises(InputError, match=r"Line 3002 has '1\.250'"):
        column(read, ["10"] * 3000 + ["1.250"])
    with pytest.raises(InputError, match="Line 3002 has more cells"):
        column(read, ["10"] * 3000 + ["1;5"])


def test_a_surprise_in_a_later_batch_of_rows_is_read_with_the_rest(read):
    """The file is split in blocks of a megabyte, and the surprise is in the third."""
    header, row = ",".join(f"x{j}" for j in range(100)), ",".join(["0.5", "7"] * 50)
    late = row.replace("0.5,7", '"1,250.5",NA', 1)
    found = read("\n".join([header, *[row] * 9000, late, *[row] * 9]))
    assert found["x0"].value_counts().to_dict() == {0.5: 9009, 1250.5: 1}
    assert found["x1"].sum() == 7 * 9009 and found["x1"].isna().sum() == 1


def test_text_keeps_every_cell_as_written(read):
    found = read("Marks\n\nid;name;mark\n007; NA ;absent\n8;Łucja;\n9;=1+1;7,50\n", text=True)
    rows = [["007", "NA", "absent"], ["8", "Łucja", ""], ["9", "=1+1", "7,50"]]
    same(found, pd.DataFrame(rows, columns=["id", "name", "mark"]))


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("x\n1,5\n2,25\n", {"x": [1.5, 2.25]}),
        ("Heights\n\nx\n1\n2\n", {"x": [1, 2]}),
        ("full name\nAnn Lee\nJo Smith\n", {"full name": ["Ann Lee", "Jo Smith"]}),
        ("Year,2024\nSite,Bonn\n\nx,y\n1,2\n3,4\n5,6\n", {"x": [1, 3, 5], "y": [2, 4, 6]}),
        ("land,2023,2024\nPeru,1,2\n", {"land": ["Peru"], "2023": [1], "2024": [2]}),
        ('x,"dose\n(mg)"\n1,"a\nb"\n', {"x": [1], "dose (mg)": ["a\nb"]}),
        ("x,tags\n1,a;b\n2,c;d\n", {"x": [1, 2], "tags": ["a;b", "c;d"]}),
        ("Name:,Group:\nAnn,a\n", {"Name:": ["Ann"], "Group:": ["a"]}),
        ("x,,y\n1,2,3\n", {"x": [1], "column_2": [2], "y": [3]}),
    ],
)
def test_layouts(read, content, expected):
    assert read(content).to_dict("list") == expected


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("inside", ",;\t|")
def test_what_is_in_quotes_has_no_say_in_the_separator(read, separator, inside):
    note = "\n".join([inside.join(["a", 'say "b"', "c", "d"])] * 40)
    table = pd.DataFrame({"x": [1, 2, 3], "note": note, "y": [4, 5, 6]})
    same(read(table.to_csv(sep=separator, index=False)), table)


@pytest.mark.parametrize("text", [False, True])
@pytest.mark.parametrize("first", ["1,2,", '"a\nb,c",2,', "1,2,3\r"])
def test_a_short_row_is_not_padded(read, first, text):
    content = f"Title\n\nx,y,z\n{first}\n\n4,6\n7,8,9\n7,8,9\n"
    with pytest.raises(InputError, match=r"Line 6 has 2 of the header's 3 cells.*skip=6"):
        read(content.replace("\n7", "\nq").replace("\n4", "\nq").replace("\n1", "\nq"), text=text)
    assert len(read(content, skip=6, text=text or "x")) == 3


def test_a_row_of_units_is_named_and_can_be_skipped(read):
    content = CLEAN.replace("drug\n", "drug\nyears,mg,\n")
    with pytest.raises(InputError, match=r"Line 2 has 'years', 'mg'.*skip=2"):
        read(content)
    same(read(content, skip=2), TABLE)
    with pytest.raises(InputError, match=r"Line 2 has 'mg'.*units, pass skip=2"):
        read(content.replace("years", ""))


def test_cautions(read):
    with pytest.warns(StatisticalWarning, match="'visit_date'.*45306.*stores dates"):
        read("visit_date,y\n45306,1\n")
    with pytest.warns(StatisticalWarning, match="Two columns are called 'x'"):
        assert list(read("x,x ,x_2\n1,2,3\n")) == ["x", "x_3", "x_2"]
    with pytest.warns(StatisticalWarning, match="Line 3 has 'Low'.*'low'"):
        column(read, ["low", "Low"])
    with pytest.warns(StatisticalWarning, match="Line 5 has '3\\+'.*read as text"):
        assert column(read, ["0", "1", "2", "3+", "3+"])[0] == "0"


@pytest.mark.parametrize("writer", ["write.csv", "write.csv2", "write.table"])
def test_what_r_writes(rscript, tmp_path, writer):
    frame = "data.frame(x=c(1.5,2,3), g=c('a b',NA,'None'), row.names=c('p','q','r'))"
    subprocess.run([rscript, "-e", f"{writer}({frame}, 'r.txt')"], cwd=tmp_path, check=True)
    expected = pd.DataFrame({"x": [1.5, 2, 3], "g": ["a b", np.nan, "None"]}, ["p", "q", "r"])
    same(read_table(tmp_path / "r.txt"), expected)


@pytest.mark.parametrize("name", ["auto", "birthwt", "breast_cancer", "co2", "pbc_visits"])
def test_real_tables_survive_a_european_spreadsheet(read, name):
    data = datasets.load(name)
    same(read(data.to_csv(sep=";", decimal=",", index=False)), data)


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return book


def test_a_workbook_with_a_title_and_several_sheets(tmp_path):
    path = tmp_path / "book.xlsx"
    rows = [["Trial 7"], [], *([None, *row] for row in [list(TABLE), *TABLE.to_numpy().tolist()])]
    workbook(path, Data=rows)
    same(read_table(path), TABLE)
    workbook(path, Notes=[["Read me"]], Data=rows)
    same(read_table(path), TABLE)
    workbook(path, Notes=[["x", "y"], [1, 2]], Data=rows)
    with pytest.raises(InputError, match=r"'Notes', 'Data'.*sheet="):
        read_table(path)
    same(read_table(path, sheet="Data"), TABLE)


def test_a_workbook_keeps_its_types_and_shown_zeros(tmp_path):
    path = tmp_path / "book.xlsx"
    rows = [["id", "x", "day"], [7, 1.125, datetime.date(2024, 2, 1)], [120, 250, JAN_31]]
    book = workbook(path, Data=rows)
    book["Data"]["A2"].number_format = "000"
    book.save(path)
    expected = {"id": ["007", "120"], "x": [1.125, 250], "day": [FEB_1, JAN_31]}
    assert read_table(path).to_dict("list") == expected


def test_a_formula_is_its_saved_value_and_never_a_silent_blank(tmp_path):
    path, saved = tmp_path / "book.xlsx", tmp_path / "saved.xlsx"
    book = workbook(path, Data=[["x", "y"], [1, "=A2*2"], [2, '=""'], [3, None]])
    book["Data"]["B4"].number_format = "0.00"
    book.save(path)
    with pytest.raises(InputError, match="Cell B2 holds a formula whose value was never saved"):
        read_table(path)
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(saved, "w") as new:
        for name in old.namelist():  # As a spreadsheet leaves them.
            xml = re.sub(rb"(A2\*2</f>)<v ?(/>|></v>)", rb"\1<v>2</v>", old.read(name))
            new.writestr(name, xml.replace(b'<c r="B3"', b'<c r="B3" t="str"'))
    same(read_table(saved), pd.DataFrame({"x": [1, 2, 3], "y": [2, np.nan, np.nan]}))


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", {}, "table.csv: It is empty"),
        ("x,y\n", {}, "no rows"),
        ("1.5,2\n3,4\n", {}, "Line 1 holds '1.5', '2'.*header=1"),
        ("x,y\n1,2\n3,4,5\n6,7\n", {}, "Line 3 has more cells"),
        ('x,y\n1,2\n3,"4\n5,6\n', {}, "Line 3 opens a quote"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1\x03", {}, "not a CSV, TSV or xlsx"),
        (b"PK\x03\x04 cut short", {}, "damaged"),
        ('[{"x": 1, "y": 2}]', {}, "not a CSV, TSV or xlsx"),
        (CLEAN, {"text": "Age"}, "Did you mean 'age'"),
        (CLEAN, {"encoding": "ascii"}, "encoding='ascii'"),
        (CLEAN, {"header": 0}, "header must be"),
        ("x," * 30_000 + "\n1", {}, "past the limit"),
    ],
    ids=range(12),
)
def test_mistakes_are_named(read, content, options, message):
    with pytest.raises(InputError, match=message):
        read(content, **options)


def test_a_missing_or_oversized_file(read, tmp_path, monkeypatch):
    with pytest.raises(InputError, match="no file at"):
        read_table(tmp_path / "absent.csv")
    monkeypatch.setattr(limits, "MOST_BYTES", 10)
    with pytest.raises(InputError, match="past the limit"):
        read(CLEAN)


@pytest.mark.filterwarnings("ignore::coursekit.errors.StatisticalWarning")
@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from([*',,;\t\n\n\r" .-%10', "25", "x", "NA", "Total", "1/2/24"])))
def test_any_text_gives_a_table_or_a_message(tmp_path_factory, pieces):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_bytes("".join(pieces).encode())
    try:
        table = read_table(path)
    except InputError as error:
        assert str(error).startswith("any.csv: ")
    else:
        assert len(table) and table.columns.is_unique
