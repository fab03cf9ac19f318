"""Each chapter's deck is a lecture of 50 minutes that a room can read."""

from pathlib import Path

import pytest

HERE = Path(__file__).parent
CHAPTERS = sorted(path.stem for path in HERE.parents[1].glob("chapters/*.md"))
FAULTS = (HERE / "slide_faults.js").read_text(encoding="utf-8")


def open_deck(page, path):
    page.set_viewport_size({"width": 1280, "height": 720})
    page.goto(path.as_uri())
    page.evaluate("MathJax.startup.promise.then(() => document.fonts.ready).then(fitAll)")
    return page


@pytest.fixture(params=CHAPTERS)
def deck(request, built, page):
    return open_deck(page, built / "slides" / f"{request.param}-slides.html")


def test_all_text_is_20_px_or_more_and_none_is_cut_off_or_overprinted(deck):
    assert deck.evaluate(FAULTS) == []


def test_a_lecture_has_its_length_its_notes_and_its_votes(deck):
    minutes = deck.evaluate("slides.map((slide) => +slide.dataset.minutes)")
    assert 20 <= len(minutes) - 1 <= 30
    assert all(minutes) and 48 <= sum(minutes) <= 50
    assert all(notes.strip() for notes in deck.locator(".notes").all_text_contents())
    assert deck.locator(".vote").count() >= 3


def test_the_check_finds_each_kind_of_fault(built, page):
    deck = open_deck(page, built / "slides" / f"{CHAPTERS[0]}-slides.html")
    texts = '<g><text y="30">one</text></g><g><text y="32">two</text></g>'
    spoiled = (
        '<p style="font-size: 19px; height: 800px">small</p>'
        f'<figure><svg width="100" height="50" viewBox="0 0 200 100">{texts}'
        '<g><text x="190" y="80">edge</text></g></svg></figure>'
    )
    deck.evaluate("(html) => (slides[1].querySelector('.content').innerHTML = html)", spoiled)
    found = "\n".join(deck.evaluate(FAULTS))
    for fault in '"small" is 19.0', '"one" is 1', "not fit", "overlap", "cut off", "no alt":
        assert fault in found
