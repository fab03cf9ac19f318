"""The commands `build` and `release`."""

import argparse

from coursekit.course.cli.parser import Commands, add_command, path, seed
from coursekit.errors import InputError

FORMATS = "site,pdf,slides,notebooks,exercises"


def build(options: argparse.Namespace) -> int:
    from coursekit.course.book import command

    return command.build(options.out, options.seed, options.only)


def release(options: argparse.Namespace) -> int:
    from coursekit.course.book import command

    if not options.exam:
        return command.release(options.out, options.seed, options.through, options.solutions)
    if options.through is not None or options.solutions is not None:
        raise InputError("--exam makes one paper. Release the chapters in a command of their own.")
    return command.release_exam(options.out, options.seed, options.exam)


def formats(text: str) -> list[str]:
    chosen = text.replace(",", " ").lower().split()
    if not chosen or not set(chosen) <= set(FORMATS.split(",")):
        raise argparse.ArgumentTypeError(f"choose from {FORMATS}; got {text!r}")
    return chosen


def register(commands: Commands) -> None:
    edition = "make a new edition: other simulations, figures and exercise data"
    add = add_command(commands, build, "Regenerate the site, PDF, slides, notebooks and exercises.")
    add("--out", type=path, metavar="DIR", help="default: build/")
    add("--seed", type=seed, metavar="N", help=edition)
    add("--only", type=formats, metavar="LIST", help=f"some of {FORMATS}")

    add = add_command(
        commands, release, "Make the student bundle or an exam, and scan it for solutions."
    )
    add("--out", type=path, metavar="DIR", help="default: dist/")
    add("--seed", type=seed, metavar="N", help=edition)
    add("--through", type=int, metavar="N", help="leave out the chapters after N")
    worked = "include the worked solutions up to chapter M"
    add("--solutions-through", dest="solutions", type=int, metavar="M", help=worked)
    add("--exam", metavar="NAME", help="make just this paper, from solutions/exams/")
