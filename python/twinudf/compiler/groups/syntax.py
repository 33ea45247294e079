"""A flow that knows pandas' objects. It looks at the operands of a node before the usual lowering
does, and lowers the node itself if one of them is such an object."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial, singledispatch
from types import MappingProxyType
from typing import Any, TypeAlias, TypeVar

from twinudf.compiler.groups import calls, frames, one_row
from twinudf.compiler.groups.group import any_is_pandas, class_of
from twinudf.compiler.library.groups import storage
from twinudf.compiler.lower import assignment, expressions, kinds, literal_collections, statements
from twinudf.compiler.lower.lowerer import Lowerer
from twinudf.compiler.lower.values import Scope, Value, constant
from twinudf.compiler.refusal import NotCompiledError, function_behind

T = TypeVar("T")
Usual: TypeAlias = Callable[[], Any]
"""Lowers the node as in any other program."""

_COMPARISONS = {
    ast.Eq: "eq",
    ast.NotEq: "ne",
    ast.Lt: "lt",
    ast.LtE: "le",
    ast.Gt: "gt",
    ast.GtE: "ge",
}


class GroupLowerer(Lowerer):
    _lowered: Mapping[tuple[Scope, ast.AST], Value] = MappingProxyType({})

    def at(self, node: Any, lower: Callable[[Any, Any], T]) -> T:
        if self._lowered and (found := self._lowered.get((self.context.scope, node))):
            return found  # type: ignore[return-value]
        if self.in_library or lower not in (expressions.lower, statements.lower):
            return super().at(node, lower)
        lowered: T = super().at(node, lambda *_: _lower(node, self, partial(lower, node, self)))
        return lowered

    @contextmanager
    def having(self, lowered: Mapping[Any, Value]) -> Iterator[None]:
        """These nodes are not lowered again."""
        more = {(self.context.scope, node): value for node, value in lowered.items()}
        before, self._lowered = self._lowered, {**self._lowered, **more}
        try:
            yield
        finally:
            self._lowered = before

    def call_value(
        self, callee: Value, arguments: Sequence[Value], keywords: Mapping[str, Value]
    ) -> Value:
        is_known = isinstance(callee.kind, kinds.Static)
        found = calls.call(self, callee.known, arguments, keywords) if is_known else None
        return found or super().call_value(callee, arguments, keywords)

    def iterate(self, source: Value, body: Callable[[Value], object]) -> None:
        usual = super().iterate
        if any_is_pandas(source):
            self.each([source], lambda one: usual(calls.iterator(self, one), body))
        else:
            usual(source, body)


def _with(flow: GroupLowerer, lowered: Mapping[Any, Value], usual: Usual) -> Any:
    with flow.having(lowered):
        return usual()


def _operand(flow: GroupLowerer, node: ast.expr) -> Value:
    """A list of constants, such as of columns' names, stays a constant."""
    return flow.simple(literal_collections.lower_looped(flow, node))


def _proof(flow: GroupLowerer) -> one_row.Proof | None:
    found: one_row.Proof | None = flow.unit.cache.get(one_row.Proof)
    return found


@singledispatch
def _lower(node: ast.AST, flow: GroupLowerer, usual: Usual) -> Any:
    return usual()


@_lower.register(ast.List)
@_lower.register(ast.Dict)
def _(node: ast.List | ast.Dict, flow: GroupLowerer, usual: Usual) -> Any:
    proof = _proof(flow)
    return one_row.written(flow, node) if proof and node in proof.displays else usual()


@_lower.register(ast.ListComp)
@_lower.register(ast.SetComp)
@_lower.register(ast.DictComp)
@_lower.register(ast.GeneratorExp)
def _(node: ast.ListComp, flow: GroupLowerer, usual: Usual) -> Any:
    source = node.generators[0].iter
    if isinstance(source, ast.List):
        return usual()
    value = flow.lower(source)
    looped = calls.iterator(flow, value) if class_of(value.kind) else calls.as_list(flow, value)
    return _with(flow, {source: looped}, usual)


@_lower.register
def _(node: ast.Compare, flow: GroupLowerer, usual: Usual) -> Any:
    if not (name := _COMPARISONS.get(type(node.ops[0]))):
        return usual()
    sides = node.left, node.comparators[0]
    operands = [flow.simple(flow.lower(side)) for side in sides]
    if not any_is_pandas(*operands) or len(node.ops) > 1:
        return _with(flow, dict(zip(sides, operands, strict=True)), usual)

    def compared(*pair: Value) -> Value:
        if not (owner := next(filter(any_is_pandas, pair), None)):
            return _with(flow, dict(zip(sides, pair, strict=True)), usual)  # type: ignore[no-any-return]
        return calls.method(flow, owner, f"__{name}__", pair, {})

    return flow.each(operands, compared)


