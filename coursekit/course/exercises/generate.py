"""Making the students' exercises from the masters. Generation goes one way."""

import copy
import re
from dataclasses import replace
from pathlib import Path

import jupytext
import numpy as np
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from coursekit.course.cells import KERNEL, tags
from coursekit.course.chapters import chapter_number
from coursekit.course.edition import with_seed
from coursekit.course.exercises.checks import PACKED, Checks
from coursekit.course.exercises.handout import OF_A_CHAPTER, given_files
from coursekit.course.exercises.master import Master, read_all
from coursekit.course.exercises.pool import shipped
from coursekit.course.fingerprints import fingerprint
from coursekit.course.ledger import Ledger
from coursekit.errors import InputError

RECORD = ".coursekit-exercises.json"
METADATA = {
    "jupytext": {"text_representation": {"extension": ".md", "format_name": "myst"}},
    "kernelspec": KERNEL,
}
LOADER = '''\
# Makes your data and loads the checks. Run this cell, and leave it as it is.
from coursekit.course.exercises import Exercise

exercise = Exercise(STUDENT_ID, SEED, """
{packed}
""")  # fmt: skip
data = exercise.data'''
CHAPTER = "This exercise goes with [chapter {number}](../chapters/{name}.md)."
FUNCTIONS = """\
- **Functions** may use NumPy, pandas and SciPy. Unless the question says otherwise, calling
  `coursekit`, scikit-learn, statsmodels or SciPy's resampling earns nothing. A function that is
  given `rng` must draw from it. Marking tries each function on inputs that you have not seen."""
HOMEWORK = f"""\
Type your student ID between the quotes below. Then replace each `...` with your answer, and run the
check that follows it.

{FUNCTIONS}
- **Your own data** may be analysed with any tool. Marking runs your code on another data set like
  yours, so have the code compute each result, row or name. The check warns of one that is typed.
- **Choices** are marked when you hand in, and your last answer counts.
- **For more help**, `exercise.practise()` gives you fresh data. After a try,
  `exercise.explain("name")` shows the worked solution, if you have a clone of the course or your
  instructor has released it."""
EXAM = f"""\
Type your student ID between the quotes below, and take care over it: it makes your own data. Then
replace each `...` with your answer. Nothing in this paper says whether an answer is right.

{FUNCTIONS}
- **Your own data** may be analysed with any tool.
- **Choices** are marked on your last answer."""
PROJECT = "Type your student ID between the quotes below. Add as many cells as you need."
HAND_IN = """\
## Hand in

Save, choose **Run > Restart Kernel and Run All Cells**, and read the summary below. Save again,
and hand in this one file where your instructor asks. To get a copy, choose **File > Download**."""
IN_TERMINAL = """
In JupyterLab's terminal (**File > New > Terminal**), `coursekit check exercises/{name}.md`
runs the saved file afresh and prints the same summary."""
NEXT = "**Next:** go back to [chapter {number}](../chapters/{name}.md), whose last lines lead on."


def generate(solutions: Path, out: Path, seed: int) -> list[Path]:
    """Write every exercise, but no exam, into `out`. If one cannot be written, none is."""
    masters = [one for one in read_all(solutions) if not one.is_exam]
    written = write(masters, out, seed)
    ledger = Ledger(out, RECORD)
    tables = {name for name in ledger.files if not name.endswith(".md")}
    ledger.withdraw(name for name in tables if out / name not in written)
    return written


def write(masters: list[Master], out: Path, seed: int) -> list[Path]:
    """Bring these exercises in `out` up to date, unless that would undo an edit."""
    files, ledger = handed_out(masters, seed), Ledger(out, RECORD)
    for name, content in files.items():
        if name.endswith(".md") and ledger.is_untouched(name):
            old = (out / name).read_text(encoding="utf-8-sig")
            files[name] = old.encode() if is_same(old, content.decode()) else content
    if edited := ledger.in_the_way(files):
        raise InputError(
            f"{out / edited[0]} was edited by hand, so it was not overwritten. Make the change in "
            f"{masters[0].folder / edited[0]}, then delete the edited file."
        )
    ledger.replace(files)
    return [out / name for name in files]


def handed_out(masters: list[Master], seed: int) -> dict[str, bytes]:
    """What goes into a student's exercises folder for these masters, by name."""
    files = {f"{master.name}.md": render(master, seed).encode() for master in masters}
    for master in masters:
        given = given_files(master).items()
        files |= {name: content for name, content in given if not name.startswith(OF_A_CHAPTER)}
    return files


def notebook(master: Master, seed: int) -> NotebookNode:
    """The student's notebook."""
    cells = copy.deepcopy(master.cells)
    number = chapter_number(master.name)
    names = {"name": master.name, "number": number}
    rules = EXAM if master.is_exam else HOMEWORK if master.problems else PROJECT
    first = next(place for place, cell in enumerate(cells) if cell.cell_type == "code")
    rules = f"{CHAPTER.format(**names)}\n{rules}" if number else rules
    cells.insert(first, new_markdown_cell(rules))
    in_terminal = "" if master.is_exam else IN_TERMINAL.format(**names)
    cells += [new_markdown_cell(HAND_IN + in_terminal), new_code_cell("exercise.summary()")]
    cells += [new_markdown_cell(NEXT.format(**names))] if number else []
    checks = replace(shipped(master, seed), given=[cell_mark(cell.source) for cell in cells])
    loader = new_code_cell(LOADER.format(packed=checks.pack()))
    loader.metadata.update(jupyter={"source_hidden": True}, tags=["remove-cell"])
    cells = [loader if "checks" in tags(cell) else cell for cell in cells]
    return with_seed(new_notebook(cells=cells, metadata=METADATA), seed)


def cell_mark(source: str) -> str:
    """A short hash of a cell, by which a later version of the exercise recognises it as ours."""
    return fingerprint(*source.split())[:8]


def as_text(notebook: NotebookNode) -> str:
    """A notebook as MyST Markdown that does not depend on the release of Jupytext."""
    text = re.sub(
        r"(?m)^    (format|jupytext)_version: .*\n", "", jupytext.writes(notebook, "md:myst")
    )
    return text.replace("```{code-cell}\n", "```{code-cell} ipython3\n")


def render(master: Master, seed: int) -> str:
    """The student's file."""
    text = as_text(notebook(master, seed)).removeprefix("---\n")
    return f"---\n# Generated from solutions/{master.name}.md\n{text}"


def is_same(one: str, other: str) -> bool:
    """Whether two generated files differ only in the last digits of their keys, as machines do."""
    number = r"-?\d+\.\d+(?:e-?\d+)?"
    texts, values = [], []
    for text in one, other:
        packed = PACKED.search(text)
        checks = repr(Checks.unpack(packed[1])) if packed else ""
        texts.append(PACKED.sub("", text) + re.sub(number, "", checks))
        values.append([float(found) for found in re.findall(number, checks)])
    return texts[0] == texts[1] and np.allclose(values[0], values[1], rtol=1e-6, atol=1e-12)
