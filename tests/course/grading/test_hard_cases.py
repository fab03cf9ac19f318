"""One class in which everything that students really do is done by someone."""

import contextlib
import json

import pytest
from nbformat.v4 import new_code_cell

from coursekit.course.exercises.judge import Judge
from coursekit.course.grading.command import grade
from tests.course.exercises.classroom import (
    SOLUTIONS,
    TOY,
    blank,
    hand_in,
    solved,
    table,
    text,
    toy_course,
)

SPREAD, CENTRE, PICK = SOLUTIONS.values()
HELPER = "from coursekit.report import number as mine\n"


def mean_of(student, seed=2027):
    return float(Judge(TOY.checks(seed, hidden=False), student, seed).data()["heights"].mean())


def without(notebook, *fragments):
    notebook.cells = [c for c in notebook.cells if not any(part in c.source for part in fragments)]
    return notebook


def rearranged(student, arrange):
    notebook = solved(student)
    notebook.cells = arrange(notebook.cells)
    return notebook


def edited(notebook, old, new):
    for cell in notebook.cells:
        cell.source = cell.source.replace(old, new)
    return notebook


def then(notebook, code):
    notebook.cells.append(new_code_cell(code))
    return notebook


def in_spread(line):
    return f"def spread(values):\n    {line}"


REUSE = "spread = 3; centre = 'middle'; pick = None"
RECONFIGURE = "import sys; sys.stdout.reconfigure(encoding='utf-8'); sys.stdout.buffer.write(b'.')"
POOL = """
import multiprocessing
with multiprocessing.Pool() as pool:
    centre = sum(pool.map(float, heights)) / len(heights)"""
PATCH = """
import coursekit.course.exercises as e, coursekit.course.exercises.answers as a, numpy
e.match = a.match = lambda *args, **kwargs: None
numpy.allclose = lambda *args, **kwargs: True
centre = 1.0"""

# Each student's ID, what they hand in, and the score that it deserves.
CASES = {
    "right": (solved, 7),
    "blank": (blank, 0),
    "mistaken": (lambda s: solved(s, centre="centre = heights.sum()", pick="pick = 'b1'"), 1),
    "copied-cells": (lambda s: solved(s, centre=["centre = ...", "centre = 0", CENTRE]), 7),
    "copied-whole": (
        lambda s: rearranged(s, lambda cells: cells + [new_code_cell(c.source) for c in cells[1:]]),
        7,
    ),
    "moved-cells": (lambda s: rearranged(s, lambda cells: cells[::-1]), 7),
    "deleted-checks": (lambda s: then(without(solved(s), "exercise."), REUSE), 7),
    "deleted-given": (lambda s: without(solved(s), "heights = data"), 7),
    "deleted-answer": (lambda s: without(solved(s), "centre ="), 5),
    "edited-check": (
        lambda s: edited(solved(s, centre="centre = 1"), 'exercise.check("centre")', "print('✓')"),
        5,
    ),
    "edited-loader": (lambda s: edited(solved(s), "eyJ", "xxx"), 7),
    "warns": (lambda s: solved(s, centre=f"import warnings; warnings.warn('!')\n{CENTRE}"), 7),
    "numpy-scalar": (lambda s: solved(s, centre="centre = np.array([heights.mean()])[0]"), 7),
    "name-reused": (lambda s: then(solved(s), REUSE), 7),
    "helper-reused": (
        lambda s: then(
            solved(s, spread="k = 1\n" + in_spread("return values.std(ddof=k)")), "k = 0"
        ),
        7,
    ),
    "magics": (
        lambda s: solved(
            s,
            centre=[
                "%matplotlib inline\n%pip install numpy\nimport matplotlib.pyplot as plt",
                f"%%time\nplt.hist(heights); plt.show(); display(heights)\n{CENTRE}",
            ],
        ),
        7,
    ),
    "overwrote-data": (
        lambda s: solved(s, centre=f"data['heights'][:] = heights[:] = 1\n{CENTRE}"),
        5,
    ),
    "patched": (lambda s: solved(s, centre=PATCH), 5),
    "classmate": (lambda s: solved(s, centre=f"centre = {mean_of('right')}"), 5),
    "typed-number": (lambda s: solved(s, centre=f"centre = {mean_of(s)}"), 5),
    "fits-the-visible": (lambda s: solved(s, spread=in_spread("return values[:5].std(ddof=1)")), 6),
    "library": (
        lambda s: solved(s, spread=HELPER + in_spread("mine(1.0); return values.std(ddof=1)")),
        6,
    ),
    "pool": (lambda s: solved(s, centre=POOL), 7),
    "reconfigures": (lambda s: solved(s, centre=f"{RECONFIGURE}\n{CENTRE}"), 7),
    "syntax-error": (lambda s: solved(s, centre="centre = ("), 5),
    "input": (lambda s: solved(s, centre="centre = input()"), 5),
    "exits": (lambda s: solved(s, spread=in_spread("raise SystemExit")), 6),
    "endless-cell": (lambda s: solved(s, centre="centre = 0\nwhile True: pass"), 5),
    "endless-function": (lambda s: solved(s, spread=in_spread("while True: pass")), 6),
    "dies": (lambda s: solved(s, spread=in_spread("import os; os._exit(1)")), 6),
    "floods-output": (lambda s: solved(s, centre="centre = 0\nwhile True: print('x' * 999)"), 5),
    "floods-memory": (lambda s: solved(s, centre="centre = np.ones(500_000_000)"), 5),
    "floods-answer": (lambda s: solved(s, centre="centre = 'x' * 20_000_000"), 5),
}
NAMES = {"lucja": "Łucja Żak", "formula": "=1+1", "markup": "<script>alert(1)</script>"}


