"""The expressions in a formula, such as `log(x)` or `bs(x, df=4)`.

An expression may use columns, arithmetic and the functions of `functions.py`, and nothing else. So
it cannot pick up a stray Python variable, and we know whether it learns anything from the data.
"""

import ast
import operator
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache, reduce
from itertools import pairwise
from keyword import iskeyword
from typing import Any

import numpy as np

from coursekit.columns import Column
from coursekit.errors import InputError
from coursekit.models import functions
from coursekit.models.functions import CONSTANTS, CONTRASTS, CURVES, FUNCTIONS, LEARNED, REBASING

QUOTED = r"""`[^`]*`|"[^"]*"|'[^']*'"""
_NUMBER = r"(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
NAME = rf"(?<![\w.])(?!(?:{_NUMBER}|\.)(?![\w.]))[\w.]++"  # such as Sepal.Length, x.1 or 2nd
# R's operators in Python. As in R, & and | and ! bind more loosely than a comparison does.
OPERATORS = {
    "^": "**",
    "%%": "%",
    "%/%": "//",
    "%in%": " in ",
    "&": " and ",
    "|": " or ",
    "!": " not ",
}
_TOKENS = re.compile(rf"{QUOTED}|%in%|%/?%|!=|[\^&|!]|{NAME}")
_SYNTAX = (
    *(ast.Expression, ast.Constant, ast.List, ast.Tuple),
    *(ast.keyword, ast.Load, ast.UAdd, ast.USub),
    *(ast.Add, ast.Sub, ast.Mult, ast.Div, ast.FloorDiv, ast.Mod, ast.Pow),
)
_SCOPE = {
    "function": FUNCTIONS,
    "constant": CONSTANTS | CONTRASTS,
    "helper": vars(functions),
    "comparison": vars(operator),
    "__builtins__": {},
}
_COMPARISONS = {
    ast.Eq: "eq",
    ast.NotEq: "ne",
    ast.Lt: "lt",
    ast.LtE: "le",
    ast.Gt: "gt",
    ast.GtE: "ge",
}


@dataclass(frozen=True)
class Expression:
    """A column, or something computed from columns."""

    text: str
    columns: tuple[str, ...]
    code: str | None = None  # None for a bare column
    learners: tuple[str, ...] = ()
    rebases: bool = False  # all that it learns is a basis for polynomials in a row-wise value
    outermost: str | None = None  # the function that is applied last

    @property
    def is_curve(self) -> bool:
        """Whether it is a polynomial or a spline, whose columns mean nothing one by one."""
        return not CURVES.isdisjoint(self.learners)

    def evaluate(self, columns: Mapping[str, Column], state: dict) -> Any:
        """The values on these rows. An empty `state` is filled in; a filled one is used."""
        if self.code is None:
            return columns[self.text]
        try:
            with np.errstate(all="ignore"):
                return eval(_compiled(self.code), _SCOPE, {"column": columns, "state": state})
        except InputError as error:
            raise type(error)(f"Cannot compute {self.text}. {error}") from None
        except (TypeError, ValueError, ArithmeticError, IndexError) as error:
            text = [name for name in self.columns if not isinstance(columns[name], np.ndarray)]
            is_about_labels = text and "argument" not in str(error).replace("argument 0", "")
            cause = f"column {text[0]!r} holds labels, not numbers" if is_about_labels else error
            raise InputError(f"Cannot compute {self.text}: {cause}.") from None


@lru_cache(maxsize=4096)
def _compiled(code: str) -> Any:
    return compile(code, "<formula>", "eval")


def parse_expression(written: str) -> Expression:
    """Check an expression and find the columns that it uses."""
    names: list[str] = []

    def in_python(token: re.Match, operators: dict[str, str]) -> str:
        """Every name gets a stand-in, since Python would refuse `lambda` and would respell `µg`."""
        if token[0][0] in "\"'!%^&|" or token[0] in ("True", "False"):
            return operators.get(token[0], token[0])
        names.append(token[0])
        return f"_{len(names) - 1}_"

    def tree(operators: dict[str, str]) -> ast.Expression:
        python = _TOKENS.sub(lambda token: in_python(token, operators), written)
        return ast.parse(f"({python})", mode="eval")

    try:  # Two spellings of a term get one name, if Python can tidy them.
        tidy = ast.unparse(tree({"^": "**"}))
        text = re.sub(rf"{QUOTED}|\b_(\d+)_", lambda m: names[int(m[1])] if m[1] else m[0], tidy)
    except SyntaxError:
        text = " ".join(written.split())
    parsed = tree(OPERATORS)
    binder = _Binder(text, parsed.body, names)
    outermost = binder.name(parsed.body.func) if isinstance(parsed.body, ast.Call) else None
    code = ast.unparse(binder.visit(parsed))
    if not binder.columns:
        raise InputError(f"{text} uses no column, so it cannot be part of a formula.")
    rebases = outermost in REBASING and binder.learners == [outermost]
    columns = tuple(dict.fromkeys(binder.columns))
    return Expression(text, columns, code, tuple(binder.learners), rebases, outermost)


