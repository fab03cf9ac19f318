"""`coursekit mark` in Chromium, as a marker uses it."""

import os
import signal
import socket
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing, suppress
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

import pytest
from playwright.sync_api import expect

from tests.course.exercises.classroom import table
from tests.course.grading.office import (
    GRADES,
    WRONG_CENTRE,
    download,
    feedback,
    notebook,
    results,
    run,
)

MARKUP = "<img src=x onerror=\"document.title='run'\"><script>document.title='run'</script>"
ROSTER = "id,name\ns1,Jo Doe\ns2,Al Roe\ns3,<i>Bo</i> Poe\ns4,Di Moe\ns5,Ed Loe\n"


def spare_port():
    """One below those that the system hands out, so that nothing takes it during a restart."""
    for port in range(20_000 + os.getpid() % 10_000, 32_000):
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port


class Server:
    def start(self, *options):
        command = [sys.executable, "-m", "coursekit.course", "mark", "--no-browser", *options]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        self.address = self.process.stdout.readline().split()[-1]

    def kill(self):
        self.process.kill()
        self.process.communicate()


@pytest.fixture
def server(office, page):
    sent = {
        "doejo_1_91_ex.ipynb": notebook("s1", essay="Samples vary.", centre=WRONG_CENTRE),
        "roeal_2_92_ex.ipynb": notebook("s2", essay="By chance."),
        "s3.ipynb": notebook("s3", essay=MARKUP, centre=f"centre = {MARKUP!r}"),
        "moedi_4_94_ex.ipynb": notebook(""),
    }
    run(download("submissions.zip", sent), roster=ROSTER)
    server, faults = Server(), []
    server.start(f"--port={spare_port()}")
    page.on("pageerror", faults.append)
    page.on("request", lambda one: one.url.startswith(server.address) or faults.append(one.url))
    yield server
    server.kill()
    assert not faults


def open_answer(page, server, name):
    page.goto(f"{server.address}mark/01-toy/why")
    page.locator("#list li", has_text=name).click()
    expect(page.locator("#who")).to_contain_text(name)


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def saved(page):
    expect(page.locator("#saving")).to_have_text("All saved")


def written():
    run()
    rows = table(GRADES / "written" / "01-toy.csv")
    return {student: (row["mark"], row["comment"]) for student, row in rows.items()}


def test_a_question_is_marked_by_keyboard_alone(server, page):
    page.goto(server.address)
    page.get_by_role("link", name="Mark 3 answers").click()
    expect(page.locator("#count")).to_have_text("0 of 3 marked")
    press(page, "1", "c")
    page.keyboard.type("Say 1 more thing.")
    press(page, "Enter", "2", "Shift+Digit1", "Enter", "a", "u", "m")
    page.keyboard.type("0,5")
    press(page, "Escape", "c", "S", "Tab", "Enter")
    expect(page.locator("#done")).to_be_visible()
    saved(page)
    assert sorted(written().values()) == [(one, "Say 1 more thing.") for one in ("0.5", "1", "2")]

    page.get_by_label("Worth of line 2").fill("4")
    press(page, "Enter")
    expect(page.locator("#total")).to_have_text("0.5 of 5")
    assert sorted(mark for mark, _ in written().values()) == ["0.5", "1", "4"]

    assert "Doe" in page.inner_text("main")
    press(page, "h")
    page.reload()
    expect(page.locator("#who")).to_contain_text("Answer")
    assert "Doe" not in page.inner_text("main")


def test_two_tabs_never_overwrite_each_other_unasked(server, page):
    other = page.context.new_page()
    # A hidden tab looks for no news, so it hears of the first one's mark only by sending its own.
    other.add_init_script("Object.defineProperty(document, 'hidden', {value: true})")
    open_answer(page, server, "Jo Doe")
    open_answer(other, server, "Jo Doe")
    press(page, "1")
    saved(page)
    press(other, "2")
    expect(other.locator("#problem")).to_contain_text("The gradebook has 1; you gave 2.")
    assert written()["s1"][0] == "1"
    other.get_by_role("button", name="Use mine").click()
    saved(other)
    expect(page.locator("#total")).to_have_text("2 of 3")
    page.locator("#who").click()
    expect(page.locator("main")).to_contain_text("Gave 1 for why.")


