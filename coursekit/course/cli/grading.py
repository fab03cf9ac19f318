"""The commands `grade`, `mark` and `autograder`."""

import argparse

from coursekit.course.cli.parser import Commands, add_command, path, seed


def grade(options: argparse.Namespace) -> int:
    from coursekit.course.grading import command

    return command.grade(
        options.sources,
        options.rosters,
        options.out,
        options.sandbox,
        options.seed,
        options.seconds,
        options.handed_in,
    )


def mark(options: argparse.Namespace) -> int:
    from coursekit.course.grading import server

    return server.mark(options.out, options.browser, options.port)


def autograder(options: argparse.Namespace) -> int:
    from coursekit.course.grading.autograder import make

    return make(options.exercise, options.rosters, options.out, options.old_copies)


def register(commands: Commands) -> None:
    folder = "the gradebook's folder (default: grades/)"
    roster = {"dest": "rosters", "type": path, "action": "append", "default": [], "metavar": "CSV"}

    add = add_command(commands, grade, "Add submissions to the term's gradebook, and grade them.")
    add("sources", type=path, nargs="*", metavar="SOURCE", help="folders, notebooks or LMS zips")
    add("--roster", **roster, help="a class list, groups or a Moodle worksheet; repeatable")
    add("--out", type=path, metavar="DIR", help=folder)
    add("--seed", type=seed, metavar="N", help="accept only this edition (default: any)")
    add("--handed-in", metavar="TIME", help="when the new files came, such as 2027-02-03T09:00")
    add("--time-limit", dest="seconds", type=int, metavar="S", help="of CPU, a cell (default: 30)")
    add("--no-sandbox", dest="sandbox", action="store_false", help="run students' code unconfined")

    add = add_command(commands, mark, "Open the gradebook in the browser, to mark and to decide.")
    add("--out", type=path, metavar="DIR", help=folder)
    add("--no-browser", dest="browser", action="store_false", help="only print the address")
    add("--port", type=int, metavar="N", help="default: the same as last time, or any that is free")

    add = add_command(commands, autograder, "Make a Gradescope autograder for one exercise.")
    add("exercise", metavar="EXERCISE", help="such as 7 or 07-bootstrap")
    add("--roster", **roster, help="the class list, to verify IDs (default: the gradebook's)")
    add("--out", type=path, metavar="ZIP", help="default: grades/autograder-EXERCISE.zip")
    add("--old-copies", action="store_true", help="accept the notebooks of release 0.1")
