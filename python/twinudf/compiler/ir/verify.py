"""Checks that a function is well formed. Tests run it after lowering and after every pass."""

from __future__ import annotations

from twinudf.compiler.ir import nodes, printing, types
from twinudf.compiler.ir.nodes import Expression, Function, Label, Statement, Variable
from twinudf.compiler.ir.operations import SIGNATURES
from twinudf.compiler.ir.types import Type

_Assigned = frozenset[Variable] | None
"""The variables that have a value, or None where no path leads."""


class MalformedError(AssertionError):
    pass


def verify(function: Function, stage: str, *, laid_out: bool = False) -> None:
    try:
        if _Verifier(function, laid_out).block(function.body, frozenset(function.parameters)):
            raise MalformedError("it can reach its end")
    except MalformedError as error:
        text = printing.show(function).partition("\n\n")[0]
        raise MalformedError(f"After {stage}, in {function.name}: {error}.\n{text}") from None


def _require(condition: object, what: str, *shown: Type) -> None:
    if not condition:
        raise MalformedError(what.format(*map(printing.show_type, shown)))


def _meet(a: _Assigned, b: _Assigned) -> _Assigned:
    return b if a is None else a if b is None else a & b


class _Verifier:
    def __init__(self, function: Function, laid_out: bool) -> None:
        self._function, self._laid_out = function, laid_out
        self._arrivals: dict[Label, _Assigned] = {}

    def block(self, body: list[Statement], assigned: _Assigned) -> _Assigned:
        for statement in body:
            if assigned is None:
                break
            for value in nodes.inputs_of(statement):
                self._expression(value, assigned, isinstance(statement, nodes.Assign))
            assigned = self._statement(statement, assigned)
        return assigned

    def _statement(self, node: Statement, assigned: frozenset[Variable]) -> _Assigned:
        after = assigned.union(nodes.targets_of(node))
        match node:
            case nodes.Assign(target, value) if target:
                self._flow(value.type, target.type)
            case nodes.Call(targets, callee, operands, on_error):
                _require(len(operands) == len(callee.parameters), f"a bad call of {callee.name}")
                _require(len(targets) in (0, len(callee.results)), f"a bad call of {callee.name}")
                for operand, parameter in zip(operands, callee.parameters, strict=True):
                    self._flow(operand.type, parameter.type)
                _require(not on_error or self.block(on_error, assigned) is None, "an error goes on")
            case nodes.If(test, body, otherwise):
                _require(test.type is types.BOOL, "a test is {}", test.type)
                return _meet(self.block(body, assigned), self.block(otherwise, assigned))
            case nodes.Block(label, body):
                if not label:
                    return self.block(body, assigned)
                return _meet(*self._labelled(label, body, assigned))
            case nodes.Loop(label, body):
                self._labelled(label, body, assigned)
                return None
            case nodes.ForEach(label, target, items, body):
                listed = types.stored(items.type)
                assert isinstance(listed, types.List)
                self._flow(listed.element, target.type)
                self._labelled(label, body, after)
                return assigned
            case nodes.Jump(label):
                _require(label in self._arrivals, "a jump is outside its label")
                self._arrivals[label] = _meet(self._arrivals[label], assigned)
            case nodes.Return(values):
                _require(len(values) == len(self._function.results), "a return has too few values")
                for value, result in zip(values, self._function.results, strict=True):
                    self._flow(value.type, result)
        ends = type(node) in (nodes.Jump, nodes.Return, nodes.Unwind, nodes.HandOver)
        return None if ends else after

    def _labelled(
        self, label: Label, body: list[Statement], assigned: _Assigned
    ) -> tuple[_Assigned, _Assigned]:
        _require(label not in self._arrivals, "a label is inside itself")
        self._arrivals[label] = None
        return self.block(body, assigned), self._arrivals.pop(label)

    def _flow(self, source: Type, target: Type) -> None:
        _require(types.is_subtype(source, target), "{} is given to {}", source, target)

    def _expression(self, node: Expression, assigned: frozenset[Variable], is_whole: bool) -> None:
        if isinstance(node, Variable):
            _require(node in assigned, f"`{node.hint}` is read before it is assigned")
        if not isinstance(node, nodes.Operation):
            return
        _require(node.name in SIGNATURES, f"there is no operation {node.name}")
        wanted, result, effects = SIGNATURES[node.name]
        _require(is_whole or not effects, f"{node.name} has an effect, and is an operand")
        for operand in node.operands:
            self._expression(operand, assigned, False)
        given = [operand.type for operand in node.operands]
        if self._laid_out and wanted and set(wanted) & {"Text", "str", "bytes", "list"}:
            return  # each text is now a span, and perhaps its memory
        if wanted is not None:
            _require(len(given) == len(wanted), f"{node.name} has {len(given)} operands")
            pairs = [*zip(wanted, given, strict=True)]
            pairs += [] if self._laid_out else [(result, node.type)]
            same = {types.stored(kind) for name, kind in pairs if name == "T"}
            _require(len(same) < 2, f"{node.name} mixes types")
            for name, kind in pairs:
                _require(_fits(name, types.stored(kind)), f"{node.name} has {{}} for {name}", kind)
        if node.name in ("push", "put"):
            listed = types.stored(given[0])
            assert isinstance(listed, types.List)
            self._flow(given[-1], listed.element)


def _fits(name: str, kind: Type) -> bool:
    is_text = name in ("Text", "str", "bytes") and kind in (types.STR, types.BYTES)
    return is_text or name in ("*", "T", kind.name)
