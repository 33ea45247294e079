"""ListSlice."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from twinudf.features import arrays, sql
from twinudf.features.datatypes import Constant, Type, is_list, scalar
from twinudf.features.graph.computation import State
from twinudf.features.graph.protocols import Query
from twinudf.features.ops import options
from twinudf.features.ops.per_column import PerColumn
from twinudf.features.schema import Field
from twinudf.features.sql import Sql

MOST_PADDED = 1 << 14  # so that a batch's elements fit Arrow's 32-bit offsets


@dataclass(frozen=True)
class ListSlice(PerColumn):
    """`values[start:end]` of each list, except that a lone positive `start` means the first so
    many. `pad` fills shorter lists on the right with `pad_value`. A NULL list stays NULL."""

    start: int
    end: int | None = None
    _: KW_ONLY
    pad: bool = False
    pad_value: Constant = 0

    def __post_init__(self) -> None:
        start = options.integer("ListSlice: start", self.start)
        end = None if self.end is None else options.integer("ListSlice: end", self.end)
        if end is None and start > 0:
            start, end = 0, start
        value = options.constant("ListSlice: pad_value", self.pad_value)
        options.set_fields(self, start=start, end=end, pad_value=value, pad=bool(self.pad))
        if self.pad and start >= 0 and (end is None or end < 0):
            raise ValueError("ListSlice cannot pad this slice, whose length has no limit.")
        if self.pad:
            options.integer("ListSlice: the padded length", self._longest, 0, MOST_PADDED)

    @property
    def _longest(self) -> int:
        if self.start < 0 and (self.end is None or self.end >= 0):
            return -self.start if self.end is None else min(-self.start, self.end)
        return max((self.end or 0) - self.start, 0)

    def _element(self, kind: Type, name: str = "") -> Type:
        return self.common_type(name, kind.value_type, [self.pad_value] * self.pad)

    def fields(self, inputs: Sequence[Field], state: State) -> list[Field]:
        (x,) = inputs
        self.require(x, is_list, "lists", lists=False)
        return [x.resized(pa.list_(self._element(x.type, x.name)))]

    def in_sql(self, query: Query, inputs: Sequence[Sql], state: State) -> list[str]:
        (x,) = inputs
        size = f"greatest(size({x}), 0)"

        def place(index: int) -> str:
            return f"least({index}, {size})" if index >= 0 else f"greatest({size} + {index}, 0)"

        start, end = place(self.start), size if self.end is None else place(self.end)
        length = f"greatest({end} - {start}, 0)"
        cut = f"slice({x}, {start} + 1, {length})"
        if not self.pad:
            return [cut]
        kind = self._element(x.type)
        padding = f"array_repeat({sql.literal(self.pad_value, kind)}, {self._longest} - {length})"
        return [f"concat({sql.cast(cut, pa.list_(kind))}, {padding})"]

    def in_arrow(self, inputs: Sequence[pa.Array], state: State) -> list[pa.Array]:
        (x,) = inputs
        sizes = arrays.lengths(x)

        def place(index: int) -> Any:
            return np.minimum(index, sizes) if index >= 0 else np.maximum(sizes + index, 0)

        start, end = place(self.start), sizes if self.end is None else place(self.end)
        kept = np.maximum(end - start, 0)
        wanted = np.where(arrays.nulls(x), 0, self._longest) if self.pad else kept
        within = np.arange(wanted.sum()) - np.repeat(wanted.cumsum() - wanted, wanted)
        picks = within + np.repeat(sizes.cumsum() - sizes + start, wanted)
        elements = arrays.cast(x.flatten(), self._element(x.type))
        if self.pad:
            picks[within >= np.repeat(kept, wanted)] = len(elements)
            padding = pa.repeat(scalar(self.pad_value, elements.type), 1)
            elements = pa.concat_arrays([elements, padding])
        return [arrays.lists(x, wanted, elements.take(picks))]