class _Binder(ast.NodeTransformer):
    """Points each name at a column or at one of our functions."""

    def __init__(self, text: str, root: ast.expr, names: list[str]) -> None:
        self.text, self.root, self.names = text, root, names
        self.columns: list[str] = []
        self.learners: list[str] = []

    def name(self, node: ast.AST | str) -> str:
        """The name as it was written."""
        stand_in = node.id if isinstance(node, ast.Name) else node
        if not isinstance(stand_in, str) or not stand_in.strip("_").isdecimal():
            raise self.too_much()
        return self.names[int(stand_in.strip("_"))]

    def too_much(self) -> InputError:
        return InputError(f"{self.text} is more than a formula can hold. Make it a column.")

    def column(self, name: str) -> ast.expr:
        self.columns.append(name)
        return _parsed(f"column[{name!r}]")

    def visit_Name(self, node: ast.Name) -> ast.expr:
        name = self.name(node)
        return _parsed(f"constant[{name!r}]") if name in CONSTANTS else self.column(name.strip("`"))

    def option(self, node: ast.expr) -> ast.expr:
        """A later argument, which is the only place where Sum is a coding and not a column."""
        if isinstance(node, ast.Name) and self.name(node) in CONTRASTS:
            return _parsed(f"constant[{self.name(node)!r}]")
        return self.visit(node)

    def number(self, node: ast.expr) -> ast.expr:
        is_plain = isinstance(node, ast.Name | ast.Constant | ast.BinOp)
        return self.visit(node) if is_plain else _call("helper['number']", self.visit(node))

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        return ast.BinOp(self.number(node.left), self.visit(node.op), self.number(node.right))

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.expr:
        if isinstance(node.op, ast.Not | ast.Invert):
            return _call("function['logical_not']", self.truth(node.operand))
        return ast.UnaryOp(node.op, self.number(node.operand))

    def truth(self, node: ast.expr) -> ast.expr:
        return _call("helper['truth']", self.visit(node))

    def visit_BoolOp(self, node: ast.BoolOp) -> ast.expr:
        return _joined(
            "and" if isinstance(node.op, ast.And) else "or", map(self.truth, node.values)
        )

    def visit_Compare(self, node: ast.Compare) -> ast.expr:
        """1 < x < 3 is (1 < x) & (x < 3)."""
        sides, links = pairwise(map(self.visit, [node.left, *node.comparators])), []
        for op, pair in zip(node.ops, sides, strict=True):
            if isinstance(op, ast.In):
                links.append(_call("helper['among']", *pair))
            else:
                both = ast.Starred(_call("helper['compared']", *pair))
                links.append(_call(f"comparison[{_COMPARISONS[type(op)]!r}]", both))
        return _joined("and", links)

    def visit_Call(self, node: ast.Call) -> ast.expr:
        name = self.name(node.func)
        if name == "Q" and len(node.args) == 1 and isinstance(node.args[0], ast.Constant):
            return self.column(str(node.args[0].value))
        self.check(name, node)
        takes_numbers = name in LEARNED or isinstance(FUNCTIONS[name], np.ufunc)
        takes_numbers &= not name.removeprefix("np.").startswith(("bitwise_", "invert"))
        later = self.option if name in ("C", "factor") else self.visit
        arguments = [
            (self.number if takes_numbers else later if k else self.visit)(argument)
            for k, argument in enumerate(node.args)
        ]
        keywords = [
            ast.keyword(self.name(word.arg or word).replace(".", "_"), later(word.value))
            for word in node.keywords
        ]
        if name in LEARNED:
            state = _parsed(f"state.setdefault({len(self.learners)}, {{}})")
            keywords.append(ast.keyword("_state", state))
            self.learners.append(name)
        return ast.Call(_parsed(f"function[{name!r}]"), arguments, keywords)

    def check(self, name: str, node: ast.Call) -> None:
        options = [self.name(word.arg or word).replace(".", "_") for word in node.keywords]
        if name not in FUNCTIONS or "out" in options:
            raise InputError(
                f"A formula cannot call {name}(). It can use log, sqrt and NumPy's other row-wise "
                "functions, I, C, center, scale, poly, bs and ns. Make anything else a column."
            )
        if not all(option.isidentifier() and not iskeyword(option) for option in options):
            raise self.too_much()
        if name in ("offset", "cbind") and node is not self.root:
            raise InputError(f"In {self.text}, {name}() must stand alone, inside nothing else.")
        given = [*node.args, *(word.value for word in node.keywords)]
        if name.startswith("contr.") and any(ast.unparse(each).isdecimal() for each in given):
            # R would read the number as a count of levels or as a position, and we as a label.
            raise InputError(f"In {self.text}, name the baseline with Treatment(level).")
        # NumPy would take one more as the place to write its result, or as rows to leave unset.
        count = getattr(FUNCTIONS[name], "nin", None)
        if count and (len(node.args) != count or options):
            raise InputError(f"In {self.text}, {name}() takes {count} argument(s).")

    def generic_visit(self, node: ast.AST) -> ast.AST:
        if not isinstance(node, _SYNTAX):
            raise self.too_much()
        return super().generic_visit(node)


def _joined(word: str, conditions: Any) -> ast.expr:
    return reduce(lambda a, b: _call(f"function['logical_{word}']", a, b), conditions)


def _call(function: str, *arguments: ast.expr) -> ast.expr:
    return ast.Call(_parsed(function), list(arguments), [])


def _parsed(code: str) -> ast.expr:
    return ast.parse(code, mode="eval").body
