"""Views of text, and the buffers and lists that a row writes to."""

# mypy: disable-error-code="empty-body"

from __future__ import annotations

from typing import Any

from twinudf.compiler.ir.operations import Effect
from twinudf.compiler.ir.primitives.effects import (
    Text,
    allocates,
    has_effects,
    ordered,
    pure,
    writes,
)


# fmt: off
@pure
def size(text: Text) -> int: ...
@pure
def is_ascii(text: Text) -> bool: """False may also mean that nobody has looked."""
@pure
def has_header(text: Text) -> bool: """Whether it is as `with_header` gave it."""
@pure
def start_of(text: Text) -> int: """Where it is in its memory."""
@pure
def is_same_view(a: Text, b: Text) -> bool: """Whether they are the very same bytes."""
@ordered
def view(text: Text, start: int, stop: int) -> Text: """By bytes, with no copy."""
@ordered
def as_str(text: Text, ascii_only: bool) -> str: ...
@ordered
def with_header(text: Text) -> Text: """Marks one that has 8 bytes of its buffer before it."""
@ordered
def behind(text: Text, size: int) -> bytes: """So many bytes, from the start of that header."""
@allocates
def buffer(size: int) -> bytes: """Its contents are undefined, and it starts on a word."""
@allocates
def extended(buffer: bytes, extra: int) -> bytes: """It starts with a copy, or in place."""
@writes
def store(buffer: Text, at: int, byte: int) -> None: ...
@writes
def copy(buffer: Text, at: int, text: Text) -> int: """Gives the place after the copy."""
@writes
def copy_flipped(buffer: Text, text: Text, first: int) -> None:
    """With the other case for each of the 26 bytes from `first` on."""
@ordered
def word32(words: Text, index: int) -> int: """Unsigned. `words` starts on a word's boundary."""
@ordered
def word64(words: Text, index: int) -> int: ...
@ordered
def eight_bytes(text: Text, at: int) -> int: """The first is lowest. Those past the end are 0."""
@writes
def store32(words: Text, index: int, word: int) -> None: ...
@has_effects(Effect.WRITES | Effect.CHANGES_ARRAYS)
def overwrite(words: Text, index: int, word: int) -> None: """One of 64 bits."""
@has_effects(Effect.WRITES_LISTS)
def shrink(items: list[Any], count: int) -> None: ...
# fmt: on
