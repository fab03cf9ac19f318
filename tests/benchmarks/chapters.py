"""How long a student waits: each chapter and its lecture under nbval, and the slowest cell."""

import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from xml.etree import ElementTree

import jupytext

from coursekit.course.chapters import without_lecture
from tests.benchmarks.timing import print_header, print_row, seconds


def wall_time(*arguments):
    started = time.perf_counter()
    subprocess.run([sys.executable, *arguments], check=True, capture_output=True)
    return time.perf_counter() - started


def cell_times():
    """The seconds that each cell takes, by chapter, and that the whole run takes."""
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder) / "report.xml"
        options = f"--junitxml={report}", "-o", "junit_duration_report=call"
        chapters = sorted(Path("chapters").glob("*.md"))
        total = wall_time("-m", "pytest", "-n0", *chapters, *options)
        cells = defaultdict(list)
        for case in ElementTree.parse(report).iter("testcase"):
            cells[case.get("classname").split(".")[1]].append(float(case.get("time")))
    return cells, total


def code_cells_before_the_lecture(chapter):
    text = without_lecture((Path("chapters") / f"{chapter}.md").read_bytes()).decode()
    return sum(cell.cell_type == "code" for cell in jupytext.reads(text, "md:myst").cells)


def main():
    cells, total = cell_times()
    print_header("chapter", "its cells", "its lecture's", "slowest cell")
    lectures = 0
    for chapter, times in cells.items():
        cut = code_cells_before_the_lecture(chapter)
        print_row(chapter, *map(seconds, [sum(times[:cut]), sum(times[cut:]), max(times)]))
        lectures += sum(times[cut:])
    print(f"\nAll chapters in turn, with their kernels' start: {seconds(total - lectures)}")
    print(f"With their lectures too: {seconds(total)}")
    for name, code in {
        "import coursekit": "import coursekit",
        "coursekit --help": "from coursekit.course.cli import main; main(['--help'])",
    }.items():
        print(
            f"{name}, with Python's start: {seconds(min(wall_time('-c', code) for _ in range(5)))}"
        )
