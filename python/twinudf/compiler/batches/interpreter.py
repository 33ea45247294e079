"""Follows the statements and the calls of a batch's code, once, for one row of each column.

Every test in that code must be of constants, so it takes one path for all batches. None of the
user's code is run.
"""

from __future__ import annotations

import ast
import inspect
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from types import BuiltinMethodType, FunctionType, MethodType
from typing import Any

from twinudf.compiler.batches import applying, constants, expressions, frames, registry, row_code
from twinudf.compiler.batches.batch import BY_ROWS
from twinudf.compiler.batches.equivalence import Equivalence
from twinudf.compiler.batches.runtime import Runtime
from twinudf.compiler.batches.values import (
    Batches,
    Carried,
    Closure,
    Column,
    Frame,
    Method,
    Variables,
    Zipped,
    is_constant,
)
from twinudf.compiler.capture import environment, objects
from twinudf.compiler.capture.source import Definition
from twinudf.compiler.lower import functions
from twinudf.compiler.lower.flow import Flow
from twinudf.compiler.lower.paths import JoinPoint
from twinudf.compiler.refusal import NotCompiledError, function_behind, quoted

_DEEPEST = 30
_ONE_EACH = "Write one `for` over the batches, which yields one result for each."
_OF_MANY_ROWS = (
    *("sum", "min", "max", "any", "all", "sorted", "mean", "std", "median", "cumsum"),
    *("enumerate", "range", "percentile", "unique", "qcut", "set", "diff", "var", "dot"),
)


@dataclass
class _Jump(Exception):
    node: ast.stmt
    value: Any = None


