"""The command `grade`."""

import argparse

from coursekit.course.cli.parser import Commands, add_command, path, seed


def grade(options: argparse.Namespace) -> int:
    from coursekit.course.grading import command

    return command.grade(
        options.source, options.roster, options.out, options.sandbox, options.seed, options.seconds
    )


def register(commands: Commands) -> None:
    add = add_command(commands, grade, "Grade a class, and write grades.csv and feedback.")
    add("source", type=path, metavar="DIR", help="a folder of submissions, or an LMS zip")
    add("--roster", type=path, metavar="CSV", help="the class list")
    add("--out", type=path, metavar="DIR", help="where the results go (default: grades/NAME)")
    add("--seed", type=seed, metavar="N", help="accept only this edition (default: any)")
    add("--time-limit", dest="seconds", type=int, metavar="S", help="for one cell (default: 30)")
    add("--no-sandbox", dest="sandbox", action="store_false", help="run students' code unconfined")
