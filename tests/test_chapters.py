"""What holds for every chapter: it leads somewhere, and any of its cells can be rerun.

Here that is checked by reading the code. `pytest --rerun` checks it by trying.
"""

import ast
import re
import shutil
import subprocess
import sys
from pathlib import Path

import jupytext
import pytest

from coursekit.course.workspace.copies import student_copy

ROOT = Path(__file__).parents[1]
CHAPTERS = sorted(ROOT.glob("chapters/*.md"))

# Like a loop's variable, these may be bound in many cells, if each cell keeps its own to itself.
SCRATCH = {"_", "fig", "ax", "axes", "left", "right", "rng"}
MUTATORS = {"add", "append", "clear", "extend", "insert", "pop", "remove", "sort", "update"}
FUNCTIONS = (ast.FunctionDef, ast.Lambda)
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


def root_name(node):
    """The `table` of `table.loc[0].x`."""
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return getattr(node, "id", None)


def stored_in(*nodes):
    names = (each for node in nodes for each in ast.walk(node) if isinstance(each, ast.Name))
    return {name.id for name in names if isinstance(name.ctx, ast.Store)}


class Names:
    """What one cell does with the notebook's global names."""

    def __init__(self, source):
        self.bound, self.looped, self.imported, self.generators = set(), set(), set(), set()
        self.changed = set()
        self.borrowed = set()  # Read before this cell binds them, or whenever a function is called.
        self.visit(ast.parse(source), local=set(), is_deferred=False)

    def visit(self, node, local, is_deferred):
        children = list(ast.iter_child_nodes(node))
        if isinstance(node, FUNCTIONS):
            self.bound |= {node.name} if hasattr(node, "name") and not is_deferred else set()
            self.visit(node.args, local, is_deferred)
            children.remove(node.args)
            arguments = {each.arg for each in ast.walk(node.args) if isinstance(each, ast.arg)}
            local, is_deferred = local | arguments | stored_in(node), True
        elif isinstance(node, COMPREHENSIONS):
            local = local | stored_in(*(each.target for each in node.generators))
        elif isinstance(node, ast.Assign):
            children = [node.value, *node.targets]
        self.note(node, local, is_deferred)
        for child in children:
            self.visit(child, local, is_deferred)

    def note(self, node, local, is_deferred):
        match node:
            case ast.Name(id=name, ctx=ast.Load()) if name not in local:
                if is_deferred or name not in self.bound:
                    self.borrowed.add(name)
            case ast.Name(id=name) if name not in local:
                self.bound.add(name)
            case ast.ClassDef(name=name) if not is_deferred:
                self.bound.add(name)
            case ast.alias(name=name, asname=alias) if not is_deferred:
                self.imported.add(alias or name)
            case ast.For(target=target) if not is_deferred:
                self.looped |= stored_in(target)
            case ast.Assign(value=ast.Call(func=ast.Attribute(attr="default_rng"))):
                self.generators |= stored_in(node) - local
            case (
                ast.Attribute(ctx=ast.Store() | ast.Del())
                | ast.Subscript(ctx=ast.Store() | ast.Del())
            ):
                self.changed |= {root_name(node)} - local
            case ast.Call(func=ast.Attribute(attr=method), keywords=keywords):
                if method in MUTATORS or any(each.arg == "inplace" for each in keywords):
                    self.changed |= {root_name(node.func)} - local


def faults(sources):
    """Every way in which running one of these cells again could change what a cell shows."""
    cells = [Names(source) for source in sources]
    borrowed = set().union(*(cell.borrowed for cell in cells))
    modules = set().union(*(cell.imported for cell in cells))
    found = set()
    for number, cell in enumerate(cells):
        for name in cell.bound:
            binders = [i for i, other in enumerate(cells) if name in other.bound | other.imported]
            is_scratch = all(name in SCRATCH | cells[i].looped for i in binders)
            if len(binders) > 1 and (name in borrowed or not is_scratch):
                found.add(f"`{name}` is bound in cells {binders}")
        for name in cell.changed - cell.bound - modules - {None}:
            found.add(f"cell {number} changes `{name}`, which another cell made")
        for name in cell.generators & borrowed:
            found.add(f"the generator `{name}` is used by another cell or by a function")
    return sorted(found)


