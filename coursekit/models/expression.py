"""The expressions in a formula, such as `log(x)` or `bs(x, df=4)`.

An expression may use columns, arithmetic and the functions listed here, and nothing else. So it
cannot pick up a stray Python variable, and we know whether it learns anything from the data.
"""

import ast
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from formulaic.transforms import TRANSFORMS, contrasts

from coursekit.columns import Column
from coursekit.errors import InputError
from coursekit.models import curves


class Factor(NamedTuple):
    """Values to be treated as levels, and the contrasts that code them."""

    values: Column
    coding: Any = None
    levels: Any = None


def _factor(values: Column, contrasts: Any = None, levels: Any = None) -> Factor:
    return Factor(values, contrasts() if isinstance(contrasts, type) else contrasts, levels)


_UFUNCS = {k: f for k, f in vars(np).items() if isinstance(f, np.ufunc) and f.signature is None}
_NUMPY = _UFUNCS | {"where": np.where, "clip": np.clip, "round": np.round}
_CONSTANTS = {
    "np.pi": np.pi,
    "np.e": np.e,
    "TRUE": True,
    "FALSE": False,
    "Treatment": contrasts.TreatmentContrasts,
    "Sum": contrasts.SumContrasts,
    "contr.treatment": contrasts.TreatmentContrasts,
    "contr.sum": contrasts.SumContrasts,
    "contr.helmert": contrasts.HelmertContrasts,
}
# A row's value depends on that row alone.
ROW_WISE: dict[str, Any] = {
    **_NUMPY,
    **{f"np.{name}": function for name, function in _NUMPY.items()},
    **{name: value for name, value in _CONSTANTS.items() if callable(value)},
    "Treatment": TRANSFORMS["Treatment"],
    "I": lambda x: x,
    "C": _factor,
    "factor": _factor,
    "c": lambda *values: list(values),
    "ifelse": np.where,
    "pmin": np.minimum,
    "pmax": np.maximum,
    "offset": lambda x: x,
    "cbind": lambda events, others: np.column_stack([events, others]),
}
REBASING = ("center", "scale", "standardize", "poly")
# These learn a mean, a scale or knots from the training rows, and apply them to new rows.
LEARNED: dict[str, Any] = {
    **{name: TRANSFORMS[name] for name in ("center", "scale", "standardize", "cr", "cc")},
    "poly": curves.poly,
    "bs": curves.bs,
    "ns": curves.ns,
}
CURVES = {"poly", "bs", "ns", "cr", "cc"}
_SYNTAX = (
    *(ast.Expression, ast.BinOp, ast.UnaryOp, ast.Compare, ast.Constant, ast.List, ast.Tuple),
    *(ast.keyword, ast.operator, ast.unaryop, ast.cmpop, ast.Load),
)
QUOTED = r"""`[^`]*`|"[^"]*"|'[^']*'"""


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
        names = {"column": columns, "state": state, "function": _FUNCTIONS, "constant": _CONSTANTS}
        try:
            with np.errstate(all="ignore"):
                return eval(_compiled(self.code), {"__builtins__": {}}, names)
        except InputError as error:
            raise type(error)(f"Cannot compute {self.text}. {error}") from None
        except (TypeError, ValueError, ArithmeticError, IndexError) as error:
            text = [name for name in self.columns if not isinstance(columns[name], np.ndarray)]
            cause = f"column {text[0]!r} holds labels, not numbers" if text else error
            raise InputError(f"Cannot compute {self.text}: {cause}.") from None


_FUNCTIONS = ROW_WISE | LEARNED


@lru_cache(maxsize=4096)
def _compiled(code: str) -> Any:
    return compile(code, "<formula>", "eval")


def parse_expression(text: str) -> Expression:
    """Check an expression and find the columns that it uses."""
    python = re.sub(QUOTED, lambda m: f"Q({m[0][1:-1]!r})" if m[0][0] == "`" else m[0], text)
    tree = ast.parse(python, mode="eval")
    binder = _Binder(text, tree.body)
    outermost = ast.unparse(tree.body.func) if isinstance(tree.body, ast.Call) else None
    code = ast.unparse(binder.visit(tree))
    rebases = outermost in REBASING and binder.learners == [outermost]
    columns = tuple(dict.fromkeys(binder.columns))
    return Expression(text, columns, code, tuple(binder.learners), rebases, outermost)


class _Binder(ast.NodeTransformer):
    """Points each name at a column or at one of our functions."""

    def __init__(self, text: str, root: ast.expr) -> None:
        self.text, self.root = text, root
        self.columns: list[str] = []
        self.learners: list[str] = []

    def column(self, name: str) -> ast.expr:
        self.columns.append(name)
        return _parsed(f"column[{name!r}]")

    def visit_Name(self, node: ast.expr) -> ast.expr:
        name = ast.unparse(node)
        return _parsed(f"constant[{name!r}]") if name in _CONSTANTS else self.column(name)

    visit_Attribute = visit_Name  # a dotted name, such as Sepal.Length

    def visit_Call(self, node: ast.Call) -> ast.expr:
        name = ast.unparse(node.func)
        if name == "Q" and len(node.args) == 1 and isinstance(node.args[0], ast.Constant):
            return self.column(str(node.args[0].value))
        if name in ("offset", "cbind") and node is not self.root:
            raise InputError(f"In {self.text}, {name}() must stand alone, inside nothing else.")
        if name not in _FUNCTIONS or any(word.arg == "out" for word in node.keywords):
            raise InputError(
                f"A formula cannot call {name}(). It can use log, sqrt and NumPy's other row-wise "
                "functions, I, C, center, scale, poly, bs and ns. Make anything else a column."
            )
        function = _FUNCTIONS[name]
        if isinstance(function, np.ufunc) and len(node.args) != function.nin:
            # NumPy would take one more as the place to write its result.
            raise InputError(f"In {self.text}, {name}() takes {function.nin} argument(s).")
        arguments = [self.visit(argument) for argument in node.args]
        keywords = [self.visit(keyword) for keyword in node.keywords]
        if name in LEARNED:
            state = _parsed(f"state.setdefault({len(self.learners)}, {{}})")
            keywords.append(ast.keyword("_state", state))
            self.learners.append(name)
        return ast.Call(_parsed(f"function[{name!r}]"), arguments, keywords)

    def generic_visit(self, node: ast.AST) -> ast.AST:
        if not isinstance(node, _SYNTAX) or isinstance(node, ast.MatMult):
            raise InputError(f"{self.text} is more than a formula can hold. Make it a column.")
        return super().generic_visit(node)


def _parsed(code: str) -> ast.expr:
    return ast.parse(code, mode="eval").body
