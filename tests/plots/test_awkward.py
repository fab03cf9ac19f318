"""Long names, many levels, ties and values that cannot be drawn."""

from itertools import pairwise

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score

import coursekit as ck
from coursekit.plots import shrinkage
from coursekit.plots.canvas import short
from coursekit.simulate import repeat

LONG = "a very long name that somebody exported from the tool that ran the survey, question "
DATA = pd.DataFrame(np.random.default_rng(0).normal(size=(120, 3)), columns=["x", "z", "e"]).assign(
    y=lambda t: t.x + t.e,
    twice=lambda t: 2 * t.x,
    answer=[f"{LONG}{k % 3}" for k in range(120)],
    shop=[f"shop number {k % 40}" for k in range(120)],
)
EVENT, RISK = DATA.y > 0, 1 / (1 + np.exp(-DATA.x))


@pytest.fixture(autouse=True)
def closed():
    yield
    plt.close("all")


def compared(names):
    return ck.compare({name: ck.OLS("y ~ x") for name in names}, DATA, rng=1)


@pytest.mark.parametrize(
    "make",
    [
        lambda: ck.OLS("y ~ answer").fit(DATA),
        lambda: ck.Lasso("y ~ x + answer", rng=1).fit(DATA),
        lambda: ck.diagnostics.effects(ck.OLS("y ~ answer + shop").fit(DATA)),
        lambda: ck.confusion_matrix(DATA.answer, DATA.answer),
        lambda: ck.decision_curve(EVENT, {f"{LONG}1": RISK, f"{LONG}2": RISK**2}),
        lambda: compared(DATA.answer.unique()),
    ],
    ids=["coefficients", "path", "effects", "confusion", "decision", "comparison"],
)
def test_long_names_leave_room_for_the_picture(make):
    figure = make().plot().figure
    figure.draw_without_rendering()
    assert sum(ax.get_position().width for ax in figure.axes) > 0.3
    assert figure.get_tightbbox().width < 1.1 * figure.get_figwidth()


def test_names_that_differ_only_in_the_middle_stay_apart():
    assert len(set(short([f"{LONG}{k}{LONG}" for k in range(3)], 20))) == 3


def test_many_names_do_not_overprint():
    ax = compared(f"model {k}" for k in range(60)).plot()
    ax.figure.draw_without_rendering()
    boxes = [label.get_window_extent() for label in ax.get_xticklabels()]
    assert len(boxes) >= 20 and not any(a.overlaps(b) for a, b in pairwise(boxes))


def test_a_row_with_nothing_to_draw_says_so():
    with pytest.warns(ck.StatisticalWarning):
        aliased = ck.OLS("y ~ x + twice + z").fit(DATA)
    assert [text.get_position()[1] for text in aliased.plot().texts] == [1]
    assert not ck.diagnostics.shapiro_wilk(DATA.x).plot().texts


def test_values_that_cannot_be_drawn_are_counted():
    result = repeat(lambda rng: {"$_$": rng.choice([rng.normal(), np.inf])}, 50, rng=1)
    ax = result.plot()
    ax.figure.draw_without_rendering()
    assert f"({np.isinf(result.runs['$_$']).sum()} not finite" in ax.get_ylabel()


def test_replicates_that_differ_by_rounding_make_one_spike():
    result = ck.bootstrap(lambda v: (v / v.sum()).sum(), RISK.to_numpy(), 199, rng=1)
    (spike,) = result.plot(method="percentile").collections[0].get_segments()
    np.testing.assert_allclose(spike, [[1, 0], [1, 199]])


def test_the_units_do_not_change_a_histogram():
    def heights(unit):
        test = ck.permutation_test("mean_difference", (DATA.x * unit, DATA.z * unit), 499, rng=1)
        return [bar.get_height() for bar in test.plot().patches]

    assert heights(2.0**-40) == heights(1) != []


def test_the_area_under_the_drawn_steps_is_the_average_precision():
    tied = RISK.round(0)
    recall, precision = ck.precision_recall_curve(EVENT, tied).plot().lines[-1].get_xydata().T
    assert np.diff(recall) @ precision[1:] == pytest.approx(average_precision_score(EVENT, tied))


def test_a_curve_runs_from_left_to_right_on_a_scale_that_spreads_its_points():
    def drawn(penalties):
        models = {penalty: ck.Ridge("y ~ x", penalty) for penalty in penalties}
        ax = ck.validation_curve(models, DATA, rng=1).plot()
        return list(ax.lines[0].get_xdata()), ax.get_xscale()

    assert drawn([3, 1, 2]) == ([1, 2, 3], "linear")
    assert drawn([100, 1, 0.01]) == ([0.01, 1, 100], "log")


def test_the_path_names_the_slopes_that_are_largest_at_the_penalty_in_use():
    slopes = pd.DataFrame({f"dropped {k}": [5, 0] for k in range(8)} | {"kept": [1, 1]}, [0.1, 1])
    assert shrinkage.path(slopes, 1, None).get_legend().get_texts()[0].get_text() == "kept"


def test_tied_predictions_share_a_point_whatever_the_order_of_the_rows():
    predicted, observed = np.repeat([0.25, 0.75], 20), np.repeat([0, 0, 0, 1, 0, 1, 1, 1], 5)
    points = shrinkage.recalibration(observed, predicted, predicted, None).lines[-1]
    assert points.get_xydata().tolist() == [[0.25, 0.25], [0.75, 0.75]]