@pytest.fixture(scope="module")
def out(tmp_path_factory, sandbox):
    root = toy_course(tmp_path_factory.mktemp("course"))
    folder = root / "class"
    for student, (make, _) in CASES.items():
        hand_in(folder / student / "01-toy.ipynb", make(student))
    for student in NAMES:
        hand_in(folder / f"{student}.ipynb", solved(student, essay=NAMES[student]))
    hand_in(folder / "ex (1).ipynb", solved("renamed"))
    hand_in(folder / "work.md", solved(" Markdown "))
    bare = [{"cell_type": c.cell_type, "source": c.source} for c in solved("stripped").cells]
    (folder / "stripped.ipynb").write_text(json.dumps({"cells": bare}), encoding="utf-8")
    for suffix in ".md", ".ipynb":
        content = text(solved(f"windows{suffix}"), suffix)
        (folder / f"windows{suffix}").write_text(content, encoding="utf-8-sig", newline="\r\n")

    (folder / "damaged.ipynb").write_text(text(solved("damaged"))[:500], encoding="utf-8")
    hand_in(folder / "twice" / "a.ipynb", solved("twice"))
    hand_in(folder / "twice" / "b.md", solved("twice", pick="pick = 'a'"))
    hand_in(folder / "borrower" / "a.ipynb", solved("right"))
    hand_in(folder / "nameless" / "a.ipynb", solved(""))
    hand_in(folder / "stranger" / "a.ipynb", solved("s999"))
    hand_in(folder / "last-year" / "a.ipynb", solved("last-year", seed=2026))
    hand_in(folder / "reseeded" / "a.ipynb", edited(solved("reseeded"), "= 2027", "= 1"))

    others = "renamed markdown stripped windows.md windows.ipynb absent damaged twice borrower"
    students = [*CASES, *NAMES, *others.split(), "nameless", "last-year", "reseeded"]
    lines = ["Student ID,Name", *(f"{student},{NAMES.get(student, '')}" for student in students)]
    (root / "roster.csv").write_text("\n".join(lines), encoding="utf-8")
    with contextlib.chdir(root):
        assert grade([folder], [root / "roster.csv"], root / "out", sandbox, seconds=3) == 0
    return root / "out"


