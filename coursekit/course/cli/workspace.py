"""The commands `start` and `lab`."""

import argparse

from coursekit.course.cli.parser import Commands, add_command, path


def start(options: argparse.Namespace) -> int:
    from coursekit.course.workspace import command

    return command.start(options.folder)


def lab(options: argparse.Namespace) -> int:
    from coursekit.course.workspace import command

    return command.lab(options.folder, options.browser, options.port)


def register(commands: Commands) -> None:
    folder = "the working folder (default: the one you are in, else ./coursework)"
    add = add_command(
        commands, start, "Copy the course into a working folder, or update it. Edits are kept."
    )
    add("folder", type=path, nargs="?", metavar="DIR", help=folder)

    add = add_command(commands, lab, "Do as `start`, then open the course in JupyterLab.")
    add("folder", type=path, nargs="?", metavar="DIR", help=folder)
    add("--no-browser", dest="browser", action="store_false", help="only print the address")
    add("--port", type=int, metavar="N", help="default: the first free port from 8888")
