"""The arguments of each command. They are named as the parameters of the function that runs it."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn, TypeAlias

Commands: TypeAlias = "argparse._SubParsersAction[Parser]"
FORMATS = "site,pdf,slides,notebooks,exercises"


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        """The cause and where to look, in place of the whole usage."""
        self.exit(2, f"{self.prog}: {message}\nSee `{self.prog} --help`.\n")


class Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print("coursekit", version("coursekit"))
        parser.exit()


def make_parser() -> argparse.ArgumentParser:
    parser = Parser(
        prog="coursekit",
        description="A course on model validation and resampling.",
        epilog="New here? Run `coursekit lab`.",
    )
    parser.add_argument(
        "--version",
        action=Version,
        nargs=0,
        default=argparse.SUPPRESS,
        help="show the version and exit",
    )
    commands = parser.add_subparsers(title="commands", dest="command", metavar="COMMAND")
    for add_commands in _workspace, _exercises, _analysis, _book, _grading:
        add_commands(commands)
    return parser


def add_command(commands: Commands, name: str, summary: str) -> Callable[..., object]:
    """Add a command, and return the function that adds its arguments."""
    return commands.add_parser(name, help=summary, description=summary).add_argument


def _workspace(commands: Commands) -> None:
    folder = "the working folder (default: the one you are in, else ./coursework)"
    add = add_command(
        commands, "start", "Copy the course into a working folder, or update it. Edits are kept."
    )
    add("folder", type=path, nargs="?", metavar="DIR", help=folder)

    add = add_command(commands, "lab", "Do as `start`, then open the course in JupyterLab.")
    add("folder", type=path, nargs="?", metavar="DIR", help=folder)
    add("--no-browser", dest="browser", action="store_false", help="only print the address")
    add("--port", type=int, metavar="N", help="default: the first free port from 8888")


def _exercises(commands: Commands) -> None:
    add = add_command(
        commands, "check", "Run an exercise notebook afresh, and print marks and hints."
    )
    add("notebook", type=path, metavar="NOTEBOOK", help="such as exercises/07-bootstrap.md")

    add = add_command(commands, "vet", "Regenerate an exercise, and test its checks on mutants.")
    add("paths", type=path, nargs="+", metavar="MASTER", help="such as solutions/07-bootstrap.md")
    add("--ids", type=seed, default=50, metavar="N", help="students to try (default: 50)")
    add("--seed", type=seed, metavar="N", help="try the checks on another edition")
    equivalent = "list the mutants that changed no result"
    add("--equivalent", dest="list_equivalent", action="store_true", help=equivalent)


def _analysis(commands: Commands) -> None:
    add = add_command(
        commands, "analyze", "Apply the course to your own table: a notebook and a report."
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
    drawn = "the seed of the splits and resamples (default: 2027)"
    add("--seed", type=seed, metavar="N", help=drawn)
    add("--out", type=path, metavar="DIR", help="where the results go (default: NAME-analysis)")
    add("--json", dest="as_json", action="store_true", help="print the figures as JSON instead")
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


def _book(commands: Commands) -> None:
    edition = "make a new edition: other simulations, figures and exercise data"
    add = add_command(
        commands, "build", "Regenerate the site, PDF, slides, notebooks and exercises."
    )
    add("--out", type=path, metavar="DIR", help="default: build/")
    add("--seed", type=seed, metavar="N", help=edition)
    add("--only", type=formats, metavar="LIST", help=f"some of {FORMATS}")

    add = add_command(
        commands, "release", "Make the student bundle or an exam, and scan it for solutions."
    )
    add("--out", type=path, metavar="DIR", help="default: dist/")
    add("--seed", type=seed, metavar="N", help=edition)
    add("--through", type=int, metavar="N", help="leave out the chapters after N")
    worked = "include the worked solutions up to chapter M"
    add("--solutions-through", type=int, metavar="M", help=worked)
    add("--exam", metavar="NAME", help="make just this paper, from solutions/exams/")


def _grading(commands: Commands) -> None:
    folder = "the gradebook's folder (default: grades/)"
    roster = {"dest": "rosters", "type": path, "action": "append", "default": [], "metavar": "CSV"}

    add = add_command(commands, "grade", "Add submissions to the term's gradebook, and grade them.")
    add("sources", type=path, nargs="*", metavar="SOURCE", help="folders, notebooks or LMS zips")
    add("--roster", **roster, help="a class list, groups or a Moodle worksheet; repeatable")
    add("--out", type=path, metavar="DIR", help=folder)
    add("--seed", type=seed, metavar="N", help="accept only this edition (default: any)")
    add("--handed-in", metavar="TIME", help="when the new files came, such as 2027-02-03T09:00")
    add("--time-limit", dest="seconds", type=int, metavar="S", help="of CPU, a cell (default: 30)")
    add("--no-sandbox", dest="sandbox", action="store_false", help="run students' code unconfined")

    add = add_command(commands, "mark", "Open the gradebook in the browser, to mark and to decide.")
    add("--out", type=path, metavar="DIR", help=folder)
    add("--no-browser", dest="browser", action="store_false", help="only print the address")
    add("--port", type=int, metavar="N", help="default: the same as last time, or any that is free")

    add = add_command(commands, "autograder", "Make a Gradescope autograder for one exercise.")
    add("exercise", metavar="EXERCISE", help="such as 7 or 07-bootstrap")
    add("--roster", **roster, help="the class list, to verify IDs (default: the gradebook's)")
    add("--out", type=path, metavar="ZIP", help="default: grades/autograder-EXERCISE.zip")
    add("--old-copies", action="store_true", help="accept the notebooks of release 0.1")


def path(text: str) -> Path:
    """A path as typed. Windows shells leave `~` for the program to expand."""
    return Path(text).expanduser()


def seed(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"give a whole number, 0 or more; got {text!r}")
    return int(text)


def separator(text: str) -> str:
    return "\t" if text.lower() in ("tab", r"\t") else text


def formats(text: str) -> list[str]:
    chosen = text.replace(",", " ").lower().split()
    if not chosen or not set(chosen) <= set(FORMATS.split(",")):
        raise argparse.ArgumentTypeError(f"choose from {FORMATS}; got {text!r}")
    return chosen
