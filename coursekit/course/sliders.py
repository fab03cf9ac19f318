"""The widget behind `notebook.play`."""

import base64
from collections.abc import Callable, Mapping
from html import escape
from numbers import Integral
from typing import Any

import ipywidgets as widgets
import matplotlib.pyplot as plt
from IPython.utils.capture import RichOutput, capture_output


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
            with capture_output(stderr=False) as captured:
                self.draw(**{name: each.value for name, each in self.sliders.items()})
                plt.show()
        except Exception as error:
            # JupyterLab sends what a slider raises to a log that is hidden by default.
            plt.close("all")
            self.picture.layout.display = "none"
            self.text.value = preformatted(f"{type(error).__name__}: {error}")
            raise
        outputs = captured.outputs
        figure = next((output for output in outputs if "image/png" in output.data), None)
        self.picture.layout.display = None if figure else "none"
        if figure:
            png = figure.data["image/png"]
            self.picture.value = base64.b64decode(png) if isinstance(png, str) else png
            self.picture.width = figure.metadata.get("image/png", {}).get("width", "")
        others = (as_html(output) for output in outputs if output is not figure)
        self.text.value = preformatted(captured.stdout) + "".join(others)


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


def preformatted(text: str) -> str:
    return f'<pre style="line-height: 1.4">{escape(text)}</pre>' if text else ""


def as_html(output: RichOutput) -> str:
    if "text/html" in output.data:
        return f'<div class="jp-RenderedHTMLCommon">{output.data["text/html"]}</div>'
    return preformatted(output.data.get("text/plain", ""))
