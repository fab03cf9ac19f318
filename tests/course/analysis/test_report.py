import subprocess
import sys

import numpy as np
import pytest

from coursekit import datasets
from coursekit.course.analysis import pictures
from coursekit.course.analysis.analysis import analyse
from coursekit.course.analysis.findings.topics import TOPICS
from coursekit.course.analysis.request import Request
from coursekit.course.material import material

NAME, EVENT = "<i>index</i> in $_{ & $", "<script>document.title='x'</script>"
WITHOUT_THE_EXTRA = """import sys
sys.modules.update(dict.fromkeys(["pypandoc", "typst", "mathjax", "hatchling"]))
from coursekit.course.cli import main
sys.exit(main())"""


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    """A report on a badly calibrated model, moved away from where it was made."""
    folder = tmp_path_factory.mktemp("analysis")
    data = (
        datasets.load("fraud_simulated")
        .sample(5000, random_state=1)
        .rename(columns={"index": NAME})
    )
    data["status"] = data["status"].astype(str).replace("fraud", EVENT)
    data.assign(z=["low", "high"] * 2500).to_csv(folder / "a & b.csv", index=False)
    arguments = "analyze", "a & b.csv", f"status ~ `{NAME}` + z", "--event", EVENT
    subprocess.run([sys.executable, "-c", WITHOUT_THE_EXTRA, *arguments], cwd=folder, check=True)
    return (folder / "a & b-analysis").rename(folder / "moved") / "report.html"


def test_it_leads_with_its_score_and_asks_for_nothing(page, report):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(report.as_uri())
    lead, worst, *_ = page.locator(".summary li").all_inner_texts()
    assert "The predictors help" in lead and "95% interval" in lead and "badly calibrated" in worst
    assert [url for url in requests if not url.startswith("data:")] == [report.as_uri()]
    widths = page.evaluate("[...document.images].map(image => image.naturalWidth)")
    assert len(widths) >= 4 and all(widths)
    assert page.locator("#calibration code").first.inner_text() == "log(x)"


def test_the_users_text_stays_text(page, report):
    page.goto(report.as_uri())
    assert page.title() == "Analysis of a & b.csv"
    assert NAME in page.inner_text("#final-model") and EVENT in page.inner_text("main")
    assert page.locator("i, script").count() == 0


def test_each_finding_explains_itself_and_names_a_section(page, report):
    page.goto(report.as_uri())
    count = page.locator(".finding").count()
    assert page.locator(".finding .meaning").count() == page.locator(".why").count() == count > 5
    assert page.locator("main > .finding:not(:has(img))").count() == 0
    assert sorted(path.name for path in report.parent.glob("[!.]*")) == [
        "analysis.ipynb",
        report.name,
    ]


def test_it_ends_with_the_model_in_the_names_of_the_table(page, report):
    page.goto(report.as_uri())
    assert page.locator("h2").last.inner_text() == "The final model"
    assert "low rather than high" in page.inner_text("#final-model")
    assert "[T." not in page.text_content("main")


def test_on_a_phone_in_the_dark(page, report):
    page.set_viewport_size({"width": 360, "height": 700})
    page.emulate_media(color_scheme="dark")
    page.goto(report.as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    colour = page.evaluate("getComputedStyle(document.body).backgroundColor.match(/\\d+/g)")
    assert max(map(int, colour)) < 60


def test_a_redundant_predictor_does_not_stop_the_report(analyze, sound):
    status, out, _ = analyze(sound(40).assign(twice=lambda d: 2 * d.x), "y ~ x + twice")
    assert status == 0 and "A term adds nothing" in out


@pytest.mark.parametrize("topic", [topic for topic in TOPICS if topic != "reading"])
def test_every_section_that_can_be_cited_exists(topic):
    chapter, section, _ = TOPICS[topic]
    text = (material() / "chapters" / f"{chapter}.md").read_text(encoding="utf-8")
    assert f"## {section}" in text.splitlines()


def test_the_picture_of_effects_has_each_at_its_size(sound, monkeypatch):
    name, drawn = "the_region_in_which_the_shop_stands", []
    table = sound(100).rename(columns={"g": name}).assign(sale=(np.arange(100) % 10 == 3) * 1)
    analysis = analyse(table, Request(f"y ~ x + {name} + sale"))
    monkeypatch.setattr(pictures.estimates, "intervals", lambda rows, *_, **__: drawn.append(rows))
    pictures.of_finding("variables", analysis)
    assert drawn[0].estimate.iloc[1:].tolist() == analysis.run["fitted"].coef.iloc[2:].tolist()
