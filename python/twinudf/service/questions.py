"""What the JVM asks about one call, and what can be asked of the JVM in return."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from twinudf.compiler.refusal import NotCompiledError
from twinudf.service.channel import Channel

_MOST_BROADCAST_BYTES = 1 << 30


@dataclass(frozen=True, eq=False)
class Question:
    number: int
    name: str
    commands: Sequence[bytes]
    """The pickle of each function. Each takes the result of the one before. There is none for
    one of Spark's own expressions, which `facts` describes."""
    facts: Mapping[str, Any]
    """All else that the answer depends on, such as the types and Spark's version."""
    variables: Mapping[str, str]
    """The workers' environment."""
    python: str
    """The version that made the pickles."""
    paths: Sequence[str]
    warns: bool
    is_explicit: bool
    """Whether it is of `twinudf.udf`."""
    channel: Channel

    def in_worker(self, command: bytes) -> bytes | None:
        """Runs a pickled UDF of no arguments beside the functions. None means that it failed."""
        self.channel.send({"kind": "probe", "question": self.number}, [command])
        return next(iter(self.channel.receive()[1]), None)

    def broadcast(self, number: int) -> bytes:
        """The pickle of one that the functions have captured."""
        self.channel.send({"kind": "broadcast", "question": self.number, "id": number})
        header, parts = self.channel.receive()
        if parts:
            return parts[0]
        if not (path := Path(header.get("path", ""))).is_file():
            raise NotCompiledError("a broadcast that has been destroyed", "Destroy it later.")
        if path.stat().st_size > _MOST_BROADCAST_BYTES:
            raise NotCompiledError("a broadcast of over 1 GiB", "Join with a table of it instead.")
        return path.read_bytes()


def questions_of(
    request: Mapping[str, Any], parts: Sequence[bytes], channel: Channel
) -> list[Question]:
    spark = [int(number) for number in re.findall(r"\d+", request["spark"])[:2]]
    return [
        Question(
            number,
            asked["name"],
            parts[slice(*asked.get("parts", (0,)))],
            {**asked["facts"], "spark": spark, "java": request["java"]},
            asked.get("variables", {}),
            asked.get("python", ""),
            asked["paths"],
            asked.get("warns", False),
            asked.get("isExplicit", False),
            channel,
        )
        for number, asked in enumerate(request["questions"])
    ]
