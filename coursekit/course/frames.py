"""A slider's pictures: one for a live widget, or all of them ahead of time for the static site."""

import base64
import io
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from html import escape
from itertools import product
from math import prod
from typing import Any

import matplotlib.pyplot as plt
from IPython.utils.capture import RichOutput, capture_output
from PIL import Image

from coursekit.course import projection

MIME_TYPE = "application/vnd.coursekit.frames+json"
MOST_FRAMES = 36  # for all the sliders of one figure together, since each is drawn in every build


@dataclass(frozen=True)
class Frame:
    """What a function drew, if anything, and all that it printed, as HTML."""

    png: bytes
    width: int | str
    text: str
    slide: str = ""  # the picture again, if it is wanted for a slide


def frame(draw: Callable[..., object], settings: Mapping[str, Any]) -> Frame:
    with capture_output(stderr=False) as captured:
        draw(**settings)
        plt.show()
    outputs = captured.outputs
    figure = next((output for output in outputs if "image/png" in output.data), None)
    text = preformatted(captured.stdout) + "".join(_html(o) for o in outputs if o is not figure)
    if figure is None:
        return Frame(b"", "", text)
    png, size = figure.data["image/png"], figure.metadata.get("image/png", {})
    png = base64.b64decode(png) if isinstance(png, str) else png
    return Frame(png, size.get("width", ""), text, figure.data.get(projection.MIME_TYPE, ""))


def all_frames(
    draw: Callable[..., object], sliders: Mapping[str, Any], starts: Mapping[str, Any]
) -> dict[str, Any]:
    """A frame for each combination of positions, with the last slider moving fastest."""
    positions = thinned({name: _listed(sliders[name], starts[name]) for name in sliders}, starts)
    frames = (
        frame(draw, dict(zip(positions, at, strict=True))) for at in product(*positions.values())
    )
    return {
        "sliders": [
            {"name": name, "labels": [*map(_label, values)], "start": values.index(starts[name])}
            for name, values in positions.items()
        ],
        "frames": [
            {"png": _small(each.png) if each.png else "", "text": each.text, "slide": each.slide}
            for each in frames
        ],
    }


def drawn_in(cell: Any) -> dict[str, Any] | None:
    """What `all_frames` gave in a cell that has been run, if it has sliders."""
    forms = (output.get("data", {}) for output in cell.outputs)
    return next((form[MIME_TYPE] for form in forms if MIME_TYPE in form), None)


def starting_frame(drawn: Mapping[str, Any]) -> int:
    at = 0
    for slider in drawn["sliders"]:
        at = at * len(slider["labels"]) + slider["start"]
    return at


def thinned(positions: dict[str, list], starts: Mapping[str, Any]) -> dict[str, list]:
    """Drop positions evenly from the longest slider until few enough combinations are left.

    Each slider keeps its two ends and its start, even if that leaves more than `MOST_FRAMES`.
    """
    counts = {name: len(values) for name, values in positions.items()}
    while prod(counts.values()) > MOST_FRAMES and max(counts.values()) > 3:
        counts[max(counts, key=counts.__getitem__)] -= 1
    return {name: _spread(positions[name], counts[name], starts[name]) for name in positions}


def _spread(values: list, count: int, start: Any) -> list:
    if count == len(values):
        return values
    kept = [round(k * (len(values) - 1) / (count - 1)) for k in range(count)]
    if (at := values.index(start)) not in kept:
        kept[min(range(1, count - 1), key=lambda k: abs(kept[k] - at))] = at
    return [values[k] for k in sorted(kept)]


def _listed(positions: Any, start: Any) -> list:
    if not isinstance(positions, tuple):
        return list(positions)
    low, high, step = positions
    steps = (round(low + k * step, 10) for k in range(round((high - low) / step) + 1))
    return sorted({start, *(value for value in steps if value <= high)})


def _label(value: Any) -> str:
    return f"{value:,g}" if isinstance(value, float) else str(value)


def _small(png: bytes) -> str:
    """The picture in 256 colours, which is a third of the size, and in base64."""
    picture = Image.open(io.BytesIO(png)).convert("RGB").quantize(method=Image.Quantize.FASTOCTREE)
    # The method averages the colours that it merges, which would tint the white background.
    picture.putpalette([255 if level > 250 else level for level in picture.getpalette() or []])
    picture.save(content := io.BytesIO(), "png")
    return base64.b64encode(content.getvalue()).decode()


def preformatted(text: str) -> str:
    return f'<pre style="line-height: 1.4">{escape(text)}</pre>' if text else ""


def _html(output: RichOutput) -> str:
    if "text/html" in output.data:
        return f'<div class="jp-RenderedHTMLCommon">{output.data["text/html"]}</div>'
    return preformatted(output.data.get("text/plain", ""))
