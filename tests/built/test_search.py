"""What readers type, where the first result takes them, and the words that it marks there."""

import re

import pytest
from playwright.sync_api import expect

from tests.conftest import PATIENCE

QUERIES = [
    ("LOOCV", "04-k-fold", "leave-one-out"),
    ("cross_validate()", "library-estimating-error", "cross_validate"),
    ("heteroskedasticity", "01-linear-diagnostics", "heteroscedasticity"),
    ("Cook's distance", "01-linear-diagnostics", "Cook’s distance"),
    ("out-of-bag", "07-bootstrap", "out of bag"),
    ("Efron", "07-bootstrap", "Efron"),
    ("Hosmer-Lemeshow", "02-logistic-diagnostics", "Hosmer-Lemeshow"),
    ("bootstrap", "07-bootstrap", "bootstrap"),
    ("ck.bootstrap", "library-uncertainty", "bootstrap"),
    ("BCa", "07-bootstrap", "BCa"),
    (".632+", "08-bootstrap-error", "632+"),
    ("ROC curve", "06-cutoffs", "ROC curve"),
    ("AUROC", "06-cutoffs", "AUC"),
    ("multicollinearity", "01-linear-diagnostics", "collinearity"),
    ("VIF", "01-linear-diagnostics", "VIF"),
    ("data leakage", "03-splitting", "leakage"),
    ("nested CV", "09-model-selection", "nested cross-validation"),
    ("one standard error rule", "09-model-selection", "one-standard-error rule"),
    ("cutoff", "06-cutoffs", "cut-off"),
    ("reliability diagram", "02-logistic-diagnostics", "calibration curve"),
    ("regularisation", "12-shrinkage", "shrinkage"),
    ("LASSO", "12-shrinkage", "lasso"),
    ("how many folds?", "04-k-fold", "many folds"),
    ("time series cross-validation", "05-cv-variants", "forward splits"),
    ("missing values", "14-pipelines", "missing values"),
    ("permutaton test", "13-permutation-tests", "permutation test"),
    ("jackkn", "07-bootstrap", "jackknife"),
    ("Cramer von Mises", "01-linear-diagnostics", "Cramér-von Mises"),
    ("cv.glm", "r-to-coursekit", "cv.glm"),
    ("sensitivity", "06-cutoffs", "recall"),
]


@pytest.fixture(scope="module")
def box(browser, built):
    """One search box for all the queries, so that the index is made once."""
    with browser.new_context() as context:
        context.set_default_timeout(PATIENCE)
        tab = context.new_page()
        tab.goto((built / "site/index.html").as_uri())
        yield tab.get_by_role("searchbox")


def search(box, query):
    box.fill("")
    expect(box.page.locator("#results")).to_be_hidden()
    box.fill(query)
    expect(box.page.locator("#results")).to_be_visible()
    return box.page.locator("#results a")


@pytest.mark.parametrize(("query", "name", "words"), QUERIES, ids=[each[0] for each in QUERIES])
def test_the_first_result_lands_on_the_passage(box, page, query, name, words):
    page.goto(search(box, query).first.evaluate("link => link.href"))
    page.evaluate("laidOut")
    assert re.search(r"([^/]*)\.html\?", page.url)[1] == name
    expect(page.locator("mark").first).to_be_in_viewport()
    marked = "".join(page.locator("mark").all_text_contents())
    assert words.lower() in " ".join(marked.lower().split())


def test_only_whole_words_are_marked(box):
    marks = search(box, "out-of-bag").locator("mark").all_text_contents()
    assert {mark.lower() for mark in marks} <= {"out-of-bag", "out of bag", "oob"}
    assert marks


@pytest.mark.parametrize("query", ["bootstrap", "Efron", "cross-validation", "Hosmer", "lasso"])
def test_no_chapter_comes_after_the_bibliography(box, query):
    links = search(box, query).evaluate_all("links => links.map(a => a.getAttribute('href'))")
    cited = next((at for at, link in enumerate(links) if link.startswith("references")), len(links))
    assert cited > 0
    assert not [link for link in links[cited:] if link[0].isdigit() and "exercise" not in link]
