"""`csv.reader`, for records that each take one line."""

from __future__ import annotations

import csv
from collections.abc import Iterable, Iterator
from csv import Error
from typing import Any

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library import scanning
from twinudf.compiler.library.registry import folded, implements, inline
from twinudf.compiler.refusal import NotCompiledError

_LONGEST_FIELD = 128 * 1024  # Python's own limit, unless a program changes it
_SPACE = ord(" ")


@folded("a CSV option")
def _bytes_of(delimiter: str, quote: str) -> tuple[int, int]:
    both = delimiter + quote
    if len(delimiter) != 1 or len(set(both) - set("\0\r\n ")) != 2 or len(both.encode()) != 2:
        raise NotCompiledError(
            "this delimiter or quote", "Use two different ASCII characters, other than a space."
        )
    return ord(delimiter), ord(quote)


def _quoted(line: str, start: int, quote: int) -> tuple[str, int]:
    """The text from `start` to the closing quote, and the place after that."""
    data, field = p.as_bytes(line), ""
    while (at := scanning.skip_others(line, start, quote)) < p.size(line):
        if at + 1 == p.size(line) or data[at + 1] != quote:
            return field + p.view(line, start, at) if field else p.view(line, start, at), at + 1
        field, start = field + p.view(line, start, at + 1), at + 2
    raise p.HandOver("a quoted CSV field goes on past its line")


def _fields(whole: str, delimiter: int, quote: int, skips_space: int) -> list[str]:
    line = whole.rstrip("\r\n")
    data, size, at = p.as_bytes(line), p.size(line), 0
    if size > _LONGEST_FIELD or "\n" in line or "\r" in line or "\0" in line:
        raise p.HandOver("a CSV line is very long, or holds a line break or NUL")
    fields: list[str] = []
    while at <= size and size > 0:
        while skips_space and at < size and data[at] == _SPACE:
            at += 1
        head = ""
        if at < size and data[at] == quote:
            head, at = _quoted(line, at + 1, quote)
        end = scanning.skip_others(line, at, delimiter)
        tail = p.view(line, at, end)
        fields.append(head + tail if head and tail else head or tail)
        at = end + 1
    return fields


def _records(lines: Iterable[Any], delimiter: int, quote: int, skips_space: int) -> Iterator[Any]:
    for line in lines:
        if line is None:
            raise Error
        if not isinstance(line, str):
            raise p.HandOver("a CSV line is not a str")
        yield _fields(line, delimiter, quote, skips_space)


@implements(csv.reader)
@inline
def reader(
    lines: Iterable[Any],
    /,
    *,
    delimiter: str = ",",
    quotechar: str = '"',
    skipinitialspace: int = 0,
) -> Iterator[Any]:
    return _records(lines, *_bytes_of(delimiter, quotechar), skipinitialspace)
