"""The quick, seeded part of the scoreboard."""

import numpy as np
import pytest
from scipy import stats

from tests.scoreboard.board import FAMILIES
from tests.scoreboard.case import Case

QUICK = [case for family in FAMILIES.values() for case in family.CASES if case.quick]


@pytest.mark.parametrize("case", QUICK, ids=lambda case: case.name)
def test_the_default_interval_keeps_its_promise(case):
    score = case.score(case.ours, case.quick)
    assert case.goal - 2 * score.error <= score.coverage < 1
    assert np.isfinite(score.width)


def test_the_board_measures_an_interval_whose_coverage_is_known():
    def one_sd(x, seed):
        return x - 1, x + 1

    score = Case("normal", lambda rng: rng.normal(), 0, one_sd).score(one_sd, 2000)
    assert score.coverage == pytest.approx(2 * stats.norm.cdf(1) - 1, abs=3 * score.error)
    assert score.error == pytest.approx(0.0104, abs=0.0005)
    assert score.width == pytest.approx(2)
