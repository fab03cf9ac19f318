"""Run the benchmarks: `uv run python -m tests.benchmarks [name ...]`."""

import os
import sys
from importlib import import_module

# One thread for us and for every peer, R included. Set before NumPy loads.
for library in "OMP_NUM", "OPENBLAS_NUM", "MKL_NUM", "VECLIB_MAXIMUM":
    os.environ[f"{library}_THREADS"] = "1"
os.environ.update(COURSEKIT_OFFLINE="1", TQDM_DISABLE="1")

BENCHMARKS = [
    "resampling",
    "intervals",
    "prediction",
    "mending",
    "pipelines",
    "validation",
    "everything",
    "tables",
    "memory",
    "chapters",
    "build",
    "grading",
    "gradebook",
]

chosen, sys.argv[1:] = sys.argv[1:] or BENCHMARKS, []
if not set(chosen) <= set(BENCHMARKS):
    sys.exit(f"Choose from: {', '.join(BENCHMARKS)}")
for name in chosen:
    print(f"\n## {name}\n", flush=True)
    import_module(f"tests.benchmarks.{name}").main()
