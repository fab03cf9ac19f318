import json
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from coursekit.course.exercises import Exercise, personal_rng
from coursekit.course.exercises.command import check
from coursekit.course.exercises.judge import Judge, within
from coursekit.course.exercises.plain import decode, encode
from coursekit.course.exercises.pool import shipped
from coursekit.errors import InputError
from tests.course.exercises.classroom import TOY, blank, hand_in, solved

CHECKS = TOY.checks(2027, hidden=True)
SPREAD, CENTRE, PICK = CHECKS.questions
PACKED = shipped(TOY, 2027).pack()


def verdict(question, code):
    exec(code, namespace := {"__name__": "__main__"})
    return Judge(CHECKS, "s1", 2027).verdict(question, within(namespace))


def through_json(value):
    return decode(json.loads(json.dumps(encode(value))))


def test_data_depend_on_the_id_and_the_edition_but_not_on_how_the_id_is_typed():
    assert len({personal_rng(typed, 1).random() for typed in ("ab12", " AB 12", "ａｂ１２")}) == 1
    assert personal_rng("0042", 1).random() == personal_rng(42, 1).random()
    assert len({personal_rng(*pair).random() for pair in [("a", 1), ("b", 1), ("a", 2)]}) == 3


def test_tables_and_containers_survive_the_journey():
    frame = pd.DataFrame({"x": [1.5, np.nan], "g": ["a", "b"], 3: [True, False]}, index=[7, 7])
    pd.testing.assert_frame_equal(through_json(frame), frame)
    pd.testing.assert_series_equal(through_json(frame["x"]), frame["x"], check_names=False)
    assert through_json(np.eye(2, dtype=int)).dtype.kind == "i"
    assert through_json({(1, 2): {np.int8(3)}, "f": Fraction(1, 2)}) == {(1, 2): [3], "f": 0.5}
    assert through_json(range(n) for n in (1, 2)) == [[0], [0, 1]]


@pytest.mark.parametrize("choice", ["'b2'", "'B, 2'", "('b', 2)", "'2 and b.'"])
def test_a_choice_may_be_typed_in_any_way(choice):
    assert verdict(PICK, f"pick = {choice}").status == "right"


@pytest.mark.parametrize("choice", ["'b'", "'ab12'", "'b22'"])
def test_half_a_choice_or_a_hedge_is_wrong(choice):
    assert verdict(PICK, f"pick = {choice}").status == "wrong"


def test_an_object_that_equals_everything_is_not_an_answer():
    code = "class Any:\n    __eq__ = lambda *_: True\ncentre = Any()"
    assert "Give numbers" in verdict(CENTRE, code).message


def test_a_function_that_forgets_to_return_is_told_so():
    assert "returns nothing" in verdict(SPREAD, "def spread(values): pass").message


@pytest.mark.parametrize(
    "call",
    [
        "alias('y ~ x')",
        "pd.Series(['y ~ x']).map(alias)",
        "with ThreadPoolExecutor() as pool: pool.submit(alias, 'y ~ x')",
        "with suppress(BaseException): alias('y ~ x')",
    ],
)
def test_the_library_earns_nothing_under_any_name_unless_it_is_allowed(call):
    code = f"""
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
import pandas as pd
from coursekit import OLS as alias
def spread(values):
    {call}
    return values.std(ddof=1)"""
    assert "calling coursekit's `OLS` earns nothing" in verdict(SPREAD, code).message
    assert verdict(replace(SPREAD, allow=["OLS"]), code).status == "right"


def test_the_check_in_a_notebook_names_the_mistake_and_not_the_answer(capsys):
    exercise = Exercise("s1", 2027, PACKED)
    cell = """
exercise.check("centre")
centre = exercise.data["heights"].sum()
exercise.check("centre")
centre /= 30
exercise.check("centre")"""
    exec(cell, {"exercise": exercise})
    assert capsys.readouterr().out.splitlines() == [
        "· centre: not answered yet",
        "✗ centre: That is a total.",
        "✓ centre: right",
    ]


def test_a_check_notices_data_that_were_made_for_another_id(capsys):
    exercise = Exercise("", 2027, PACKED)
    exec("exercise.check('centre')", {"exercise": exercise, "STUDENT_ID": "s1"})
    assert "Your ID has changed" in capsys.readouterr().out


def test_the_command_needs_nothing_but_the_notebook(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    notebook = solved("s1", centre="centre = heights.sum()", pick="pick = undefined")
    assert check(hand_in(tmp_path / "mine.md", notebook)) == 0
    printed = capsys.readouterr().out
    for words in "1/1  ✓ spread", "That is a total.", "NameError", "1 of 7":
        assert words in printed


def test_the_command_explains_a_file_that_it_cannot_check(tmp_path):
    notebook = blank("s1")
    del notebook.cells[3]
    with pytest.raises(InputError, match="has lost the folded cell"):
        check(hand_in(tmp_path / "mine.md", notebook))
    with pytest.raises(InputError, match="There is no file"):
        check(tmp_path / "absent.md")


def test_a_function_that_returns_what_an_in_place_method_gives_is_told_so():
    assert "in place" in verdict(SPREAD, "def spread(values): return values.sort()").message
