"""How long a student waits: each chapter under nbval, and the slowest cell."""

import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from xml.etree import ElementTree

from tests.benchmarks.timing import print_header, print_row, seconds


def wall_time(*arguments):
    started = time.perf_counter()
    subprocess.run([sys.executable, *arguments], check=True, capture_output=True)
    return time.perf_counter() - started


def main():
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder) / "report.xml"
        total = wall_time(
            "-m",
            "pytest",
            "-n0",
            "chapters",
            f"--junitxml={report}",
            "-o",
            "junit_duration_report=call",
        )
        cells = defaultdict(list)
        for case in ElementTree.parse(report).iter("testcase"):
            cells[case.get("classname")].append(float(case.get("time")))
    print_header("chapter", "all cells", "slowest cell")
    for chapter, times in cells.items():
        print_row(chapter.split(".")[1], seconds(sum(times)), seconds(max(times)))
    print(f"\nAll chapters, one after another, with their kernels' start: {seconds(total)}")
    for name, code in {
        "import coursekit": "import coursekit",
        "coursekit --help": "from coursekit.course.cli import main; main(['--help'])",
    }.items():
        print(
            f"{name}, with Python's start: {seconds(min(wall_time('-c', code) for _ in range(5)))}"
        )
