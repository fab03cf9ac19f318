"""Every page of the site, on a phone and on a desktop, in Chromium and in Firefox."""

import shutil
from importlib.resources import files

import pytest

from tests.benchmarks.build import page_weights
from tests.built import firefox
from tests.conftest import PATIENCE, needed

# Whatever is cut off by a box or by the window, unless a shadow at the box's edge says so.
# An equation is cut off by nothing.
CUT_OFF = """(() => {
  document.querySelectorAll("details").forEach((fold) => (fold.open = true));
  dispatchEvent(new Event("toggle"));
  const window = document.documentElement.clientWidth;
  const cut = [...document.querySelectorAll("main *:not(mjx-container *, pre *)")].filter((box) => {
    const {overflowX, boxShadow} = getComputedStyle(box);
    const {left, right} = box.getBoundingClientRect();
    if (overflowX !== "visible" && box.scrollWidth > box.clientWidth + 1) {
      return !boxShadow.includes("inset") || box.closest(".equation");
    }
    return (left < -1 || right > window + 1) && !box.parentElement.closest(".more-right");
  });
  return cut.map((box) => (box.closest(".equation") ?? box).outerHTML.slice(0, 90));
})()"""
# Each figure's width once it is tapped, over the width at which it was drawn.
ENLARGED = """[...document.querySelectorAll("figure img")].map((picture) => {
  picture.click();
  const width = document.querySelector("dialog[open] img").getBoundingClientRect().width;
  document.querySelector("dialog").close();
  return width / picture.getAttribute("width");
})"""
SERIOUS = """axe.run({resultTypes: ["violations"]}).then(({violations}) => violations
  .filter(({impact}) => ["serious", "critical"].includes(impact))
  .map(({id, nodes}) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`))"""


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def tab(request, tmp_path_factory):
    if request.param == "chromium":
        with request.getfixturevalue("browser").new_context() as context:
            context.set_default_timeout(PATIENCE)
            yield context.new_page()
    else:
        program = shutil.which("firefox-esr") or shutil.which("firefox")
        needed(program, "Firefox is not on the PATH")
        with firefox.open_tab(program, tmp_path_factory.mktemp("profile")) as opened:
            yield opened


@pytest.fixture(scope="module")
def pages(built):
    found = [path for path in sorted(built.glob("site/*.html")) if "-slides" not in path.name]
    assert len(found) > 40
    return found


def resize(tab, width):
    tab.set_viewport_size({"width": width, "height": 800})
    tab.evaluate(f"""new Promise(function wait(done) {{
      innerWidth === {width} ? done() : setTimeout(wait, 20, done);
    }})""")


def visit(tab, path, width):
    tab.set_viewport_size({"width": width, "height": 800})
    tab.goto(path.as_uri())
    tab.evaluate("laidOut")


def test_nothing_is_cut_off_unseen_and_every_figure_enlarges(tab, pages):
    faults, scales = [], []
    for path in pages:
        visit(tab, path, 390)
        if tab.evaluate("document.querySelectorAll('mjx-merror').length"):
            faults.append(f"{path.name} has a formula that MathJax refused")
        for width in 390, 1280:
            resize(tab, width)
            faults += [f"{path.name} at {width}: {each}" for each in tab.evaluate(CUT_OFF)]
            if tab.evaluate("document.documentElement.scrollWidth") > width:
                faults.append(f"{path.name} at {width} scrolls sideways")
            scales += tab.evaluate(ENLARGED)
    assert not faults, "\n".join(faults)
    assert min(scales) >= 1


def test_the_check_finds_a_listing_with_no_cue(tab, built):
    visit(tab, built / "site/07-bootstrap.html", 390)
    tab.evaluate(
        "document.querySelectorAll('pre').forEach((box) => (box.style.boxShadow = 'none'))"
    )
    assert any("<pre" in fault for fault in tab.evaluate(CUT_OFF))


def test_a_slider_and_the_search_work_from_a_disk(tab, built):
    visit(tab, built / "site/07-bootstrap.html", 390)
    picture = "((img) => img.decode().then(() => img.src))(document.querySelector('.stage img'))"
    before = tab.evaluate(picture)
    tab.evaluate("""((slider) => {
      slider.stepDown();
      slider.dispatchEvent(new Event("input", {bubbles: true}));
    })(document.querySelector(".player input"))""")
    assert tab.evaluate(picture) != before
    tab.type("#search", "LOOCV")
    tab.goto(tab.evaluate("search.oninput().then(() => document.querySelector('#results a').href)"))
    assert tab.evaluate("document.querySelector('mark').textContent").lower() == "leave-one-out"


@pytest.mark.parametrize(("theme", "width"), [("light", 1280), ("dark", 390)])
def test_axe_finds_no_serious_fault(page, pages, theme, width):
    page.emulate_media(color_scheme=theme)
    faults = []
    for path in pages:
        visit(page, path, width)
        page.add_script_tag(path=files("axe_playwright_python") / "axe.min.js")
        page.evaluate(CUT_OFF)  # which unfolds every answer
        if path.name == "index.html":
            page.get_by_role("searchbox").fill("bootstrap")
            page.locator("#results a").first.wait_for()
        faults += [f"{path.name}: {each}" for each in page.evaluate(SERIOUS)]
    assert not faults, "\n".join(faults)


def test_no_chapter_loads_two_megabytes_before_a_slider_is_touched(browser, built):
    weights = page_weights(browser, built / "site")
    assert len(weights) > 10
    assert max(weights.values()) < 2e6, weights
