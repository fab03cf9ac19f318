import inspect
import os
import pkgutil
import subprocess
import sys

import pytest

from coursekit.course import cli
from coursekit.course.workspace import command
from coursekit.errors import InputError, warn


def python(*arguments, **environment):
    return subprocess.run(
        [sys.executable, *arguments], capture_output=True, env=os.environ | environment
    )


def test_help_loads_no_heavy_library():
    result = python("-X", "importtime", "-m", "coursekit.course", "--help")
    for name in "start", "lab", "check", "analyze", "build", "release", "grade":
        assert f"    {name} ".encode() in result.stdout
    for library in b"numpy", b"pandas", b"jupyter", b"nbformat":
        assert library not in result.stderr


def test_reading_notebooks_builds_no_grammar_of_addresses(tmp_path):
    result = python("-X", "importtime", "-m", "coursekit.course", "vet", str(tmp_path / "no.md"))
    assert b"jsonschema" in result.stderr and b"lark" not in result.stderr


@pytest.mark.parametrize(
    "error, status, message",
    [
        (InputError("No column 'x'."), 1, "coursekit: No column 'x'."),
        (PermissionError(13, "Denied", "a.csv"), 1, "coursekit: a.csv: Denied."),
        (KeyboardInterrupt(), 130, "Stopped."),
    ],
)
def test_a_mistake_is_one_line(monkeypatch, capsys, error, status, message):
    def start(folder):
        raise error

    monkeypatch.setattr(command, "start", start)
    assert cli.main(["start"]) == status
    assert capsys.readouterr().err.strip() == message


@pytest.mark.parametrize("name", cli.COMMANDS)
def test_each_commands_arguments_fit_its_function(name):
    needed = {"check": ["a"], "vet": ["a"], "analyze": ["a", "y ~ x"], "autograder": ["7"]}
    arguments = vars(cli.make_parser().parse_args([name, *needed.get(name, [])]))
    assert arguments.pop("command") == name
    function = pkgutil.resolve_name(f"coursekit.course.{cli.COMMANDS[name]}")
    assert inspect.signature(function).bind(**arguments).arguments


def test_a_caution_is_one_line(monkeypatch, capsys):
    monkeypatch.setattr(command, "start", lambda folder: warn("Two rows were dropped.") or 0)
    assert cli.main(["start"]) == 0
    assert capsys.readouterr().err == "Warning: Two rows were dropped.\n"


@pytest.mark.parametrize(
    "arguments, cause",
    [
        (["build", "--only", "site,pfd"], "choose from site,pdf"),
        (["release", "--seed", "-1"], "whole number"),
        (["analyze", "a.csv"], "FORMULA"),
        (["strat"], "invalid choice"),
    ],
)
def test_a_wrong_argument_is_two_lines(capsys, arguments, cause):
    with pytest.raises(SystemExit, match="2"):
        cli.main(arguments)
    first, second = capsys.readouterr().err.splitlines()
    assert cause in first and "--help" in second


def test_a_missing_extra_says_how_to_install_it(monkeypatch, capsys):
    def build(**_):
        raise ModuleNotFoundError(name="sphinx")

    monkeypatch.setattr("coursekit.course.book.command.build", build)
    assert cli.main(["build"]) == 1
    assert 'pip install -e ".[instructor]"' in capsys.readouterr().err


def test_a_name_that_the_console_cannot_show_is_no_crash(tmp_path):
    result = python(
        "-m", "coursekit.course", "start", tmp_path / "Łucja", PYTHONIOENCODING="cp1252"
    )
    assert result.returncode == 0
    assert rb"\u0141ucja" in result.stdout
