"""Pieces of Spark SQL. `arrays` has their twins.

Operators write SQL because one call then carries a whole projection to the JVM. Its names are all
ours, and a user's constant enters only through `literal`.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

import pyarrow as pa

from twinudf.features.datatypes import (
    DOUBLE,
    Constant,
    Type,
    element,
    is_list,
    key_type,
    scalar,
    shaped_like,
    sql_name,
)


class Sql(NamedTuple):
    text: str
    type: Type

    def __str__(self) -> str:
        return self.text


def cast(x: Sql | str, kind: Type) -> str:
    return f"CAST({x} AS {sql_name(kind)})"


def literal(value: Constant, kind: Type = DOUBLE) -> str:
    held = scalar(value, kind)
    if kind == pa.string():
        return cast(f"X'{held.as_py().encode().hex()}'", kind)
    return cast(f"'{held.as_py()}'", kind)


def present(x: Sql) -> str:
    """NULL in place of NaN."""
    return f"nanvl({x}, NULL)" if pa.types.is_floating(x.type) else x.text


def number(x: Sql) -> str:
    return cast(present(x), DOUBLE)


def finite(x: Sql) -> str:
    if not pa.types.is_floating(x.type):
        return number(x)
    return f"IF(abs({x}) < double('inf'), {cast(x, DOUBLE)}, NULL)"


def spread(aggregate: str, x: Sql | str) -> str:
    """A variance or a deviation that stays right when the mean is large.

    cuDF's hash aggregation takes it from a sum of squares. Beside `first`, cuDF sorts instead, and
    then subtracts the mean before it squares.
    """
    return f"IF(first({x}, true) IS NULL, NULL, {aggregate}({x}))"


def key(x: Sql) -> Sql:
    """As wide as it can be, with no NaN and one zero."""
    kind = key_type(x.type)
    return Sql(f"({number(x)} + 0D)" if kind == DOUBLE else cast(x, kind), kind)


def each(x: Sql, function: Callable[[Sql], str]) -> str:
    """Applies `function` to a list's elements, or to the value itself."""
    if is_list(x.type):
        return f"transform({x}, e -> {function(Sql('e', x.type.value_type))})"
    return function(x)


def element_keys(x: Sql) -> Sql:
    """`key` of each of a list's elements, or of the value itself."""
    return Sql(each(x, lambda e: key(e).text), shaped_like(x.type, key_type(element(x.type))))


def row_hash(values: Sequence[str]) -> str:
    """xxhash64 skips a NULL, so each value has its position after it."""
    return f"xxhash64({', '.join(['0', *(f'{x}, {i}' for i, x in enumerate(values))])})"


def bucket(keys: Sequence[Sql], count: int) -> str:
    """xxhash64 skips a NULL, so among several keys each follows its position."""
    parts = [keys[0].text] if len(keys) == 1 else [f"{i}L, {k}" for i, k in enumerate(keys)]
    return f"pmod(xxhash64({', '.join(parts)}), {count}L)"
