"""Making the students' exercises from the masters. Generation goes one way."""

import re
from pathlib import Path

import jupytext
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from coursekit.course.edition import with_seed
from coursekit.course.exercises.master import Master, read_all
from coursekit.course.exercises.seeds import fingerprint
from coursekit.errors import InputError

STAMP = re.compile(r"\A---\n# Generated from .* (\w+)\n")
METADATA = {
    "jupytext": {"text_representation": {"extension": ".md", "format_name": "myst"}},
    "kernelspec": {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"},
}
LOADER = '''\
# Makes your data and loads the checks. Run this cell, and leave it as it is.
from coursekit.course.exercises import Exercise

exercise = Exercise(STUDENT_ID, SEED, """
{packed}
""")  # fmt: skip
data = exercise.data'''
HAND_IN = """\
## Hand in

Choose **Run > Restart Kernel and Run All Cells**, read the summary below, save, and hand in this
file. Marking runs your code afresh, and tries your functions on inputs that you have not seen.
In JupyterLab's terminal (**File > New > Terminal**), `coursekit check exercises/{name}.md`
prints the same summary."""


def generate(solutions: Path, out: Path, seed: int) -> list[Path]:
    """Write every master's exercise into `out`. If one cannot be written, none is."""
    return write(read_all(solutions), solutions, out, seed)


def write(masters: list[Master], solutions: Path, out: Path, seed: int) -> list[Path]:
    texts = {out / f"{master.name}.md": render(master, seed) for master in masters}
    for path in texts:
        if path.exists() and is_edited(path.read_text(encoding="utf-8-sig", errors="replace")):
            raise InputError(
                f"{path} was edited by hand, so it was not overwritten. Make the change in its "
                f"master, {solutions / path.name}, then delete the edited file."
            )
    out.mkdir(parents=True, exist_ok=True)
    for path, text in texts.items():
        path.write_text(text, encoding="utf-8", newline="\n")
    return list(texts)


def notebook(master: Master, seed: int) -> NotebookNode:
    """The student's notebook."""
    loader = new_code_cell(LOADER.format(packed=master.checks(seed, hidden=False).pack()))
    loader.metadata.update(jupyter={"source_hidden": True}, tags=["remove-cell"])
    cells = [loader if "checks" in cell.metadata.get("tags", []) else cell for cell in master.cells]
    cells.append(new_markdown_cell(HAND_IN.format(name=master.name)))
    cells.append(new_code_cell("exercise.summary()"))
    return with_seed(new_notebook(cells=cells, metadata=METADATA), seed)


def render(master: Master, seed: int) -> str:
    """The student's file. Its second line holds a digest of the rest, which shows up any edit."""
    text = jupytext.writes(notebook(master, seed), "md:myst").removeprefix("---\n")
    text = re.sub(r"(?m)^    (format|jupytext)_version: .*\n", "", text)
    text = text.replace("```{code-cell}\n", "```{code-cell} ipython3\n")
    return f"---\n# Generated from solutions/{master.name}.md {fingerprint(text)[:16]}\n{text}"


def is_edited(text: str) -> bool:
    stamp = STAMP.match(text)
    return not stamp or stamp[1] != fingerprint(text[stamp.end() :])[:16]
