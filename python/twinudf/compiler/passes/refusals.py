"""Refuses a program in which an integer is still sure to be past 64 bits after the other passes."""

from __future__ import annotations

from collections.abc import Mapping

from twinudf.compiler.ir import nodes, types
from twinudf.compiler.ir.nodes import Constant, Expression, Function, Operation, Statement, Variable
from twinudf.compiler.passes import analysis
from twinudf.compiler.refusal import NotCompiledError

_DIGEST_SIZES = (32, 64)
_MOST_HEX_DIGITS = 15


def refuse_wide_integers(function: Function) -> None:
    statements, site = nodes.walk(function.body), function.site
    for statement in statements:
        for part in nodes.parts_of(statement):
            if type(part) is Operation and part.name == "locate":
                site = part.attribute or site
            elif type(part) is Operation and part.name == "parsed_int":
                sizes = _sizes_of_digest(part.operands[2], analysis.definitions(statements))
                if max(sizes, default=0) > _MOST_HEX_DIGITS:
                    raise NotCompiledError(
                        "a whole digest as an integer, which is past 64 bits",
                        f"Write int(digest, 16) % n, or keep {_MOST_HEX_DIGITS} digits.",
                        site,
                    )
            elif type(part) is Constant and _is_wide(part):
                raise NotCompiledError("an integer past 64 bits", "Keep it under 2**63.", site)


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