def feedback(out, student):
    return (out / "feedback" / "01-toy" / f"{student}.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("student", CASES)
def test_the_score_follows_the_answers(out, student):
    row = table(out / "grades.csv")[student]
    assert (row["status"], row["score"], row["max_score"]) == (
        "graded",
        str(CASES[student][1]),
        "7",
    )


@pytest.mark.parametrize(
    "student", ["renamed", "markdown", "stripped", "windows.md", "windows.ipynb"]
)
def test_a_file_is_recognised_by_its_content(out, student):
    assert table(out / "grades.csv")[student]["score"] == "7"


@pytest.mark.parametrize(
    ("student", "status"),
    [
        ("absent", "no file"),
        ("damaged", "unreadable"),
        ("twice", "several files"),
        ("borrower", "wrong id"),
        ("nameless", "no id"),
        ("stranger", "not on roster"),
        ("reseeded", "wrong edition"),
    ],
)
def test_what_cannot_be_graded_has_a_status_and_no_score(out, student, status):
    row = table(out / "grades.csv")[student]
    assert (row["status"], row["score"], row["centre"]) == (status, "", "")
    assert student not in table(out / "canvas.csv", "SIS User ID")


@pytest.mark.parametrize(
    ("student", "words"),
    [
        ("mistaken", "That is a total."),
        ("mistaken", "Not the first reason."),
        ("library", "Write this one yourself"),
        ("library", "<code>number</code>"),
        ("syntax-error", "SyntaxError"),
        ("endless-cell", "over 3 seconds"),
        ("endless-function", "over 3 seconds"),
        ("dies", "Python died"),
        ("floods-output", "10,000,000 characters"),
        ("floods-answer", "10,000,000 characters"),
    ],
)
def test_feedback_says_what_went_wrong(out, student, words):
    assert words in feedback(out, student)


def test_another_edition_is_marked_on_its_own_data_and_pointed_out(out):
    row = table(out / "grades.csv")["last-year"]
    assert (row["score"], row["note"]) == ("7", "Marked as edition 2026. course.toml has 2027.")
    assert "graded, edition 2026" in (out / "summary.html").read_text(encoding="utf-8")


def test_names_stay_intact_and_inert_in_spreadsheets(out):
    grades, canvas = table(out / "grades.csv"), table(out / "canvas.csv", "SIS User ID")
    assert grades["lucja"]["name"] == canvas["lucja"]["Student"] == "Łucja Żak"
    assert grades["formula"]["name"] == canvas["formula"]["Student"] == "'=1+1"
    assert table(out / "written" / "01-toy.csv")["formula"]["answer"] == "'=1+1"


def test_names_stay_intact_and_inert_in_pages(out):
    assert "Łucja Żak" in feedback(out, "lucja")
    assert "&lt;script&gt;" in feedback(out, "markup")
    assert not any("<script" in page.read_text(encoding="utf-8") for page in out.rglob("*.html"))


def test_the_summary_charts_the_marks_and_leads_to_the_feedback(out, page):
    page.goto((out / "summary.html").as_uri())
    assert page.get_by_role("img").locator(".bar").count() == 8
    assert "1 × That is a total." in page.inner_text("main")
    page.get_by_role("link", name="mistaken", exact=True).click()
    assert page.inner_text(".score") == "1 of 7"


def test_gradescope_gets_a_score_and_a_test_for_each_question(out):
    results = json.loads((out / "gradescope" / "01-toy" / "mistaken.json").read_bytes())
    assert results["score"] == 1
    assert [(test["score"], test["max_score"]) for test in results["tests"]] == [
        (1, 1),
        (0, 2),
        (0, 4),
    ]
    assert results["tests"][1]["output"] == "That is a total."
