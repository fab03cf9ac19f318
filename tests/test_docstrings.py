"""Every public docstring explains every argument and what is returned, in the NumPy convention."""

import inspect
import re

import pytest

import coursekit as ck
from coursekit.docstrings import documented
from coursekit.models import Model
from coursekit.report import Report
from coursekit.splitters import Splitter

# Methods that the library calls on its own objects, and a user does not. They need no sections.
MACHINERY = {
    Model: "design optional outcome parsed response train train_on variables",
    Splitter: "batches count deal",
    ck.Metric: "badness loss_against_all losses require_direction score suiting",
    Report: """parts new_rows predict_rows response_of critical_value matrix mean pvalue
        limits errors_at unit_variance by_row coefficient_changes most_influential recipes
        against_fitted overall_f reset likelihood_ratio truths on_columns""",
}


def exported(module):
    for name in module.__all__:
        member = getattr(module, name)
        if inspect.ismodule(member):
            yield from exported(member)
        elif inspect.isfunction(member) or (
            inspect.isclass(member) and not issubclass(member, Exception)
        ):
            yield member


def descendants(cls):
    for child in cls.__subclasses__():
        yield child
        yield from descendants(child)


def methods(cls):
    skipped = " ".join(names for base, names in MACHINERY.items() if issubclass(cls, base)).split()
    for name, method in inspect.getmembers(cls, inspect.isfunction):
        is_public = name == "__call__" or not name.startswith("_")
        if is_public and name not in skipped and method.__qualname__.endswith(f".{name}"):
            yield method


NAMES = set(exported(ck))
CLASSES = {*filter(inspect.isclass, NAMES), *descendants(Report)}
PUBLIC = NAMES | {method for cls in CLASSES for method in methods(cls)}


def entries(text, title):
    """The heading of each entry in a section, provided that an explanation follows it."""
    section = re.search(rf"^{title}\n-{{{len(title)}}}\n(.*?)(\n\n\w+\n---|\Z)", text, re.M | re.S)
    return re.findall(r"^(\S.*)\n    \S", section[1], re.M) if section else []


@pytest.mark.parametrize(
    "thing",
    sorted(PUBLIC, key=lambda thing: (thing.__module__, thing.__qualname__)),
    ids=lambda thing: thing.__qualname__,
)
def test_a_docstring_explains_every_argument_and_what_is_returned(thing):
    text, signature = inspect.getdoc(thing) or "", inspect.signature(thing)
    assert re.match(r".+[.?](\n\n|\Z)", text), "Begin with a summary of one line."
    assert not re.search(r"(?m)^\s*\$\w+$", text), "Add @documented."
    explained = [
        name.lstrip("*")
        for heading in entries(text, "Parameters")
        for name in heading.partition(" : ")[0].split(", ")
    ]
    assert sorted(explained) == sorted(signature.parameters.keys() - {"self"})
    if inspect.isfunction(thing) and signature.return_annotation is not None:
        assert entries(text, "Returns") or entries(text, "Yields")
    assert ">>>" not in text.partition("\nExamples\n--------\n")[0]
    assert "Source:" not in text, "Sources go under References."


def test_a_shared_argument_is_written_out_and_an_unknown_one_is_refused():
    def function(level):
        """Summary.

        $level
        """

    assert inspect.getdoc(documented(function)).splitlines()[2:] == [
        "level : float",
        "    The confidence level, such as 0.95.",
    ]
    function.__doc__ = "$levle"
    with pytest.raises(KeyError):
        documented(function)
