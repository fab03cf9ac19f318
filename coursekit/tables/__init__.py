"""Read a table as people save it: find the header, read once, convert, and ask when in doubt.

files      opens a file as a sheet of rows: a `workbook`, or `delimited` text in some `dialect`
layout     finds the table on the sheet: below the titles, and above the notes
numbers    reads the numbers in each `column`
summaries  leaves out totals and means
values     makes each column numbers, `dates`, booleans or labels
"""

from collections.abc import Collection
from os import PathLike
from pathlib import Path

import pandas as pd

from coursekit.errors import InputError
from coursekit.tables import files, layout, numbers, summaries, values
from coursekit.tables.options import Options

__all__ = ["read_table"]


def read_table(
    path: str | PathLike[str],
    *,
    text: bool | str | Collection[str] = False,
    sheet: str | None = None,
    header: int | None = None,
    skip: int | Collection[int] = (),
    separator: str | None = None,
    decimal: str | None = None,
    dayfirst: bool | None = None,
    missing: str | Collection[str] | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    r"""Read a table from a text file, a workbook or a Stata file.

    The separator, the header, the decimal mark and each column's type are inferred. Titles and
    blank rows are left out; so are notes and totals, with a warning. Numbers may carry thousands
    marks or a currency, and 12% is 0.12. Codes such as 007 stay text.

    Parameters
    ----------
    path : str or path
        A CSV or TSV file (gzipped or not), or an xlsx, xls, ods or dta file, of up to 250 MB.
    text : bool, str or list of str
        The columns to keep as written. True keeps them all, with "" for a blank cell.
    sheet : str, optional
        The name of the sheet, where several hold data.
    header : int, optional
        The line that names the columns. Lines count from 1, as a spreadsheet's rows do.
    skip : int or list of int
        Lines to leave out, such as a row of units.
    separator : str, optional
        The character between cells: a comma, semicolon, tab, bar, colon or space.
    decimal : {".", ","}, optional
        The decimal mark of a number, such as 1.250, that can be read in two ways.
    dayfirst : bool, optional
        True if 01/02/2024 is in February, and False if it is in January.
    missing : str or list of str, optional
        All that marks a missing value besides a blank, such as ``["NA", "-99"]``.
    encoding : str, optional
        The encoding of a text file that is not Unicode, such as "cp1252".

    Returns
    -------
    pandas.DataFrame
        The rows of data. An unnamed first column of labels, as R writes, becomes the index.

    Raises
    ------
    InputError
        If the file can be read in two ways, or in none. The message names the line and the remedy.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "trial.csv")
    ...     _ = path.write_bytes(b"Trial 7\n\nid;dose;drug\n007;1,5;None\n012;1.250,0;aspirin\n")
    ...     ck.read_table(path)
        id    dose     drug
    0  007     1.5     None
    1  012  1250.0  aspirin
    """
    if not isinstance(path, str | PathLike):
        raise InputError(f"Give the path of a file; got a {type(path).__name__}.")
    file = Path(path).expanduser()
    options = Options(text, header, skip, separator, decimal, dayfirst, missing)
    try:
        rows = files.read(file, sheet, encoding, options)
        columns = layout.find_table(rows, options)
        numbers.read(columns, options, rows.separator)
        return values.table(summaries.leave_out(columns, may_ask=text is not True), options)
    except InputError as error:
        raise InputError(f"{file.name or file}: {error}") from None
