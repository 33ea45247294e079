"""Rewrites a program so that each variable is one machine value, and each operation one that the
run times have."""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce
from typing import NamedTuple

from twinudf.compiler.ir import nodes, types
from twinudf.compiler.ir.nodes import Expression, Function, Operation, Statement, Variable
from twinudf.compiler.ir.operations import effects_of
from twinudf.compiler.ir.types import ANY, BOOL, INT, ITEMS, MEMORY, NONE, Record, Tuple, Type
from twinudf.compiler.layout.constant_pool import Pool
from twinudf.compiler.layout.conversion import Emitter, Slots, field, number, tag_of
from twinudf.compiler.layout.lookup_counting import has_few_lookups
from twinudf.compiler.layout.representation import is_flat, slots_of, width_of
from twinudf.compiler.layout.step_counting import count_steps_locally
from twinudf.compiler.layout.storage import Storage
from twinudf.compiler.passes.pipeline import tidy

_TEXTS = (types.STR, types.BYTES)
_SAME_MEMORY = ("view", "as_str", "with_header", "behind")
_OF_SPANS = (*_SAME_MEMORY, "size", "is_ascii", "has_header", "start_of")
_MEMORY_OF = {
    **dict.fromkeys(("buffer", "extended"), "chunk"),
    **dict.fromkeys(("read_string", "read_binary"), "input_memory"),
    "error_message": "error_memory",
}


class LaidOut(NamedTuple):
    entry: Function
    constants: bytes


def lay_out(entry: Function) -> LaidOut:
    functions = list(nodes.reachable(entry))
    storage, pool = Storage(functions), Pool()
    done: dict[Function, Function] = {}
    skipped = [f for f in functions if f.is_cached_lookup] if has_few_lookups(functions) else []
    for function in (function for function in functions if function not in skipped):
        done[function] = _Flattener(function, done, storage, pool).flattened()
        count_steps_locally(done[function])
        tidy(done[function])
    return LaidOut(done[entry], pool.data())


