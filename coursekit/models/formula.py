"""A formula such as `y ~ log(x) + a*b`, read into a response and terms."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import formulaic
from formulaic.errors import FormulaicError

from coursekit.errors import InputError
from coursekit.models.expression import QUOTED, Expression, parse_expression

Term = tuple[Expression, ...]  # a product of expressions


@dataclass(frozen=True)
class Formula:
    """The response, and the terms that predict it."""

    response: Expression
    terms: tuple[Term, ...]
    has_intercept: bool
    offsets: tuple[Expression, ...] = ()  # added to the linear predictor, with no coefficient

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
    if "`1`" in text:
        raise InputError("A column called 1 would be taken for the intercept. Rename it.")
    return _parse(_respelt(text, columns), columns if "." in text else ())


@lru_cache(maxsize=1024)
def _respelt(text: str, columns: tuple[str, ...]) -> str:
    """The formula with SPEND for spend, where just one column differs from a name only by case."""
    # A word that is neither a function nor the name of an argument.
    words = re.compile(rf"{QUOTED}|(?<![\w.])[\w.]++(?!\s*\(|\s*=[^=])")
    written = {word.strip("`") for word in words.findall(text)}
    spelt = {}
    for name in written.difference(columns, ["True", "False", "None"]):
        alike = [column for column in columns if str(column).casefold() == name.casefold()]
        if len(alike) == 1 and alike[0] not in written:
            spelt[name] = f"`{alike[0]}`"
    return words.sub(lambda word: spelt.get(word[0].strip("`"), word[0]), text)


@lru_cache(maxsize=1024)
def _parse(text: str, columns: tuple[str, ...]) -> Formula:
    # R writes a power as x^2, which Python would read as exclusive or.
    python = re.sub(rf"{QUOTED}|\^", lambda m: "**" if m[0] == "^" else m[0], text)
    try:
        parsed: Any = formulaic.Formula(
            python, _context={"__formulaic_variables_available__": list(columns)}
        )
        (response,), *others = [_term(term) for term in parsed.lhs]
        terms = [_term(term) for term in parsed.rhs]
    except InputError:
        raise
    except (FormulaicError, SyntaxError, AttributeError, ValueError) as error:
        cause = str(error).splitlines()[0] if isinstance(error, FormulaicError) else ""
        raise InputError(
            f"Cannot read the formula {text!r}. {cause} It should look like 'y ~ a + b', with "
            "backticks around a name that holds spaces: `unit price`."
        ) from None
    if others:
        raise InputError(f"{text!r} has more than one response. For a sum, write I(a + b) ~ x.")
    if response.learners:
        raise InputError(f"The response {response.text} would differ by fold. Make it a column.")
    used = [term for term in terms if term and (response,) != term]
    # With `log(y) ~ .` the dot must not bring y back as a predictor.
    if re.search(r"(~|\+)\s*\.\s*($|[-+])", text):
        used = [t for t in used if not (t[0].code is None and t[0].text in response.columns)]
    offsets = tuple(e for term in used for e in term if e.outermost == "offset")
    if re.search(r"-\s*offset\(", text):
        raise InputError("An offset cannot be taken away. Put the sign inside it: offset(-x).")
    if any((e,) not in used or offsets.count(e) > 1 or e.learners for e in offsets):
        raise InputError(
            f"In {text!r}, offset() must be a term of its own, worked out from each row alone."
        )
    used = [term for term in used if term[0] not in offsets]
    return Formula(response, tuple(used), () in terms, offsets)


def _term(term: Any) -> Term:
    expressions = []
    for factor in term.factors:
        if factor.eval_method.value == "lookup":
            expressions.append(Expression(factor.expr, (factor.expr,)))
        elif factor.eval_method.value == "python":
            expressions.append(parse_expression(factor.expr))
        elif factor.expr != "1":
            raise InputError(
                f"To multiply by {factor.expr} in a formula, write I({factor.expr} * x)."
            )
    return tuple(expressions)
