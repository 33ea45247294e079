"""Spreads work that releases the GIL over the cores."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

_MIN_ROWS = 100_000  # for a thread, or its start would cost more than its work


def count_for(rows: int, limit: int | None) -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max(min(limit or cores or 1, rows // _MIN_ROWS), 1)


def map_ranges(bounds: Sequence[T], work: Callable[[T, T], R], threads: int) -> list[R]:
    """work(start, stop) for each pair of neighbouring `bounds`, in order."""
    if threads == 1:
        return [work(*pair) for pair in pairwise(bounds)]
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, bounds[:-1], bounds[1:]))
