"""`struct`, with a constant format."""

from __future__ import annotations

import re
import struct
import sys
from struct import error
from typing import Any

from twinudf.compiler.library import arithmetic
from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.registry import folded, implements, inline
from twinudf.compiler.refusal import NotCompiledError

_MOST_FIELDS = 64
_SINGLE_INFINITY = 0x7F800000
_NAN = "struct met NaN, whose bits depend on the machine"


@implements(struct.calcsize)
@inline
def size_of(format: str, /) -> int:
    return _size(format)


@folded("a format")
def _size(layout: str) -> int:
    try:
        return struct.calcsize(layout)
    except (error, ValueError) as fault:
        raise NotCompiledError(
            f"the format {layout!r}: {fault}", "Correct it: Python raises too."
        ) from None


@folded("a format")
def _fields(layout: str) -> tuple[tuple[int, str, int, int, bool], ...]:
    """Of each: its number, its code, where it starts, its size, and whether it is big-endian."""
    order = layout[:1] if layout[:1] in "@=<>!" else ""
    is_big = order in (">", "!") or (order != "<" and sys.byteorder == "big")
    fields: list[tuple[int, str, int, int, bool]] = []
    before = order
    for digits, code in re.findall(r"(\d*)([^\d\s])", layout[len(order) :]):
        is_whole = code in "sx"
        count = 1 if is_whole else int(digits or 1)
        if code not in "bBhHiIlLqQ?fdsx" or not 0 < count <= _MOST_FIELDS - len(fields):
            raise NotCompiledError(
                f"the format {layout!r}", f"Use up to {_MOST_FIELDS} fields of bBhHiIlLqQ?fdsx."
            )
        one = digits * is_whole + code
        for _ in range(count):
            before += one
            size = _size(order + one)
            if code != "x":
                fields.append((len(fields), code, _size(before) - size, size, is_big))
    return tuple(fields)


def _load(data: bytes, start: int, size: int, is_big: bool) -> int:
    word = 0
    for at in range(size):
        word = p.wrapping_shl(word, 8) | data[start + (at if is_big else size - 1 - at)]
    return word


def _from_single(word: int) -> float:
    exponent, fraction = word >> 23 & 0xFF, word & 0x7FFFFF
    if exponent == 0:
        size = fraction * 2.0**-149
    else:
        size = p.from_bits((0x7FF if exponent == 0xFF else exponent + 896) << 52 | fraction << 29)
    return -size if word >> 31 else size


@inline
def _read(data: bytes, code: str, start: int, size: int, is_big: bool) -> Any:
    if code == "s":
        return p.view(data, start, start + size)
    word = _load(data, start, size, is_big)
    if code in "fd":
        return _from_single(word) if code == "f" else p.from_bits(word)
    if code == "?":
        return word != 0
    if code in "bhilq":
        return p.wrapping_shl(word, 64 - 8 * size) >> 64 - 8 * size
    if word < 0:
        raise p.HandOver(arithmetic.TOO_LARGE)
    return word


@implements(struct.unpack)
@inline
def unpack(format: str, buffer: bytes, /) -> Any:
    if p.size(buffer) != _size(format):
        raise error
    return p.map_tuple(lambda field: _read(buffer, *field[1:]), _fields(format))


@implements(struct.unpack_from)
@inline
def unpack_from(format: str, /, buffer: bytes, offset: int = 0) -> Any:
    start = offset + p.size(buffer) if offset < 0 else offset
    if not 0 <= start <= p.size(buffer) - _size(format):
        raise error
    return unpack(format, p.view(buffer, start, start + _size(format)))


def _to_single(x: float) -> int:
    bits = p.to_bits(abs(x))
    if abs(x) < 2.0**-126:
        word = p.to_int(p.c_rint(abs(x) * 2.0**149))
    elif not arithmetic.is_finite(x):
        word = _SINGLE_INFINITY
    elif (word := (bits + 0x0FFFFFFF + (bits >> 29 & 1) >> 29) - (896 << 23)) >= _SINGLE_INFINITY:
        raise p.HandOver("struct.pack met a number past the largest float of 32 bits")
    return word | (p.to_bits(x) < 0) << 31


@inline
def _word(value: Any, code: str, size: int) -> int:
    if code == "?":
        return 1 if value else 0
    if code in "fd" and isinstance(value, (int, float)):
        if value != value:
            raise p.HandOver(_NAN)
        return _to_single(float(value)) if code == "f" else p.to_bits(float(value))
    if isinstance(value, int):
        number = int(value)
        if code in "bhilq":
            fits = number >> 8 * size - 1 in (0, -1)
        else:
            fits = number >> min(8 * size, 63) == 0
        if fits:
            return number
    elif value is not None:
        raise p.HandOver("struct.pack was given a value of another type than its field")
    raise error


@implements(struct.pack)
@inline
def pack(format: str, /, *values: Any) -> bytes:
    made = p.buffer(_size(format))
    if len(values) != len(_fields(format)):
        raise error
    for at in range(p.size(made)):
        p.store(made, at, 0)
    for field in p.unrolled(_fields(format)):
        _write(made, values[field[0]], *field[1:])
    return made


@inline
def _write(made: bytes, value: Any, code: str, start: int, size: int, is_big: bool) -> None:
    if code != "s":
        word = _word(value, code, size)
        for at in range(size):
            p.store(made, start + (size - 1 - at if is_big else at), word >> 8 * at)
    elif isinstance(value, bytes):
        p.copy(made, start, value[:size])
    else:
        raise p.HandOver("struct.pack was given a value of another type than its field")
