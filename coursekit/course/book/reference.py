"""The library reference, from the docstrings."""

import inspect
import re
import textwrap
from collections.abc import Callable
from html import escape
from pathlib import Path
from types import ModuleType
from typing import get_args

import coursekit
from coursekit.course.book.markup import code_html
from coursekit.course.book.pages import Heading, Page

LAID_OUT = re.compile(r"\A |\S  +\S")  # indented, or in columns
SECTION = re.compile(r"(?m)^(\w[\w ]*)\n-{3,}\n")
ENTRY = re.compile(r"(?m)^(\S.*)\n((?: +.*\n?)+)")
INTRODUCTION = (
    "<p>The examples follow <code>import coursekit as ck</code>, <code>import numpy as np</code> "
    "and <code>import pandas as pd</code>.</p>"
)


def make_page(letter: str) -> Page:
    page = Page(Path("library"), letter, title="Library reference", html=INTRODUCTION)
    members = {name: getattr(coursekit, name) for name in coursekit.__all__}
    for name, member in sorted(members.items(), key=_order):
        _add(page, 2, f"ck.{name}", member)
        if isinstance(member, ModuleType):
            for inner in member.__all__:
                if getattr(member, inner) is not members.get(inner):
                    _add(page, 3, f"ck.{name}.{inner}", getattr(member, inner))
    return page


def _order(item: tuple[str, object]) -> tuple[bool, str]:
    return inspect.ismodule(item[1]), item[0].casefold()


def _add(page: Page, level: int, name: str, member: object) -> None:
    page.headings.append(Heading(level, name, "", name))
    page.html += f'\n<h{level} id="{name}">{name}</h{level}>\n'
    text = docstring_html(inspect.getdoc(member) or "")
    if not callable(member) or (inspect.isclass(member) and issubclass(member, Exception)):
        page.html += text
    elif inspect.isclass(member):
        page.html += code_html(_call(name, member)) + text + _folded("Methods", _methods(member))
    else:
        page.html += code_html(_call(name, member)) + text
        returned = inspect.signature(member).return_annotation
        for result in get_args(returned) or [returned]:
            if inspect.isclass(result) and result.__module__.startswith("coursekit."):
                about = docstring_html(inspect.getdoc(result) or "") + _methods(result)
                page.html += _folded(f"Returns {result.__name__}", about)


def _folded(title: str, html: str) -> str:
    return html and f'<details class="box"><summary>{title}</summary>{html}</details>'


def _methods(cls: type) -> str:
    html = ""
    for name, method in inspect.getmembers(cls, inspect.isfunction):
        text = inspect.getdoc(method) or ""
        if not name.startswith("_") and SECTION.search(text):  # The others are not for users.
            call = escape(" ".join(_call(f".{name}", method).split()))
            html += f"<dt><code>{call}</code></dt><dd>{docstring_html(text)}</dd>"
    return html and f"<dl>{html}</dl>"


def _call(name: str, member: Callable[..., object]) -> str:
    """The signature as one would type it, without annotations."""
    signature = inspect.signature(member)
    bare = [
        p.replace(annotation=p.empty) for p in signature.parameters.values() if p.name != "self"
    ]
    text = str(signature.replace(parameters=bare, return_annotation=signature.empty))
    text = re.sub(r"<function (\w+) at 0x\w+>", r"\1", text)
    return textwrap.fill(name + text, 80, subsequent_indent="    ")


def docstring_html(text: str) -> str:
    """A docstring in the NumPy convention: a description, and then sections with ruled headings."""
    description, *sections = SECTION.split(text)
    html = _prose(description)
    for title, body in zip(sections[::2], sections[1::2], strict=True):
        html += f"<p><strong>{escape(title)}</strong></p>"
        if title in ("Parameters", "Attributes", "Returns", "Yields", "Raises"):
            entries = (
                f"<dt>{_inline(name)}</dt><dd>{_inline(about)}</dd>"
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
