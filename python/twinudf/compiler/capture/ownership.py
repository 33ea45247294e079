"""Finds the names whose NumPy array may be changed in place, since nothing else can see it.

Compiled code shares memory between arrays where NumPy copies, and copies where NumPy shares. That
cannot show for an array that a function makes, changes, and only then lets go of.
"""

from __future__ import annotations

import ast
from collections.abc import Mapping

_MAKERS = ("array", "astype", "copy", "full", "ones", "zeros", "zeros_like")
_BUILT_INS = ("len", "max", "min", "sum")
_READERS = (
    *("all", "any", "argmax", "argmin", "dot", "max", "mean", "median", "min", "norm", "shape"),
    *("size", "std", "sum", "tolist", "var"),
)
_LATER = (ast.Lambda, ast.FunctionDef, ast.GeneratorExp)


def uniquely_owned(function: ast.AST, parameters: set[str]) -> frozenset[str]:
    """The local names that are changed, and that only ever hold a new value until then."""
    parents = {child: node for node in ast.walk(function) for child in ast.iter_child_nodes(node)}
    uses: dict[str, list[ast.Name]] = {}
    for node in parents:
        if isinstance(node, ast.Name) and node.id not in parameters:
            uses.setdefault(node.id, []).append(node)
    bound_otherwise = {
        name
        for node in parents
        for name in (*getattr(node, "names", ()), getattr(node, "name", None))
        if isinstance(name, str)
    }
    return frozenset(n for n in uses.keys() - bound_otherwise if _is_alone(uses[n], parents))


def _is_alone(uses: list[ast.Name], parents: Mapping[ast.AST, ast.AST]) -> bool:
    def outer(node: ast.AST, *kinds: type) -> set[ast.AST]:
        """Short of the function itself."""
        parent = parents[node]
        if parent not in parents:
            return set()
        return outer(parent, *kinds) | ({parent} if isinstance(parent, kinds) else set())

    changes = [use for use in uses if _changes(use, parents[use])]
    if not changes or any(outer(use, *_LATER) for use in uses):
        return False
    loops = {loop for change in changes for loop in outer(change, ast.For, ast.While)}
    statements = (node for change in changes for node in outer(change, ast.Assign, ast.AugAssign))
    last_line = max((getattr(node, "end_lineno", 0) for node in statements), default=0)
    for use in uses:
        parent = parents[use]
        if use in changes or _only_reads(use, parent):
            continue
        if not isinstance(use.ctx, ast.Load):
            if not (isinstance(parent, ast.Assign) and parent.targets == [use] and _is_new(parent)):
                return False
        elif use.lineno <= last_line or loops & outer(use, ast.For, ast.While):
            return False
    return True


def _changes(use: ast.Name, parent: ast.AST) -> bool:
    if isinstance(parent, ast.Subscript) and parent.value is use:
        return isinstance(parent.ctx, ast.Store)
    return isinstance(parent, ast.AugAssign) and parent.target is use


def _is_new(statement: ast.Assign) -> bool:
    value = statement.value
    is_made = isinstance(value, ast.Call) and getattr(value.func, "attr", "") in _MAKERS
    return is_made or isinstance(value, ast.BinOp)


def _only_reads(use: ast.Name, parent: ast.AST) -> bool:
    if isinstance(parent, ast.Subscript):
        return parent.value is use and not isinstance(parent.slice, ast.Slice)
    if isinstance(parent, ast.Call):
        is_built_in = getattr(parent.func, "id", "") in _BUILT_INS and len(parent.args) == 1
        return use in parent.args and (is_built_in or getattr(parent.func, "attr", "") in _READERS)
    is_read = isinstance(parent, ast.Attribute) and parent.attr in _READERS
    return is_read or isinstance(parent, ast.BinOp | ast.Compare | ast.UnaryOp)
