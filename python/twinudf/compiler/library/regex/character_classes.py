"""Which characters one item of a pattern matches. Python's own engine is asked about each."""

from __future__ import annotations

import importlib
import re
import sys
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any, TypeAlias

import numpy as np

parser, _compiler = map(
    importlib.import_module,
    ("re._parser", "re._compiler") if sys.version_info >= (3, 11) else ("sre_parse", "sre_compile"),
)
Edges: TypeAlias = tuple[int, ...]
"""The codes at which the answer changes, starting from no."""


@dataclass(frozen=True)
class Members:
    """The argument of an IN whose characters another dialect's parser has worked out."""

    edges: Edges


@cache
def _alphabet(of_bytes: bool) -> str | bytes:
    codes = np.arange(sys.maxunicode + 1, dtype="<u4")
    return bytes(range(256)) if of_bytes else codes.tobytes().decode("utf-32-le", "surrogatepass")


@cache
def _cased() -> str:
    return "".join(c for c in map(chr, range(0x20000)) if c.lower() != c or c.upper() != c)


def edges_of(item: tuple[Any, Any], flags: int, of_bytes: bool) -> Edges:
    op, argument = item
    if isinstance(argument, Members):
        return argument.edges
    if op is parser.LITERAL and not flags & re.IGNORECASE:
        return argument, argument + 1
    return _asked(op, tuple(argument) if op is parser.IN else argument, flags, of_bytes)


@lru_cache(1024)
def _asked(op: Any, argument: Any, flags: int, of_bytes: bool) -> Edges:
    state = parser.State()
    state.flags = flags
    one = parser.SubPattern(state, [(op, list(argument) if op is parser.IN else argument)])
    if op is parser.LITERAL and not of_bytes:  # far fewer need be asked about
        codes = sorted({argument, *map(ord, _compiler.compile(one).findall(_cased()))})
        return tuple(edge for code in codes for edge in (code, code + 1))
    run = parser.SubPattern(state, [(parser.MAX_REPEAT, (1, parser.MAXREPEAT, one))])
    found = _compiler.compile(run).finditer(_alphabet(of_bytes))
    return tuple(edge for match in found for edge in match.span())


@lru_cache(1024)
def first_bytes(edges: Edges, of_bytes: bool) -> int:
    """A bit for each byte that a member may start with."""

    def lead(code: int) -> int:
        return code if of_bytes else chr(code).encode(errors="surrogatepass")[0]

    bits = 0
    for start, stop in zip(edges[::2], edges[1::2], strict=True):
        bits |= (2 << lead(stop - 1)) - (1 << lead(start))
    return bits & any_start(of_bytes)


def any_start(of_bytes: bool) -> int:
    """The bytes that can start a character, and bit 256 for the end of the text."""
    return (1 << 257) - 1 - (0 if of_bytes else (1 << 0xC0) - (1 << 0x80))