class Interpreter(expressions.Evaluator):
    def __init__(self, flow: Flow, runtime: Runtime, dropped: JoinPoint | None) -> None:
        super().__init__(flow, runtime, dropped)
        self._results: list[list[Batches]] = []
        """For each call that is being followed: the iterators that it has yielded from."""
        self._yielded: list[Any] | None = None
        """Inside a loop over the batches: what it has yielded."""

    def follow(self, callee: Any, arguments: list[Any], keywords: dict[str, Any]) -> Any:
        if callable(callee) and not _is_a_librarys(callee):
            self.flow.unit.reads.note(callee)
        if isinstance(callee, Method):
            return expressions.method(self, callee.holder, callee.name, *arguments, **keywords)
        if type(callee) is partial:
            return self.follow(callee.func, [*callee.args, *arguments], callee.keywords | keywords)
        if isinstance(callee, MethodType) and objects.has_source(callee.__func__):
            return self.follow(callee.__func__, [callee.__self__, *arguments], keywords)
        if isinstance(callee, Closure):
            return self._enter(
                callee.definition, callee.outer, callee.defaults, arguments, keywords
            )
        if isinstance(callee, FunctionType) and not _is_a_librarys(callee):
            definition = functions.definition_of(self.flow.unit, callee)
            given = inspect.signature(callee, follow_wrapped=False).parameters.values()
            defaults = {one.name: one.default for one in given if one.default is not one.empty}
            return self._enter(definition, None, defaults, arguments, keywords)
        if (
            objects.is_object(callee)
            and not _is_a_librarys(callee)
            and function_behind(callee) is not callee
        ):
            self.flow.unit.reads.note(type(callee))
            return self.follow(function_behind(callee), [callee, *arguments], keywords)
        return self._call_a_library(callee, arguments, keywords)

    def _call_a_library(self, callee: Any, arguments: list[Any], keywords: dict[str, Any]) -> Any:
        first, name = next(iter(arguments), None), getattr(callee, "__name__", "")
        owner = callee.__self__ if isinstance(callee, BuiltinMethodType) else None
        if type(owner) is list and name == "append" and len(arguments) == 1:
            self.check_owns(owner)
            return callee(first)
        if is_constant((arguments, keywords)) and constants.is_pure(callee, arguments):
            return constants.call(self, callee, arguments, keywords)
        if callee is len and len(arguments) == 1:
            return len(first) if type(first) in (list, tuple, dict) else self.length_of(first)
        if callee is zip and keywords.keys() <= {"strict"}:
            if all(isinstance(one, Column) for one in arguments):
                return Zipped(tuple(arguments))
            return [*zip(*map(expressions.items_of, arguments), strict=False)]
        if callee is map and len(arguments) > 1 and not keywords:
            return self._map(*arguments)
        if callee is partial and arguments and is_constant((arguments, keywords)):
            return partial(arguments[0], *arguments[1:], **keywords)
        if known := registry.name_of(callee):
            if not self.runtime.pandas and known.startswith(("numpy", "pandas")):
                raise NotCompiledError(f"{known} in an Arrow UDF", "Use pyarrow.compute.")
            return registry.call(known, self, *arguments, **keywords)
        if name in _OF_MANY_ROWS and not is_constant(arguments):
            raise expressions.of_many_rows(f"`{name}`")
        if not callable(callee):
            raise NotCompiledError(f"a call of a {expressions.kind_of(callee)}", BY_ROWS)
        raise environment.unknown_call(callee)

    def _map(self, function: Any, *sources: Any) -> Any:
        if len(sources) == 1 and isinstance(sources[0], Batches):
            return Batches(self.follow(function, [self.start_batches(sources[0])], {}))
        if not all(isinstance(one, Column) for one in sources):
            return [
                self.follow(function, [*given], {})
                for given in zip(*map(expressions.items_of, sources), strict=False)
            ]
        likeness = Equivalence()
        given = [applying.element(self, one, likeness) for one in sources]
        return applying.called(self, function, given, likeness).view(form="iterator")

    def _enter(
        self,
        definition: Definition,
        outer: Variables | None,
        defaults: dict[str, Any],
        arguments: list[Any],
        keywords: dict[str, Any],
    ) -> Any:
        try:
            bound = definition.signature(defaults.items()).bind(*arguments, **keywords)
        except TypeError as error:
            construct = f"this call of {definition.name}: {error}"
            raise NotCompiledError(construct, "Pass what its signature asks for.") from None
        if len(self._results) >= _DEEPEST:
            raise NotCompiledError("calls that nest this deep", "Use a loop.")
        bound.apply_defaults()
        variables = Variables(definition, definition.names.local, outer)
        before, self._yielded = self._yielded, None
        self._results.append([])
        try:
            with self.inside(variables):
                for name, value in bound.arguments.items():
                    self._bind(name, value)
                found = self._run_to_the_end(definition.body)
        finally:
            self._yielded = before
            results = self._results.pop()
        if definition.is_generator and len(results) != 1:
            raise NotCompiledError("a generator that does not loop over the batches", _ONE_EACH)
        return results[0] if definition.is_generator else found

    def _run_to_the_end(self, body: Sequence[ast.stmt]) -> Any:
        try:
            self._run(body)
        except _Jump as jump:
            return jump.value
        return None

    def _run(self, body: Sequence[ast.stmt]) -> None:
        for node in body:
            with self.at(node):
                self._execute(node)

    def _execute(self, node: ast.stmt) -> None:
        match node:
            case ast.Expr(ast.Yield(value)) if value and self._yielded is not None:
                self._yielded.append(_as_it_is_now(self.evaluate(value)))
            case ast.Expr(ast.YieldFrom(value)) if self._yielded is None:
                self._results[-1].append(Batches(self.start_batches(self.evaluate(value))))
            case ast.Expr(ast.Yield() | ast.YieldFrom()):
                raise NotCompiledError("this `yield`", _ONE_EACH)
            case ast.Expr(value):
                self.evaluate(value)
            case ast.Assign(targets, value):
                found = self.evaluate(value)
                for target in targets:
                    self.assign(target, found)
            case ast.AnnAssign(target, _, value):
                if value:
                    self.assign(target, self.evaluate(value))
            case ast.AugAssign(target, op, value):
                self._update(target, op, value)
            case ast.Delete([ast.Subscript(holder, key)]):
                expressions.method(self, self.evaluate(holder), "__delitem__", self.evaluate(key))
            case ast.If(test, body, otherwise):
                self._run(body if expressions.truth(self, self.evaluate(test)) else otherwise)
            case ast.For():
                self._loop(node)
            case ast.Return(value):
                raise _Jump(node, value and self.evaluate(value))
            case ast.Continue() | ast.Break():
                raise _Jump(node)
            case ast.FunctionDef(name=name, decorator_list=[]):
                self._bind(name, expressions.closure(self, node))
            case ast.Import(aliases):
                for alias in aliases:
                    top = alias.name if alias.asname else alias.name.partition(".")[0]
                    constants.imported(self, alias.name)
                    self._bind(alias.asname or top, constants.imported(self, top))
            case ast.ImportFrom(str(module), aliases, 0):
                for alias in aliases:
                    if (inner := f"{module}.{alias.name}") in (
                        *registry.LIBRARIES,
                        *environment.MODULES,
                    ):
                        constants.imported(self, inner)
                    found = constants.attribute(self, constants.imported(self, module), alias.name)
                    self._bind(alias.asname or alias.name, found)
            case ast.Pass() | ast.Global():
                pass
            case _:
                raise NotCompiledError(f"{quoted(node)} outside a row's code", BY_ROWS)

    def _bind(self, name: str, value: Any) -> None:
        if name not in self.variables.local:
            self.check_owns(None)
        if isinstance(value, Zipped) or (isinstance(value, Column) and value.form == "iterator"):
            raise NotCompiledError("an iterator in a variable", "Write it where it is looped over.")
        self.variables.values[name] = value

    def assign(self, target: ast.expr, value: Any) -> None:
        if isinstance(target, ast.Name):
            self._bind(target.id, value)
        elif isinstance(target, ast.Subscript):
            if isinstance(target.value, ast.Subscript):
                raise NotCompiledError("a chained assignment", "Write `frame.loc[mask, name] = x`.")
            self.store_item(self.evaluate(target.value), self.evaluate(target.slice), value)
        elif (
            isinstance(target, ast.Tuple | ast.List)
            and type(value) in (tuple, list)
            and len(value) == len(target.elts)
        ):
            for part, one in zip(target.elts, [*value], strict=True):
                self.assign(part, one)
        elif (
            isinstance(target, ast.Attribute)
            and target.attr == "columns"
            and isinstance(frame := self.evaluate(target.value), Frame)
        ):
            frames.set_labels(self, frame, value)
        else:
            raise NotCompiledError(
                f"this assignment to {quoted(target)}",
                "Assign to plain names, or to `frame[name]`.",
            )

    def _update(self, target: ast.expr, op: ast.operator, operand: ast.expr) -> None:
        place = (
            [self.evaluate(one) for one in (target.value, target.slice)]
            if isinstance(target, ast.Subscript) and not isinstance(target.value, ast.Subscript)
            else []
        )
        old = expressions.item(self, *place) if place else self.evaluate(target)
        new = expressions.binary(self, op, old, self.evaluate(operand))
        if isinstance(old, Column):
            if old.form == "ndarray" and (new.dtype, new.form) != (old.dtype, old.form):
                raise NotCompiledError(
                    "a change of an array's dtype in place", "Write `a = a + b`."
                )
            frames.change(self, old, new)
        elif type(old) in (list, set, dict):
            raise NotCompiledError("a collection that is changed in place", "Write `a = a + b`.")
        found = old if isinstance(old, Column) else new
        if place:
            self.store_item(place[0], place[1], found)
        else:
            self.assign(target, found)

    def start_batches(self, source: Any) -> Any:
        if not isinstance(source, Batches) or source.is_read:
            raise NotCompiledError("this loop over the batches", _ONE_EACH)
        source.is_read = True
        held = source.item if type(source.item) is tuple else [source.item]
        self.own = {id(one): one for one in held if isinstance(one, Frame)}
        return source.item

    def _loop(self, loop: ast.For) -> None:
        source = self.evaluate(loop.iter)
        if isinstance(source, Column | Zipped):
            return self._loop_over_values(loop, source)
        if isinstance(source, Batches):
            return self._loop_over_batches(loop, source)
        for one in expressions.items_of(source):
            self.assign(loop.target, one)
            if not self._goes_on(loop.body):
                return None
        return self._run(loop.orelse)

    def _goes_on(self, body: Sequence[ast.stmt]) -> bool:
        try:
            self._run(body)
        except _Jump as jump:
            if isinstance(jump.node, ast.Return):
                raise
            return isinstance(jump.node, ast.Continue)
        return True

    def _forget(self, loop: ast.For) -> None:
        names = row_code.stored_names([loop.target, *loop.body])
        self.variables.values |= dict.fromkeys(names, Carried())

    def _loop_over_batches(self, loop: ast.For, source: Batches) -> None:
        self._forget(loop)
        self.assign(loop.target, self.start_batches(source))
        yielded: list[Any] = []
        self._yielded = yielded
        try:
            goes_on = self._goes_on(loop.body)
        except _Jump:
            goes_on = False
        if len(yielded) != 1 or not goes_on or loop.orelse:
            raise NotCompiledError("a loop that does not yield once for each batch", _ONE_EACH)
        self._forget(loop)
        self._yielded, self.own = None, {}
        self._results[-1].append(Batches(yielded[0]))

    def _loop_over_values(self, loop: ast.For, source: Column | Zipped) -> None:
        held, stored = self.variables.values, row_code.stored_names([loop.target, *loop.body])
        named = (applying.list_of(node) for statement in loop.body for node in ast.walk(statement))
        lists = [name for name in dict.fromkeys(named) if name and name not in stored]
        for name in lists:
            self.check_owns(held.get(name))
            if type(held[name]) is not list or held[name]:
                raise NotCompiledError(
                    f"a loop that adds to `{name}`, which is not empty", row_code.ONCE
                )
        if not lists or len({id(held[name]) for name in lists}) < len(lists):
            raise NotCompiledError("a loop over the values that fills no list", row_code.ONCE)
        columns = applying.appended(self, self.variables, source, loop, lists)
        self._forget(loop)
        for name, column in zip(lists, columns, strict=True):
            held[name].append(Carried())  # for any other name of the list
            del self.own[id(held[name])]
            held[name] = column


def _is_a_librarys(callee: Any) -> bool:
    """pandas' own code is not followed, wherever it is installed."""
    is_foreign = isinstance(callee, FunctionType) and environment.is_foreign(callee)
    return (
        is_foreign or str(getattr(callee, "__module__", "")).partition(".")[0] in registry.LIBRARIES
    )


def _as_it_is_now(value: Any) -> Any:
    """Spark has converted a result before the generator goes on."""
    if isinstance(value, Frame):
        return Frame({label: one.copy() for label, one in value.columns.items()}, value.rows)
    return value.copy() if isinstance(value, Column) else value
