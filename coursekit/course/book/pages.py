"""An executed chapter as HTML, with its sections, figures and equations numbered."""

import re
from collections import Counter
from dataclasses import dataclass, field
from html import escape
from itertools import count
from pathlib import Path
from typing import Any

from nbformat import NotebookNode

from coursekit.course.book.lecture import Slide, make_slides
from coursekit.course.book.markup import code_html, inline_html, text_of, to_html
from coursekit.course.book.outputs import output_html, picture_html
from coursekit.course.book.player import STAGE_END, player_html
from coursekit.course.book.source import in_lecture
from coursekit.course.cells import tags
from coursekit.course.frames import drawn_in, starting_frame
from coursekit.errors import InputError

NUMBERED_CAPTION = re.compile(r"(?s)\A\*\*Figure \w+\.\d+\.\*\*\s*(.*?)(?:\n\s*\n|\Z)")
HEADING = re.compile(r"(?s)<h([1-6])>(.*?)</h\1>")


@dataclass(frozen=True)
class Heading:
    level: int
    anchor: str
    number: str
    html: str


@dataclass
class Page:
    """A chapter, whose `number` is in digits, or an appendix, which has a letter."""

    path: Path
    number: str
    notebook: NotebookNode | None = None
    title: str = ""
    html: str = ""
    headings: list[Heading] = field(default_factory=list)
    slides: list[Slide] = field(default_factory=list)
    stills: list[str] = field(default_factory=list)  # what paper shows in place of each slider

    @property
    def is_exercise(self) -> bool:
        return self.path.parent.name == "exercises"

    @property
    def name(self) -> str:
        return f"{self.path.stem}-exercise" if self.is_exercise else self.path.stem

    @property
    def is_chapter(self) -> bool:
        return self.number.isdecimal() and not self.is_exercise

    @property
    def label(self) -> str:
        return f"{'Chapter' if self.number.isdecimal() else 'Appendix'} {self.number}"


def make_page(path: Path, number: str, notebook: NotebookNode) -> Page:
    try:
        return _page(path, number, notebook)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _page(path: Path, number: str, notebook: NotebookNode) -> Page:
    page = Page(path, number, notebook, slides=make_slides(notebook.cells))
    notebook.cells = [cell for cell in notebook.cells if not in_lecture(cell)]
    figures, equations = (f"{number}.{n}" for n in count(1)), count(1)
    for cell, after in zip(notebook.cells, [*notebook.cells[1:], None], strict=False):
        if cell.cell_type == "code":
            draws = any(picture_html(output, "") for output in cell.outputs)
            shown = _figure(cell, after, next(figures)) if draws else _playable(cell, "")
            page.html += _source(cell) + shown
            if drawn := drawn_in(cell):
                page.stills.append(_stills(cell, drawn))
        else:
            page.html += to_html(NUMBERED_CAPTION.sub("", cell.source))
    page.html = re.sub(
        '<span class="equation"',
        lambda start: f'{start[0]} data-number="{number}.{next(equations)}"',
        page.html,
    )
    _name_headings(page)
    return page


def _source(cell: NotebookNode) -> str:
    if "remove-input" in tags(cell) or not cell.source.strip():
        return ""
    code = code_html(cell.source)
    if "hide-input" in tags(cell) or cell.metadata.get("jupyter", {}).get("source_hidden"):
        return f'<details class="source"><summary>Show the code</summary>{code}</details>'
    return code


def _results(cell: NotebookNode) -> str:
    return "".join(output_html(output) for output in cell.outputs if not picture_html(output, ""))


def _playable(cell: NotebookNode, alt: str) -> str:
    """What a cell printed, or the sliders above all that it showed, if it has any."""
    if (drawn := drawn_in(cell)) is None:
        return _results(cell)
    stage = f'{_pictures(cell, alt)}<div class="printout">{_results(cell)}</div>'
    player = player_html(drawn["sliders"], [_frame(frame, alt) for frame in drawn["frames"]])
    return f'{player}<div class="stage">{stage}</div>{STAGE_END}'


def _stills(cell: NotebookNode, drawn: dict[str, Any]) -> str:
    """The frames that the text discusses. The alt text describes only the starting one."""
    html = ""
    for each in drawn["discussed"]:
        is_start = each["frame"] == starting_frame(drawn)
        alt = str(cell.metadata.get("alt", "")) if is_start else f"The figure at {each['label']}."
        shown = _frame(drawn["frames"][each["frame"]], alt)
        html += f'<div class="still"><p>{escape(each["label"])}</p>{shown}</div>'
    width = re.search(r' width="(\d+)"', _pictures(cell, ""))
    return f'<div class="stills" data-pixels="{width[1] if width else 700}">{html}</div>'


def _frame(frame: dict[str, str], alt: str) -> str:
    picture = f'<img src="data:image/png;base64,{frame["png"]}" alt="{escape(alt)}">'
    return (picture if frame["png"] else "") + frame["text"]


def _pictures(cell: NotebookNode, alt: str) -> str:
    return "".join(picture_html(output, alt) for output in cell.outputs)


def _figure(cell: NotebookNode, after: NotebookNode | None, number: str) -> str:
    """The caption is numbered where it stands, so that the plain notebook shows the number too."""
    caption = ""
    if after and after.source.startswith("**Figure.**"):
        after.source = after.source.replace("Figure.", f"Figure {number}.", 1)
        caption = inline_html(NUMBERED_CAPTION.findall(after.source)[0])
    alt = str(cell.metadata.get("alt", text_of(caption)))
    shown = _playable(cell, alt)
    above, within = ("", shown) if drawn_in(cell) else (shown, _pictures(cell, alt))
    caption = f'<strong class="label">Figure {number}.</strong> {caption}'
    return (
        f'{above}<figure id="figure-{number}">{within}<figcaption>{caption}</figcaption></figure>'
    )


def slug(heading: str) -> str:
    """The anchor by which a link names a heading, as on GitHub.

    >>> slug("Cook's distance")
    'cooks-distance'
    """
    return re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")


def _name_headings(page: Page) -> None:
    """Take the title out of the page, and give each heading an anchor."""
    seen: Counter[str] = Counter()
    sections = count(1)

    def name(heading: re.Match[str]) -> str:
        level, html = int(heading[1]), heading[2]
        if level == 1 and not page.title:
            page.title = html
            return ""
        level = max(level, 2)
        words = slug(text_of(html))
        anchor = f"{words}-{seen[words]}" if seen[words] else words
        seen[words] += 1
        number = f"{page.number}.{next(sections)}" if level == 2 and page.is_chapter else ""
        page.headings.append(Heading(level, anchor, number, html))
        numbered = f' data-number="{number}"' if number else ""
        return f'<h{level} id="{anchor}"{numbered}>{html}</h{level}>'

    page.html = HEADING.sub(name, page.html)
    page.title = page.title or page.name
