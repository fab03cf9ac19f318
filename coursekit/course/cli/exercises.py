"""The commands `check` and `vet`."""

import argparse

from coursekit.course.cli.parser import Commands, add_command, path, seed


def check(options: argparse.Namespace) -> int:
    from coursekit.course.exercises import command
    from coursekit.course.workspace.places import students_file

    return command.check(students_file(options.notebook))


def vet(options: argparse.Namespace) -> int:
    from coursekit.course.exercises.vet import vet

    return vet(options.masters, options.ids, options.seed, options.equivalent)


def register(commands: Commands) -> None:
    add = add_command(
        commands, check, "Run an exercise notebook afresh, and print marks and hints."
    )
    add("notebook", type=path, metavar="NOTEBOOK", help="such as exercises/07-bootstrap.md")

    add = add_command(commands, vet, "Regenerate an exercise, and test its checks on mutants.")
    add("masters", type=path, nargs="+", metavar="MASTER", help="such as solutions/07-bootstrap.md")
    add("--ids", type=seed, default=50, metavar="N", help="students to try (default: 50)")
    add("--seed", type=seed, metavar="N", help="try the checks on another edition")
    add("--equivalent", action="store_true", help="list the mutants that changed no result")