def test_a_mark_outlasts_a_server_killed_in_mid_save_and_a_closed_tab(server, page):
    open_answer(page, server, "Jo Doe")
    press(page, "a")
    saved(page)
    page.locator("#list li", has_text="Al Roe").click()
    # A reader keeps the save from committing, so the server dies with it half made.
    reader = sqlite3.connect(GRADES / "gradebook.sqlite", timeout=300, isolation_level=None)
    with closing(reader):
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM decisions").fetchall()
        press(page, "2")
        while not (GRADES / "gradebook.sqlite-journal").exists():
            page.wait_for_timeout(50)
        server.kill()
    expect(page.locator("#saving")).to_contain_text("1 not saved yet, and kept here")
    assert written() == {"s1": ("3", ""), "s2": ("", ""), "s3": ("", "")}
    server.start()
    saved(page)

    server.kill()
    press(page, "Enter", "1")
    page.close()
    server.start()
    again = page.context.new_page()
    again.goto(f"{server.address}mark/01-toy/why")
    saved(again)
    assert written() == {"s1": ("3", ""), "s2": ("2", ""), "s3": ("1", "")}


def test_decisions_are_made_from_the_first_page_and_reach_the_files(server, page):
    page.goto(server.address)
    page.get_by_role("link", name="s4").click()
    page.get_by_role("button", name="It is theirs").click()
    expect(page.locator(".score")).to_have_text("7 of 7")

    page.get_by_role("link", name="Term").click()
    page.get_by_role("row").filter(has_text="Jo Doe").get_by_role("link").click()
    question = page.locator("#centre")
    expect(question).to_contain_text(WRONG_CENTRE)
    expect(question).to_contain_text("That is a total.")
    question.get_by_label("Mark").fill("9")
    press(page, "Enter")
    expect(page.get_by_role("alert")).to_contain_text("not a number from 0 to 2")
    question.get_by_label("Mark").fill("1")
    question.get_by_label("Comment").fill("Half way.")
    press(page, "Enter")
    expect(page.locator(".score")).to_have_text("6 of 7")

    page.get_by_role("link", name="Exercise 1: A toy").click()
    page.get_by_role("button", name="Give 0 to the 1").click()
    expect(page.get_by_role("button", name="Give 0 to the 1")).to_have_count(0)
    with page.expect_download() as fetched:
        page.get_by_role("link", name="feedback").click()
    with zipfile.ZipFile(fetched.value.path()) as archive:
        assert b"Half way." in archive.read("doejo_1_91_ex.ipynb")
    assert results() == {"s1": "6", "s2": "7", "s3": "5", "s4": "7", "s5": "0"}

    if sys.platform != "win32":
        open_answer(page, server, "Jo Doe")
        press(page, "a")
        saved(page)
        server.process.send_signal(signal.SIGINT)
        assert server.process.wait() == 0
        assert "9 of 10" in feedback("s1")


def test_students_text_stays_text_and_the_token_is_needed(server, page):
    open_answer(page, server, "Bo")
    student = "?exercise=01-toy&student=s3"
    whole = page.locator("#whole").get_attribute("href")
    for path in "", f"student{student}", f"feedback{student}", whole, "term", "exercise/01-toy":
        if path:
            page.goto(server.address + path)
        assert "<i>Bo</i>" in (shown := page.inner_text("main")) or MARKUP in shown
        assert page.locator("main img, main i, main script:not([src])").count() == 0
        assert page.title() != "run"
    home = server.address.rsplit("/", 2)[0]
    assert home.startswith("http://127.0.0.1:")
    for path in "/", "/term", "/wrong/term", "/static/desk.css":
        with pytest.raises(HTTPError, match="403") as refusal:
            build_opener(ProxyHandler({})).open(home + path)
        refusal.value.close()
