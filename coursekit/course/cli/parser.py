"""What the commands share in reading their arguments."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn, TypeAlias

Commands: TypeAlias = "argparse._SubParsersAction[Parser]"


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        """The cause and where to look, in place of the whole usage."""
        self.exit(2, f"{self.prog}: {message}\nSee `{self.prog} --help`.\n")


def add_command(
    commands: Commands, run: Callable[[argparse.Namespace], int], summary: str
) -> Callable[..., object]:
    """Add the command that `run` is named after, and return the means of adding its arguments."""
    parser = commands.add_parser(run.__name__, help=summary, description=summary)
    parser.set_defaults(run=run)
    return parser.add_argument


def path(text: str) -> Path:
    """A path as typed. Windows shells leave `~` for the program to expand."""
    return Path(text).expanduser()


def seed(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"give a whole number, 0 or more; got {text!r}")
    return int(text)
