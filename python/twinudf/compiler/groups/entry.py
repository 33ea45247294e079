"""The function that a back end calls: from a group's arrays to what PySpark would store.

An integer column is float64 in the groups in which it holds a NULL. So the user's function is
lowered once for each choice of dtypes, and a group takes the one that fits it.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from types import FunctionType
from typing import cast

from twinudf.compiler.columns import ColumnType
from twinudf.compiler.groups import arguments, frames, one_row, results
from twinudf.compiler.groups.arguments import Column
from twinudf.compiler.groups.group import Group
from twinudf.compiler.groups.syntax import GroupLowerer
from twinudf.compiler.ir import nodes
from twinudf.compiler.library.groups import arrow, reading, storage
from twinudf.compiler.library.groups import results as in_library
from twinudf.compiler.lower import functions, kinds, operators, records, values
from twinudf.compiler.lower import results as of_rows
from twinudf.compiler.lower.flow import Flow
from twinudf.compiler.lower.unit import Unit
from twinudf.compiler.lower.values import Value, constant
from twinudf.compiler.passes import hand_overs
from twinudf.compiler.refusal import NotCompiledError, function_behind

_MOST_VARYING = 3
"""Each integer column that may turn float doubles the code."""


def lower(
    unit: Unit,
    given: Sequence[ColumnType],
    result: ColumnType,
    *,
    group: Group,
    keywords: Sequence[str],
) -> nodes.Function:
    def body(flow: Flow, parameters: Mapping[str, Value]) -> Value:
        with flow.inside(site=unit.site):
            columns = arguments.columns_of(flow, parameters["arguments"], given)
            found = _Call(flow, group, columns, result, keywords).whole()
            return of_rows.written(flow, found, result)

    main = lowered(unit, group, body)
    if not any(cause.refusal for cause in hand_overs.causes_of(main)) and not hand_overs.can_return(
        main
    ):
        raise NotCompiledError("code that finishes no group of these types", "Mend it.")
    return main


def lowered(unit: Unit, group: Group, body: functions.Body) -> nodes.Function:
    unit.cache[Group] = group
    in_library = functions.definition_of(unit, cast(FunctionType, reading.array_of))
    return functions.lower_entry(GroupLowerer, unit, in_library, body)


@dataclass
class _Call:
    flow: Flow
    group: Group
    columns: list[Column]
    result: ColumnType
    keywords: Sequence[str]
    has_returned: bool = False

    def whole(self) -> Value:
        read = self.columns if self.group.names is None else self._those_read(self.group.names)
        integers = [column for column in read if column.may_turn_float]
        integers.sort(key=lambda column: column.place in (self.group.keys or ()))
        if self.group.is_a_frame and integers[_MOST_VARYING:]:
            construct = f"a window's frame of over {_MOST_VARYING} integer columns"
            raise NotCompiledError(construct, "Cast them to double outside the function.")
        self.has_returned = False
        return self._by_dtypes(partial(self._with, read), integers[:_MOST_VARYING], frozenset())

    def _those_read(self, names: Sequence[str]) -> list[Column]:
        """They are found by lowering the function with all of the columns, to no end."""
        flow, cache = self.flow, self.flow.unit.cache
        usable = [column for column in self.columns if not column.refusal]
        if frames.Reads not in cache:
            one_row.prove(flow, flow.unit.functions[0], proof := one_row.Proof(self.result))
            refusals = {names[c.place]: found for c in self.columns if (found := c.refusal)}
            cache[one_row.Proof], cache[frames.Reads] = proof, frames.Reads(refusals)
            with flow.inside(path=("all columns",)):
                flow.block(lambda: self._with(usable, frozenset()))
        wanted = cache[frames.Reads].names | {names[place] for place in self.group.keys or ()}
        return [column for column in usable if names[column.place] in wanted]

    def _by_dtypes(
        self, run: Callable[[frozenset[int]], Value], pending: list[Column], floats: frozenset[int]
    ) -> Value:
        if not pending:
            return run(floats)
        flow, (first, *rest) = self.flow, pending
        is_whole = operators.negated(first.has_null())

        def as_floats() -> Value:
            if not self.has_returned:  # nor would the groups that hold no NULL, which are most
                flow.hand_over("an integer column holds a NULL")
            return self._by_dtypes(run, rest, floats | {first.place})

        as_integers = partial(self._by_dtypes, run, rest, floats)
        if not self.group.is_a_frame:
            return flow.choose(is_whole, as_integers, as_floats)
        # The NULL may be elsewhere in the partition, so the answer must hold for either dtype.
        one = flow.simple(flow.choose(is_whole, as_integers, lambda: None))
        other = flow.simple(as_floats())
        flow.when(is_whole, lambda: flow.call(in_library.check_same, one, other))
        return other

    def _with(self, read: Sequence[Column], floats: frozenset[int]) -> Value:
        flow, group = self.flow, self.group
        with flow.inside(path=(*flow.context.path, floats)):
            held = {column.place: column.values(column.place in floats) for column in read}
            index = flow.call(reading.index_of, self.columns[0].count, constant(group.is_a_frame))
            if group.is_arrow:
                given = [records.new(flow, arrow.ArrowArray, [one]) for one in held.values()]
                found = results.of_arrow(flow, self._called(given), self.result)
            elif group.names is None:
                given = [records.new(flow, storage.Series, [one, index]) for one in held.values()]
                found = results.conformed(flow, self._called(given), self.result)
            else:
                frame = frames.new(flow, {group.names[at]: one for at, one in held.items()}, index)
                found = self._row_of(self._called([*self._key(held), frame]))
        self.has_returned = True
        return found

    def _key(self, held: Mapping[int, Value]) -> list[Value]:
        if self.group.keys is None:
            return []
        for place in self.group.keys:
            if refusal := self.columns[place].refusal:
                raise refusal
        firsts = (
            self.flow.call(storage.item, held[place], constant(0)) for place in self.group.keys
        )
        return [values.tuple_of(*map(self.flow.simple, firsts))]

    def _called(self, given: list[Value]) -> Value:
        flow, count = self.flow, len(given) - len(self.keywords)
        (function,) = flow.unit.functions
        definition = functions.definition_of(flow.unit, function_behind(function))
        named = dict(zip(self.keywords, given[count:], strict=True))
        with flow.inside(site=definition.site(definition.node.lineno)):
            return flow.call_value(constant(function), given[:count], named)

    def _row_of(self, returned: Value) -> Value:
        def row(one: Value) -> Value:
            if kinds.python_type(one.kind) is not one_row.Finished:
                self.flow.hand_over("the function returned no DataFrame")
            return records.part(self.flow, one, 0)

        return self.flow.each([returned], row)
