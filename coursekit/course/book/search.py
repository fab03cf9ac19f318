"""What the site's search looks through. theme/search/ranking.js does the looking."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

from coursekit.course.book.markup import text_of
from coursekit.course.book.pages import Page
from coursekit.course.book.player import PLAYER
from coursekit.course.book.web import THEME

# A frame of a slider is passed over, since it is not in the page until it is shown.
BLOCK = re.compile(rf"{PLAYER.pattern}|<(p|li|dt|tr|pre|summary|figcaption)(?=[ >])(?![^>]* id=)")
SECTION = re.compile(r'(?s)<h\d id="([^"]*)"[^>]*>(.*?)</h\d>')
PASSAGE = re.compile(r'(?=<\w+ id="p-\d+")')
BOLD = re.compile(r'(?s)(?:<a href="glossary\.html#([^"]*)"[^>]*>)?<strong>(.*?)</strong>')
REPLY = re.compile(r'(?s)<details class="option.*?</details>')  # An excerpt would give it away.
OTHER_NAMES = re.compile(r"Also called (.*?)\.(?: |$)")
ASIDES = {"Summary", "Further reading", "Next", "Next step"}

Entries = dict[str, dict[str, list[str]]]


def with_passages(page: Page) -> Page:
    """The page with an anchor on each paragraph, item, row and listing, for search to land on."""
    numbers = count(1)

    def anchored(tag: re.Match[str]) -> str:
        return f'{tag[0]} id="p-{next(numbers)}"' if tag[1] else tag[0]

    return replace(page, html=BLOCK.sub(anchored, page.html))


def write(pages: list[Page], folder: Path) -> None:
    """One script with the libraries and the text, since a page on a disk may not fetch JSON."""
    glossary = glossary_entries(next((page.html for page in pages if page.name == "glossary"), ""))
    sections = [section for page in pages for section in _sections(page, glossary)]
    parts = [
        _library("minisearch"),
        _library("stemmer").replace("export function", "function"),  # Nor may it load a module.
        f"const GLOSSARY = {json.dumps([*glossary.values()])};",
        f"const SECTIONS = {json.dumps(sections, separators=(',', ':'))};",
        (THEME / "search" / "ranking.js").read_text(encoding="utf-8"),
    ]
    (folder / "static" / "sections.js").write_bytes("\n".join(parts).encode())


def glossary_entries(html: str) -> Entries:
    """Each entry's names, from its heading and after "Also called", and the chapters it links to.

    >>> glossary_entries('<h3 id="cv">Cross-validation (CV)</h3><p>Also called a, b c or d.</p>')
    {'cv': {'names': ['Cross-validation', 'CV', 'a', 'b c', 'd'], 'chapters': []}}
    """
    parts, entries = SECTION.split(html)[1:], {}
    for anchor, heading, body in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        lists = [text_of(heading).removesuffix(")"), *OTHER_NAMES.findall(text_of(body))]
        entries[anchor] = {
            "names": [name for each in lists for name in re.split(r", | or | \((?=\w+$)", each)],
            "chapters": re.findall(r'href="(\d[^"#]*)', body),
        }
    return entries


def _library(name: str) -> str:
    licence, code = (
        (THEME / "search" / name / file).read_text(encoding="utf-8")
        for file in ("LICENSE", "index.js")
    )
    code = re.sub(r"//# sourceMappingURL=.*", "", code)
    return f"/*! {name}\n\n{licence}*/\n{code}"


def _sections(page: Page, glossary: Entries) -> Iterator[dict[str, Any]]:
    """The text under each heading, passage by passage."""
    html = re.sub(r'(?s)<span class="math">(.*?)</span>', _spoken, PLAYER.sub("", page.html))
    html = REPLY.sub("", html)
    parts = ["", page.title, *SECTION.split(html)]
    for anchor, heading, body in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        yield {
            "file": f"{page.name}.html",
            "anchor": anchor,
            "page": f"{page.label}: {text_of(page.title)}",
            "kind": "aside" if page.is_chapter and heading in ASIDES else _kind(page),
            "heading": text_of(heading),
            "passages": [_passage(each, glossary) for each in PASSAGE.split(body)[1:]],
        }


def _kind(page: Page) -> str:
    if page.is_chapter or page.is_exercise:
        return "chapter" if page.is_chapter else "exercise"
    kind = page.name.partition("-")[0]
    return kind if kind in ("glossary", "references", "library") else "appendix"


def _passage(html: str, glossary: Entries) -> dict[str, Any]:
    """A chapter defines a term where it sets it in bold. A link to the glossary adds its names."""
    defines = [
        name
        for anchor, words in BOLD.findall(html)
        for name in (glossary[anchor]["names"] if anchor in glossary else [text_of(words)])
    ]
    passage = {
        "anchor": html.split('"')[1],
        "text": text_of(re.sub(r"</(p|div|t[dh]|dt)>", " ", html)),
        "isCode": html.startswith("<pre"),
        "defines": [name for name in defines if len(name.split()) <= 4],
    }
    return {key: value for key, value in passage.items() if value or key == "text"}


def _spoken(math: re.Match[str]) -> str:
    """A lone symbol can stand in an excerpt, and TeX cannot."""
    formula = math[1][2:-2].replace("^2", "²")
    return formula if re.fullmatch(r"[\w =+<>.,/()-]+", text_of(formula)) else "…"
