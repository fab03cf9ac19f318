"""Prove that `uv run` needs no compiler: `python .ci/wheels.py FOLDER`, for a clone or a bundle.

For each Python that uv may take there, and each kind of machine, the project must resolve from
wheels alone, and to nothing but the pinned versions.
"""

import re
import subprocess
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor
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


def fault(folder: Path, python: str, machine: str, pins: list[str]) -> str:
    # All that a bundle installs comes through its one wheel.
    wheel = "".join(f"./{path.name}" for path in folder.glob("*.whl"))
    wanted = ["-"] if wheel else ["pyproject.toml", "--group=dev", "--no-binary=coursekit"]
    where = [f"--python-version={python}", f"--python-platform={machine}"]
    done = subprocess.run(
        ["uv", "pip", "compile", "--quiet", "--only-binary=:all:", *wanted, *where],
        cwd=folder,
        input=wheel,
        capture_output=True,
        encoding="utf-8",
    )
    resolved = set(re.findall(r"(?m)^[\w.-]+==\S+", done.stdout))
    if done.returncode or not resolved:
        return f"Python {python} on {machine}: {done.stderr}\n"
    if unpinned := sorted(resolved - set(pins)):
        return f"Python {python} on {machine}: not pinned: {', '.join(unpinned)}\n"
    return ""


def faults(folder: Path) -> str:
    uv = tomllib.loads((folder / "pyproject.toml").read_text(encoding="utf-8"))["tool"]["uv"]
    pythons = SpecifierSet(uv["dependency-groups"]["dev"]["requires-python"]).filter(PYTHONS)
    pins, cases = uv["constraint-dependencies"], product(pythons, MACHINES)
    with ThreadPoolExecutor(len(MACHINES)) as pool:
        return "".join(pool.map(lambda case: fault(folder, *case, pins), cases))


if __name__ == "__main__":
    sys.exit(faults(Path(sys.argv[1])) or 0)
