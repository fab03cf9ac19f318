"""An instructor's own table beside a master, in the grader."""

import pytest

from coursekit.errors import InputError
from tests.course.exercises.classroom import hand_in, solved, with_table, write_heights
from tests.course.grading.office import run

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
