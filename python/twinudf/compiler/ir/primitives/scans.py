"""Loops over the bytes of a text, which the run times do a word at a time."""

# mypy: disable-error-code="empty-body"

from __future__ import annotations

from twinudf.compiler.ir.primitives.effects import (
    Text,
    ordered,
)


# fmt: off
# Each gives the place of the first byte from `at` on that ends its run, or else the size.
@ordered
def skip_ascii(text: Text, at: int) -> int: ...
@ordered
def skip_graphic(text: Text, at: int) -> int: """The bytes 33 to 127."""
@ordered
def skip_word(text: Text, at: int) -> int:
    """Any byte but 0 to 32, C2, E1, E2 and E3, with which all of Unicode's spaces start."""
@ordered
def skip_others(text: Text, at: int, byte: int) -> int: """Any byte but this one."""
@ordered
def skip_marked(text: Text, at: int, marks: Text, first: int, mark: int) -> int:
    """The bytes for which marks[first + byte] is `mark`."""
@ordered
def count_characters(text: Text) -> int: """The bytes that do not continue a UTF-8 sequence."""
# fmt: on
