"""A signature and a docstring as HTML."""

import inspect
import re
import textwrap
from collections.abc import Callable
from html import escape

from coursekit.course.book.markup import code_html

LAID_OUT = re.compile(r"\A |\S  +\S")  # indented, or in columns
SECTION = re.compile(r"(?m)^(\w[\w ]*)\n-{3,}\n")
ENTRY = re.compile(r"(?m)^(\S.*)\n((?: +.*\n?)+)")


def call_html(name: str, member: Callable[..., object]) -> str:
    """The signature as one would type it, without annotations."""
    signature = inspect.signature(member)
    bare = [
        p.replace(annotation=p.empty) for p in signature.parameters.values() if p.name != "self"
    ]
    text = str(signature.replace(parameters=bare, return_annotation=signature.empty))
    text = re.sub(r"<function (\w+) at 0x\w+>", r"\1", text)
    return code_html(textwrap.fill(name + text, 80, subsequent_indent="    "))


def docstring_html(text: str) -> str:
    """A docstring in the NumPy convention: a description, and then sections with ruled headings."""
    description, *sections = SECTION.split(text)
    html = _prose(description)
    for title, body in zip(sections[::2], sections[1::2], strict=True):
        html += f'<p class="part">{escape(title)}</p>'
        if title in ("Parameters", "Attributes", "Returns", "Yields", "Raises"):
            entries = (
                f"<dt>{_term(name)}</dt><dd>{_inline(about)}</dd>"
                for name, about in ENTRY.findall(body)
            )
            html += f"<dl>{''.join(entries)}</dl>"
        else:
            html += _prose(body)
    return html


def _prose(text: str) -> str:
    """Plain text. Only backticks are markup, so formulas keep their * and _."""
    html = ""
    for block in filter(str.strip, re.split(r"\n\s*\n", text.strip("\n"))):
        if block.startswith(">>>"):
            html += code_html(re.sub(r" *# doctest:.*", "", block), "pycon")
        elif LAID_OUT.search(block):
            html += code_html(textwrap.dedent(block), "text")
        elif re.match(r"[-*] ", block):
            items = re.split(r"(?m)^[-*] ", block)[1:]
            html += f"<ul>{''.join(f'<li>{_inline(item)}</li>' for item in items)}</ul>"
        else:
            html += f"<p>{_inline(block)}</p>\n"
    return html


def _inline(text: str) -> str:
    return re.sub(r"`+([^`]+)`+", r"<code>\1</code>", escape(text))


def _term(heading: str) -> str:
    name, _, kind = heading.partition(" : ")
    return f"<code>{escape(name)}</code>" + (kind and f" <small>{_inline(kind)}</small>")
