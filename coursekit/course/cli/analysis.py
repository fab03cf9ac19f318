"""The command `analyze`."""

import argparse
from dataclasses import fields

from coursekit.course.cli.parser import Commands, add_command, path, seed

READING = "sheet,header,skip,separator,decimal,dayfirst,missing,text,encoding"


def analyze(options: argparse.Namespace) -> int:
    from coursekit.course.analysis import command
    from coursekit.course.analysis.request import Request

    def given(names: list[str]) -> dict:
        return {name: value for name in names if (value := getattr(options, name)) is not None}

    request = Request(**given([field.name for field in fields(Request)]))
    reading = given(READING.split(","))
    return command.analyze(options.file, request, reading, options.out, options.json)


def separator(text: str) -> str:
    return "\t" if text.lower() in ("tab", r"\t") else text


def register(commands: Commands) -> None:
    add = add_command(
        commands, analyze, "Apply the course to your own table: a notebook and a report."
    )
    add("file", type=path, metavar="FILE", help="a CSV, TSV or xlsx table")
    add("formula", metavar="FORMULA", help='the model, in quotes: "y ~ a + b"')
    add("--event", metavar="V", help="the value of a binary response that is to be predicted")
    add("--model", choices=["linear", "logistic", "count"], help="(default: by the response)")
    add("--groups", metavar="COL", help="a column whose groups of rows must stay together")
    add("--time", metavar="COL", help="a column that puts the rows in time order")
    add("--in-order", action="store_true", help="the rows are in time order, earliest first")
    add("--independent", action="store_true", help="the rows have no groups and no order")
    add("--blank", action="append", metavar="COL=N", help="a number that means missing; repeatable")
    add("--real", action="append", metavar="COL", help="its odd numbers are no code; repeatable")
    add("--known", action="append", metavar="COL", help="it is known before the response is")
    add(
        "--seed",
        type=seed,
        metavar="N",
        help="the seed of the splits and resamples (default: 2027)",
    )
    add("--out", type=path, metavar="DIR", help="where the results go (default: NAME-analysis)")
    add("--json", action="store_true", help="print the figures as JSON instead")
    add("--sheet", metavar="NAME", help="the sheet to read, if several hold data")
    add("--header", type=int, metavar="LINE", help="the line that names the columns")
    add("--skip", type=int, action="append", metavar="LINE", help="a line to leave out; repeatable")
    add("--separator", type=separator, metavar="C", help='between cells, such as ";" or tab')
    add("--decimal", metavar="C", help='the decimal mark: "." or ","')
    add("--day-first", dest="dayfirst", action="store_const", const=True, help="31/01/2024")
    add("--month-first", dest="dayfirst", action="store_const", const=False, help="01/31/2024")
    add("--missing", action="append", metavar="V", help="what marks a missing value; repeatable")
    add("--text", action="append", metavar="COL", help="a column to read as labels; repeatable")
    add("--encoding", metavar="NAME", help="such as cp1250, if the file is not Unicode")
