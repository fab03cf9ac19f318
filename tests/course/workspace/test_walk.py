"""A student's way from the README's first command to a file that is ready to hand in.

COURSEKIT_WALK names a fresh clone or an unzipped bundle, in which that command is typed as it is
printed. Without it, this installation is used.
"""

import json
import os
import re
import sys
import time
from pathlib import Path

import pytest
from playwright.sync_api import expect

PATIENCE = 300_000
EXERCISE = "07-bootstrap.md"
NEXT_SCREEN = """panel => {
    const atEnd = panel.scrollTop + panel.clientHeight >= panel.scrollHeight - 1;
    panel.scrollTo(0, atEnd ? 0 : panel.scrollTop + 600);
}"""
ANSWER = "def resample(values, rng): return rng.choice(values, size=len(values))"


@pytest.fixture
def lab(tmp_path, page, start_lab, pytestconfig):
    """The folder that JupyterLab was started in. The page shows what first opens."""
    folder, command = tmp_path, [sys.executable, "-m", "coursekit.course", "lab"]
    if "COURSEKIT_WALK" in os.environ:
        folder = Path(os.environ["COURSEKIT_WALK"])
        readme = next(folder.glob("README.*")).read_text(encoding="utf-8")
        command = re.search(r"(?m)^ *(uv run [\w ]+)", readme)[1].split()
    page.set_default_timeout(PATIENCE)
    with start_lab(tmp_path, folder, command) as address:
        page.goto(address)
        yield folder


def tab(page, name):
    return page.get_by_role("tabpanel", name=name)


def menu(page, heading, *entries):
    page.get_by_role("menuitem", name=heading, exact=True).click()
    for entry in entries:
        page.locator(".lm-Menu-itemLabel").get_by_text(entry, exact=True).click()


def until(page, condition):
    deadline = time.monotonic() + PATIENCE / 1000
    while not condition():
        assert time.monotonic() < deadline
        page.wait_for_timeout(100)


def reach(page, name, selector, text=None):
    """Scroll through a notebook to find something, since JupyterLab draws only what shows."""
    found = tab(page, name).locator(selector, has_text=text).first
    panel = tab(page, name).locator(".jp-WindowedPanel-outer")
    until(page, lambda: found.is_visible() or panel.evaluate(NEXT_SCREEN))
    return found


def follow(page, name, address):
    """Click the first link whose address holds these words, and return the heading it names."""
    link = reach(page, name, f'a[href^="http"][href*="{address}"]')
    # Not with the mouse: a notebook redraws its links for as long as it is loading.
    return link.evaluate("link => (link.click(), decodeURIComponent(link.hash.slice(1)))")


def retype(page, old, new):
    reach(page, EXERCISE, ".jp-CodeCell .cm-line", old).click()
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.insert_text(new)


def test_from_the_first_command_to_a_checked_exercise(lab, page):
    typed_back = []
    page.on(
        "websocket", lambda s: "/terminals/" in s.url and s.on("framereceived", typed_back.append)
    )

    # The welcome page leads to a chapter, whose links arrive at what they name.
    follow(page, "00-welcome.md", EXERCISE)
    for appendix in "references.md", "glossary.md":
        heading = follow(page, EXERCISE, appendix).replace("-", ".")
        arrived = tab(page, appendix).locator(".myst h3", has_text=re.compile(f"^{heading}", re.I))
        expect(arrived.first).to_be_in_viewport(timeout=PATIENCE)
        page.get_by_role("tab", name=EXERCISE).click()

    # The chapter leads to its exercise, where the student answers the first question.
    chapter = page.get_by_role("tab", name=EXERCISE).element_handle()
    follow(page, EXERCISE, f"exercises/{EXERCISE}")
    expect(page.get_by_role("tab", name=EXERCISE)).to_have_count(2, timeout=PATIENCE)
    chapter.query_selector(".lm-TabBar-tabCloseIcon").click()
    asked, tabs = page.get_by_role("button", name="Discard"), page.get_by_role("tab", name=EXERCISE)
    until(page, lambda: asked.is_visible() or tabs.count() == 1)
    if asked.is_visible():
        asked.click()
    expect(tabs).to_have_count(1)
    reach(page, EXERCISE, ".jp-CodeCell .cm-line", "STUDENT_ID =").click()
    page.keyboard.press("End")
    page.keyboard.insert_text('\nSTUDENT_ID = "s123"')
    retype(page, "def resample", ANSWER)
    page.get_by_text("Python 3 (ipykernel) | Idle").wait_for()
    menu(page, "Run", "Run All Cells")
    summary = reach(page, EXERCISE, ".jp-OutputArea-output", re.compile(r"\b1 of \d+"))
    marks = re.search(r"\b1 of \d+", summary.text_content())[0]
    printed = reach(page, EXERCISE, ".myst code", "coursekit check").text_content()
    with page.expect_response(lambda r: r.request.method == "PUT" and EXERCISE in r.url):
        page.keyboard.press("ControlOrMeta+s")

    # The command that the exercise prints, typed where it says, marks that file.
    menu(page, "File", "New", "Terminal")
    page.locator(".jp-Terminal .xterm-screen").click()
    until(page, lambda: shown(typed_back))  # the prompt
    page.keyboard.type(f"{printed}; echo over$?\n")
    until(page, lambda: re.search(r"over\d", shown(typed_back)))
    screen = shown(typed_back)
    assert "ID s123" in screen and marks in screen and "over0" in screen
    assert ANSWER in (lab / "coursework/exercises" / EXERCISE).read_text(encoding="utf-8")


def shown(frames):
    return "".join(text for kind, text, *_ in map(json.loads, frames) if kind == "stdout")
