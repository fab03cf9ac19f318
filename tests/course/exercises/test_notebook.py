"""What a student sees in the notebook. The cells run in IPython, as they would in a kernel."""

import shutil

import jupytext
import pytest
from IPython.core.interactiveshell import InteractiveShell
from nbformat.v4 import new_code_cell, new_markdown_cell
from traitlets.config import Config

from coursekit.course.exercises import generate, master, released, updates
from coursekit.course.exercises.carry import carry
from coursekit.course.exercises.command import check
from coursekit.course.exercises.fences import mend_on_save
from coursekit.course.exercises.submission import parse
from tests.course.exercises.classroom import TOY, TOY_FILE, blank, hand_in, solved, text


@pytest.fixture
def course(tmp_path, monkeypatch):
    """An installed course with nothing in it yet, and a student's folder to work in."""
    for module in released, updates:
        monkeypatch.setattr(module, "material", lambda: tmp_path)
    for name in "solutions", "exercises", "mine":
        (tmp_path / name).mkdir()
    monkeypatch.chdir(tmp_path / "mine")
    return tmp_path


@pytest.fixture
def run(course, capsys, monkeypatch):
    """Runs a notebook or a cell, and returns what it printed with its lines joined."""
    monkeypatch.setattr("IPython.display.display", lambda shown: print(shown.data))
    monkeypatch.setitem(__import__("sys").modules, "__main__", __import__("__main__"))
    shell = InteractiveShell(config=Config({"HistoryManager": {"enabled": False}}))

    def run(given):
        for cell in [new_code_cell(given)] if isinstance(given, str) else given.cells:
            if cell.cell_type == "code":
                shell.run_cell(cell.source, store_history=True).raise_error()
        return " ".join(capsys.readouterr().out.split())

    return run


def revised(course, *pairs):
    source = TOY.source
    for old, new in pairs:
        assert old in source
        source = source.replace(old, new)
    (path := course / "01-toy.md").write_text(source, encoding="utf-8")
    return generate.render(master.read(path), 2027)


def test_a_choice_is_only_recorded_until_the_solutions_are_there(run, course):
    printed = run(solved("s1"))
    assert "? pick: b2 is recorded" in printed
    assert "3 of 7 auto-graded points. Up to 4 more" in printed
    assert "not released" in run('exercise.explain("pick")')
    assert "not a whole answer" in run('pick = "b"; exercise.check("pick")')
    shutil.copy(TOY_FILE, course / "solutions")
    assert "7 of 7" in run(solved("s1"))


def test_a_typed_number_is_caught_in_the_notebook_and_by_the_command(run, course, capsys):
    run(solved("s1"))
    typed = f"centre = {run('print(centre)')}"
    assert "fails on another data set" in run(f'{typed}\nexercise.check("centre")')
    check(hand_in(course / "mine" / "01-toy.md", solved("s1", centre=typed)))
    assert "0/2  ✗ centre: This is right for your data" in capsys.readouterr().out


def test_code_spread_over_cells_and_earlier_attempts_is_not_taken_for_a_typed_number(run):
    cells = [
        "centre = 3",
        "def average(values):\n    return total(values) / len(values)",
        "def total(values):\n    return sum(values)",
        "kept = []",
        "for height in heights:\n    print(height)\n    kept.append(height)",
        "centre = average(kept)",
    ]
    assert "✓ centre" in run(solved("s1", centre=cells))


def test_a_wrong_value_comes_with_a_case_that_the_student_can_open(run):
    run(solved("s1"))
    printed = run('centre = heights.max()\nexercise.check("centre")')
    run('exercise.practise()\nheights = data["heights"]')
    right, theirs = run('print(f"{heights.mean():.6g} {heights.max():.6g}")').split()
    assert f"should be: {right} Your code gives: {theirs}" in printed
    assert "✓" in run('centre = heights.mean()\nexercise.check("centre")')


def test_solutions_open_after_a_try(run, course):
    shutil.copy(TOY_FILE, course / "solutions")
    hand_in(course / "mine" / "01-toy.md", notebook := blank("s1"))
    run(notebook)
    for name in TOY.names:
        assert "Have a try first" in run(f'exercise.explain("{name}")')
    hand_in(course / "mine" / "01-toy.md", solved("s1", essay="No idea."))
    run("spread = np.std; pick = 'a1'")
    assert "deviations = values" in run('exercise.explain("spread")')
    assert "It is the second" in run('exercise.explain("pick")')
    assert "Because a sample" in run('exercise.explain("why")')


def test_the_quiz_explains_each_option(run):
    assert "Put one of the letters a, b" in run(blank("s1"))
    assert "✗ The line is level" in run('exercise.quiz("slope", "a")')
    assert "✓ Right. It neither" in run('exercise.quiz("slope", "B")')
    assert "plot" in TOY.quiz[0].figure


def test_the_summary_notices_a_changed_seed_and_an_empty_answer(run, course):
    hand_in(course / "mine" / "01-toy.md", notebook := solved("s1"))
    notebook.cells[2].source = notebook.cells[2].source.replace("2027", "1")
    printed = run(notebook)
    assert "SEED was changed. Put back SEED = 2027" in printed
    assert "still empty" in printed
    hand_in(course / "mine" / "01-toy.md", notebook := solved("s1", essay="## 1. Because"))
    printed = run(notebook)
    assert "SEED was" not in printed
    assert "still empty" not in printed


@pytest.mark.parametrize("opener", ["```", "```python", "~~~~", "<!-- note"])
def test_what_is_left_open_in_a_written_answer_swallows_nothing(opener):
    notebook = solved("s1", essay=f"Because:\n\n{opener}\nx = 1")
    model = {"type": "file", "content": text(notebook, ".md")}
    submission = parse(model["content"].encode())
    assert submission.cells == parse(text(notebook).encode()).cells
    assert "x = 1" in submission.written(TOY.written[0])
    assert "Quiz" not in submission.written(TOY.written[0])
    mend_on_save(model=model, path="01-toy.md")
    assert len(jupytext.reads(model["content"], "md:myst").cells) == len(notebook.cells)


def test_an_old_file_says_so_and_its_work_is_carried_into_the_new_one(run, course):
    old = solved("s1", essay="My reasons.", centre=["n = 30", "centre = heights.sum() / n"])
    old.cells[2].source += "\nimport math"
    old.cells.insert(6, new_markdown_cell("A note of mine."))
    (course / "exercises" / "01-toy.md").write_text(revised(course), encoding="utf-8")
    assert "out of date" not in run(old)
    new = revised(
        course,
        ("## 2. Centre", "## 7. Centre\n\nNow with a prompt."),
        ("## 3. Pick", "## 8. Pick"),
        ("## 4. Why", "## 9. Why so"),
        ('heights = data["heights"]', 'heights = data["heights"].copy()'),
    )
    (course / "exercises" / "01-toy.md").write_text(new, encoding="utf-8")
    assert "out of date" in run(old)
    carried = carry(text(old, ".md").encode(), new)
    found = updates.changes(parse(text(old).encode()).checks(), parse(new.encode()).checks())
    assert found == ["“7. Centre” has changed.", "“9. Why so” has changed."]
    submission = parse(carried.encode())
    assert submission.written(master.read(course / "01-toy.md").written[0]) == "My reasons."
    for kept in "import math", "A note of mine.", "Now with a prompt.":
        assert kept in carried
    assert carried.count('data["heights"]') == 1
    assert "# your answer" not in carried
    printed = run(jupytext.reads(carried, "md:myst"))
    assert "3 of 7" in printed
    assert "out of date" not in printed
    assert carry(carried.encode(), new) == carried