@_lower.register
def _(node: ast.Attribute, flow: GroupLowerer, usual: Usual) -> Any:
    def of_one(one: Value) -> Any:
        if not class_of(one.kind):
            return _with(flow, {node.value: one}, usual)
        if f"{one.kind.name}.{node.attr}" in storage.PROPERTIES:
            return calls.method(flow, one, node.attr, [one], {})
        if found := frames.attribute(flow, one, node.attr):
            return found
        raise calls.refusal(f"{one.kind.name}.{node.attr}")

    holder = flow.lower(node.value)
    if not any_is_pandas(holder):
        return calls.of_a_module(holder, node.attr) or of_one(holder)
    return flow.each([holder], of_one)


@_lower.register
def _(node: ast.Subscript, flow: GroupLowerer, usual: Usual) -> Any:
    lowered = {node.value: flow.lower(node.value)}
    if frames.is_frame(lowered[node.value]) and isinstance(node.slice, ast.List):
        lowered[node.slice] = _operand(flow, node.slice)
    return _with(flow, lowered, usual)


@_lower.register
def _(node: ast.Call, flow: GroupLowerer, usual: Usual) -> Any:
    if (proof := _proof(flow)) and node in proof.calls:
        return _data_frame(flow, node, proof)
    if not isinstance(method := node.func, ast.Attribute):
        return usual()

    def of_one(one: Value) -> Any:
        if not class_of(one.kind):
            return _with(flow, {method.value: one}, usual)
        if f"{one.kind.name}.{method.attr}" in storage.PROPERTIES:
            flow.fail(TypeError)
        written = [*node.args, *(keyword.value for keyword in node.keywords)]
        lists = {x: t for x in written if (t := literal_collections.as_table(flow, x))}
        with flow.having(lists):
            given, named = _arguments(flow, node)
        return calls.method(flow, one, method.attr, [one, *given], named)

    holder = flow.lower(method.value)
    if callee := calls.of_a_module(holder, method.attr):
        return flow.call_value(callee, *_arguments(flow, node))
    return flow.each([holder], of_one) if any_is_pandas(holder) else of_one(holder)


def _arguments(flow: GroupLowerer, node: ast.Call) -> tuple[list[Value], dict[str, Value]]:
    if not all(keyword.arg for keyword in node.keywords):
        raise NotCompiledError("`**` in this call", "Name each argument.")
    given = expressions.lower_all(flow, node.args)
    return given, {str(keyword.arg): flow.lower(keyword.value) for keyword in node.keywords}


def _data_frame(flow: GroupLowerer, node: ast.Call, proof: one_row.Proof) -> Value:
    named = {keyword.arg: keyword.value for keyword in node.keywords}
    data = flow.lower(node.args[0] if node.args else named["data"])
    if "index" in named:
        flow.lower(named["index"])
    columns = frames.listed(_operand(flow, named["columns"])) if "columns" in named else None
    return one_row.finished(flow, proof.result, data, columns)


@_lower.register
def _(node: ast.Assign, flow: GroupLowerer, usual: Usual) -> Any:
    target, *others = node.targets
    if others or isinstance(node.value, ast.List | ast.Tuple):
        return usual()
    if isinstance(target, ast.Tuple):
        return _with(flow, {node.value: calls.as_list(flow, flow.lower(node.value))}, usual)
    if not isinstance(target, ast.Subscript) or not isinstance(target.value, ast.Name):
        return usual()
    scope, name = flow.context.scope, target.value.id
    if not frames.is_frame(frame := flow.bindings.get((scope, name), constant(None))):
        return usual()
    value, key = flow.lower(node.value), flow.lower(target.slice)
    _check_has_one_name(flow, name)
    return assignment.bind(flow, name, frames.with_column(flow, frame, frames.name_of(key), value))


def _check_has_one_name(flow: GroupLowerer, name: str) -> None:
    """A change to a DataFrame gives its name a new one, so nothing else may refer to the old."""
    scope = flow.context.scope
    is_the_udf = scope.definition.function is function_behind(flow.unit.functions[0])
    is_outermost = (
        is_the_udf and not scope.parent and flow.context.path.count(scope.definition.node) == 1
    )
    others = [
        value.kind
        for key, value in flow.bindings.items()
        if key != (scope, name) and key[0] is scope
    ]
    held = [kind for other in others for kind in (*other.members, *kinds.within(other))]
    may_hide_it = any(isinstance(k, kinds.Conflict) or k.name == "Method" for k in held)
    if not is_outermost or may_hide_it or any(class_of(k) is storage.DataFrame for k in held):
        raise NotCompiledError(
            "a change to a DataFrame that may have another name", "Use df = df.assign(...)."
        )
