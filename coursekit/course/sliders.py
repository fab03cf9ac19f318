"""The widget behind `notebook.play`."""

from collections.abc import Callable, Mapping
from numbers import Integral
from typing import Any

import ipywidgets as widgets
import matplotlib.pyplot as plt

from coursekit.course.frames import frame, preformatted


class Player(widgets.VBox):
    """Sliders above the picture that they control.

    ipywidgets' own `interact` clears its output for each frame, which flickers, and keeps the
    exceptions of the function to itself. Here one image stays in place while its bytes change.
    """

    def __init__(
        self, draw: Callable[..., object], positions: Mapping[str, Any], starts: Mapping[str, Any]
    ) -> None:
        self.draw = draw
        self.sliders = {name: slider(name, positions[name], starts[name]) for name in positions}
        self.picture = widgets.Image(layout={"max_width": "100%", "object_fit": "contain"})
        self.text = widgets.HTML()
        super().__init__([*self.sliders.values(), self.picture, self.text])
        self.redraw()
        for each in self.sliders.values():
            each.observe(self.redraw, names="value")

    def redraw(self, _change: object = None) -> None:
        try:
            shown = frame(self.draw, {name: each.value for name, each in self.sliders.items()})
        except Exception as error:
            # JupyterLab sends what a slider raises to a log that is hidden by default.
            plt.close("all")
            self.picture.layout.display = "none"
            self.text.value = preformatted(f"{type(error).__name__}: {error}")
            raise
        self.picture.layout.display = None if shown.png else "none"
        self.picture.value, self.picture.width = shown.png, shown.width
        self.text.value = shown.text


def slider(name: str, positions: Any, start: Any) -> widgets.ValueWidget:
    """A slider over `(low, high, step)`, or over a list of positions."""
    common = {
        "value": start,
        "description": name.replace("_", " "),
        "style": {"description_width": "9em"},
        "layout": {"width": "34em", "max_width": "95%"},
    }
    if not isinstance(positions, tuple):
        return widgets.SelectionSlider(options=list(positions), **common)
    low, high, step = positions
    if all(isinstance(value, Integral) for value in positions):
        return widgets.IntSlider(min=low, max=high, step=step, **common)
    decimals = max(len(f"{value:f}".rstrip("0").partition(".")[2]) for value in (*positions, start))
    return widgets.FloatSlider(
        min=low, max=high, step=step, readout_format=f".{decimals}f", **common
    )