class _Flattener(Emitter):
    def __init__(
        self, function: Function, done: dict[Function, Function], storage: Storage, pool: Pool
    ) -> None:
        super().__init__()
        self._function, self._done, self._storage, self._pool = function, done, storage, pool
        self._variables: dict[Variable, list[Variable]] = {}

    def flattened(self) -> Function:
        old = self._function
        parameters = [slot for parameter in old.parameters for slot in self._slots(parameter)]
        results = tuple(slot for result in old.results for slot in slots_of(result))
        return Function(old.name, parameters, results, self._body(old.body), old.site)

    def _slots(self, variable: Variable) -> list[Variable]:
        if variable not in self._variables:
            self._variables[variable] = [
                Variable(s, variable.hint) for s in slots_of(variable.type)
            ]
        return self._variables[variable]

    def _body(self, body: list[Statement]) -> list[Statement]:
        def fill() -> None:
            for statement in body:
                self._statement(statement)

        return self.block(fill)

    def _as(self, kind: Type, value: Expression) -> Slots:
        return self.convert(self._expression(value), value.type, kind)

    def _statement(self, node: Statement) -> None:
        match node:
            case nodes.Assign(None, value):
                self._expression(value)
            case nodes.Assign(target, value) if target:
                self.assign(self._slots(target), self._as(target.type, value))
            case nodes.Call(targets, function) if (
                function.is_cached_lookup and function not in self._done
            ):
                for target in targets:
                    self._statement(nodes.Assign(target, nodes.Constant(types.BYTES, b"")))
            case nodes.Call():
                self._call(node)
            case nodes.If(test, body, otherwise):
                (holds,) = self._expression(test)
                self.statements.append(nodes.If(holds, self._body(body), self._body(otherwise)))
            case nodes.Block(label, body):
                self.statements.append(nodes.Block(label, self._body(body)))
            case nodes.Loop(label, body):
                self.statements.append(nodes.Loop(label, self._body(body)))
            case nodes.ForEach():
                self._for_each(node)
            case nodes.Return(values):
                pairs = zip(self._function.results, values, strict=True)
                slots = tuple(slot for pair in pairs for slot in self._as(*pair))
                self.statements.append(nodes.Return(slots))
            case _:
                self.statements.append(node)

    def _call(self, node: nodes.Call) -> None:
        callee = self._done[node.function]
        pairs = zip(node.function.parameters, node.operands, strict=True)
        operands = tuple(slot for to, value in pairs for slot in self._as(to.type, value))
        results = [Variable(slot) for slot in callee.results] if node.targets else []
        self.statements.append(nodes.Call(results, callee, operands, self._body(node.on_error)))
        for target, kind in zip(node.targets, node.function.results, strict=False):
            self.assign(self._slots(target), self.convert(list(results), kind, target.type))

    def _for_each(self, node: nodes.ForEach) -> None:
        items, at, done = Variable(ITEMS, "items"), Variable(INT, "at"), nodes.Label()
        self.assign([items, at], [*self._expression(node.items), number(0)])

        def advance() -> None:
            is_past = Operation(BOOL, ">=", (at, self.compute(INT, "count", items)))
            self.statements.append(nodes.If(is_past, [nodes.Jump(done)]))
            stored = self._storage.element_of(node.items.type)
            self.assign(self._slots(node.target), self.load(items, at, stored, node.target.type))
            self.assign([at], [Operation(INT, "+", (at, number(1)))])

        loop = nodes.Loop(node.label, self.block(advance) + self._body(node.body))
        self.statements.append(nodes.Block(done, [loop]))

    def _expression(self, node: Expression) -> Slots:
        if type(node) is Variable:
            return list(self._slots(node))
        if type(node) is Operation:
            on_values: Callable[[Operation], Slots] | None = getattr(self, f"_on_{node.name}", None)
            return on_values(node) if on_values else self._primitive(node)
        assert type(node) is nodes.Constant
        if node.type not in _TEXTS:
            return [nodes.Constant(slot, node.value) for slot in slots_of(node.type)]
        pooled = self._pool.add(node.value.encode() if isinstance(node.value, str) else node.value)
        return [Operation(MEMORY, "constants"), Operation(INT, "span", (), pooled)]

    def _primitive(self, node: Operation) -> Slots:
        """A text becomes its memory and its span, or where that is enough only its span."""
        given = [self._expression(operand) for operand in node.operands]
        operands = [s for slots in given for s in (slots[-1:] if node.name in _OF_SPANS else slots)]
        slot = (slots_of(node.type) or (NONE,))[-1]
        if effects_of(node.name):
            result = self.compute(slot, node.name, *operands)
        else:
            result = Operation(slot, node.name, tuple(operands))
        if node.name in _SAME_MEMORY:
            return [given[0][0], result]
        if node.name in _MEMORY_OF:
            return [self.compute(MEMORY, _MEMORY_OF[node.name]), result]
        return [] if slot is NONE else [result]

    def _on_cast(self, node: Operation) -> Slots:
        return self._as(node.type, node.operands[0])

    def _on_has_tag(self, node: Operation) -> Slots:
        (value,) = node.operands
        present = [member.tag for member in value.type.members]
        inside = [tag for tag in present if tag in node.attribute]
        outside = [tag for tag in present if tag not in node.attribute]
        if not inside or not outside:
            return [nodes.Constant(BOOL, bool(inside))]
        tag = self._expression(value)[0]
        compare, join, tags = (
            ("==", "||", inside) if len(inside) <= len(outside) else ("!=", "&&", outside)
        )
        tests: Slots = [Operation(BOOL, compare, (tag, tag_of(name))) for name in tags]
        return [reduce(lambda a, b: Operation(BOOL, join, (a, b)), tests)]

    def _on_compose(self, node: Operation) -> Slots:
        assert isinstance(node.type, Tuple | Record)
        pairs = zip(node.type.items, node.operands, strict=True)
        parts = [(self._as(kind, value), kind) for kind, value in pairs]
        if is_flat(node.type):
            return [slot for slots, _ in parts for slot in slots]
        return [self.new_boxes(parts)]

    _on_new_record = _on_compose

    def _on_field(self, node: Operation) -> Slots:
        whole = node.operands[0]
        return self._field(self._expression(whole), whole.type, node.attribute, node.type)

    _on_part = _on_field

    def _field(self, slots: Slots, whole: Type, index: int, wanted: Type) -> Slots:
        assert isinstance(whole, Tuple | Record)
        if is_flat(whole):
            return self.convert(field(slots, whole, index), whole.items[index], wanted)
        return self.load(slots[0], number(index), ANY, wanted)

    def _on_field_at(self, node: Operation) -> Slots:
        whole = node.operands[0].type
        assert isinstance(whole, Tuple)
        *slots, index = self.cheap([s for part in node.operands for s in self._expression(part)])
        if not is_flat(whole):
            return self.load(slots[0], index, ANY, node.type)

        def case(at: int) -> tuple[Expression, Callable[[], Slots]]:
            return number(at), lambda: self._field(slots, whole, at, node.type)

        return self.switch(index, list(map(case, range(len(whole.items)))), node.type)

    def _on_set_part(self, node: Operation) -> Slots:
        record, value = node.operands
        self.store(self._expression(record)[0], number(node.attribute), ANY, self._as(ANY, value))
        return []

    def _width(self, listed: Type) -> Slots:
        return list(map(number, width_of(self._storage.element_of(listed))))

    def _on_new_list(self, node: Operation) -> Slots:
        room = self._expression(node.operands[0])
        return [self.compute(ITEMS, "new_items", number(0), *room, *self._width(node.type))]

    def _on_row_cache(self, node: Operation) -> Slots:
        return [self.compute(ITEMS, "cached_items", *self._width(node.type))]

    def _on_item(self, node: Operation) -> Slots:
        (items,), (index,) = map(self._expression, node.operands)
        return self.load(items, index, self._storage.element_of(node.operands[0].type), node.type)

    def _on_put(self, node: Operation) -> Slots:
        listed, *index, value = node.operands
        stored = self._storage.element_of(listed.type)
        slots = self._as(stored, value)
        (items,) = self.cheap(self._expression(listed))
        if index:
            (place,) = self._expression(index[0])
        else:
            place = self.compute(INT, "append_item", items, *self._width(listed.type))
        self.store(items, place, stored, slots)
        return []

    _on_push = _on_put

    def _on_parsed_int(self, node: Operation) -> Slots:
        (low,), (is_wide,) = map(self._expression, node.operands[:2])
        return [self.compute(INT, "unless_wide", low, is_wide)]
