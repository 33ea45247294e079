"""The order of a map that Spark pickles. It passes through java.util.HashMap in both directions,
which orders its keys by bucket, and those of a bucket by arrival."""

from __future__ import annotations

from typing import Any

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.sorting import order_of
from twinudf.compiler.library.text import codes

_ALL = 0xFFFFFFFF
_LONGEST_CHAIN = 8  # a longer one becomes a tree
_DEFAULT_BUCKETS = 16
_ITEMS_AT_A_TIME = 1000  # in a pickle


def _java_hash(key: object, is_long: bool) -> int:
    if isinstance(key, bool):
        return 1231 if key else 1237
    if isinstance(key, int):
        return (key ^ key >> 32 if is_long or not -(2**31) <= key < 2**31 else key) & _ALL
    if not isinstance(key, str):
        raise p.HandOver("the keys of a pickled map are of a type whose order is not known")
    code = 0
    for c in codes(key):
        if c > 0xFFFF:
            code = 31 * code + 0xD7C0 + (c >> 10)
        code = (31 * code + (0xDC00 | c & 0x3FF if c > 0xFFFF else c)) & _ALL
    return code


def _buckets_for(count: int, least: int) -> int:
    while 4 * count > 3 * least:
        least *= 2
    return least


def _by_bucket(pairs: list[Any], buckets: int, has_long_keys: bool) -> list[Any]:
    if len(pairs) < 2:
        return pairs
    places: list[int] = []
    for key, _ in pairs:
        code = _java_hash(key, has_long_keys)
        places.append((code ^ code >> 16) & (buckets - 1))
    order = order_of(places)
    for at in range(_LONGEST_CHAIN, len(pairs)):
        if places[p.word32(order, at)] == places[p.word32(order, at - _LONGEST_CHAIN)]:
            raise p.HandOver("the keys of a pickled map collide too often to know their order")
    return [pairs[p.word32(order, at)] for at in range(len(pairs))]


def as_argument(pairs: list[Any], has_long_keys: bool) -> list[Any]:
    return _by_bucket(pairs, _buckets_for(len(pairs), 1), has_long_keys)


def as_result(pairs: list[Any], java: int) -> list[Any]:
    """The unpickler puts them in a new map, the last first, and then all of that in an empty one.
    Before Java 19, putAll made room for one more."""
    if len(pairs) > _ITEMS_AT_A_TIME:
        raise p.HandOver("a pickled map has over 1,000 keys")
    first = _by_bucket(pairs[::-1], _buckets_for(len(pairs), _DEFAULT_BUCKETS), False)
    buckets = _buckets_for(len(pairs), 1)
    is_full = 4 * len(pairs) == 3 * buckets
    return _by_bucket(first, 2 * buckets if is_full and java < 19 else buckets, False)
