"""Asks the running Python how it behaves, where versions differ."""

from __future__ import annotations

from collections.abc import Callable


def raises(kind: type[Exception], attempt: Callable[[], object]) -> bool:
    try:
        attempt()
    except Exception as error:
        return isinstance(error, kind)
    return False


def accepts(attempt: Callable[[], object]) -> bool:
    return not raises(ValueError, attempt)
