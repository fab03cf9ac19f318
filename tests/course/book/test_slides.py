"""The toy course's decks in Chromium, opened from the disk."""

import contextlib
import shutil

import pytest
from playwright.sync_api import expect

from coursekit.course.cli import main
from coursekit.course.workspace.copies import student_copy

LECTURE = """
+++ {"tags": ["slide"], "title": "A rule"}

Trim the outliers.

+++ {"tags": ["lecture"]}

# Lecture

```{notes} 1 min
Greet the room.
```

## A guess

```{vote} Is this edition {eval}`SEED`?
1. Yes
2. No
```

. . .

```{show} A rule
```

```{notes} 1.5 min
Count the hands.
```

## Powers

```{code-cell} ipython3
---
alt: A rising line.
---
import matplotlib.pyplot as plt

from coursekit.course.notebook import play


def draw(n=3):
    plt.semilogy([10**k for k in range(n)])
    plt.title(f"{n} powers", fontsize=6)


play(draw, n=[2, 3, 4])
```
"""


@pytest.fixture(scope="module")
def lectured(built, tmp_path_factory):
    """The toy course, built again with a lecture at the end of its second chapter."""
    root = shutil.copytree(built, tmp_path_factory.mktemp("lectured") / "course")
    with (root / "chapters" / "02-tables.md").open("a", encoding="utf-8") as chapter:
        chapter.write(LECTURE)
    with contextlib.chdir(root):
        assert main(["build", "--only", "site,slides,notebooks"]) == 0
    return root


@pytest.fixture
def deck(page, lectured):
    def deck(name):
        page.goto((lectured / "build" / "slides" / f"{name}-slides.html").as_uri())
        return page.locator("section.current")

    return deck


def test_without_a_lecture_each_tagged_cell_is_a_slide(page, deck):
    shown = deck("01-means")
    expect(page.locator("section")).to_have_count(3)
    expect(shown.locator("h1")).to_have_text("Means")
    expect(shown.get_by_role("alert")).to_contain_text("Costs $5")
    page.keyboard.press("ArrowRight")
    expect(shown.locator("h2")).to_have_text("A mean is a sum, shared out")
    expect(shown.locator("mjx-container")).to_have_count(3)
    page.mouse.click(1000, 400)
    expect(shown.get_by_role("img", name="Histogram of 50")).to_be_in_viewport(ratio=1)
    expect(shown.locator("pre")).to_have_count(0)


def test_the_answer_to_a_vote_waits_for_a_key(page, deck):
    shown = deck("02-tables")
    expect(shown.locator("h1")).to_have_text("Tables")
    page.keyboard.press(" ")
    expect(shown.locator(".vote")).to_contain_text("Is this edition 2027?")
    answer = shown.locator(".step", has_text="Trim the outliers")
    expect(answer).to_have_css("opacity", "0")
    page.keyboard.press(" ")
    expect(answer).to_have_css("opacity", "1")
    expect(page.get_by_text("Count the hands")).to_be_hidden()


def test_the_speakers_window_and_the_rooms_follow_each_other(page, deck):
    shown = deck("02-tables")
    with page.expect_popup() as popup:
        page.keyboard.press("s")
    speaker = popup.value
    expect(speaker.get_by_text("Greet the room")).to_be_visible()
    speaker.keyboard.press("ArrowRight")
    expect(shown.locator("h2")).to_have_text("A guess")
    expect(speaker.get_by_text("Count the hands")).to_be_visible()
    expect(speaker.locator(".clock")).to_contain_text("1.5 min here, until 2:30")
    page.keyboard.press("End")
    expect(speaker.locator("section.current h2")).to_have_text("Powers")
    speaker.get_by_role("slider").press("ArrowRight")
    expect(shown.locator("svg")).to_contain_text("4 powers")
    expect(shown.get_by_text("1,000")).to_be_visible()
    assert shown.get_by_text("4 powers").bounding_box()["height"] >= 20


def test_only_the_deck_has_the_lecture(lectured):
    for name in "site/02-tables.html", "notebooks/02-tables.ipynb", "notebooks/01-means.ipynb":
        text = (lectured / "build" / name).read_text(encoding="utf-8")
        assert not any(part in text for part in ("Greet", "semilogy", "coursekit.slide"))
    assert student_copy(lectured / "chapters" / "02-tables.md").endswith(b"Trim the outliers.\n")


def test_a_figure_that_only_the_lecture_shows_is_not_drawn_as_a_bitmap(lectured):
    runs = lectured.glob(".coursekit_cache/chapters/02-tables/*.json")
    [run] = (text for path in runs if b"<svg" in (text := path.read_bytes()))
    assert b"iVBORw0KGgo" not in run  # how every PNG starts in base64


def test_a_lecture_that_opens_with_code_is_kept_from_the_page_too(course):
    path = course / "chapters" / "02-tables.md"
    lecture = '\n+++ {"tags": ["lecture"]}\n\n```{code-cell}\nspoiler = 1\n```\n\n## A slide\n'
    path.write_text(path.read_text(encoding="utf-8") + lecture, encoding="utf-8")
    assert main(["build", "--only", "notebooks"]) == 0
    assert b"spoiler" not in (course / "build/notebooks/02-tables.ipynb").read_bytes()
    assert b"spoiler" not in student_copy(path)


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [("{show} A rule", "{show} A rul", "'A rul'"), ("1.5 min", "soon", "such as `1.5 min`")],
)
def test_a_slip_in_a_lecture_is_named(course, capsys, right, wrong, message):
    path = course / "chapters" / "02-tables.md"
    text = path.read_text(encoding="utf-8") + LECTURE.replace(right, wrong)
    path.write_text(text, encoding="utf-8")
    assert main(["build", "--only", "slides"]) == 1
    printed = capsys.readouterr().err
    assert "02-tables.md" in printed and message in printed
