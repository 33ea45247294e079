"""Integers of 64 bits, and their conversion to and from floats."""

# mypy: disable-error-code="empty-body"

from __future__ import annotations

from twinudf.compiler.ir.primitives.effects import (
    checked,
    ordered,
    pure,
)


# fmt: off
# These hand the row over if the result is past 64 bits.
@checked
def checked_add(a: int, b: int) -> int: ...
@checked
def checked_sub(a: int, b: int) -> int: ...
@checked
def checked_mul(a: int, b: int) -> int: ...
@checked
def checked_shl(a: int, bits: int) -> int: """By any count that is not negative."""
@pure
def wrapping_add(a: int, b: int) -> int: ...
@pure
def wrapping_sub(a: int, b: int) -> int: ...
@pure
def wrapping_mul(a: int, b: int) -> int: ...
@pure
def wrapping_shl(a: int, bits: int) -> int: """By any count that is not negative."""
@ordered
def floor_mod(a: int, b: int) -> int: """Python's %, where `b` is not 0."""
@pure
def rotated32(word: int, bits: int) -> int: """The low 32 bits, to the left by 1 to 31."""
@pure
def high_product(a: int, b: int) -> int: """The upper half of the signed 128 bits."""
@pure
def to_float(a: int) -> float: ...
@pure
def to_int(x: float) -> int: """Truncates. It must fit."""
@pure
def to_bits(x: float) -> int: ...
@pure
def from_bits(bits: int) -> float: ...
# fmt: on
