"""`hmac` (RFC 2104). An HMAC object keeps its key and all that it was fed."""

from __future__ import annotations

import hashlib
import hmac
from hmac import HMAC
from typing import Any

from twinudf.compiler.library import digests
from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.hints import Text
from twinudf.compiler.library.registry import folded, implements, inline
from twinudf.compiler.refusal import NotCompiledError

_INNER, _OUTER = 0x36, 0x5C


@folded("a hash's name")
def _name_of(given: object) -> str:
    for name in digests.NAMES:
        if given is getattr(hashlib, name) or (isinstance(given, str) and given.lower() == name):
            return name
    raise NotCompiledError("an HMAC with this hash", digests.SUGGESTION)


@folded("a hash's name")
def _block_size(name: str) -> int:
    return hashlib.new(name, usedforsecurity=False).block_size


def _after_key(key: bytes, block: int, pad: int, data: bytes) -> bytes:
    made = p.buffer(block + p.size(data))
    for at in range(block):
        p.store(made, at, (key[at] if at < p.size(key) else 0) ^ pad)
    p.copy(made, block, data)
    return made


@implements(hmac.digest)
@inline
def signature(key: bytes, msg: bytes, digest: Any) -> bytes:
    name = _name_of(digest)
    block = _block_size(name)
    short = digests.of(name, key) if p.size(key) > block else key
    inner = digests.of(name, _after_key(short, block, _INNER, msg))
    return digests.of(name, _after_key(short, block, _OUTER, inner))


@implements(hmac.new, HMAC)
@inline
def new(key: bytes, msg: bytes | None = None, digestmod: Any = "") -> Any:
    return p.record(HMAC, key, b"" if msg is None else msg, note=_name_of(digestmod))


@implements(hmac.new, HMAC, hmac.digest)
def mistyped(key: bytes | str | None, msg: bytes | str | None, digestmod: Any) -> Any:
    """The compiler cannot find this error by a trial call, having no sample of a hash."""
    _name_of(digestmod)
    raise TypeError


@implements(HMAC.update)
def update(fed: HMAC, /, msg: bytes | None) -> None:
    if msg is None:
        raise TypeError
    p.set_part(fed, 1, p.part(fed, 1) + msg)


@implements(HMAC.digest)
def digest(fed: HMAC, /) -> bytes:
    return signature(p.part(fed, 0), p.part(fed, 1), digests.only_name(p.notes(fed)))


@implements(HMAC.hexdigest)
def hex_digest(fed: HMAC, /) -> str:
    return digest(fed).hex()


@implements(hmac.compare_digest)
def are_equal(a: Text, b: Text, /) -> bool:
    """As in Python, its time does not tell where they differ."""
    if isinstance(a, str) and not (a.isascii() and b.isascii()):
        raise TypeError
    first, second, differences = p.as_bytes(a), p.as_bytes(b), p.size(a) ^ p.size(b)
    for at in range(min(p.size(a), p.size(b))):
        differences |= first[at] ^ second[at]
    return differences == 0
