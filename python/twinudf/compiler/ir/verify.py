"""Checks that a function is well formed. Tests run it after lowering and after every pass."""

from __future__ import annotations

from functools import lru_cache

from twinudf.compiler.ir import nodes, printing, types
from twinudf.compiler.ir.nodes import Expression, Function, Label, Statement, Variable
from twinudf.compiler.ir.operations import SIGNATURES
from twinudf.compiler.ir.types import Type

_Assigned = int | None
"""A bit for each variable that has a value, or None where no path leads."""

_ENDS = frozenset((nodes.Jump, nodes.Return, nodes.Unwind, nodes.HandOver))


class MalformedError(AssertionError):
    pass


def verify(function: Function, stage: str, *, laid_out: bool = False) -> None:
    try:
        verifier = _Verifier(function, laid_out)
        if verifier.block(function.body, verifier.bits_of(function.parameters)) is not None:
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
        self._bits: dict[Variable, int] = {}

    def bits_of(self, variables: list[Variable]) -> int:
        found = 0
        for variable in variables:
            found |= 1 << self._bits.setdefault(variable, len(self._bits))
        return found

    def block(self, body: list[Statement], assigned: _Assigned) -> _Assigned:
        for statement in body:
            if assigned is None:
                break
            if type(statement) is not nodes.Assign:
                for value in nodes.inputs_of(statement):
                    self._expression(value, assigned, False)
                assigned = self._statement(statement, assigned)
                continue
            self._expression(statement.value, assigned, True)
            if statement.target:
                self._flow(statement.value.type, statement.target.type)
                assigned |= self.bits_of([statement.target])
        return assigned

    def _statement(self, node: Statement, assigned: int) -> _Assigned:
        after = assigned | self.bits_of(nodes.targets_of(node))
        match node:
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
        return None if type(node) in _ENDS else after

    def _labelled(
        self, label: Label, body: list[Statement], assigned: _Assigned
    ) -> tuple[_Assigned, _Assigned]:
        _require(label not in self._arrivals, "a label is inside itself")
        self._arrivals[label] = None
        return self.block(body, assigned), self._arrivals.pop(label)

    def _flow(self, source: Type, target: Type) -> None:
        if source is not target:
            _require(types.is_subtype(source, target), "{} is given to {}", source, target)

    def _expression(self, node: Expression, assigned: int, is_whole: bool) -> None:
        if type(node) is Variable:
            if not assigned >> self._bits.get(node, len(self._bits)) & 1:
                raise MalformedError(f"`{node.hint}` is read before it is assigned")
        elif type(node) is nodes.Operation:
            for operand in node.operands:
                self._expression(operand, assigned, False)
            given = [operand.type for operand in node.operands]
            _check_signature(node.name, is_whole, self._laid_out, node.type, *given)
            if node.name in ("push", "put") and not self._laid_out:
                listed = types.stored(given[0])
                assert isinstance(listed, types.List)
                self._flow(given[-1], listed.element)


@lru_cache(4096)  # a program has few distinct operations, and is verified after each pass
def _check_signature(name: str, is_whole: bool, laid_out: bool, gives: Type, *given: Type) -> None:
    _require(name in SIGNATURES, f"there is no operation {name}")
    wanted, result, effects = SIGNATURES[name]
    _require(is_whole or not effects, f"{name} has an effect, and is an operand")
    if wanted is None or (laid_out and set(wanted) & {"Text", "str", "bytes", "list"}):
        return  # after layout each text is a span, and perhaps its memory
    _require(len(given) == len(wanted), f"{name} has {len(given)} operands")
    pairs = [*zip(wanted, given, strict=True)]
    pairs += [] if laid_out else [(result, gives)]
    same = {types.stored(kind) for role, kind in pairs if role == "T"}
    _require(len(same) < 2, f"{name} mixes types")
    for role, kind in pairs:
        _require(_fits(role, types.stored(kind)), f"{name} has {{}} for {role}", kind)


def _fits(name: str, kind: Type) -> bool:
    is_text = name in ("Text", "str", "bytes") and kind in (types.STR, types.BYTES)
    return is_text or name in ("*", "T", kind.name)
