"""Sets of characters, each as the codes at which membership changes."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable

from twinudf.compiler.library.regex.character_classes import Edges

_END = 0x110000
EVERYTHING: Edges = (0, _END)
SUPPLEMENTARY: Edges = (0x10000, _END)
LOW_SURROGATES: Edges = (0xDC00, 0xE000)


def union(*sets: Edges) -> Edges:
    edges: list[int] = []
    for start, stop in sorted(run for one in sets for run in zip(one[::2], one[1::2], strict=True)):
        if edges and start <= edges[-1]:
            edges[-1] = max(edges[-1], stop)
        else:
            edges += start, stop
    return tuple(edges)


def complement(edges: Edges) -> Edges:
    return tuple(sorted({*edges} ^ {*EVERYTHING}))


def intersection(*sets: Edges) -> Edges:
    return complement(union(*map(complement, sets)))


def has(edges: Edges, code: int) -> bool:
    return bisect_right(edges, code) % 2 == 1


def of_codes(codes: Iterable[int]) -> Edges:
    return union(*((code, code + 1) for code in codes))


def of_ranges(*ranges: str) -> Edges:
    """Each is one character, or the first and the last."""
    return union(*((ord(one[0]), ord(one[-1]) + 1) for one in ranges))
