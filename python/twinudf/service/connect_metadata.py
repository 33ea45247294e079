"""What a Spark Connect client adds after a function's pickle, where a worker does not look."""

from __future__ import annotations

import json
from typing import Literal

Mode = Literal["a", "e", "s"]
"""Any UDF of an accelerated session, one of `twinudf.udf`, or a strict one. The JVM reads it."""

_MARK = b"twinudf:"


def trailer(sources: dict[str, list[str]], mode: Mode) -> bytes:
    text = json.dumps(sources).encode()
    return text + len(text).to_bytes(4, "big") + _MARK + mode.encode()


def sources_in(command: bytes) -> dict[str, list[str]]:
    end = len(command) - len(_MARK) - 1
    if command[end:-1] != _MARK:
        return {}
    size = int.from_bytes(command[end - 4 : end], "big")
    sources: dict[str, list[str]] = json.loads(command[end - 4 - size : end - 4])
    return sources
