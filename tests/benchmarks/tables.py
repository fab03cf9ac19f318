"""`read_table` beside the readers that assume a clean file. Its target is 1.5 times their time."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from python_calamine import CalamineWorkbook

from coursekit.tables import read_table
from tests.benchmarks.timing import best_time, print_header, print_row, seconds, table


def survey(n):
    """Decimals with gaps, an ID, whole numbers and labels."""
    data, rng = table(n, 6, levels=8)[0], np.random.default_rng(1)
    data.loc[::50, "x1"] = np.nan
    return data.round(4).assign(id=np.arange(n), age=rng.integers(18, 90, n))


def counts(n):
    return pd.DataFrame(np.random.default_rng(2).poisson(20, (n, 10))).add_prefix("q")


def calamine(path):
    book = CalamineWorkbook.from_path(path)
    return book.get_sheet_by_index(0, load_merged_cells=False).to_python()


def main():
    cases = [
        *(("csv", "mixed", survey(n)) for n in (200, 10_000, 100_000, 1_000_000)),
        ("csv", "decimals", table(100_000, 9)[0]),
        ("csv", "whole numbers", counts(100_000)),
        ("csv", "whole numbers, gaps", counts(100_000).astype("Int64").replace(12, pd.NA)),
        ("csv", "wide", table(200, 1999)[0]),
        *(("xlsx", "mixed", survey(n)) for n in (200, 10_000)),
    ]
    print_header("file", "rows × columns", "read_table", "pandas or calamine", "ratio")
    with tempfile.TemporaryDirectory() as folder:
        for kind, name, data in cases:
            path = Path(folder, f"table.{kind}")
            (data.to_csv if kind == "csv" else data.to_excel)(path, index=False)
            ours = best_time(partial(read_table, path), runs=3)
            peer = best_time(partial(pd.read_csv if kind == "csv" else calamine, path), runs=3)
            size = "{:,} × {:,}".format(*data.shape)
            print_row(f"{kind}, {name}", size, seconds(ours), seconds(peer), f"{ours / peer:.1f}")
