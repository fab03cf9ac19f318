"""The library reference: an entry for each public name, and for each kind of result."""

import inspect
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import coursekit
from coursekit.course.book.docstrings import SECTION, call_html, docstring_html
from coursekit.course.book.pages import Heading, Page, slug
from coursekit.report import Report

INTRODUCTION = (
    "<p>The examples follow <code>import coursekit as ck</code>, <code>import numpy as np</code> "
    "and <code>import pandas as pd</code>.</p>"
)
# Each area's title, and the modules of coursekit whose names it holds.
AREAS = {
    "Data and results": ("datasets", "tables", "errors", "report"),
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
    public = _public_names()
    entries = public | _other_classes(public)
    classes = {member: name for name, member in entries.items() if inspect.isclass(member)}
    for name, member in entries.items():
        home = name if inspect.ismodule(member) or name.count(".") > 1 else member.__module__
        area = areas[next(title for title in AREAS if home.split(".")[1] in AREAS[title])]
        area.headings.append(Heading(2, name, "", name))
        area.html += f'\n<h2 id="{name}">{name}</h2>\n{_entry(name, member, classes)}'
    index = Page(Path("library"), letter, title="Library reference")
    for title, area in areas.items():
        index.headings.append(Heading(2, slug(title), "", title))
        index.html += f'<h2 id="{slug(title)}">{title}</h2>{_listing(area, public)}'
    return [index, *areas.values()]


def _listing(area: Page, public: dict[str, Any]) -> str:
    """Each name with the first line of its docstring, and then the classes of their results."""
    links = {
        name: f'<a href="{area.name}.html#{name}"><code>{name}</code></a>'
        for name in (heading.anchor for heading in area.headings)
    }
    rows = (
        f"<dt>{link}</dt><dd>{_summary(public[name])}</dd>"
        for name, link in links.items()
        if name in public
    )
    others = ", ".join(link for name, link in links.items() if name not in public)
    return f'<dl class="names">{"".join(rows)}</dl>' + (others and f"<p>Classes: {others}.</p>")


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


def _other_classes(public: dict[str, Any]) -> dict[str, type]:
    """The classes that a user meets and never calls: results, and the parents of public classes."""
    called = set(filter(inspect.isclass, public.values()))
    parents = {parent for cls in called for parent in cls.__mro__ if any(_methods(parent))}
    met = {Report, *_descendants(Report), *parents} - called
    ours = (cls for cls in met if cls.__module__.startswith("coursekit."))
    return {cls.__name__: cls for cls in sorted(ours, key=lambda cls: cls.__name__)}


def _descendants(cls: type[Report]) -> Iterator[type]:
    for child in cls.__subclasses__():
        yield child
        yield from _descendants(child)


def _entry(name: str, member: Any, classes: dict[type, str]) -> str:
    is_error = inspect.isclass(member) and issubclass(member, Exception)
    is_called = callable(member) and name.startswith("ck.") and not is_error
    html = call_html(name, member) if is_called else ""
    html += docstring_html(inspect.getdoc(member) or "")
    if not inspect.isclass(member) or is_error:
        return html
    if parents := [f"<code>{classes[cls]}</code>" for cls in member.__mro__[1:] if cls in classes]:
        html += f"<p>It also has the methods and properties of {', '.join(parents)}.</p>"
    properties = "".join(
        f"<dt><code>{attribute}</code></dt><dd>{docstring_html(inspect.getdoc(value) or '')}</dd>"
        for attribute, value in sorted(vars(member).items())
        if isinstance(value, property | cached_property) and value.__doc__ and attribute[0] != "_"
    )
    html += properties and f'<p class="part">Properties</p><dl>{properties}</dl>'
    for method, function in _methods(member):
        html += f'<h3 id="{name}.{method}">{name}.{method}</h3>'
        html += call_html(f".{method}", function) + docstring_html(inspect.getdoc(function) or "")
    return html


def _methods(cls: type) -> Iterator[tuple[str, Any]]:
    """Those that this class itself explains. A docstring with no sections is not for users."""
    for name, method in sorted(vars(cls).items()):
        is_public = name == "__call__" or not name.startswith("_")
        is_explained = SECTION.search(inspect.cleandoc(method.__doc__ or ""))
        if is_public and inspect.isfunction(method) and is_explained:
            yield name, method


def _summary(member: object) -> str:
    return docstring_html((inspect.getdoc(member) or "").partition("\n\n")[0])
