"""Prove that `uv run` needs no compiler: `python .ci/wheels.py FOLDER`, for a clone or a bundle.

For each Python that uv may take there, and each kind of machine, the project must resolve from
wheels alone, and to nothing but the pinned versions.
"""

import re
import subprocess
import sys
import tomllib
from itertools import product
from pathlib import Path

from packaging.specifiers import SpecifierSet

MACHINES = (
    "x86_64-pc-windows-msvc",
    "aarch64-apple-darwin",
    "x86_64-apple-darwin",
    "x86_64-unknown-linux-gnu",
)
PYTHONS = [f"3.{minor}" for minor in range(11, 30)]


def faults(folder: Path) -> list[str]:
    uv = tomllib.loads((folder / "pyproject.toml").read_text(encoding="utf-8"))["tool"]["uv"]
    allowed = SpecifierSet(uv["dependency-groups"]["dev"]["requires-python"])
    found = []
    for python, machine in product(allowed.filter(PYTHONS), MACHINES):
        options = [f"--python-version={python}", f"--python-platform={machine}", "--group=dev"]
        options += ["--only-binary=:all:", "--no-binary=coursekit,coursework"]
        done = subprocess.run(
            ["uv", "pip", "compile", "pyproject.toml", "--quiet", *options],
            cwd=folder,
            capture_output=True,
            encoding="utf-8",
        )
        resolved = set(re.findall(r"(?m)^[\w.-]+==\S+", done.stdout))
        if done.returncode or not resolved:
            found.append(f"Python {python} on {machine}: {done.stderr}")
        elif unpinned := sorted(resolved - set(uv["constraint-dependencies"])):
            found.append(f"Python {python} on {machine}: not pinned: {', '.join(unpinned)}")
    return found


if __name__ == "__main__":
    sys.exit("\n".join(faults(Path(sys.argv[1]))) or 0)
