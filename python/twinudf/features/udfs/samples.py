"""Made-up rows, on which a function is tried to find the type of its result."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date, datetime
from decimal import Decimal
from typing import Any

import pyarrow as pa

from twinudf.features.datatypes import Type, is_list

ROWS = 4


def batches(kinds: Sequence[Type]) -> list[list[pa.Array]]:
    """Varied values, and then plain ones for a function that rejects those."""
    return [[pa.array(_values(kind, plain), kind) for kind in kinds] for plain in (False, True)]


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
