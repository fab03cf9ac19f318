"""The exercises that release 0.1.0 handed out. version-1.zip holds them as they were."""

import re
import zipfile
from dataclasses import replace
from pathlib import Path

import jupytext
import pytest

from coursekit.course.exercises import master
from coursekit.course.exercises.carry import carry
from coursekit.course.exercises.checks import PACKED
from coursekit.course.exercises.command import check
from coursekit.course.exercises.grade import grade_notebook
from coursekit.course.exercises.judge import Judge, within
from coursekit.course.exercises.plain import checksum
from coursekit.course.exercises.pool import rehearsing
from coursekit.course.exercises.process import spawned
from coursekit.course.exercises.submission import LATER_WORDING, parse
from coursekit.course.exercises.verify import Student

ROOT = Path(__file__).parents[3]
HANDED_OUT = zipfile.Path(Path(__file__).with_name("version-1.zip"))
NAMES = sorted(path.name for path in HANDED_OUT.iterdir())


def worked(name, **answers):
    """The master, and the old notebook with today's solutions in it."""
    current = master.read(ROOT / "solutions" / name)
    text = (HANDED_OUT / name).read_text(encoding="utf-8")
    for problem in current.problems:
        text = text.replace(
            f"\n{problem.stub}\n", f"\n{answers.get(problem.name, problem.solution)}\n"
        )
    text = text.replace('STUDENT_ID = ""', 'STUDENT_ID = "s7"')
    return current, text.replace("*Write here.*", "My reasons.")


@pytest.mark.parametrize("name", NAMES)
def test_the_old_checks_run_and_the_grader_agrees_with_them_on_the_same_data(name):
    current, text = worked(name)
    old = parse(text.encode()).checks()
    with rehearsing(current):
        grader = Student(current, current.checks(2027, hidden=True, version=1), "s7")
        judge = Judge(old, "s7", 2027)
        for key, values in judge.data().items():
            assert checksum(grader.judge.data()[key]) == checksum(values)
        problems = {problem.name: problem for problem in current.problems}
        for question in old.questions:
            problem = problems[question.name]
            ask = within(grader.attempt(problem, problem.solution))
            assert judge.verdict(question, ask).status == "right"
            assert grader.verdict(problem, problem.solution).status == "right"


@pytest.mark.parametrize("name", NAMES)
def test_every_answer_is_carried_and_none_of_our_old_cells(name):
    _, text = worked(name)
    new = (ROOT / "exercises" / name).read_text(encoding="utf-8")
    carried = carry(text.encode(), new)
    cells, blank = (jupytext.reads(one, "md:myst").cells for one in (carried, new))
    assert len(cells) == len(blank)
    assert carried.count("### BEGIN") == text.count("### BEGIN")
    assert carried.count("My reasons.") == text.count("My reasons.")
    assert parse(carried.encode()).student_id == "s7"


def test_what_was_allowed_then_is_checked_and_graded_in_full(tmp_path, capsys):
    current, text = worked("07-bootstrap.md")
    waits = Judge(parse(text.encode()).checks(), "s7", 2027).data()["waits"]
    centre = waits.prod() ** (1 / 40)
    typed = f"typical_wait = {centre}, {centre} * np.log({waits.tolist()}).std() / 40**0.5"
    unseeded = "def resample(values, rng):\n    return np.random.choice(values, len(values))"
    _, text = worked("07-bootstrap.md", typical_wait=typed, resample=unseeded)
    (path := tmp_path / "07-bootstrap.md").write_text(text, encoding="utf-8")
    check(path)
    printed = capsys.readouterr().out
    assert "15 of 15" in printed
    assert re.search(r"out\s+of\s+date", printed)
    submission = parse(text.encode())
    verdicts, failures = grade_notebook(current, submission, 2027, spawned, 30)
    assert {verdicts[one.name].status for one in submission.checks().questions} == {"right"}
    assert failures == []
    assert submission.written(current.written[0]) == "My reasons."


@pytest.mark.parametrize("name", NAMES)
def test_only_checks_of_the_old_shape_get_the_old_rules(name):
    assert parse((HANDED_OUT / name).read_bytes()).version == 1
    text = (ROOT / "exercises" / name).read_text(encoding="utf-8")
    pasted = PACKED.search((HANDED_OUT / name).read_text(encoding="utf-8"))[1]
    assert parse(text.replace(PACKED.search(text)[1], pasted).encode()).version == 2
    text = LATER_WORDING.sub("", text)
    checks = parse(text.encode()).checks()
    for claim in 1, 0:
        edited = text.replace(PACKED.search(text)[1], replace(checks, format=claim).pack())
        submission = parse(edited.encode())
        assert (submission.checks().format, submission.version) == (claim, 2)
