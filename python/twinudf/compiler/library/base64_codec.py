"""`base64`."""

from __future__ import annotations

import base64
import binascii
import string

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.hints import Text
from twinudf.compiler.library.registry import implements, inline

_COMMON = (string.ascii_uppercase + string.ascii_lowercase + string.digits).encode()
_STANDARD, _FOR_URLS = _COMMON + b"+/", _COMMON + b"-_"
_PAD, _NO_DIGIT = ord("="), 255
_VALUES = bytes(_STANDARD.find(byte) % 256 for byte in range(256))
_EITHER_VALUES = bytes(max(_STANDARD.find(byte), _FOR_URLS.find(byte)) % 256 for byte in range(256))
_ENDS_AT_PADDING = base64.b64decode("YQ==YQ==") == b"a"


def _encoded(data: bytes, digits: bytes) -> bytes:
    made = p.buffer((p.size(data) + 2) // 3 * 4)
    for group in range(p.size(made) >> 2):
        taken, bits = min(p.size(data) - 3 * group, 3), 0
        for i in range(taken):
            bits |= data[3 * group + i] << 16 - 8 * i
        for i in range(4):
            p.store(made, 4 * group + i, digits[bits >> 18 - 6 * i & 63] if i <= taken else _PAD)
    return p.as_bytes(p.as_str(made, True))


def _decoded(text: Text, values: bytes) -> bytes:
    """It passes over what is no digit."""
    if isinstance(text, str) and not text.isascii():
        raise ValueError
    made = p.buffer(p.size(text))
    used, digits, bits, pads, has_ended = 0, 0, 0, 0, False
    for byte in p.as_bytes(text):
        if byte == _PAD and digits & 3 >= 2:
            pads += 1
            has_ended = (digits & 3) + pads >= 4
            if has_ended and _ENDS_AT_PADDING:
                break
        elif values[byte] != _NO_DIGIT:
            bits, digits, pads, has_ended = (bits << 6 | values[byte]) & 0xFFF, digits + 1, 0, False
            if digits & 3 != 1:
                p.store(made, used, bits >> (-2 * digits & 6))
                used += 1
    if digits & 3 == 1 or (digits & 3 != 0 and not has_ended):
        raise binascii.Error
    return p.view(made, 0, used)  # type: ignore[no-any-return]


@implements(base64.b64encode, base64.standard_b64encode)
@inline
def encode(s: bytes) -> bytes:
    return _encoded(s, _STANDARD)


@implements(base64.urlsafe_b64encode)
@inline
def encode_for_urls(s: bytes) -> bytes:
    return _encoded(s, _FOR_URLS)


@implements(base64.b64decode, base64.standard_b64decode)
@inline
def decode(s: Text) -> bytes:
    return _decoded(s, _VALUES)


@implements(base64.urlsafe_b64decode)
@inline
def decode_from_urls(s: Text) -> bytes:
    return _decoded(s, _EITHER_VALUES)
