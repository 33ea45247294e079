"""Makes integer arithmetic exact past 64 bits, where only a remainder or the low bits are read.

`(h * prime + c) & MASK` needs no overflow check, since low bits depend on low bits alone. And
`int(text) % n` can be worked out digit by digit. Both hold through variables and inlined helpers.
"""

from __future__ import annotations

from twinudf.compiler.ir import nodes, types
from twinudf.compiler.ir.nodes import Constant, Expression, Function, Operation, Variable
from twinudf.compiler.passes import analysis

_WRAPPING = {f"checked_{name}": f"wrapping_{name}" for name in ("add", "sub", "mul", "shl")}
_FROM_LOW_BITS = {"&", "|", "^", "~", "cast", "checked_add", "checked_sub", "checked_mul"}


def keep_low_bits(function: Function) -> None:
    statements = nodes.walk(function.body)
    if not any(_is_masked(part) for node in statements for part in nodes.parts_of(node)):
        return
    whole: list[Variable] = []
    sources: dict[Variable, list[Variable]] = {}
    for statement in statements:
        target = statement.target if type(statement) is nodes.Assign else None
        for value in nodes.inputs_of(statement):
            _note(value, sources.setdefault(target, []) if target else whole, whole)
    for variable in whole:  # it grows
        whole += sources.pop(variable, ())
    for statement in statements:
        is_low = type(statement) is nodes.Assign and statement.target in sources
        nodes.change_inputs(statement, lambda value, low=is_low: _wrapped(value, low))  # type: ignore[misc]


def _is_masked(node: Expression) -> bool:
    """Whether its result, in full, depends on the low 64 bits of its operands alone."""
    if type(node) is not Operation or node.name not in ("&", "floor_mod"):
        return False
    masks = [part.value for part in node.operands[node.name != "&" :] if type(part) is Constant]
    if node.name == "&":
        return node.type is types.INT and any(0 <= mask < 2**63 for mask in masks)
    return any(0 < modulus <= 2**63 and modulus.bit_count() == 1 for modulus in masks)


def _note(node: Expression, like_the_result: list[Variable], whole: list[Variable]) -> None:
    """Sorts the variables in it by how much of each is needed."""
    if type(node) is Variable:
        like_the_result.append(node)
    elif type(node) is Operation:
        for at, operand in enumerate(node.operands):
            if _is_masked(node) or node.name == "has_tag":
                _note(operand, [], whole)
            else:
                _note(operand, like_the_result if _passes_low_bits(node, at) else whole, whole)


def _passes_low_bits(node: Operation, at: int) -> bool:
    return node.name in _FROM_LOW_BITS or (at == 0 and node.name in ("checked_shl", "parsed_int"))


def _wrapped(node: Expression, is_low: bool) -> Expression:
    if type(node) is Constant and is_low and node.type is types.INT:
        return Constant(types.INT, (node.value + 2**63) % 2**64 - 2**63)
    if type(node) is not Operation:
        return node
    if node.name == "floor_mod" and _is_masked(node):
        mask = Constant(types.INT, node.operands[1].value - 1)  # type: ignore[union-attr]
        node = Operation(types.INT, "&", (node.operands[0], mask))
    operands = tuple(
        _wrapped(operand, _is_masked(node) or (is_low and _passes_low_bits(node, at)))
        for at, operand in enumerate(node.operands)
    )
    if is_low and node.name == "parsed_int":
        return operands[0]
    name = _WRAPPING.get(node.name, node.name) if is_low else node.name
    return Operation(node.type, name, operands, node.attribute)


def take_remainders_early(function: Function) -> None:
    statements = nodes.walk(function.body)
    if not any(nodes.operation_of(node) == "parsed_int" for node in statements):
        return
    sources = analysis.definitions(statements)
    for block in [function.body, *(b for node in statements for b in nodes.blocks_of(node))]:
        for at, node in enumerate(block):
            if type(node) is nodes.Assign and nodes.operation_of(node) == "floor_mod":
                number, modulus = node.value.operands  # type: ignore[union-attr]
                source = sources.get(number) if type(number) is Variable else None
                if node.target and source and nodes.operation_of(source) == "parsed_int":
                    parsed: Operation = source.value  # type: ignore[union-attr, assignment]
                    operands = (*parsed.operands, modulus)
                    block[at] = nodes.Call([node.target], parsed.attribute, operands)
