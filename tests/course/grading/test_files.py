"""An instructor's own table beside a master, in the grader."""

import pytest

from coursekit.errors import InputError
from tests.course.exercises.classroom import hand_in, solved, with_table, write_heights
from tests.course.grading.office import alerts, run

HIDDEN = "    ### END HIDDEN"
# Right only if the held-back file is out of reach, and the given one starts with 170.
PRYING = """
import os
assert not os.path.exists("unseen.csv")
centre = heights.mean() + int(open("{}").read().split()[1]) - 170"""


@pytest.mark.parametrize("table", ["heights.csv", "tables/heights.csv", "../chapters/heights.csv"])
def test_students_code_gets_the_given_table_and_a_change_regrades(office, table):
    write_heights(unseen := office / "solutions/unseen.csv")
    reading = f'    samples.append(pd.read_csv("unseen.csv")["cm"].to_numpy())\n{HIDDEN}'
    master = with_table(office, (HIDDEN, reading), table=table)
    hand_in(office / "class/a.md", solved("s1", master))
    hand_in(office / "class/b.md", solved("s2", master, centre=PRYING.format(table)))
    assert run("class") == {"s1": "7", "s2": "7"}
    write_heights(office / "solutions" / table, first=171)
    assert run() == {"s1": "7", "s2": "5"}
    unseen.unlink()
    with pytest.raises(InputError, match=r"unseen\.csv, which is not in"):
        run()


def test_a_number_typed_in_before_the_table_changed_is_pointed_out(office):
    drawn = 'personal_rng(STUDENT_ID, SEED).choice(pd.read_csv("heights.csv")["cm"], 30)'
    master = with_table(office, (drawn, 'pd.read_csv("heights.csv")["cm"].to_numpy()'))
    typed = f"centre = {(170 + sum(range(150, 200))) / 51}"
    hand_in(office / "class/a.md", solved("s1", master, centre=typed))
    assert (run("class"), alerts("s1")) == ({"s1": "7"}, "")
    write_heights(office / "solutions/heights.csv", first=171)
    assert run() == {"s1": "5"}
    assert "data have changed since their copy" in alerts("s1")


def test_a_fault_of_the_check_is_not_taken_for_the_students(office):
    master = with_table(office, (HIDDEN, f"    import not_installed\n{HIDDEN}"))
    hand_in(office / "class/a.md", solved("s1", master))
    with pytest.raises(InputError, match="The check of `spread` raised ModuleNotFoundError"):
        run("class")
