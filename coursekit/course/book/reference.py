"""The library reference, from the docstrings."""

import inspect
import re
import textwrap
from collections.abc import Callable
from html import escape
from pathlib import Path
from typing import Any, get_args

import coursekit
from coursekit.course.book.markup import code_html
from coursekit.course.book.pages import Heading, Page, slug

LAID_OUT = re.compile(r"\A |\S  +\S")  # indented, or in columns
SECTION = re.compile(r"(?m)^(\w[\w ]*)\n-{3,}\n")
ENTRY = re.compile(r"(?m)^(\S.*)\n((?: +.*\n?)+)")
INTRODUCTION = (
    "<p>The examples follow <code>import coursekit as ck</code>, <code>import numpy as np</code> "
    "and <code>import pandas as pd</code>.</p>"
)
# Each area's title, and the modules of coursekit whose names it holds.
AREAS = {
    "Data": ("datasets", "tables", "errors"),
    "Models": ("models",),
    "Diagnostics": ("diagnostics",),
    "Splitting": ("splitters", "plots"),
    "Metrics": ("metrics",),
    "Estimating error": ("crossval", "error_estimates", "validation"),
    "Choosing and tuning": ("selection", "tuning"),
    "Uncertainty": ("bootstrapping", "prediction", "permutation"),
    "Simulation": ("simulate",),
}


def make_pages(letter: str) -> list[Page]:
    """The index, and then a page for each area."""
    areas = {
        title: Page(Path(f"library-{slug(title)}"), letter, title=title, html=INTRODUCTION)
        for title in AREAS
    }
    for name, member in _public_names().items():
        home = name if inspect.ismodule(member) or name.count(".") > 1 else member.__module__
        title = next(title for title in AREAS if home.split(".")[1] in AREAS[title])
        _add(areas[title], name, member)
    index = Page(Path("library"), letter, title="Library reference")
    for title, area in areas.items():
        index.headings.append(Heading(2, slug(title), "", title))
        links = (
            f'<a href="{area.name}.html#{h.anchor}"><code>{h.html}</code></a>'
            for h in area.headings
        )
        index.html += f'<h2 id="{slug(title)}">{title}</h2><p class="names">{" ".join(links)}</p>'
    return [index, *areas.values()]


def _public_names() -> dict[str, Any]:
    """Everything under `ck.`, in alphabetical order, and then what only its modules hold."""
    names = sorted(coursekit.__all__, key=str.casefold)
    top = {f"ck.{name}": getattr(coursekit, name) for name in names}
    found = {name: member for name, member in top.items() if not inspect.ismodule(member)}
    for name, module in top.items():
        if inspect.ismodule(module):
            found[name] = module
            for inner in module.__all__:
                if getattr(module, inner) is not top.get(f"ck.{inner}"):
                    found[f"{name}.{inner}"] = getattr(module, inner)
    return found


def _add(page: Page, name: str, member: object) -> None:
    page.headings.append(Heading(2, name, "", name))
    page.html += f'\n<h2 id="{name}">{name}</h2>\n'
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
