"""A chapter's exercise as a page of the site: its questions to read, and its quiz to try."""

from pathlib import Path

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from coursekit.course.book.markup import inline_html
from coursekit.course.cells import tags
from coursekit.course.exercises.master import Master, read
from coursekit.course.exercises.quiz import Quiz

INVITATION = """\
```{{note}}
To answer these questions on your own data, with a hint for each slip, open `exercises/{name}.md`
in JupyterLab. They practise [this chapter](../chapters/{name}.md).
```"""


def exercise_notebooks(root: Path, chapters: tuple[str, ...]) -> dict[Path, NotebookNode]:
    """A notebook for each of these chapters' exercises, by its master's path."""
    masters = [root / "solutions" / f"{name}.md" for name in chapters]
    return {path: _notebook(read(path)) for path in masters if path.is_file()}


def _notebook(master: Master) -> NotebookNode:
    """Only the quiz's figures are run. The rest needs a student's answers, so it is just shown."""
    cells = []
    for cell in master.cells:
        if cell.cell_type == "markdown":
            text, quiz, _ = cell.source.partition("## Quiz")
            cells.append(new_markdown_cell(text))
            if quiz:
                break
        elif "checks" in tags(cell):
            cells.append(new_markdown_cell(INVITATION.format(name=master.name)))
        elif not cell.source.startswith("exercise.check(") and "STUDENT_ID" not in cell.source:
            cells.append(new_markdown_cell(f"````python\n{cell.source}\n````"))
    if master.quiz:
        cells.append(new_markdown_cell("## Quiz\n\nChoose an answer to see whether it is right."))
    if any(question.figure for question in master.quiz):
        style = "from coursekit.course.notebook import use_style\nuse_style()"
        cells.append(
            new_code_cell(f"{master.preamble}\n{style}", metadata={"tags": ["remove-cell"]})
        )
    cells += [cell for question in master.quiz for cell in _quiz_cells(question)]
    return new_notebook(cells=cells, metadata={"source_map": [1] * len(cells)})


def _quiz_cells(question: Quiz) -> list[NotebookNode]:
    drawing = {"alt": question.alt, "tags": ["remove-input"]}
    options = "".join(
        f'<details class="option {"right" if letter == question.right else "wrong"}">'
        f"<summary>{letter}. {inline_html(option)}</summary>"
        f"<p>{inline_html(question.reply(letter))}</p></details>"
        for letter, option in question.options.items()
    )
    return [
        new_markdown_cell(f"### {question.title}\n\n{question.prompt}"),
        *([new_code_cell(question.figure, metadata=drawing)] if question.figure else []),
        new_markdown_cell(options),
    ]
