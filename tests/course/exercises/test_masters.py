"""Every master in solutions/, listed or not. To try one: pytest THIS_FILE -k 07."""

import functools
from pathlib import Path

import pytest

from coursekit.course import settings
from coursekit.course.exercises import generate, leaks, master
from coursekit.course.exercises.survival import survival
from coursekit.course.exercises.verify import verify
from coursekit.course.ledger import Ledger

ROOT = Path(__file__).parents[3]
SEED = settings.load(ROOT).seed
EXERCISES = sorted((ROOT / "solutions").glob("*.md"))
MASTERS = [*EXERCISES, *sorted((ROOT / "solutions" / master.EXAMS).glob("*.md"))]
each_master = pytest.mark.parametrize("path", MASTERS, ids=lambda path: path.stem)
read = functools.cache(master.read)


@each_master
def test_solutions_pass_blanks_fail_and_each_mistake_gets_its_hint_on_50_ids(path):
    faults, _ = verify(read(path), SEED, ids=50)
    assert faults == []


@each_master
def test_no_mutant_survives(path):
    fates = survival(read(path), SEED)
    assert {name: one.survived for name, one in fates.items() if one.survived} == {}


@pytest.mark.parametrize("path", EXERCISES, ids=lambda path: path.stem)
def test_the_exercise_has_not_drifted_from_its_master(path):
    committed = (ROOT / "exercises" / path.name).read_text(encoding="utf-8")
    is_current = generate.is_same(committed, generate.render(read(path), SEED))
    is_recorded = Ledger(ROOT / "exercises", generate.RECORD).is_untouched(path.name)
    assert is_current and is_recorded, f"Run: coursekit vet solutions/{path.name}"


def test_every_exercise_has_a_master_and_no_exam_is_among_them():
    exercises = sorted((ROOT / "exercises").glob("*.md"))
    assert [path.name for path in exercises] == [path.name for path in EXERCISES]


def test_nothing_that_ships_quotes_a_solution():
    shipped = [ROOT / name for name in ("exercises", "chapters", "coursekit", "docs")]
    assert leaks.quotations(shipped, [*map(read, MASTERS)]) == []


def test_no_master_gives_away_a_later_one():
    masters = [*map(read, MASTERS)]
    for place, path in enumerate(EXERCISES, 1):
        released = [path.stem for path in EXERCISES[:place]]
        assert leaks.quotations([path], masters, released) == []
