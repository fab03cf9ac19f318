"""The `coursekit` command. Each command imports its own code, so that `--help` is instant."""

import io
import pkgutil
import sys
import warnings
from collections.abc import Sequence
from pathlib import Path

from coursekit.course.cli.arguments import make_parser
from coursekit.errors import InputError, StatisticalWarning

# The function that runs each command, within coursekit.course.
COMMANDS = {
    "start": "workspace.command:start",
    "lab": "workspace.command:lab",
    "check": "cli:check",
    "vet": "exercises.vet:vet",
    "analyze": "analysis.command:analyze",
    "build": "book.command:build",
    "release": "book.command:release",
    "grade": "grading.command:grade",
    "mark": "grading.server:mark",
    "autograder": "grading.autograder:make",
}
INSTRUCTOR_COMMANDS = ("build", "release", "grade", "mark", "autograder")


def check(notebook: Path) -> int:
    from coursekit.course.exercises import command
    from coursekit.course.workspace.places import students_file

    return command.check(students_file(notebook))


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
    arguments = vars(parser.parse_args(argv))
    if (command := arguments.pop("command")) is None:
        parser.print_help()
        return 0
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("default", StatisticalWarning)
            warnings.showwarning = lambda message, *_: print(f"Warning: {message}", file=sys.stderr)
            return pkgutil.resolve_name(f"coursekit.course.{COMMANDS[command]}")(**arguments)
    except InputError as error:
        return fail(str(error))
    except OSError as error:
        return fail(f"{error.filename}: {error.strerror}." if error.filename else str(error))
    except ModuleNotFoundError as error:
        if command not in INSTRUCTOR_COMMANDS or str(error.name).startswith("coursekit"):
            raise
        return fail(
            f"`{command}` needs the instructor's tools, and {error.name} is missing.\n"
            f"In a clone of the course, use `uv run coursekit {command}`, "
            'or first `pip install -e ".[instructor]"`.'
        )
    except KeyboardInterrupt:
        print("\nStopped.", file=sys.stderr)
        return 130
