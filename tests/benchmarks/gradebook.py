"""A whole term in one gradebook: how long a page takes to open, and a run with nothing new.

    uv run python -m tests.benchmarks.gradebook --students 500 --exercises 15

The exercises are the course's own, repeated if there are too few. Only one notebook of each is run,
and the rest get its verdicts; tests/benchmarks/grading.py times the running.
"""

import argparse
import contextlib
import io
import itertools
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path
from unittest.mock import patch

import psutil
from playwright.sync_api import sync_playwright

from coursekit.course.exercises import master
from coursekit.course.grading.command import grade
from coursekit.course.grading.course import Course
from coursekit.course.grading.decisions import marking
from coursekit.course.grading.gradebook import Gradebook
from coursekit.course.grading.term import Term
from tests.conftest import QUIET_CHROMIUM
from tests.course.exercises.classroom import solved, text

ROOT = Path(__file__).parents[2]
COURSEKIT = [sys.executable, "-m", "coursekit.course"]
ESSAY = "The view of STUDENT is that a resample holds only what the sample held. " * 9


def make_downloads(students, exercises):
    """A Canvas zip for each exercise, to which one student in fifty has handed in nothing."""
    rows = (f'"Student, N{n}",{n},s{n},login{n},A\n' for n in range(students))
    Path("roster.csv").write_text(
        f"Student,ID,SIS User ID,SIS Login ID,Section\n{''.join(rows)}", encoding="utf-8"
    )
    Path("solutions").mkdir()
    originals = itertools.cycle(sorted(ROOT.glob("solutions/[0-9]*.md")))
    for week, original in zip(range(1, exercises + 1), originals, strict=False):
        exercise = master.read(Path(shutil.copy(original, f"solutions/{week:02}-week.md")))
        notebook = text(solved("<ID>", exercise, essay=ESSAY.replace("STUDENT", "<ID>")))
        with zipfile.ZipFile(
            f"{week:02}.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1
        ) as archive:
            for n in range(students):
                if (n + week) % 50:
                    name = f"studentn{n}_{n}_{week * students + n}_ex.ipynb"
                    archive.writestr(name, notebook.replace("<ID>", f"s{n}"))


def fill_gradebook():
    """Grade the downloads, and mark every written answer but those of the last exercise."""
    results, real = {}, Course.mark

    def mark(course, content, reading, *rest):
        if reading.exercise not in results:
            results[reading.exercise] = real(course, content, reading, *rest)
        return results[reading.exercise]

    with patch.object(Course, "mark", mark), contextlib.redirect_stdout(io.StringIO()):
        grade(sorted(Path().glob("*.zip")), [Path("roster.csv")])
        with contextlib.closing(Gradebook(Path("grades"))) as book, book.transaction():
            term = Term(book, Course(Path.cwd()))
            for file in term.files.values():
                for one in term.course.masters[file.assignment].written:
                    if file.assignment != term.exercises[-1]:
                        book.decide(
                            marking(term, file, one.name, None, "Good.", [one.rubric[0].name])
                        )
        grade()


def time_a_run():
    """Seconds by the clock and of CPU time, with every download given again."""
    started, before = time.perf_counter(), sum(psutil.Process().cpu_times()[2:4])
    sources = [*sorted(Path().glob("*.zip")), "--roster", "roster.csv"]
    subprocess.run([*COURSEKIT, "grade", *sources], check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - started, sum(psutil.Process().cpu_times()[2:4]) - before


def time_pages():
    """Each page in Chromium until its content is there, just after a mark has been saved."""
    last = master.read(max(Path("solutions").iterdir()))
    question, student = f"{last.name}/{last.written[0].name}", f"?exercise={last.name}&student=s1"
    pages = {
        "overview": ("", "h1"),
        "the term's table": ("term", ".grid"),
        "an exercise": (f"exercise/{last.name}", "h1"),
        "a student": (f"student{student}", "h1"),
        "their feedback": (f"feedback{student}", "h1"),
        "a notebook": ("notebook/1", "h1"),
        "marking": (f"mark/{question}", "#rubric li"),
    }
    command = [*COURSEKIT, "mark", "--no-browser"]
    with (
        subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server,
        sync_playwright() as playwright,
    ):
        try:
            address = server.stdout.readline().split()[-1]
            browser = playwright.chromium.launch(
                executable_path=shutil.which("chromium"), args=QUIET_CHROMIUM
            )
            page, counts = browser.new_page(), itertools.count(1)
            tab, serving = page.context.new_cdp_session(page), psutil.Process(server.pid)
            tab.send("Performance.enable", {"timeDomain": "threadTicks"})

            def work_so_far():
                """The CPU time of the server, and of the thread that lays out the page."""
                metrics = tab.send("Performance.getMetrics")["metrics"]
                [thread] = [one["value"] for one in metrics if one["name"] == "ThreadTime"]
                return thread + sum(serving.cpu_times()[:2])

            for name, (path, content) in pages.items():
                times, work = [], []
                for count in itertools.islice(counts, 7):
                    answer = page.request.get(f"{address}answers/{question}").json()["answers"][0]
                    sent = answer | {
                        "comment": str(count),
                        "tab": "a",
                        "count": count,
                        "seen": answer["revision"],
                    }
                    assert page.request.post(f"{address}answers/{question}", data=sent).ok
                    page.goto(f"{address}static/outbox.js")
                    started, before = time.perf_counter(), work_so_far()
                    page.goto(address + path)
                    page.wait_for_function("(one) => document.querySelector(one)", arg=content)
                    times.append(time.perf_counter() - started)
                    work.append(work_so_far() - before)
                yield name, statistics.median(times), statistics.median(work)
        finally:
            server.kill()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=500)
    parser.add_argument("--exercises", type=int, default=15)
    parser.add_argument(
        "--keep", type=Path, help="a folder in which to keep the term for next time"
    )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        (folder := options.keep or Path(scratch)).mkdir(exist_ok=True)
        with contextlib.chdir(folder):
            if not Path("solutions").exists():
                make_downloads(options.students, options.exercises)
            if not Path("grades").exists():
                fill_gradebook()
            print("| job | seconds | CPU seconds |\n|---|---|---|")
            for name, clock, cpu in [("`grade`, with nothing new", *time_a_run()), *time_pages()]:
                print(f"| {name} | {clock:.2f} | {cpu:.2f} |")
            size = Path("grades/gradebook.sqlite").stat().st_size
            print(f"\nThe gradebook takes {size / 1e6:.0f} MB.")


if __name__ == "__main__":
    main()
