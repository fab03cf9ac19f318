"""A formula such as `y ~ log(x) + a*b`, read into a response and terms."""

import re
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any

import formulaic
from formulaic.errors import FormulaicError

from coursekit.errors import InputError
from coursekit.models.expression import NAME, QUOTED, Expression, parse_expression

Term = tuple[Expression, ...]  # a product of expressions


@dataclass(frozen=True)
class Formula:
    """The response, and the terms that predict it."""

    response: Expression
    terms: tuple[Term, ...]
    has_intercept: bool
    offsets: tuple[Expression, ...] = ()  # added to the linear predictor, with no coefficient
    # Names that are taken from a dot that did not stand for them, and so may be misspelt.
    strays: tuple[str, ...] = field(default=(), compare=False)

    @property
    def counts_trials(self) -> bool:
        """Whether the response is cbind(events, non-events)."""
        return self.response.outermost == "cbind"

    @cached_property
    def expressions(self) -> tuple[Expression, ...]:
        return tuple(dict.fromkeys(expression for term in self.terms for expression in term))

    @cached_property
    def predictors(self) -> tuple[str, ...]:
        """The columns that a prediction needs."""
        used = *self.expressions, *self.offsets
        return tuple(dict.fromkeys(name for e in used for name in e.columns))

    @property
    def is_row_wise(self) -> bool:
        """Whether a row of the design is the same whatever other rows are there."""
        return not any(expression.learners for expression in self.expressions)

    @property
    def has_fixed_span(self) -> bool:
        """Whether other rows could change a linear model's coefficients but not its predictions.

        Beside an intercept, center(x), scale(x) and poly(x, d) span the same curves whichever rows
        they learnt from. A spline does not, because its knots move.
        """
        return all(
            not expression.learners
            or (self.has_intercept and len(term) == 1 and expression.rebases)
            for term in self.terms
            for expression in term
        )


def parse_formula(text: str, columns: tuple[str, ...] = ()) -> Formula:
    """Read a formula. A dot stands for all of `columns` but the response."""
    if not isinstance(text, str) or "~" not in text:
        raise InputError(f"A formula looks like 'y ~ a + b'; got {text!r}.")
    return _parse(_respelt(text, columns), columns if "." in text else ())


@lru_cache(maxsize=1024)
def _respelt(text: str, columns: tuple[str, ...]) -> str:
    """The formula with SPEND for spend, where just one column differs from a name only by case."""
    # A word that is neither a function nor the name of an argument.
    words = re.compile(rf"{QUOTED}|%in%|(?<![\w.])[\w.]++(?!\s*\(|\s*=[^=])")
    written = {word.strip("`") for word in words.findall(text)}
    spelt = {}
    for name in written.difference(columns, ["True", "False", "TRUE", "FALSE"]):
        alike = [column for column in columns if str(column).casefold() == name.casefold()]
        if len(alike) == 1 and alike[0] not in written:
            spelt[name] = f"`{alike[0]}`"
    return words.sub(lambda word: spelt.get(word[0].strip("`"), word[0]), text)


@lru_cache(maxsize=1024)
def _parse(text: str, columns: tuple[str, ...]) -> Formula:
    """Each expression gets a stand-in, so that formulaic has only the algebra of terms to do."""
    found: dict[str, Expression] = {}
    try:
        left, right = _outline(text, found).split("~")
        response = _response(text, left, found)
        _require_no_vanishing_term(right, found)
        others = [Expression(name, (name,)) for name in columns if name not in response.columns]
        dot = [_stand_in(other, found) for other in others] if "." in right else []
        context = {"__formulaic_variables_available__": dot}
        parsed: Any = formulaic.Formula(f"{left} ~ {right}", _context=context)
        terms = [_term(term, found) for term in parsed.rhs]
    except InputError:
        raise
    except (FormulaicError, SyntaxError, AttributeError, ValueError, KeyError, RecursionError):
        if re.search(r"\([^()]*\|[^()]*\)", text):
            raise InputError(
                f"Cannot read the formula {text!r}. There are no random effects here. Leave that "
                "term out, and pass groups= to the fit's .robust(), or to whatever resamples."
            ) from None
        raise InputError(
            f"Cannot read the formula {text!r}. It should look like 'y ~ a + b', with backticks "
            "around a name that holds spaces, `unit price`, and I() around arithmetic: I(2 * x)."
        ) from None

    in_use = {expression for term in terms for expression in term}
    written = STAND_IN.findall(right)
    idle = [found[s] for s in written if found[s] not in in_use and s not in dot]
    idle = [e for e in idle if idle.count(e) == 1 and e != response]
    for expression in idle:
        if expression.outermost == "offset":
            raise InputError("An offset cannot be taken away. Put the sign inside: offset(-x).")
        if "." not in right or expression.code is not None:
            raise InputError(
                f"In {text!r}, the minus sign takes away the term {expression.text}, which is not "
                f"there. For a difference, write I(a - {expression.text})."
            )
    if (response,) in terms:
        raise InputError(
            f"In {text!r}, {response.text} would be predicted from itself. Take it out of "
            "the right side."
        )
    if response.outermost == "offset" or any(e.outermost == "cbind" for e in in_use):
        raise InputError(f"In {text!r}, cbind() belongs on the left, and offset() on the right.")
    offsets = tuple(e for term in terms for e in term if e.outermost == "offset")
    if any((e,) not in terms or offsets.count(e) > 1 or e.learners for e in offsets):
        raise InputError(
            f"In {text!r}, offset() must be a term of its own, worked out from each row alone."
        )
    used = tuple(term for term in terms if term and term[0] not in offsets)
    strays = tuple(e.text for e in idle if e.text not in response.columns)
    return Formula(response, used, () in terms, offsets, strays)


