"""Between str and bytes."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library import scanning
from twinudf.compiler.library.formatting import DIGITS
from twinudf.compiler.library.lazy_constants import lazy
from twinudf.compiler.library.parsing import digit_value
from twinudf.compiler.library.registry import implements, inline
from twinudf.compiler.library.text import codes, store_code


def _spellings(*names: str) -> frozenset[str]:
    return frozenset(form for name in names for form in (name, name.upper()))


UTF_8 = _spellings("utf-8", "utf8", "utf_8")
_ASCII = _spellings("ascii", "us-ascii")
_LATIN_1 = _spellings("latin-1", "latin1", "latin_1", "iso-8859-1", "iso8859-1")
_STRICT, _IGNORE, REPLACE = range(3)


@inline
def _limit(encoding: str) -> int:
    """The first code that it does not have, or 0 for UTF-8."""
    if not p.is_known(encoding) or not (
        encoding in UTF_8 or encoding in _ASCII or encoding in _LATIN_1
    ):
        p.refuse(
            "this encoding",
            'Name "utf-8", "ascii" or "latin-1" in the call.'
            " For another, use encode or decode outside the UDF.",
        )
    return 0 if encoding in UTF_8 else 128 if encoding in _ASCII else 256


@inline
def handling(errors: str) -> int:
    if not p.is_known(errors) or errors not in ("strict", "ignore", "replace"):
        p.refuse("this error handler", 'Name "strict", "ignore" or "replace" in the call.')
    return _STRICT if errors == "strict" else _IGNORE if errors == "ignore" else REPLACE


@implements(str.encode)
@inline
def encode(text: str, /, encoding: str = "utf-8", errors: str = "strict") -> bytes:
    limit, mode = _limit(encoding), handling(errors)
    return p.as_bytes(text) if limit == 0 or p.is_ascii(text) else _narrowed(text, limit, mode)


def _narrowed(text: str, limit: int, mode: int) -> bytes:
    made, used = p.buffer(p.size(text)), 0
    for code in codes(text):
        if code >= limit and mode == _STRICT:
            raise UnicodeEncodeError
        if code < limit or mode == REPLACE:
            p.store(made, used, code if code < limit else ord("?"))
            used += 1
    return p.as_bytes(p.like(made, p.view(made, 0, used), limit == 128))


@implements(bytes.decode)
@inline
def decode(data: bytes, /, encoding: str = "utf-8", errors: str = "strict") -> str:
    limit, mode = _limit(encoding), handling(errors)
    return from_utf8(data, mode) if limit == 0 else _widened(data, limit, mode)


@implements(str)
@inline
def decoded(object: bytes, encoding: str, errors: str = "strict") -> str:
    return decode(object, encoding, errors)


def _widened(data: bytes, limit: int, mode: int) -> str:
    made, used = p.buffer(3 * p.size(data)), 0
    for byte in data:
        if byte >= limit and mode == _STRICT:
            raise UnicodeDecodeError
        if byte < limit or mode == REPLACE:
            used = store_code(made, used, byte if byte < limit else 0xFFFD)
    return p.as_str(p.view(made, 0, used), False)


def _sequence_at(data: bytes, at: int) -> int:
    """The size of the character there, or less than 0: that of the part that could begin one."""
    lead = data[at]
    if lead < 0x80:
        return 1
    if not 0xC2 <= lead <= 0xF4:
        return -1
    width = 2 + (lead >= 0xE0) + (lead >= 0xF0)
    low = 0xA0 if lead == 0xE0 else 0x90 if lead == 0xF0 else 0x80
    high = 0x9F if lead == 0xED else 0x8F if lead == 0xF4 else 0xBF
    for i in range(1, width):
        if at + i == p.size(data) or not low <= data[at + i] <= high:
            return -i
        low, high = 0x80, 0xBF
    return width


def _transitions() -> bytes:
    """UTF-8's automaton, with a word for each byte. A state is a place in that word, and the six
    bits there are the next state. The states are the ranges that the bytes still due must be in."""
    tail = range(0x80, 0xC0)
    firsts = {
        0xE0: range(0xA0, 0xC0),
        0xED: range(0x80, 0xA0),
        0xF0: range(0x90, 0xC0),
        0xF4: range(0x80, 0x90),
    }
    due: dict[int, Any] = dict.fromkeys(range(0x80), ())
    due |= {
        b: (firsts.get(b, tail), *[tail] * ((b >= 0xE0) + (b >= 0xF0))) for b in range(0xC2, 0xF5)
    }
    states = [None, *dict.fromkeys(due.values())]

    def following(state: Any, byte: int) -> Any:
        return due.get(byte) if state == () else state[1:] if state and byte in state[0] else None

    words = (
        sum(6 * states.index(following(s, b)) << 6 * at for at, s in enumerate(states))
        for b in range(256)
    )
    return b"".join(word.to_bytes(8, "little") for word in words)


_TRANSITIONS, _ACCEPTING, _RUN = lazy(_transitions), 6, 32


def is_utf8(data: bytes) -> bool:
    at, state = 0, _ACCEPTING
    while at < p.size(data):
        at = scanning.skip_ascii(data, at) if state == _ACCEPTING else at
        for place in range(at, min(at + _RUN, p.size(data))):
            state = p.word64(_TRANSITIONS, data[place]) >> state & 63
        at += _RUN
    return state == _ACCEPTING


def valid_prefix(data: bytes) -> int:
    at = 0
    while at < p.size(data):
        width = _sequence_at(data, at)
        if width < 0:
            break
        at = scanning.skip_ascii(data, at + width)
    return at


def from_utf8(data: bytes, mode: int) -> str:
    if data.isascii():
        return p.as_str(data, True)
    if is_utf8(data):
        return p.as_str(data, False)
    if mode == _STRICT:
        raise UnicodeDecodeError
    made, used, at = p.buffer(3 * p.size(data)), 0, 0
    while at < p.size(data):
        width = _sequence_at(data, at)
        if width > 0:
            used = p.copy(made, used, p.view(data, at, at + width))
        elif mode == REPLACE:
            used = p.copy(made, used, "\ufffd")
        at += width if width > 0 else -width
    return p.as_str(p.view(made, 0, used), False)


@implements(bytes)
@inline
def encoded(source: str, encoding: str, errors: str = "strict") -> bytes:
    return encode(source, encoding, errors)


@implements(bytes)
@inline
def same_bytes(source: bytes = b"") -> bytes:
    return source


@implements(bytes)
def zeros(source: int) -> bytes:
    if source < 0:
        raise ValueError
    return b"\0" * source


@implements(bytes)
@inline
def from_numbers(source: Iterable[Any]) -> bytes:
    if isinstance(source, str):
        raise TypeError
    numbers = [_byte(number) for number in source]
    made = p.buffer(p.count(numbers))
    for at in range(p.count(numbers)):
        p.store(made, at, numbers[at])
    return made


def _byte(number: Any) -> int:
    if not isinstance(number, int):
        raise TypeError
    if not 0 <= number < 256:
        raise ValueError
    return int(number)


@implements(bytes.fromhex)
def from_hex(text: str, /) -> bytes:
    made, used, at = p.buffer(p.size(text) // 2), 0, 0
    data = p.as_bytes(text)
    while at < p.size(data):
        if data[at] == 32 or 9 <= data[at] <= 13:
            at += 1
        elif at + 1 == p.size(data) or max(digit_value(data[at]), digit_value(data[at + 1])) > 15:
            raise ValueError
        else:
            p.store(made, used, digit_value(data[at]) << 4 | digit_value(data[at + 1]))
            used, at = used + 1, at + 2
    return p.as_bytes(p.view(made, 0, used))


@implements(bytes.translate)
def translate(data: bytes, table: bytes | None, /, delete: bytes = b"") -> bytes:
    if table is not None and len(table) != 256:
        raise ValueError
    return bytes([byte if table is None else table[byte] for byte in data if byte not in delete])


@implements(bytes.hex)
def to_hex(data: bytes, /) -> str:
    made = p.buffer(2 * p.size(data))
    for at in range(p.size(data)):
        p.store(made, 2 * at, DIGITS[data[at] >> 4])
        p.store(made, 2 * at + 1, DIGITS[data[at] & 15])
    return p.as_str(made, True)
