"""Imports stay light: nothing slow is loaded before it is needed."""

import ast
import subprocess
import sys
from pathlib import Path

import coursekit


def loaded_by(modules):
    code = f"import sys, {', '.join(modules)}; print(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", code], text=True).split())


def test_importing_the_package_loads_no_library():
    assert not loaded_by(["coursekit"]) & {"numpy", "pandas", "scipy"}


def test_every_name_in_the_stub_is_exported_and_can_be_imported():
    stub = ast.parse(Path(coursekit.__file__).with_suffix(".pyi").read_bytes())
    assert sorted(ast.literal_eval(stub.body[-1].value)) == sorted(coursekit.__all__)
    for name in coursekit.__all__:
        found = getattr(coursekit, name)
        # A function must not be hidden by a submodule of the same name.
        assert callable(found) or name in ("datasets", "diagnostics", "metrics", "simulate")


def test_no_statistics_module_loads_the_plots():
    package = Path(coursekit.__file__).parent
    names = (path.relative_to(package).with_suffix("").parts for path in package.rglob("*.py"))
    modules = [
        ".".join(["coursekit", *parts]).removesuffix(".__init__")
        for parts in names
        if parts[0] not in ("plots", "course")
    ]
    assert not loaded_by(modules) & {"coursekit.plots", "matplotlib"}
