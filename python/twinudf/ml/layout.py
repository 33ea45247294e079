"""What a model's batch holds, in training and in serving alike."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from twinudf.features import arrays
from twinudf.features.datatypes import DOUBLE, LONG, Type, element, is_list, is_number, sql_name
from twinudf.features.ops import options
from twinudf.features.schema import Schema, Tags, check_present

Names = str | Sequence[str] | None
Batch = dict[str, Any]

FLOAT = pa.float32()
_TAGS = {"labels": Tags.TARGET, "categorical": Tags.CATEGORICAL, "continuous": Tags.CONTINUOUS}


@dataclass(frozen=True)
class Layout:
    matrices: Mapping[str, Sequence[str]]
    """The columns of each of "categorical", "continuous" and "labels" that has any."""
    vectors: Sequence[str]
    """Columns that keep their names."""
    lists: Sequence[str]
    """Each becomes `<name>__values` and `<name>__offsets`."""
    types: Mapping[str, Type]
    """What each column's values are cast to."""
    roles: Mapping[str, Sequence[str]]
    """As `of` takes them."""

    @staticmethod
    def of(schema: Schema, given: Mapping[str, Names] | None = None) -> Layout:
        """`given` may name the columns of a matrix, or the "others". Tags decide the rest."""
        chosen = {k: options.listed(v) for k, v in (given or {}).items() if v is not None}
        named = [name for names in chosen.values() for name in names]
        check_present(named, list(schema))
        if twice := [name for name in named if named.count(name) > 1]:
            raise ValueError(f"The column {twice[0]!r} is named twice. A batch holds it once.")
        tagged = {name: _role(field.tags) for name, field in schema.items() if name not in named}
        for role in (*_TAGS, "others"):
            found = [name for name in tagged if tagged[name] == role]
            if role == "others":
                found = [name for name in found if is_number(element(schema[name].type))]
            chosen.setdefault(role, found)

        types = {n: _type(n, schema[n].type, role) for role, names in chosen.items() for n in names}
        if not types:
            raise ValueError(f"A batch would hold none of the columns {list(schema)}.")
        lists = [name for name in types if is_list(schema[name].type)]
        flat = {role: [n for n in names if n not in lists] for role, names in chosen.items()}
        layout = Layout(
            {r: flat[r] for r in _TAGS if flat[r]}, flat["others"], lists, types, chosen
        )
        keys = [*layout.matrices, *(key for name in lists for key in list_keys(name))]
        if taken := set(keys) & set(layout.vectors):
            raise ValueError(f"A batch has its own {taken.pop()!r}. Rename that column, or tag it.")
        return layout

    @property
    def inputs(self) -> tuple[tuple[str, ...], ...]:
        """The columns that a model knows only by their places: the ids, and the numbers."""
        return tuple(tuple(self.matrices.get(key, ())) for key in ("categorical", "continuous"))

    def numbers(self, name: str, values: pa.Array) -> Any:
        """A column, or a list's elements, in NumPy. Among floats, NULL becomes NaN."""
        kind = self.types[name]
        is_float = pa.types.is_floating(kind)
        if is_float or not values.null_count:
            held = (
                arrays.cast(values, kind) if is_float or values.type == kind else values.cast(kind)
            )
            numbers = _as_numpy(held)
            if name not in self.matrices.get("labels", ()) or not np.isnan(numbers).any():
                return numbers
        raise ValueError(f"The column {name!r} has NULL. Fill it, or leave the column out.")

    def split(self, name: str, lists: pa.Array) -> tuple[Any, Any]:
        """The elements, and each list's length. A NULL list is empty."""
        return self.numbers(name, pc.list_flatten(lists)), arrays.lengths(lists)

    def batch(self, columns: Mapping[str, pa.Array]) -> Batch:
        """All the rows, in their order."""
        batch = {name: np.array(self.numbers(name, columns[name])) for name in self.vectors}
        for key, names in self.matrices.items():
            batch[key] = np.stack([self.numbers(name, columns[name]) for name in names], 1)
        for name in self.lists:
            values, sizes = self.split(name, columns[name])
            batch |= zip(list_keys(name), (np.array(values), arrays.offsets_of(sizes)), strict=True)
        return batch

    def rows_in(self, batch: Batch) -> int:
        if self.lists:
            return len(batch[list_keys(self.lists[0])[1]]) - 1
        return len(next(iter(batch.values())))

    def example(self, rows: int) -> Batch:
        """Of zeros, with two in each list."""
        columns = {name: pa.array(np.zeros(rows, np.int8)) for name in self.types}
        return self.batch(columns | {name: pa.array([[0, 0]] * rows) for name in self.lists})


def list_keys(name: str) -> tuple[str, str]:
    return f"{name}__values", f"{name}__offsets"


def _as_numpy(array: pa.Array) -> Any:
    """`to_numpy` imports pandas, which would hold up a process's first batch."""
    if array.null_count or not len(array) or pa.types.is_boolean(array.type):
        return array.to_numpy(zero_copy_only=False)
    dtype = np.dtype(array.type.to_pandas_dtype())
    return np.frombuffer(array.buffers()[1], dtype, len(array), array.offset * dtype.itemsize)


def _role(tags: frozenset[str]) -> str:
    return next((role for role, tag in _TAGS.items() if tag in tags), "others")


def _type(name: str, kind: Type, role: str) -> Type:
    held = element(kind)
    is_whole = pa.types.is_integer(held) or pa.types.is_boolean(held)
    if not (is_whole if role == "categorical" else is_number(held)):
        what = "integer ids" if role == "categorical" else "numbers"
        raise TypeError(
            f"The column {name!r} must hold {what}, or lists of them, got {sql_name(kind)}. "
            "Encode it with Categorify, or leave it out."
        )
    if role == "others":
        return DOUBLE if pa.types.is_decimal(held) else held
    return LONG if role == "categorical" else FLOAT
