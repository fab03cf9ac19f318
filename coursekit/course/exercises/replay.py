"""Running code in this process, and finding the statements on which one name depends."""

import ast
import copy
import symtable
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from types import CodeType, SimpleNamespace
from typing import Any

SUPPLIED = {"data", "exercise"}
MODULES = {"np", "pd", "ck", "stats"}
DEFINITIONS = (ast.FunctionDef, ast.ClassDef)


def leading_to(name: str, cells: Iterable[str]) -> list[str]:
    """The statements of these cells that give `name` its last value, in order."""
    statements: list[ast.stmt] = []
    for cell in cells:
        with suppress(SyntaxError, ValueError):
            symtable.symtable(cell, "<cell>", "exec")  # finds faults that parsing does not
            statements += ast.parse(cell).body
    functions = {one.name: one for one in statements if isinstance(one, DEFINITIONS)}
    wanted, kept = {name}, []
    for statement in reversed(statements):
        if wanted & set(_changed(statement)):
            kept.append(ast.unparse(statement))
            wanted = (wanted - _replaced(statement)) | _used(statement, functions)
            wanted -= SUPPLIED - {name}
    return kept[::-1]


def run(statements: Iterable[str], data: Any, forgiving: bool = False) -> dict[str, Any]:
    """The names that these statements leave behind. If `forgiving`, one that fails is skipped."""
    data = copy.deepcopy(data)
    namespace = {"__name__": "__main__", "data": data, "exercise": SimpleNamespace(data=data)}
    return run_in(namespace, statements, forgiving)


def run_in(
    namespace: dict[str, Any], statements: Iterable[str], forgiving: bool = False
) -> dict[str, Any]:
    """Run statements among these names."""
    for statement in statements:
        with suppress(*[Exception] * forgiving):
            exec(_compiled(statement), namespace)
    return namespace


@lru_cache(maxsize=512)  # A whole class is marked by the same checks and solutions.
def _compiled(source: str) -> CodeType:
    return compile(source, "<cell>", "exec")


def _used(statement: ast.AST, functions: dict[str, Any]) -> set[str]:
    """The names that a statement reads, and those that the functions it names will read."""
    names = set(_globals(symtable.symtable(ast.unparse(statement), "<cell>", "exec")))
    names |= {_owner(node.target) for node in ast.walk(statement) if type(node) is ast.AugAssign}
    others = {name: function for name, function in functions.items() if name not in names}
    return names.union(*(_used(functions[name], others) for name in names & set(functions)))


def _globals(scope: symtable.SymbolTable) -> Iterator[str]:
    for symbol in scope.get_symbols():
        if symbol.is_referenced() and (symbol.is_global() or scope.get_type() == "module"):
            yield symbol.get_name()
    for inner in scope.get_children():
        yield from _globals(inner)


def _replaced(statement: ast.stmt) -> set[str]:
    """The names whose earlier values are gone once a statement has run."""
    match statement:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
            return {name}
        case ast.Assign(targets=targets):
            nodes = [node for target in targets for node in ast.walk(target)]
            return {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    return set()


def _changed(node: ast.AST) -> Iterator[str]:
    """The names that a statement may bind, or whose objects it may alter."""
    match node:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
            yield name
            return
        case ast.comprehension():
            return
        case ast.alias(name=name, asname=alias):
            yield alias or name.partition(".")[0]
        case ast.Name(ctx=ast.Store()) | ast.Subscript(ctx=ast.Store()):
            yield _owner(node)
        case ast.Attribute(ctx=ast.Store()):
            yield _owner(node)
        case ast.Expr(value=ast.Call(func=called, args=arguments)):
            # A call whose result is thrown away is made for its effect, such as to append.
            if _owner(called) not in ("print", "display", "plt", "exercise"):
                yield from {*map(_owner, [called, *arguments])} - MODULES
    for child in ast.iter_child_nodes(node):
        yield from _changed(child)


def _owner(node: ast.AST) -> str:
    """The `x` of `x.a[0]`."""
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""
