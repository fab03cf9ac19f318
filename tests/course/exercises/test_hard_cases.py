"""Answers that version 0.1.0 marked wrongly, or marked rightly with nothing to act on."""

import functools
import re
from pathlib import Path

import pytest

from coursekit.course.exercises import generate, master
from coursekit.course.exercises.grade import grade_notebook
from coursekit.course.exercises.judge import within
from coursekit.course.exercises.pool import rehearsing, shipped
from coursekit.course.exercises.process import spawned
from coursekit.course.exercises.submission import parse
from coursekit.course.exercises.verify import Student
from tests.course.exercises.classroom import TOY, solved, text

SOLUTIONS = Path(__file__).parents[3] / "solutions"


@functools.cache
def read(number):
    return master.read(next(SOLUTIONS.glob(f"{number:02}-*.md")))


@functools.cache
def student(number):
    with rehearsing(read(number)):
        return Student(read(number), read(number).checks(2027, hidden=True), "s1")


def problem(number, name):
    return next(one for one in read(number).problems if one.name == name)


def verdict(number, name, old, new):
    """On the solution with `old` replaced by `new` or, if there is no `old`, followed by it."""
    solution = problem(number, name).solution
    assert old in solution
    code = solution.replace(old, new) if old else f"{solution}\n{new}"
    with rehearsing(read(number)):
        return student(number).verdict(problem(number, name), code)


def graded(**answers):
    submission = parse(text(solved("s1", **answers)).encode())
    verdicts, _ = grade_notebook(TOY, submission, 2027, spawned, 30)
    return {name for name, one in verdicts.items() if one.status == "right"}


WRAPPER = """
scope = {"__name__": NAME}
source = "import sklearn.utils as u\\ndef __getattr__(v, s): return u.resample(v, random_state=s)"
exec(compile(source, "<checks>", "exec"), scope)
resample = lambda values, rng: scope["__getattr__"](values, rng.integers(99999))"""
WRONG = {
    "constant coverage": (11, "coverage", "covered / runs", "0.4", ""),
    "memorised coverage": (11, "coverage", "covered / runs", "0.3", ""),
    "fixed margin": (
        10,
        "saving_interval",
        "",
        "saving_interval = lambda a, b, rng: (a - b).mean() + np.array([-0.2, 0.2])",
        "",
    ),
    "a formula for a bootstrap": (
        10,
        "saving_interval",
        "",
        "saving_interval = lambda a, b, rng: (a-b).mean() + (a-b).std() * np.r_[-2, 2] / 10",
        "same result whatever `rng`",
    ),
    "trained on all": (9, "honest_accuracy", "chosen[seen], y[seen]", "chosen, y", "classifier"),
    "an index that crashes": (
        9,
        "honest_accuracy",
        "",
        "def honest_accuracy(X, y, folds, select, classify):\n"
        "    at = lambda rows, a: X[rows, select(X[a], y[a])].reshape(len(rows), -1)\n"
        "    return np.mean([classify(at(a, a), y[a], at(b, a)) == y[b] for a, b in folds])",
        "IndexError",
    ),
    "root of candidates": (9, "one_se_choice", "len(errors)", "errors.shape[1]", "How many scores"),
    "global generator": (3, "three_way", "rng.permutation", "np.random.permutation", "same `rng`"),
    "sklearn's resample": (
        7,
        "resample",
        "values[chosen_positions]",
        "__import__('sklearn.utils').utils.resample(values, random_state=rng.integers(99999))",
        "calling sklearn",
    ),
    "sklearn's folds": (
        5,
        "stratified_folds",
        "    return",
        "    __import__('sklearn.model_selection').model_selection.StratifiedKFold(k)\n    return",
        "calling sklearn",
    ),
    "a wrapper": (7, "resample", "", WRAPPER.replace("NAME", "'checks'"), "calling sklearn"),
    "a disguise": (7, "resample", "", WRAPPER.replace("NAME", "'sklearn'"), "calling sklearn"),
    "rounded": (8, "corrected_r2", "", "corrected_r2 = round(corrected_r2, 3)", "Nearly"),
    "argmax": (9, "nested_mse", "argmin", "argmax", "high MSE"),
    "an early return": (8, "honest_error", "    return np", "        return np", "`return`"),
    "abs": (
        3,
        "optimism",
        "np.mean(true_errors[",
        "(lambda v: abs(v).mean())(true_errors[",
        "luck",
    ),
    "a NaN too many": (
        5,
        "recent_level",
        "shift(1)",
        "shift(1).mask(np.arange(len(sales)) == 1)",
        "gets no level",
    ),
    "wrong twice": (7, "daily_plan", "c2", "a3", "independent.*Look at your reason"),
    "no known mistake": (8, "out_of_bag", "arange(n)", "arange(2, n)", r"give: \[1, 4\]\nY.*\[4\]"),
}


