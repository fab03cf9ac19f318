"""Figures laid out again for a slide, with text that can be read from the back of a room.

This is an IPython extension. While it is loaded, each figure that is shown also comes as SVG.
"""

import io
import re
import textwrap
import warnings
from typing import Any

import matplotlib.pyplot as plt
from IPython.core.formatters import BaseFormatter
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.ticker import LogFormatter, NullFormatter

MIME_TYPE = "application/vnd.coursekit.slide+xml"
WIDEST, TALLEST = 1160, 450  # pixels, on a slide of 1280 by 720
PIXELS_PER_INCH = 160  # how large a figure is shown, if there is room
PIXELS_PER_POINT = 1.8  # how large its lines, markers and text are shown
SMALLEST_TEXT = 11.2  # points, which makes just over 20 pixels
LETTER_WIDTH = 10.8  # pixels, on average, at that size
SUBSCRIPT = 0.7  # the share of its size at which matplotlib sets a subscript or a power
MOST_DOTS = 1000  # More than this are stored as a bitmap.


def project(figure: Figure) -> str:
    """The figure as an `<svg>` element. The figure itself is changed, so this comes last."""
    width, height = figure.get_size_inches() * PIXELS_PER_INCH
    width, height = round(min(width, WIDEST)), round(min(height, TALLEST))
    figure.set_size_inches(width / PIXELS_PER_POINT / 72, height / PIXELS_PER_POINT / 72)
    for ax in figure.axes:
        _simplify(ax)
        _wrap_labels(ax, width, height)
    for text in figure.findobj(Text):
        has_subscript = re.search(r"\$.*[_^].*\$", text.get_text())
        smallest = SMALLEST_TEXT / SUBSCRIPT if has_subscript else SMALLEST_TEXT
        text.set_fontsize(max(float(text.get_fontsize()), smallest))
    # Text stays text, and the same figure gives the same bytes.
    settings = plt.rc_context({"svg.fonttype": "none", "svg.hashsalt": "", "savefig.bbox": None})
    # A warning about this layout would show on the chapter's page, where it is untrue.
    with settings, warnings.catch_warnings(action="ignore"):
        figure.savefig(content := io.StringIO(), format="svg", dpi=200)
    svg = content.getvalue()
    drawing = re.sub(r'<g id="[^"]*"', "<g", svg.partition("</metadata>")[2])
    box = re.findall(r'viewBox="[^"]*"', svg)[0]
    return f'<svg width="{width}" height="{height}" {box}>{drawing}'


def _simplify(ax: Axes) -> None:
    ax.tick_params(which="both", labelsize=SMALLEST_TEXT)  # so that fewer ticks are chosen
    for axis in ax.xaxis, ax.yaxis:
        if isinstance(axis.get_major_formatter(), LogFormatter):  # Its powers would be tiny.
            axis.set_major_formatter("{x:,g}")
            axis.reset_ticks()
        if isinstance(axis.get_minor_formatter(), LogFormatter):
            axis.set_minor_formatter(NullFormatter())
    for dots in ax.collections:
        dots.set_rasterized(len(dots.get_offsets()) > MOST_DOTS)  # type: ignore[arg-type]
    for line in ax.lines:
        line.set_rasterized(len(line.get_xydata()) > MOST_DOTS)  # type: ignore[arg-type]


def _wrap_labels(ax: Axes, width: int, height: int) -> None:
    """Break the title and the axes' labels where they would be longer than the panel."""

    def wrapped(text: str, room: float) -> str:
        fits = max(round(room / LETTER_WIDTH), 12)
        is_plain_line = "$" not in text and "\n" not in text
        return textwrap.fill(text, fits, break_long_words=False) if is_plain_line else text

    panel = ax.get_position()
    for text in ax.get_children():
        if isinstance(text, Text) and text.get_transform() == ax.title.get_transform():
            text.set_text(wrapped(text.get_text(), panel.width * width))
    ax.xaxis.label.set_text(wrapped(ax.get_xlabel(), panel.width * width))
    ax.yaxis.label.set_text(wrapped(ax.get_ylabel(), panel.height * height))


def load_ipython_extension(shell: Any) -> None:
    # The backend drops every formatter of figures when it loads, so it goes first.
    plt.switch_backend(plt.get_backend())
    formatter = BaseFormatter(print_method="_repr_slide_")
    formatter.for_type(Figure, project)
    shell.display_formatter.formatters[MIME_TYPE] = formatter


def skip_bitmaps(shell: Any) -> None:
    """From now on, figures are for slides alone, and need no PNG."""
    shell.display_formatter.formatters["image/png"].for_type(Figure, _lay_out)


def _lay_out(figure: Figure) -> None:
    """Place the panels as drawing the PNG would, since their labels are wrapped to fit them."""
    dpi = figure.dpi
    figure.dpi = 2 * dpi  # as on a retina screen
    figure.draw_without_rendering()
    figure.dpi = dpi


def unload_ipython_extension(shell: Any) -> None:
    del shell.display_formatter.formatters[MIME_TYPE]