@pytest.mark.parametrize("path", CHAPTERS, ids=lambda path: path.stem)
def test_no_cell_depends_on_which_cell_ran_last(path):
    cells = jupytext.read(path).cells
    found = faults([cell.source for cell in cells if cell.cell_type == "code"])
    assert not found, "\n".join(found)


@pytest.mark.parametrize("path", CHAPTERS, ids=lambda path: path.stem)
def test_a_chapter_links_to_its_exercise_the_glossary_and_the_guide(path):
    text = student_copy(path).decode()
    assert "(appendix/glossary.md#" in text and "(appendix/which-method.md" in text
    if (ROOT / "exercises" / path.name).exists():
        assert f"(../exercises/{path.name})" in text.rpartition("\n## ")[2]


@pytest.mark.parametrize("path", CHAPTERS, ids=lambda path: path.stem)
def test_the_library_has_what_a_chapter_points_to(path):
    text = path.read_text(encoding="utf-8")
    for name, file in re.findall(r"`([\w.]+)`\s+in\s+`(coursekit/[\w/]+\.py)`", text):
        source = (ROOT / file).read_text(encoding="utf-8")
        assert all(re.search(rf"(def|class) {part}\b", source) for part in name.split(".")), name


@pytest.mark.parametrize(
    ("cells", "fault"),
    [
        (["k = 5", "k = 10"], "`k` is bound in cells [0, 1]"),
        (["k = 5", "k += 1"], "`k` is bound"),
        (["k = 5", "for k in 1, 2: pass"], "`k` is bound"),
        (["def f(): pass", "def f(): pass"], "`f` is bound"),
        (["from scipy import stats", "stats = 1"], "`stats` is bound"),
        (["for k in 1, 2: pass", "print(k)", "for k in 3, 4: pass"], "`k` is bound"),
        (["for k in 1, 2: f = lambda: k", "for k in 3, 4: pass"], "`k` is bound"),
        (["ax = 1", "ax = ax + 1"], "`ax` is bound"),
        (["t = {}", "t['a'] = 1"], "cell 1 changes `t`"),
        (["t = []", "def f(): t.append(1)"], "cell 1 changes `t`"),
        (["t = table()", "t.dropna(inplace=True)"], "cell 1 changes `t`"),
        (["rng = np.random.default_rng(1)", "rng.normal()"], "the generator `rng`"),
    ],
)
def test_reading_finds_each_kind_of_fault(cells, fault):
    (found,) = faults(cells)
    assert found.startswith(fault)


def test_names_that_a_cell_keeps_to_itself_are_no_fault():
    cells = [
        "import numpy as np\nn = 5\ndef f(rng, k):\n    n = [k]\n    n.append(rng)",
        "rng = np.random.default_rng(1)\nfor k in 1, 2: f(rng, k)",
        "rng = np.random.default_rng(2)\nfor k in np.sort([n for n in (3, 4)]): f(rng, k)",
        "t = {}\nt['a'] = n",
    ]
    assert faults(cells) == []


def test_rerunning_finds_a_changed_number_and_a_changed_picture(tmp_path, myst):
    cells = {
        "import itertools, matplotlib.pyplot as plt\n%matplotlib inline": "PASSED",
        "count = itertools.count()": "PASSED",
        "print(next(count))": "FAILED",
        "next(count)": "FAILED",
        "plt.plot([0, next(count)])\nplt.show()": "FAILED",
        "plt.plot([0, 1])\nplt.show()": "PASSED",
        ":tags: [varies]\nnext(count)": "PASSED",
    }
    shutil.copy(ROOT / "conftest.py", tmp_path)
    (tmp_path / "chapters").mkdir()
    (tmp_path / "chapters" / "new.md").write_text(myst(*cells), encoding="utf-8")
    command = [sys.executable, "-m", "pytest", "-v", "-n0", "--color=no", "--rerun"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    verdicts = re.findall(r"::Rerun \d+ ([A-Z]{5,})", run.stdout)
    assert dict(zip(cells, reversed(verdicts), strict=True)) == cells
