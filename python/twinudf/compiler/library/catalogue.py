"""twinudf's own text functions, as `twinudf.compute` offers them for a list."""

from __future__ import annotations

from typing import Any

from twinudf import compute
from twinudf.compiler.library import primitives as p
from twinudf.compiler.library import urls
from twinudf.compiler.library.registry import implements


def _word_count(text: str) -> int:
    words, last = 0, 0
    for byte in text.encode():
        words, last = words + (byte > 32 and last <= 32), byte
    return words


def _url_encode(text: str) -> str:
    return urls.quoted(text.encode(), b"-._*", b"", True)


def _url_quote(text: str) -> str:
    return urls.quoted(text.encode(), urls.UNRESERVED, b"", False)


def _for_lists(target: Any, of_one: Any) -> None:
    @implements(target)
    def of_list(texts: list[Any], /) -> list[Any]:
        if not all(text is None or isinstance(text, str) for text in texts):
            raise p.Fatal("twinudf's text functions take a list of str")
        return [of_one(text) if isinstance(text, str) else None for text in texts]


_for_lists(compute.word_count, _word_count)
_for_lists(compute.url_encode, _url_encode)
_for_lists(compute.url_quote, _url_quote)
