"""Made-up rows, on which a function is tried to find its type and its faults."""

from __future__ import annotations

import string
from collections.abc import Iterable, Sequence
from datetime import date, datetime
from decimal import Decimal
from typing import Any

import pyarrow as pa

from twinudf.features.datatypes import Type, is_list

ROWS = 4
_MOST_LITERALS = 8
_LARGEST_LITERAL = 2**31


def batches(kinds: Sequence[Type]) -> list[list[pa.Array]]:
    """Varied values, and then plain ones for a function that rejects those."""
    return [[pa.array(_values(kind, plain), kind) for kind in kinds] for plain in (False, True)]


def varied(kinds: Sequence[Type], literals: Sequence[Any]) -> list[pa.Array]:
    """With a function's own `literals`, and with rows that repeat. Integers are all int64."""
    kinds = [pa.int64() if pa.types.is_integer(kind) else kind for kind in kinds]
    columns = [[*_values(k, False), *_values(k, True)[:2], *_like(k, literals)] for k in kinds]
    rows = [*range(max(map(len, columns))), 0, 0, ROWS]
    return [
        pa.array([values[row % len(values)] for row in rows], kind)
        for values, kind in zip(columns, kinds, strict=True)
    ]


def with_nulls(batch: Sequence[pa.Array], places: Sequence[int]) -> list[pa.Array]:
    """Some of its rows, and between them a row in which all the columns at `places` are NULL, and
    a row for each in which only that is."""
    nulls = [places, *([place] for place in places if len(places) > 1)]
    return [
        x.take([0, *(None if i in some else 0 for some in nulls), *range(1, ROWS), 0])
        for i, x in enumerate(batch)
    ]


def _like(kind: Type, literals: Sequence[Any]) -> Iterable[Any]:
    """A string is there whole, and also as a part of a longer one."""
    if kind in (pa.string(), pa.binary()):
        texts = [x.decode("latin-1") if isinstance(x, bytes) else x for x in literals]
        texts = [x.encode(errors="replace").decode() for x in texts if isinstance(x, str)]
        return [*texts[:_MOST_LITERALS], " ".join([*texts, string.printable])]
    numbers = [x for x in literals if type(x) in (int, float) and abs(x) < _LARGEST_LITERAL]
    if pa.types.is_integer(kind):
        return map(int, numbers[:_MOST_LITERALS])
    return map(float, numbers[:_MOST_LITERALS]) if pa.types.is_floating(kind) else ()


def _values(kind: Type, plain: bool) -> list[Any]:
    numbers = [2, 1, 4, 3] if plain else [1, 0, -1, 100]
    if is_list(kind):
        return [_values(kind.value_type, plain)[: size + 1] for size in range(ROWS)]
    if pa.types.is_integer(kind) or pa.types.is_floating(kind):
        return numbers
    if pa.types.is_decimal(kind):
        return [Decimal(number % 10).scaleb(-kind.scale) for number in numbers]
    if pa.types.is_temporal(kind):
        moment = date if kind == pa.date32() else datetime
        return [moment(2020, 1 + number % 11, 15) for number in numbers]
    if kind in (pa.string(), pa.binary()):
        return list(map(str, numbers)) if plain else ["a", "1", "", "A b,c_d-e/f.g:h|i@j;k"]
    return [True, False, False, True] if kind == pa.bool_() else [None] * ROWS
