"""`hashlib` (RFC 1321 and FIPS 180-4) and `zlib.crc32`. A hash object keeps all that it was fed."""

from __future__ import annotations

import hashlib
import math
import zlib
from collections.abc import Collection
from typing import Any

import numpy as np

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library import sha512
from twinudf.compiler.library.registry import folded, implements, inline
from twinudf.compiler.refusal import NotCompiledError

HASH: Any = type(hashlib.sha256())
_ALL = 0xFFFFFFFF
_left = p.rotated32
_PRIMES = [n for n in range(2, 312) if all(n % d for d in range(2, n))]


def _words(numbers: Any) -> bytes:
    return np.array([int(number) & _ALL for number in numbers], "<u4").tobytes()


_SINES = _words(abs(math.sin(n)) * 2**32 for n in range(1, 65))
_TURNS = bytes([7, 12, 17, 22, 5, 9, 14, 20, 4, 11, 16, 23, 6, 10, 15, 21])
_COUNTING = _words([0x67452301, 0xEFCDAB89, 0x98BADCFE, 0x10325476, 0xC3D2E1F0])
_SQUARE_ROOTS = _words(math.isqrt(n << 64) for n in _PRIMES[:8])
_CUBE_ROOTS = _words(n ** (1 / 3) * 2**32 for n in _PRIMES)


@inline
def _swapped(word: int) -> int:
    return (word & 0xFF) << 24 | (word & 0xFF00) << 8 | word >> 8 & 0xFF00 | word >> 24


@inline
def _add(state: bytes, at: int, word: int) -> None:
    p.store32(state, at, p.word32(state, at) + word)


def _md5(state: bytes, block: bytes) -> None:
    a, b, c, d = p.word32(state, 0), p.word32(state, 1), p.word32(state, 2), p.word32(state, 3)
    for i in range(64):
        if i < 32:
            mixed, at = (d ^ b & (c ^ d), i) if i < 16 else (c ^ d & (b ^ c), 5 * i + 1)
        else:
            mixed, at = (b ^ c ^ d, 3 * i + 5) if i < 48 else (c ^ (b | ~d), 7 * i)
        total = (a + mixed + p.word32(_SINES, i) + p.word32(block, at & 15)) & _ALL
        a, b, c, d = d, (b + _left(total, _TURNS[i >> 4 << 2 | i & 3])) & _ALL, b, c
    _add(state, 0, a)
    _add(state, 1, b)
    _add(state, 2, c)
    _add(state, 3, d)


@inline
def _back(block: bytes, i: int, steps: int) -> int:
    """The schedule's last 16 words stand in the block."""
    return p.word32(block, (i - steps) & 15)


def _sha1(state: bytes, block: bytes) -> None:
    a, b, c = p.word32(state, 0), p.word32(state, 1), p.word32(state, 2)
    d, e = p.word32(state, 3), p.word32(state, 4)
    for i in range(80):
        word = _back(block, i, 16)
        if i < 16:
            word = _swapped(word)
        else:
            word = _left(word ^ _back(block, i, 3) ^ _back(block, i, 8) ^ _back(block, i, 14), 1)
        p.store32(block, i & 15, word)
        if i < 40:
            word += (d ^ b & (c ^ d)) + 0x5A827999 if i < 20 else (b ^ c ^ d) + 0x6ED9EBA1
        else:
            word += (b & c | d & (b | c)) + 0x8F1BBCDC if i < 60 else (b ^ c ^ d) + 0xCA62C1D6
        a, b, c, d, e = (_left(a, 5) + e + word) & _ALL, a, _left(b, 30), c, d
    _add(state, 0, a)
    _add(state, 1, b)
    _add(state, 2, c)
    _add(state, 3, d)
    _add(state, 4, e)


