"""Real Chromium against the server that `coursekit lab` starts, with a sample chapter."""

import json
import re
import sys
from pathlib import Path
from types import SimpleNamespace
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

import pytest
from playwright.sync_api import expect

from coursekit.course.fingerprints import hashes_of
from coursekit.course.workspace.copies import student_copy

PROSE = r"""# A sample

```{note}
A boxed note, with $\hat\beta_1$ in it.
```

```{admonition} Why?
:class: dropdown
Because.
```

$$ \mathrm{CV}_{(k)} = \frac{1}{k} \sum_j e_j $$

On to [the other page](appendix/other.md#efron-1979). There are {eval}`6 * 7` of them."""
SETUP = """import sys
import matplotlib.pyplot as plt
from coursekit.course.notebook import banner, play, use_style
use_style()
banner("Costs $1 <b>or</b> $2")
print("prefix", sys.prefix)"""
SLIDER = """---
alt: A line.
tags: [slide]
---
def draw(n=3):
    plt.plot(range(n))
    print("n is", n)
play(draw, n=(1, 9, 1))"""
CLAIM = """---
jupyter: {source_hidden: true}
tags: [remove-cell]
---
# Checks the text above.
assert 1 + 1 == 2"""


@pytest.fixture(scope="module")
def server(tmp_path_factory, myst, chromium, start_lab):
    home = tmp_path_factory.mktemp("lab")
    folder = home / "Łucja's work"
    (folder / "chapters" / "appendix").mkdir(parents=True)
    text = myst(PROSE, SETUP, SLIDER, CLAIM)
    (folder / "chapters/0-sample.md").write_text(text, encoding="utf-8")
    other = home / "appendix" / "other.md"
    other.parent.mkdir()
    other.write_bytes(b"# Other\n\n### Efron 1979\n")
    (folder / "chapters/appendix/other.md").write_bytes(student_copy(other))
    # A kernel of the same name that the user installed long ago must not be chosen.
    stale = home / "data" / "kernels" / "python3" / "kernel.json"
    stale.parent.mkdir(parents=True)
    stale.write_text(json.dumps({"argv": ["gone"], "display_name": "Stale"}), encoding="utf-8")
    with start_lab(
        home, home, [sys.executable, "-m", "coursekit.course", "lab", folder]
    ) as address:
        yield SimpleNamespace(address=address, folder=folder, sample=text.encode())


def tab(page, name):
    return page.get_by_role("tabpanel", name=name)


def menu(page, heading, entry):
    page.get_by_role("menuitem", name=heading, exact=True).click()
    page.locator(".lm-Menu-itemLabel").get_by_text(entry, exact=True).click()


def test_the_server_wants_its_token(server):
    with pytest.raises(HTTPError, match="403") as refusal:
        build_opener(ProxyHandler({})).open(server.address.split("/lab")[0] + "/api/contents")
    refusal.value.close()


def test_a_student_opens_reads_runs_and_saves_a_chapter(server, page):
    page.set_viewport_size({"width": 1280, "height": 1600})
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(server.address)

    # The welcome page is open, as a notebook.
    tab(page, "00-welcome.md").locator(".myst h1").first.wait_for()

    # A double-click opens another, with its math and notes rendered.
    page.locator(".jp-DirListing-item", has_text="0-sample.md").dblclick()
    notebook = tab(page, "0-sample.md")
    notebook.locator("aside", has_text="A boxed note").locator(".katex").wait_for()
    expect(notebook.locator(".katex-display")).to_be_visible()
    expect(notebook.locator("details summary")).to_contain_text("Why?")
    expect(notebook.locator("details p", has_text="Because.")).to_be_hidden()
    expect(notebook.get_by_text("assert 1 + 1")).to_be_hidden()

    # It runs in the course's own environment.
    notebook.get_by_text("Python 3 (ipykernel)").wait_for()
    page.get_by_text("Python 3 (ipykernel) | Idle").wait_for()
    menu(page, "Run", "Run All Cells")
    notebook.get_by_text("n is 3").wait_for()
    prefix = notebook.locator(".jp-OutputArea-output", has_text="prefix").inner_text()
    assert Path(prefix.removeprefix("prefix").strip()).samefile(sys.prefix)
    expect(notebook.locator(".coursekit-banner")).to_have_text("Costs $1 <b>or</b> $2")

    # The slider changes the picture, and the picture never leaves the page.
    picture = notebook.locator("img.widget-image").element_handle()
    before = picture.get_attribute("src")
    notebook.locator(".noUi-handle").press("ArrowRight")
    notebook.get_by_text("n is 4").wait_for()
    page.wait_for_function("([picture, before]) => picture.src != before", arg=[picture, before])
    assert picture.is_visible()

    # Saving rewrites the file, but that is no edit.
    with page.expect_response(lambda r: r.request.method == "PUT" and "0-sample.md" in r.url):
        page.keyboard.press("ControlOrMeta+s")
    saved = server.folder / "chapters/0-sample.md"
    assert saved.read_bytes() != server.sample
    assert {*hashes_of(saved.name, saved.read_bytes())} & {*hashes_of(saved.name, server.sample)}

    # A link opens its page, and asks no question.
    notebook.get_by_role("link", name="the other page").click()
    tab(page, "other.md").locator(".myst h1", has_text="Other").wait_for()
    tab(page, "other.md").get_by_text("Python 3 (ipykernel)").wait_for()
    expect(page.locator(".jp-Dialog, .Toastify__toast")).to_have_count(0)
    assert [
        url for url in requests if not re.match(r"(blob:)?http://127\.0\.0\.1|data:", url)
    ] == []
