"""SHA-512 and SHA-384 (FIPS 180-4), whose words have 64 bits."""

from __future__ import annotations

import math
from collections.abc import Iterable

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.registry import inline

BLOCK = 128
_PRIMES = [n for n in range(2, 410) if all(n % d for d in range(2, n))]
_plus = p.wrapping_add


def _cube_root(number: int) -> int:
    root = 1 << number.bit_length() // 3 + 1
    while (lower := (2 * root + number // root**2) // 3) < root:
        root = lower
    return root


def _words(numbers: Iterable[int]) -> bytes:
    return b"".join((number % 2**64).to_bytes(8, "little") for number in numbers)


_CUBE_ROOTS = _words(_cube_root(n << 192) for n in _PRIMES)
_START_512 = _words(math.isqrt(n << 128) for n in _PRIMES[:8])
_START_384 = _words(math.isqrt(n << 128) for n in _PRIMES[8:16])


@inline
def _shifted(word: int, bits: int) -> int:
    return word >> bits & (1 << 64 - bits) - 1


@inline
def _right(word: int, bits: int) -> int:
    return _shifted(word, bits) | p.wrapping_shl(word, 64 - bits)


@inline
def _put(words: bytes, at: int, word: int) -> None:
    p.store32(words, 2 * at, word)
    p.store32(words, 2 * at + 1, word >> 32)


def _compress(state: bytes, block: bytes) -> None:
    """The schedule's last 16 words stand in the block."""
    a, b, c, d = p.word64(state, 0), p.word64(state, 1), p.word64(state, 2), p.word64(state, 3)
    e, f, g, h = p.word64(state, 4), p.word64(state, 5), p.word64(state, 6), p.word64(state, 7)
    for i in range(80):
        word = p.word64(block, i & 15)
        if i >= 16:
            x, y = p.word64(block, i - 15 & 15), p.word64(block, i - 2 & 15)
            word = _plus(word, _right(x, 1) ^ _right(x, 8) ^ _shifted(x, 7))
            word = _plus(word, _right(y, 19) ^ _right(y, 61) ^ _shifted(y, 6))
            word = _plus(word, p.word64(block, i - 7 & 15))
            _put(block, i & 15, word)
        h = _plus(_plus(h, _right(e, 14) ^ _right(e, 18) ^ _right(e, 41)), g ^ e & (f ^ g))
        h = _plus(_plus(h, p.word64(_CUBE_ROOTS, i)), word)
        rest = _plus(_right(a, 28) ^ _right(a, 34) ^ _right(a, 39), a & b | c & (a | b))
        a, b, c, d, e, f, g, h = _plus(h, rest), a, b, c, _plus(d, h), e, f, g
    for at, last in p.unrolled(((0, a), (1, b), (2, c), (3, d), (4, e), (5, f), (6, g), (7, h))):
        _put(state, at, _plus(p.word64(state, at), last))


def digest(data: bytes, digest_size: int) -> bytes:
    """`at ^ 7` turns the big-endian bytes of each word round."""
    state, block, size = p.buffer(64), p.buffer(BLOCK), p.size(data)
    p.copy(state, 0, _START_512 if digest_size == 64 else _START_384)
    for start in range(0, size + 17, BLOCK):
        for at in range(BLOCK):
            byte = data[start + at] if start + at < size else 0x80 * (start + at == size)
            p.store(block, at ^ 7, byte)
        if size - start < BLOCK - 16:
            _put(block, 15, 8 * size)
        _compress(state, block)
    made = p.buffer(digest_size)
    for at in range(digest_size):
        p.store(made, at, state[at ^ 7])
    return made
