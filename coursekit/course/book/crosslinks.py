"""Links from a name in a chapter to its entry in the reference, and from the entry back."""

import re
from collections import defaultdict
from dataclasses import replace

from coursekit.course.book.markup import text_of
from coursekit.course.book.pages import Page
from coursekit.course.book.player import PLAYER

# These hold no link: a heading, a link, the title of a fold, and the frames of a slider.
CLOSED = rf"{PLAYER.pattern}|<(?P<tag>h\d|a|summary)\b.*?</(?P=tag)>"
IN_TEXT = r"(?<=<code>)[A-Za-z_][\w.]*\w"
IN_LISTING = (
    r'<span class="n">(?:ck|dx)</span>(?:<span class="o">\.</span><span class="n">\w+</span>)+'
)
NAME = re.compile(rf"{CLOSED}|(?P<name>{IN_TEXT}|{IN_LISTING})")
SECTION = re.compile(r'<h2 id="([^"]*)"')
ENTRY = re.compile(r'(?s)(<h2 id="([^"]*)".*?)(?=<h[23] |\Z)')


def linked(pages: list[Page], areas: list[Page]) -> tuple[list[Page], list[Page]]:
    """Both, with their links. An entry lists the first section of each chapter that uses it."""
    homes = {h.anchor: f"{area.name}.html#{h.anchor}" for area in areas for h in area.headings}
    uses: dict[str, dict[str, str]] = defaultdict(dict)

    def link(page: Page) -> Page:
        def linked_name(found: re.Match[str]) -> str:
            name = re.sub(r"^dx\.", "ck.diagnostics.", text_of(found["name"] or ""))
            # Outside the reference, a bare word such as `Curve` need not be our class.
            if name not in homes or not (name.startswith("ck.") or page in areas):
                return found[0]
            if page.is_chapter and page.name not in uses[name]:
                uses[name][page.name] = _link_to_section(page, found.start())
            return f'<a class="name" href="{homes[name]}">{found[0]}</a>'

        return replace(page, html=NAME.sub(linked_name, page.html))

    def with_uses(entry: re.Match[str]) -> str:
        items = "".join(f"<li>{each}</li>" for each in uses[entry[2]].values())
        listed = f'<p class="part">In the chapters</p><ul class="uses">{items}</ul>'
        return entry[1] + (listed if items else "")

    pages = [*map(link, pages)]
    return pages, [replace(area, html=ENTRY.sub(with_uses, link(area).html)) for area in areas]


def _link_to_section(page: Page, position: int) -> str:
    anchors = SECTION.findall(page.html, 0, position)
    for heading in page.headings:
        if [heading.anchor] == anchors[-1:]:
            words = f"{heading.number} {heading.html}"
            return f'<a href="{page.name}.html#{heading.anchor}">{words}</a>'
    return f'<a href="{page.name}.html">{page.number} {page.title}</a>'
