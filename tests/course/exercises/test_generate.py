import io
import json
import zipfile

import pytest
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from coursekit.course.exercises import generate, leaks, master
from coursekit.course.exercises.submission import parse
from coursekit.course.exercises.survival import survival
from coursekit.course.exercises.verify import verify
from coursekit.errors import InputError
from tests.course.exercises.classroom import SOLUTIONS, TOY, TOY_FILE, toy_course


@pytest.fixture
def solutions(tmp_path):
    return toy_course(tmp_path) / "solutions"


def spoil(solutions, old, new, count=1):
    source = TOY_FILE.read_text(encoding="utf-8")
    assert old in source
    (solutions / TOY_FILE.name).write_text(source.replace(old, new, count), encoding="utf-8")
    return solutions / TOY_FILE.name


def test_the_exercise_holds_the_edition_and_nothing_secret(solutions, tmp_path):
    [path] = generate.generate(solutions, tmp_path / "out", seed=5)
    submission = parse(path.read_bytes())
    everything = submission.text + submission.code + repr(submission.checks())
    assert submission.seed == submission.checks().edition == 5
    for secret in "deviations", "uniform", "b2'", 'b2"', "Add and divide", "average", "Because":
        assert secret not in everything
    assert not any(question.secret for question in submission.checks().questions)
    assert leaks.quotations([path], master.read_all(solutions)) == []


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("### BEGIN SOLUTION", "### BEGIN SOLUTON"),
        ("### BEGIN SOLUTION", "# begin solution"),
        ("### BEGIN SOLUTION", ""),
        ("### END SOLUTION", ""),
        ("### END SOLUTION", "### BEGIN SOLUTION"),
        (" SOLUTION\n", " ANSWER\n"),
        ("### BEGIN HIDDEN", "### BEGIN HIDEN"),
        (" HIDDEN", " HIDEN"),
        ("<!-- BEGIN SOLUTION -->", "<!--BEGIN SOLUTION-->"),
        ("<!-- END SOLUTION -->", ""),
        (" SOLUTION -->", " SOLUTOIN -->"),
        (" SOLUTION -->", " -->"),
        (":tags: [check]", ":tags: [chekc]"),
        (":tags: [check]", ""),
        ("question: centre", "qestion: centre"),
        ("# Mistake n:", "# Mistake m:"),
    ],
)
@pytest.mark.parametrize("count", [1, -1], ids=["once", "everywhere"])
def test_a_misspelt_or_unbalanced_marker_fails_the_build(solutions, tmp_path, old, new, count):
    spoil(solutions, old, new, count)
    with pytest.raises(InputError, match=r"01-toy\.md"):
        generate.generate(solutions, tmp_path / "out", 2027)
    assert not (tmp_path / "out").exists()


def test_an_exercise_edited_by_hand_is_not_overwritten(solutions, tmp_path):
    [path] = generate.generate(solutions, tmp_path / "out", 2027)
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))  # as Git on Windows leaves it
    generate.generate(solutions, tmp_path / "out", 5)
    edited = path.read_bytes().replace(b"A toy", b"My toy")
    path.write_bytes(edited)
    with pytest.raises(InputError, match=r"edited by hand.*solutions.01-toy\.md"):
        generate.generate(solutions, tmp_path / "out", 5)
    assert path.read_bytes() == edited


def zipped(name, content):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
    return buffer.getvalue()


LEAKS = {
    "code.py": SOLUTIONS["spread"].replace("    ", "\t"),
    "explanation.md": " ".join(TOY.problems[0].explanation.split()),
    "page.html": highlight(SOLUTIONS["spread"], PythonLexer(), HtmlFormatter()),
    "cells.ipynb": json.dumps({"source": SOLUTIONS["spread"].splitlines(True)}, indent=1),
    "hidden.md": TOY.checks(2027, hidden=True).pack(),
    "bundle.zip": zipped("course.whl", zipped("a.md", TOY.written[0].model_answer)),
}


@pytest.mark.parametrize("name", LEAKS)
def test_a_leak_is_found_in_any_wrapping(solutions, tmp_path, name):
    (tmp_path / "out").mkdir()
    content = LEAKS[name]
    (tmp_path / "out" / name).write_bytes(content.encode() if isinstance(content, str) else content)
    [found] = leaks.quotations([tmp_path / "out"], master.read_all(solutions))
    assert name in found
    assert "solutions/01-toy.md" in found


def test_the_message_of_a_hidden_check_may_appear_in_feedback(solutions, tmp_path):
    message = "It fails on a longer sample, " * 4
    spoil(solutions, "    ### END HIDDEN", f'    expect(True, "{message}")\n    ### END HIDDEN')
    (tmp_path / "feedback.html").write_text(message, encoding="utf-8")
    assert leaks.quotations([tmp_path / "feedback.html"], master.read_all(solutions)) == []


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("(len(values) - 1)", "len(values)", "spread: the solution was judged"),
        ("np.average(heights)", "np.median(heights)", "centre: alternative 1 was judged"),
        ("centre = heights.sum()\n", "centre = heights.mean()\n", "centre: the mistake total"),
        ("for values in samples", "for values in []", "the nonsense"),
    ],
)
def test_the_test_of_the_graders_notices_a_faulty_one(solutions, old, new, fault):
    assert verify(TOY, 2027, ids=2)[0] == []
    faults, _ = verify(master.read(spoil(solutions, old, new)), 2027, ids=2)
    assert any(fault in line for line in faults)


def test_mutation_finds_a_check_that_is_too_lax(solutions):
    assert not any(fates.survived for fates in survival(TOY, 2027).values())
    lax = master.read(spoil(solutions, "values.std()}", "values.std()}, rtol=0.4"))
    assert {"30% too large", "1 -> 0"} <= set(survival(lax, 2027)["spread"].survived)


def test_a_line_of_a_rubric_keeps_its_name_and_students_do_not_see_it(solutions):
    [written] = master.read(spoil(solutions, "Says why.", "Gives the cause.")).written
    assert [(line.name, line.points) for line in written.rubric] == [("why", 1), ("well", 2)]
    assert written.rubric[0].advice == "Think of another sample."
    assert "Advice" not in written.model_answer
    assert "- 1 point: Gives the cause." in written.prompt


def test_hidden_lines_may_reject_data_but_not_change_them(solutions, tmp_path):
    change = "size=30)}\n### BEGIN HIDDEN\ndata['heights'] += 1\n### END HIDDEN"
    spoil(solutions, "size=30)}", change)
    with pytest.raises(InputError, match="may only reject a draw"):
        generate.generate(solutions, tmp_path / "out", 2027)
