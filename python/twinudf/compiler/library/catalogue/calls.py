"""What the catalogue's functions share: lists of texts, None for None, and checks of options."""

from __future__ import annotations

from typing import Any

from twinudf.catalogue import FUNCTIONS
from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.registry import catalogue_function, folded, implements, inline
from twinudf.compiler.refusal import NotCompiledError

_NOT_TEXTS = "twinudf's text functions take lists of str, of one length"


@folded("an option")
def options(name: str, *values: Any) -> tuple[int, ...]:
    """As the kernel's numbers."""
    try:
        return tuple(FUNCTIONS[name].encode(values))
    except (TypeError, ValueError) as error:
        raise NotCompiledError(f"this option: {error}", "Correct it: Python raises too.") from None


def _check(texts: list[Any]) -> None:
    if not all(text is None or isinstance(text, str) for text in texts):
        raise p.HandOver(_NOT_TEXTS)


@inline
def each_text(of_one: Any, texts: list[Any], *more: Any) -> list[Any]:
    _check(texts)
    return [of_one(text, *more) if isinstance(text, str) else None for text in texts]


@inline
def _column(given: Any, other: Any) -> Any:
    """A lone str stands for every row."""
    return [given] * len(other) if isinstance(given, str) else given


@inline
def each_pair(of_two: Any, a: Any, b: Any, *more: Any) -> list[Any]:
    if isinstance(a, str) and isinstance(b, str):
        raise TypeError
    first, second = _column(a, b), _column(b, a)
    _check(first)
    _check(second)
    if len(first) != len(second):
        raise p.HandOver(_NOT_TEXTS)
    return [
        of_two(x, y, *more) if isinstance(x, str) and isinstance(y, str) else None
        for x, y in zip(first, second)  # noqa: B905
    ]


def for_texts(name: str, of_one: Any) -> None:
    @implements(catalogue_function(name))
    def of_list(texts: list[Any], /) -> list[Any]:
        return each_text(of_one, texts)


def for_pairs(name: str, of_two: Any) -> None:
    @implements(catalogue_function(name))
    def of_lists(a: list[Any] | str, b: list[Any] | str, /) -> list[Any]:
        return each_pair(of_two, a, b)
