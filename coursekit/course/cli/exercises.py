"""The command `check`."""

import argparse

from coursekit.course.cli.parser import Commands, add_command, path


def check(options: argparse.Namespace) -> int:
    from coursekit.course.exercises import command
    from coursekit.course.workspace.places import students_file

    return command.check(students_file(options.notebook))


def register(commands: Commands) -> None:
    add = add_command(
        commands, check, "Run an exercise notebook afresh, and print marks and hints."
    )
    add("notebook", type=path, metavar="NOTEBOOK", help="such as exercises/07-bootstrap.md")