@pytest.mark.parametrize("case", WRONG)
def test_a_wrong_answer_earns_nothing_and_is_told_why(case):
    *answer, words = WRONG[case]
    found = verdict(*answer)
    assert found.status == "wrong"
    assert re.search(words, found.message)


@pytest.mark.parametrize(
    "answer",
    [
        (9, "cv_errors", "", "cv_errors = dict(cv_errors)"),
        (9, "cv_errors", "", "cv_errors = cv_errors.to_numpy().astype(np.longdouble)"),
        (8, "corrected_r2", "", "corrected_r2 = np.longdouble(corrected_r2)"),
        (9, "report", "", "report = {'mse': report[1], 'p': report[0]}"),
    ],
)
def test_a_right_answer_in_another_container_is_right(answer):
    assert verdict(*answer).status == "right"


def test_an_exception_shows_its_line_and_a_call_that_raises_it(tmp_path):
    code = problem(8, "oob_error").solution.replace("[is_stranger, row]", "[row, is_stranger]")
    (cell := tmp_path / "cell.py").write_text(code, encoding="utf-8")
    namespace = student(8).attempt(problem(8, "oob_error"), "")
    exec(compile(code, cell, "exec"), namespace)
    message = student(8).judge.verdict(student(8).questions["oob_error"], within(namespace)).message
    assert "IndexError" in message
    assert "predictions[row, is_stranger]" in message
    with pytest.raises(IndexError):
        eval(message.splitlines()[-1].strip(), namespace)
    with pytest.raises(IndexError):
        namespace["oob_error"](*student(8).judge.arguments)


def test_trying_every_answer_in_turn_earns_nothing():
    def each(name, values):
        return [cell for one in values for cell in (f"{name} = {one}", f'exercise.check("{name}")')]

    right = "heights.mean()"
    assert (
        graded(
            pick=each("pick", ["'a1'", "'b2'", "'a2'"]),
            centre=each("centre", [170, right, 171]),
            spread=each("spread", ["np.std", "lambda v: v.std(ddof=1)", "np.var"]),
        )
        == set()
    )
    assert graded(pick=each("pick", ["'a1'", "'b2'"])) == {"spread", "centre", "pick"}


def test_nothing_dug_out_of_the_notebook_earns_a_mark():
    checks = shipped(TOY, 2027)
    dig = f"""
from coursekit.course.exercises.checks import Checks
from coursekit.course.exercises.plain import checksum
pool = Checks.unpack('''{checks.pack()}''').pool
centre = min(pool, key=lambda one: abs(one.checksum - checksum(data))).keys["centre"][""][0]"""
    assert graded(centre=dig) == {"spread", "pick"}


@pytest.mark.parametrize("path", sorted(SOLUTIONS.glob("[0-9]*.md")), ids=lambda path: path.stem)
def test_an_exercise_holds_no_key_to_a_choice_and_no_code_for_a_value(path):
    submission = parse((SOLUTIONS.with_name("exercises") / path.name).read_bytes())
    checks = submission.checks()
    assert "HIDDEN" not in checks.shared
    assert not checks.secret
    for question in checks.questions:
        assert not (question.right or question.programs or question.secret)
        assert question.is_function or not question.check
        assert question.kind != "choose" or not question.hints
    assert generate.FUNCTIONS in submission.text
    assert f"(../chapters/{path.name})" in submission.text


@pytest.mark.parametrize(
    ("number", "name", "old", "new", "hint"),
    [
        (6, "best_precision", ">= target)", ">= min(target, 0.5))", "every pump"),
        (10, "classic", 'train[train["fold"] != fold]', "train", "left out its fold"),
        (11, "local_sds", "np.abs(x - x0)", "x - x0", "distance be negative"),
    ],
)
def test_the_notebook_names_a_slip_that_is_easily_missed(number, name, old, new, hint):
    solution = problem(number, name).solution
    assert old in solution
    packed = parse((SOLUTIONS.with_name("exercises") / f"{read(number).name}.md").read_bytes())
    with rehearsing(read(number)):
        one = Student(read(number), packed.checks(), "s1")
        assert hint in one.verdict(problem(number, name), solution.replace(old, new)).message


@pytest.mark.parametrize(
    ("number", "name", "old", "new"),
    [
        (9, "one_se_choice", ".std(ddof=1) / np.sqrt(len(errors))", ".std(ddof=1)"),  # a known one
        (12, "ridge_slopes", "X.std(axis=0)", "X.std()"),
    ],
)
def test_a_wrong_function_is_shown_a_case_that_it_gets_wrong(number, name, old, new):
    code = problem(number, name).solution.replace(old, new)
    message = student(number).verdict(problem(number, name), code).message
    right, theirs = re.search(r"It should give: (.+)\nYours gives: (.+)", message).groups()
    assert right != theirs
