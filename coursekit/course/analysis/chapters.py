"""Reading copies of the chapters that a report cites. They need no script to be read."""

import re
from dataclasses import dataclass
from html import unescape

from latex2mathml.converter import convert

from coursekit.course.book.markup import code_html, text_of, to_html
from coursekit.course.material import material

CELL = re.compile(r"(?ms)^(`{3,})\{code-cell\}[^\n]*\n(.*?)^\1$")
OPTIONS = re.compile(r"\A(?:---\n.*?\n---\n|(?::[^\n]*\n)+)", re.DOTALL)
MATH = re.compile(r'<span class="math">\\([(\[])(.*?)\\[)\]]</span>', re.DOTALL)
LOCAL_LINK = re.compile(r'<a href="(?!https?:)[^"]*">(.*?)</a>', re.DOTALL)
COMPUTED = re.compile(r"\{eval\}<code>(.*?)</code>", re.DOTALL)


@dataclass(frozen=True)
class Chapter:
    title: str
    html: str


def read(name: str) -> Chapter | None:
    """The chapter's text, mathematics and code; None if this edition leaves it out."""
    path = material() / "chapters" / f"{name}.md"
    if not path.is_file():
        return None
    text = OPTIONS.sub("", path.read_text(encoding="utf-8-sig"))
    parts = CELL.split(re.sub(r"(?m)^\+\+\+.*$", "", text))
    html = _prose(parts[0])
    for code, prose in zip(parts[2::3], parts[3::3], strict=True):
        html += _cell(code) + _prose(prose)
    title = re.search(r"<h1[^>]*>(.*?)</h1>", html)
    return Chapter(text_of(title[1]) if title else name, html)


def anchor(heading: str) -> str:
    return "-".join(re.findall(r"\w+", heading.lower()))


def _cell(source: str) -> str:
    code = OPTIONS.sub("", source)
    if "remove-cell" in source.removesuffix(code):
        return ""
    return f'<details class="source"><summary>Code</summary>{code_html(code.strip())}</details>\n'


def _prose(text: str) -> str:
    html = LOCAL_LINK.sub(r"\1", to_html(text))
    html = re.sub(
        r"<h2>(.*?)</h2>", lambda h: f'<h2 id="{anchor(text_of(h[1]))}">{h[1]}</h2>', html
    )
    html = COMPUTED.sub(r'<abbr title="Computed when the chapter is run: \1">[…]</abbr>', html)
    return MATH.sub(_mathml, html)


def _mathml(math: re.Match[str]) -> str:
    display = "block" if math[1] == "[" else "inline"
    return f'<span class="math">{convert(unescape(math[2]), display=display)}</span>'
