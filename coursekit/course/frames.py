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
from coursekit.errors import InputError, listing, require_choice

MIME_TYPE = "application/vnd.coursekit.frames+json"
DISCUSSED = "COURSEKIT_DISCUSSED"  # by which the build passes a cell's `discussed` to `play`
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
    figure = next(
        (one for one in outputs if {"image/png", projection.MIME_TYPE} & {*one.data}), None
    )
    text = preformatted(captured.stdout) + "".join(_html(o) for o in outputs if o is not figure)
    if figure is None:
        return Frame(b"", "", text)
    png, size = figure.data.get("image/png", b""), figure.metadata.get("image/png", {})
    png = base64.b64decode(png) if isinstance(png, str) else png
    return Frame(png, size.get("width", ""), text, figure.data.get(projection.MIME_TYPE, ""))


def all_frames(
    draw: Callable[..., object], sliders: Mapping[str, Any], starts: Mapping[str, Any], named: Any
) -> dict[str, Any]:
    """A frame for each combination of positions, with the last slider moving fastest.

    `named` lists the settings that the text discusses. A slider that one omits is at its start.
    """
    listed = {name: _listed(sliders[name], starts[name]) for name in sliders}
    _require_on_sliders(named, listed)
    discussed = [{**starts, **each} for each in named or [{}]]
    positions = thinned(listed, [starts, *discussed])
    settings = [dict(zip(positions, at, strict=True)) for at in product(*positions.values())]
    frames = (frame(draw, each) for each in settings)
    return {
        "sliders": [
            {"name": name, "labels": [*map(_label, values)], "start": values.index(starts[name])}
            for name, values in positions.items()
        ],
        "frames": [
            {"png": small(each.png) if each.png else "", "text": each.text, "slide": each.slide}
            for each in frames
        ],
        "discussed": [
            {"frame": at, "label": _described(settings[at])}
            for at in map(settings.index, discussed)
        ],
    }


def _require_on_sliders(named: Any, positions: dict[str, list]) -> None:
    if not isinstance(named, list) or not all(isinstance(each, dict) for each in named):
        raise InputError("`discussed` takes a list of settings, such as [{n: 10}, {n: 200}].")
    for name, value in (pair for each in named for pair in each.items()):
        require_choice("each slider in `discussed`", name, list(positions))
        if value not in positions[name]:
            raise InputError(
                f"`discussed` has {name}: {value!r}, which is not on that slider "
                f"({listing(positions[name])})."
            )


def drawn_in(cell: Any) -> dict[str, Any] | None:
    """The result of `all_frames` among a cell's outputs, or None if it has no sliders."""
    forms = (output.get("data", {}) for output in cell.outputs)
    return next((form[MIME_TYPE] for form in forms if MIME_TYPE in form), None)


def starting_frame(drawn: Mapping[str, Any]) -> int:
    at = 0
    for slider in drawn["sliders"]:
        at = at * len(slider["labels"]) + slider["start"]
    return at


def thinned(positions: dict[str, list], wanted: list[Mapping[str, Any]]) -> dict[str, list]:
    """Drop positions evenly from the longest slider until few enough combinations are left.

    Each slider keeps three positions and all those of the `wanted` settings, even if that leaves
    more than `MOST_FRAMES`. It keeps its two ends too, where there is room.
    """
    needed = {name: {positions[name].index(each[name]) for each in wanted} for name in positions}
    counts = {name: len(values) for name, values in positions.items()}
    while prod(counts.values()) > MOST_FRAMES:
        if not (spare := [name for name in counts if counts[name] > max(3, len(needed[name]))]):
            break
        counts[max(spare, key=counts.__getitem__)] -= 1
    return {name: _spread(positions[name], counts[name], needed[name]) for name in positions}


def _spread(values: list, count: int, needed: set[int]) -> list:
    if count == len(values):
        return values
    last = len(values) - 1
    kept = {round(k * last / (count - 1)) for k in range(count)}
    for at in sorted(needed - kept):
        kept.remove(min(sorted(kept - needed), key=lambda k: (k in (0, last), abs(k - at))))
        kept.add(at)
    return [values[k] for k in sorted(kept)]


def _listed(positions: Any, start: Any) -> list:
    if not isinstance(positions, tuple):
        return list(positions)
    low, high, step = positions
    steps = (round(low + k * step, 10) for k in range(round((high - low) / step) + 1))
    return sorted({start, *(value for value in steps if value <= high)})


def _label(value: Any) -> str:
    return f"{value:,g}" if isinstance(value, float) else str(value)


def _described(setting: Mapping[str, Any]) -> str:
    return ", ".join(f"{name} = {_label(value)}" for name, value in setting.items())


def small(png: bytes) -> str:
    """The picture in 256 colours, which is a third of the size, and in base64."""
    drawn = Image.open(io.BytesIO(png)).convert("RGBA")
    on_white = Image.alpha_composite(Image.new("RGBA", drawn.size, "white"), drawn)
    picture = on_white.convert("RGB").quantize(method=Image.Quantize.FASTOCTREE)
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
