"""The primitives that pass over many bytes, with those bytes counted as steps."""

from __future__ import annotations

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.hints import Text
from twinudf.compiler.library.registry import inline


@inline
def _counted(at: int, end: int) -> int:
    p.spend(end - at >> 2)
    return end


@inline
def skip_ascii(text: Text, at: int) -> int:
    return _counted(at, p.skip_ascii(text, at))


@inline
def skip_graphic(text: Text, at: int) -> int:
    return _counted(at, p.skip_graphic(text, at))


@inline
def skip_word(text: Text, at: int) -> int:
    return _counted(at, p.skip_word(text, at))


@inline
def skip_others(text: Text, at: int, byte: int) -> int:
    return _counted(at, p.skip_others(text, at, byte))


@inline
def skip_marked(text: Text, at: int, marks: bytes, first: int, mark: int) -> int:
    return _counted(at, p.skip_marked(text, at, marks, first, mark))


@inline
def count_characters(text: Text) -> int:
    p.spend(p.size(text) >> 3)
    return p.count_characters(text)
