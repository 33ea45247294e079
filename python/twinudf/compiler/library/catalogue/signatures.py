"""The catalogue's `minhash`, `simhash` and `lsh_bands`, which docs/corpus.md states."""

from __future__ import annotations

from typing import Any

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.catalogue.calls import each_text, options
from twinudf.compiler.library.registry import catalogue_function, implements, inline

_ALL = 0xFFFFFFFF
_FNV_START, _FNV_PRIME = 0xCBF29CE484222325 - 2**64, 0x100000001B3
_GOLDEN = 0x9E3779B97F4A7C15 - 2**64
_FIRST_MIXER, _SECOND_MIXER = 0xBF58476D1CE4E5B9 - 2**64, 0x94D049BB133111EB - 2**64
_SPACE = ord(" ")


@inline
def _folded(word: int, bits: int) -> int:
    return word ^ word >> bits & (1 << 64 - bits) - 1


def _mixed(word: int) -> int:
    word = p.wrapping_mul(_folded(word, 30), _FIRST_MIXER)
    return _folded(p.wrapping_mul(_folded(word, 27), _SECOND_MIXER), 31)


def _units(data: bytes, by_character: int) -> list[bytes]:
    units, at = [], 0
    while at < p.size(data):
        start, at = at, at + 1
        if by_character or data[start] > _SPACE:
            while at < p.size(data) and (data[at] >> 6 == 2 if by_character else data[at] > _SPACE):
                at += 1
            units.append(p.view(data, start, at))
    return units


def _shingles(text: str, size: int, by_character: int) -> list[int]:
    """Their hashes. A text of fewer than `size` units has one, unless it has no units."""
    units, hashes = _units(p.as_bytes(text), by_character), []
    for first in range(max(len(units) - size, 0) + 1 if units else 0):
        word = _FNV_START
        for at in range(first, min(first + size, len(units))):
            if at > first and not by_character:
                word = p.wrapping_mul(word ^ _SPACE, _FNV_PRIME)
            for byte in units[at]:
                word = p.wrapping_mul(word ^ byte, _FNV_PRIME)
        hashes.append(_mixed(word))
    return hashes


def _minhash(text: str, size: int, by_character: int, count: int, seed: int) -> list[int] | None:
    hashes, state, signature = _shingles(text, size, by_character), _mixed(seed), []
    if not hashes:
        return None
    for _ in range(count):
        state = p.wrapping_add(state, _GOLDEN)
        key, least = _mixed(state), _ALL
        for word in hashes:
            least = min(
                least, p.wrapping_add(p.wrapping_mul(key >> 32 | 1, word >> 32), key) & _ALL
            )
        signature.append(least >> 1)
    return signature


@implements(catalogue_function("minhash"))
@inline
def minhash(
    text: list[Any], /, *, size: Any = 5, unit: Any = "word", hashes: Any = 128, seed: Any = 0
) -> list[Any]:
    return each_text(_minhash, text, *options("minhash", size, unit, hashes, seed))


def _simhash(text: str, size: int, by_character: int) -> int | None:
    hashes, bits = _shingles(text, size, by_character), 0
    for bit in range(64):
        if 2 * sum(word >> bit & 1 for word in hashes) > len(hashes):
            bits |= p.wrapping_shl(1, bit)
    return bits if hashes else None


@implements(catalogue_function("simhash"))
@inline
def simhash(text: list[Any], /, *, size: Any = 1, unit: Any = "word") -> list[Any]:
    return each_text(_simhash, text, *options("simhash", size, unit))


def _bands(signature: object, count: int) -> list[int] | None:
    if signature is None:
        return None
    if not isinstance(signature, list):
        raise p.HandOver("lsh_bands takes a list of signatures")
    keys, width = [_mixed(band + 1) for band in range(count)], len(signature) // count
    if width == 0 or width * count != len(signature):
        raise p.HandOver("a signature cannot be cut into that many bands")
    for at, number in enumerate(signature):
        if type(number) is not int or not -(2**31) <= number < 2**31:
            raise p.HandOver("a signature holds what is not an int of 32 bits")
        keys[at // width] = _mixed(p.wrapping_add(keys[at // width], number))
    return keys


@implements(catalogue_function("lsh_bands"))
@inline
def lsh_bands(signature: list[Any], /, *, bands: Any = 16) -> list[Any]:
    return [_bands(one, *options("lsh_bands", bands)) for one in signature]
