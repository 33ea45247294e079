"""Finds where a program hands rows over, and adds the places at which an integer is still sure to
be past 64 bits after the other passes."""

from __future__ import annotations

from collections.abc import Mapping

from twinudf.compiler.ir import causes, nodes, types
from twinudf.compiler.ir.causes import Cause
from twinudf.compiler.ir.nodes import Constant, Expression, Function, Operation, Statement, Variable
from twinudf.compiler.passes import analysis
from twinudf.compiler.passes.control_flow import simplify_control_flow
from twinudf.compiler.refusal import NotCompiledError

_DIGEST_SIZES = (32, 64)
_MOST_HEX_DIGITS = 15


def causes_of(entry: Function) -> tuple[Cause, ...]:
    """In the order of their numbers."""
    statements = (s for function in nodes.reachable(entry) for s in nodes.walk(function.body))
    own = (statement.cause for statement in statements if type(statement) is nodes.HandOver)
    found = dict.fromkeys((*causes.OF_EVERY_PROGRAM, *own))
    if not entry.further_causes or not any(cause.refusal for cause in found):
        return tuple(found)
    return tuple(sorted({**found, **dict.fromkeys(entry.further_causes)}, key=_place_of))


def _place_of(cause: Cause) -> tuple[str, int]:
    site = cause.refusal and cause.refusal.site
    return (site.file, site.line) if site else ("", 0)


def can_return(function: Function) -> bool:
    return any(type(statement) is nodes.Return for statement in nodes.walk(function.body))


def hand_over_wide_integers(function: Function) -> None:
    statements = nodes.walk(function.body)
    sources = analysis.definitions(statements)
    for block in [function.body, *(b for node in statements for b in nodes.blocks_of(node))]:
        for at, statement in enumerate(block):
            if refusal := _refusal_of(statement, sources):
                refusal.site = function.site
                block[at] = nodes.HandOver(Cause.of(refusal))
    simplify_control_flow(function)


def _refusal_of(
    statement: Statement, sources: Mapping[Variable, Statement]
) -> NotCompiledError | None:
    for part in nodes.parts_of(statement):
        if type(part) is Operation and part.name == "parsed_int":
            if max(_sizes_of_digest(part.operands[2], sources), default=0) > _MOST_HEX_DIGITS:
                return NotCompiledError(
                    "a whole digest as an integer, which is past 64 bits",
                    f"Write int(digest, 16) % n, or keep {_MOST_HEX_DIGITS} digits.",
                )
        elif type(part) is Constant and _is_wide(part):
            return NotCompiledError(
                "an integer past 64 bits", "Keep it under 2**63, or make it a float."
            )
    return None


def _is_wide(constant: Constant) -> bool:
    return types.stored(constant.type) is types.INT and not -(2**63) <= constant.value < 2**63


def _sizes_of_digest(text: Expression, sources: Mapping[Variable, Statement]) -> list[int]:
    """The sizes that it may have, if it is made from a hexdigest."""
    if type(text) is Operation:
        return _sizes_of_digest(text.operands[0], sources) if text.name == "cast" else []
    source = sources.get(text) if type(text) is Variable else None
    if type(source) is not nodes.Call or not source.operands:
        return []
    if source.function.name == "hex_digest":
        return list(_DIGEST_SIZES)
    sizes = _sizes_of_digest(source.operands[0], sources)
    if source.function.name == "character":
        return []
    if source.function.name in ("substring", "strided"):
        bounds = dict(
            zip((p.hint for p in source.function.parameters), source.operands, strict=True)
        )
        given = [bounds.get(name) for name in ("start", "stop", "step")]
        if any(bound and type(bound) is not Constant for bound in given):
            return []
        known = [getattr(bound, "value", None) for bound in given]
        return [len(range(size)[slice(*known)]) for size in sizes]
    return sizes
