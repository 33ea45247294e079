"""The checks between a column and a Python value."""

from __future__ import annotations

from twinudf.compiler.library import encoding
from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.registry import inline


def check_text(text: str) -> None:
    """Spark's strings may hold any bytes, which its Python workers mend or fail on."""
    if not p.is_ascii(text) and encoding.valid_prefix(text.encode()) < p.size(text):
        raise p.Fatal("an argument is not valid UTF-8. Mend the column with make_valid_utf8")


@inline
def within(number: int, bits: int, wraps: bool) -> int:
    spare = 64 - bits
    wrapped = p.wrapping_shl(number, spare) >> spare
    if wrapped != number and not wraps:
        raise p.Fatal(f"the result {number} does not fit the return type's {bits} bits")
    return wrapped


def exact_float(number: int, bits: int) -> float:
    if not -(1 << bits) <= number <= 1 << bits:
        raise p.Fatal(f"the result {number} does not fit the return type's floats")
    return p.to_float(number)


def flag_as_text(flag: bool) -> str:
    return "true" if flag else "false"
