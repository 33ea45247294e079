"""The arithmetic of slices and ranges."""

from __future__ import annotations


def clamped(index: int, size: int, low: int, high: int) -> int:
    return max(low, min(index + size if index < 0 else index, high))


def resolve(size: int, start: int | None, stop: int | None, step: int) -> tuple[int, int]:
    """The first index, and how many there are."""
    if step == 0:
        raise ValueError
    if step > 0:
        first = 0 if start is None else clamped(start, size, 0, size)
        last = size if stop is None else clamped(stop, size, 0, size)
        return first, (last - first - 1) // step + 1 if first < last else 0
    first = size - 1 if start is None else clamped(start, size, -1, size - 1)
    last = -1 if stop is None else clamped(stop, size, -1, size - 1)
    return first, (last - first + 1) // step + 1 if last < first else 0
