"""Lowers the code that runs for one value: a function behind `.apply`, or the body of a loop."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, NoReturn

from twinudf.compiler.batches.batch import Batch
from twinudf.compiler.batches.equivalence import Equivalence
from twinudf.compiler.batches.integers import Integers
from twinudf.compiler.batches.values import Carried, Closure, Variables, is_constant
from twinudf.compiler.capture.source import Definition, Names
from twinudf.compiler.ir.causes import Cause
from twinudf.compiler.lower import kinds, values
from twinudf.compiler.lower.lowerer import Lowerer
from twinudf.compiler.lower.paths import PathEnded
from twinudf.compiler.lower.values import Scope, Value, constant
from twinudf.compiler.refusal import KEEP_NO_STATE, NotCompiledError, SharedStateError, quoted

_COMPREHENSIONS = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
_ARITHMETIC = ast.BinOp | ast.UnaryOp | ast.Call
_READERS = ("get", "items", "keys", "values", "index", "count")
ONCE = "Append one value to each list in every round of the loop."


@dataclass
class RowChecks:
    """What is checked and noted while one piece of such code is lowered."""

    likeness: Equivalence
    integers: Integers = field(default_factory=Integers)
    scope: Scope | None = None
    appends: Sequence[ast.AST] = ()
    """The statements that give a row its value in a list of the batch."""
    obstacles: list[NotCompiledError] = field(default_factory=list)
    operands: list[list[Value]] = field(default_factory=list)
    """Those that have been lowered, of each node that is being lowered."""


class RowLowerer(Lowerer):
    """The watch is kept in the unit's cache, since each function has a lowerer of its own."""

    @property
    def _watch(self) -> RowChecks | None:
        return None if self.in_library else self.unit.cache.get(RowChecks)

    def lower(self, node: ast.expr) -> Value:
        if not (watch := self._watch):
            return super().lower(node)
        parent = self.context.node
        if isinstance(node, ast.Name) and self.context.scope.owner_of(node.id) is watch.scope:
            self._check_is_assigned(watch, node)
        value: Value = self._operation(watch, node, super().lower)
        watch.likeness.check_use(node, parent, value)
        if watch.likeness.of_numbers and isinstance(parent, ast.BinOp | ast.AugAssign):
            value = self.simple(value)  # its checks read it again
        for operands in watch.operands[-1:]:
            operands.append(value)
        return value

    def lower_body(self, body: Iterable[ast.stmt]) -> None:
        watch = self._watch
        for node in body:
            if not watch:
                super().lower_body([node])
            elif node in watch.appends:
                self.at(node, lambda statement, _: self._append(watch, statement))
            else:
                self._operation(watch, node, lambda one: Lowerer.lower_body(self, [one]))

    def _operation(self, watch: RowChecks, node: Any, lower: Callable[[Any], Any]) -> Any:
        operands: list[Value] = []
        watch.operands.append(operands)
        try:
            result = lower(node)
        finally:
            watch.operands.pop()
        if isinstance(node, ast.BinOp | ast.Subscript | ast.AugAssign):
            watch.likeness.check_operation(node, operands, result or values.NONE)
        if isinstance(node, ast.AugAssign) and watch.likeness.of_numbers:
            is_pure = not any(isinstance(part, ast.Call) for part in ast.walk(node.target))
            found = self.simple(Lowerer.lower(self, node.target)) if is_pure else operands[-1]
            if watch.likeness.is_a_number(found.kind):
                watch.integers.of_python(self.call, node.op, found, *operands)
        elif isinstance(node, _ARITHMETIC) and watch.likeness.is_a_number(result.kind):
            op, result = getattr(node, "op", None), self.simple(result)
            watch.integers.of_python(self.call, op, result, *(operands if op else ()))
        return result

    def _check_is_assigned(self, watch: RowChecks, node: ast.Name) -> None:
        assert watch.scope
        if kinds.UNBOUND in self.bindings.get((watch.scope, node.id), values.UNBOUND).kind.members:
            raise carried(node.id)

    def _append(self, watch: RowChecks, node: Any) -> None:
        name, call = node.value.func.value.id, node.value
        with self.inside(node=call):
            value = self.lower(call.args[0])
        assert watch.scope
        if self.bindings.get((watch.scope, name), values.UNBOUND).kind is not kinds.UNBOUND:
            raise SharedStateError(f"a loop that may append to `{name}` twice for a row", ONCE)
        self.bind(watch.scope, name, value)

    def call_value(
        self, callee: Value, arguments: Sequence[Value], keywords: Mapping[str, Value]
    ) -> Value:
        if (watch := self._watch) and isinstance(node := self.context.node, ast.Call):
            watch.likeness.check_call(node, callee, [*arguments, *keywords.values()])
        return super().call_value(callee, arguments, keywords)

    def hand_over(self, why: str | NotCompiledError) -> NoReturn:
        if isinstance(why, NotCompiledError) and (watch := self.unit.cache.get(RowChecks)):
            watch.obstacles.append(why)
        super().hand_over(why)


class Lowered(NamedTuple):
    values: list[Value]
    obstacles: list[NotCompiledError]


def carried(name: str) -> NotCompiledError:
    return SharedStateError(
        f"`{name}`, which may hold a value from an earlier row or batch",
        "Assign it anew in each round. For a running value, use one of Spark's windows.",
    )


