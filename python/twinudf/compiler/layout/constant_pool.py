"""The bytes of a program's constants. No text of the user's is ever printed as code."""

from __future__ import annotations

from typing import NamedTuple


class Pooled(NamedTuple):
    data: bytes
    span: int
    """As StringViews.java and device/values.cuh read it."""


class Pool:
    def __init__(self) -> None:
        self._parts: list[bytes] = []
        self._size = 0
        self._entries: dict[bytes, Pooled] = {}

    def add(self, data: bytes) -> Pooled:
        if data not in self._entries:
            self._entries[data] = Pooled(
                data, len(data) << 33 | data.isascii() << 32 | self._size << 1
            )
            self._parts += data, bytes(-len(data) % 8)  # tables are read in words
            self._size += len(data) + -len(data) % 8
        return self._entries[data]

    def data(self) -> bytes:
        return b"".join(self._parts)
