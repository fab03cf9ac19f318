import re

import pytest

from coursekit.course.exercises import master
from coursekit.course.exercises.command import check
from coursekit.course.exercises.grade import grade_notebook
from coursekit.course.exercises.judge import Judge
from coursekit.course.exercises.process import spawned
from coursekit.course.exercises.submission import parse
from tests.course.exercises.classroom import TOY, blank, hand_in, solved, text


@pytest.fixture
def exam(tmp_path):
    (tmp_path / "exams").mkdir()
    source = TOY.source.partition('+++ {"question": "slope"')[0]
    (tmp_path / "exams" / "final.md").write_text(source, encoding="utf-8")
    [exam] = master.read_all(tmp_path)
    return exam


def test_a_paper_holds_no_check_and_says_only_what_is_answered(exam, tmp_path, capsys):
    submission = parse(text(blank("s1", exam)).encode())
    checks = submission.checks()
    assert "exercise.check" not in submission.code
    assert not checks.pool
    assert not any(q.check or q.hints or q.examples or q.right for q in checks.questions)
    for notebook, words in (blank("s1", exam), "not answered"), (solved("s1", exam), "recorded"):
        check(hand_in(tmp_path / "final.md", notebook))
        assert len(re.findall(words, capsys.readouterr().out)) == 3


def test_a_paper_is_marked_on_the_students_own_data(exam):
    checks = parse(text(blank("s1", exam)).encode()).checks()
    typed = f"centre = {Judge(checks, 's1', 2027).data()['heights'].mean()}"
    for student, status in ("s1", "right"), ("s2", "wrong"):
        submission = parse(text(solved(student, exam, centre=typed)).encode())
        verdicts, _ = grade_notebook(exam, submission, 2027, spawned, 30)
        assert [one.status for one in verdicts.values()] == ["right", status, "right"]
