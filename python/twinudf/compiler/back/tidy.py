"""Makes lowered code short enough to read, and free of what Java would reject as unreachable."""

from __future__ import annotations

from collections import Counter

from twinudf.compiler import ir
from twinudf.compiler.library import primitives

_MAY_FAIL = {f.__name__ for f, effect in primitives.DECLARED.items() if effect == "fails"}
_ALLOCATING = ("new_list", "new_tuple", "new_hashed", "new_record")
_EFFECTS = frozenset((*_MAY_FAIL, "copy", "take_error", *_ALLOCATING))
_OPPOSITES = {"==": "!=", "!=": "=="}
_ROUNDS = 2


def tidy(function: ir.Function) -> None:
    if not function.is_tidy:
        function.body, function.is_tidy = _tidied(function.body), True


def _tidied(body: list[ir.Statement]) -> list[ir.Statement]:
    for _ in range(_ROUNDS):
        body = _structured(body, frozenset(), set())
        body = _Temporaries(body).removed(body)
    return _structured(body, frozenset(), set())


def _flat(body: list[ir.Statement], into: list[ir.Statement]) -> list[ir.Statement]:
    for statement in body:
        if isinstance(statement, ir.Block) and not statement.label:
            _flat(statement.body, into)
        else:
            into.append(statement)
    return into


def _ends(body: list[ir.Statement]) -> bool:
    """Whether it cannot reach its end. A block that is left has a label, and a loop has no exit."""
    last = body[-1] if body else None
    if isinstance(last, ir.If):
        return _ends(last.body) and _ends(last.otherwise)
    return isinstance(last, ir.Jump | ir.Return | ir.Loop)


def _structured(
    body: list[ir.Statement], next_to: frozenset[ir.Label], used: set[ir.Label]
) -> list[ir.Statement]:
    """A jump to one of `next_to` is the same as reaching the end."""
    statements = _flat(body, [])
    kept: list[ir.Statement] = []
    for at, statement in enumerate(statements):
        following = statements[at + 1] if at + 1 < len(statements) else None
        leads_on = following is None or (
            isinstance(following, ir.Jump) and following.label in next_to
        )
        tail = next_to if leads_on else frozenset()
        if isinstance(statement, ir.Jump):
            if statement.label not in next_to:
                used.add(statement.label)
                kept.append(statement)
            break
        if isinstance(statement, ir.Block):
            assert statement.label
            inner = _structured(statement.body, tail | {statement.label}, used)
            kept += [ir.Block(statement.label, inner)] if statement.label in used else inner
        elif isinstance(statement, ir.Loop):
            kept.append(
                ir.Loop(
                    statement.label, _structured(statement.body, frozenset([statement.label]), used)
                )
            )
        elif isinstance(statement, ir.If):
            kept += _branch(statement, tail, used)
        elif isinstance(statement, ir.Explain):
            kept.append(ir.Explain(_structured(statement.body, frozenset(), used)))
        else:
            kept.append(statement)
        if _ends(kept):
            break
    return kept


def _branch(node: ir.If, tail: frozenset[ir.Label], used: set[ir.Label]) -> list[ir.Statement]:
    test = node.test
    if isinstance(test, ir.Constant):
        return _structured(node.body if test.value else node.otherwise, tail, used)
    first, second = _structured(node.body, tail, used), _structured(node.otherwise, tail, used)
    if not first and not second:
        return []
    if len(first) == len(second) == 1 and (chosen := _choice(test, first[0], second[0])):
        return [chosen]
    if not first or (_ends(second) and (not _ends(first) or len(second) < len(first))):
        test, first, second = _negated(test), second, first
    return [ir.If(test, first), *second] if _ends(first) else [ir.If(test, first, second)]


def _negated(test: ir.Expression) -> ir.Expression:
    if isinstance(test, ir.Operation) and test.name == "!":
        return test.operands[0]
    if isinstance(test, ir.Operation) and test.name in _OPPOSITES:
        return ir.Operation("bool", _OPPOSITES[test.name], test.operands)
    return ir.Operation("bool", "!", (test,))


def _is_pure(value: ir.Expression) -> bool:
    if isinstance(value, ir.Operation):
        return value.rep != "void" and value.name not in _EFFECTS
    return not isinstance(value, ir.Call)


def _choice(test: ir.Expression, a: ir.Statement, b: ir.Statement) -> ir.Assign | None:
    if not (isinstance(a, ir.Assign) and isinstance(b, ir.Assign) and a.target is b.target):
        return None
    if not (a.target and _is_pure(a.value) and _is_pure(b.value)):
        return None
    sides = ((test, a.value, b.value), (_negated(test), b.value, a.value))
    for holds, then, otherwise in sides if a.target.rep == "bool" else ():
        if isinstance(then, ir.Constant) and isinstance(otherwise, ir.Constant):
            same = then.value == otherwise.value
            return ir.Assign(a.target, then if same else holds if then.value else _negated(holds))
        if isinstance(otherwise, ir.Constant):
            joined = ("||", (_negated(holds), then)) if otherwise.value else ("&&", (holds, then))
            return ir.Assign(a.target, ir.Operation("bool", *joined))
    return ir.Assign(a.target, ir.Operation(a.target.rep, "?", (test, a.value, b.value)))


class _Temporaries:
    """Drops what is never read, and moves what is read once, by the next statement, into it."""

    def __init__(self, body: list[ir.Statement]) -> None:
        self._reads: Counter[ir.Expression] = Counter()
        for statement in ir.walk(body):
            self._reads.update(ir.parts(ir.expression_of(statement)))

    def removed(self, body: list[ir.Statement]) -> list[ir.Statement]:
        backwards: list[ir.Statement] = []
        for statement in reversed(body):
            for block in ir.blocks_of(statement):
                block[:] = self.removed(block)
            if isinstance(statement, ir.Assign) and (target := statement.target):
                is_pure = _is_pure(statement.value)
                if not self._reads[target] or statement.value is target:
                    backwards += [] if is_pure else [ir.Assign(None, statement.value)]
                    continue
                if (
                    self._reads[target] == 1
                    and backwards
                    and _moved(statement, backwards[-1], is_pure)
                ):
                    continue
            backwards.append(statement)
        return backwards[::-1]


def _moved(source: ir.Assign, reader: ir.Statement, is_pure: bool) -> bool:
    whole = ir.expression_of(reader)
    if not whole or not any(part is source.target for part in ir.parts(whole)):
        return False
    if not is_pure and (whole is not source.target or isinstance(reader, ir.If)):
        return False

    def replaced(part: ir.Expression) -> ir.Expression:
        if isinstance(part, ir.Operation):
            return ir.Operation(part.rep, part.name, tuple(map(replaced, part.operands)))
        if isinstance(part, ir.Call):
            return ir.Call(part.rep, part.function, tuple(map(replaced, part.operands)))
        return source.value if part is source.target else part

    if isinstance(reader, ir.If):
        reader.test = replaced(whole)
    elif isinstance(reader, ir.Assign | ir.Return):
        reader.value = replaced(whole)
    return True