def _sha256(state: bytes, block: bytes) -> None:
    a, b, c, d = p.word32(state, 0), p.word32(state, 1), p.word32(state, 2), p.word32(state, 3)
    e, f, g, h = p.word32(state, 4), p.word32(state, 5), p.word32(state, 6), p.word32(state, 7)
    for i in range(64):
        word = _back(block, i, 16)
        if i < 16:
            word = _swapped(word)
        else:
            x, y = _back(block, i, 15), _back(block, i, 2)
            word += (_left(x, 25) ^ _left(x, 14) ^ x >> 3) + _back(block, i, 7)
            word = (word + (_left(y, 15) ^ _left(y, 13) ^ y >> 10)) & _ALL
        p.store32(block, i & 15, word)
        h += (_left(e, 26) ^ _left(e, 21) ^ _left(e, 7)) + (g ^ e & (f ^ g))
        h += p.word32(_CUBE_ROOTS, i) + word
        rest = (_left(a, 30) ^ _left(a, 19) ^ _left(a, 10)) + (a & b | c & (a | b))
        a, b, c, d, e, f, g, h = (h + rest) & _ALL, a, b, c, (d + h) & _ALL, e, f, g
    _add(state, 0, a)
    _add(state, 1, b)
    _add(state, 2, c)
    _add(state, 3, d)
    _add(state, 4, e)
    _add(state, 5, f)
    _add(state, 6, g)
    _add(state, 7, h)


def _digest(data: bytes, compress: Any, initial: bytes, is_big_endian: bool) -> bytes:
    state, block, size = p.buffer(p.size(initial)), p.buffer(64), p.size(data)
    p.copy(state, 0, initial)
    for start in range(0, size + 9, 64):
        if size - start < 64:
            for at in range(16):
                p.store32(block, at, 0)
        if start <= size:
            used = p.copy(block, 0, p.view(data, start, min(start + 64, size)))
            if used < 64:
                p.store(block, used, 0x80)
        if size - start < 56:
            for at in range(8):
                p.store(block, 63 - at if is_big_endian else 56 + at, 8 * size >> 8 * at)
        compress(state, block)
    for at in range(p.size(state) >> 2 if is_big_endian else 0):
        p.store32(state, at, _swapped(p.word32(state, at)))
    return state


NAMES = ("md5", "sha1", "sha256", "sha384", "sha512")
SUGGESTION = f"Name one of {', '.join(NAMES)}. Or hash outside the UDF, as with sha2(column, 224)."
_MD5_START = _COUNTING[:16]


@inline
def of(name: str, data: bytes) -> bytes:
    """`name` is a constant among NAMES."""
    if name == "md5":
        return _digest(data, _md5, _MD5_START, False)
    if name == "sha1":
        return _digest(data, _sha1, _COUNTING, True)
    if name == "sha256":
        return _digest(data, _sha256, _SQUARE_ROOTS, True)
    return sha512.digest(data, 64 if name == "sha512" else 48)


@folded("a hash's name")
def only_name(names: Collection[str]) -> str:
    name, *others = names
    if others or name.lower() not in NAMES:
        raise NotCompiledError(f"the hash {' or '.join(sorted(names))}", SUGGESTION)
    return name.lower()


@implements(hashlib.new)
@inline
def new(name: str, data: bytes = b"", *, usedforsecurity: int = True) -> Any:
    return p.record(HASH, data, note=name)


def _constructor(name: str) -> None:
    @implements(getattr(hashlib, name))
    @inline
    def made(data: bytes = b"", /, *, usedforsecurity: int = True) -> Any:
        return new(name, data)


for _name in NAMES:
    _constructor(_name)


@implements(HASH.update)
def update(fed: HASH, data: bytes, /) -> None:
    p.set_part(fed, 0, p.part(fed, 0) + data)


@implements(HASH.digest)
def digest(fed: HASH, /) -> bytes:
    return of(only_name(p.notes(fed)), p.part(fed, 0))


@implements(HASH.hexdigest)
def hex_digest(fed: HASH, /) -> str:
    return digest(fed).hex()


_CRC = _words(zlib.crc32(bytes([byte]), _ALL) ^ _ALL for byte in range(256))


@implements(zlib.crc32)
def crc32(data: bytes, /) -> int:
    crc = _ALL
    for byte in data:
        crc = p.word32(_CRC, (crc ^ byte) & 0xFF) ^ crc >> 8
    return crc ^ _ALL
