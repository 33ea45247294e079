"""What a UDF would see in Spark's Python worker, where that may differ from the driver."""

from __future__ import annotations

import struct
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any

from twinudf.compiler.capture import probes
from twinudf.compiler.capture.zones import LocalZone, packed_local_zone
from twinudf.compiler.refusal import NotCompiledError


class Worker:
    """This process stands in for it, unless a subclass runs the probes elsewhere."""

    def __init__(self, functions: Sequence[object], hash_seed: int = 0, java: int = 17) -> None:
        self.functions, self.hash_key = functions, _key_of(hash_seed)
        self.java = java
        """The version of the executor's, which unpickles the worker's answers."""

    def run(self, probe: Callable[..., Any], *arguments: object) -> Any:
        return probe(*arguments)

    def run_on_functions(self, probe: Callable[..., Any], *arguments: object) -> Any:
        """The probe's first argument is the worker's own copy of the functions."""
        return probe(self.functions, *arguments)

    def local_zone(self) -> LocalZone:
        return _own_zone()

    def in_order(self, items: set[Any] | frozenset[Any]) -> list[Any] | None:
        """A captured set's items as a loop gives them, if that can be found."""
        if len(items) < 2:
            return list(items)
        digest = probes.digest(items)
        orders = self.run_on_functions(probes.equal_sets, digest)
        return orders[0] if orders and orders.count(orders[0]) == len(orders) else None

    def differences(
        self, reads: Mapping[tuple[str, str], object]
    ) -> dict[tuple[str, str], NotCompiledError]:
        """Of these values of modules. A module that the worker lacks gives it no other value."""
        theirs = self.run(probes.digests, list(reads)) or [None] * len(reads)
        return {
            key: NotCompiledError(
                f"`{'.'.join(key)}`, which is not the same in a Python worker",
                "Read it into a variable of the job, or pass it as an argument.",
            )
            for (key, ours), found in zip(reads.items(), theirs, strict=True)
            if found not in (None, probes.digest(ours))
        }


@cache
def _own_zone() -> LocalZone:
    return packed_local_zone(*probes.local_zone())


def _key_of(seed: int) -> tuple[int, ...]:
    """As Python draws it from PYTHONHASHSEED."""
    key, state = bytearray(16), seed
    for at in range(len(key) if seed else 0):
        state = (state * 214013 + 2531011) % 2**32
        key[at] = state >> 16 & 0xFF
    return struct.unpack("<2q", key)
