"""The interpreter's expressions. Every part of one is visited, since any may make a UDF."""

from __future__ import annotations

import ast
import operator
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from types import FunctionType, ModuleType
from typing import Any

from twinudf.commands.check import columns, constants
from twinudf.commands.check.columns import Column
from twinudf.commands.check.declarations import Udf
from twinudf.commands.check.imports import Importer
from twinudf.commands.check.scopes import REBOUND, FunctionNode, Scope, stored_names
from twinudf.commands.check.values import (
    Broadcast,
    Consumed,
    Frame,
    Instance,
    JobClass,
    Partial,
    Unknown,
    either,
)

_DISPLAYS: dict[type, type] = {ast.List: list, ast.Tuple: tuple, ast.Set: set}
_COMPREHENSIONS: dict[type, type] = {
    ast.ListComp: list,
    ast.SetComp: set,
    ast.DictComp: dict,
    ast.GeneratorExp: Consumed,
}
_CONVERSIONS = {-1: "", ord("s"): "!s", ord("r"): "!r", ord("a"): "!a"}
_MOST_STEPS = 100_000
MORE = Unknown("*")
"""Among arguments or items, it stands for any number of them."""


class Expressions(ABC):
    constants: constants.Constants
    importer: Importer
    steps = 0
    """The work done so far, in expressions and in items passed to calls."""

    @abstractmethod
    def define(self, node: FunctionNode, scope: Scope) -> FunctionType: ...

    @abstractmethod
    def evaluate_call(self, node: ast.Call, scope: Scope) -> Any: ...

    def evaluate(self, node: ast.expr, scope: Scope) -> Any:
        self.steps += 1
        match node:
            case ast.Constant(value):
                return value
            case ast.Name(name):
                return scope.get(name)
            case ast.Lambda():
                return self.define(node, scope)
            case ast.Call():
                return self.evaluate_call(node, scope)
            case ast.Attribute(holder, name):
                return self.attribute(self.evaluate(holder, scope), name)
            case ast.Subscript(holder, index):
                return self._item(self.evaluate(holder, scope), self.evaluate(index, scope))
            case ast.Slice(lower, upper, step):
                bounds = [part and self.evaluate(part, scope) for part in (lower, upper, step)]
                return self.constants.call(slice, bounds)
            case ast.List(parts) | ast.Tuple(parts) | ast.Set(parts):
                return _collected(_DISPLAYS[type(node)], self.spread(parts, scope))
            case ast.Dict(keys, held):
                pairs = (self._pairs(*pair, scope) for pair in zip(keys, held, strict=True))
                return _collected(dict, [pair for several in pairs for pair in several])
            case ast.ListComp() | ast.SetComp() | ast.DictComp() | ast.GeneratorExp():
                inner = scope.inner(stored_names(loop.target for loop in node.generators))
                items = list(self._comprehend(node, node.generators, inner))
                return _collected(_COMPREHENSIONS[type(node)], items)
            case ast.BinOp(left, op, right) | ast.Compare(left, [op], [right]):
                return self.operate(op, self.evaluate(left, scope), self.evaluate(right, scope))
            case ast.UnaryOp(sign, operand):
                return self.operate(sign, self.evaluate(operand, scope))
            case ast.BoolOp(joint, parts):
                *firsts, last = (self.evaluate(part, scope) for part in parts)
                for value in firsts:
                    if (truth := self.constants.truth(value)) is not isinstance(joint, ast.And):
                        return Unknown() if truth is None else value
                return last
            case ast.IfExp(test, yes, no):
                truth = self.constants.truth(self.evaluate(test, scope))
                both = self.evaluate(no, scope), self.evaluate(yes, scope)
                return either(both) if truth is None else both[truth]
            case ast.NamedExpr(target, given):
                value = self.evaluate(given, scope)
                scope.bind(target.id, value)
                return value
            case ast.JoinedStr(parts):
                return self.constants.call("".join, [self.spread(parts, scope)])
            case ast.FormattedValue(given, conversion, spec):
                shown = [self.evaluate(given, scope), self.evaluate(spec, scope) if spec else ""]
                return self.constants.call(f"{{0{_CONVERSIONS[conversion]}:{{1}}}}".format, shown)
        for part in ast.iter_child_nodes(node):
            if isinstance(part, ast.expr):
                self.evaluate(part, scope)
        return Unknown()

    def spread(self, nodes: Sequence[ast.expr], scope: Scope) -> list[Any]:
        found: list[Any] = []
        for node in nodes:
            if isinstance(node, ast.Starred):
                items = self.constants.items_of(self.evaluate(node.value, scope))
                found += [MORE] if items is None else items
            else:
                found.append(self.evaluate(node, scope))
        return found

    def rounds(self, source: Any) -> Iterator[Any]:
        """A loop's items. MORE stands for all that are unknown, or that would take too long."""
        items, start = self.constants.items_of(source), self.steps
        for item in [MORE] if items is None else items:
            if self.steps - start > _MOST_STEPS:
                yield MORE
                return
            yield item

    def operate(self, op: ast.AST, *operands: Any) -> Any:
        if any(isinstance(operand, Column) for operand in operands):
            return Column(uses=columns.uses_in(operands))
        return self.constants.call(constants.OPERATORS[type(op)], operands)

    def attribute(self, holder: Any, name: str) -> Any:
        match holder:
            case ModuleType() | Unknown():
                return self.importer.attribute(holder, name)
            case Instance(of) | (JobClass() as of) if name in of.members:
                member = of.members[name]
                if isinstance(member, Partial) and member.callee in (staticmethod, classmethod):
                    function = member.arguments[0]
                    is_static = member.callee is staticmethod
                    return function if is_static else Partial(function, [of], is_method=True)
                if isinstance(holder, JobClass) or isinstance(member, Udf):
                    return member
                if isinstance(member, FunctionType):
                    return Partial(member, [holder], is_method=True)
            case Udf() if name == "func":
                return holder.function
            case Broadcast(value) if name == "value":
                return value
            case Frame(known) if name.lower() in known:
                return self._item(holder, name)
            case FunctionType() if name == "__name__":
                return holder.__name__
        is_data = constants.is_scalar(holder) or constants.is_pure(holder)
        if is_data and not name.startswith("_"):
            value = getattr(holder, name, Unknown())
            if constants.is_pure(value) or not callable(value):
                return value
        return Unknown(f".{name}")

    def assign(self, target: ast.expr, value: Any, scope: Scope) -> None:
        match target:
            case ast.Name(name):
                scope.bind(name, value)
            case ast.Starred(inner):
                self.assign(inner, Unknown(), scope)
            case ast.Tuple(parts) | ast.List(parts):
                items = list(self.constants.items_of(value) or ())
                items = items if len(items) == len(parts) else [Unknown()] * len(parts)
                for part, item in zip(parts, items, strict=True):
                    self.assign(part, item, scope)
            case ast.Subscript(holder):
                self.note_a_change(holder, scope)
            case ast.Attribute(owner, name):
                changed = self.evaluate(owner, scope)
                if name == "twinudf_compile":
                    opt_out(changed, value is False)
                elif isinstance(changed, ModuleType) and REBOUND in vars(changed):
                    vars(changed)[REBOUND].add(name)
                elif isinstance(changed, JobClass):
                    changed.members[name] = Unknown()

    def note_a_change(self, node: ast.expr, scope: Scope) -> None:
        """To the collection that holds it, if it is not known itself, as in `T[key].add(x)`."""
        while isinstance(node, ast.Subscript | ast.Call):
            inner = node.value if isinstance(node, ast.Subscript) else node.func
            is_method = isinstance(node, ast.Call) and isinstance(inner, ast.Attribute)
            node = inner.value if is_method else inner  # type: ignore[attr-defined]
        if not any(isinstance(part, ast.Call) for part in ast.walk(node)):
            self.constants.note_a_change(self.evaluate(node, scope))

    def _item(self, holder: Any, index: Any) -> Any:
        if isinstance(holder, Frame) and isinstance(index, str):
            return Column(holder.columns.get(index.lower()), name=index.lower())
        if self.constants.items_of(holder) is None:
            return Unknown()
        return self.constants.call(lambda key: operator.getitem(holder, key), [index])

    def _pairs(self, key: ast.expr | None, held: ast.expr, scope: Scope) -> list[Any]:
        if key:
            return [(self.evaluate(key, scope), self.evaluate(held, scope))]
        value = self.evaluate(held, scope)
        is_known = isinstance(value, Mapping) and not self.constants.is_changed(value)
        return list(value.items()) if is_known else [MORE]

    def _comprehend(
        self, node: Any, loops: Sequence[ast.comprehension], scope: Scope
    ) -> Iterator[Any]:
        if not loops:
            is_dict = isinstance(node, ast.DictComp)
            yield from (
                self._pairs(node.key, node.value, scope)
                if is_dict
                else [self.evaluate(node.elt, scope)]
            )
            return
        for item in self.rounds(self.evaluate(loops[0].iter, scope)):
            self.assign(loops[0].target, Unknown() if item is MORE else item, scope)
            truths = [self.constants.truth(self.evaluate(test, scope)) for test in loops[0].ifs]
            if False not in truths:
                yield from self._comprehend(node, loops[1:], scope)
            if item is MORE or None in truths:
                yield MORE


def opt_out(value: object, opts_out: bool = True) -> None:
    if isinstance(value, Udf):
        value.opted_out = opts_out
    elif isinstance(value, JobClass):
        value.twinudf_compile = not opts_out
    elif isinstance(value, FunctionType) and REBOUND in value.__globals__:
        vars(value)["twinudf_compile"] = not opts_out


def _collected(kind: type, items: Sequence[Any]) -> Any:
    """Unknown keys might be equal, so then not even the size is known."""
    if any(item is MORE for item in items):
        return Unknown()
    keys = [pair[0] for pair in items] if kind is dict else items if kind is set else ()
    try:
        return Unknown() if any(isinstance(key, Unknown) for key in keys) else kind(items)
    except TypeError:
        return Unknown()
