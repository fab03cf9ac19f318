"""The site and a deck in Chromium, opened from the disk as a student opens the bundle's."""

from urllib.parse import urldefrag, urlsplit
from urllib.request import url2pathname

import pytest
from playwright.sync_api import expect

import coursekit
from coursekit.course.cli import main
from tests.conftest import PATIENCE


@pytest.fixture
def visit(page, built):
    """Open a page. The test fails if anything goes wrong in it, or is asked of the outside."""
    faults, inside = [], ((built / "build").as_uri(), "data:")
    page.on("request", lambda asked: asked.url.startswith(inside) or faults.append(asked.url))
    # Leaving a page cuts off whatever a busy machine has not yet loaded, which is no fault.
    page.on("requestfailed", lambda one: "ABORTED" in one.failure or faults.append(one.url))
    page.on("pageerror", lambda error: faults.append(error))

    def visit(name):
        page.goto((built / "build" / name).as_uri())
        page.evaluate("MathJax.startup.promise.then(() => document.fonts.ready).then(() => 0)")

    yield visit
    assert not faults


def test_math_is_drawn_and_numbered_and_dollars_are_left_alone(page, visit):
    visit("site/01-means.html")
    expect(page.locator(".math > mjx-container")).to_have_count(6)
    expect(page.locator("mjx-container")).to_have_count(6)
    expect(page.locator("mjx-merror")).to_have_count(0)
    expect(page.locator(".equation").last).to_have_attribute("data-number", "1.2")
    expect(page.get_by_role("alert")).to_have_text("Costs $5 or $6 <b>")
    expect(page.locator(".brand")).to_have_text('Toys & <Models> #1 "$x$"')


def test_figures_have_numbers_captions_and_alt_text(page, visit):
    visit("site/01-means.html")
    expect(page.locator("figcaption").last).to_contain_text("Figure 1.2. There is no trend.")
    expect(page.get_by_text("There is no trend")).to_have_count(1)
    expect(page.get_by_alt_text('Histogram of 50 "normal" values.')).to_be_visible()
    expect(page.get_by_text("a hidden claim")).to_have_count(0)


def test_answers_are_folded(page, visit):
    visit("site/01-means.html")
    answer = page.get_by_text("is that constant")
    expect(answer).to_be_hidden()
    page.get_by_text("Why divide by").click()
    expect(answer).to_be_visible()


def test_search_finds_hosmer(page, visit):
    visit("site/index.html")
    page.get_by_role("searchbox").fill("<zzz>")
    expect(page.locator("#results")).to_have_text("Nothing found.")
    page.get_by_role("searchbox").fill("Hosmer")
    page.locator("#results a", has_text="Chapter 1").click()
    expect(page.locator("p:target mark")).to_have_text("Hosmer")


def test_search_unfolds_an_answer_and_works_by_keyboard(page, visit):
    visit("site/index.html")
    page.keyboard.press("/")
    page.keyboard.type("constants")
    expect(page.locator("#results a")).not_to_have_count(0)
    page.keyboard.type(" divide")
    page.locator("#results a", has_text="Chapter 1").press("Enter")
    expect(page.get_by_text("is that constant")).to_be_visible()


def test_marks_from_an_address_stay_text(page, visit, built):
    page.goto((built / "build/site/02-tables.html").as_uri() + "?mark=<i>printed</i>&mark=(#p-5")
    expect(page.locator("mark")).to_have_text("<i>printed</i>")
    expect(page.locator("main i")).to_have_count(0)


def test_no_link_or_image_is_broken(page, visit, built):
    anchors, links = set(), set()
    for path in (built / "build/site").glob("*.html"):
        visit(f"site/{path.name}")
        assert page.evaluate("[...document.images].every(image => image.naturalWidth)")
        links.update(page.evaluate("[...document.links].map(link => link.href)"))
        ids = page.evaluate("[...document.querySelectorAll('[id]')].map(part => part.id)")
        anchors.update(f"{path.as_uri()}#{name}" for name in ids)
    assert {"01-means.ipynb", "book.pdf", "references.html#efron-1979"} <= {
        link.rpartition("/")[2] for link in links
    }
    for link in links:
        assert (built / url2pathname(urlsplit(link).path)).is_file(), link
        assert link in anchors or not urldefrag(link).fragment


