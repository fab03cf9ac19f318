"""Time a full build and the site after one chapter is edited, and weigh each chapter's page.

    uv run python -m tests.benchmarks build

It works on a copy of the course, and weighs the pages in Chromium.
"""

import re
import shutil
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit
from urllib.request import url2pathname

import psutil
from playwright.sync_api import sync_playwright

from tests.conftest import QUIET_CHROMIUM

CLONE = Path(__file__).parents[2]


def timed(course, *options):
    """The seconds that `coursekit build` takes on the clock and in CPU time, and what it prints."""
    command = [sys.executable, "-m", "coursekit.course", "build", *options]
    start, before = time.perf_counter(), cpu_of_children()
    done = subprocess.run(command, cwd=course, stdout=subprocess.PIPE, text=True, check=True)
    return time.perf_counter() - start, cpu_of_children() - before, done.stdout


def cpu_of_children():
    times = psutil.Process().cpu_times()  # These two are 0 on Windows and macOS.
    return times.children_user + times.children_system


def page_weights(browser, site):
    """For each chapter, the bytes of all the files that a reader has by its foot, uncompressed."""
    weights = {}
    for notebook in sorted(site.glob("[0-9]*.ipynb")):
        with browser.new_context() as context:
            page, asked = context.new_page(), set()
            page.on("request", lambda request, asked=asked: asked.add(request.url))
            page.goto(notebook.with_suffix(".html").as_uri())
            page.evaluate("laidOut")
            page.evaluate("""Promise.all([...document.images].map((image) => {
              image.loading = "eager";
              return image.decode();
            }))""")
        paths = (urlsplit(url).path for url in asked if url.startswith("file:"))
        weights[notebook.stem] = sum(Path(url2pathname(path)).stat().st_size for path in paths)
    return weights


def report(job, figure, target, unit, aside=""):
    verdict = "met" if figure < target else "MISSED"
    print(f"{job:<58} {figure:7.2f} {unit:<2}  target {target} {unit}: {verdict}  {aside}")


def main():
    with TemporaryDirectory() as scratch:
        course = Path(scratch)
        shutil.copy(CLONE / "course.toml", course)
        for name in "chapters", "exercises", "solutions":
            shutil.copytree(CLONE / name, course / name)
        seconds, cpu, printed = timed(course)
        report("everything, from nothing", seconds, 360, "s", f"({cpu:.0f} CPU-seconds)")

        runs = dict(re.findall(r"Ran chapters/(\S+) in (\d+)", printed))
        slowest = course / "chapters" / max(runs, key=lambda name: int(runs[name]))
        text = slowest.read_text(encoding="utf-8")
        slowest.write_text(
            text.replace("\n## ", "\nOne more sentence.\n\n## ", 1), encoding="utf-8"
        )
        seconds, cpu, printed = timed(course, "--only", "site")
        assert "Ran " not in printed, "An edit to prose ran a chapter."
        job = f"the site, after an edit to the prose of {slowest.stem[:2]}"
        report(job, seconds, 20, "s", f"({cpu:.0f} CPU-seconds)")

        with sync_playwright() as playwright:
            program = shutil.which("chromium") or shutil.which("chromium-browser")
            browser = playwright.chromium.launch(executable_path=program, args=QUIET_CHROMIUM)
            weights = page_weights(browser, course / "build/site")
        heaviest = max(weights, key=weights.get)
        report(f"the heaviest page, {heaviest}", weights[heaviest] / 1e6, 2, "MB")


if __name__ == "__main__":
    main()
