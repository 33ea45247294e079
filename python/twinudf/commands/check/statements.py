"""The interpreter's statements. Where it cannot tell which way the job goes, it goes both ways,
and afterwards knows only what they agree on."""

from __future__ import annotations

import ast
from abc import abstractmethod
from collections.abc import Sequence
from types import FunctionType
from typing import Any

from twinudf.commands.check.declarations import Udf
from twinudf.commands.check.expressions import MORE, Expressions
from twinudf.commands.check.scopes import Scope, stored_names
from twinudf.commands.check.values import JobClass, Unknown


class Statements(Expressions):
    visited: set[ast.stmt]
    skipped: dict[ast.stmt, tuple[Sequence[ast.stmt], ast.expr | None, Scope]]
    """By their first statement: the blocks that were not entered, and the test that said so."""
    classes: list[JobClass]

    @abstractmethod
    def decorate(self, decorator: Any, value: Any, site: str) -> Any: ...

    def run(self, body: Sequence[ast.stmt], scope: Scope) -> bool:
        """Whether the code after it may be reached."""
        for at, node in enumerate(body):
            self.visited.add(node)
            if not self._run_one(node, scope):
                self._skip(body[at + 1 :], getattr(node, "test", None), scope)
                return False
        return True

    def _run_one(self, node: ast.stmt, scope: Scope) -> bool:
        match node:
            case ast.Import() | ast.ImportFrom():
                self.importer.run(node, scope)
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                self._bind_decorated(node, self.define(node, scope), scope)
            case ast.ClassDef():
                self._bind_decorated(node, self._class(node, scope), scope)
            case ast.Assign(targets, given):
                self._assign_all(targets, self.evaluate(given, scope), scope)
            case ast.AnnAssign(target, _, given):
                if given:
                    self._assign_all([target], self.evaluate(given, scope), scope)
            case ast.AugAssign(target, op, given):
                old = self.evaluate(target, scope)
                new = self.operate(op, old, self.evaluate(given, scope))
                self.constants.note_a_change(old)
                self.assign(target, new, scope)
            case ast.Delete(targets):
                self._assign_all([t for t in targets if not isinstance(t, ast.Name)], None, scope)
            case ast.If(test, yes, no):
                truth = self.constants.truth(self.evaluate(test, scope))
                if truth is None:
                    return self._run_any([yes, no], scope)
                self._skip(no if truth else yes, test, scope)
                return self.run(yes if truth else no, scope)
            case ast.For() | ast.AsyncFor() | ast.While():
                return self._loop(node, scope)
            case ast.With(items, body) | ast.AsyncWith(items, body):
                for item in items:
                    self.evaluate(item.context_expr, scope)
                    scope.forget(stored_names([item]))
                if any("suppress" in ast.unparse(item) for item in items):
                    return self._run_any([body, []], scope)
                return self.run(body, scope)
            case ast.Match(subject, cases):
                self.evaluate(subject, scope)
                scope.forget(stored_names(case.pattern for case in cases))
                return self._run_any([*(case.body for case in cases), []], scope)
            case ast.Return(given):
                scope.results.append(given and self.evaluate(given, scope))
                return False
            case _ if hasattr(node, "handlers"):
                return self._try(node, scope)
            case _:
                self.spread(
                    [p for p in ast.iter_child_nodes(node) if isinstance(p, ast.expr)], scope
                )
        return not isinstance(node, ast.Raise)

    def _skip(self, body: Sequence[ast.stmt], test: ast.expr | None, scope: Scope) -> None:
        if body:
            self.skipped.setdefault(body[0], (body, test, scope))

    def _run_any(self, bodies: Sequence[Sequence[ast.stmt]], scope: Scope) -> bool:
        before, after = scope.saved(), []
        for body in bodies:
            scope.restore([before])
            if self.run(body, scope):
                after.append(scope.saved())
        if after:
            scope.restore(after)
        return bool(after)

    def _try(self, node: Any, scope: Scope) -> bool:
        scope.forget(handler.name for handler in node.handlers if handler.name)
        ways = [[*node.body, *node.orelse], *(handler.body for handler in node.handlers)]
        goes_on = self._run_any(ways, scope)
        return self.run(node.finalbody, scope) and goes_on

    def _loop(self, node: ast.For | ast.AsyncFor | ast.While, scope: Scope) -> bool:
        if not isinstance(node, ast.While):
            source = self.evaluate(node.iter, scope)
            jumps = any(isinstance(part, ast.Break | ast.Continue) for part in ast.walk(node))
            for item in [MORE] if jumps else self.rounds(source):
                if item is MORE:
                    break
                self.assign(node.target, item, scope)
                if not self.run(node.body, scope):
                    return False
            else:
                self._skip(node.body, node.target, scope)
                return self.run(node.orelse, scope)
        names = list(stored_names([node]))
        scope.forget(names)
        for body in (node.body, node.orelse):
            self.run(body, scope)
            scope.forget(names)
        return True

    def _assign_all(self, targets: Sequence[ast.expr], value: Any, scope: Scope) -> None:
        for target in targets:
            self.assign(target, value, scope)
            if isinstance(value, Udf) and isinstance(target, ast.Name) and _has_no_name(value):
                value.name = target.id

    def _bind_decorated(
        self, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef, value: Any, scope: Scope
    ) -> None:
        for part in reversed(node.decorator_list):
            value = self.decorate(self.evaluate(part, scope), value, f"{scope.file}:{part.lineno}")
        if isinstance(value, Udf):
            value.name = node.name
        scope.bind(node.name, value)

    def _class(self, node: ast.ClassDef, scope: Scope) -> Any:
        """Only an exception with no members is made for real, as making a class may run code."""
        bases = self.spread(node.bases, scope)
        inner = scope.inner(stored_names(node.body))
        inner.around_class = scope
        self.run(node.body, inner)
        members = inner.saved()
        if len(bases) == 1 and isinstance(bases[0], type) and issubclass(bases[0], Exception):
            has_code = members or node.keywords
            return Unknown() if has_code else type(node.name, (bases[0],), {"__module__": "job"})
        for base in bases:
            members = (base.members if isinstance(base, JobClass) else {}) | members
        made = JobClass(node.name, members)
        self.classes.append(made)
        return made


def _has_no_name(udf: Udf) -> bool:
    """Of its own: all that a factory makes share their function's."""
    function = udf.function
    is_made = isinstance(function, FunctionType) and function.__closure__
    return udf.name.startswith("<") or bool(is_made and udf.name == function.__name__)
