import math

import numpy as np
import pytest

from coursekit.course import frames, notebook
from coursekit.course.sliders import Player
from coursekit.errors import InputError


@pytest.fixture
def displayed(monkeypatch):
    shown = []
    monkeypatch.setattr(notebook, "display", lambda thing, **_: shown.append(thing))
    monkeypatch.setattr("matplotlib.pyplot.show", lambda: None)
    return shown


def test_sliders_start_at_the_defaults_and_call_the_function(displayed):
    calls = []

    def draw(k, n=30, noise=1.0, rate=0.25):
        calls.append((k, n, noise, rate))

    notebook.play(draw, k=["a", "b"], n=(10, 200, 10), noise=[0.5, 1.0], rate=(0, 1, 0.05))
    displayed[0].sliders["n"].value = 40
    assert calls == [("a", 30, 1.0, 0.25), ("a", 40, 1.0, 0.25)]
    assert displayed[0].sliders["rate"].readout_format == ".2f"


def test_the_static_form_draws_once_with_no_widget(displayed, monkeypatch, capsys):
    monkeypatch.setenv("COURSEKIT_STATIC", "1")
    notebook.play(lambda n=30: print(n), n=(10, 200, 10))
    assert capsys.readouterr().out == "30\n"
    assert displayed == []


@pytest.mark.parametrize("positions", [(1, 5, 1), [1, 10]])
def test_a_default_off_its_slider_is_refused(positions):
    with pytest.raises(InputError, match="n=7 is not on its slider"):
        notebook.play(lambda n=7: None, n=positions)


def test_an_error_on_moving_a_slider_is_shown_until_it_moves_back(displayed):
    player = Player(lambda n: print("<b>", 1 / n), {"n": (0, 2, 1)}, {"n": 1})
    with pytest.raises(ZeroDivisionError):
        player.sliders["n"].value = 0
    assert "ZeroDivisionError" in player.text.value
    player.sliders["n"].value = 2
    assert "&lt;b&gt; 0.5" in player.text.value


@pytest.mark.parametrize(
    "check, sentence",
    [
        ("assert 1 < 2", ""),
        ("assert 2 < 1", "With these settings, the text's claim that it is so does not hold.\n"),
        ("{}[5]", "With these settings, the text's claim that it is so cannot be checked.\n"),
        ("not_yet_run", "Run the cells above this one first.\n"),
    ],
)
def test_a_student_gets_a_sentence_for_a_failed_claim(monkeypatch, capsys, check, sentence):
    monkeypatch.delenv("COURSEKIT_STRICT")
    with notebook.claim("it is so"):
        exec(check)
    assert capsys.readouterr().out == sentence


def test_a_failed_claim_fails_the_tests():
    with pytest.raises(AssertionError, match="it is so"), notebook.claim("it is so"):
        assert 2 < 1


def test_a_banner_stays_text(displayed):
    notebook.banner("<i>*$5*")
    assert "&lt;i&gt;*$5*" in displayed[0]["text/html"]
    assert displayed[0]["text/markdown"] == r"> **\<i\>\*\$5\***"


def test_the_sites_sliders_keep_their_ends_and_starts_within_the_budget():
    positions = {"k": [2, 3, 5, 10, 20, 50], "n": [50, 100, 200, 500], "p": [*range(1, 16)]}
    starts = {"k": 3, "n": 50, "p": 14}
    kept = frames.thinned(positions, [starts])
    assert 24 <= math.prod(map(len, kept.values())) <= frames.MOST_FRAMES
    for name, values in positions.items():
        assert {values[0], starts[name], values[-1]} <= {*kept[name]} <= {*values}


def test_the_sites_sliders_keep_every_setting_that_the_text_discusses():
    rng = np.random.default_rng(1)
    for _ in range(200):
        positions = {name: [*range(rng.integers(1, 30))] for name in "abc"[: rng.integers(1, 4)]}
        wanted = [{name: rng.choice(positions[name]) for name in positions} for _ in range(4)]
        for name, kept in frames.thinned(positions, wanted).items():
            assert {each[name] for each in wanted} <= {*kept}
            assert kept == sorted({*kept})


@pytest.mark.parametrize(
    ("named", "message"),
    [([{"n": 15}], "n: 15, which is not on"), ([{"m": 10}], "'m'"), ({"n": 10}, "a list of")],
)
def test_a_discussed_setting_must_be_on_the_slider(named, message):
    with pytest.raises(InputError, match=message):
        frames.all_frames(print, {"n": (10, 50, 10)}, {"n": 10}, named)
