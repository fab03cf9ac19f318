"""The `coursekit` command. Each command imports its own code, so that `--help` is instant."""

import argparse
import io
import sys
import warnings
from collections.abc import Sequence

from coursekit.course.cli import analysis, book, exercises, grading, workspace
from coursekit.course.cli.parser import Parser
from coursekit.errors import InputError, StatisticalWarning

INSTRUCTOR_COMMANDS = ("build", "release", "grade", "mark", "autograder")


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
    parser.add_argument("--version", action=Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(title="commands", dest="command", metavar="COMMAND")
    for group in workspace, exercises, analysis, book, grading:
        group.register(commands)
    return parser


def fail(message: str) -> int:
    print(f"coursekit: {message}", file=sys.stderr)
    return 1


def main(argv: Sequence[str] | None = None) -> int:
    for stream in sys.stdout, sys.stderr:
        # A Windows code page has no Greek letters, and few names from abroad.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    # jsonschema would load this to check international addresses, which no notebook's schema has.
    # Its grammar takes 1 to 5 seconds to build, and an entry of None makes it seem absent.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    parser = make_parser()
    options = parser.parse_args(argv)
    if options.command is None:
        parser.print_help()
        return 0
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("default", StatisticalWarning)
            warnings.showwarning = lambda message, *_: print(f"Warning: {message}", file=sys.stderr)
            return options.run(options)
    except InputError as error:
        return fail(str(error))
    except OSError as error:
        return fail(f"{error.filename}: {error.strerror}." if error.filename else str(error))
    except ModuleNotFoundError as error:
        if options.command not in INSTRUCTOR_COMMANDS or str(error.name).startswith("coursekit"):
            raise
        return fail(
            f"`{options.command}` needs the instructor's tools, and {error.name} is missing.\n"
            f"In a clone of the course, use `uv run coursekit {options.command}`, "
            'or first `pip install -e ".[instructor]"`.'
        )
    except KeyboardInterrupt:
        print("\nStopped.", file=sys.stderr)
        return 130