STAND_IN = re.compile(r"e[0-9a-f]+_")
_PIECES = re.compile(rf"{QUOTED}|%in%|{NAME}\s*\(|{NAME}|.", re.S)


def _outline(text: str, found: dict[str, Expression]) -> str:
    """The formula with no spaces, and with a stand-in for each name and each call."""
    outline: list[str] = []
    call, depth = "", 0
    for piece in _PIECES.findall(text):
        opens = piece == "{" or (piece.endswith("(") and (depth > 0 or len(piece) > 1))
        if depth or opens:
            call, depth = call + piece, depth + opens - (piece in (")", "}"))
            if not depth:
                expression = parse_expression(call[1:-1] if call[0] == "{" else call)
                outline.append(_stand_in(expression, found))
                call = ""
        elif (len(piece) > 1 and piece[0] == "`") or re.fullmatch(NAME, piece):
            name = piece.strip("`")
            outline.append(_stand_in(Expression(name, (name,)), found))
        elif not piece.isspace():
            outline.append({"^": "**", "%in%": ":"}.get(piece, piece))
    joined = "".join(outline)
    if depth or re.search(
        r"_[\w.]|[\d.]e[0-9a-f]+_|[^\w.+\-*/:()~]|~$", STAND_IN.sub("e0_", joined)
    ):
        raise SyntaxError(text)
    return joined


def _stand_in(expression: Expression, found: dict[str, Expression]) -> str:
    stand_in = f"e{'0' if expression.code is None else '1'}{expression.text.encode().hex()}_"
    found.setdefault(stand_in, expression)
    return stand_in


def _response(text: str, left: str, found: dict[str, Expression]) -> Expression:
    if not left:
        raise SyntaxError(text)
    if left.strip("()") not in found:
        raise InputError(
            f"The left side of {text!r} has more than one response, or arithmetic that a formula "
            "would ignore. Put arithmetic inside I(), as in I(a - b) ~ x or I(y^2) ~ x."
        )
    response = found[left.strip("()")]
    if response.learners:
        raise InputError(f"The response {response.text} would differ by fold. Make it a column.")
    return response


def _require_no_vanishing_term(outline: str, found: dict[str, Expression]) -> None:
    """In a formula, x^2, x*x and x:x all mean "x interacting with itself", which is only x."""
    one = STAND_IN.pattern
    powers = re.findall(rf"({one})\*\*|\(({one})(?::{one})*\)\*\*", outline)
    repeated = ["".join(pair) for pair in powers]
    for product in re.findall(rf"{one}(?:[*:/]{one})+", outline):
        parts = STAND_IN.findall(product)
        repeated += [part for part in parts if parts.count(part) > 1]
    if repeated:
        name = found[repeated[0]].text
        name = (
            f"`{name}`"
            if found[repeated[0]].code is None and not re.fullmatch(NAME, name)
            else name
        )
        raise InputError(
            f"In a formula, a power of {name}, or its product with itself, is only {name} again. "
            f"Write I({name}^2), or poly({name}, 2)."
        )


def _term(term: Any, found: dict[str, Expression]) -> Term:
    numbers = [factor.expr for factor in term.factors if factor.expr not in found]
    if numbers and numbers != ["1"]:
        raise InputError(f"To multiply by {numbers[0]} in a formula, write I({numbers[0]} * x).")
    return tuple(found[factor.expr] for factor in term.factors if factor.expr in found)
