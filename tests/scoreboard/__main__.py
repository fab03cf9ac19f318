"""Print the scoreboard: `uv run --group benchmark python -m tests.scoreboard [family ...]`."""

import os
import sys
from importlib import import_module

for library in "OMP_NUM", "OPENBLAS_NUM", "MKL_NUM", "VECLIB_MAXIMUM":
    os.environ[f"{library}_THREADS"] = "1"  # set before NumPy loads
os.environ.update(COURSEKIT_OFFLINE="1", TQDM_DISABLE="1")

import_module("tests.scoreboard.board").main(sys.argv[1:])
