"""Proves that a function stays Python whatever its arguments' types are.

Trying types cannot prove that, as there is no end of structs. The proof is that every way to a
`return` passes an obstacle that the compiler has reported, and that is about no argument: a
library's name, a call of what it lacks, or a kind of statement. A return for NULL or empty
arguments does not count, since a UDF that can finish only those is left in Python.
"""

from __future__ import annotations

import ast
from collections.abc import Sequence
from types import FunctionType

from twinudf.commands.check.captured_names import CapturedNames
from twinudf.compiler import NotCompiledError
from twinudf.compiler.capture import environment
from twinudf.compiler.capture.state import state_of
from twinudf.compiler.refusal import SharedStateError

_BY_KIND = (ast.With, ast.ClassDef, ast.Import, ast.ImportFrom)
_NOT_SURE_TO_RUN = (ast.Lambda, ast.GeneratorExp, ast.ListComp, ast.SetComp, ast.DictComp)


def is_unavoidable(function: FunctionType, obstacles: Sequence[NotCompiledError]) -> bool:
    if any(isinstance(one, SharedStateError) for one in obstacles) and state_of([function]).change:
        return True
    return _cannot_return(function, obstacles, ())


def _cannot_return(
    function: FunctionType, obstacles: Sequence[NotCompiledError], callers: tuple[object, ...]
) -> bool:
    try:
        names = CapturedNames(function)
    except NotCompiledError:  # such as `async def` or `**keywords`
        return True
    proof = _Proof(names, obstacles, (*callers, function))
    return names.definition.is_generator or proof.is_blocked(names.definition.body)


class _Proof:
    def __init__(
        self, names: CapturedNames, obstacles: Sequence[NotCompiledError], path: tuple[object, ...]
    ) -> None:
        self._names, self._obstacles, self._path = names, obstacles, path
        file = names.function.__code__.co_filename
        self._lines = {one.site.line for one in obstacles if one.site and one.site.file == file}

    def is_blocked(self, body: Sequence[ast.stmt]) -> bool:
        """Whether no way through it returns or reaches its end."""
        for at, node in enumerate(body):
            if isinstance(node, ast.Raise) or self._meets_one(node):
                return True
            if isinstance(node, ast.If):
                rest = body[at + 1 :]
                is_guard = self._is_guard(node.test) and _returns_at_once(node.body)
                ways = [node.orelse] if is_guard else [node.body, node.orelse]
                return all(self.is_blocked([*way, *rest]) for way in ways)
            if isinstance(node, ast.Try) and not node.finalbody and self._meets_one(node.body[0]):
                # Unless what comes before the obstacle raises, and a handler goes on.
                rest = body[at + 1 :]
                return all(self.is_blocked([*handler.body, *rest]) for handler in node.handlers)
            if any(isinstance(part, ast.Return) for part in ast.walk(node)):
                return False
        return False

    def _meets_one(self, node: ast.AST) -> bool:
        """Whether each run of it does."""
        match node:
            case _ if isinstance(node, _BY_KIND):
                return node.lineno in self._lines
            case ast.IfExp(test, ast.Constant() | ast.Name(), work) if self._is_guard(test):
                return self._meets_one(work)
            case ast.IfExp(test, work, ast.Constant() | ast.Name()) if self._is_guard(_not(test)):
                return self._meets_one(work)
            case ast.IfExp(test, yes, no):
                return self._meets_one(test) or (self._meets_one(yes) and self._meets_one(no))
            case ast.If(first) | ast.While(first) | ast.For(_, first) | ast.BoolOp(_, [first, *_]):
                return self._meets_one(first)
            case ast.Attribute() if isinstance(self._names.value_of(node), NotCompiledError):
                return node.lineno in self._lines
            case ast.Call(callee) if self._is_lacking(self._names.value_of(callee)):
                return True
            case ast.Return() | ast.Assign() | ast.AnnAssign() | ast.AugAssign() | ast.Expr():
                pass
            case _ if isinstance(node, (ast.stmt, *_NOT_SURE_TO_RUN)):
                return False
        return any(map(self._meets_one, ast.iter_child_nodes(node)))

    def _is_guard(self, test: ast.expr) -> bool:
        match test:
            case ast.BoolOp(ast.Or(), tests):
                return all(map(self._is_guard, tests))
            case ast.UnaryOp(ast.Not(), ast.Name(name)) | ast.Compare(
                ast.Name(name), [ast.Is()], [ast.Constant(None)]
            ):
                is_the_udf = len(self._path) == 1
                return is_the_udf and name in (p.name for _, p in self._names.definition.parameters)
        return False

    def _is_lacking(self, callee: object) -> bool:
        if isinstance(callee, FunctionType) and not environment.is_foreign(callee):
            return callee not in self._path and _cannot_return(callee, self._obstacles, self._path)
        construct = environment.unknown_call(callee).construct
        return any(one.construct == construct for one in self._obstacles)


def _returns_at_once(body: Sequence[ast.stmt]) -> bool:
    first = body[0]
    return isinstance(first, ast.Return) and isinstance(first.value, ast.Constant | ast.Name | None)


def _not(test: ast.expr) -> ast.expr:
    if isinstance(test, ast.Compare) and isinstance(test.ops[0], ast.IsNot):
        return ast.Compare(test.left, [ast.Is()], test.comparators)
    return ast.UnaryOp(ast.Not(), test)
