"""From a column's value, as a back end reads it, to what a Python worker would pass."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass

from twinudf.compiler import ir
from twinudf.compiler.columns import BITS, DATED, ColumnType
from twinudf.compiler.front import calls, containers, kinds, records, values
from twinudf.compiler.front.flow import Flow
from twinudf.compiler.front.values import Value, constant
from twinudf.compiler.library import columns, dicts
from twinudf.compiler.refusal import NotCompiledError

KINDS: dict[str, kinds.Kind] = dict.fromkeys((*BITS, *DATED), kinds.INT) | {
    "boolean": kinds.BOOL,
    "float": kinds.FLOAT,
    "double": kinds.FLOAT,
    "string": kinds.STR,
    "binary": kinds.BYTES,
    "void": kinds.NONE,
    "vector": kinds.VECTOR,
}


@dataclass
class Reader:
    flow: Flow
    arrow: bool
    is_shared: bool

    def read(self, code: ir.Expression, column: ColumnType, number: int) -> Value:
        kind = self._kind(column, (number,))
        value = values.member(Value(kind, code), kind)
        self._check_text(value, column)
        return self._converted(value, column, (number,))

    def _list(self, origin: Hashable) -> kinds.List:
        kind = self.flow.lists.made_at(origin)
        kind.mark(*["shared"] * self.is_shared)
        return kind

    def _kind(self, column: ColumnType, place: tuple[int, ...]) -> kinds.Kind:
        inner = tuple(self._kind(child, (*place, at)) for at, child in enumerate(column.children))
        kind: kinds.Kind
        if column.name in ("array", "map"):
            kind = self._list(place)
            kind.hold(inner[0])
        elif column.name == "struct":
            kind = kinds.Tuple(inner, column.fields, None)
        else:
            kind = KINDS[column.name]
        return kinds.join(kind, kinds.NONE) if column.nullable else kind

    def _check_text(self, value: Value, column: ColumnType) -> None:
        def one(present: Value) -> None:
            if present.kind is kinds.STR:
                calls.call(self.flow, columns.check_text, present)
            elif isinstance(present.kind, kinds.List):
                calls.iterate(self.flow, present, lambda x: self._check_text(x, *column.children))
            elif isinstance(present.kind, kinds.Tuple):
                items = containers.items_of(self.flow, present)
                for item, child in zip(items, column.children, strict=True):
                    self._check_text(item, child)

        if any(node.name == "string" for node in column.nodes()):
            self.flow.each([value], one)

    def _converted(self, value: Value, column: ColumnType, place: tuple[int, ...]) -> Value:
        if not any(node.name in (*DATED, "map") for node in column.nodes()):
            return value
        with self.flow.inside(path=("argument", place)):
            return self.flow.each([value], lambda one: self._rebuilt(one, column, place))

    def _rebuilt(self, value: Value, column: ColumnType, place: tuple[int, ...]) -> Value:
        flow = self.flow

        def inner(item: Value, at: int = 0) -> Value:
            return self._converted(item, column.children[at], (*place, at))

        if value.kind is kinds.NONE:
            return value
        if column.name == "date":
            return calls.call(flow, columns.to_date, value)
        if column.name in DATED:
            options = map(constant, (column.name == "timestamp", self.arrow))
            return calls.call(flow, columns.to_datetime, value, *options)
        if column.name == "struct":
            items = containers.items_of(flow, value)
            return containers.row(flow, column.fields, [inner(x, i) for i, x in enumerate(items)])
        if column.name == "array":
            made = containers.new_list(flow, 0)
            self._list((*flow.origin, None))
            calls.iterate(flow, value, lambda item: containers.push(flow, made, inner(item)))
            return made
        if not self.arrow:
            key = column.children[0].children[0]
            if key.name in DATED:
                raise NotCompiledError("a pickled map with dates as keys", "Pass useArrow=True.")
            value = calls.call(flow, columns.as_pickled, value, constant(key.name == "long"))
        made = calls.call(flow, dict)

        def enter(pair: Value) -> None:
            calls.call(flow, dicts.put, made, *containers.items_of(flow, inner(pair)))

        calls.iterate(flow, value, enter)
        return records.read_only(flow, made, "shared") if self.is_shared else made
