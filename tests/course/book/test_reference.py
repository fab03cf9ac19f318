import inspect
from pathlib import Path

import pytest
from bs4 import BeautifulSoup

from coursekit.course.book.crosslinks import linked
from coursekit.course.book.docstrings import docstring_html
from coursekit.course.book.markup import code_html, text_of
from coursekit.course.book.pages import Heading, Page
from coursekit.course.book.reference import make_pages
from tests.test_docstrings import PUBLIC

DOCSTRING = """\
The product a*b*c of `x_1` when p < 1.

mse   mean of e²
mae   mean of |e|

- one, which
  runs on
- two

>>> 1 < 2
True
"""


def test_formulas_and_columns_stay_as_typed():
    html = docstring_html(DOCSTRING)
    assert "<p>The product a*b*c of <code>x_1</code> when p &lt; 1.</p>" in html
    assert "<code>mse   mean of e²\nmae   mean of |e|</code>" in html
    assert html.count("<li>") == 2
    assert text_of(html).endswith(">>> 1 < 2 True")


def test_a_function_is_shown_as_one_calls_it_with_what_it_returns():
    text = text_of("".join(page.html for page in make_pages("A")))
    assert "ck.cross_validate(model, data, cv=5," in text
    assert "ReturnsCrossValidation" in text
    assert " at 0x" not in text


def test_arguments_become_a_list_of_definitions():
    html = docstring_html("Summary.\n\nParameters\n----------\nk : int\n    The `k` folds.\n")
    assert "<code>k</code> <small>int</small></dt><dd>    The <code>k</code> folds.\n</dd>" in html
    assert "---" not in text_of("".join(page.html for page in make_pages("A")))


@pytest.fixture(scope="module")
def areas():
    return make_pages("A")[1:]


def test_every_argument_of_every_function_class_and_method_is_explained(areas):
    explained = {}
    for part in BeautifulSoup("".join(area.html for area in areas), "html.parser").children:
        if part.name in ("h2", "h3"):
            name = part["id"].removeprefix("ck.")
            for module in "datasets.", "diagnostics.", "metrics.", "simulate.":
                name = name.removeprefix(module)
            names = explained.setdefault(name, set())
        elif part.name == "dl":
            for term in part.select("dt > code"):
                names |= {each.lstrip("*") for each in term.text.split(", ")}
    for thing in PUBLIC:
        if inspect.isclass(thing) or thing.__doc__:  # Otherwise its parent's entry explains it.
            arguments = inspect.signature(thing).parameters.keys() - {"self"}
            assert arguments <= explained[thing.__qualname__], thing


def test_chapters_and_entries_link_to_each_other(areas):
    html = (
        '<h2 id="first">First <code>ck.Logit</code></h2><p><code>ck.OLS("y ~ x")</code>, '
        '<code>ck.nothing</code>, <code>Fitted</code>, <a href="x"><code>ck.Ridge</code></a></p>'
        f'<h2 id="second">Second</h2>{code_html("dx.reset(ck.OLS(formula))")}'
    )
    headings = [Heading(2, "first", "3.1", "First"), Heading(2, "second", "3.2", "Second")]
    (chapter,), areas = linked([Page(Path("03-a.md"), "3", html=html, headings=headings)], areas)
    assert text_of(chapter.html) == text_of(html)
    assert [link["href"] for link in BeautifulSoup(chapter.html, "html.parser").select("a")] == [
        "library-models.html#ck.OLS",
        "x",
        "library-diagnostics.html#ck.diagnostics.reset",
        "library-models.html#ck.OLS",
    ]
    reference = BeautifulSoup("".join(area.html for area in areas), "html.parser")
    assert {
        link.find_previous("h2").text: (link["href"], link.text)
        for link in reference.select(".uses a")
    } == {
        "ck.OLS": ("03-a.html#first", "3.1 First"),
        "ck.diagnostics.reset": ("03-a.html#second", "3.2 Second"),
    }
    assert reference.select('dt a[href="library-estimating-error.html#CrossValidation"]')
