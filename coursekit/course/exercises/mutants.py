"""Wrong answers made from a solution, one small change at a time."""

import ast
import copy
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

OPERATORS: dict[type, list[type]] = {
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div],
    ast.Div: [ast.Mult],
    ast.FloorDiv: [ast.Mod],
    ast.Mod: [ast.FloorDiv],
    ast.BitAnd: [ast.BitOr],
    ast.BitOr: [ast.BitAnd],
    ast.Lt: [ast.LtE, ast.Gt],
    ast.LtE: [ast.Lt, ast.GtE],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.GtE: [ast.Gt, ast.LtE],
    ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq],
}
OPPOSITES = [
    ("min", "max"),
    ("argmin", "argmax"),
    ("idxmin", "idxmax"),
    ("minimum", "maximum"),
    ("mean", "sum"),
    ("mean", "median"),
    ("std", "var"),
    ("any", "all"),
    ("ceil", "floor"),
    ("log", "log10"),
    ("sort", "argsort"),
]
MODULES = ("np", "pd", "ck", "stats", "dx", "math")
MOST_ROUNDS = 10_000  # of a `while` loop, which a mutation may have made endless


def mutants(solution: str, name: str) -> Iterator[tuple[str, str]]:
    """A label such as `a - b -> a + b`, and the code, of each distinct mutant."""
    tree = ast.parse(solution)
    seen, siblings = {ast.unparse(tree)}, _siblings(tree)
    for parent in list(ast.walk(tree)):
        for holder, slot in _slots(parent):
            old = holder[slot]
            for new in _changes(old, siblings, name):
                holder[slot] = new
                code = ast.unparse(ast.fix_missing_locations(tree))
                holder[slot] = old
                if code not in seen:
                    seen.add(code)
                    yield _label(old, new), _bounded(code)


def _slots(node: ast.AST) -> Iterator[tuple[Any, Any]]:
    """Each place in a node that holds another, as a container and an index into it."""
    for field, value in ast.iter_fields(node):
        if isinstance(value, list):
            yield from ((value, at) for at, item in enumerate(value) if isinstance(item, ast.AST))
        elif isinstance(value, ast.AST):
            yield vars(node), field


def _siblings(tree: ast.AST) -> dict[str, set[str]]:
    """Names that are easily confused: neighbours in a signature, or in a tuple that is assigned."""
    siblings: dict[str, set[str]] = {}
    for node in ast.walk(tree):
        names = []
        if isinstance(node, ast.arguments):
            names = [argument.arg for argument in node.args if argument.arg != "rng"]
        elif isinstance(node, ast.Tuple) and isinstance(node.ctx, ast.Store):
            names = [element.id for element in node.elts if isinstance(element, ast.Name)]
        for one, other in pairwise(names):
            siblings.setdefault(one, set()).add(other)
            siblings.setdefault(other, set()).add(one)
    return siblings


def _changes(node: ast.AST, siblings: dict[str, set[str]], name: str) -> Iterator[ast.AST]:
    match node:
        case ast.Constant(value=bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(value=int(value)):
            yield from (ast.Constant(value + 1), ast.Constant(value - 1))
        case ast.Constant(value=float(value)):
            yield ast.Constant(round(0.9 * value if value > 0.5 else 2 * value, 6))
        case ast.Name(id=used, ctx=ast.Load()):
            others = sorted({*siblings.get(used, ()), *_opposites(used)})
            yield from (ast.Name(other, ast.Load()) for other in others)
        case ast.Attribute(attr=used, ctx=ast.Load()):
            yield from (_but(node, attr=other) for other in _opposites(used))
        case ast.BinOp(left=left, op=op, right=right):
            yield from (_but(node, op=other()) for other in OPERATORS.get(type(op), []))
            yield from (left, right)
            if isinstance(op, ast.Sub | ast.Div):
                yield _but(node, left=right, right=left)
        case ast.Compare(ops=ops):
            for at, test in enumerate(ops):
                for other in OPERATORS.get(type(test), []):
                    yield _but(node, ops=[*ops[:at], other(), *ops[at + 1 :]])
        case ast.UnaryOp(operand=inner) | ast.Subscript(value=inner, ctx=ast.Load()):
            yield inner
        case ast.Tuple(elts=items, ctx=ast.Load()) | ast.List(elts=items, ctx=ast.Load()):
            yield _but(node, elts=items[::-1])
        case ast.Call():
            yield from _call_changes(node)
        case ast.stmt():
            yield from _statement_changes(node, name)


def _call_changes(call: ast.Call) -> Iterator[ast.AST]:
    """A step dropped, an option left at its default, or two arguments swapped."""
    is_method = isinstance(call.func, ast.Attribute)
    if is_method and ast.unparse(call.func).partition(".")[0] not in (*MODULES, "rng"):
        yield call.func.value  # type: ignore[attr-defined]
    elif call.args and not isinstance(call.args[0], ast.Starred):
        yield call.args[0]
    for dropped in call.keywords:
        yield _but(call, keywords=[one for one in call.keywords if one is not dropped])
    if len(call.args) > 1:
        yield _but(call, args=[call.args[1], call.args[0], *call.args[2:]])


def _statement_changes(node: ast.stmt, name: str) -> Iterator[ast.AST]:
    match node:
        case ast.For(body=body):
            yield _but(node, body=[*body, ast.Break()])
        case ast.If():
            yield _but(node, test=ast.Constant(True))
        case ast.AugAssign(target=target, value=value):
            yield from (ast.Assign([target], value), _but(node, op=ast.Sub()))
        case ast.Expr(value=ast.Call()) | ast.Assign(targets=[ast.Subscript()]):
            yield ast.Pass()
        case ast.FunctionDef(body=body) if node.name == name:
            if any(argument.arg == "rng" for argument in node.args.args):
                for seed in "", "1":
                    own = f"rng = __import__('numpy').random.default_rng({seed})"
                    yield _but(node, body=[*ast.parse(own).body, *body])


def _opposites(name: str) -> list[str]:
    return [other for pair in OPPOSITES if name in pair for other in pair if other != name]


def _but(node: ast.AST, **fields: object) -> ast.AST:
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed


def _label(old: ast.AST, new: ast.AST) -> str:
    if isinstance(old, ast.FunctionDef):
        return f"{ast.unparse(new).splitlines()[1].rpartition('.')[2]} in place of rng"
    if isinstance(old, ast.For):
        return f"one round of {ast.unparse(old).splitlines()[0]}"
    return " -> ".join(ast.unparse(node).splitlines()[0] for node in (old, new))


def _bounded(code: str) -> str:
    if "while " not in code:
        return code
    tree = ast.parse(code)
    for node in ast.walk(tree):
        if isinstance(node, ast.While):
            node.body[:0] = ast.parse("next(_rounds)").body
    return f"_rounds = iter(range({MOST_ROUNDS}))\n{ast.unparse(tree)}"
