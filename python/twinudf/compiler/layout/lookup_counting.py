"""Finds whether a row's cache could pay. Its code is most of that of `len(text)`, and so most of
the time that compiling such a function takes."""

from __future__ import annotations

import math
from collections.abc import Sequence

from twinudf.compiler.ir import nodes
from twinudf.compiler.ir.nodes import Function, Statement

_FEW = 16
"""Each lookup that the cache does not answer costs at most one walk over its text."""


def has_few_lookups(functions: Sequence[Function]) -> bool:
    """`functions` has each after those that it calls, and the entry last."""
    most: dict[Function, float] = {}

    def count(body: list[Statement]) -> float:
        total = 0.0
        for statement in body:
            inner = sum(map(count, nodes.blocks_of(statement)))
            total += math.inf if inner and type(statement) in (nodes.Loop, nodes.ForEach) else inner
            total += most[statement.function] if type(statement) is nodes.Call else 0
        return total

    for function in functions:
        most[function] = 1 if function.is_cached_lookup else count(function.body)
    return most[functions[-1]] <= _FEW
