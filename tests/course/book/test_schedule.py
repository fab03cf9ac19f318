import pytest
from playwright.sync_api import expect

from coursekit.course.book import schedule
from coursekit.course.cli import main
from coursekit.errors import InputError

TERM = """
chapters = [1]

[[schedule]]
Date = "2027-01-18"
chapters = 2

[[schedule]]
date = 2027-01-11T09:30:00
chapters = [1]
note = "Room <b>4</b> & a laptop"
"""


def test_the_site_lists_the_term_in_order_and_links_to_what_is_out(course, page):
    (course / "course.toml").write_text(TERM, encoding="utf-8")
    assert main(["build", "--only", "site"]) == 0
    page.goto((course / "build/site/index.html").as_uri())
    rows = ["Mon 11 Jan 2027 09:30 1. Means Room <b>4</b> & a laptop", "Mon 18 Jan 2027 2. Tables"]
    expect(page.locator(".schedule tr")).to_have_text(rows)
    page.locator(".schedule a").click()
    expect(page.locator("h1")).to_have_text("Means")


def test_a_deadline_is_shown_as_written_wherever_the_site_is_built(tmp_path):
    (tmp_path / "solutions" / "exams").mkdir(parents=True)
    for name in "07-bootstrap.md", "exams/final.md":
        (tmp_path / "solutions" / name).touch()
    text = "[deadlines]\nfinal = 2027-05-01\n7 = 2027-03-01T17:00:00-05:00"
    (tmp_path / "course.toml").write_text(text, encoding="utf-8")
    assert [(event.day, event.hour, event.work) for event in schedule.read(tmp_path)] == [
        ("Mon 1 Mar 2027", "17:00 UTC-05:00", "exercise 7"),
        ("Sat 1 May 2027", "", "final"),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[schedule]\ndate = 2027-01-11", "double brackets"),
        ("[[schedule]]\nchapters = [1]", "needs a date"),
        ("[[schedule]]\ndate = '11/01/2027'", "not a date"),
        ("[[schedule]]\ndate = 2027-01-11\nchapter = 1", "Did you mean 'chapters'"),
        ("[[schedule]]\ndate = 2027-01-11\nchapters = [3]", "no chapter 3"),
        ("[[schedule]]\ndate = 2027-01-11\nseed = 5", "Move the line seed"),
    ],
)
def test_a_slip_is_named(course, text, message):
    (course / "course.toml").write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match=f"course.toml: .*{message}"):
        schedule.read(course)
