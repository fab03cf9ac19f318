"""Ask R for the answer."""

import shutil
import subprocess

import numpy as np
import pytest

needs_r = pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
SHOW = "show <- function(name, x) cat(name, format(as.numeric(unlist(x)), digits = 17), '\\n')"


def in_r(folder, script, **tables):
    """Run the script with the tables at hand, and return what it gave to `show(name, values)`."""
    for name, table in tables.items():
        table.to_csv(folder / f"{name}.csv", index=False)
    lines = [SHOW, *(f"{name} <- read.csv('{name}.csv')" for name in tables), script]
    (folder / "script.R").write_text("\n".join(lines), encoding="utf-8")
    done = subprocess.run(["Rscript", "script.R"], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    shown = map(str.split, done.stdout.replace("NA", "nan").splitlines())
    return {name: np.array(values, dtype=float) for name, *values in shown}
