"""Messages to and from the JVM, as io.twinudf.service.Message reads and writes them."""

from __future__ import annotations

import json
import struct
import threading
from collections.abc import Mapping, Sequence
from typing import Any, BinaryIO

_MARK = 0x7477696E


class Channel:
    def __init__(self, requests: BinaryIO, answers: BinaryIO) -> None:
        self._requests, self._answers, self._sending = requests, answers, threading.Lock()

    def receive(self) -> tuple[dict[str, Any], list[bytes]]:
        """Raises EOFError once the JVM has closed its end."""
        _, count = struct.unpack(">2i", self._read(8))
        header, *parts = (self._read(int.from_bytes(self._read(4), "big")) for _ in range(count))
        return json.loads(header), parts

    def send(self, header: Mapping[str, Any], parts: Sequence[bytes] = ()) -> None:
        with self._sending:
            self._answers.write(struct.pack(">2i", _MARK, 1 + len(parts)))
            for part in (json.dumps(header).encode(), *parts):
                self._answers.writelines((len(part).to_bytes(4, "big"), part))
            self._answers.flush()

    def _read(self, size: int) -> bytes:
        if len(found := self._requests.read(size)) < size:
            raise EOFError
        return found
