"""The report: one page that holds its own style and pictures, and runs no script."""

import re
from importlib.resources import files

import jinja2
from markupsafe import Markup

from coursekit.course.analysis import pictures, steps
from coursekit.course.analysis.analysis import Analysis
from coursekit.course.analysis.findings import effects, finding
from coursekit.course.analysis.folder import Folder
from coursekit.course.backticks import with_code
from coursekit.course.material import material

REPORT, NOTEBOOK = "report.html", "analysis.ipynb"

MODELS = {
    "linear": "Linear regression",
    "logistic": "Logistic regression",
    "count": "Poisson regression",
    "share": "Logistic regression of events out of trials",
}
METRICS = {
    "mae": ("Average miss (MAE)", "in the units of the response"),
    "rmse": (
        "Root mean squared error (RMSE)",
        "like the average miss, but large misses weigh more",
    ),
    "r2": ("R²", "the share of the variation that is predicted: 1 is perfect, and 0 is none"),
    "auc": ("AUC", "how often an event gets a higher probability than another row"),
    "brier": ("Brier score", "the average squared error of the probabilities: 0 is perfect"),
    "accuracy": ("Accuracy", "the share of rows that get the right answer"),
    "recall": ("Recall", "the share of events that are flagged"),
    "specificity": ("Specificity", "the share of other rows that are not flagged"),
}


def write(analysis: Analysis, title: str, notebook: bytes, folder: Folder) -> dict[str, str]:
    """Write both files, and return the names that they were given."""
    pages = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__), autoescape=True, undefined=jinja2.StrictUndefined
    )
    pages.filters |= {"figure": finding.figure, "percent": finding.percent, "span": finding.span}
    pages.filters["with_code"] = with_code
    shown = [each.topic for each in analysis.findings if each.level != "nothing found"]
    with steps.cautions():
        drawn = {topic: pictures.of_finding(topic, analysis) for topic in shown}
        curves = pictures.of_variables(analysis)
    notebook_name = folder.put(NOTEBOOK, notebook)
    page = pages.get_template("report.html").render(
        vars(analysis),
        title=title,
        style=_style(),
        pictures=drawn,
        curves=curves,
        effects=effects.table(analysis.run["fitted"], analysis.results),
        # A course that is released week by week lacks its later chapters.
        chapters={path.stem for path in (material() / "chapters").glob("*.md")},
        notebook=notebook_name,
        MODELS=MODELS,
        METRICS=METRICS,
    )
    return {REPORT: folder.put(REPORT, page.encode(errors="replace")), NOTEBOOK: notebook_name}


def _style() -> Markup:
    """The site's look. There a switch chooses dark mode; here the reader's system does."""
    course = files("coursekit.course")
    site = (course / "book/theme/static/text.css").read_text(encoding="utf-8")
    site = re.sub(r"html\.dark (\{[^}]*\})", r"@media (prefers-color-scheme: dark) {html \1}", site)
    return Markup(site + (course / "analysis/templates/report.css").read_text(encoding="utf-8"))
