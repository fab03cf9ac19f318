"""`coursekit analyze`."""

import json
import os
import sys
import textwrap
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import pandas as pd

from coursekit.course.analysis import findings, results, steps
from coursekit.course.analysis.analysis import analyse
from coursekit.course.analysis.findings import Finding
from coursekit.course.analysis.flags import in_flags
from coursekit.course.analysis.folder import Folder
from coursekit.course.analysis.inspection.dependence import FEWEST_TIMES
from coursekit.course.analysis.request import Request
from coursekit.errors import InputError
from coursekit.models.formula import parse_formula
from coursekit.tables import read_table

Reading = dict[str, Any]  # the options of `read_table`


def analyze(file: Path, out: Path | None, as_json: bool, **options: Any) -> int:
    """Write the report and the notebook, or print the figures.

    Each option is a field of `Request`, or else an argument of `read_table`.
    """
    reading = {name: value for name, value in options.items() if value is not None}
    request = Request(**{f.name: reading.pop(f.name) for f in fields(Request) if f.name in reading})
    folder = None if as_json else Folder(out or Path(f"{file.stem}-analysis"))
    try:
        with steps.cautions() as on_reading:
            table, reading = _read(file, reading, request)
        on_reading = [in_flags(caution) for caution in on_reading]
        for caution in on_reading:
            print(f"Warning: {caution}", file=sys.stderr)
        analysis = analyse(table, request)
    except InputError as error:
        raise InputError(in_flags(str(error))) from None
    found = findings.in_order([*analysis.findings, *findings.about_reading(on_reading)])
    if folder is None:
        extras = {
            "findings": [finding.for_json() for finding in found],
            "cautions": [*on_reading, *analysis.cautions],
        }
        print(json.dumps(results.for_json(analysis.results) | extras, indent=2))
        return 0

    from coursekit.course.analysis import notebook, report  # Both are slow to load.

    code = notebook.write(analysis.plan, _from_folder(file, folder.path), reading)
    written = report.write(replace(analysis, findings=found), file.name, code, folder)
    _announce(found, folder.path, written)
    return 0


def _read(file: Path, reading: Reading, request: Request) -> tuple[pd.DataFrame, Reading]:
    """The table, and how it was read. A column that plays no part raises no question."""
    spare = None
    while True:
        try:
            return read_table(file, **reading), reading
        except InputError as error:
            spare = _spare_columns(file, reading, request) if spare is None else spare
            # The others keep their types, since one may hold the dates that order the rows.
            doubted = [name for name in spare if repr(name) in str(error)] or list(spare)
            # Many dates that never pass the 12th of a month are those of a monthly series.
            is_series = "dayfirst=" in str(error) and spare[doubted].nunique().max() >= FEWEST_TIMES
            if not doubted or (is_series and not request.relations):
                raise
            spare = spare.drop(columns=doubted)
            reading = reading | {"text": [*reading.get("text", []), *doubted]}


def _spare_columns(file: Path, reading: Reading, request: Request) -> pd.DataFrame:
    as_text: Reading = reading | {"text": True}
    with steps.cautions():
        table = read_table(file, **as_text)
    parsed = parse_formula(request.formula, tuple(table))
    used = [*parsed.response.columns, *parsed.predictors, request.groups, request.time]
    return table[[name for name in table if name not in used]]


def _from_folder(file: Path, folder: Path) -> str:
    """The table's path as the notebook sees it, so that the two can be moved together."""
    try:
        return Path(os.path.relpath(file.resolve(), folder.resolve())).as_posix()
    except ValueError:  # On Windows, no path leads from one drive to another.
        return file.resolve().as_posix()


def _announce(found: list[Finding], folder: Path, written: dict[str, str]) -> None:
    for finding in found:
        if finding.level != "nothing found":
            label = f"{finding.level.capitalize():9}"
            print(textwrap.fill(f"{label}{finding.headline}.", 100, subsequent_indent=" " * 9))
    print()
    for label, (name, place) in zip(["Report", "Notebook"], written.items(), strict=True):
        kept = "" if place == name else f" (your {name} is kept as it was)"
        print(f"{label:9}{folder / place}{kept}")