def lowered(
    batch: Batch,
    outer: Variables,
    code: Sequence[ast.AST],
    local: Iterable[str],
    watch: RowChecks,
    run: Callable[[Scope], list[Value]],
) -> Lowered:
    """`run` lowers `code` in a scope with these `local` names, inside the batch's variables."""
    flow, unit, names = batch.flow, batch.flow.unit, frozenset(local)
    captures = _Captures(batch)
    for node in code:
        captures.take(outer, node, names)
    scope = watch.scope = Scope(outer.definition, Names(names, names), captures.scope_of(outer))
    watch.integers = batch.integers
    site, cache, found = outer.definition.site(getattr(code[0], "lineno", 0)), unit.cache, None
    with batch.apart() as place, flow.inside(scope=scope, site=site):
        # A helper that was lowered under another watch is lowered again.
        unit.cache = unit.once((RowChecks, place), dict)
        earlier = unit.cache.get(RowChecks)
        watch.obstacles += earlier.obstacles if earlier else ()
        unit.cache[RowChecks] = watch
        try:
            found = [flow.simple(flow.stored(value)) for value in run(scope)]
        except PathEnded:
            pass
        finally:
            unit.cache = cache
    obstacles = [*{Cause.of(one): one for one in watch.obstacles}.values()]
    is_proved = not obstacles or not (watch.likeness.of_numbers or watch.appends)
    if obstacles and captures.may_change:
        raise captures.may_change.among(obstacles)
    if obstacles and (found is None or not is_proved):
        raise obstacles[0].among(obstacles)
    if found is None:
        raise NotCompiledError("code that raises for every value of these types", "Mend it.", site)
    return Lowered(found, obstacles)


class _Captures:
    """Binds the batch's variables that a row's code reads. They must be the same in every batch."""

    def __init__(self, batch: Batch) -> None:
        self._batch = batch
        self._scopes: dict[Variables, Scope] = {}
        self.may_change: NotCompiledError | None = None
        """A use by which code that is not compiled might change one of them."""

    def scope_of(self, variables: Variables) -> Scope:
        if variables not in self._scopes:
            parent = self.scope_of(variables.parent) if variables.parent else None
            names = Names(variables.local, variables.local)
            self._scopes[variables] = Scope(variables.definition, names, parent)
        return self._scopes[variables]

    def take(self, variables: Variables, code: ast.AST, local: frozenset[str]) -> None:
        for node, parent in _free_names(code, None, local, variables.definition):
            if isinstance(node, ast.Nonlocal):
                raise SharedStateError(f"{quoted(node)} in a row's code", KEEP_NO_STATE)
            if not (owner := variables.owner_of(node.id)):
                continue
            held, key = owner.values.get(node.id, Carried()), (self.scope_of(owner), node.id)
            if isinstance(held, Carried):
                raise carried(node.id)
            if type(held) in (list, dict, set) and not _only_reads(held, node, parent):
                what = f"`{node.id}`, which the part that is not compiled may change"
                self.may_change = SharedStateError(what, KEEP_NO_STATE)
            if key not in self._batch.flow.bindings:
                self._batch.flow.bindings[key] = values.NONE  # a function may name itself
                self._batch.flow.bindings[key] = self._value_of(node.id, held)

    def _value_of(self, name: str, held: object) -> Value:
        if isinstance(held, Closure):
            self.take(held.outer, held.definition.node, frozenset())
            defaults = {key: self._value_of(key, one) for key, one in held.defaults.items()}
            return constant(values.Closure(held.definition, self.scope_of(held.outer), defaults))
        if not is_constant(held):
            raise NotCompiledError(
                f"`{name}` in the code for one value, which would then depend on other rows",
                "Loop over `zip` of the columns that a row needs.",
            )
        self._batch.own.pop(id(held), None)
        return constant(held)


def _only_reads(held: Any, node: ast.AST, parent: ast.AST | None) -> bool:
    items = held.values() if isinstance(held, dict) else held
    if any(type(item) in (list, dict, set) for item in items):
        return False
    if isinstance(parent, ast.Subscript):
        return isinstance(parent.ctx, ast.Load)
    if isinstance(parent, ast.Attribute):
        return parent.attr in _READERS
    return isinstance(parent, ast.Compare) or getattr(parent, "iter", None) is node


def stored_names(code: Iterable[ast.AST]) -> set[str]:
    """Those that these nodes bind in their own scope."""
    found: set[str] = set()
    for node in code:
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            found.add(node.id)
        elif isinstance(node, ast.alias):
            found.add(node.asname or node.name.partition(".")[0])
        elif isinstance(name := getattr(node, "name", None), str):
            found.add(name)
        if isinstance(node, ast.comprehension):
            found |= stored_names([node.iter, *node.ifs])
        elif not isinstance(node, ast.Lambda | ast.FunctionDef):
            found |= stored_names(ast.iter_child_nodes(node))
    return found


def _free_names(
    node: ast.AST, parent: ast.AST | None, local: frozenset[str], within: Definition
) -> Iterator[tuple[Any, ast.AST | None]]:
    parts = [(child, local) for child in ast.iter_child_nodes(node)]
    if isinstance(node, ast.Name | ast.Nonlocal):
        if not local.issuperset([node.id] if isinstance(node, ast.Name) else node.names):
            yield node, parent
    elif isinstance(node, ast.Lambda | ast.FunctionDef):
        inner = local | Definition(node, within.function, True).names.local
        defaults = filter(None, [*node.args.defaults, *node.args.kw_defaults])
        parts = [(one, local) for one in defaults if parent]
        parts += [
            (one, inner) for one in (node.body if isinstance(node.body, list) else [node.body])
        ]
    elif isinstance(node, _COMPREHENSIONS):
        inner = local | stored_names(clause.target for clause in node.generators)
        parts = [(child, inner) for child, _ in parts]
        yield from _free_names(node.generators[0].iter, node.generators[0], local, within)
    for child, names in parts:
        yield from _free_names(child, node, names, within)
