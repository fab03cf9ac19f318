"""What the chapters use to present themselves: the style, claims, sliders and a banner."""

import inspect
import json
import os
import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from html import escape
from importlib.resources import files

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython import get_ipython
from IPython.display import display
from matplotlib_inline.backend_inline import set_matplotlib_formats

from coursekit.course import frames
from coursekit.errors import InputError, listing
from coursekit.report import number

Positions = tuple[float, float, float] | list


def use_style() -> None:
    """Give figures the course's look, and print numbers and warnings without clutter."""
    if shell := get_ipython():
        # Loading the inline backend resets the figure size and colours, so it goes first.
        plt.get_backend()
        set_matplotlib_formats("retina")
        # Nobody reads a result that looks like `np.float64(0.5)`.
        np.set_printoptions(legacy="1.25")
        text = shell.display_formatter.formatters["text/plain"]
        text.for_type(np.float64, lambda value, printer, _: printer.text(f"{value:.6g}"))
    plt.style.use(str(files("coursekit") / "plots" / "course.mplstyle"))
    np.set_printoptions(precision=4, suppress=True, linewidth=88)
    pd.set_option("display.float_format", number, "display.max_rows", 30)
    # The usual form starts with the path of a temporary file, which tells a reader nothing.
    warnings.formatwarning = lambda message, category, *_, **__: f"{category.__name__}: {message}\n"


@contextmanager
def claim(statement: str) -> Iterator[None]:
    """Check, by the assertions in the `with` block, what the text has just said.

    A reader who changes a setting may make it untrue. They get one sentence, and the run goes on.
    With `COURSEKIT_STRICT=1`, as in the tests and the build, it is an error.
    """
    try:
        yield
    except Exception as error:
        sentence = f"With these settings, the text's claim that {statement} does not hold."
        if os.environ.get("COURSEKIT_STRICT") == "1":
            raise AssertionError(sentence) from error
        if isinstance(error, NameError):
            sentence = "Run the cells above this one first."
        elif not isinstance(error, AssertionError):
            sentence = f"With these settings, the text's claim that {statement} cannot be checked."
        print(sentence)


def play(draw: Callable[..., object], /, **sliders: Positions) -> None:
    """Call `draw` whenever a slider moves.

    Each keyword names an argument of `draw` and gives `(low, high, step)` or a list of positions.
    The sliders start at the function's defaults. With `COURSEKIT_STATIC=1`, there is no widget,
    only the picture at those defaults. The build adds `COURSEKIT_FRAMES=1`, which also draws the
    frames for the site's own sliders.
    """
    starts = {name: start_of(draw, name, positions) for name, positions in sliders.items()}
    if os.environ.get("COURSEKIT_STATIC") == "1":
        draw(**starts)
        plt.show()
        if os.environ.get("COURSEKIT_FRAMES") == "1":
            named = json.loads(os.environ.pop(frames.DISCUSSED, "[]"))
            display({frames.MIME_TYPE: frames.all_frames(draw, sliders, starts, named)}, raw=True)
    else:
        from coursekit.course.sliders import Player

        display(Player(draw, sliders, starts))


def start_of(draw: Callable[..., object], name: str, positions: Positions) -> object:
    """Where a slider starts: at the argument's default, or else at its left end."""
    parameter = inspect.signature(draw).parameters.get(name)
    if parameter is None or parameter.default is parameter.empty:
        return positions[0]
    start = parameter.default
    is_range = isinstance(positions, tuple)
    if not (positions[0] <= start <= positions[1] if is_range else start in positions):
        raise InputError(
            f"The default {name}={start!r} is not on its slider ({listing(positions)}). "
            "Change one or the other."
        )
    return start


def banner(text: str) -> None:
    """Show a notice that a reader cannot miss."""
    box = (
        "border: 2px solid #D55E00; border-left-width: 10px; border-radius: 4px; "
        "background: #FFF3E0; color: #222; padding: 0.8em 1em; font-size: 1.1em; font-weight: 600"
    )
    literal = re.sub(r"([\\`*_\[\]<>#$&|~{}!@])", r"\\\1", " ".join(text.split()))
    forms = {
        "text/html": f'<div role="alert" class="coursekit-banner tex2jax_ignore mathjax_ignore" '
        f'style="{box}">{escape(text)}</div>',
        "text/markdown": f"> **{literal}**",
        "text/plain": text,
    }
    display(forms, raw=True)
