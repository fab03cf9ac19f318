"""The lecture that ends a chapter's file, as slides. docs/writing-lectures.md has its markup."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from html import escape

from nbformat import NotebookNode

from coursekit.course import frames, projection
from coursekit.course.book.markup import DIRECTIVE, PARSER, code_html, inline_html, to_html
from coursekit.course.book.outputs import output_html, picture_html
from coursekit.course.book.player import player_html
from coursekit.course.book.source import in_lecture
from coursekit.course.cells import tags
from coursekit.errors import InputError, require_choice

PAUSE = ". . ."


@dataclass
class Slide:
    """Its `steps` appear one after another. The speaker gives it `minutes`."""

    title: str
    steps: list[str] = field(default_factory=lambda: [""])
    notes: str = ""
    minutes: float = 0


def make_slides(cells: list[NotebookNode]) -> list[Slide]:
    """The cover and the slides, or none. Without a lecture, each tagged cell is a slide."""
    lecture = [cell for cell in cells if in_lecture(cell)]
    tagged = [cell for cell in cells if "slide" in tags(cell) and not in_lecture(cell)]
    slides = [Slide("")]
    if not lecture:
        slides += [Slide(inline_html(_title(cell)), [_shown(cell)]) for cell in tagged]
    for cell in lecture:
        if cell.cell_type == "code":
            code = code_html(cell.source) if "show-input" in tags(cell) else ""
            slides[-1].steps[-1] += code + _outputs(cell)
        else:
            _add_text(slides, cell.source, {_title(cell): cell for cell in tagged})
    return slides if len(slides) > 1 else []


def _add_text(slides: list[Slide], text: str, tagged: dict[str, NotebookNode]) -> None:
    for kind, argument, body in _parts(text):
        slide = slides[-1]
        if kind == "slide":
            slides.append(Slide(inline_html(argument)))
        elif kind == "pause":
            slide.steps.append("")
        elif kind == "notes":
            slide.notes += to_html(body)
            slide.minutes += _minutes(argument)
        elif kind == "vote":
            question = f'<div class="heading">{inline_html(argument)}</div>'
            slide.steps[-1] += f'<div class="vote">{question}{to_html(body)}</div>'
        elif kind == "show":
            require_choice("{show}, the title of a cell tagged `slide`,", argument, list(tagged))
            slide.steps[-1] += _shown(tagged[argument])
        else:
            slide.steps[-1] += to_html(body)


def _parts(text: str) -> Iterator[tuple[str, str, str]]:
    """The kind, the argument and the body of each heading, pause, directive and other block."""
    lines = text.split("\n")
    for token in PARSER.parse(text):
        if token.level or not token.map:
            continue
        block = "\n".join(lines[slice(*token.map)])
        directive = DIRECTIVE.match(token.info.strip())
        if token.tag == "h2":
            yield "slide", block.lstrip("# "), ""
        elif block.strip() == PAUSE:
            yield "pause", "", ""
        elif directive and directive[1] in ("notes", "vote", "show"):
            yield directive[1], directive[2], token.content
        elif token.tag != "h1":  # The cover has the chapter's title.
            yield "text", "", block


def _minutes(text: str) -> float:
    if not (found := re.fullmatch(r"(\d+(?:\.\d+)?) *(?:min|minutes?)?|", text)):
        raise InputError(f"{{notes}} takes the slide's time, such as `1.5 min`; got {text!r}.")
    return float(found[1] or 0)


def _title(cell: NotebookNode) -> str:
    return str(cell.metadata.get("title", ""))


def _shown(cell: NotebookNode) -> str:
    """A cell of the chapter. The slide's title takes the place of its heading and its caption."""
    if cell.cell_type == "code":
        return _outputs(cell) or code_html(cell.source)
    return to_html(re.sub(r"\A(#+ .*|\*\*Figure\.\*\*(.+\n?)*)", "", cell.source))


def _outputs(cell: NotebookNode) -> str:
    alt = str(cell.metadata.get("alt", ""))
    if drawn := frames.drawn_in(cell):
        shown = [_frame(frame, alt) for frame in drawn["frames"]]
        stage = f'<div class="printout">{shown[frames.starting_frame(drawn)]}</div>'
        return f'{player_html(drawn["sliders"], shown)}<div class="stage">{stage}</div>'
    return "".join(_output(output, alt) for output in cell.outputs)


def _frame(frame: dict[str, str], alt: str) -> str:
    return _figure(frame["slide"], alt) + frame["text"]


def _output(output: NotebookNode, alt: str) -> str:
    projected = _figure(output.get("data", {}).get(projection.MIME_TYPE, ""), alt)
    return projected or picture_html(output, alt) or output_html(output)


def _figure(svg: str, alt: str) -> str:
    return svg and f'<figure role="img" aria-label="{escape(alt)}">{svg}</figure>'
