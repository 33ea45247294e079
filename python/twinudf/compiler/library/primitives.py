"""What each back end supplies: Row.java in the jar, and device/row.cuh. These are declarations."""

# mypy: disable-error-code="empty-body"

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from twinudf.compiler.library.registry import Boxed, Function, Text


class Fatal(BaseException):
    """Where Python would go on and a twin cannot. No handler catches it."""


DECLARED: dict[Callable[..., Any], str] = {}


def _declares(effect: str) -> Callable[[Function], Function]:
    def declare(function: Function) -> Function:
        DECLARED[function] = effect
        return function

    return declare


_pure, _ordered, _fails = map(_declares, ("pure", "ordered", "fails"))


# fmt: off
@_pure
def size(text: Text) -> int: ...
@_pure
def is_ascii(text: Text) -> bool: """False may also mean that nobody has looked."""
@_ordered
def view(text: Text, start: int, stop: int) -> Text: """By bytes, with no copy."""
@_ordered
def as_str(text: Text, ascii_only: bool) -> str: ...
@_fails
def buffer(size: int) -> bytes: """Its contents are undefined."""
@_fails
def extended(text: Text, extra: int) -> bytes: """A buffer that starts with `text`."""
@_ordered
def store(buffer: bytes, at: int, byte: int) -> None: ...
@_ordered
def copy(buffer: bytes, at: int, text: Text) -> int: """Gives the place after the copy."""
@_fails
def flip_letters(text: Text, first: int) -> bytes: """The case of the 26 bytes from `first` on."""
@_ordered
def end_of_ink(text: Text, at: int) -> int: """The next byte that is not in 33..127, or the size."""
@_ordered
def end_of_marked(text: Text, at: int, marks: bytes, first: int, mark: int) -> int:
    """The next byte for which marks[first + byte] is not `mark`, or the size."""
@_ordered
def word32(words: bytes, index: int) -> int: """Unsigned. `words` starts on a word's boundary."""
@_ordered
def word64(words: bytes, index: int) -> int: ...
@_ordered
def store32(words: bytes, index: int, word: int) -> None: ...
@_ordered
def shrink(items: list[Any], count: int) -> None: ...
@_fails
def check_steps() -> None: """For loops that the size of the data does not bound."""

@_pure
def wrapping_add(a: int, b: int) -> int: ...
@_pure
def wrapping_sub(a: int, b: int) -> int: ...
@_pure
def wrapping_mul(a: int, b: int) -> int: ...
@_pure
def wrapping_shl(a: int, bits: int) -> int: ...
@_pure
def rotated32(word: int, bits: int) -> int: """The low 32 bits, to the left by 1 to 31."""
@_pure
def high_product(a: int, b: int) -> int: """The upper half of the signed 128 bits."""
@_pure
def to_float(a: int) -> float: ...
@_pure
def to_int(x: float) -> int: """Truncates. It must fit."""
@_pure
def to_bits(x: float) -> int: ...
@_pure
def from_bits(bits: int) -> float: ...

@_pure
def c_fabs(x: float) -> float: ...
@_pure
def c_floor(x: float) -> float: ...
@_pure
def c_rint(x: float) -> float: ...
@_pure
def c_copysign(x: float, y: float) -> float: ...
@_pure
def c_fmod(x: float, y: float) -> float: ...
@_pure
def c_sqrt(x: float) -> float: ...
@_pure
def c_pow(x: float, y: float) -> float: ...
@_pure
def c_exp(x: float) -> float: ...
@_pure
def c_expm1(x: float) -> float: ...
@_pure
def c_log(x: float) -> float: ...
@_pure
def c_log10(x: float) -> float: ...
@_pure
def c_log1p(x: float) -> float: ...
@_pure
def c_sin(x: float) -> float: ...
@_pure
def c_cos(x: float) -> float: ...
@_pure
def c_tan(x: float) -> float: ...
@_pure
def c_asin(x: float) -> float: ...
@_pure
def c_acos(x: float) -> float: ...
@_pure
def c_atan(x: float) -> float: ...
@_pure
def c_atan2(y: float, x: float) -> float: ...
@_pure
def c_sinh(x: float) -> float: ...
@_pure
def c_cosh(x: float) -> float: ...
@_pure
def c_tanh(x: float) -> float: ...
@_pure
def c_hypot(x: float, y: float) -> float: ...

# The front end lowers these itself: see front/intrinsics.py.
def as_bytes(text: Text) -> bytes: ...
def like(model: Text, text: Text, ascii_only: bool) -> Text: """`text` as the type of `model`."""
def count(items: Any) -> int: ...
def push(items: list[Any], item: Any) -> None: ...
def will_change(items: list[Any]) -> None: """Refuses a captured list."""
def recast(value: Any, kind: str) -> Any: """As another kind with the same representation."""
def refuse(construct: str, way_round: str) -> Any: """If this is compiled, the UDF is not."""
def is_known(value: Any) -> bool: """Whether it is a constant."""
def type_name(value: Any) -> str: ...
def entry(table: Any, index: int) -> Any: ...
def value_entry(table: Any, index: int) -> Any: ...
def hash_index(table: Any) -> bytes: ...
def record(kind: type, *parts: Any, note: Any = None) -> Any: """The compiler keeps the note."""
def part(record: Any, index: int) -> Any: ...
def set_part(record: Any, index: int, value: Any) -> None: """With one of the same kind."""
def notes(record: Any) -> Any: """Of all the objects that it may be."""
def viewed(record: Any, kind: type) -> Any: """The same parts, as an object of another class."""
def named(kind: type, items: tuple[Any, ...], fields: Any = None) -> Any: """As a named tuple."""
def mapped(function: Any, items: Any) -> tuple[Any, ...]: """Of a tuple, with no loop."""
def unrolled(items: tuple[Any, ...]) -> Any: """A loop over this has a body for each item."""
def concatenated(parts: tuple[str, ...]) -> str: ...
def erased(value: Any) -> Boxed: ...
def opened(boxed: Boxed) -> Any: """To be read only. The items of its containers are Boxed."""
def as_items(items: Any) -> Any: """An opened list or tuple, as a list."""
def as_json(boxed: Boxed) -> Any: ...
def holds_itself(value: Any) -> bool: """Whether its kind does, so that it may nest to any depth."""

# These tell the program something, so no function that programs share may call them.
def mixes_types(*held: list[Any]) -> None: """The data decides a type, or that of these items."""
def has_no_order() -> None: """A set is looped over."""
def counted_over(items: Any) -> Any: """For a loop in which their order shows."""
def local_zone() -> Any: """That of Spark's Python workers."""
# fmt: on