def test_the_reference_lists_every_public_name_and_leads_to_it(page, visit):
    visit("site/library.html")
    assert {f"ck.{name}" for name in coursekit.__all__} <= {
        *page.locator(".names a").all_inner_texts()
    }
    page.get_by_role("link", name="ck.datasets.load").click()
    expect(page.get_by_role("heading", name="ck.datasets.load")).to_be_in_viewport()


def test_a_slider_moves_with_no_python_and_fetches_nothing_until_it_is_touched(page, visit):
    pictures = set()
    page.on("request", lambda asked: asked.url.endswith(".png") and pictures.add(asked.url))
    visit("site/01-means.html")
    assert len(pictures) == 2
    shown = set()
    for key, label in ("ArrowRight", "30"), ("End", "50"), ("Home", "10"):
        page.get_by_role("slider", name="n").press(key)
        expect(page.locator(".player label")).to_have_text(f"n{label}")
        expect(page.locator(".printout")).to_have_text(f"{label} values <shown>")
        shown.add(page.locator(".stage img").evaluate("img => img.decode().then(() => img.src)"))
    assert len(shown) == 3


def test_a_figure_enlarges_and_a_citation_shows_in_place(page, visit):
    visit("site/01-means.html")
    page.get_by_role("link", name="Efron (1979)").hover()
    expect(page.get_by_role("tooltip")).to_contain_text("another look at the jackknife")
    page.set_viewport_size({"width": 390, "height": 740})
    page.get_by_role("button", name="Enlarge").first.press("Enter")
    drawn = int(page.locator("figure img").first.get_attribute("width"))
    assert page.locator("dialog img").bounding_box()["width"] == drawn > 390
    expect(page.get_by_text("Swipe sideways")).to_be_visible()


def test_a_finger_sees_the_entry_first_and_follows_the_link_second(browser, built):
    with browser.new_context(has_touch=True) as context:
        context.set_default_timeout(PATIENCE)
        page = context.new_page()
        page.goto((built / "build/site/01-means.html").as_uri())
        page.get_by_role("link", name="Efron (1979)").tap()
        expect(page.get_by_role("tooltip")).to_contain_text("another look at the jackknife")
        page.get_by_role("link", name="Efron (1979)").tap()
        expect(page.locator("h1")).to_have_text("References")


@pytest.mark.parametrize("name", ["01-means", "library"])
def test_on_a_phone_in_the_dark(page, visit, name):
    page.set_viewport_size({"width": 360, "height": 740})
    page.emulate_media(color_scheme="dark")
    visit(f"site/{name}.html")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    expect(page.locator("body")).to_have_css("background-color", "rgb(21, 25, 30)")
    page.get_by_role("button", name="light and dark").click()
    page.get_by_role("button", name="Contents").click()
    page.locator("#contents").get_by_text("Tables").click()
    expect(page.locator("h1")).to_have_text("Tables")
    expect(page.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")


def test_a_chapters_own_table_is_offered_beside_its_notebook(page, course):
    (course / "chapters/my #1.csv").write_text("x\n1\n", encoding="utf-8")
    with (course / "chapters/02-tables.md").open("a", encoding="utf-8") as file:
        file.write("\nThe rows are in [a table](my%20%231.csv).\n")
    assert main(["build", "--only", "site"]) == 0
    page.goto((course / "build/site/02-tables.html").as_uri())
    link = page.get_by_role("link", name="Download my #1.csv").evaluate("link => link.href")
    assert link == (course / "build/site/my #1.csv").as_uri()
    assert (course / "build/site/my #1.csv").is_file()
